"""A real Chromium, found on PATH, against a live server."""

import os
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.site import Site

# Playwright runs an event loop in the test's thread, which Django would otherwise refuse to query from.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# Its own 5 s is less than a page can take on a busy machine. Only a test that fails waits this long.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    # The headless shell has no windows to draw, so it is the quickest.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    found = filter(None, map(shutil.which, names))
    chromium = next(found, None)
    if chromium is None:
        pytest.skip("there is no Chromium on PATH")
    # No page lives long enough to repay V8's optimising compilers, or a GPU that is emulated.
    flags = ["--js-flags=--no-opt --no-maglev", "--disable-gpu"]
    return {**browser_type_launch_args, "executable_path": chromium, "args": flags}


@pytest.fixture
def site(page, live_server):
    script_errors = []
    page.on("pageerror", lambda error: script_errors.append(error))
    page.on(
        "console", lambda line: "Content Security Policy" in line.text and script_errors.append(line.text)
    )
    yield Site(page, live_server.url)
    assert script_errors == []
