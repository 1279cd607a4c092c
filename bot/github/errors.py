"""The ways in which a call to GitHub fails, by what the caller can do about it."""

from __future__ import annotations


class GitHubError(Exception):
    """An expected fault: it is logged as one line, never with a traceback."""


class UnavailableError(GitHubError):
    """An outage or a broken connection. A write may have taken effect all the same."""


class ServerError(UnavailableError):
    """GitHub answered with a fault of its own: an outage, or an answer that it cannot build in ten seconds."""


class UnauthorizedError(UnavailableError):
    """Even a new token got 401. Tokens take some seconds to spread through GitHub, so this may pass."""

    def __init__(self, request: str, message: str) -> None:
        super().__init__(f"GitHub answered 401 to {request}: {message.rstrip('.')}. {_CHECK_CREDENTIALS}")


class RateLimitError(GitHubError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:.0f} s")
        self.seconds = seconds


class RefusedError(GitHubError):
    """Asking again cannot succeed."""

    def __init__(self, status: int, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.status = status


class NotFoundError(RefusedError):
    """Deleted, expired, moved away, or hidden from us."""


class TooLargeError(RefusedError):
    """A diff that GitHub cannot compute, while it answers everything else."""

    def __init__(self, cause: str) -> None:
        super().__init__(422, f"{cause}, though it is up: the diff is too large.")


_CHECK_CREDENTIALS = "Check the credentials with `dejacrash doctor`."
# A word of GitHub's message, and what the operator can do. The first that occurs wins.
_REMEDIES = (
    ("locked", "Unlock the thread and comment /triage."),
    ("archived", "Unarchive the repository."),
    ("suspended", "Unsuspend the installation in its owner's settings."),
    ("not accessible", "Grant the App its permissions and accept them on the installation; see `dejacrash doctor`."),
    ("allow list", "Add this host to the organisation's IP allow list."),
    ("2500 comments", "The thread is full; go on in a new one."),
)


def refusal(status: int, request: str, message: str, needs: str = "") -> RefusedError:
    cause = f"GitHub answered {status} to {request}: {message.rstrip('.')}."
    if status in (404, 410):
        return NotFoundError(status, cause, "It was deleted, or the App cannot see it.")
    if status == 401:
        return RefusedError(status, cause, _CHECK_CREDENTIALS)
    remedy = next((remedy for word, remedy in _REMEDIES if word in message.lower()), "")
    return RefusedError(status, cause, f"It needs {needs}. {remedy}" if needs and status == 403 else remedy)
