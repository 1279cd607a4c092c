"""Loads a thread's snapshot: its failures, what they match, and everything else that a decision needs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bot.known.folding import fold
from bot.known.issue_references import closes
from bot.known.reading import failures_in
from bot.model.stored import Thread
from bot.pipeline.load.attachments import attached_entries, load_attachments
from bot.pipeline.load.build_has_fix import FailingBuild, build_has_fix
from bot.pipeline.load.comments import load_comments_of
from bot.pipeline.load.links import Linker
from bot.pipeline.load.locations import Locator
from bot.pipeline.load.pull import load_pull
from bot.pipeline.load.reader import Reader
from bot.pipeline.load.releases import first_release
from bot.snapshot import Conversation, Entry, Link, Place, Snapshot, Text
from bot.store import corrections, sightings, threads

_MOST_LINKED = 500  # Past this, failures are only counted.
_MOST_ASKED_ABOUT = 5  # Only those that a reply shows in full are worth asking GitHub whether the build has the fix.


def load_conversation(reader: Reader, number: int, login: str) -> Conversation:
    tracker, issue = reader.tracker, reader.issue(number)
    comments = tuple(load_comments_of(tracker, issue))
    if not issue.is_pull:
        return Conversation(issue, comments, login)
    pull = tracker.pull(number)
    review_comments = tuple(tracker.review_comments(number)) if pull.review_comments != 0 else ()
    return Conversation(issue, comments, login, pull, review_comments, tuple(tracker.reviews(number)))


def load_failures(reader: Reader, conversation: Conversation, thread: Thread) -> Snapshot:
    """A snapshot that lacks only the links."""
    written = [*_written_failures(reader, conversation), *attached_entries(reader, conversation)]
    if not conversation.pull:
        return issue_snapshot(reader, conversation, thread, written)
    facts = load_pull(reader, conversation.pull, thread, written)
    return replace(_snapshot(reader, conversation, thread, facts.entries), pull=facts.state)


def issue_snapshot(reader: Reader, conversation: Conversation, thread: Thread, written: list[Entry]) -> Snapshot:
    config = reader.config
    entries = fold((it for it in written if it.failure.tool not in config.tools.ignore), config.frame_rules)
    entries.sort(key=lambda entry: not entry.is_own)
    if config.areas and reader.api:  # Only areas need an issue's frames found in the repository.
        locator = Locator(reader, reader.repository.default_branch)
        entries = [replace(entry, locations=locator.locations(entry.failure)) for entry in entries]
    return _snapshot(reader, conversation, thread, entries)


def _snapshot(reader: Reader, conversation: Conversation, thread: Thread, entries: list[Entry]) -> Snapshot:
    repository, issue = reader.repository, conversation.issue
    comments = [comment for comment in conversation.everything_said if not reader.is_bot(comment.user)]
    return Snapshot(
        config=reader.config,
        entries=tuple(entries[:_MOST_LINKED]),
        repository=repository.name,
        origin=repository.origin,
        texts=(Text(issue.body), *(Text(comment.body, comment.updated_at) for comment in comments)),
        title=issue.title,
        attachments=load_attachments(reader, conversation),
        corrections=tuple(corrections.of_thread(reader.store, repository.id, issue.number)),
        is_open=issue.state == "open",
        is_old=issue.created_at < (repository.first_heard_at or 0),
        is_ours=issue.user.login == conversation.login,
        is_locked=issue.locked,
        is_invited=thread.invited,
        is_unconfigured=repository.config is None and repository.config_error is not None,
        history_read=repository.history_read,
        requested=tuple(thread.requested),
        reproduced_in=threads.reproduced_in(reader.store, repository.id, issue.number) if thread.requested else None,
        omitted=max(0, len(entries) - _MOST_LINKED),
    )


def _written_failures(reader: Reader, conversation: Conversation) -> Iterator[Entry]:
    issue, watch = conversation.issue, reader.config.watch
    by_bot = reader.is_bot(issue.user) and issue.user.login != conversation.login
    if ("diffs" in watch and not by_bot) if issue.is_pull else "issues" in watch:
        # A bot answers no question, so its issue is only told of a match.
        failures = failures_in(issue.body, "" if issue.is_pull else issue.title)
        yield from (Entry(it, (Place("body", issue.html_url),), is_own=not by_bot) for it in failures)
    said = [it for it in conversation.everything_said if "comments" in watch and not reader.is_bot(it.user)]
    found = [(comment, failure) for comment in said for failure in failures_in(comment.body)]
    examples = sightings.of_thread(reader.store, reader.repository.id, issue.number) if found else []
    own, since = {(it.source, it.failure.line) for it in examples}, reader.repository.first_heard_at or 0
    for comment, failure in found:
        place = Place("comment", comment.html_url, is_old=comment.updated_at < since)
        yield Entry(failure, (place,), is_own=issue.is_pull or (f"comment:{comment.id}", failure.line) in own)


def load_links(reader: Reader, conversation: Conversation, snapshot: Snapshot) -> Snapshot:
    if not snapshot.entries:
        return snapshot
    linker = Linker(reader, conversation.issue.number, is_issue=not conversation.pull)
    # A pull request that quotes the crash that it says it fixes needs no word about it.
    closed = closes(conversation.issue.body, snapshot.origin) if conversation.pull else []
    being_fixed = [reference.seen_from(snapshot.repository) for reference in closed]
    entries, questions = [], 0
    for entry in snapshot.entries:
        links = [link for link in linker.links(entry.failure) if entry.results or link.reference not in being_fixed]
        if reader.api and questions < _MOST_ASKED_ABOUT and any(link.fix for link in links):
            questions += 1
            links = [_with_build(reader, conversation, snapshot, entry, link) for link in links]
        entries.append(replace(entry, links=tuple(links)))
    is_provisional = not all(repository.history_read for repository in linker.repositories)
    return replace(snapshot, entries=tuple(entries), is_provisional=is_provisional)


def _with_build(reader: Reader, conversation: Conversation, snapshot: Snapshot, entry: Entry, link: Link) -> Link:
    if link.fix is None:
        return link
    build, is_certain = _failing_build(conversation, snapshot, entry)
    in_build = build_has_fix(reader, link.fix, build)
    # A reporter who lacks the fix wants to know what to upgrade to.
    is_wanted = not conversation.pull and not link.fix.repository and not (in_build and in_build.has_fix)
    release = first_release(reader.tracker, link.fix) if is_wanted else None
    return replace(link, in_build=in_build and replace(in_build, is_the_failing_build=is_certain), release=release)


def _failing_build(conversation: Conversation, snapshot: Snapshot, entry: Entry) -> tuple[FailingBuild, bool]:
    """The build to ask about, and whether it is certainly the one that failed."""
    if pull := conversation.pull:
        current = [result for result in entry.results if result.sha == pull.head.sha]
        merged_at = max((result.started_at for result in current if result.built_merge), default=0)
        return FailingBuild(pull=pull, merged_at=merged_at), bool(current)  # A pasted trace may be of any build.
    issue = conversation.issue
    texts = {issue.html_url: issue.body} | {it.html_url: it.body for it in conversation.comments}
    # A version beside the trace is the one that failed. A later one may be the one that "works now".
    beside = snapshot.audit([Text(texts[place.url]) for place in entry.places[:1]], [entry.failure]).versions
    later = [issue.body, *(it.body for it in conversation.comments if it.user == issue.user)] if entry.is_own else []
    return FailingBuild(beside or snapshot.audit(list(map(Text, later)), [entry.failure]).versions), bool(beside)
