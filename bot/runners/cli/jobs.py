"""`dejacrash jobs`: the jobs that kept failing and were parked."""

from __future__ import annotations

import json
from dataclasses import replace

import click

from bot.github.types import timestamp
from bot.runners.cli.tables import print_table, service_database
from bot.runners.server.jobs.job import Job
from bot.store import parked, repositories
from bot.store.database import Connection
from bot.store.parked import ParkedJob


@click.group()
def jobs() -> None:
    """List and retry the jobs that kept failing."""


@jobs.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each job.")
def list_jobs(as_json: bool) -> None:
    """List the parked jobs, oldest first."""
    with service_database() as queue, queue.database.read() as connection:
        records = [_record(connection, job) for job in parked.every(connection)]
    if as_json:
        for record in records:
            click.echo(json.dumps(record))
    elif records:
        keys = ("id", "parked_at", "kind", "about", "error")
        print_table(("ID", "PARKED", "KIND", "ABOUT", "ERROR"), [[it[key] or "-" for key in keys] for it in records])
    else:
        click.echo("No job is parked.")


@jobs.command()
@click.argument("ids", nargs=-1, type=int)
@click.option("--all", "everything", is_flag=True, help="Retry every parked job.")
def retry(ids: tuple[int, ...], everything: bool) -> None:
    """Queue the parked jobs IDS again. If one of them does not exist, none is queued."""
    if bool(ids) == everything:
        raise click.UsageError("Give either the ids that `dejacrash jobs list` shows, or --all.")
    with service_database() as queue, queue.database.write() as connection:
        there = [job.id for job in parked.every(connection)]
        if unknown := sorted(set(ids) - set(there)):
            named = " or ".join(map(str, unknown))
            raise click.ClickException(f"No parked job has the id {named}: see `dejacrash jobs list`.")
        taken = list(filter(None, (parked.take(connection, job) for job in ids or there)))
        for job in taken:
            queue.add(connection, replace(Job(**job.job), failures=0, deferrals=0))
    click.echo(f"Queued {len(taken)} job{'s' * (len(taken) != 1)} again." if taken else "No job is parked.")


def _record(connection: Connection, parked_job: ParkedJob) -> dict[str, object]:
    job = Job(**parked_job.job)
    named, number = job.args.get("repository"), job.args.get("number")
    # An event describes its repository, where the other jobs hold only the id.
    repository = named and repositories.get(connection, named["id"] if isinstance(named, dict) else named)
    return {
        "id": parked_job.id,
        "parked_at": timestamp(parked_job.parked_at),
        "kind": job.kind,
        "about": repository and repository.name + (f"#{number}" if number else ""),
        "error": parked_job.error,
        "attempts": job.failures + 1,
        "delivery": job.delivery or None,
        "args": job.args,
    }
