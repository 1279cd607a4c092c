"""Starts the Chromium on PATH, and a fresh server whose App is created through it."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from bot.settings import CREDENTIALS
from tests.standin.demo import seed
from tests.standin.website import Website
from tests.support.reports import assertion, bare
from tests.support.served import ServedBot, until
from tests.web.site import HOSTILE

TRACE = bare(assertion("lowerCall", "LoweringPass", condition=f'callee && "{HOSTILE} @everyone {"wide" * 40}"'))
REGISTRY = "/registry/acme/compiler"
_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    assert path, f"none of {', '.join(_NAMES)} is on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def fresh_server(folder):
    """The real command with no credentials, beside the demo's tracker. Its `link` is the one that it printed."""
    github = Website()
    seed(github)
    server = ServedBot(github, folder, f"sqlite:///{folder}/bot.db")
    server.env = {name: value for name, value in server.env.items() if name not in CREDENTIALS}
    github.webhook = None  # The manifest has to bring it.
    try:
        server.start()
        until(lambda: "token=" in server.log.read_text())
        server.link = re.search(r"http\S+token=\S+", server.log.read_text())[0]
        yield server
    finally:
        server.kill()
        github.close()


def create_app(page, server):
    page.goto(server.link)
    page.get_by_label("Name").fill("acme-dejacrash")
    page.get_by_label("Organisation").fill("acme")
    page.get_by_role("button", name="Review the App").click()
    page.get_by_role("button", name="Create the App on GitHub").click()
    page.get_by_role("link", name="Create GitHub App for acme").click()


def install_app(page, server):
    """Returns GitHub's tab, which shows the form for a new issue."""
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Install the App").click()
    opened.value.get_by_role("button", name="Install on acme/compiler").click()
    opened.value.wait_for_url("**/issues/new")
    server.settle()
    return opened.value
