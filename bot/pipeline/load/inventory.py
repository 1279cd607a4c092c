"""What is stored of a repository's known issues, each together with its duplicates. It asks GitHub nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.known.duplicates import read_reference
from bot.model.correction import Correction
from bot.model.fix import Fix
from bot.model.reference import Reference
from bot.model.sighting import Sighting
from bot.model.stored import Repository, StoredIssue
from bot.pipeline.load.duplicates import chain, kept_issues
from bot.store import corrections, issues, report_queries, repositories, sightings
from bot.store.database import Readable


@dataclass(frozen=True)
class KnownIssue:
    repository: Repository  # Whose registry it is in. Its references are seen from there.
    reference: Reference  # The issue that maintainers kept.
    duplicates: tuple[Reference, ...]
    issue: StoredIssue | None  # None where its tracker is not one that we read.
    fix: Fix | None  # The last one found. A fix is looked for only when a reply needs it.
    examples: tuple[Sighting, ...]
    linked_from: tuple[str, ...]


def known_issues(connection: Readable, repository: Repository) -> Iterator[KnownIssue]:
    """Its own by number, then those elsewhere."""
    groups = _groups(connection, repository)
    for kept in sorted(groups, key=lambda it: (it.url or "", it.repository or "", it.number or 0)):
        if known := _describe(connection, repository, kept, groups[kept]):
            yield known


def known_issue(connection: Readable, repository: Repository, reference: Reference) -> KnownIssue | None:
    """A duplicate leads to the issue that was kept."""
    kept = chain(connection, repository, reference.seen_from(repository.name))[-1]
    return _describe(connection, repository, kept, _groups(connection, repository).get(kept, []))


def corrections_about(connection: Readable, known: KnownIssue) -> list[Correction]:
    repository, taught = known.repository.id, []
    for member in (known.reference, *known.duplicates):
        taught += corrections.naming(connection, repository, str(member))
        taught += corrections.of_thread(connection, repository, member.number or 0) if not member.repository else []
    return sorted(
        {it.id: it for it in taught}.values(),
        key=lambda it: (it.given_at, it.id),
    )


def _groups(connection: Readable, repository: Repository) -> dict[Reference, list[Reference]]:
    """The members of each group of duplicates, by the issue that was kept."""
    kept, groups = kept_issues(connection, repository), defaultdict(list)
    for name in {f"#{number}" for number in kept} | report_queries.with_examples(connection, repository.id):
        member = read_reference(name, repository, repository)
        group = chain(connection, repository, member)[-1] if member.repository else kept.get(member.number or 0, member)
        groups[group].append(member)
    return groups


def _describe(
    connection: Readable, repository: Repository, kept: Reference, members: Sequence[Reference]
) -> KnownIssue | None:
    examples = [it for member in members for it in sightings.examples_of(connection, repository.id, str(member))]
    if not examples:
        return None
    holder = repositories.pointed_at(connection, repository, kept)
    issue = issues.get(connection, holder.id, kept.number or 0) if holder else None
    fix = replace(Fix(**issue.fix), repository=kept.repository) if issue and issue.fix else None
    duplicates = sorted(set(members) - {kept}, key=lambda member: member.number or 0)
    linked = report_queries.every_link(connection, repository.id, list(map(str, (kept, *duplicates))))
    if holder and holder.id != repository.id:
        linked += report_queries.every_link(connection, holder.id, [f"#{kept.number}"])
    examples.sort(key=lambda example: (example.seen_at, example.id))
    threads = tuple(dict.fromkeys(f"{link.repository}#{link.thread}" for link in linked))
    return KnownIssue(repository, kept, tuple(duplicates), issue, fix, tuple(examples), threads)
