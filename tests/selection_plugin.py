"""A pytest plugin that makes live tests opt-in, and fails a CI run in which a test was skipped."""

import os
from importlib.util import find_spec

import pytest

IS_CI = bool(os.environ.get("CI"))


def pytest_addoption(parser):
    parser.addoption("--live", action="store_true", help="also run the tests that contact publishers")


def get_missing_requirement(item):
    if "shared" in item.fixturenames and not (item.config.rootpath.parent / "shared").is_dir():
        return "../shared is absent"
    if item.get_closest_marker("pmdarima") and find_spec("pmdarima") is None:
        return "pmdarima is not installed"
    return None


def pytest_collection_modifyitems(config, items):
    """A test with a missing requirement is skipped with the reason, or deselected in CI."""
    selected, deselected = [], []
    for item in items:
        reason = get_missing_requirement(item)
        if reason:
            item.add_marker(pytest.mark.skip(reason=reason))
        is_unrequested = item.get_closest_marker("live") and not config.getoption("live")
        (deselected if is_unrequested or (reason and IS_CI) else selected).append(item)
    config.hook.pytest_deselected(items=deselected)
    items[:] = selected


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if IS_CI and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA skipped test fails CI.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
