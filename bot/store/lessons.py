"""Lessons: the only data that cannot be read from GitHub again."""

from __future__ import annotations

from sqlalchemy import JSON, BigInteger, Column, ColumnElement, Double, Index, Integer, Table, Text, exists, select

from bot.model.lesson import Lesson
from bot.store.database import Connection, fetch, first, insert
from bot.store.schema import Serial, Words, metadata, repository_id

lessons = Table(
    "lessons",
    metadata,
    Column("id", Serial, primary_key=True),
    repository_id(primary_key=False),
    Column("thread", Integer, nullable=False),
    Column("origin", Text, nullable=False),
    Column("verb", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("given_at", Double, nullable=False),
    Column("target", Words),
    Column("subject", Words),
    Column("note", Words, nullable=False),
    Column("details", JSON, nullable=False),
    Column("undoes", BigInteger, index=True),
    Index(None, "repository_id", "origin", unique=True),
    Index(None, "repository_id", "thread"),
    Index(None, "repository_id", "target"),
    Index(None, "repository_id", "subject"),
)
_NOT_UNDONE = ~exists().where(lessons.alias().c.undoes == lessons.c.id)


def append(connection: Connection, lesson: Lesson) -> Lesson:
    """Returns the stored lesson, which is the earlier one if this origin has taught before."""
    row = {name: value for name, value in vars(lesson).items() if name != "id"}
    connection.execute(insert(connection, lessons).values(row).on_conflict_do_nothing())
    return with_origin(connection, lesson.repository_id, lesson.origin) or lesson


def with_origin(connection: Connection, repository: int, origin: str) -> Lesson | None:
    query = select(lessons).where(lessons.c.repository_id == repository, lessons.c.origin == origin)
    return first(connection, Lesson, query)


def get(connection: Connection, lesson: int) -> Lesson | None:
    return first(connection, Lesson, select(lessons).where(lessons.c.id == lesson))


def of_thread(connection: Connection, repository: int, thread: int) -> list[Lesson]:
    return _in_force(connection, repository, lessons.c.thread == thread)


def naming(connection: Connection, repository: int, reference: str) -> list[Lesson]:
    """As its target or its subject. Asked with one OR, SQLite uses neither index."""
    columns = (lessons.c.target, lessons.c.subject)
    return [lesson for column in columns for lesson in _in_force(connection, repository, column == reference)]


def with_verb(connection: Connection, repository: int, verb: str) -> list[Lesson]:
    return _in_force(connection, repository, lessons.c.verb == verb)


def _in_force(connection: Connection, repository: int, condition: ColumnElement[bool]) -> list[Lesson]:
    """Oldest first, without those taken back."""
    query = select(lessons).where(
        lessons.c.repository_id == repository,
        condition,
        lessons.c.verb != "undo",
        _NOT_UNDONE,
    )
    return fetch(connection, Lesson, query.order_by(lessons.c.given_at, lessons.c.id))
