import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The directory of real files and R's results, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Give every test an empty data directory and no network."""
    monkeypatch.setenv("LOGCAST_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LOGCAST_OFFLINE", "1")
    return Path(os.environ["LOGCAST_HOME"])


@pytest.fixture
def command(capfd, tmp_path):
    from tests.factories import CommandRunner

    return CommandRunner(capfd, tmp_path)
