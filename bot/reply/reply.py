"""Decision → the thread's one reply."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from bot.config import CONFIG_PATH, Problem
from bot.model.check import CheckResult, Log
from bot.reply import entry, markers
from bot.reply.decision import Decision, Item
from bot.reply.escape import code
from bot.reply.links import how_to_correct
from bot.reply.request import ask
from bot.snapshot import Snapshot

MOST_CHARACTERS = 19_000
_MOST_IN_FULL = 3
_MOST_IN_BRIEF = 40


def render(decision: Decision, snapshot: Snapshot) -> str:
    """With nothing to say, the one line that an existing reply shrinks to."""
    head = [_config_problems(decision.config_problems), _count(decision, snapshot)]
    tail = [
        _other_jobs(decision) or _checks_outcome(decision, snapshot),
        ask(decision.request) if decision.request else "",
        f"cc {' '.join(decision.mentions[:10])}" if decision.mentions and decision.starts else "",
        how_to_correct(decision.items, snapshot),
    ]
    room = MOST_CHARACTERS - sum(map(len, head + tail))
    rule = ["---"] if len(decision.items) > 1 and any(tail) else []
    said = [part for part in (*head, _entries(decision.items, snapshot, room), *rule, *tail) if part]
    return f"{markers.REPLY}\n" + ("\n\n".join(said) if decision.speaks and said else _last_word(decision, snapshot))


def _entries(items: Sequence[Item], snapshot: Snapshot, room: int) -> str:
    # Linked failures are the ones worth the room, though never before the author's own.
    by_worth = sorted(items, key=lambda item: (item.entry.rank, not item.entry.links))
    in_full: dict[int, str] = {}
    for item in by_worth[:_MOST_IN_FULL]:
        words = entry.in_full(item, snapshot, is_alone=len(items) == 1)
        if sum(map(len, in_full.values())) + len(words) > (room - 500 if len(items) == 1 else room * 2 // 3):
            break
        in_full[item.number] = words
    full = [words for _, words in sorted(in_full.items())]
    rest, room = by_worth[len(full) :], room - sum(map(len, full)) - 300
    brief: list[str] = []
    for item in rest[:_MOST_IN_BRIEF]:
        words = entry.in_brief(item, snapshot)
        if (room := room - len(words) - 1) < 0:
            break
        brief.append(words)
    more = len(rest) + snapshot.omitted
    if more > len(brief):
        brief.append(f"- … and {more - len(brief)} more")
    listing = "\n".join(brief)
    if full and more > 10:
        listing = f"<details><summary>{more} more failures</summary>\n\n{listing}\n\n</details>"
    return "\n\n---\n\n".join(filter(None, [*full, listing]))


def _count(decision: Decision, snapshot: Snapshot) -> str:
    total = len(decision.items) + snapshot.omitted
    if total < 2:
        return ""
    faults = Counter(entry.verdict_word(item.entry) for item in decision.items if item.entry.verdict)
    parts = [f"{count} {word}" for word, count in faults.items()]
    return f"**{total} failures**" + (f": {', '.join(parts)}." if parts else "")


def _other_jobs(decision: Decision) -> str:
    groups = defaultdict(list)
    for job in decision.other_jobs:
        groups[_why_unexplained(job)].append(job)
    return "\n".join(f"{words}: {entry.jobs(jobs, most=10)}." for words, jobs in sorted(groups.items(), reverse=True))


def _why_unexplained(job: CheckResult) -> str:
    if job.log == Log.READ:
        return f"{'Ran out of time' if job.timed_out else 'Failed'} with no crash or failed test in the log"
    return "Could read only a part of the log of" if job.log == Log.CUT else "Could not read the log of"


def _config_problems(problems: Sequence[Problem]) -> str:
    if not problems:
        return ""
    lines = [
        "- "
        + (f"Line {problem.line}: " if problem.line else "")
        + (f"{code(problem.key, 80)}: " if problem.key else "")
        + problem.cause.rstrip(".")
        + (f". Did you mean {code(problem.nearest)}?" if problem.nearest else ".")
        for problem in problems[:10]
    ]
    return f"**`{CONFIG_PATH}` would not take effect:**\n\n" + "\n".join(lines)


def _checks_outcome(decision: Decision, snapshot: Snapshot) -> str:
    """Once the checks that the reply named no longer show any failure."""
    named = snapshot.pull.named if snapshot.pull else ()
    if not named or any(item.entry.results for item in decision.items):
        return ""
    commit = max(named, key=lambda result: result.completed_at).sha
    if unread := [result for result in named if result.log == Log.UNREADABLE and not result.passed]:
        return f"Could not read the log of: {entry.jobs(unread)}."
    head = snapshot.pull.head if snapshot.pull else ""
    if failing := [result for result in named if not result.passed and (result.sha == head or result.queued)]:
        return f"Still failing, with no crash or failed test in the log: {entry.jobs(failing)}."
    on_heads = {result.sha for result in named if not result.queued}
    if waiting := [it for it in named if not it.passed or (it.sha != head and len(on_heads) > 1 and not it.queued)]:
        return f"The failures reported here no longer show. Yet to pass: {entry.jobs(waiting)}."
    return f"**Resolved**: {entry.jobs(named)} passed at {code(commit[:7])}."


def _last_word(decision: Decision, snapshot: Snapshot) -> str:
    if outcome := _checks_outcome(decision, snapshot):
        return outcome
    if decision.request and decision.request.supplied:
        return "Thank you, the reproducer is complete."
    if snapshot.is_invited and not snapshot.entries:
        return "No crash or failed test found in this thread."
    return "Nothing to add."
