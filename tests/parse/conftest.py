import pytest

from bot.model import faults


@pytest.fixture(autouse=True)
def faults_are_errors(monkeypatch):
    monkeypatch.setattr(faults, "STRICT", True)
