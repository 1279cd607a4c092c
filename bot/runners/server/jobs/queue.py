"""Puts jobs into the database, from any process."""

from __future__ import annotations

import json
import logging
import time
import uuid
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from bot import logs
from bot.runners.server.jobs.attempts import PARKED
from bot.runners.server.jobs.job import Job
from bot.store import job_table, parked
from bot.store.database import Connection, Database

log = logging.getLogger(__name__)

APPLICATION = "dejacrash"
WORKFLOW = "job"
# Never changes: DBOS runs a job only under the version that stored it, and any release must run every job.
VERSION = "1"


class JobQueue:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
            retry_connection_errors=False,
        )

    def migrate(self) -> None:
        url = self.database.engine.url.render_as_string(hide_password=False)
        DBOS.migrate(system_database_url=url)

    def register(self, queue: str, limits: dict[str, Any]) -> None:
        self._client.register_queue(str(queue), on_conflict="always_update", **limits)

    def add(self, connection: Connection, job: Job, *, delay: float = 0, key: str | None = None) -> None:
        options = EnqueueOptions(
            workflow_name=WORKFLOW,
            queue_name=str(job.queue),
            queue_partition_key=job.lane,
            workflow_id=key or str(uuid.uuid4()),
            app_version=VERSION,
        )
        if delay > 0:
            options["delay_seconds"] = delay
        traced = replace(job, delivery=job.delivery or logs.current("delivery"))
        self._client.enqueue_in_transaction(connection, options, asdict(traced))

    def add_deliveries(self, jobs: Iterable[Job]) -> None:
        """Stores them on disk as `add` would, each keyed by its delivery, at a small part of its cost."""
        now, serializer = int(time.time() * 1000), DBOSPortableJSONSerializer()
        rows = [
            {
                "workflow_uuid": job.delivery,
                "status": "ENQUEUED",
                "name": WORKFLOW,
                "application_name": APPLICATION,
                "application_version": VERSION,
                "queue_name": str(job.queue),
                "queue_partition_key": job.lane,
                "recovery_attempts": 0,
                "created_at": now,
                "updated_at": now,
                "serialization": serializer.name(),
                "inputs": json.dumps({"positionalArgs": [vars(job)], "namedArgs": {}}),
            }
            for job in sorted(jobs, key=lambda job: job.delivery)  # In one order, two servers cannot deadlock.
        ]
        with self.database.write_to_disk() as connection:
            job_table.add_all(connection, rows)

    def unfinished(self) -> dict[str, Job]:
        """By key."""
        with self.database.read() as connection:
            keys = job_table.unfinished_ids(connection)
        return self._load(keys)

    def park_abandoned(self) -> None:
        """A job that takes its process down cannot park itself."""
        cause = "it never came to an end: its worker may have crashed or run out of memory each time"
        with self.database.write() as connection:
            for job in self._load(job_table.take_abandoned(connection)).values():
                parked.add(connection, asdict(job), cause, time.time())
                log.error(PARKED, extra={"delivery": job.delivery, "job": job.kind, "cause": cause})

    def prune(self, before: float) -> None:
        while True:
            with self.database.read() as connection:
                keys = job_table.finished_before(connection, before, most=500)
            if not keys:
                return
            self._client.delete_workflows(keys)

    def _load(self, keys: list[str]) -> dict[str, Job]:
        batches = (keys[start : start + 500] for start in range(0, len(keys), 500))
        found = (row for batch in batches for row in self._client.list_workflows(workflow_ids=batch))
        return {row.workflow_id: Job(**row.input["args"][0]) for row in found if row.input}
