"""Words for where a failure happened: the frames that matter, and the stacks behind a fold."""

from __future__ import annotations

import re
from urllib.parse import quote

from bot.model.classes import FrameClass, classify
from bot.model.culprit import culprit_frame, failing_frame, own_frames
from bot.model.failure import Failure, Frame, Stack
from bot.model.names import short_name
from bot.model.suspect_stacks import suspect_stacks
from bot.reply.escape import code, link
from bot.snapshot import Entry, Snapshot

CHANGED = "**changed in this pull request**"
HEADINGS = {"crash": "Failing stack", "freed": "Freed", "other": "Other access", "allocated": "Allocated"}
_VERBS = {"crash": "In", "freed": "Freed in", "other": "Other access in", "allocated": "Allocated in"}
_MOST_ACCESSORS = 2


def whereabouts(entry: Entry, snapshot: Snapshot) -> list[str]:
    """A line for each party to the failure, the one that the pull request changed first."""
    failure, rules = entry.failure, snapshot.config.frame_rules
    verbs = {**_VERBS, "crash": "Used in"} if failure.stack("freed") else _VERBS
    lines = [
        _party(verbs[stack.role], frames, entry, snapshot) + _context(failure, stack)
        for position, stack in enumerate(suspect_stacks(failure))
        if (frames := own_frames(stack, rules))
        and (stack.role != "allocated" or not position or any(_is_changed(frame, entry) for frame in frames))
    ]
    if not lines and failure.position and failure.position.file:
        named = failure.position.function and not any(stack.frames for stack in failure.stacks)
        verb = f"In {_name(failure.position)} at" if named else "At"
        lines = [f"{verb} {_position(failure.position, entry, snapshot)}{_context(failure, None)}"]
    return sorted(lines, key=lambda line: CHANGED not in line)


def folded(entry: Entry, snapshot: Snapshot) -> str:
    """Empty where the stacks hold no more than the lines above them."""
    shown = [
        (stack, frames) for stack in suspect_stacks(entry.failure) if (frames := _worth_showing(stack, entry, snapshot))
    ]
    count = sum(len(frames) for _, frames in shown)
    if count <= len(shown):
        return ""
    total = sum(len(stack.frames) for stack in entry.failure.stacks)
    parts = [f"<details><summary>Stack{'s' * (len(shown) > 1)} ({count} of {total} frames)</summary>"]
    for stack, frames in shown:
        parts += [HEADINGS[stack.role]] if len(shown) > 1 else []
        parts.append("\n".join(f"- {_name(frame)} {_position(frame, entry, snapshot)}".rstrip() for frame in frames))
    return "\n\n".join([*parts, "</details>"])


def _worth_showing(stack: Stack, entry: Entry, snapshot: Snapshot) -> list[Frame]:
    """The project's own frames, the accessors that it failed in, and whatever the pull request changed."""
    classes = classify(stack, snapshot.config.frame_rules)
    pairs = zip(stack.frames, classes, strict=True)
    kinds = {frame: kind for frame, kind in pairs if kind is not FrameClass.NOISE and frame.function}
    frames, limit = list(kinds), snapshot.config.frames.limit
    own = [frame for frame in frames if kinds[frame] is FrameClass.OWN]
    accessors = frames[: frames.index(own[0])][-_MOST_ACCESSORS:] if own else frames
    changed = [frame for frame in frames if _is_changed(frame, entry)]
    chosen = list(dict.fromkeys([*own[:1], *changed, *own, *accessors]))[:limit]
    return [frame for frame in frames if frame in chosen]


def _party(verb: str, frames: tuple[Frame, ...], entry: Entry, snapshot: Snapshot) -> str:
    top = frames[0]
    in_changed_files = (frame for frame in frames if _is_changed(frame, entry) and frame.line)
    changed = max(in_changed_files, key=lambda frame: entry.locations[frame].line_changed, default=None)
    if changed and changed != top:
        caller = "called at" if changed == frames[1] else f"under {_name(changed)} at"
        return f"{verb} {_name(top)}, {caller} {_position(changed, entry, snapshot)}"
    line = f"{verb} {_located(top, entry, snapshot)}"
    rules = snapshot.config.frame_rules
    blamed = culprit_frame(entry.failure, rules, entry.helpers)
    if blamed and blamed in frames[1:] and blamed != failing_frame(entry.failure, rules):
        line += f", {'called by' if blamed == frames[1] else 'under'} {_located(blamed, entry, snapshot)}"
    return line


def _located(frame: Frame, entry: Entry, snapshot: Snapshot) -> str:
    return _name(frame) + (f" at {_position(frame, entry, snapshot)}" if frame.file else "")


def _context(failure: Failure, stack: Stack | None) -> str:
    """The pass goes with the failing stack, and the pattern with the stack that runs it: often the one that freed."""

    def runs_pattern(it: Stack) -> bool:
        return any((failure.pattern or "") in (frame.function or "") for frame in it.frames)

    is_failing = stack is None or stack.role == "crash"
    runner = next(filter(runs_pattern, failure.stacks), None)
    named = (
        ("pattern", failure.pattern, runner is stack if runner else is_failing),
        ("pass", failure.pass_name, is_failing),
    )
    return "".join(f", in {what} {code(name, 80)}" for what, name, belongs in named if name and belongs)


def _name(frame: Frame) -> str:
    return code(short_name(frame.function or "?"), 120)


def _position(frame: Frame, entry: Entry, snapshot: Snapshot) -> str:
    if not frame.file:
        return ""
    label = code(re.split(r"[/\\]", frame.file)[-1] + (f":{frame.line}" if frame.line else ""), 80)
    if not (location := entry.locations.get(frame)) or not snapshot.pull:
        return label  # An issue's line numbers are those of the reporter's version, whichever that is.
    anchor = f"#L{frame.line}" if frame.line else ""
    linked = link(
        label, f"{snapshot.origin}/{snapshot.repository}/blob/{location.commit}/{quote(location.path)}{anchor}"
    )
    return f"{linked}, {CHANGED}" if location.file_changed else linked


def _is_changed(frame: Frame, entry: Entry) -> bool:
    return frame in entry.locations and entry.locations[frame].file_changed
