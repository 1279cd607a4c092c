"""Works out which project failed, to tell its commands and versions from those of the tools round it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from bot.model.failure import Failure, Frame
from bot.model.names import file_name
from bot.reproducer.layout import Block
from bot.reproducer.shell import invocations
from bot.reproducer.words import families, words

_MAX_FRAMES = 40
_NAME = re.compile(r"[a-z][a-z0-9+]{2,30}")
_NAMESPACE = re.compile(r"(?<![\w:])([A-Za-z][A-Za-z0-9]{2,30})(?:::|[._/])")
_SYSTEM_FILE = re.compile(r"sanitizer|compiler-rt|sysdeps|/usr/include/|libc[.+-]|libstdc|^/rustc/\w+/library|/nptl/")
# After the system log's own prefix, if there is one.
_SPEAKER = re.compile(r"(?:.{0,80}\[\d+\]: )?([\w.+-]{2,40}) ?: (?:\S+:\d+: |(?:fatal )?error ?: )")
_INTERPRETER_FILE = re.compile(r"(?:^|/)(?:Objects|Python|Modules|Parser|Include)/[\w/]{1,60}\.[ch]")
# What a report shows when a toolchain itself is what failed. Several are built on LLVM, so that comes last.
_TOOLCHAIN_SIGNS = {
    "gcc": ("gcc.gnu.org/bugs", "Please submit a full bug report"),
    "rust": ("thread 'rustc'", "compiler unexpectedly panicked", "rustc_middle", "rustc_interface", "compiler/rustc_"),
    "python": ("CPython versions tested",),
    "go": ("cmd/compile/",),
    "llvm": ("clang frontend command failed", " clang::", " lld::", " Fortran::"),
}


@dataclass(frozen=True, slots=True)
class Subject:
    names: frozenset[str]  # What the project surely goes by.
    hints: frozenset[str]  # Namespaces, folders and modules in its failures: its own, and its dependencies'.
    is_named: bool  # The repository's name is known.
    toolchain: str | None  # A key of the families in words.toml.
    is_compiler: bool

    def is_called(self, name: str) -> bool:
        return name in self.names if name in words("surroundings") else _akin(name, self.names)

    def also_running(self, programs: Iterable[str]) -> Subject:
        """The programs that the reporter runs are likely the project's, unless they are everyone's."""
        everyones = words("surroundings", "libraries", "known_programs", "build_programs", "common_names")
        return replace(self, hints=self.hints | (set(islice(programs, 20)) - everyones))

    def may_be(self, name: str) -> bool:
        return self.is_called(name) or (name not in words("surroundings") and _akin(name, self.hints))


def _akin(name: str, names: frozenset[str]) -> bool:
    """`acme` is akin to `acme-opt`, `libacme` and `acmedb`."""
    stem = re.split("[-_.]", name.removeprefix("lib"))[0]
    if name in names or stem in names:
        return True
    if len(stem) < 4 or stem in words("connectives", "fillers"):
        return False
    return any(len(other) >= 4 and (stem.startswith(other) or other.startswith(stem)) for other in names)


def find_subject(blocks: Sequence[Block], failures: Sequence[Failure], project: str | None) -> Subject:
    frames = [frame for failure in failures for frame in _frames(failure)]
    speakers = set(_speakers(blocks, failures))
    anyones = words("surroundings", "common_names", "connectives")
    if project:
        short = project.rpartition("/")[2].lower()
        toolchain = next((key for key, family in families().items() if short in family), None)
        names = {short, *_NAME.findall(short)[:1]} - words("common_names") - {"compiler"}
    else:
        toolchain = _failed_toolchain(blocks, failures, frames, speakers)
        names = speakers - anyones
    # A well-known library is only passed through, unless it is the package that the reporter called, or on top.
    called = [frame for frame in frames if "-packages" in (frame.file or "")][-1:] or frames[:2]
    hints = {hint for frame in frames for hint in _hints(frame)} - words("libraries")
    hints |= speakers | {hint for frame in called for hint in _hints(frame) if not project}
    return Subject(
        names=frozenset(names) | families().get(toolchain or "", frozenset()),
        hints=frozenset(hints - anyones),
        is_named=bool(project),
        toolchain=toolchain,
        is_compiler=toolchain in ("llvm", "gcc", "rust") or _is_built_on_llvm(failures, frames),
    )


def _frames(failure: Failure) -> Iterator[Frame]:
    if failure.position:
        yield failure.position
    for stack in failure.stacks[:3]:
        yield from (frame for frame in stack.frames[:_MAX_FRAMES] if not _SYSTEM_FILE.search(frame.file or ""))


def _speakers(blocks: Sequence[Block], failures: Sequence[Failure]) -> Iterator[str]:
    """The programs that the dump names, or that put their name before their message."""
    traces = (line.text for block in blocks for line in block.lines if line.is_trace)
    commands = [failure.command or "" for failure in failures] + [hit[1] for hit in map(_SPEAKER.match, traces) if hit]
    for command in commands[:20]:
        yield from (call.program for call in invocations(command)[:1])


def _hints(frame: Frame) -> Iterator[str]:
    yield from (name.lower() for name in _NAMESPACE.findall((frame.function or "")[:200].partition("(")[0]))
    folders = (frame.file or "")[-300:].replace("\\", "/").lower().split("/")[:-1]
    for name in (*folders, file_name(frame.module or "").lower()):
        if hint := _NAME.match(name.removeprefix("lib")):
            yield hint[0].rstrip("0123456789")


def _is_built_on_llvm(failures: Sequence[Failure], frames: Sequence[Frame]) -> bool:
    functions = (frame.function or "" for frame in frames)
    return any(failure.tool == "llvm" for failure in failures) or any("llvm::" in name for name in functions)


def _failed_toolchain(
    blocks: Sequence[Block], failures: Sequence[Failure], frames: Sequence[Frame], speakers: set[str]
) -> str | None:
    text = "\n".join(line.text[:300] for block in blocks for line in block.lines)
    if signed := next((key for key, signs in _TOOLCHAIN_SIGNS.items() if any(sign in text for sign in signs)), None):
        return signed
    if any(failure.tool == "gcc" for failure in failures):
        return "gcc"
    if speakers & families()["llvm"] or (not speakers and _is_built_on_llvm(failures, frames)):
        return "llvm"
    files = [frame.file or "" for frame in frames]
    in_interpreter = any(_INTERPRETER_FILE.search(file[-200:]) for file in files[:2])
    if in_interpreter and "-packages" not in text:
        return "python"
    return "pytorch" if "report a bug to PyTorch" in text or any("/torch/" in file for file in files[:2]) else None
