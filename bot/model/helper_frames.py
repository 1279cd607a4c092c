"""Tells a project's own accessors, allocation wrappers and reporting helpers by their shape."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from bot.model.failure import Frame
from bot.model.knowledge import read_data
from bot.model.names import name_parts, short_name, words

STACK_TRACE = re.compile(r"stack_?trace", re.IGNORECASE)


@cache
def _shapes() -> dict[str, Any]:
    return read_data(__file__, "helper_frames")


def in_header(frame: Frame) -> bool:
    return (frame.file or "").lower().endswith(tuple(_shapes()["headers"]))


def is_getter(function: str) -> bool:
    return next(iter(words(name_parts(function)[-1])), None) in _shapes()["getters"]


def is_accessor(frame: Frame, caller: Frame | None) -> bool:
    """It reads what it was given, so a crash in it is its caller's."""
    function = frame.function or ""
    *scopes, leaf = name_parts(function)
    if leaf in _shapes()["container_methods"] and (
        in_header(frame) or (scopes and not frame.file and "::" in function)
    ):
        return True
    if scopes and _is_containers_reader(words(scopes[-1]), words(leaf)):
        return True
    if not in_header(frame):
        return False
    # In a header-only library everything is inlined, but mostly into its neighbours.
    inlined_elsewhere = frame.inlined and caller is not None and caller.file != frame.file
    return inlined_elsewhere or is_getter(function) or function.endswith(("() const", "(void) const"))


def checks_arguments(frame: Frame) -> bool:
    """What a constructor or a plain getter asserts is about what it was given."""
    *scopes, leaf = name_parts(frame.function or "")
    return bool(scopes) and (scopes[-1] == leaf or (is_getter(leaf) and len(words(leaf)) <= 2))


def is_reporter(frame: Frame) -> bool:
    *scopes, leaf = name_parts(frame.function or "")
    is_objects_method = bool(scopes) and scopes[-1][0].isupper() and leaf.lower() in _shapes()["reporters"]["ordinary"]
    is_exceptions_constructor = scopes[-1:] == [leaf] and leaf.endswith(("Exception", "Error"))
    if is_exceptions_constructor or (scopes and "".join(words(scopes[-1])) in ("stacktrace", "backtrace")):
        return True
    return not is_objects_method and (_is_wrapper(frame, _shapes()["reporters"]) or _ends_as_reporter(leaf))


def reports_misuse_of(reporter: Frame, frame: Frame) -> bool:
    library, *rest = name_parts(reporter.function or "")
    return bool(rest) and "api" in words(rest[-1]) and name_parts(frame.function or "")[0] == library


def is_signal_handler(function: str) -> bool:
    handlers, said = _shapes()["handlers"], words(name_parts(function)[-1])
    if (
        not said
        or len(said) > 4
        or not set(said).isdisjoint(("install", "register", "setup", "set", "init", "page", "mm"))
    ):
        return False
    names_part = not set(said).isdisjoint(handlers["parts"])
    is_fatal = not set(said).isdisjoint(handlers["signals"])
    return (is_fatal and (names_part or len(said) < 3)) or (names_part and not set(said).isdisjoint(handlers["causes"]))


def is_logging(frame: Frame) -> bool:
    return not set(words(short_name(frame.function or ""))).isdisjoint(_shapes()["logging"]["words"])


def is_allocator(frame: Frame) -> bool:
    return _is_wrapper(frame, _shapes()["allocators"])


def manages_lifetime(frame: Frame) -> bool:
    """A destructor, a constructor in a header, or a method such as `create` or `erase`."""
    *scopes, leaf = name_parts(frame.function or "")
    constructs = scopes[-1:] == [leaf] and (in_header(frame) or not frame.file)
    return constructs or leaf.startswith("~") or leaf.lower() in _shapes()["allocators"]["methods"]


def _is_containers_reader(owner: list[str], method: list[str]) -> bool:
    shapes = _shapes()
    is_container = (
        owner[-1:] and owner[-1] in shapes["containers"] and set(owner[:-1]) <= set(shapes["container_kinds"])
    )
    return bool(is_container and method and method[0] in shapes["container_verbs"])


def _ends_as_reporter(leaf: str) -> bool:
    reporters, said = _shapes()["reporters"], words(STACK_TRACE.sub("_stacktrace", leaf))
    while said and said[-1] not in reporters["plain"] and said[-1] in (*reporters["filler"], *reporters["words"]):
        said.pop()
    subjects = set(_shapes()["verbs"]) - set(reporters["filler"])
    return bool(said) and said[-1].endswith(tuple(reporters["plain"])) and subjects.isdisjoint(said)


def _is_wrapper(frame: Frame, vocabulary: dict[str, list[str]]) -> bool:
    *scopes, leaf = name_parts(frame.function or "")
    said = words(leaf)
    if not scopes and len(said) > 1 and said[0] not in (*_shapes()["verbs"], *vocabulary["words"]):
        said = said[1:]  # C has no namespaces, so the project's name comes first.
    rest = [word for word in said if word not in vocabulary["filler"] or word in vocabulary["words"]]
    return bool(rest) and all(word in vocabulary["words"] for word in rest)
