import pytest

from core.datasets.sources import session
from core.datasets.storage import get_home_directory
from tests.datasets.source_server import SourceServer


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGCAST_HOME", str(tmp_path / "data"))
    return get_home_directory()


@pytest.fixture
def local_directory(data_directory):
    (data_directory / "datasets").mkdir(parents=True)
    return data_directory / "datasets"


@pytest.fixture
def source_server(data_directory, monkeypatch):
    """The publishers on loopback, with no backoff between retries."""
    with SourceServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(session, "BACKOFF_SECONDS", 0)
        yield server
