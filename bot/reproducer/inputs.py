"""Finds an input that stands in the text itself: fenced, pasted bare, or typed into a shell or an interpreter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from bot.model.failure import Failure
from bot.model.names import file_name
from bot.reproducer.commands import Place, after_prompt, read_command
from bot.reproducer.layout import Block, Line
from bot.reproducer.shell import invocations
from bot.reproducer.subject import Subject
from bot.reproducer.words import last_named, words

_CODE = re.compile(
    r"""\#\s?(?:include|define|pragma)\b | import\ [\w.]+(?:$|\ as\ |,|;) | from\ [\w.]+\ import\b | [%@][\w.\#:]+\ =
    | (?:def|class|(?:pub\ )?fn|func|define|declare|struct|template|typedef|module|function|impl)\b.*[({<:;]
    | (?:SELECT|CREATE|INSERT|WITH|UPDATE|PRAGMA|ALTER)\ .*(?:;$|FROM|TABLE|INTO)
    | [\w.\[\]]{1,60}\ [:+]?=\ \S.*[)\]};\d"']$ | [\w.\[\]]{1,80}\(.*\);?$ | \}[;)]?$ | .*\)\ ?\{$
    | (?!(?:[A-Za-z]+,?\ ){3}).*[){\w\]];$""",
    re.VERBOSE,
)
_DATA_ROW = re.compile(r"\w{1,8}+(?:[ \t,;]{1,8}+-?\d++(?:\.\d++)?){2,}|[\[{]\".*[\]}],?|<(\w++)[ >].*</\1>")
_ONE_LINE_PROGRAM = re.compile(
    r"\) ?\{[^{]{0,200}; ?\}|\bSELECT [^;]{0,200}[;)]|^select .{0,200};|^import \w+;|\bfn main\(|\bstruct \w+ ?\{"
)
_INTERPRETER_PROMPT = re.compile(r"(?:>>>|In \[\d+\]:|[a-z][\w():.-]{1,20}>|\w{1,20}=[#>]) \S|D (?i:select|create) ")
_HEREDOC = re.compile(r"<<-? ?['\"]?[A-Z_]{3,20}['\"]?(?: |$)|<<< ?['\"$]|<\((?:echo|printf) ")
_GENERATOR = re.compile(r"(?:^|[ `(])(?:echo|printf|head -c|seq|(?:python3?|perl) -[ce]) ")
_REDIRECTION = re.compile(r" (?:\||>>?) ?(?!/proc|/sys|sudo)[\w./]")
_SHOWS_FILE = re.compile(
    r"(?:cat|type|xxd|hexdump|od|base64|Get-Content) (?!.*(?:/etc/|/proc/|\.log\b|(?i:version)|\|))"
)
_OUTPUT_LINE = re.compile(
    r"""\[?\ ?\d{1,4}[-/:]\d\d?[-/:\]] | \[\ *\d+(?:%|/\d+|\.\d+)\] | \[?(?:INFO|WARN|ERROR|DEBUG|FATAL|FAIL|PASS)
    | [IWEF]\d{4}\  | (?i:note|warning|error|hint|help):\  | [A-Z][a-z]+ing\  | Aborted | Killed | \((?:gdb|lldb)\)
    | \S+\ +v?\d+\.\d+\.\d\S*(?:$|\ \() | [\w.-]+==\d | [^{"<]{0,40}\b(?i:version)\b.{0,20}\d | v?\d+\.\d+\.\d\S*$
    | (?:Target|Thread\ model|InstalledDir|OS|CPU|GPU|host|binary|release|commit-\w+):\  | Linux\ \S+\ \d
    | -[-A-Za-z]\w | [re][a-z0-9]{1,2}\ +0x | [0-9a-f]{7,40}$""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"(?i)\W*(?:_?no response_?|n/?a|none|todo|tbd|<[\w ]+>|(?:paste|put|your) .{0,60})?\W*")
_COMMENT_MARKS = ("//", "# ", "; ", "/*", "-- ")
_RUNS_BY_ITSELF = re.compile(r"^(?:>>> |import [\w.]|from [\w.]+ import |(?i:select|create table) )|\bmain ?\(")

# What the words before a block say that it is.
_INPUT = re.compile(r"repro|input|test ?case|\bpoc\b|reduced|minim[ai]|example|snippet|script|program|query|this file")
_OUTPUT = re.compile(
    r"output|\blogs?\b|trace|stack|stderr|stdout|error|message|prints|printed|\bsays\b|expected|actual|registers"
    r"|\bi (?:get|got|see)\b(?! a (?:crash|seg))|disassembl"
)
_SET_UP = re.compile(
    r"^\W*(?:\w+ ){0,2}(?:versions?|environment|system|meta|platform|toolchain)(?: \w+)?\W*$|configured"
)
_STATES_VERSIONS = re.compile(r"^(?:<dependency>|\[dependencies\]|Home-page: |>>> \S{1,60}__version__\)?$)")
_NAMES_CONTENTS = re.compile(
    r"\b(?:file|input|query|bytes|base64|hex)\b[^`.]{0,30}"
    r"(?:contain\w{0,3}|consists? of|holds|\bis\b|just|only|:)[^`.]{0,15}`(?![\w./-]+\.\w+`)"
    r"|\b(?:with|on|is|just|given|pass\w{0,3}) an? (?:empty|zero-(?:byte|length)) (?:file|input)"
    r"|(?:\bfile|\binput|\w\.\w{1,5}`?) (?:is|contains|holds) (?:an? |just an? )?(?:empty|single|nothing but)\b"
    r"|\b(?:creat|generat|mak)(?:e|ed|ing)\b[^`.]{0,30}\b(?:file|image|input)s? (?:with|using|by):? `"
    r"|\b(?:evaluat|pars|compil|formatt?|feed|call)(?:e|es|ed|ing)?\b[^`.]{0,20}`[^`]{0,80}[(\[{=]-?[\d\"'(\[{]"
)
_PROJECT_CODE = re.compile(
    r"\bfix|patch|work-?around|root cause|caused by|culprit|offending|/blob/|comes from|points (?:to|at)|suspect"
    r"|(?:problem|bug|issue|assertion|check) (?:is|seems|lies|sits) (?:here|in|at|on|to be)|\bline \d|analysis"
    r"|(?:relevant|vulnerable) (?:code|source|lines)|(?:look\w{0,3} (?:at|into)|in) (?:the|your) (?:source|code)"
)


def inline_input(blocks: Sequence[Block], failures: Sequence[Failure], subject: Subject) -> list[str]:
    """The lines of the text that are an input, or that make one."""
    reported = {line.strip() for failure in failures for line in failure.excerpt.splitlines()[:400]}
    sources = set(_blamed_files(failures))
    found: list[str] = []
    for block in blocks:
        found += _in_session(block.lines)
        if not block.is_fenced:
            found += _in_prose([line for line in block.lines if not line.is_trace and line.text not in reported])
        elif not _is_about_the_project(block, sources):
            found += _in_fence(block, reported, subject)
    return found


def runs_as_it_is(source: Sequence[str], subject: Subject) -> bool:
    """A script, a query or a whole program needs no command, unless it is for a compiler with many options."""
    if subject.is_compiler and subject.toolchain != "rust":
        return any(line.startswith(("import ", "from ")) and not line.endswith(";") for line in source)
    return any(subject.toolchain in ("rust", "python") or _RUNS_BY_ITSELF.search(line) for line in source)


def _blamed_files(failures: Sequence[Failure]) -> Iterator[str]:
    """The files at the top of each stack. Its last frame is often the reporter's own program."""
    for failure in failures:
        frames = [frame for stack in failure.stacks[:1] for frame in stack.frames[:-1][:2]]
        frames += [failure.position] if failure.position and failure.tool == "assert" else []
        yield from (file_name(frame.file).lower() for frame in frames if frame.file)


def _in_session(lines: Sequence[Line]) -> Iterator[str]:
    """Lines typed into an interpreter, a heredoc, a pipe from `echo`, or a file shown with `cat`."""
    for text in (line.text for line in lines if not line.is_trace):
        generator = _GENERATOR.search(text)
        is_generated = generator and _REDIRECTION.search(text, generator.end())
        is_typed = _INTERPRETER_PROMPT.match(text) and "version" not in text
        if is_generated or is_typed or _HEREDOC.search(text):
            yield text
    for line, following in pairwise(lines):
        shows_file = _SHOWS_FILE.match(after_prompt(line.text) or "")
        if shows_file and not following.is_trace and after_prompt(following.text) is None:
            yield following.text


def _in_prose(prose: Sequence[Line]) -> Iterator[str]:
    """Source or data that was pasted without a fence, or a whole program on one line."""
    lines = [line.text for line in prose]
    is_code = [_is_code_or_data(line) for line in lines]
    for index, line in enumerate(lines):
        is_announced = last_named(prose[index].heading, input=_INPUT, output=_OUTPUT) == "input"
        if is_code[index] and sum(is_code[max(index - 6, 0) : index + 7]) > 1:
            yield line
        elif is_announced and _is_code_or_data(line.strip("`")):
            yield line.strip("`")
        elif _NAMES_CONTENTS.search(f"{lines[index - 1] if index and line[0] == '`' else ''} {line}"[:600].lower()):
            yield from line.split("`")[1::2] or ["(an empty file)"]
        elif programs := [code for code in line.split("`")[1::2] or [line] if _ONE_LINE_PROGRAM.search(code[:600])]:
            yield from () if _PROJECT_CODE.search(line.lower()) else programs


def _is_code(line: str) -> bool:
    return bool(_CODE.match(line[:300]))


def _is_code_or_data(line: str) -> bool:
    return _is_code(line) or bool(_DATA_ROW.fullmatch(line[:300]))


def _is_about_the_project(block: Block, sources: set[str]) -> bool:
    """People also paste their set-up, the code that they blame, or a patch for it."""
    if block.language in words("patch_languages") or block.lines[0].text.startswith(("diff --git", "--- a/", "@@ -")):
        return True
    if _INPUT.search(block.lead_in):
        return False
    if any(_STATES_VERSIONS.search(line.text) for line in block.lines):
        return True
    names_source = not sources.isdisjoint(re.findall(r"\b[\w-]{1,80}\.\w{1,4}", block.lead_in))
    return names_source or bool(_PROJECT_CODE.search(block.lead_in) or _SET_UP.search(block.lead_in[:100]))


def _in_fence(block: Block, reported: set[str], subject: Subject) -> list[str]:
    before_trace = [line.text for line in takewhile(lambda line: not line.is_trace, block.lines)]
    content = [text for text in before_trace if not (text in reported or _says_nothing(text))]
    is_program = sum(map(_is_code, content)) > 1 or any(_ONE_LINE_PROGRAM.search(text[:600]) for text in content)
    is_session = any(after_prompt(text) is not None for text in content)
    if is_program:
        return [text for text in content if not is_session or _is_code(text) or _ONE_LINE_PROGRAM.search(text[:600])]
    if len(before_trace) < len(block.lines):
        return []
    may_be_output = not block.language or block.language in words("output_languages")
    introduced = last_named(block.lead_in or block.lines[0].heading, input=_INPUT, output=_OUTPUT)
    if may_be_output and (is_session or introduced == "output"):
        return []
    data = [text for text in content[:50] if not _OUTPUT_LINE.match(text) and not _is_shell(text, subject)]
    return content if 2 * len(data) > len(content[:50]) else []


def _says_nothing(text: str) -> bool:
    return text.startswith(_COMMENT_MARKS) or (text[0] not in "[{(" and bool(_PLACEHOLDER.fullmatch(text[:100])))


def _is_shell(text: str, subject: Subject) -> bool:
    prepares = any(
        call.program in words("setup_programs", "build_programs") and call.path.islower()
        for call in invocations(text)[:1]
    )
    return prepares or bool(re.match(r"[A-Z_]+=", text)) or read_command(text, Place.CODE, subject) is not None
