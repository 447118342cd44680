"""A real headless Chromium, driven by Playwright."""

import shutil

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# Without these, Chromium calls its maker's servers at every start.
QUIET_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


# Not for the whole session: Playwright keeps an event loop running, beside which `asyncio.run` fails.
# So a module builds what it needs `asyncio.run` for in a module fixture that comes before this one.
@pytest.fixture(scope="module")
def browser():
    if not (path := find_chromium()):
        pytest.skip(f"needs one of {', '.join(NAMES)} on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # the default of 5 s is too short for a busy machine

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab of its own, with no cookies or history."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    yield context.new_page()
    context.close()
