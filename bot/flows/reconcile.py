"""The one job that writes to a thread: read it, learn from it, decide, and write the difference."""

from __future__ import annotations

import logging
from dataclasses import replace

from bot import logs, metrics
from bot.flows.commands.orders import carry_out
from bot.flows.services import Services
from bot.flows.threads.annotating import write_check_run
from bot.flows.threads.conversation import Conversation, read_conversation
from bot.flows.threads.gather import gather
from bot.flows.threads.writing import write_labels, write_reply
from bot.flows.upkeep.configuring import configured
from bot.github.errors import NotFoundError, UnavailableError
from bot.registry import examples
from bot.registry.learning import forget_issue, learn_thread
from bot.registry.workspace import Workspace
from bot.runners.server.jobs.job import Job
from bot.snapshot import Snapshot
from bot.store import issues, pending_commands, repositories, sightings, threads
from bot.store.database import Connection
from bot.store.threads import StoredLink, Thread
from bot.triage.decide import Decision, decide

log = logging.getLogger(__name__)

_MOST_LATER_REPORTS = 10


def reconcile(services: Services, job: Job) -> None:
    if (workspace := services.installed(job.args["repository"])) is None:
        return
    number = job.args["number"]
    with workspace.database.read() as connection:
        thread = threads.get(connection, workspace.repository.id, number)
        # Read before the thread is, so that its comments are at least as new as these orders.
        waiting = pending_commands.waiting(connection, workspace.repository.id, number)
    if thread.answered >= job.args["ticket"]:
        return
    with logs.context(repository=workspace.repository.id, thread=number):
        workspace = configured(workspace)
        conversation = _read(workspace, number, services.app.identity.login, job)
        _learn(workspace, conversation, is_first_look=not thread.answered)
        for order in waiting:
            carry_out(workspace, conversation, thread, order)
            conversation = read_conversation(workspace, number, conversation.login)
            _learn(workspace, conversation, is_first_look=False)
        with workspace.database.read() as connection:
            thread = replace(threads.get(connection, workspace.repository.id, number), asked=thread.asked)
        _answer(workspace, conversation, thread, services.app.identity.id)


def _read(workspace: Workspace, number: int, login: str, job: Job) -> Conversation:
    try:
        return read_conversation(workspace, number, login)
    except NotFoundError as error:
        if error.status == 404 and job.failures < 2:
            raise UnavailableError("the thread cannot be read yet") from None
        forget_issue(workspace, number)
        raise


def _learn(workspace: Workspace, conversation: Conversation, *, is_first_look: bool) -> None:
    """A later report may have been answered before this one was read. It gets another look."""
    issue, repository = conversation.issue, workspace.repository.id
    if issue.is_pull or not (learn_thread(workspace, issue, conversation.comments) or is_first_look):
        return
    with workspace.database.read() as connection:
        later = [
            candidate.sighting.thread
            for own in sightings.of_thread(connection, repository, issue.number)[:_MOST_LATER_REPORTS]
            for candidate in examples.lookup(
                connection,
                repository,
                own.failure,
                workspace.config.frame_rules,
                accept=lambda it: (it.thread or 0) > issue.number,
            )
            if candidate.comparison.confidence and candidate.sighting.thread
        ]
        answered = [number for number in later if threads.get(connection, repository, number).asked]
    if answered:
        with workspace.database.write() as connection:
            workspace.schedule_reconcile(connection, answered[:_MOST_LATER_REPORTS])


def _answer(workspace: Workspace, conversation: Conversation, thread: Thread, app_id: int) -> None:
    snapshot = gather(workspace, conversation, thread)
    decision = decide(snapshot)
    if conversation.issue.locked and decision.writes:
        decision = Decision("the thread is locked; unlock it and comment /triage", writes=False)
    outcome = "nothing"
    if decision.writes:
        _note_links(workspace, conversation, decision)
        outcome, thread = write_reply(workspace, conversation, thread, decision, snapshot)
        write_labels(workspace, conversation, decision, snapshot)
        if conversation.pull:
            write_check_run(workspace, conversation.pull, thread, decision, snapshot, app_id)
    _remember(workspace, thread, snapshot)
    metrics.DECISIONS.labels(outcome).inc()
    log.info("decided", extra={"reply": outcome, "reason": decision.reason, "failures": len(snapshot.entries)})


def _note_links(workspace: Workspace, conversation: Conversation, decision: Decision) -> None:
    """From now on, news of these issues asks for another look. So does any since they were read."""
    repository, number = workspace.repository.id, conversation.issue.number
    links = [link for item in decision.items for link in item.entry.links]
    stored = {
        StoredLink(
            link.home_id or repository,
            f"#{link.reference.number}" if link.home_id else str(link.reference),
            link.confidence,
            f" #{link.fix.pull} {link.fix.commit}" if link.fix else "",
        )
        for link in links
    }
    with workspace.database.write() as connection:
        threads.set_links(connection, repository, number, stored, conversation.issue.created_at)
        now = ((link, issues.get(connection, link.home_id or 0, link.reference.number or 0)) for link in links)
        if any(issue and issue.updated_at > link.as_of for link, issue in now):
            workspace.schedule_reconcile(connection, [number])


def _remember(workspace: Workspace, thread: Thread, snapshot: Snapshot) -> None:
    values: dict[str, object] = {"answered": thread.asked, "provisional": snapshot.is_provisional}
    if snapshot.pull:
        values["awaits_base"] = snapshot.pull.awaits_logs or (snapshot.pull.awaits_base and snapshot.is_open)
    with workspace.database.write() as connection:
        threads.change(connection, thread.repository_id, thread.number, **values)
        if snapshot.is_provisional and _is_all_read(connection, workspace):  # It finished while we were looking.
            workspace.schedule_reconcile(connection, [thread.number])


def _is_all_read(connection: Connection, workspace: Workspace) -> bool:
    own = repositories.get(connection, workspace.repository.id)
    upstreams = repositories.upstreams_of(connection, workspace.repository.id)
    return bool(own and own.history_read) and all(upstream.repository.history_read for upstream in upstreams)
