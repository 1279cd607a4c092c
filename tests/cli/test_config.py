"""`dejacrash config`."""

from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from bot.config import CONFIG_PATH
from bot.runners.cli.config import load_config
from bot.runners.cli.main import main

SCHEMA = Path(__file__).parents[2] / "docs" / "dejacrash.schema.json"


@pytest.fixture
def config_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".github").mkdir()
    return Path(CONFIG_PATH)


def run(*arguments, **options):
    return CliRunner().invoke(main, ["config", *arguments], **options)


def test_check_reads_the_repositorys_file_by_default(config_file):
    config_file.write_text("dry_run: true\n")
    result = run("check")
    assert (result.exit_code, result.output) == (0, f"{CONFIG_PATH} is valid.\n")


def test_check_names_the_line_the_key_and_the_nearest_one():
    result = run("check", "-", input="dry_run: true\nupstraems: []\n")
    assert (result.exit_code, result.stderr) == (
        1,
        "<stdin>: line 2: upstraems: unknown key (did you mean upstreams?)\n",
    )


def test_check_notices_the_other_extension(config_file):
    config_file.with_suffix(".yaml").write_text("")
    result = run("check")
    assert result.exit_code == 2
    assert "only .yml is read" in result.stderr


def test_the_published_schema_is_current():
    """To renew it: dejacrash config schema > docs/dejacrash.schema.json"""
    assert run("schema").output == SCHEMA.read_text("utf-8")


def test_other_commands_get_the_file_or_the_defaults(config_file):
    config_file.write_text("frames: {limit: 3}")
    assert load_config(str(config_file)).frames.limit == 3


@pytest.mark.parametrize(("path", "cause"), [(CONFIG_PATH, "line 1: frames.limit"), (".github", "cannot read")])
def test_other_commands_end_with_status_2_on_an_unusable_file(config_file, path, cause):
    config_file.write_text("frames: {limit: many}")
    with pytest.raises(click.ClickException, match=cause) as raised:
        load_config(str(path))
    assert raised.value.exit_code == 2
