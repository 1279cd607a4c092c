import json
import logging

from bot import logs


def formatted(name="bot.runners.server.jobs", error=None, **fields):
    record = {"name": name, "levelname": "WARNING", "msg": "gave up", "exc_info": error and (type(error), error, None)}
    return logs.JsonFormatter().format(logging.makeLogRecord(record | fields))


def test_line_carries_the_fields_of_every_context_around_it():
    with logs.context(delivery="first"), logs.context(thread=12):
        inside = json.loads(formatted(cause="locked"))
    assert inside.items() >= {"message": "gave up", "delivery": "first", "thread": 12, "cause": "locked"}.items()
    assert "delivery" not in json.loads(formatted())


def test_strangers_text_cannot_start_a_line_of_its_own():
    assert len(formatted(cause='x\n{"level": "error"}\u2028y').splitlines()) == 1


def test_secrets_are_taken_out_of_fields_and_tracebacks():
    line = formatted(error=ValueError("https://blob.example/log?sig=hush-hush"), cause="token ghs_" + "a1" * 18)
    assert line.count("[redacted]") == 2
    assert "hush" not in line
    assert "ghs_" not in line


def test_job_librarys_faults_keep_their_cause_and_lose_their_traceback():
    line = json.loads(formatted("dbos", ConnectionError("server closed\nthe connection")))
    assert (line["cause"], line.get("traceback")) == ("server closed", None)
