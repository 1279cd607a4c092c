"""Something shaped like a version, and what the words round it say: whether it is one, and whose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from bot.reproducer.layout import Block, Line
from bot.reproducer.subject import Subject
from bot.reproducer.words import words

_MAX_PER_LINE = 16
_RELEASE = r"\d{1,8}(?:\.\d{1,8}){1,3}(?:[-+.~]?[a-z][a-z0-9]{0,40}+|[-+]\d[0-9a-z]{0,40}+|\.\d{1,8}+){0,5}+\+?"
_CANDIDATE = re.compile(
    rf"(?:(?<![\w.])|(?<=\bgo))(?P<v>v)?(?:(?P<release>{_RELEASE})|(?P<commit>[0-9a-f]{{7,40}})"
    r"|(?P<date>(?:(?<=nightly.)|(?<=nightly \())\d{4}-\d\d-\d\d)|(?P<major>\d{1,2}))(?![\w%]|\.\w)",
    re.ASCII,
)
_QUANTITY = re.compile(
    r"[\d.]+ ?(?:[kmgt]i?b|[mnuµ]?s|secs?|seconds?|minutes?|hours?|[gm]hz|f|e[-+]\d+|[kmg]|times|percent)\b"
    r"|\d+\.\d+ (?:[mb]illion|thousand|days|weeks|months|years)\b"
    r"|\d+\.\d+x\b|(?:127|192|172|10|0)\.\d+\.\d+\.\d|\d\d?\.\d\d?\.20\d\d\b"
)
_WORD = re.compile(r"[a-z][a-z0-9+_.'-]*[a-z0-9+]|[a-z]")
_SAYS_VERSION = re.compile(r"version|release|\b(?:ver|tag|build)\b|versión|版本|バージョン|верси")
_SAYS_COMMIT = re.compile(
    r"commit|\b(?:git|rev|revision|sha|hash|head|main|master|trunk|checkout|version|at|on|built)\b|@"
    r"|\b(?:tip|tree|branch|nightly|snapshot|build|develop|dev|upstream|source)\b"
)
_DATES_A_CHANGE = re.compile(
    r"\b(?:since|as of|after|with|using|(?:bisect|updat|upgrad|sync)\w{0,3} .{0,20}to)\W{1,3}$"
)
_OTHER_HASH = re.compile(
    r"build ?id|sha-?(?:1|256)|md5|checksum|uuid|container|address|\bpc\b|image|digest|seed|thread"
)
_CLAUSE_END = re.compile(
    r"[;!?]|(?<!e\.g)[,.] | but | while | whereas | and (?=it |now |v?\d\S{0,20} (?:is|works|crashes))"
)
_LINK = re.compile(r"https?://[^\s)\]>]{1,500}")
# As in acme_1.4.0-1_amd64.deb and acme-1.4.0-cp312-cp312-linux_x86_64.whl.
_PACKAGE_FILE = re.compile(r"(?:_|-(?=[\d.]{5,14}-[cp][py]\d))(\d{1,4}\.\d{1,4}\.\d{1,4}(?:-\d{1,3})?)(?:_|\b)")
# A container image, acme/quill:1.4.0, or a product token, quill/1.4.0.
_TAGGED = re.compile(r"(?:(?<=\w/)([\w-]{2,40}):|(?<![^\s(`])([a-z][\w-]{1,40})/)(?=v?\d+\.\d+\.\d+(?:[\s)`,]|$))")
_VERSION_PAGE = re.compile(r"/([\w.-]{1,100})/(?:commit|tree|releases/tag)/([\w.-]{1,60})/?$")


def is_foreign(name: str) -> bool:
    others = words("surroundings", "libraries")
    return name in others or re.split("[-_]", name)[0] in others


def mentions(line: Line, block: Block, subject: Subject, speaker: str) -> Iterator[Mention]:
    """`speaker` is the program whose banner the line belongs to, if any."""
    text = _PACKAGE_FILE.sub(r" \1 ", _LINK.sub(_link_as_words, line.text.lower()))
    text = _TAGGED.sub(r" \1\2 version ", text)
    for hit in islice(_CANDIDATE.finditer(text), _MAX_PER_LINE):
        # Most lone numbers are no version, so they are dropped before the dearer reading of their words.
        if not hit["major"] or (subject.toolchain and text[: hit.start()].rstrip("- ")[-1:] in tuple("+cgdmnt")):
            mention = Mention(hit, line, block, subject, speaker)
            if mention.is_version():
                yield mention


def _link_as_words(link: re.Match[str]) -> str:
    """`project 1a2b3c4` for the address of a commit or a tag, and `project` for that of a repository."""
    address = link[0].rstrip("./")
    if page := _VERSION_PAGE.search(address):
        return f"{page[1]} {page[2]}"
    return address.rpartition("/")[2].removesuffix(".git") if address.count("/") == 4 else ""


class Mention:
    def __init__(self, hit: re.Match[str], line: Line, block: Block, subject: Subject, speaker: str) -> None:
        self.hit, self.block, self.subject = hit, block, subject
        self.before = hit.string[max(hit.start() - 120, 0) : hit.start()]
        self.after = hit.string[hit.end() : hit.end() + 80]
        self.opening = _CLAUSE_END.split(self.before)[-1]  # Of its clause.
        self.clause = f"{self.opening}{hit[0]}{_CLAUSE_END.split(self.after)[0]}"
        is_answer = len(_WORD.findall(self.before)) <= 2 and len(line.heading) < 80
        self.question = line.heading if is_answer else ""  # The form field that it answers.
        self.name = self._name() or speaker or self._known(_WORD.findall(self.question))
        self.is_proper_name = self.name not in line.text and not self._may_describe_the_project()
        self.is_asked_for = bool(speaker) and self.name == speaker
        self.is_labelled = bool(_SAYS_VERSION.search(f"{self.opening[-30:]} {self.after[:12]} {self.question}"))

    def _name(self) -> str:
        """Whose it is, as in `acme 1.2`, `Acme version: 1.2`, `acme 1.2 (1a2b3c4)` and `1.2 of acme`."""
        opening = _CANDIDATE.sub(" ", self.opening)
        names = [re.sub(r"(?<=[a-z]{2})\d+$|[-_.]+version$", "", word) for word in _WORD.findall(opening)]
        names = [name for name in names if name not in words("fillers")]
        adjacent = [
            name for name in names[-1:] if name not in words("connectives") and not name.endswith(("ed", "ing"))
        ]
        is_aside = opening.count("(") > opening.count(")") and not (adjacent and self.hit["release"])
        label = _WORD.findall(opening.rpartition(":")[0])[-4:]
        after = _WORD.findall(self.after)[1:2] if self.after.startswith(" of ") else []
        banner = names[:1] if len(names) == 2 and adjacent and (self.block.is_fenced or "-" in self.hit[0]) else []
        known = self._known([*names[-1:], *after, *reversed(label), *(reversed(names[-4:]) if is_aside else banner)])
        return known or "".join(adjacent)

    def _may_describe_the_project(self) -> bool:
        """As in "Acme Viewer 1.2", or "Mit Version 1.2", whose first word is capital only because it is first."""
        return self.opening.endswith(" version ") or any(map(self.subject.may_be, _WORD.findall(self.opening)[-3:]))

    def _known(self, names: list[str]) -> str:
        return next((name for name in names if self.subject.may_be(name) or is_foreign(name)), "")

    def is_version(self) -> bool:
        hit, is_own = self.hit, self.subject.may_be(self.name)
        if self.before.endswith(("/", "\\", "#", "%")) or (self.after.startswith(("/", "\\")) and not is_own):
            return False
        if hit["commit"]:
            return self._is_commit()
        if hit["major"]:  # As in "GCC 14". Python's first number says too little.
            follows_name = self.before.rstrip("- ").removesuffix(" version").endswith(self.name)
            return self.name in self.subject.names - {"python", "cpython"} and follows_name
        if hit["date"]:
            return True
        if _QUANTITY.match(hit.string, hit.start()) or (self.before.endswith("=") and not self.before.endswith("==")):
            return False
        if self.block.is_fenced and self.name and not is_own and "version" not in self.opening:
            # A heading such as "Versions" does not make one of each row of a machine's description.
            return bool(hit["v"]) or self.is_asked_for or self._reads_as_one()
        return bool(is_own or hit["v"] or self.is_labelled or self.is_asked_for or self._reads_as_one())

    def _reads_as_one(self) -> bool:
        if re.match(r"\d+\.\d+\.\d", self.hit["release"]):
            return not self.block.is_fenced or len(self.block.lines) < 4 or self.before.strip() == self.name
        is_introduced = re.search(
            rf"\b(?:on|in|with|using|use|running|since|(?:moved|switched|up[dg]\w+) to)(?: {re.escape(self.name)})? $",
            self.before,
        )
        return not self.block.is_fenced and bool(is_introduced or (self.name and self.before.strip() == self.name))

    def _is_commit(self) -> bool:
        value, is_fenced = self.hit["commit"], self.block.is_fenced
        if value.isalpha() or _OTHER_HASH.search(self.before[-30:]) or "-" in (self.before[-1:], self.after[:1]):
            return False
        if value.isdecimal():
            return bool(re.search(r"commit\W{1,4}$", self.before))
        if _SAYS_COMMIT.search(f"{self.opening[-40:]} {self.question}") or self.subject.may_be(self.name):
            return True
        if not is_fenced and (len(value) == 40 or _DATES_A_CHANGE.search(self.opening)):
            return True
        is_alone = not _WORD.search(self.before) and len(self.after) < 3 and len(value) not in (16, 32)
        return is_alone and (len(self.block.lines) < 4 or not is_fenced)
