"""`dejacrash known`: what the service has learned, read from its database."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from bot.config.stored import config_of
from bot.github.types import timestamp
from bot.match import signature
from bot.model.correction import Correction
from bot.model.culprit import culprit, own_frames, title
from bot.model.names import short_name
from bot.model.reference import Reference, parse_reference
from bot.model.sighting import Sighting
from bot.model.stored import Repository
from bot.pipeline.load.inventory import KnownIssue, corrections_about, known_issue, known_issues
from bot.runners.cli.output import printable, styled
from bot.runners.cli.startup import WrongCallError
from bot.runners.cli.tables import print_table, service_database
from bot.store import repositories
from bot.store.database import Connection


@click.group()
def known() -> None:
    """List and show the known issues in the database."""


@known.command("list")
@click.argument("repository", metavar="[OWNER/REPO]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each known issue.")
def list_known(repository: str | None, as_json: bool) -> None:
    """List the known issues of one repository, or of all. Duplicates count towards the issue that was kept."""
    rows = []
    with service_database() as queue, queue.database.read() as connection:
        homes = [_repository(connection, repository)] if repository else repositories.every(connection)
        for record in (_record(found) for home in homes for found in known_issues(connection, home)):
            if as_json:
                click.echo(json.dumps(record))
            else:
                counts = (record["example_count"], len(record["linked_from"]))
                rows.append((record["issue"], record["state"] or "-", *counts, record["fix"] or "-", record["failure"]))
    if rows:
        print_table(("ISSUE", "STATE", "EXAMPLES", "LINKS", "FIX", "FAILURE"), rows)
    elif not as_json:
        click.echo("No issue is known yet.")


@known.command()
@click.argument("issue")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def show(issue: str, as_json: bool) -> None:
    """Show a known issue with its examples and lessons. ISSUE is OWNER/REPO#N or its address."""
    with service_database() as queue, queue.database.read() as connection:
        found = _find(connection, issue.strip())
        taught = corrections_about(connection, found)
    if as_json:
        examples = [_example_record(example, found) for example in found.examples]
        click.echo(
            json.dumps(_record(found) | {"examples": examples, "lessons": list(map(_correction_record, taught))})
        )
    else:
        click.echo("\n".join(_report(found, taught)))


def _repository(connection: Connection, name: str) -> Repository:
    """By its name or its address."""
    if not (repository := repositories.named(connection, "/".join(name.strip().rstrip("/").split("/")[-2:]))):
        raise click.ClickException(f"The database holds no repository {name!r}: `dejacrash known list` shows them all.")
    return repository


def _find(connection: Connection, text: str) -> KnownIssue:
    """In its own repository or else, since a lesson can name any issue, in one that was taught it."""
    homes = repositories.every(connection)
    reference = parse_reference(text, homes[0].origin) if homes else parse_reference(text)
    if reference is None or not (reference.url or (reference.repository and reference.number)):
        raise WrongCallError(f"{text!r} does not name an issue: write it as OWNER/REPO#N, or give its address.")
    homes.sort(key=lambda home: reference.seen_from(home.name) == reference)
    if not (found := next(filter(None, (known_issue(connection, home, reference) for home in homes)), None)):
        raise click.ClickException(printable(f"No failure is stored for {reference}: see `dejacrash known list`."))
    return found


def _record(found: KnownIssue) -> dict[str, Any]:
    def in_full(reference: Reference) -> str:
        return str(reference.within(found.repository.name))

    return {
        "issue": in_full(found.reference),
        "repository": found.repository.name,
        "title": found.issue and found.issue.title,
        "state": found.issue and found.issue.state,
        "failure": title(found.examples[0].failure, config_of(found.repository).frame_rules),
        "fix": found.fix and in_full(found.fix.reference),
        "example_count": len(found.examples),
        "duplicates": list(map(in_full, found.duplicates)),
        "linked_from": found.linked_from,
    }


def _example_record(example: Sighting, found: KnownIssue) -> dict[str, object]:
    failure, rules = example.failure, config_of(found.repository).frame_rules
    frame_keys = ("function", "file", "line", "module")
    return {
        "url": example.url,
        "seen_at": timestamp(example.seen_at),
        "tool": failure.tool,
        "kind": failure.kind,
        "message": failure.message,
        "title": title(failure, rules),
        "culprit": culprit(failure, rules),
        "signature": signature(failure, rules),
        "stacks": [
            {"role": stack.role, "frames": [{key: it[key] for key in frame_keys} for it in map(asdict, stack.frames)]}
            for stack in failure.stacks
        ],
    }


def _correction_record(correction: Correction) -> dict[str, object]:
    keys = ("verb", "thread", "target", "note", "actor", "url")
    return {key: getattr(correction, key) for key in keys} | {"given_at": timestamp(correction.given_at)}


def _report(found: KnownIssue, taught: list[Correction]) -> Iterator[str]:
    record, config = _record(found), config_of(found.repository)
    yield f"{styled(record['issue'], bold=True)}  {printable(record['title'] or '')}".rstrip()
    facts = {
        "state": record["state"],
        "fixed by": record["fix"],
        "duplicates": ", ".join(record["duplicates"]),
        "linked from": ", ".join(record["linked_from"]),
    }
    yield from (f"  {styled(name + ':', dim=True)} {printable(text)}" for name, text in facts.items() if text)
    alike = defaultdict(list)
    for example in found.examples:
        alike[signature(example.failure, config.frame_rules)].append(example)
    for examples in alike.values():
        failure = examples[0].failure
        yield ""
        yield f"  {styled(title(failure, config.frame_rules), 'red', bold=True)}"
        yield from (styled(f"    {timestamp(it.seen_at)[:10]}  {it.url}", dim=True) for it in examples)
        yield from (f"    {printable(line)}" for line in failure.message.split("\n")[:3] if line)
        for stack in failure.stacks:
            frames = own_frames(stack, config.frame_rules)[: config.frames.limit]
            if names := " < ".join(short_name(frame.function or "?") for frame in frames):
                yield f"    {styled(stack.role + ' stack:', dim=True)} {styled(names, 'cyan')}"
    if taught:
        yield ""
    for it in taught:
        said = " ".join(filter(None, (it.verb, it.target, it.note)))
        yield printable(f"  {timestamp(it.given_at)[:10]}  {it.actor} on #{it.thread}: {said}")
