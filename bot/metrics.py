"""What this process has counted. No label ever names a repository."""

from collections.abc import Iterator

from prometheus_client import REGISTRY, Counter, Histogram
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from bot.model import faults

DELIVERIES = Counter("dejacrash_deliveries", "Webhook deliveries, by what became of them.", ["outcome"])
ANSWER_SECONDS = Histogram("dejacrash_webhook_seconds", "Time to answer a webhook delivery.")
JOBS = Counter("dejacrash_jobs", "Attempts at a job, by how they ended.", ["kind", "outcome"])
DECISIONS = Counter("dejacrash_decisions", "Looks at a thread, by what was decided.", ["decision"])


class _ContainedFaults(Collector):
    """`bot.model.faults` does its own counting, so that the parser needs no metrics library."""

    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily("dejacrash_faults", "Bugs that cost one part of a result.", labels=["part"])
        for part, count in faults.counts().items():
            family.add_metric([part], count)
        yield family


REGISTRY.register(_ContainedFaults())
