"""Reads the `/triage` commands in a comment. `VERBS` drives both the parser and the help."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum

from bot.model.markdown import own_lines
from bot.model.reference import GITHUB_ORIGIN, Reference, parse_reference
from bot.reproducer import PARTS

MAX_COMMANDS = 20
MAX_NOTE_LENGTH = 1000

_COMMAND = re.compile(r" {0,3}/triage(?:[:.!]?\s+(?P<rest>.*)|[.!]?)", re.IGNORECASE | re.ASCII)
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]{1,200}\]\((https://[^\s()]{1,500})\)")
_DENIAL = re.compile(
    r"(?i)(?:is[ _-])?(?:not?|non|un|de|isn['’]?t)[ _-]?(?:(?:an?|the)[ _-])?"
    r"(?P<of_a_link>dup|known|same|relat|link|match)|(?:not?|non)[ _-]"
)
_NUMBER = re.compile(r"[1-9][0-9]{0,8}")
_PUNCTUATION = ".,;:!"


class Target(Enum):
    """What a verb points at. The value says so in an error."""

    ISSUE = "an issue, as #12 or its address"
    ISSUE_OR_URL = "an issue, as #12, owner/repo#12 or an https address"
    CHANGE = "a pull request or a commit, as #12, owner/repo#12, a hash or its address"

    def accepts(self, reference: Reference) -> bool:
        if reference.commit:
            return self is Target.CHANGE
        return self is Target.ISSUE_OR_URL or not reference.url


@dataclass(frozen=True, slots=True)
class Verb:
    name: str
    usage: str
    summary: str
    author_may_use: bool = False  # Without the triage role, on a thread of their own.
    target: Target | None = None
    target_is_optional: bool = False
    takes_failure: bool = False
    takes_note: bool = False
    takes_parts: bool = False


VERBS = (
    Verb("", "/triage", "Looks at the thread again, and always answers.", author_may_use=True),
    Verb(
        "duplicate",
        "/triage duplicate [#N]",
        "Closes this issue as a duplicate, and teaches that its failure is that issue's.",
        target=Target.ISSUE,
        target_is_optional=True,
        takes_failure=True,
    ),
    Verb(
        "known",
        "/triage known REF [note]",
        "Records the failure under an issue here, elsewhere or at any URL, with a note for the next reporter.",
        target=Target.ISSUE_OR_URL,
        takes_failure=True,
        takes_note=True,
    ),
    Verb(
        "fixed-by",
        "/triage fixed-by REF",
        "Records the pull request or commit that fixes it.",
        target=Target.CHANGE,
        takes_failure=True,
    ),
    Verb(
        "distinct",
        "/triage distinct [#N]",
        "Takes a wrong match back, for good.",
        target=Target.ISSUE_OR_URL,
        target_is_optional=True,
        takes_failure=True,
    ),
    Verb("file", "/triage file", "Opens one issue for a failure seen in CI, and links it.", takes_failure=True),
    Verb(
        "needs-repro",
        "/triage needs-repro [input] [command] [version]",
        "Asks for the reproducer, or for these parts of it.",
        takes_parts=True,
    ),
    Verb("repro-ok", "/triage repro-ok", "Waives the reproducer."),
    Verb(
        "explain",
        "/triage explain [#N]",
        "Shows the evidence for a match or a near miss, frame by frame.",
        author_may_use=True,
        target=Target.ISSUE_OR_URL,
        target_is_optional=True,
        takes_failure=True,
    ),
    Verb("mute", "/triage mute", "Stops all writing on this thread."),
    Verb("unmute", "/triage unmute", "Resumes writing on this thread."),
    Verb("undo", "/triage undo", "Takes back this thread's last command, reopening the issue if that closed it."),
    Verb("help", "/triage help", "Lists these commands.", author_may_use=True),
)
VERBS_BY_NAME = {verb.name: verb for verb in VERBS}


@dataclass(frozen=True, slots=True)
class Command:
    verb: str  # "" for the bare command.
    target: Reference | None = None
    parts: tuple[str, ...] = ()
    note: str = ""  # The commenter's text: escape it.
    failure: int | None = None  # Its number in the reply, from 1.
    text: str = ""  # The same for every way to write this command.


@dataclass(frozen=True, slots=True)
class Mistake:
    text: str  # The commenter's text: escape it.
    cause: str  # Our own words only.
    nearest: str


class _MisreadError(Exception):
    """Holds the cause."""


def mentions_command(text: str) -> bool:
    """Cheap, and true of every text that holds a command."""
    return "/triage" in text.lower()


def parse_commands(markdown: str, origin: str = GITHUB_ORIGIN) -> list[Command | Mistake]:
    if not mentions_command(markdown):
        return []
    written = [line for line in (line.replace("\xa0", " ").rstrip() for line in own_lines(markdown)) if line]
    hits = ((_COMMAND.fullmatch(line), following) for line, following in zip(written, [*written[1:], ""], strict=False))
    lines = [_with_wrapped_target(hit["rest"] or "", following, origin) for hit, following in hits if hit]
    if len(lines) > MAX_COMMANDS:
        return [Mistake("/triage", f"a comment can hold at most {MAX_COMMANDS} commands", "/triage help")]
    return [_parse(line, origin) for line in lines]


def _with_wrapped_target(line: str, following: str, origin: str) -> str:
    """Alone, these verbs mean the reply's link, which may be another issue than the one on the next line."""
    is_bare = line.lower().rstrip(_PUNCTUATION) in ("duplicate", "distinct")
    words = following.removeprefix("of ").split()
    return (
        f"{line} {following}" if is_bare and words and parse_reference(words[0].rstrip(_PUNCTUATION), origin) else line
    )


def _parse(line: str, origin: str) -> Command | Mistake:
    typed = " ".join(["/triage", *line.split()])[:200]
    verb, words = _split_verb(line.split())
    if verb is None:
        # The nearest name to a denial is its opposite, and `duplicate` closes the issue.
        denial = _DENIAL.match(" ".join(words))
        nearest = ("distinct" if denial["of_a_link"] else None) if denial else _nearest(words[0], VERBS_BY_NAME)
        if nearest == "duplicate" and not words[0].lower().lstrip("-").startswith("d"):  # As `remove-duplicate`.
            nearest = None
        return Mistake(typed, "there is no such command", VERBS_BY_NAME[nearest or "help"].usage)
    try:
        return _with_arguments(verb, words, origin)
    except _MisreadError as error:
        return Mistake(typed, str(error), verb.usage)


def _split_verb(words: list[str]) -> tuple[Verb | None, list[str]]:
    """`fixed by` and `fixed_by` are `fixed-by`."""
    for length in (2, 1):
        name = "-".join(words[:length]).lower().replace("_", "-").rstrip(_PUNCTUATION)
        if name in VERBS_BY_NAME and (name or not words):
            return VERBS_BY_NAME[name], words[length:]
    return None, words


def _nearest(word: str, names: Iterable[str]) -> str | None:
    word, choices = word[:40].lower().strip("-"), [name for name in names if name]
    shortened = [name for name in choices if len(word) >= 3 and name.startswith(word[:3])]
    return next(iter(get_close_matches(word, choices, 1, 0.7) or shortened), None)


def _with_arguments(verb: Verb, words: list[str], origin: str) -> Command:
    failure, words = _take_failure(verb, words)
    target, words = _take_target(verb, words, origin)
    if failure is None:
        failure, words = _take_failure(verb, words)
    parts = _parts(words) if verb.takes_parts else ()
    note = " ".join(words).removeprefix("- ").removeprefix("— ") if verb.takes_note else ""
    if len(note) > MAX_NOTE_LENGTH:
        raise _MisreadError(f"a note can have at most {MAX_NOTE_LENGTH} characters")
    if words and not (verb.takes_parts or verb.takes_note):
        raise _MisreadError("the line goes on after the command; put other words on a line of their own")
    pieces = ("/triage", verb.name, str(target or ""), f"failure {failure}" if failure else "", *parts, note)
    return Command(verb.name, target, parts, note, failure, " ".join(filter(None, pieces)))


def _take_failure(verb: Verb, words: list[str]) -> tuple[int | None, list[str]]:
    if not (verb.takes_failure and words and words[0].lower() == "failure"):
        return None, words
    number = words[1].strip(f"#{_PUNCTUATION}") if len(words) > 1 else ""
    if _NUMBER.fullmatch(number):
        return int(number), words[2:]
    if verb.takes_note and number and not number.lstrip("-").isdecimal():
        return None, words  # A note may start with that word.
    raise _MisreadError("a failure is named by its number in the reply, as in: failure 2")


def _take_target(verb: Verb, words: list[str], origin: str) -> tuple[Reference | None, list[str]]:
    if verb.target is None or (verb.target_is_optional and not words):
        return None, _spell_out_failure(verb, words)
    if words and words[0].lower() in ("of", "from", "as", "to"):
        words = words[1:]
    if link := _MARKDOWN_LINK.match(line := " ".join(words)):
        words = [link[1], *line[link.end() :].lstrip(_PUNCTUATION).split()]
    written = words[0].rstrip(_PUNCTUATION).strip("`<>") if words else ""
    reference = parse_reference(written, origin)
    if _NUMBER.fullmatch(written) and not (reference and verb.target.accepts(reference)):
        raise _MisreadError("a number alone is ambiguous; write #12 for an issue, and failure 2 for a failure")
    if reference is None or not verb.target.accepts(reference):
        raise _MisreadError(f"it needs {verb.target.value}")
    return reference, _spell_out_failure(verb, words[1:])


def _spell_out_failure(verb: Verb, words: list[str]) -> list[str]:
    """A number that ends the line, where no target can stand, is a failure's."""
    is_bare = verb.takes_failure and len(words) == 1 and _NUMBER.fullmatch(words[0].rstrip(_PUNCTUATION))
    return ["failure", *words] if is_bare else words


def _parts(words: list[str]) -> tuple[str, ...]:
    named = set(re.findall(r"[^\s,.;!+&]+", " ".join(words).lower())) - {"and"}
    if not named <= set(PARTS):
        raise _MisreadError("the parts of a reproducer are input, command and version")
    return tuple(part for part in PARTS if part in named)


def digest(command: Command | Mistake) -> str:
    return hashlib.sha256(command.text.encode(errors="replace")).hexdigest()[:12]
