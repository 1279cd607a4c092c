"""Streams a job's log from the storage host that GitHub redirects to."""

from __future__ import annotations

import time
from collections.abc import Iterator

import requests

from bot.github.errors import NotFoundError, UnavailableError

_CHUNK_BYTES = 1 << 20
_SILENCE_SECONDS = 30
_TOTAL_SECONDS = 20 * 60


def download(address: str) -> Iterator[bytes]:
    """The host gets no token, and the signed address gets into no error."""
    deadline = time.monotonic() + _TOTAL_SECONDS
    try:
        # An `auth` that does nothing keeps requests from taking one out of .netrc.
        with requests.get(address, stream=True, timeout=_SILENCE_SECONDS, auth=lambda request: request) as response:
            if response.status_code == 404:
                raise NotFoundError(404, "The log is not in GitHub's storage.")
            if response.status_code != 200:
                raise UnavailableError(f"GitHub's log storage answered {response.status_code}")
            for chunk in response.iter_content(_CHUNK_BYTES):
                if time.monotonic() > deadline:
                    raise UnavailableError(f"the log took over {_TOTAL_SECONDS} s to download")
                yield chunk
    except requests.RequestException as error:
        raise UnavailableError(f"the log's download broke off ({type(error).__name__})") from None
