"""Works out which project failed, to tell its commands and versions from those of the tools round it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.model.failure import Failure
from bot.model.names import file_name
from bot.reproducer.words import TOOLCHAINS, WORDS

_NAME = re.compile(r"(?:lib)?([a-z][a-z+]{2,30})")
_SPEAKER = re.compile(r"^([\w.+-]{2,40}): \S+:\d+: ", re.MULTILINE)  # As before an assertion.
_OWNER = re.compile(r"(?<![\w:])(\w{3,30})(?:::|[._])|([\w+]{3,30})[\w.@-]{0,50}[/\\]")  # A namespace or a folder.


@dataclass(frozen=True, slots=True)
class Project:
    names: frozenset[str]  # What it surely goes by.
    hints: frozenset[str]  # Programs, namespaces and folders in its failures: its own, and its dependencies'.
    is_toolchain: bool = False
    needs_flags: bool = False  # It is a compiler whose crashes depend on its options.
    is_unknown: bool = False  # Its failures name no program and no function, so any name may be its own.

    def is_called(self, name: str) -> bool:
        """`acme` also goes by `acme-opt` and `libacme`."""
        return name in self.names or stem(name) in self.names

    def may_be(self, name: str) -> bool:
        """`acme` may also be `acmedb` or `pyacme`."""
        short = stem(name)
        is_akin = len(short) > 3 and any(_overlap(short, hint) for hint in self.hints if len(hint) > 3)
        return self.is_called(name) or short in self.hints or (is_akin and short not in WORDS["surroundings"])


def _overlap(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one) or f"py{one}" == other or f"py{other}" == one


def stem(name: str) -> str:
    hit = _NAME.match(name)
    return hit[1] if hit else name


def find_project(text: str, failures: Sequence[Failure], repository: str | None) -> Project:
    frames = [frame for it in failures for stack in it.stacks[:2] for frame in stack.frames[:20]]
    frames += [it.position for it in failures if it.position]
    places = " ".join(f"{(it.function or '')[:100]} {(it.file or '')[-150:]}" for it in frames).lower()
    programs = [it.command.partition(" ")[0] for it in failures if it.command] + _SPEAKER.findall(text)[:5]
    speakers = _stems(programs)
    hints = speakers | _stems(map("".join, _OWNER.findall(places))) | _stems(it.module for it in frames if it.module)
    # A well-known program may be what failed, unless it only hosts other people's code.
    hints -= WORDS["common_names"] | WORDS["fillers"] | (WORDS["surroundings"] - speakers) | {"python", "java"}

    uses_llvm = "llvm::" in places or any(it.tool == "llvm" for it in failures)
    failed = _toolchain(speakers or ({"llvm"} if uses_llvm else set()), text)
    own = {repository.rpartition("/")[2].lower()} if repository else set()
    toolchain = _toolchain(own, "") if own else failed
    names = toolchain or (own | _stems(own) or speakers - WORDS["surroundings"]) - WORDS["common_names"]
    needs_flags = not {"gcc", "llvm"}.isdisjoint(toolchain or failed) or (uses_llvm and not failed | toolchain)
    is_unknown = not names and not any(frame.function for frame in frames)
    return Project(frozenset(names), frozenset(names | hints | failed), bool(toolchain), needs_flags, is_unknown)


def _stems(paths: Iterable[str]) -> set[str]:
    return {stem(file_name(path).lower()) for path in paths} - {""}


def _toolchain(programs: set[str], text: str) -> set[str]:
    """The names of the first toolchain that has one of these programs, or whose report the text holds."""
    for toolchain in TOOLCHAINS:
        if programs.intersection(toolchain["names"]) or any(sign in text for sign in toolchain["signs"]):
            return set(toolchain["names"])
    return set()
