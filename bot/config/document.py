"""Reads YAML into plain data, keeping the line of every key.

Scalars stay text, because only the model knows whether `no` or `1.10` is a label, a switch or a number.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass, field

import yaml

from bot.config.problems import ConfigError, KeyPath, Problem, key_name

MAX_SIZE = 256 * 1024
_MAX_VALUES = 20_000  # With aliases expanded, which is how a few lines can stand for billions of values.
_MAX_DEPTH = 12
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_REFERENCE_AS_COMMENT = re.compile(r" +#\d")
_FREE_TEXT_KEYS = ("issue", "note", "message", "log")
_QUOTE_IT = "a value that starts with *, @, %, & or ! needs quotes round it"

# A piece of PyYAML's complaint, and ours. PyYAML's own quotes the file.
_SYNTAX_CAUSES = (
    ("'\\t'", "a tab is not allowed here: use spaces"),
    ("'`'", "a backtick cannot start a value: remove any Markdown fence, or put the value in quotes"),
    ("cannot start any token", _QUOTE_IT),
    ("alias", _QUOTE_IT),
    ("scanning a tag", _QUOTE_IT),
    ("escape", "a backslash in double quotes starts an escape: use single quotes"),
    ("quoted scalar", "a quote is never closed"),
    ("flow sequence", "a list that opens with [ lacks a comma or its ], or holds a value that needs quotes"),
    ("flow mapping", "a section that opens with { lacks a comma or its }, or holds a value that needs quotes"),
    ("flow node", "a [ or { is never closed"),
    ("mapping values are not allowed", "unexpected colon: check the indentation, or put the value in quotes"),
    ("could not find expected ':'", "a key needs a colon and a space after it"),
    ("single document", "the file holds more than one YAML document: remove the ---"),
    ("block end", "the indentation or the quoting does not fit the lines above"),
)


@dataclass
class Document:
    data: object = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def problem(self, path: KeyPath, cause: str, nearest: str | None = None) -> Problem:
        """A problem on the line of `path`, or of the nearest section round it that the file has."""
        enclosing = (path[:length] for length in range(len(path), -1, -1))
        line = next((self.lines[section] for section in enclosing if section in self.lines), None)
        return Problem(line, key_name(path), cause, nearest)


def read_document(text: str | bytes) -> Document:
    if len(text) > MAX_SIZE:
        raise ConfigError([Problem(None, "", f"the file is larger than {MAX_SIZE // 1024} KB")])
    try:
        root = yaml.compose(_with_plain_spaces(text), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise ConfigError([_syntax_problem(error)]) from None
    except yaml.reader.ReaderError as error:
        line = len(text[: error.position + 1].splitlines())
        raise ConfigError([Problem(line, "", "this is not plain UTF-8 text: save the file as UTF-8")]) from None
    except (RecursionError, ValueError, OverflowError):  # The last two come from escapes beyond Unicode.
        raise ConfigError([Problem(None, "", "this is not valid YAML, or is nested too deeply")]) from None
    reader = _Reader()
    reader.document.data = reader.value(root, ()) if root else None
    return reader.document


def _with_plain_spaces(text: str | bytes) -> str | bytes:
    """An example copied from a web page has no-break spaces, which look the same but are letters to YAML."""
    if isinstance(text, str):
        return text.replace("\xa0", " ")
    return text if text.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else text.replace("\xa0".encode(), b" ")


def _syntax_problem(error: yaml.MarkedYAMLError) -> Problem:
    complaint = f"{error.context} {error.problem}"
    cause = next((ours for theirs, ours in _SYNTAX_CAUSES if theirs in complaint), "this is not valid YAML")
    # What is left open is noticed lines later, but mended where it opens.
    left_open = re.search("quoted scalar|flow sequence|flow mapping|simple key", error.context or "")
    mark = error.context_mark if left_open else error.problem_mark
    return Problem(mark.line + 1 if mark else None, "", cause)


class _Reader:
    def __init__(self) -> None:
        self.document = Document()
        self.values = self.characters = 0

    def value(self, node: yaml.Node, path: KeyPath, depth: int = 0) -> object:
        self.document.lines.setdefault(path, node.start_mark.line + 1)
        self.charge(node, depth)
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, path, depth)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*path, index), depth + 1) for index, item in enumerate(node.value)]
        if path and path[-1] in _FREE_TEXT_KEYS and _is_cut_short(node):
            self.complain(path, "# starts a comment in YAML: put the whole value in quotes, as in '#12'")
        elif node.tag.startswith("!"):
            self.complain(path, _QUOTE_IT)
        return None if node.tag == _NULL else node.value

    def mapping(self, node: yaml.MappingNode, path: KeyPath, depth: int) -> dict[str, object]:
        own: dict[str, object] = {}
        inherited: dict[str, object] = {}
        for key, value in node.value:
            if key.tag == _MERGE and isinstance(value, yaml.MappingNode):
                self.charge(value, depth)
                inherited |= self.mapping(value, path, depth + 1)
            elif not isinstance(key, yaml.ScalarNode):
                self.complain(path, "a key must be a plain word")
            else:
                self.document.lines[*path, key.value] = key.start_mark.line + 1
                if key.value in own:
                    self.complain((*path, key.value), "this key is given twice: merge the two")
                own[key.value] = self.value(value, (*path, key.value), depth + 1)
        return inherited | own

    def charge(self, node: yaml.Node, depth: int) -> None:
        self.values += 1
        self.characters += len(node.value)
        if self.values > _MAX_VALUES or self.characters > 2 * MAX_SIZE or depth > _MAX_DEPTH:
            cause = "the file has too many values or is nested too deeply, counting what its aliases repeat"
            raise ConfigError([Problem(node.start_mark.line + 1, "", cause)])

    def complain(self, path: KeyPath, cause: str) -> None:
        self.document.problems.append(self.document.problem(path, cause))


def _is_cut_short(node: yaml.Node) -> bool:
    """Whether an unquoted value runs into `#12`, which YAML drops as a comment."""
    end = node.end_mark
    unquoted = isinstance(node, yaml.ScalarNode) and node.style is None
    return unquoted and bool(_REFERENCE_AS_COMMENT.match(end.buffer or "", end.pointer))
