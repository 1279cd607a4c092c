"""Jobs that kept failing, set aside for the operator."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sqlalchemy import JSON, Column, Double, Table, delete, insert, select

from bot.store.database import Connection, Readable, fetch, first
from bot.store.schema import Serial, Words, metadata

parked_jobs = Table(
    "parked_jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("job", JSON, nullable=False),
    Column("error", Words, nullable=False),
    Column("parked_at", Double, nullable=False),
)


@dataclass(frozen=True)
class ParkedJob:
    id: int
    job: dict[str, Any]
    error: str
    parked_at: float


def add(connection: Connection, job: dict[str, Any], error: str, at: float) -> None:
    connection.execute(insert(parked_jobs).values(job=job, error=error, parked_at=at))


def every(connection: Readable) -> list[ParkedJob]:
    return fetch(connection, ParkedJob, select(parked_jobs).order_by(parked_jobs.c.id))


def take(connection: Connection, job: int) -> ParkedJob | None:
    return first(connection, ParkedJob, delete(parked_jobs).where(parked_jobs.c.id == job).returning(parked_jobs))
