"""Gathers a thread's snapshot: its failures, what they match, and everything else that a decision needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.flows.threads.conversation import Conversation
from bot.flows.threads.gather_pull import PullFacts, gather_pull
from bot.flows.threads.locating import Locator
from bot.known.issue_references import closes
from bot.model.reference import Reference
from bot.registry.linker import Linker
from bot.registry.presence import FailingBuild, presence_of
from bot.registry.reading import failures_in
from bot.registry.search import read_ahead
from bot.registry.workspace import Workspace
from bot.reproducer import audit
from bot.snapshot import Entry, Link, Place, Snapshot, Text
from bot.store import corrections, sightings
from bot.store.threads import Thread
from bot.triage.entries import fold

_MOST_LINKED = 500  # Past this, failures are only counted.
_MOST_ASKED_ABOUT = 5  # Only those that a reply shows in full are worth asking GitHub whether the build has the fix.


def gather(workspace: Workspace, conversation: Conversation, thread: Thread) -> Snapshot:
    repository, config, issue = workspace.repository, workspace.config, conversation.issue
    written = [it for it in _written_failures(workspace, conversation) if it.failure.tool not in config.tools.ignore]
    facts = gather_pull(workspace, conversation.pull, thread, written) if conversation.pull else None
    entries = facts.entries if facts else _located(workspace, fold(written, config.frame_rules))
    comments = [comment for comment in conversation.everything_said if not workspace.is_bot(comment.user)]
    with workspace.database.read() as connection:
        taught = corrections.of_thread(connection, repository.id, issue.number)
    snapshot = Snapshot(
        config=config,
        entries=tuple(entries[:_MOST_LINKED]),
        repository=repository.name,
        origin=repository.origin,
        texts=(Text(issue.body), *(Text(comment.body, comment.updated_at) for comment in comments)),
        corrections=tuple(taught),
        pull=facts.state if facts else None,
        is_open=issue.state == "open",
        is_old=issue.created_at < (repository.first_heard_at or 0),
        is_ours=issue.user.login == conversation.login,
        is_invited=thread.invited,
        is_unconfigured=repository.config is None and repository.config_error is not None,
        history_read=repository.history_read,
        requested=tuple(thread.requested),
        omitted=max(0, len(entries) - _MOST_LINKED),
    )
    return _linked(workspace, conversation, snapshot, facts) if entries else snapshot


def _written_failures(workspace: Workspace, conversation: Conversation) -> Iterator[Entry]:
    issue, watch = conversation.issue, workspace.config.watch
    by_bot = workspace.is_bot(issue.user) and issue.user.login != conversation.login
    if ("diffs" in watch and not by_bot) if issue.is_pull else "issues" in watch:
        # A bot answers no question, so its issue is only told of a match.
        yield from (Entry(it, (Place("body", issue.html_url),), is_own=not by_bot) for it in failures_in(issue.body))
    with workspace.database.read() as connection:
        examples = sightings.of_thread(connection, workspace.repository.id, issue.number)
    own, since = {(it.source, it.failure.line) for it in examples}, workspace.repository.first_heard_at or 0
    for comment in conversation.everything_said if "comments" in watch else ():
        place = Place("comment", comment.html_url, is_old=comment.updated_at < since)
        for failure in () if workspace.is_bot(comment.user) else failures_in(comment.body):
            yield Entry(failure, (place,), is_own=issue.is_pull or (f"comment:{comment.id}", failure.line) in own)


def _located(workspace: Workspace, entries: list[Entry]) -> list[Entry]:
    """The issue's own failures first. Only areas need an issue's frames found in the repository."""
    entries = sorted(entries, key=lambda entry: not entry.is_own)
    if not workspace.config.areas:
        return entries
    locator = Locator(workspace, workspace.repository.default_branch)
    return [replace(entry, spots=locator.spots(entry.failure)) for entry in entries]


def _linked(workspace: Workspace, conversation: Conversation, snapshot: Snapshot, facts: PullFacts | None) -> Snapshot:
    number = conversation.issue.number
    linker = Linker(workspace, number, is_issue=facts is None)
    unread = [home for home in linker.homes if not home.history_read]
    for home in unread:
        skip = number if home.id == workspace.repository.id else None
        read_ahead(workspace.visit(home), [entry.failure for entry in snapshot.entries], skip)
    being_fixed = _being_fixed(conversation, snapshot)
    entries, questions = [], 0
    for entry in snapshot.entries:
        links = [link for link in linker.links(entry.failure) if entry.results or link.reference not in being_fixed]
        if questions < _MOST_ASKED_ABOUT and any(link.fix for link in links):
            questions += 1
            links = [_with_presence(workspace, conversation, snapshot, entry, link) for link in links]
        entries.append(replace(entry, links=tuple(links)))
    return replace(snapshot, entries=tuple(entries), is_provisional=bool(unread))


def _being_fixed(conversation: Conversation, snapshot: Snapshot) -> Sequence[Reference]:
    """A pull request that quotes the crash that it says it fixes needs no word about it."""
    closed = closes(conversation.issue.body, snapshot.origin) if conversation.pull else []
    return [reference.seen_from(snapshot.repository) for reference in closed]


def _with_presence(
    workspace: Workspace, conversation: Conversation, snapshot: Snapshot, entry: Entry, link: Link
) -> Link:
    if link.fix is None:
        return link
    build, is_certain = _failing_build(conversation, snapshot, entry)
    presence = presence_of(workspace, link.fix, build)
    return replace(link, presence=presence and replace(presence, is_the_failing_build=is_certain))


def _failing_build(conversation: Conversation, snapshot: Snapshot, entry: Entry) -> tuple[FailingBuild, bool]:
    """The build to ask about, and whether it is certainly the one that failed."""
    if pull := conversation.pull:
        current = [result for result in entry.results if result.sha == pull.head.sha]
        merged_at = max((result.started_at for result in current if result.built_merge), default=0)
        return FailingBuild(pull=pull, merged_at=merged_at), bool(current)  # A pasted trace may be of any build.
    issue, project = conversation.issue, snapshot.repository.rpartition("/")[2]
    texts = {issue.html_url: issue.body} | {it.html_url: it.body for it in conversation.comments}
    # A version beside the trace is the one that failed. A later one may be the one that "works now".
    beside = audit([texts[place.url] for place in entry.places[:1]], [entry.failure], project).versions
    later = [issue.body, *(it.body for it in conversation.comments if it.user == issue.user)] if entry.is_own else []
    return FailingBuild(beside or audit(later, [], project).versions), bool(beside)
