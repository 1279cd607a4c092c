"""What attachments, gists and artifacts held. A row belongs to a thread or a check result, and goes with it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection

from pydantic import TypeAdapter
from sqlalchemy import Column, Index, Table, Text, delete, select

from bot.model.download import Download
from bot.store.database import Connection, Readable, upsert
from bot.store.schema import metadata, repository_id

downloads = Table(
    "downloads",
    metadata,
    repository_id(),
    Column("owner", Text, primary_key=True),  # "thread:12" or "check:678".
    Column("key", Text, primary_key=True),
    Column("contents", Text, nullable=False),  # JSON in ASCII: PostgreSQL's text holds no NUL.
    Index(None, "repository_id", "key"),
)

_FORMAT = TypeAdapter(Download)


def thread(number: int) -> str:
    """As an owner. A check result's is its `source`."""
    return f"thread:{number}"


def of_owners(connection: Readable, repository: int, owners: Collection[str]) -> dict[str, dict[str, Download]]:
    """By owner, then by key."""
    found: dict[str, dict[str, Download]] = defaultdict(dict)
    query = select(downloads).where(downloads.c.repository_id == repository, downloads.c.owner.in_(owners))
    for row in connection.execute(query.order_by(downloads.c.key)):
        found[row.owner][row.key] = _FORMAT.validate_python(json.loads(row.contents))
    return found


def of_anyone(connection: Readable, repository: int, key: str) -> Download | None:
    query = select(downloads.c.contents).where(downloads.c.repository_id == repository, downloads.c.key == key)
    contents = connection.scalar(query.limit(1))
    return _FORMAT.validate_python(json.loads(contents)) if contents else None


def add(connection: Connection, repository: int, owner: str, download: Download) -> None:
    contents = json.dumps(_FORMAT.dump_python(download, exclude_defaults=True), separators=(",", ":"))
    upsert(
        connection, downloads, {"repository_id": repository, "owner": owner, "key": download.key, "contents": contents}
    )


def forget(connection: Connection, repository: int, owners: Collection[str], but: Collection[str] = ()) -> None:
    """`but` are the keys to keep."""
    theirs = (downloads.c.repository_id == repository) & downloads.c.owner.in_(owners)
    connection.execute(delete(downloads).where(theirs, downloads.c.key.not_in(but)))
