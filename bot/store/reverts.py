"""Changes that a push to the default branch undid. No timeline tells of a commit that a direct push reverts."""

from __future__ import annotations

from collections.abc import Iterable

from sqlalchemy import Column, Table, Text, select

from bot.model.reference import Reference, parse_reference
from bot.store.database import Connection, Readable, upsert
from bot.store.schema import metadata, repository_id

reverts = Table("reverts", metadata, repository_id(), Column("change", Text, primary_key=True))


def add(connection: Connection, repository: int, changes: Iterable[str]) -> None:
    upsert(connection, reverts, *({"repository_id": repository, "change": change} for change in changes))


def of_repository(connection: Readable, repository: int) -> list[Reference]:
    changes = connection.scalars(select(reverts.c.change).where(reverts.c.repository_id == repository))
    return [reference for change in changes if (reference := parse_reference(change))]
