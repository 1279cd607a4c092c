"""Stores what was found in attachments, gists and artifacts."""

from __future__ import annotations

from bot.actions import ForgetDownloads, RecordDownload
from bot.store import downloads
from bot.store.database import Connection


def record(connection: Connection, change: RecordDownload) -> None:
    downloads.add(connection, change.repository, change.owner, change.download)


def forget(connection: Connection, change: ForgetDownloads) -> None:
    downloads.forget(connection, change.repository, [change.owner], change.but)
