"""Tells a project's own accessors, allocation wrappers and reporting helpers by their shape."""

from __future__ import annotations

from functools import cache
from typing import Any

from bot.model.failure import Frame
from bot.model.knowledge import read_data
from bot.model.names import name_parts, words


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
    if not in_header(frame):
        return False
    # In a header-only library everything is inlined, but mostly into its neighbours.
    inlined_elsewhere = frame.inlined and caller is not None and caller.file != frame.file
    return inlined_elsewhere or is_getter(function) or function.endswith(("() const", "(void) const"))


def is_reporter(frame: Frame) -> bool:
    *scopes, leaf = name_parts(frame.function or "")
    is_objects_method = bool(scopes) and scopes[-1][0].isupper() and leaf.lower() in _shapes()["reporters"]["ordinary"]
    return not is_objects_method and _is_wrapper(frame, _shapes()["reporters"])


def is_allocator(frame: Frame) -> bool:
    return _is_wrapper(frame, _shapes()["allocators"])


def manages_lifetime(frame: Frame) -> bool:
    """A destructor, a constructor in a header, or a method such as `create` or `erase`."""
    *scopes, leaf = name_parts(frame.function or "")
    constructs = scopes[-1:] == [leaf] and (in_header(frame) or not frame.file)
    return constructs or leaf.startswith("~") or leaf.lower() in _shapes()["allocators"]["methods"]


def _is_wrapper(frame: Frame, vocabulary: dict[str, list[str]]) -> bool:
    *scopes, leaf = name_parts(frame.function or "")
    said = words(leaf)
    if not scopes and len(said) > 1 and said[0] not in (*_shapes()["verbs"], *vocabulary["words"]):
        said = said[1:]  # C has no namespaces, so the project's name comes first.
    rest = [word for word in said if word not in vocabulary["filler"] or word in vocabulary["words"]]
    return bool(rest) and all(word in vocabulary["words"] for word in rest)
