"""Scores the matcher on labelled reports, beside linking reports whose top three frames are equal.

Reports arrive one by one in a shuffled order, and each may be linked to an earlier one of its folder.
Run as `python -m benchmarks.baseline [FOLDER...]`.
"""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from bot.model.classes import FrameClass, FrameRules, classify
from bot.model.failure import Failure
from bot.model.names import short_name
from bot.runners.cli.inputs import read_file
from bot.runners.cli.known_files import KnownFiles

FOLDERS = tuple(Path(__file__).parent.parent / "tests" / "cases" / name for name in ("duplicates", "recorded"))
FIGURES = ("precision", "precision-any", "recall", "recall-any")


@dataclass(frozen=True, slots=True)
class Case:
    bug: str
    failures: tuple[Failure, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Link:
    to: int  # The earlier report's place in the order.
    is_known: bool


Linker = Callable[[Sequence[Case]], Iterable[Link | None]]


def load(folder: Path) -> list[Case]:
    labels = map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines())
    files = ((label["bug"], read_file(str(folder / label["file"]))) for label in labels if "bug" in label)
    return [Case(bug, file.failures, file.text or "") for bug, file in files]


def by_matching(cases: Sequence[Case]) -> Iterator[Link | None]:
    known = KnownFiles(None)
    for place, case in enumerate(cases):
        best = next((match for failure in case.failures for match in known.matches(failure)), None)
        yield Link(int(best.ref), best.confidence == "known") if best else None
        known.add(str(place), case.failures)


def by_top_three_frames(cases: Sequence[Case]) -> Iterator[Link | None]:
    """It is given our reading, our names and our list of noise, so that only the comparing differs."""
    first: dict[tuple[str, ...], int] = {}
    for place, case in enumerate(cases):
        stack = next((stack for failure in case.failures for stack in failure.stacks), None)
        classed = zip(stack.frames, classify(stack, FrameRules()), strict=True) if stack else ()
        names = (
            short_name(frame.function) for frame, kind in classed if frame.function and kind is not FrameClass.NOISE
        )
        top = tuple(names)[:3]
        yield Link(first[top], True) if top and top in first else None
        first.setdefault(top, place)


def measure(linker: Linker, folders: Iterable[Sequence[Case]], orders: int) -> dict[str, tuple[int, int]]:
    """Each figure as (right, total)."""
    tally: Counter[tuple[str, bool]] = Counter()
    for cases in folders:
        for seed in range(orders):
            shuffled = random.Random(seed).sample(cases, len(cases))
            for place, link in enumerate(linker(shuffled)):
                tally.update(_marks(shuffled, place, link))
    return {figure: (tally[figure, True], tally[figure, True] + tally[figure, False]) for figure in FIGURES}


def _marks(cases: Sequence[Case], place: int, link: Link | None) -> Iterator[tuple[str, bool]]:
    bug = cases[place].bug
    is_right, is_known = bool(link and cases[link.to].bug == bug), bool(link and link.is_known)
    if link:
        yield "precision-any", is_right
    if is_known:
        yield "precision", is_right
    if any(earlier.bug == bug for earlier in cases[:place]):
        yield "recall", is_right and is_known
        yield "recall-any", is_right


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--orders", default=3, type=click.IntRange(1), help="How many shuffled orders to try.")
def main(folders: tuple[Path, ...], orders: int) -> None:
    loaded = [load(folder) for folder in folders or FOLDERS]
    click.echo(f"{sum(map(len, loaded))} reports of {sum(len({c.bug for c in cases}) for cases in loaded)} bugs\n")
    click.echo(" " * 18 + "".join(f"{figure:>18}" for figure in FIGURES))
    for name, linker in (("dejacrash", by_matching), ("top three frames", by_top_three_frames)):
        figures = measure(linker, loaded, orders).values()
        cells = (f"{right / total:.1%} {right}/{total}" if total else "-" for right, total in figures)
        click.echo(f"{name:<18}" + "".join(f"{cell:>18}" for cell in cells))


if __name__ == "__main__":
    main()
