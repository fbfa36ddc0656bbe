"""Fixtures that drive real browsers, which are kept off the network."""

import shutil

import pytest

OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Open a file, and fail afterwards if it logged, threw, alerted or asked for anything."""
    tab, trouble = browser.new_page(viewport={"width": 1280, "height": 900}), []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: trouble.append(what))
    tab.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked.url))
    yield lambda file: (tab.goto(f"file://{file}"), tab)[1]
    tab.close()
    assert not trouble
