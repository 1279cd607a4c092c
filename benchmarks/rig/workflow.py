"""Runs each event as a process of its own, as a workflow does, so that one can be killed."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from tests.standin.server import GitHub
from tests.standin.world import Json, Repo
from tests.support.served import COMMAND
from tests.support.workflow import SCHEDULED, WorkflowBot


class WorkflowRuns(WorkflowBot):
    def __init__(self, github: GitHub, folder: Path) -> None:
        super().__init__(github, folder)
        self.process: subprocess.Popen[bytes] | None = None
        self.log = folder / "product.log"

    def run(self, repo: Repo, event: str, payload: Json | None = None, dry_run: bool = False) -> None:
        state = saved = self.saved / str(repo.id)
        if event not in SCHEDULED:
            shutil.rmtree(state := self.folder / "restored", ignore_errors=True)
            if saved.exists():
                shutil.copytree(saved, state)
        variables = {**os.environ, **self.environment(repo, event, payload, state), "NO_PROXY": "127.0.0.1"}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen([*COMMAND, "action"], env=variables, stdout=log, stderr=log)
            self.process.wait()
