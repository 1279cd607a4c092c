"""The workflow that `dejacrash init` writes, and action.yml."""

import os
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from bot.model.workflow import WORKFLOW_PATH
from bot.runners.cli.main import main
from tests.support.reports import assertion, bare, complete, overflow

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOWS = {
    "ci.yml": "\ufeffname: 'C++ [asan]: \"all\"'\r\non:\r\n  pull_request:\r\n",
    "nightly.yaml": "on: [schedule]\n",
    "old.yml": "name: 3.10\non: push\n",
    "greet.yml": "name: Greet\non: issues\n",
    "broken.yml": "name: [",
    "notes.md": "on: push\n",
}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in (".git", "lib", ".github/workflows"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "lib")
    return tmp_path


def init(checkout, *arguments, workflows=WORKFLOWS):
    for name, text in workflows.items():
        (checkout / ".github/workflows" / name).write_bytes(text.encode())
    return CliRunner().invoke(main, ["init", *arguments])


def test_workflow_listens_to_the_workflows_that_build(checkout):
    result = init(checkout, "--uses", "acme/dejacrash@v1")
    workflow = yaml.load((checkout / WORKFLOW_PATH).read_text(), yaml.BaseLoader)
    assert result.exit_code == 0 and "Left out .github/workflows/broken.yml: it is not valid YAML" in result.output
    names = [r'C\+\+ \[asan\]: "all"', ".github/workflows/nightly.yaml", "3.10"]
    assert workflow["on"]["workflow_run"]["workflows"] == names
    assert set(workflow["on"]) == {"issues", "issue_comment", "workflow_run", "schedule", "workflow_dispatch"}
    assert workflow["permissions"]["contents"] == "read"
    [step] = workflow["jobs"]["dejacrash"]["steps"]
    assert step["uses"] == "acme/dejacrash@v1" and set(step["with"]) <= set(ACTION["inputs"])


def test_existing_workflow_is_replaced_only_by_force(checkout):
    assert "placeholder" in init(checkout).output
    written = (checkout / WORKFLOW_PATH).read_text()
    assert init(checkout, "--uses", "acme/dejacrash@v1").exit_code == 1
    assert init(checkout, "--force", "--uses", "acme/dejacrash@v1\nrun: x").exit_code == 2
    assert init(checkout, "--force").exit_code == 0
    assert (checkout / WORKFLOW_PATH).read_text() == written


@pytest.mark.parametrize("workflows", [WORKFLOWS, {}], ids=["with CI", "without"])
def test_actionlint_accepts_the_workflow(checkout, workflows):
    """Where ACTIONLINT names the program, as in CI, this cannot be skipped."""
    if not (actionlint := os.environ.get("ACTIONLINT") or shutil.which("actionlint")):
        pytest.skip("actionlint is not installed")
    init(checkout, workflows=workflows)
    done = subprocess.run([actionlint, WORKFLOW_PATH], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_actions_are_pinned_and_no_script_holds_an_expression():
    for step in ACTION["runs"]["steps"]:
        assert (
            re.fullmatch(r"actions/[\w/-]+@[0-9a-f]{40}", step["uses"]) if "uses" in step else "${{" not in step["run"]
        )


class Runner:
    """Runs the steps of action.yml: its scripts in bash, and the three actions that it uses by their contracts."""

    def __init__(self, bot, folder):
        self.bot, self.temp, self.caches, self.runs = bot, folder / "temp", folder / "caches", 0
        self.caches.mkdir()

    def run(self, repo, event, payload=None, **inputs):
        self.runs += 1
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()
        given = self.bot.environment(repo, event, payload, "")
        self.context = {
            "github.action_path": ROOT,
            "github.token": given.pop("GITHUB_TOKEN"),
            "github.event_name": event,
            "github.run_id": self.runs,
            "github.run_attempt": 1,
            "runner.temp": self.temp,
            **{f"inputs.{name}": inputs.get(name, it["default"]) for name, it in ACTION["inputs"].items()},
        }
        # pip finds the pinned requirements installed, and may ask no registry.
        offline = {"PIP_NO_INDEX": "1", "PYTHONPATH": os.pathsep.join(site.getsitepackages())}
        environment = {"PATH": os.environ["PATH"], "RUNNER_TEMP": str(self.temp), **given, **offline}
        for step in ACTION["runs"]["steps"]:
            if self.holds(step.get("if", "${{ True }}")):
                self.use(step) if "uses" in step else self.execute(step, environment)

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda hit: str(self.context[hit[1]]), str(text))

    def holds(self, condition):
        words = {"!cancelled()": "True", "&&": "and", "||": "or", "github.event_name": "event"}
        python = re.sub("|".join(map(re.escape, words)), lambda hit: words[hit[0]], condition[3:-2])
        return eval(python, {"event": self.context["github.event_name"]})

    def execute(self, step, environment):
        variables = environment | {name: self.expand(value) for name, value in step["env"].items()}
        command = [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=self.expand(step["working-directory"]), env=variables, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    def use(self, step):
        given = {name: self.expand(value) for name, value in step["with"].items()}
        match step["uses"].partition("@")[0]:
            case "actions/setup-python":
                self.context[f"steps.{step['id']}.outputs.python-path"] = sys.executable
            case "actions/cache/restore":
                for newest in sorted(self.caches.glob(f"{given['restore-keys']}*"))[-1:]:
                    shutil.copytree(newest, given["path"])
            case "actions/cache/save":
                shutil.copytree(given["path"], self.caches / given["key"])
            case other:
                raise AssertionError(f"the runner does not know {other}")


def test_steps_of_the_action_learn_on_schedule_and_answer_from_the_cache(bot, repo, tmp_path):
    runner, known = Runner(bot, tmp_path), repo.open_issue(complete(overflow()))
    runner.run(repo, "schedule")
    number = repo.open_issue(f"{bare(overflow(shift=1))}\n{bare(assertion())}")
    runner.run(*bot.waiting.pop())
    [reply] = repo.replies(number)
    assert f"#{known}" in reply and "Not seen before" in reply
    assert len(list(runner.caches.iterdir())) == 1
    assert f"#{number}: replied" in (tmp_path / "summary.md").read_text()
