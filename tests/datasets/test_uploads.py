import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from core.base.errors import LogcastError
from core.datasets import catalog, uploads
from core.datasets.uploads import Captions, save_upload
from core.io.reader import ReadOptions
from tests.datasets.source_server import build_monthly_csv

CONTENT = build_monthly_csv(north=1)


def test_upload_round_trips():
    name, options = "../../Größe <b>.csv", ReadOptions(value_columns=("north",))
    captions = Captions("home sales", "Homes a month", "Our survey")
    upload = uploads.load_upload(save_upload(name, CONTENT, options, captions))
    assert (upload.name, upload.options, upload.captions) == (name, options, captions)
    assert uploads.load_upload_content(upload) == CONTENT


@pytest.mark.parametrize(
    ("columns", "expected_name", "expected_subject"),
    [({"Ohio": 1, "Utah": 2}, "Ohio", "home sales"), ({"Amount": 1}, "Home sales", "")],
)
def test_captions_describe_the_data_set(columns, expected_name, expected_subject):
    key = save_upload("a.csv", build_monthly_csv(**columns), ReadOptions(), Captions("home sales", "Index"))
    dataset = catalog.open_dataset(key)
    assert (dataset.series[0].name, dataset.subject) == (expected_name, expected_subject)
    assert (dataset.key, dataset.units, dataset.source, dataset.is_index) == (key, "Index", "a.csv", True)


def test_default_series_has_the_highest_frequency():
    content = b"date,CPI\n2019,1\n2020,2\n2020 Q1,1\n2020 Q2,2\n2020 JAN,1\n2020 FEB,2"
    dataset = catalog.open_dataset(save_upload("a.csv", content, ReadOptions()))
    assert dataset.find_series(None).frequency.name == "monthly"


def test_upload_is_private(data_directory):
    entries = catalog.list_datasets()
    assert len({save_upload("../sales.csv", CONTENT, ReadOptions()) for _ in range(2)}) == 2
    assert catalog.list_datasets() == entries
    assert list(data_directory.parent.rglob("*sales*")) == []
    assert stat.S_IMODE((data_directory / "uploads").stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in data_directory.glob("uploads/*")} == {0o600}


def test_new_version_leaves_old_links_unchanged():
    def count_values(key, vintage=None):
        return catalog.open_dataset(key, vintage).series[0].values.size

    first = save_upload("december.csv", CONTENT, ReadOptions())
    second = save_upload("january.csv", build_monthly_csv(13, north=1), ReadOptions(), previous_key=first)
    third = save_upload("revised.csv", build_monthly_csv(13, north=2), ReadOptions(), previous_key=second)
    assert (count_values(first), catalog.open_dataset(first).release, catalog.list_releases(first)) == (
        12,
        "",
        (),
    )
    assert catalog.list_releases(third) == ("2021-01.2", "2021-01", "2020-12")
    assert [count_values(third, vintage) for vintage in (None, "2021-01", "2020-12")] == [13, 13, 12]
    assert count_values(first, "2020-12") == 12
    with pytest.raises(LogcastError, match="no release '2021-01'"):
        catalog.open_dataset(first, "2021-01")
    uploads.delete_upload(second)
    assert catalog.list_releases(third) == ("2021-01.2", "2020-12")
    with pytest.raises(LogcastError, match="has been deleted"):
        catalog.open_dataset(third, "2021-01")


def test_deleted_upload_says_so():
    key = save_upload("prices.csv", CONTENT, ReadOptions())
    assert catalog.open_dataset(key) is catalog.open_dataset(key)
    uploads.delete_upload(key)
    uploads.delete_upload(key)
    with pytest.raises(LogcastError, match="has been deleted"):
        catalog.open_dataset(key)


@pytest.mark.parametrize("text", ["", "fhfa", "upload-", "../releases/x", f"upload-{'0' * 32}\n"])
def test_invalid_key_is_rejected(text):
    for function in (uploads.load_upload, uploads.delete_upload):
        with pytest.raises(LogcastError, match="Invalid upload key"):
            function(text)


def test_full_quota_rejects_concurrent_uploads_and_deletes_nothing(data_directory, monkeypatch):
    def try_save_upload(_):
        with suppress(LogcastError):
            return save_upload("a.csv", CONTENT, ReadOptions())

    size = uploads.find_upload_path(try_save_upload(None)).stat().st_size
    monkeypatch.setenv("LOGCAST_UPLOAD_QUOTA_MB", str(3.5 * size / 1e6))
    with ThreadPoolExecutor(6) as executor:
        keys = [key for key in executor.map(try_save_upload, range(6)) if key]
    assert len(keys) == 2
    with pytest.raises(LogcastError, match=r"quota.*LOGCAST_UPLOAD_QUOTA_MB"):
        save_upload("a.csv", CONTENT, ReadOptions())
    uploads.delete_upload(keys[0])
    assert try_save_upload(None)


def test_invalid_quota_is_reported(monkeypatch):
    monkeypatch.setenv("LOGCAST_UPLOAD_QUOTA_MB", "plenty")
    with pytest.raises(LogcastError, match="Invalid LOGCAST_UPLOAD_QUOTA_MB"):
        save_upload("a.csv", CONTENT, ReadOptions())


@pytest.mark.slow
def test_every_flipped_bit_gives_an_error_or_the_same_values():
    key = save_upload("a.csv", CONTENT, ReadOptions())
    path = uploads.find_upload_path(key)
    original, error_count = path.read_bytes(), 0
    with path.open("r+b", buffering=0) as file:
        for index in range(8 * len(original)):
            corrupted = bytearray(original)
            corrupted[index // 8] ^= 1 << index % 8
            file.seek(0)
            file.write(corrupted)
            try:
                [series], _ = uploads.load_upload_series(uploads.load_upload(key))
            except LogcastError:
                error_count += 1
            else:
                assert (series.key, series.values.tolist()) == ("north", list(range(1, 13)))
    assert error_count > 4 * len(original)
