"""Runs the bot as the workflow would, in the test's own process: each event on a copy of the last saved state."""

import json
import shutil
import time
from collections import deque

from bot.model.workflow import WORKFLOW_LOGIN
from bot.runners.action.step import run_step
from bot.runners.action.trigger import read_step, read_trigger
from tests.standin.world import user
from tests.support.replies import Reader

TOKEN = "ghs_workflow"
SCHEDULED = ("schedule", "workflow_dispatch")


class WorkflowBot(Reader):
    def __init__(self, github, folder):
        self.github, self.folder, self.saved = github, folder, folder / "saved"
        self.repos, self.waiting, self.slept = [], deque(), []
        self.on_schedule = True  # Whether `settle` ends with a scheduled run.
        self.may_fail, self._learned = False, None
        github.bot, github.receiver = WORKFLOW_LOGIN, self.receive

    def receive(self, name, body, guid):
        """Keeps what would start the workflow that `dejacrash init` writes."""
        payload = {key: value for key, value in json.loads(body).items() if key != "installation"}
        repo = next((it for it in self.repos if it.id == payload.get("repository", {}).get("id")), None)
        if repo is None or payload["sender"]["login"] == WORKFLOW_LOGIN:
            return 202
        if name in ("issues", "issue_comment"):
            self.waiting.append((repo, name, payload))
        elif name == "check_run" and (job := repo.jobs.get(payload["check_run"]["id"])):
            self.waiting.append((repo, "workflow_run", finished(job["run"])))
        return 202

    def install(self, repo):
        self.repos.append(repo)
        return super().install(repo)

    def settle(self):
        while self.github.echoes:
            time.sleep(0.001)
        while self.waiting:
            self.run(*self.waiting.popleft())
        if self.on_schedule and self._learned != len(self.github.deliveries):
            self._learned = len(self.github.deliveries)
            self.chore("schedule")

    def chore(self, _):
        for repo in self.repos:
            self.run(repo, "schedule")

    def lose_state(self):
        self._learned = None
        shutil.rmtree(self.saved, ignore_errors=True)

    def environment(self, repo, event, payload, state):
        (self.folder / "event.json").write_text(json.dumps({"repository": repo.json(), **(payload or {})}))
        self.github.tokens[TOKEN] = repo.installation
        return {
            "GITHUB_API_URL": self.github.url,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": repo.name,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md"),
            "DEJACRASH_STATE_DIR": str(state),
            "DEJACRASH_WRITES_PER_MINUTE": "60000",
        }

    def run(self, repo, event, payload=None, dry_run=False):
        """Returns the summary, or None for an event that does not matter."""
        state = saved = self.saved / str(repo.id)
        if event not in SCHEDULED:
            shutil.rmtree(state := self.folder / "restored", ignore_errors=True)
            if saved.exists():
                shutil.copytree(saved, state)
        step = read_step(self.environment(repo, event, payload, state))
        if (trigger := read_trigger(step)) is None:
            return None
        summary = run_step(step, trigger, dry_run=dry_run, sleep=self.slept.append)
        assert self.may_fail or not summary.failures, summary.failures
        return summary


def finished(run):
    return {"action": "completed", "workflow_run": run, "sender": user("contributor")}
