"""Fixtures that drive real browsers, with their background networking off.

Import them into a `conftest.py`. A test is skipped if its browser is not installed.
"""

import shutil
import socket
import warnings

import pytest

LAPTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}

OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)
# Marionette turns off updates and telemetry itself.
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@pytest.fixture(scope="module")
def browser():
    """Chromium, through Playwright."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Open a file, and fail afterwards if it logged, threw, alerted or asked for anything."""
    tabs, trouble = [], []

    def open_file(file, device=LAPTOP):
        tabs.append(tab := browser.new_page(**device))
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda what: trouble.append(what))
        tab.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked.url))
        tab.goto(f"file://{file}")
        return tab

    yield open_file
    for tab in tabs:
        tab.close()
    assert not trouble


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """A Marionette client of stock Firefox, which Playwright cannot drive."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    with warnings.catch_warnings(action="ignore"):
        client = pytest.importorskip("marionette_driver.marionette").Marionette(
            port=port,
            bin=program,
            headless=True,
            prefs=FIREFOX_OFFLINE,
            workspace=str(folder),
            gecko_log=str(folder / "gecko.log"),
        )
        client.start_session()
    client.timeout.implicit = 10  # seconds that `find_element` waits
    yield client
    with warnings.catch_warnings(action="ignore"):
        client.cleanup()
