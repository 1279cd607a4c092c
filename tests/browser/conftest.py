"""One real server, set up through Chromium as a new user would."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import TRACE, chromium, create_app, fresh_server, install_app
from tests.web.site import HOSTILE

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with fresh_server(tmp_path_factory.mktemp("server")) as served, browser.new_context() as context:
        create_app(page := context.new_page(), served)
        install_app(page, served)
        served.hostile = served.github.repos["acme/compiler"].open_issue(TRACE, HOSTILE)
        served.settle()
        yield served


@pytest.fixture
def page(browser, server):
    """Fails its test if a script was injected, the policy was broken, or anything came from another host."""
    faults = []
    with browser.new_context(base_url=server.url) as context:
        opened = context.new_page()
        opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        opened.on("pageerror", faults.append)
        opened.on("console", lambda it: "Content Security Policy" in it.text and faults.append(it.text))
        opened.on("request", lambda it: it.url.startswith((server.url, server.github.url)) or faults.append(it.url))
        yield opened
    assert not faults
