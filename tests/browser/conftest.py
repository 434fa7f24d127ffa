import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import find_chromium, launch

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """By module, since Playwright holds the thread's event loop, which other tests need."""
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on the PATH")
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """A script error, a breach of the policy, a pop-up or a request to another host fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("dialog", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "http://localhost:")),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        yield tab
    assert faults == []
