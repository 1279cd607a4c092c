"""`dejacrash group`: treats files as the bot would treat issues opened in that order."""

from __future__ import annotations

import click

from bot.runners.cli.known_files import KnownFiles
from bot.runners.cli.scan import Scanner


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
@click.option("--config", metavar="FILE", help="Use a repository's dejacrash.yml.")
def group(files: tuple[str, ...], as_json: bool, config: str | None) -> None:
    """Read FILES in order, and link each to the earlier ones that show the same bug.

    Exits with 1 if a file cannot be read, and with 2 for a wrong call.
    """
    scanner = Scanner(config, as_json)
    known = KnownFiles(scanner.config)
    for source in scanner.read(files):
        scanner.show(source, known)
        known.add(source.path, source.failures)
    if scanner.had_unreadable:
        raise SystemExit(1)
