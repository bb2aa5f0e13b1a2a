import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import BrowserSession, Server, find_chromium, launch_browser


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def create_session(browser):
    """Return a factory of browser sessions. A script error in any of them fails the test."""
    sessions = []

    def create(width=1400):
        sessions.append(BrowserSession(browser, width))
        return sessions[-1]

    yield create
    for session in sessions:
        session.context.close()
    assert not [error for session in sessions for error in session.errors]


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, browser):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """One server for all tests that do not restart it."""
    yield shared_server
    assert "Traceback" not in shared_server.log
