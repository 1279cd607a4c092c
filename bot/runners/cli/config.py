"""`dejacrash config`: checks a repository's config file, or prints its schema."""

from __future__ import annotations

import json
from pathlib import Path

import click

from bot.config import CONFIG_PATH, Config, ConfigError, parse_config
from bot.runners.cli.inputs import WrongCallError


def load_config(path: str) -> Config:
    """Ends the command with status 2 if the file cannot be used."""
    try:
        return parse_config(_read(path))
    except ConfigError as error:
        raise WrongCallError(f"the config is not valid\n{_describe(path, error)}") from None


def _read(path: str) -> bytes:
    try:
        with click.open_file(path, "rb") as file:
            content: bytes = file.read()
    except OSError as error:
        misnamed = Path(path).with_suffix(".yaml") if Path(path).suffix == ".yml" else None
        hint = f" (rename {misnamed}: only .yml is read)" if misnamed and misnamed.is_file() else ""
        raise WrongCallError(f"cannot read {path}: {error.strerror}{hint}") from None
    return content


def _describe(path: str, error: ConfigError) -> str:
    return "\n".join(f"{_called(path)}: {problem}" for problem in error.problems)


def _called(path: str) -> str:
    return "<stdin>" if path == "-" else path


@click.group()
def config() -> None:
    """Check .github/dejacrash.yml, or print its schema."""


@config.command()
@click.argument("file", default=CONFIG_PATH)
def check(file: str) -> None:
    """Check FILE (.github/dejacrash.yml by default, - for standard input).

    Exits with 1 if it has problems, and with 2 if it cannot be read.
    """
    try:
        parse_config(_read(file))
    except ConfigError as error:
        click.echo(_describe(file, error), err=True)
        raise SystemExit(1) from None
    click.echo(f"{_called(file)} is valid.")


@config.command()
def schema() -> None:
    """Print the file's JSON Schema, for editors."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    click.echo(json.dumps(dialect | Config.model_json_schema(), indent=2))
