"""Every write that the bot can make. None is idempotent: the caller looks first."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from bot.github.api import Api
from bot.github.errors import NotFoundError
from bot.github.types import Annotation, Issue

log = logging.getLogger(__name__)

CHECK_NAME = "dejacrash"
_ANNOTATIONS_PER_REQUEST = 50


@dataclass(frozen=True)
class Writer:
    api: Api
    id: int
    dry_run: bool = False

    def comment(self, number: int, body: str) -> int | None:
        """The new comment's id, or None in a dry run."""
        comment_id: int | None = self._write("POST", f"/issues/{number}/comments", {"body": body}).get("id")
        return comment_id

    def edit_comment(self, comment: int, body: str) -> None:
        self._write("PATCH", f"/issues/comments/{comment}", {"body": body})

    def react(self, listing: str, comment: int, content: str) -> None:
        """`listing` is "issues" or "pulls". Reacting twice leaves one reaction."""
        with suppress(NotFoundError):
            self._write("POST", f"/{listing}/comments/{comment}/reactions", {"content": content})

    def add_labels(self, number: int, labels: Sequence[str]) -> None:
        self._write("POST", f"/issues/{number}/labels", {"labels": list(labels)})

    def remove_label(self, number: int, label: str) -> None:
        with suppress(NotFoundError):
            self._write("DELETE", f"/issues/{number}/labels/{quote(label, safe='')}")

    def open_issue(self, title: str, body: str, labels: Sequence[str]) -> Issue | None:
        """None in a dry run."""
        opened = self._write("POST", "/issues", {"title": title, "body": body, "labels": list(labels)})
        return Issue.model_validate(opened) if opened else None

    def close_as_duplicate(self, number: int, original_id: int | None) -> None:
        original = {"duplicate_issue_id": original_id} if original_id else {}
        self._write("PATCH", f"/issues/{number}", {"state": "closed", "state_reason": "duplicate", **original})

    def reopen(self, number: int) -> None:
        self._write("PATCH", f"/issues/{number}", {"state": "open"})

    def report(self, check_run: int | None, sha: str, title: str, summary: str, added: Sequence[Annotation]) -> None:
        """Creates or updates our check run, which is neutral and so blocks no merge. Annotations only ever add up."""
        for start in range(0, max(len(added), 1), _ANNOTATIONS_PER_REQUEST):
            notes = [_annotation(note) for note in added[start : start + _ANNOTATIONS_PER_REQUEST]]
            run = {"conclusion": "neutral", "output": {"title": title, "summary": summary, "annotations": notes}}
            if check_run:
                self._write("PATCH", f"/check-runs/{check_run}", run)
            else:
                check_run = self._write("POST", "/check-runs", {"name": CHECK_NAME, "head_sha": sha, **run}).get("id")

    def _write(self, verb: str, path: str, body: object = None) -> dict[str, Any]:
        if self.dry_run:
            log.info("dry run", extra={"request": f"{verb} {path}", "body": body})
            return {}
        answer = self.api.request(verb, f"/repositories/{self.id}{path}", body=body).data
        log.info("wrote", extra={"request": f"{verb} {path}"})
        return answer if isinstance(answer, dict) else {}


def _annotation(note: Annotation) -> dict[str, object]:
    position = {"path": note.path, "start_line": note.start_line, "end_line": note.start_line}
    return {**position, "annotation_level": "warning", "title": note.title, "message": note.message}
