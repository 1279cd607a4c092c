from prometheus_client import REGISTRY

from bot import metrics  # noqa: F401  Importing it registers the metrics.
from bot.model import faults


def test_contained_fault_is_counted_by_its_part(monkeypatch):
    monkeypatch.setattr(faults, "STRICT", False)
    with faults.contained("a part for the metric"):
        raise KeyError
    assert REGISTRY.get_sample_value("dejacrash_faults_total", {"part": "a part for the metric"}) == 1
