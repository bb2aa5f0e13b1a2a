import pytest

from core.base.panel import Panel
from core.datasets import uploads
from core.io.reader import ReadOptions
from core.service import cache
from tests.factories import build_panel_series, format_tidy_csv

PANEL = Panel(tuple(build_panel_series(2, 20)))


@pytest.fixture(autouse=True)
def disk_only(monkeypatch):
    monkeypatch.setattr(cache, "MIN_SECONDS_TO_STORE", -1)
    monkeypatch.setattr(cache, "call_shared", lambda memoized, *arguments: memoized.__wrapped__(*arguments))


def test_result_is_reused_only_for_same_panel_and_key():
    assert cache.load_or_compute("", PANEL, "key", lambda: [PANEL, 1]) == [PANEL, 1]
    equal_panel = Panel(tuple(build_panel_series(2, 20)))
    assert cache.load_or_compute("", equal_panel, "key", lambda: 2) == [equal_panel, 1]
    assert cache.load_or_compute("", PANEL, "other key", lambda: 3) == 3
    assert cache.load_or_compute("", Panel(tuple(build_panel_series(2, 20, seed=1))), "key", lambda: 4) == 4
    with_indicator = Panel(PANEL.series, indicators={"cpi": PANEL.series[0]})
    assert cache.load_or_compute("", with_indicator, "key", lambda: 5) == 5


@pytest.mark.parametrize(
    "corrupt", [lambda _: b"", lambda old: old[:-3], lambda old: old.replace(b"first", b"firsu")]
)
def test_corrupt_file_is_recomputed(home, corrupt):
    cache.load_or_compute("", PANEL, "key", lambda: "first")
    (path,) = home.glob("cache/*")
    path.write_bytes(corrupt(path.read_bytes()))
    assert cache.load_or_compute("", PANEL, "key", lambda: "second") == "second"


def test_result_of_upload_deleted_during_computation_is_not_stored(home):
    key = uploads.save_upload("mine.csv", format_tidy_csv(PANEL.series), ReadOptions())
    cache.load_or_compute(key, PANEL, "key", lambda: uploads.delete_upload(key))
    assert not list(home.glob("cache/*"))
