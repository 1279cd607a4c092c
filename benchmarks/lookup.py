"""Times a lookup as the registry grows, beside a pass over all of it, and `group` as the reports grow.

Every report here shares its assertion and its top three frames with all the others, which is the worst case for an
index. Run as `python -m benchmarks.lookup`.
"""

from __future__ import annotations

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

import click

from benchmarks.rig import require
from bot.match import compare
from bot.model.classes import FrameRules
from bot.model.failure import Failure, Frame, Stack
from bot.model.sighting import Sighting
from bot.store import examples, sightings
from bot.store.database import Database, all_tables

REPOSITORY = 1
RULES = FrameRules()
BATCH = 1_000
LOOKUPS = 200
CONDITION = "idx < size()"
SHARED_TOP = ("Shape::extentOf", "Layout::strideFor", "Layout::linearize")
VERBS = ("lower", "fold", "split", "merge", "hoist", "widen", "pack", "tile")


def crash(number: int, drift: int = 0) -> Failure:
    """The report of bug `number`, from a revision in which the code has moved by `drift` lines."""
    verb, subject = VERBS[number % len(VERBS)], "".join(chr(ord("a") + int(digit)) for digit in str(number)).title()
    names = (*SHARED_TOP, f"{verb}{subject}Operand", f"{subject}Rewriter::{verb}Region", "Driver::compileModule")
    frames = (Frame(f"forge::{name}()", f"src/part{depth}.cpp", 40 + drift) for depth, name in enumerate(names))
    return Failure("assert", "assertion", CONDITION, (Stack("crash", tuple(frames)),))


def as_text(failure: Failure) -> str:
    frames = (
        f" #{depth} {0x55550000 + 64 * depth:#018x} {frame.function} {frame.file}:{frame.line}:3"
        for depth, frame in enumerate(failure.stacks[0].frames)
    )
    return "\n".join([f"forge: Vector.h:20: at: Assertion `{failure.message}' failed.", "Stack dump:", *frames, ""])


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = process_time()
    work(*arguments)
    return process_time() - start


def fill(database: Database, numbers: range) -> None:
    for start in numbers[::BATCH]:
        source = f"batch:{start}"
        batch = range(start, min(start + BATCH, numbers.stop))
        seen = [Sighting(REPOSITORY, source, crash(number), number, example_of=f"#{number}") for number in batch]
        with database.write() as connection:
            examples.record(connection, REPOSITORY, source, seen, RULES)


def look_up(database: Database, number: int) -> None:
    with database.read() as connection:
        candidates = examples.lookup(connection, REPOSITORY, crash(number, drift=7), RULES)
    linked = [example.example_of for example, match in candidates if match.confidence == "known"]
    if linked != [f"#{number}"]:
        raise click.ClickException(f"the lookup of #{number} gave {linked}")


def pass_over(database: Database, number: int) -> None:
    failure, last = crash(number, drift=7), 0
    with database.read() as connection:
        while page := sightings.page(connection, REPOSITORY, last, BATCH):
            for sighting in page:
                compare(failure, sighting.failure, RULES)
            last = page[-1].id


def registry(folder: str, size: int) -> Database:
    database = Database.at(f"sqlite:///{folder}/{size}.db")
    all_tables().create_all(database.engine)
    fill(database, range(size))
    return database


def time_lookups(registries: dict[int, Database]) -> list[float]:
    """They take turns, so that a machine whose speed drifts slows both."""
    pick = random.Random(1).randrange
    rounds = [[timed(look_up, database, pick(size)) for size, database in registries.items()] for _ in range(LOOKUPS)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for size, seconds in zip(registries, medians, strict=True):
        click.echo(f"lookup among {size:>9,} known issues {seconds * 1000:10.1f} ms (median of {LOOKUPS})")
    return medians


def time_group(folder: Path, count: int) -> float:
    """Each bug is reported twice."""
    names = [f"{index}.txt" for index in range(count)]
    for index, name in enumerate(names):
        (folder / name).write_text(as_text(crash(index % (count // 2), drift=index // (count // 2))))
    command = [sys.executable, "-c", "from bot.runners.cli.main import main; main()", "group", "--json", *names]
    start = perf_counter()
    output = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    seconds = perf_counter() - start
    repeats = [json.loads(line)["findings"][0]["matches"] for line in output.splitlines()[count // 2 :]]
    right = sum(bool(matches) and matches[0]["ref"] == name for matches, name in zip(repeats, names, strict=False))
    click.echo(
        f"group of     {count:>9,} reports      {seconds:10.1f} s  ({right:,} of {len(repeats):,} repeats linked)"
    )
    return seconds


@click.command()
@click.option("--issues", default=100_000, type=click.IntRange(200), help="The larger registry.")
@click.option("--reports", default=4_000, type=click.IntRange(200), help="The larger set for `group`.")
def main(issues: int, reports: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        registries = {size: registry(folder, size) for size in (issues // 10, issues)}
        small, large = time_lookups(registries)
        walk = timed(pass_over, registries[issues // 10], 0)
        for database in registries.values():
            database.close()
        click.echo(f"a pass over  {issues // 10:>9,} known issues {walk * 1000:10.1f} ms")
        few, many = (time_group(Path(folder), count) for count in (reports // 10, reports))
    click.echo(f"\nTen times the issues: {large / small:.2f} times as long for a lookup.")
    click.echo(f"Ten times the reports: {many / few:.1f} times as long.")
    require({"ten times the issues in 1.5 times the time": large <= 1.5 * small})


if __name__ == "__main__":
    main()
