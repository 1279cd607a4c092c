"""`dejacrash explain`: shows two reports side by side, and why they are or are not one bug."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from itertools import product

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.match import Comparison, compare
from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.runners.cli.inputs import Input
from bot.runners.cli.output import CONFIDENCE, printable
from bot.runners.cli.scan import Scanner

# Every failure of one file is compared with every failure of the other.
_MAX_FAILURES = 100
_COLOURS = {"known": "bold green", "related": "bold yellow", None: "bold red"}


@dataclass(frozen=True, slots=True)
class _Pair:
    left: Failure
    right: Failure
    comparison: Comparison


@click.command()
@click.argument("first")
@click.argument("second")
@click.option("--json", "as_json", is_flag=True, help="Print the comparison as one line of JSON.")
@click.option("--config", metavar="FILE", help="Use a repository's dejacrash.yml.")
def explain(first: str, second: str, as_json: bool, config: str | None) -> None:
    """Show why the reports in FIRST and SECOND are, or are not, the same bug.

    Of files with several failures, the two most alike are shown. Exits with 1 if a file cannot be read or holds no
    failure, and with 2 for a wrong call.
    """
    scanner = Scanner(config, as_json)
    sources = list(scanner.read([first, second]))
    if scanner.had_unreadable:
        raise SystemExit(1)
    for source in sources:
        if not source.failures:
            raise click.ClickException(f"no failure was found in {printable(source.path)}")
        if len(source.failures) > _MAX_FAILURES:
            click.echo(f"Only the first {_MAX_FAILURES} failures of {printable(source.path)} are compared.", err=True)
    left, right = sources
    pair = _closest(left, right, scanner.printer.rules)
    if as_json:
        lines = {"files": [first, second], "lines": [pair.left.line, pair.right.line]}
        click.echo(json.dumps(lines | asdict(pair.comparison)))
    else:
        _print(left, right, pair)


def _closest(left: Input, right: Input, rules: FrameRules) -> _Pair:
    both = product(left.failures[:_MAX_FAILURES], right.failures[:_MAX_FAILURES])
    return max((_Pair(a, b, compare(a, b, rules)) for a, b in both), key=lambda pair: pair.comparison.score)


def _print(left: Input, right: Input, pair: _Pair) -> None:
    comparison = pair.comparison
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(_heading(left, pair.left), overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(_heading(right, pair.right), overflow="fold")
    table.add_column(style="dim", max_width=28)
    for row in comparison.rows:
        differs = row.left and row.right
        sign = Text("=", "green") if row.agrees else Text("x" if differs else "", "red")
        table.add_row(Text(printable(row.left or "")), sign, Text(printable(row.right or "")), Text(row.note))
    verdict = CONFIDENCE[comparison.confidence] if comparison.confidence else "No match"
    console = Console()
    console.print(
        Text.assemble((verdict, _COLOURS[comparison.confidence]), f" ({comparison.score:.2f}). {comparison.why}")
    )
    console.print()
    console.print(table)


def _heading(source: Input, failure: Failure) -> Text:
    several = f" (of {len(source.failures)} failures)" if len(source.failures) > 1 else ""
    return Text(printable(f"{source.path}:{failure.line}{several}"))
