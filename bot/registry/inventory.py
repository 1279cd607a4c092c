"""What is stored of a repository's known issues, each together with its duplicates. It asks GitHub nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.model.correction import Correction
from bot.model.fix import Fix
from bot.model.reference import Reference
from bot.model.sighting import Sighting
from bot.registry.duplicates import chain, read_reference
from bot.registry.homes import stored_home
from bot.store import corrections, issues, report_queries, sightings
from bot.store.database import Connection
from bot.store.issues import StoredIssue
from bot.store.repositories import Repository


@dataclass(frozen=True)
class KnownIssue:
    repository: Repository  # Whose registry it is in. Its references are seen from there.
    reference: Reference  # The issue that maintainers kept.
    duplicates: tuple[Reference, ...]
    issue: StoredIssue | None  # None where its tracker is not one that we read.
    fix: Fix | None  # The last one found. A fix is looked for only when a reply needs it.
    examples: tuple[Sighting, ...]
    linked_from: tuple[str, ...]


def known_issues(connection: Connection, repository: Repository) -> Iterator[KnownIssue]:
    """Its own by number, then those elsewhere."""
    groups = _groups(connection, repository)
    for kept in sorted(groups, key=lambda it: (it.url or "", it.repository or "", it.number or 0)):
        if known := _describe(connection, repository, kept, groups[kept]):
            yield known


def known_issue(connection: Connection, repository: Repository, reference: Reference) -> KnownIssue | None:
    """A duplicate leads to the issue that was kept."""
    kept = chain(connection, repository, reference.seen_from(repository.name))[-1]
    return _describe(connection, repository, kept, _groups(connection, repository).get(kept, []))


def corrections_about(connection: Connection, known: KnownIssue) -> list[Correction]:
    repository, taught = known.repository.id, []
    for member in (known.reference, *known.duplicates):
        taught += corrections.naming(connection, repository, str(member))
        taught += corrections.of_thread(connection, repository, member.number or 0) if not member.repository else []
    return sorted(
        {it.id: it for it in taught}.values(),
        key=lambda it: (it.given_at, it.id),
    )


def _groups(connection: Connection, repository: Repository) -> dict[Reference, list[Reference]]:
    """The members of each group of duplicates, by the issue that was kept."""
    called = {f"#{it.thread}" for it in corrections.with_verb(connection, repository.id, "duplicate")}
    groups = defaultdict(list)
    for name in called | report_queries.with_examples(connection, repository.id):
        member = read_reference(name, repository, repository)
        may_lead_on = name in called or member.repository
        groups[chain(connection, repository, member)[-1] if may_lead_on else member].append(member)
    return groups


def _describe(
    connection: Connection, repository: Repository, kept: Reference, members: Sequence[Reference]
) -> KnownIssue | None:
    examples = [it for member in members for it in sightings.examples_of(connection, repository.id, str(member))]
    if not examples:
        return None
    home = stored_home(connection, repository, kept)
    issue = issues.get(connection, home.id, kept.number or 0) if home else None
    fix = replace(Fix(**issue.fix), repository=kept.repository) if issue and issue.fix else None
    duplicates = sorted(set(members) - {kept}, key=lambda member: member.number or 0)
    linked = report_queries.every_link(connection, repository.id, list(map(str, (kept, *duplicates))))
    if home and home.id != repository.id:
        linked += report_queries.every_link(connection, home.id, [f"#{kept.number}"])
    examples.sort(key=lambda example: (example.seen_at, example.id))
    threads = tuple(dict.fromkeys(f"{link.repository}#{link.thread}" for link in linked))
    return KnownIssue(repository, kept, tuple(duplicates), issue, fix, tuple(examples), threads)
