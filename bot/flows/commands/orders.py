"""Carries out the commands of one comment: who may, in what order, and how each is answered."""

from __future__ import annotations

import logging

from bot.commands.parse import VERBS_BY_NAME, Command, Mistake, parse_commands
from bot.flows.commands.turn import CommandError, Turn
from bot.flows.commands.verbs import ACTIONS
from bot.flows.deliveries.event import digest
from bot.flows.services import writer_for
from bot.flows.threads.conversation import Conversation
from bot.flows.threads.gather import gather
from bot.github.errors import RefusedError
from bot.github.types import Comment
from bot.model.correction import is_muted
from bot.registry.workspace import Workspace
from bot.reply import answers, markers
from bot.store import corrections, pending_commands
from bot.store.pending_commands import PendingCommand
from bot.store.threads import Thread

log = logging.getLogger(__name__)

_REFUSALS_ANSWERED_PER_DAY = 3  # For someone without the role. After that, only the reaction.
_REACTION_LISTINGS = {"comment": "issues", "review-comment": "pulls"}  # A review's summary takes no reaction.


def carry_out(workspace: Workspace, conversation: Conversation, thread: Thread, order: PendingCommand) -> None:
    """Safe to repeat: every effect first checks whether it has already happened."""
    comment = conversation.comment(order.source, order.comment_id)
    said = parse_commands(comment.body, workspace.repository.origin) if comment else []
    digests = [digest(command) for command in said]
    # A comment may hold one command twice, as with `undo`.
    commands = {f"{it}:{digests[:at].count(it)}": said[at] for at, it in enumerate(digests) if it in order.digests}
    refused = False
    if comment and commands and not conversation.issue.locked:
        try:
            answered, refusals = _run(workspace, conversation, thread, order, comment, commands)
            refused = bool(refusals)
            _respond(workspace, conversation, order, answered, refusals, succeeded=len(refusals) < len(commands))
        except RefusedError as error:  # Left waiting, the order would stand before every later one.
            log.warning("gave up on a command", extra={"cause": str(error)})
    with workspace.database.write() as connection:
        pending_commands.finish(connection, order, "refused" if refused else "done")


def _run(
    workspace: Workspace,
    conversation: Conversation,
    thread: Thread,
    order: PendingCommand,
    comment: Comment,
    commands: dict[str, Command | Mistake],
) -> tuple[list[str], list[str]]:
    """Returns the answers and the refusals. The failures are numbered once for all commands, as the reply had them."""
    turn = Turn(workspace, conversation, lambda: gather(workspace, conversation, thread), order, comment.html_url)
    answered, refusals = [], []
    for key, command in commands.items():
        try:
            command = _admitted(turn, command)
            answered.append(ACTIONS[command.verb](turn, command, f"command:{order.key}:{key}"))
            log.info("carried out", extra={"command": command.verb or "(bare)", "actor": order.actor})
        except CommandError as error:
            refusals.append(answers.refusal(command.text, error.cause, error.nearest))
            log.info("refused", extra={"reason": error.cause, "actor": order.actor})
        except RefusedError as error:
            refusals.append(answers.refusal(command.text, f"GitHub refused a part of it with {error.status}", None))
            log.warning("gave up on a command", extra={"cause": str(error)})
    return [answer for answer in answered if answer], refusals


def _admitted(turn: Turn, command: Command | Mistake) -> Command:
    if isinstance(command, Mistake):
        raise CommandError(command.cause, command.nearest)
    repository, actor = turn.workspace.repository, turn.order.actor
    is_author = actor == turn.conversation.issue.user.login and VERBS_BY_NAME[command.verb].author_may_use
    if not is_author and not turn.workspace.may_triage(actor):
        raise CommandError("this takes the triage role in this repository")
    if repository.config is None and repository.config_error:
        raise CommandError(answers.broken_config(repository.config_error))
    return command


def _respond(
    workspace: Workspace,
    conversation: Conversation,
    order: PendingCommand,
    answered: list[str],
    refusals: list[str],
    *,
    succeeded: bool,
) -> None:
    writer = writer_for(workspace)
    if listing := _REACTION_LISTINGS.get(order.source):
        for reaction, is_due in (("+1", succeeded), ("confused", bool(refusals))):
            if is_due:
                writer.react(listing, order.comment_id, reaction)
    parts = [*(refusals if refusals and _is_owed_a_reason(workspace, order) else []), *answered]
    if parts and not conversation.ours(markers.answer(order.key)):
        writer.comment(order.thread, answers.answer(order.key, parts))


def _is_owed_a_reason(workspace: Workspace, order: PendingCommand) -> bool:
    with workspace.database.read() as connection:
        earlier = pending_commands.refusals(connection, order.repository_id, order.actor, order.given_at - 86_400)
        muted = is_muted(corrections.of_thread(connection, order.repository_id, order.thread))
    return (earlier < _REFUSALS_ANSWERED_PER_DAY and not muted) or workspace.may_triage(order.actor)
