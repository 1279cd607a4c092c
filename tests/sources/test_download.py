import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.github.download import download, download_attachment, download_gist
from bot.github.errors import NotFoundError, RefusedError, UnavailableError


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Answers each path with its (status, body or redirect). A password for it waits in .netrc, and must stay there."""
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    credentials = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            credentials.append(self.headers["Authorization"])
            status, body = server.pages.get(self.path, (404, ""))
            self.send_response(status)
            self.send_header("Location", body if status == 302 else "")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
    assert credentials and not any(credentials)


def test_one_redirect_is_followed(site):
    site.pages = {"/file": (302, "/blob"), "/blob": (200, "the log")}
    assert b"".join(download_attachment(f"{site.url}/file", 100)) == b"the log"


@pytest.mark.parametrize(
    ("pages", "error", "cause"),
    [
        ({}, NotFoundError, "private"),
        ({"/file": (302, "/login?return_to=file")}, NotFoundError, "private"),
        ({"/file": (302, "/a"), "/a": (302, "/b"), "/b": (200, "log")}, RefusedError, "another address"),
        ({"/file": (302, "file:///absent.log")}, RefusedError, "another address"),
        ({"/file": (200, "x" * 101)}, RefusedError, "larger than"),
        ({"/file": (503, "")}, UnavailableError, "503"),
    ],
)
def test_failed_download_says_why(site, pages, error, cause):
    site.pages = pages
    with pytest.raises(error, match=cause):
        list(download_attachment(f"{site.url}/file", 100))


def test_expired_link_to_the_storage_is_worth_another_try(site):
    site.pages = {"/blob": (403, "")}
    with pytest.raises(UnavailableError):
        list(download(f"{site.url}/blob"))


def gist(site):
    return {name: b"".join(chunks) for name, chunks in download_gist(site.url, "ab", f"{site.url}/gist/ab", 100)}


def test_gist_gives_each_file_whole(site):
    files = {"a": {"content": "short"}, "b": {"content": "lo", "truncated": True, "raw_url": f"{site.url}/b"}}
    site.pages = {"/gists/ab": (200, json.dumps({"files": files})), "/b": (200, "long")}
    assert gist(site) == {"a": b"short", "b": b"long"}


def test_gist_is_still_read_when_the_anonymous_quota_is_spent(site):
    site.pages = {"/gists/ab": (403, "rate limit"), "/gist/ab/raw": (200, "first file")}
    assert gist(site) == {"": b"first file"}
