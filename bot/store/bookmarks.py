"""When a recurring job last ran to its end."""

from __future__ import annotations

from sqlalchemy import Column, Double, Table, Text, select

from bot.store.database import Connection, Readable, upsert
from bot.store.schema import metadata

bookmarks = Table(
    "bookmarks", metadata, Column("chore", Text, primary_key=True), Column("done_at", Double, nullable=False)
)


def get(connection: Readable, chore: str) -> float:
    return connection.scalar(select(bookmarks.c.done_at).where(bookmarks.c.chore == chore)) or 0.0


def move(connection: Connection, chore: str, to: float) -> None:
    upsert(connection, bookmarks, {"chore": chore, "done_at": to})
