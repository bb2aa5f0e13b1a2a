"""Opt-in tests against the publishers' real services: `make test-live`."""

import pytest

from core.datasets import catalog


@pytest.mark.live
@pytest.mark.parametrize(
    "data", ["fhfa", "fhfa-us-po", "fhfa-states", "fhfa-metros", "fhfa-us", "chicago", "UNRATE", "us-housing"]
)
def test_live_download_is_a_valid_recent_release(data, data_directory, monkeypatch):
    monkeypatch.setenv("LOGCAST_OFFLINE", "0")
    monkeypatch.delenv("LOGCAST_MIRROR", raising=False)
    release = catalog.download(data)
    assert release >= "2026"
    assert catalog.open_dataset(data, release).find_series(None).values.size > 100
