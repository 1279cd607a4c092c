"""The manual keeps up with the product."""

import re
from pathlib import Path

import click
import pytest

from bot.commands.parse import VERBS
from bot.config import Config
from bot.runners.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()


def leaves(group, words):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from (
            leaves(command, f"{words} {name}") if isinstance(command, click.Group) else [(f"{words} {name}", command)]
        )


def test_reference_has_every_command_with_exactly_its_flags():
    for words, command in leaves(main, "dejacrash"):
        [row] = [line for line in REFERENCE.splitlines() if line.startswith(f"| `{words}")]
        flags = {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}
        assert set(re.findall(r"--[a-z-]+", row.split("|")[2])) == flags, words


def test_reference_has_every_variable_config_key_and_verb():
    variables = re.findall(r'"((?:GITHUB|DEJACRASH|DATABASE)_[A-Z_]+)"', (ROOT / "bot/settings.py").read_text())
    names = {*variables, *Config.model_fields, *(verb.name or "/triage" for verb in VERBS)}
    assert {name for name in names if f"`{name}`" not in REFERENCE} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in PAGES[0].read_text()] == []
