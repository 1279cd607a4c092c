"""Fits the matcher's weights to real trackers and the labelled reports, and measures them on later issues."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import click

import bot.match
from bot.match.model import Model
from training import figures
from training.cases import ORDERS, read_cases
from training.fit import Pair, fit, pairs_of
from training.questions import Question
from training.trackers import moment, read_tracker

_WEIGHTS = Path(bot.match.__file__).parent / "data" / "weights.toml"
# Each tracker's earlier issues are cut at these shares. Each part is judged by a fit to the parts before it.
_CUTS = (0.4, 0.6, 0.8, 1.0)


@click.command()
@click.option(
    "--tracker",
    "trackers",
    type=(click.Path(exists=True, dir_okay=False, path_type=Path), click.DateTime(["%Y-%m-%d"])),
    multiple=True,
    required=True,
    metavar="FILE DATE",
    help="A tracker as JSON lines. Its issues from DATE on are only reported on.",
)
@click.option("--dry-run", is_flag=True, help="Print the figures, and leave the weights as they are.")
def main(trackers: Sequence[tuple[Path, datetime]], dry_run: bool) -> None:
    earlier, later = [], {}
    for path, date in trackers:
        questions, cut = read_tracker(path), moment(date.date().isoformat())
        earlier.append([question for question in questions if question.at < cut])
        later[f"{path.name} from {date.date()}"] = [question for question in questions if question.at >= cut]
    # The labelled reports come in several orders, and count as two.
    cases = pairs_of(read_cases(), weight=2 / ORDERS)
    model = _fit(earlier, cases, 1.0)
    unseen = [answer for cuts in pairwise(_CUTS) for answer in _unseen(earlier, cases, *cuts)]
    model = replace(model, known=figures.known_threshold(unseen), related=figures.related_threshold(unseen))
    click.echo(_as_toml(model))
    reported = {name: figures.answers(questions, model) for name, questions in later.items()}
    for name, answers in {"The issues that chose the thresholds": unseen, **reported}.items():
        click.echo("\n".join([name, *figures.figures(answers, model), *figures.calibration(answers)]))
    if not dry_run:
        _WEIGHTS.write_text(_as_toml(model), "utf-8")


def _fit(trackers: Sequence[list[Question]], cases: list[Pair], share: float) -> Model:
    return fit(cases + pairs_of(it for tracker in trackers for it in tracker[: int(share * len(tracker))]))


def _unseen(trackers: Sequence[list[Question]], cases: list[Pair], start: float, end: float) -> list[figures.Answer]:
    part = (it for tracker in trackers for it in tracker[int(start * len(tracker)) : int(end * len(tracker))])
    return figures.answers(part, _fit(trackers, cases, start))


def _as_toml(model: Model) -> str:
    lines = [f"known = {model.known}", f"related = {model.related}", f"bias = {model.bias}", "", "[weights]"]
    numbers = "\n".join([*lines, *(f"{name.name.lower()} = {weight}" for name, weight in model.weights.items())])
    heading = "# Written by `python -m training`: see docs/matching.md. The version is a checksum of the numbers."
    return f'{heading}\nversion = "{crc32(numbers.encode()):08x}"\n{numbers}\n'


if __name__ == "__main__":
    main()
