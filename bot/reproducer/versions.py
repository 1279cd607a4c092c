"""Finds the failing project's releases and commits in a text, and says which of them are beyond doubt."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.model.failure import Failure
from bot.reproducer.commands import after_prompt
from bot.reproducer.layout import Block
from bot.reproducer.mentions import Mention, is_foreign, mentions
from bot.reproducer.subject import Subject

# A development build such as 21.0.0git lies between releases, so no tag says what it holds.
_PUBLISHED = re.compile(r"\d+(?:\.\d+){1,3}(?:-?(?:a|b|rc|alpha|beta)\.?\d+)?")
_DESCRIBED_COMMIT = re.compile(r"(?:-\d+-g|\+g(?:it)?)([0-9a-f]{7,40})\b")
_DOES_NOT_FAIL = re.compile(
    r"(?<!n't )(?<!not )(?<!stopped )(?<!longer )\bwork(?:s|ed|ing)?\b|\b(?:fine|ok|okay|good|fixe[sd]|passe[sd])\b"
    r"|unaffected|no (?:crash|problem)|(?:n't|not|never|no longer) (?:crash|happen|repro|occur|fail|see|affect)"
    r"|\b(?:try|upgrade to|update to|could you|will be)\b|\be\.g\b|for example"
)
# The version where it began is not the version that the reporter runs.
_HISTORY = re.compile(
    r"bisect|introduc|regress|\b(?:since|after|before|back to)\b|started|caused by|revert|cherry|[<>]=? ?v?\d"
    r"|\bfrom \S{1,40} to\b|(?:grad|updat)\w{1,3} from"
)
_DEPENDENCY = re.compile(r"against|depend|linked|(?:built|compiled) with|^(?:compiling|checking|download|collecting)")
_PACKAGE_ROW = re.compile(r"(?:\[\w+\] )?[\w.-]{1,60}(?: +|==)v?\d+\.\d")
# A line after which a banner is about one program: `acme --version`, or the first row of `pip show` and the like.
_SPEAKER = re.compile(
    r"([\w+-]{2,30})(?:\.exe)? (?:--version|-VV?|-vV|version)(?: --verbose)?`?:?$"
    r"|^(?:binary|Name|Package|Distributor ID):\s+([\w+-]{2,30})$|(\w{2,30})\.__version__\)?$"
)
_LATEST = re.compile(r"\b([\w+-]{2,30})(?: version)?\W{1,6}(?:latest|head|main|master|trunk)\b")
_COMMENTED = re.compile(r"^(?:#|//|-- |; )|(?i:version).{0,20} (?:#|//) ")
_TEMPLATE_CHECKBOX = re.compile(r"[-*] \[(?: \]|[xX]\] I\b)")
_JAR = re.compile(r"\[([a-z][\w-]{1,40}?)-(\d{1,4}\.\d{1,4}\.\d{1,8})[\w.-]{0,20}\.jar")
_VERSIONED_FOLDER = re.compile(r"/([a-z][\w-]{1,40}?)(?:-|@v|/)(\d{1,4}\.\d{1,4}\.\d{1,8}|[0-9a-f]{40})(?=[/-])")


@dataclass(frozen=True, slots=True)
class Version:
    text: str
    is_commit: bool
    is_sure: bool  # Beyond doubt the failing project's, and the one that failed.


def named_versions(blocks: Sequence[Block], subject: Subject, source: set[str]) -> Iterator[Version]:
    """The versions that may be the failing project's. `source` holds the input's lines, whose numbers are data."""
    runs_latest, is_named = _says_latest(blocks, subject), _names_the_project(blocks, subject)
    for block in blocks:
        speaker = _speaker(block.lead_in)
        lists_packages = sum(bool(_PACKAGE_ROW.match(line.text)) for line in block.lines) >= 3
        for line in block.lines:
            is_data = line.text in source and not _COMMENTED.search(line.text)
            if line.is_trace or is_data or _TEMPLATE_CHECKBOX.match(line.text):
                continue
            if block.is_fenced and (after_prompt(line.text) is not None or _speaker(line.text)):
                speaker = _speaker(line.text)
            for mention in mentions(line, block, subject, speaker):
                names_others = lists_packages or runs_latest or (is_named and mention.is_proper_name)
                if _may_have_failed(mention, subject, names_others):
                    yield _version(mention, _is_sure(mention, subject))


def _says_latest(blocks: Sequence[Block], subject: Subject) -> bool:
    """Whoever gives the project's version as "latest" means something else by the numbers beside other names."""
    lines = (line.text.lower() for block in blocks for line in block.lines if not line.is_trace)
    return any(name == "version" or subject.may_be(name) for line in lines for name in _LATEST.findall(line))


def _names_the_project(blocks: Sequence[Block], subject: Subject) -> bool:
    """Whoever calls the project by the name in its frames means another product by another name."""
    written = " ".join(line.text for block in blocks for line in block.lines if not line.is_trace)
    return any(map(subject.may_be, set(re.findall(r"[a-z][\w-]{2,30}", written[:4000].lower()))))


def _speaker(line: str) -> str:
    hit = _SPEAKER.search(line[-100:])
    return hit[hit.lastindex or 0].lower() if hit else ""


def _may_have_failed(mention: Mention, subject: Subject, names_others: bool) -> bool:
    """An unfamiliar name gets the benefit of the doubt: a project is often called otherwise than its frames."""
    if _DOES_NOT_FAIL.search(mention.clause):
        return False
    if not mention.name or subject.may_be(mention.name):
        return True
    if is_foreign(mention.name) or _DEPENDENCY.search(mention.opening):
        return False
    return mention.is_asked_for or not (names_others or (subject.toolchain and not mention.is_labelled))


def _is_sure(mention: Mention, subject: Subject) -> bool:
    hit = mention.hit
    # Apple numbers its compiler in its own way, and a toolchain's 3.12 is a series, not a release.
    if _HISTORY.search(mention.clause) or "apple" in mention.opening:
        return False
    if subject.toolchain and not hit["commit"] and hit[0].count(".") < 2:
        return False
    if not mention.name:
        return bool(mention.is_labelled or hit["commit"] or hit["v"])
    # Where the repository's name is known, another name in the frames may be a dependency's.
    is_hinted = subject.may_be(mention.name) and (mention.is_labelled or mention.is_asked_for or not subject.is_named)
    return subject.is_called(mention.name) or is_hinted


def _version(mention: Mention, is_sure: bool) -> Version:
    hit = mention.hit
    described = _DESCRIBED_COMMIT.search(hit[0])
    if commit := hit["commit"] or (described and described[1]):
        return Version(commit, True, is_sure)
    release = hit[0].removeprefix("v")
    return Version(release, False, is_sure and bool(_PUBLISHED.fullmatch(release)))


def versions_in_paths(failures: Sequence[Failure], subject: Subject) -> Iterator[Version]:
    """Package managers build in folders such as `acme-1.4.0/` and `acme@v1.4.0/`, which frames then show."""
    for failure in failures:
        frames = [frame for stack in failure.stacks[:1] for frame in stack.frames[:12]]
        frames += [failure.position] if failure.position else []
        functions = " ".join(frame.function or "" for frame in frames).lower()
        for frame in frames:
            for name, version in _VERSIONED_FOLDER.findall((frame.file or "")[-300:].replace("\\", "/").lower()):
                is_at_fault = name[:5] in functions or frame is failure.position
                is_guessed = is_at_fault and not (subject.is_named or subject.toolchain or is_foreign(name))
                if name in subject.names or is_guessed:
                    yield Version(version, len(version) == 40, name in subject.names)
        for name, version in _JAR.findall(failure.excerpt)[:1]:  # Java's loggers add each frame's archive.
            if subject.is_called(name) or not (subject.is_named or is_foreign(name)):
                yield Version(version, False, name in subject.names)
