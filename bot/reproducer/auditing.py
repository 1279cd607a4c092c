"""Puts together what the texts of a thread give of the reproducer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.model.failure import Failure
from bot.reproducer.commands import Place, ShownCommand, read_command, shown_commands, states_flags
from bot.reproducer.inputs import inline_input, runs_as_it_is
from bot.reproducer.layout import Block, read_blocks
from bot.reproducer.links import Links, read_links
from bot.reproducer.programs import needs_no_file
from bot.reproducer.result import PARTS, Audit
from bot.reproducer.shell import without_paths
from bot.reproducer.subject import Subject, find_subject
from bot.reproducer.versions import Version, named_versions, versions_in_paths

_MAX_FAILURES, _MAX_ARCHIVES, _MAX_VERSIONS = 10, 5, 4
_COMMAND_IS_UNKNOWN = re.compile(
    r"(?i)(?:(?:n't|not|no) (?:know|remember|recall|see|tell|say|sure|idea|clue|access)|forg[eo]t|hides|unknown)\b"
    r".{0,60}\b(?:options|flags|arguments|command|invo[kc]|calls|called|run|start|launch|execut)"
)


@dataclass(frozen=True, slots=True)
class _Given:
    """What one text gives."""

    has_input: bool
    has_command: bool
    commands: list[ShownCommand]
    versions: list[Version]
    links: Links


def audit_texts(texts: Sequence[str], failures: Sequence[Failure], project: str | None) -> Audit:
    failures = failures[:_MAX_FAILURES]
    layouts = [read_blocks(text) for text in texts]
    subject = find_subject([block for blocks in layouts for block in blocks], failures, project)
    given = [_read(blocks, failures, subject) for blocks in layouts]
    dumped = (read_command(failure.command, Place.RECORDED, subject) for failure in failures if failure.command)
    commands = [*filter(None, dumped)] + [command for text in given for command in text.commands]
    versions = [text.versions for text in given] + [list(versions_in_paths(failures, subject))]
    present = {
        "input": any(text.has_input for text in given),
        "command": bool(commands) or any(text.has_command for text in given),
        "version": any(versions),
    }
    archives = tuple(dict.fromkeys(name for text in given for name in text.links.archives))
    return Audit(
        missing=tuple(part for part in PARTS if not present[part]),
        archives=archives[:_MAX_ARCHIVES],
        relies_on_archive=bool(archives) and (not present["input"] or _steps_need_archive(given)),
        command=_best_command(commands, subject),
        versions=_sure_versions(versions),
    )


def _read(blocks: Sequence[Block], failures: Sequence[Failure], subject: Subject) -> _Given:
    commands = list(shown_commands(blocks, subject))
    source = inline_input(blocks, failures, subject)
    links = read_links(blocks)
    is_disowned = any(
        _COMMAND_IS_UNKNOWN.search(line.text) for block in blocks if not block.is_fenced for line in block.lines
    )
    is_self_contained = any(needs_no_file(command.calls, subject) and not command.is_fed for command in commands)
    runs_by_itself = runs_as_it_is(source, subject) and not is_disowned
    programs = (call.program for command in commands for call in command.calls)
    typed = tuple(command.text for command in commands)
    data = {line for line in source if not line.endswith(typed)}
    return _Given(
        has_input=bool(source) or links.has_playground or links.has_input or is_self_contained,
        has_command=links.has_playground or states_flags(blocks, subject) or runs_by_itself,
        commands=commands,
        versions=list(named_versions(blocks, subject.also_running(programs), data)),
        links=links,
    )


def _steps_need_archive(given: Sequence[_Given]) -> bool:
    for text in reversed(given):
        if text.links.steps_use_archive:
            return True
        if text.has_input:
            return False
    return False


def _best_command(commands: Sequence[ShownCommand], subject: Subject) -> str | None:
    def rank(command: ShownCommand) -> tuple[bool, bool]:
        return command.is_recorded, any(subject.may_be(call.program) for call in command.calls)

    return without_paths(max(commands, key=rank).text) if commands else None


def _sure_versions(by_text: Sequence[Sequence[Version]]) -> tuple[str, ...]:
    """Those of the first text that names any: later ones may be other people's builds."""
    first = next((versions for versions in by_text if versions), ())
    sure = sorted((version for version in first if version.is_sure), key=lambda version: not version.is_commit)
    return tuple(dict.fromkeys(version.text for version in sure))[:_MAX_VERSIONS]
