"""What holds for every text: wrapping changes nothing, nor does chunking, an excerpt reads back, and nothing raises."""

import html
import json
import random
import re
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import fuzz
from bot.parse import find_failures, read_stream
from bot.parse.scan import windows
from tests.parse.texts import CASES, GOLDEN, assertion, dump, overflow, substance, text_of

# These are wrapped already, or have lost the start of a line, which a prefix cannot be told from.
WRAPPED = {
    "docker-json",
    "python-list-of-lines",
    "syslog-escapes",
    "python-bytes",
    "asan-linked-numbers",
    "llvm-unreachable-one-line",
}
PLAIN = {path.stem: re.sub(r"```\w*\n", "", text_of(path)) for path in GOLDEN if path.stem not in WRAPPED}
READINGS = {name: substance(find_failures(text)) for name, text in PLAIN.items()}


def each_line(form):
    return lambda text: "".join(form(n, line) + "\n" for n, line in enumerate(text.splitlines()))


WRAPPINGS = {
    "actions": each_line(lambda n, line: f"2026-03-02T10:11:{n % 60:02}.{n * 7919 % 10**7:07}Z {line}"),
    "quote": each_line(lambda n, line: f"> {line}".rstrip()),
    "lit": each_line(lambda n, line: f"# | {line}"),
    "pytest": each_line(lambda n, line: f"E       {line}"),
    "msbuild": each_line(lambda n, line: f"3>{line}"),
    "buildkit": each_line(lambda n, line: f"#12 {n * 0.37 + 8:.2f} {line}"),
    "journal": each_line(lambda n, line: f"Mar 01 10:11:{n % 60:02} till shop[77]: {line}"),
    "seconds": each_line(lambda n, line: f"[{n // 3 + 98:5}s] {line}"),
    "colours": each_line(lambda n, line: f"\x1b[1;31m{line}\x1b[0m"),
    "colour-leftovers": each_line(lambda n, line: f"[1m{line}[0m"),
    "json-lines": each_line(lambda n, line: json.dumps({"log": f"{line}\n", "stream": "stderr"})),
    "json": lambda text: json.dumps({"level": "error", "stderr": text}),
    "boxed": each_line(lambda n, line: f"│ {line.rstrip('│'):<150} │"),
    "pager-returns": each_line(lambda n, line: f"{line}^M"),
    "divs": lambda text: "".join(f"<div>{html.escape(line)}</div>" for line in text.splitlines()),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "html": lambda text: "<pre>" + html.escape(text).replace("\n", "<br>") + "</pre>",
    "zero-width": lambda text: text.replace("#", "#\u200b"),
    "no-break-spaces": lambda text: text.replace(" ", "\xa0"),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapping_changes_nothing(wrapping):
    wrapped = {name: substance(find_failures(WRAPPINGS[wrapping](text))) for name, text in PLAIN.items()}
    assert [name for name in PLAIN if wrapped[name] != READINGS[name]] == []


@pytest.mark.parametrize("width", [64, 80, 97, 120])
def test_lines_cut_at_a_terminals_width_are_joined(width):
    text = PLAIN["llc"]
    cut = each_line(lambda n, line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))
    assert find_failures(cut(text))[0].stacks == READINGS["llc"][0].stacks


def functions(failures):
    return [frame.function for frame in failures[0].stacks[0].frames[:3]]


@pytest.mark.parametrize("quote", ["", "> > "])
@pytest.mark.parametrize("width", [66, 72, 78])
@pytest.mark.parametrize("name", ["python-long-paths", "rust-long-paths", "go-long-paths", "java-logged", "llc"])
def test_lines_that_mail_wrapped_between_words_are_joined(name, width, quote):
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    mail = each_line(lambda n, line: "\n".join(quote + part for part in wrapper.wrap(line) or [""]))
    wrapped = find_failures(mail(PLAIN[name]))
    assert functions(wrapped) == functions(READINGS[name])
    assert [failure.position for failure in wrapped] == [failure.position for failure in READINGS[name]]


@pytest.mark.parametrize("name", ["python-long-paths", "rust-long-paths", "go-long-paths"])
@pytest.mark.parametrize(
    "form",
    [
        lambda n, line: f"{n + 40}\n{line}",
        lambda n, line: f"[{n + 40}](https://github.com/a/b/actions/runs/1/job/2#step:5:{n + 41})\n{line}",
        lambda n, line: f"`{line.strip()}`" if line and "`" not in line else line,
        lambda n, line: re.sub(r"([_*<>#])", r"\\\1", line),
    ],
    ids=["line-numbers", "line-links", "inline-code", "markdown-escapes"],
)
def test_report_copied_from_a_web_page_reads_the_same(form, name):
    assert substance(find_failures(each_line(form)(PLAIN[name]))) == READINGS[name]


@pytest.mark.parametrize("name", ["asan-freed", "tsan-race", "java-logged", "go-closed", "gdb-full", "gcc-expand"])
def test_report_that_lost_its_newlines_keeps_its_functions(name):
    assert functions(find_failures(PLAIN[name].replace("\n", " "))) == functions(READINGS[name])


def test_interleaved_processes_keep_their_own_frames():
    pairs = zip(overflow("decode").splitlines(), overflow("encode").splitlines(), strict=True)
    text = "".join(f"[1,0]<stderr>:{one}\n[1,1]<stderr>:{other}\n" for one, other in pairs)
    assert substance(find_failures(text)) == substance(find_failures(overflow("decode") + overflow("encode")))


def test_excerpt_gives_its_failure_again():
    failures = [failure for path in (*GOLDEN, *CASES) for failure in find_failures(text_of(path))]
    assert len(failures) > 300
    for failure in failures:
        assert substance(find_failures(failure.excerpt)) == substance([failure])
        assert len(failure.excerpt) < 64_000


@pytest.mark.parametrize("seed", range(8))
def test_report_reads_the_same_across_any_border_of_chunks_blocks_or_windows(seed):
    pick = random.Random(seed)
    report = assertion() + dump("abort", "fold()") + overflow()
    blocks = pick.choice([1, 2, windows.BLOCKS_PER_WINDOW])
    line = "building\n" if seed % 2 else f"{'x' * 200}\n" * 100 + "LLVM ERROR: early\n"
    noise = (line * (windows.BLOCK * blocks // len(line) + 1))[
        : windows.BLOCK * blocks - pick.randrange(len(report))
    ].rpartition("\n")[0] + "\n"
    data = (noise + report + "done\n" * 100).encode()
    cuts = sorted(pick.randrange(len(data)) for _ in range(20))
    reading = read_stream(data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True))
    assert reading == read_stream([data])
    assert substance(reading.failures[-2:]) == substance(find_failures(report))
    assert [(failure.line, failure.count) for failure in reading.failures[-2:]] == [
        (noise.count("\n") + failure.line, 1) for failure in find_failures(report)
    ]


@pytest.mark.parametrize(
    "path", [path for path in GOLDEN[::3] if not path.stem.startswith("prose-")], ids=lambda path: path.stem
)
def test_report_deep_in_a_log_is_found(path):
    text = text_of(path)
    log = f"{'building ' * 100}\n" * (windows.BLOCK // 800) + "```\n" + text
    assert substance(find_failures(log)) == substance(find_failures(text))


def test_threads_may_read_at_once():
    texts = list(PLAIN.values())
    with ThreadPoolExecutor(4) as pool:
        assert list(map(substance, pool.map(find_failures, texts))) == list(READINGS.values())


@pytest.mark.parametrize(("count", "lines"), [(1500, 6), (200, 60)])
def test_damaged_text_never_raises(count, lines):
    assert list(fuzz.faults_in(range(count), lines)) == []
