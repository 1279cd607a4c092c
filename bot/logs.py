"""Structured logs: one JSON object a line, with the delivery and thread at hand, and no secret."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from bot.model.secrets import redact

_context: ContextVar[Mapping[str, object]] = ContextVar("log_context", default=MappingProxyType({}))
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime"}


@contextmanager
def context(**fields: object) -> Iterator[None]:
    """Adds these fields to every line logged inside."""
    token = _context.set({**_context.get(), **{name: value for name, value in fields.items() if value}})
    try:
        yield
    finally:
        _context.reset(token)


def current(field: str) -> str:
    return str(_context.get().get(field, ""))


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:300]


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **_context.get(),
            **{name: value for name, value in vars(record).items() if name not in _BUILT_IN},
        }
        if record.name.startswith("dbos"):  # It gives a traceback for expected faults too, even inside a message.
            line["message"] = record.getMessage().partition("\n")[0].partition(": Traceback")[0]
            if record.exc_info and record.exc_info[1]:
                line["cause"] = first_line(record.exc_info[1])
        elif record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps({name: _clean(value) for name, value in line.items()})


def _clean(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else redact(str(value))


def configure(formatter: JsonFormatter | None = None) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(formatter or JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("bot").setLevel(logging.INFO)
    logging.getLogger("handlers").setLevel(logging.INFO)
    for library in ("dbos", "github"):  # Each brings a handler of its own.
        logger = logging.getLogger(library)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.WARNING)
