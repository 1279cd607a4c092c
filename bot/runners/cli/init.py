"""`dejacrash init`."""

from __future__ import annotations

import re
import zlib
from pathlib import Path

import click

from bot.model.workflow import WORKFLOW_PATH
from bot.runners.action.workflow_file import name_if_it_builds, workflow_text

# No repository has this commit, so a workflow that still names it runs nobody's code.
_PLACEHOLDER = f"OWNER/dejacrash@{'0' * 40}"
_ACTION = re.compile(r"[\w.-]+/[\w./-]+@[\w./+-]+", re.ASCII)


@click.command()
@click.option("--uses", metavar="OWNER/REPO@COMMIT", help="The repository on GitHub that holds dejacrash.")
@click.option("--force", is_flag=True, help="Replace the workflow if it is there.")
def init(uses: str | None, force: bool) -> None:
    """Write .github/workflows/dejacrash.yml in this repository, listening to the workflows that it has."""
    if uses and not _ACTION.fullmatch(uses):
        raise click.BadParameter("it must read OWNER/REPO@COMMIT.", param_hint="--uses")
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    target = root / WORKFLOW_PATH
    if target.exists() and not force:
        raise click.ClickException(f"{WORKFLOW_PATH} is there already. With --force, it is replaced.")
    names = _workflow_names(root)
    # GitHub delays the runs that crowd the start of an hour.
    minute = 5 + zlib.crc32(root.name.encode(errors="replace")) % 50
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(workflow_text(uses or _PLACEHOLDER, names, minute), "utf-8", newline="\n")
    except OSError as error:
        raise click.ClickException(f"Cannot write {WORKFLOW_PATH}: {error.strerror}.") from None
    click.echo(f"Wrote {WORKFLOW_PATH}.")
    click.echo(
        f"It reads the failures of: {', '.join(names)}." if names else "There is no workflow for it to read yet."
    )
    if not uses:
        click.echo("Its `uses:` line is a placeholder: name the repository and commit of dejacrash there.")
    click.echo("Commit it to the default branch, and run it once from the Actions tab so that it learns the tracker.")


def _workflow_names(root: Path) -> list[str]:
    names = []
    for file in sorted((root / WORKFLOW_PATH).parent.glob("*")):
        path = file.relative_to(root).as_posix()
        try:
            if file.suffix in (".yml", ".yaml") and path != WORKFLOW_PATH:
                names.append(name_if_it_builds(file.read_bytes(), path))
        except (OSError, ValueError) as error:
            click.echo(f"Left out {path}: {getattr(error, 'strerror', error)}.", err=True)
    return list(dict.fromkeys(filter(None, names)))
