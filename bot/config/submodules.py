"""Reads which GitHub repositories a `.gitmodules` file names."""

from __future__ import annotations

import configparser
import posixpath
import re
from urllib.parse import urlsplit

GITMODULES = ".gitmodules"
_NAME = re.compile(r"/?([\w-]+/[\w.-]+?)(?:\.git)?/?", re.ASCII)
_REMOTE = re.compile(r"(?:\w+://)?(?:[^@/]+@)?(?:www\.)?(?P<host>[^:/]+)(?::\d+(?=/))?[:/](?P<path>.+)")


def submodules(text: str, repository: str, origin: str) -> dict[str, str]:
    """Maps each path to a repository's name. Those on other hosts are left out."""
    parser = configparser.ConfigParser(strict=False, interpolation=None, allow_no_value=True)
    try:
        # Indented lines would read as the rest of the line before.
        parser.read_string("\n".join(line.strip() for line in text.splitlines()))
    except configparser.Error:
        return {}
    entries = ((section.get("path") or "", section.get("url") or "") for section in parser.values())
    names = {path.strip('"').strip("/"): _name(url.strip('"'), repository, origin) for path, url in entries}
    return {path: name for path, name in names.items() if path and name}


def _name(url: str, repository: str, origin: str) -> str | None:
    if url.startswith("../"):
        path = posixpath.normpath(f"/{repository}/{url}")
    elif (remote := _REMOTE.fullmatch(url)) and remote["host"].lower() == urlsplit(origin).hostname:
        path = remote["path"]
    else:
        return None
    return hit[1] if (hit := _NAME.fullmatch(path)) else None
