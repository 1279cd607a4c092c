"""Reads seeded mutations of the labelled and golden texts, and lists what raises: python -m benchmarks.fuzz."""

from __future__ import annotations

import random
import re
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import click

from bot.model import faults
from bot.model.classes import FrameRules
from bot.model.culprit import title
from bot.parse import find_failures
from bot.reproducer import audit

TESTS = Path(__file__).resolve().parent.parent / "tests"
ODD_PIECES = (
    *(
        "",
        " ",
        "\n",
        "\r",
        "\t",
        "\0",
        "\ud800",
        "²",
        "٣",
        "\ufffd",
        "9" * 30,
        "9" * 4400,
        "0x",
        "-1",
        "#0 ",
        "::",
        "...",
    ),
    *"()[]<>{}`'\":,.+!@\\/",
    *("\\n", '{"a":', "```", "<!--", "&#0;", "<br>", "\x1b[", " at ", " in "),
)
TOKEN = re.compile(r"\w+|\s+|.")


@cache
def _texts() -> list[list[str]]:
    """Their lines. Most are golden, since those have every format and the cases have few."""
    golden = sorted((TESTS / "parse" / "golden").glob("*.txt"))
    cases = sorted(path for path in (TESTS / "cases").glob("*/*") if path.suffix != ".jsonl")
    texts = (path.read_bytes().decode(errors="replace").rpartition("--- text ---\n")[2] for path in golden * 3 + cases)
    return [text.splitlines(keepends=True) for text in texts]


def _piece(pick: random.Random, most_lines: int) -> str:
    lines = pick.choice(_texts())
    start = pick.choice((0, pick.randrange(len(lines))))
    return "".join(lines[start : start + pick.randint(1, most_lines)])


def mutated(seed: int, most_lines: int) -> str:
    pick = random.Random(seed)
    tokens = TOKEN.findall(_piece(pick, most_lines))
    replacements: tuple[Callable[[list[str]], list[str]], ...] = (
        lambda _: [],
        lambda _: [pick.choice(ODD_PIECES)],
        lambda old: [*old, pick.choice(ODD_PIECES)],
        lambda old: old * pick.randint(2, 4),
        lambda old: old[::-1],
        lambda _: ["\n", _piece(pick, 2)],
    )
    for _ in range(pick.randint(1, 3)):
        start = pick.randint(0, len(tokens))
        end = start + pick.choice((1, 1, 1, 2, 5, 40))
        tokens[start:end] = pick.choice(replacements)(tokens[start:end])
    return "".join(tokens)


def check(text: str, *, as_issue: bool) -> None:
    """Raises where the parsers, the naming of the culprit or the audit do, or a failure lacks a part."""
    heading, _, body = text.partition("\n") if as_issue else ("", "", text)
    failures = find_failures(body, heading)
    for failure in failures:
        if not (failure.tool and failure.kind and failure.excerpt and title(failure, FrameRules())):
            raise ValueError(f"a failure lacks a part: {failure}")
        if not all(stack.frames for stack in failure.stacks):
            raise ValueError(f"a stack is empty: {failure}")
    if as_issue:
        audit([text], failures)


def faults_in(seeds: range, most_lines: int) -> Iterator[tuple[int, Exception]]:
    for seed in seeds:
        try:
            check(mutated(seed, most_lines), as_issue=seed % 5 == 0)
        except Exception as error:
            yield seed, error


@click.command()
@click.option("--count", default=1_000_000, help="How many inputs.")
@click.option("--first", default=0, help="The first input's seed.")
@click.option("--lines", default=6, help="The most lines that an input takes from one text.")
def main(count: int, first: int, lines: int) -> None:
    faults.STRICT = True
    places = set()
    for start in range(first, first + count, 10_000):
        seeds = range(start, min(start + 10_000, first + count))
        for seed, error in faults_in(seeds, lines):
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (place := f"{frame.filename}:{frame.lineno}") not in places:
                places.add(place)
                click.echo(f"seed {seed}: {place}: {error!r:.300}\n  {mutated(seed, lines)!r:.600}")
        click.echo(f"{seeds.stop - first:,} inputs, {len(places)} places that raise", err=True)
    raise SystemExit(bool(places))


if __name__ == "__main__":
    main()
