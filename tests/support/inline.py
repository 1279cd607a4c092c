"""Runs the bot's handlers and jobs in the test's own process, one at a time and with no waiting.

It talks HTTP to the stand-in and SQL to a real database. Only the web server and DBOS are left out.
"""

import json
import time
from collections import deque

from sqlalchemy import event

from bot.github.app import App
from bot.github.errors import GitHubError
from bot.runners.server.app import run_job
from bot.runners.server.intake import to_job
from bot.runners.server.jobs.attempts import attempt
from bot.runners.server.jobs.job import Job, Queue
from bot.runners.server.services import Services
from tests.standin.server import PEM
from tests.standin.world import APP_ID
from tests.support.replies import Reader


class InlineBot(Reader):
    def __init__(self, github, queue):
        self.github, self.database = github, queue.database
        self.services = Services(self.database, self, App(github.url, str(APP_ID), PEM), 0, writes_per_minute=60_000)
        self.waiting = deque()
        self.delayed = []  # (seconds, job). `settle` runs those of up to `patience` seconds at once.
        self.patience = 20
        self._queue = queue
        self._keys, self._bugs = set(), []
        github.receiver = self.receive

    def receive(self, name, body, guid):
        if job := to_job(name, guid, json.loads(body), time.time(), str(APP_ID)):
            self._keep(job, 0, guid)
        return 202

    def add(self, connection, job, *, delay=0, key=None):
        """As with the real queue, a job exists only once its transaction has been committed."""
        assert connection.in_transaction(), f"{job.kind} was queued outside a transaction"
        event.listen(connection, "commit", lambda _: self._keep(job, delay, key), once=True)

    def _keep(self, job, delay, key):
        if key is None or key not in self._keys:
            self._keys.add(key)
            stored = Job(**json.loads(json.dumps(vars(job))))
            self.delayed.append((delay, stored)) if delay else self.waiting.append(stored)

    def chore(self, kind):
        self._keep(Job(kind, Queue.BACKGROUND, kind, recurs=True), 0, None)
        self.settle()

    def step(self):
        attempt(self.waiting.popleft(), self._run, self.database, self)
        if self._bugs:
            raise self._bugs.pop()

    def settle(self):
        for _ in range(10_000):
            due = [it for it in self.delayed if it[0] <= self.patience]
            if self.waiting:
                self.step()
            elif self.github.echoes:
                self.github.wait_for_echoes()
            elif due:
                self.delayed.remove(due[0])
                self.waiting.append(due[0][1])
            elif not self.waiting:
                return
        raise AssertionError("the jobs keep making more jobs")

    def _run(self, job):
        try:
            run_job(self.services, self._queue, job)
        except GitHubError:
            raise
        except Exception as bug:  # The service would retry it, and a test might pass by luck.
            self._bugs.append(bug)
