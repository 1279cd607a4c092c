"""Prints what was found in a file: as the JSON of `--json`, or as a report for a terminal."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from bot.match import signature
from bot.model.classes import FrameClass, FrameRules, classify
from bot.model.culprit import culprit, title
from bot.model.failure import Failure, Frame, Stack
from bot.model.names import short_name

if TYPE_CHECKING:
    from bot.runners.cli.inputs import Input

PARTS = ("input", "command", "version")
FRAME_LIMIT = 8
MESSAGE_LINES = 6
CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
CONFIDENCE = {"known": "Known issue", "related": "Possibly related"}


@dataclass(frozen=True, slots=True)
class ShownLink:
    """A match with an earlier file, or with an issue."""

    ref: str
    confidence: str
    score: float
    why: str


@dataclass(frozen=True, slots=True)
class Finding:
    failure: Failure
    matches: Sequence[ShownLink] = ()
    member: str | None = None  # Of an archive or a folder.


@dataclass(frozen=True, slots=True)
class Printer:
    as_json: bool
    rules: FrameRules
    frame_limit: int = FRAME_LIMIT
    required: Sequence[str] = PARTS

    def show(self, source: Input, findings: Sequence[Finding]) -> None:
        if self.as_json:
            click.echo(json.dumps(self._record(source, findings)))
        else:
            click.echo("\n".join(self._report(source, findings)))

    def _reproducer(self, source: Input, findings: Sequence[Finding]) -> dict[str, object]:
        members = [file for file in source.files if file.name]
        if source.text is None and not members:  # Nothing is asked of a log.
            return {"missing": [], "archives": [], "command": None}
        from bot.reproducer import AttachedFile, audit

        files = [AttachedFile(source.path, file.name, file.text) for file in members]
        found = audit([source.text or ""], [finding.failure for finding in findings], files=files)
        missing = [part for part in found.missing if part in self.required]
        return {"missing": missing, "archives": found.archives, "command": found.command}

    def _record(self, source: Input, findings: Sequence[Finding]) -> dict[str, object]:
        return {
            "file": source.path,
            "findings": [self._finding_record(finding) for finding in findings],
            "reproducer": self._reproducer(source, findings),
            "omitted": source.omitted,
        }

    def _finding_record(self, finding: Finding) -> dict[str, object]:
        failure = finding.failure
        return {
            **failure_record(failure, self.rules),
            "member": finding.member,
            "test_command": failure.test_command,
            "pass": failure.pass_name,
            "pattern": failure.pattern,
            "position": failure.position and _frame_record(failure.position),
            "stacks": list(map(stack_record, failure.stacks)),
            "matches": [
                {"ref": link.ref, "confidence": link.confidence, "score": link.score, "why": link.why}
                for link in finding.matches
            ],
        }

    def _report(self, source: Input, findings: Sequence[Finding]) -> Iterator[str]:
        total = f"{len(findings) or 'no'} failure{'s' * (len(findings) != 1)}"
        yield f"{styled(source.path, bold=True)}: {total}"
        for finding in findings:
            yield ""
            yield from self._finding_report(finding)
        yield from (styled(f"  {sentence}", "yellow") for sentence in source.omitted)
        if findings:
            yield ""

    def _finding_report(self, finding: Finding) -> Iterator[str]:
        failure = finding.failure
        place = f"{finding.member}:{failure.line}" if finding.member else f"line {failure.line}"
        facts = f"{failure.tool}, {place}" + (f", {failure.count} times" if failure.count > 1 else "")
        yield f"  {styled(title(failure, self.rules), 'red', bold=True)}  {styled(facts, dim=True)}"
        yield from (f"    {printable(line)}" for line in failure.message.splitlines()[:MESSAGE_LINES])
        details = {
            "at": _place(failure.position) if failure.position else None,
            "test": failure.test,
            "run": failure.test_command,
            "pass": failure.pass_name,
            "pattern": failure.pattern,
        }
        yield from (f"    {styled(name + ':', dim=True)} {printable(text)}" for name, text in details.items() if text)
        for link in finding.matches:
            verdict = styled(
                f"{CONFIDENCE[link.confidence]}: {link.ref}", "green" if link.confidence == "known" else "yellow"
            )
            yield f"    {verdict}  {styled(link.why, dim=True)}"
        for stack in failure.stacks:
            yield from self._stack_report(stack)

    def _stack_report(self, stack: Stack) -> Iterator[str]:
        classed = zip(stack.frames, classify(stack, self.rules), strict=True)
        shown = [(frame, kind) for frame, kind in classed if kind is not FrameClass.NOISE][: self.frame_limit]
        if shown:
            yield styled(f"    {stack.role} stack ({len(shown)} of {len(stack.frames)} frames)", dim=True)
        for frame, kind in shown:
            name = short_name(frame.function) if frame.function else "?"
            yield f"      {styled(name, 'cyan' if kind is FrameClass.OWN else None)}  {styled(_place(frame), dim=True)}"


def printable(text: str) -> str:
    """A stranger's text, with nothing left in it that a terminal would obey."""
    return CONTROL.sub("\ufffd", text)


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    return click.style(printable(text), fg=colour, bold=bold or None, dim=dim or None)


def _place(frame: Frame) -> str:
    return f"{frame.file}:{frame.line}" if frame.file and frame.line else frame.file or frame.module or ""


def failure_record(failure: Failure, rules: FrameRules) -> dict[str, object]:
    """The keys that a failure has in every command's JSON."""
    return {
        "tool": failure.tool,
        "kind": failure.kind,
        "message": failure.message,
        "title": title(failure, rules),
        "line": failure.line,
        "count": failure.count,
        "test": failure.test,
        "culprit": culprit(failure, rules),
        "signature": signature(failure, rules),
    }


def stack_record(stack: Stack) -> dict[str, object]:
    return {"role": stack.role, "frames": list(map(_frame_record, stack.frames))}


def _frame_record(frame: Frame) -> dict[str, object]:
    return {"function": frame.function, "file": frame.file, "line": frame.line, "module": frame.module}
