"""What a text links to or attaches: playgrounds, files and archives. No link is ever followed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.model.names import file_name
from bot.reproducer.layout import Block, Line
from bot.reproducer.words import last_named, words

_URL = re.compile(r"https?://[^\s<>()\[\]\"'`]{1,500}")
# These keep the source together with how it is built.
_PLAYGROUND = re.compile(
    r"(?:godbolt\.org|compiler-explorer\.com)/(?:z/|g/|#|clientstate/)\w|play\.rust-lang\.org/\?|go\.dev/play/p/"
    r"|play\.golang\.org/p/|wandbox\.org/permlink/|alive2\.llvm\.org/ce/z/|colab\.research\.google\.com/\w"
)
_UPLOAD = re.compile(r"/files/\d+/")
_PICTURE = re.compile(r"/assets/|user-images")
_PASTE = re.compile(r"://(?:gist\.|pastebin\.|paste\.|bpa\.st|dpaste\.)")
_NO_FILE = re.compile(
    r"/(?:issues|pull|commit|compare|actions|releases|archive|discussions|wiki)/|#L\d"
    r"|stackoverflow\.com|://docs\.|\.html\b"
)
_SAYS_INPUT = re.compile(
    r"(?i)\bpocs?(?:\b|[\d_])|reproduc(?:er|tion|e:)|test ?case|reduced|minimal"
    r"|\b(?:repro|input|sample|model|ir|file)\b"
)
_SAYS_OUTPUT = re.compile(
    r"(?i)(?<![a-z])(?:logs?|(?:back|stack)?trace|stack|output|stderr|stdout|report|dump|core|[atm]san|valgrind|gdb"
    r"|hs_err|env|rustc-ice)(?![a-z])"
)
_LINK_TO_UPLOAD = re.compile(r"\[[^\[\]]{1,200}\]\((?=https://[^\s)]{1,200}/files/\d)")
_SENTENCE_END = re.compile(r"[.!?] ")
_ARCHIVE_SUFFIX = re.compile(r"\.(?:zip|tar\.(?:gz|xz|bz2|zst)|tar|tgz|7z|rar|gz|xz|zst|bz2)(?![\w]|\.\w)", re.I)
_NAME_BACKWARDS = re.compile(r"[\w.+-]{1,100}")
_RELEASE = re.compile(r"\d\.\d+\.(?:\d+\.)?(?:tar|tgz|zip)")
_LOGS = re.compile(r"(?i)(?:\w*[-_.])?(?:logs?|core|coredump)\.")
_USES_ARCHIVE = re.compile(r"(?i)download|unzip|extract|unpack|untar|\btar -?x|\brun\b")


@dataclass(frozen=True, slots=True)
class Links:
    has_playground: bool
    has_input: bool
    archives: tuple[str, ...]
    steps_use_archive: bool


def read_links(blocks: Sequence[Block]) -> Links:
    lines = [line for block in blocks for line in block.lines if not line.is_trace]
    archives = [(name, line) for line in lines for name in _archives(line.text)]
    return Links(
        has_playground=any(_PLAYGROUND.search(line.text) for line in lines),
        has_input=any(_is_input(url, context) for url, context in _addresses(lines)),
        archives=tuple(dict.fromkeys(name for name, _ in archives)),
        steps_use_archive=any(_USES_ARCHIVE.search(line.text) for line in {line for _, line in archives}),
    )


def _addresses(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    """Each address with the words that introduce it, on the line above if it stands alone."""
    above = ""
    for line in lines:
        for url, before in zip(_URL.findall(line.text), _URL.split(line.text), strict=False):
            yield url, _SENTENCE_END.split((before if before.count(" ") > 1 else f"{above} {before}")[-200:])[-1]
        above = "" if "://" in line.text else line.text


def _is_input(url: str, context: str) -> bool:
    name = file_name(url.partition("?")[0].rstrip(".,"))
    stem, _, extension = name.lower().rpartition(".")
    if _ARCHIVE_SUFFIX.search(name) or extension in words("not_input_extensions"):
        return False
    if _UPLOAD.search(url):
        return not (extension in ("txt", "md", "json") and _SAYS_OUTPUT.search(stem))
    if _PICTURE.search(url):  # Mostly a screenshot, but an image library's input too.
        return bool(re.search(r"(?i)\b(?:this|following|attached|input|poc) (?:image|file|png|gif|jpe?g)", context))
    if _NO_FILE.search(url) or url.count("/") < 3:
        return False
    said = last_named(context, input=_SAYS_INPUT, output=_SAYS_OUTPUT)
    is_data = bool(stem) and extension.isalpha() and extension not in words("site_extensions") and "/blob/" not in url
    is_likely = is_data and not _SAYS_OUTPUT.search(stem)
    return said == "input" or (said is None and bool(is_likely or _PASTE.search(url) or _SAYS_INPUT.search(name)))


def _archives(text: str) -> Iterator[str]:
    """Archives that may hold a reproducer: neither a release's sources nor logs."""
    text = _LINK_TO_UPLOAD.sub(" ", text)  # The address holds the whole name; the link's text may have spaces.
    for suffix in _ARCHIVE_SUFFIX.finditer(text):
        stem = _NAME_BACKWARDS.match(text[max(suffix.start() - 100, 0) : suffix.start()][::-1])
        name = stem[0][::-1] + suffix[0] if stem else ""
        is_call = text.startswith("(", suffix.end())  # As in `left.zip(right)`.
        if name and not (is_call or _RELEASE.search(name) or _LOGS.match(name)):
            yield name
