import pytest

from bot.ci.log_rules import RuleWatcher
from bot.config import parse_config

RULES = parse_config("known: [{issue: '#1', match: {log: 'No space * device'}}]").known
LOG = b"No space is wasted\n2026-03-02T10:00:00.1234567Z \x1b[31mld: No space left on device\x1b[0m\nmake: stopped\n"


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_line_is_found_wherever_the_chunks_are_cut_and_the_log_passes_whole(size):
    watcher = RuleWatcher(RULES)
    assert b"".join(watcher.watch(LOG[at : at + size] for at in range(0, len(LOG), size))) == LOG
    assert [failure.message[:27] for failure in watcher.failures] == ["ld: No space left on device"]
