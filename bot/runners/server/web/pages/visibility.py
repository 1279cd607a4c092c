"""Decides what a visitor may see. A private repository shows nowhere, even where a public one has named it."""

from __future__ import annotations

from urllib.parse import urlsplit

from bot.github.api import Api, Connections
from bot.model.reference import Reference
from bot.registry.homes import stored_home
from bot.registry.workspace import Workspace
from bot.runners.server.web.pages.layout import not_found
from bot.runners.server.web.state import Site
from bot.store import report_queries
from bot.store.database import Connection, Database
from bot.store.repositories import Repository


def public_workspace(site: Site, name: str) -> Workspace:
    with site.database.read() as connection:
        repository = report_queries.shown_named(connection, name) if name.isprintable() else None
    if repository is None:
        raise not_found()
    return reading_only(site, site.database, repository)


def reading_only(site: Site, database: Database, repository: Repository) -> Workspace:
    """Pages use what is stored, and hold no token."""
    return Workspace(database, site.jobs, Api(Connections(site.settings.api_url)), repository)


def may_show(connection: Connection, viewer: Repository, reference: Reference) -> bool:
    """Only what is known to be public. Any other address on this GitHub could lead into a private repository."""
    if reference.url:
        host = urlsplit(viewer.origin).hostname
        return not f".{urlsplit(reference.url).hostname}".endswith(f".{host}")
    return stored_home(connection, viewer, reference) is not None


def address_of(reference: Reference, viewer: Repository) -> str:
    home = f"{viewer.origin}/{reference.repository or viewer.name}"
    return reference.url or (
        f"{home}/commit/{reference.commit}" if reference.commit else f"{home}/issues/{reference.number}"
    )
