"""What any version of Logcast stored or shipped keeps its values.

`format_1` and `format_2` are frozen data directories with generated values. Never rewrite their files.
"""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.datasets import archive, catalog, uploads
from core.datasets.built_in import load_quarterly_indexes
from core.datasets.sources import SOURCES, base
from core.io.reader import AmbiguousInputError, ReadOptions, TableSpec, read
from tests.datasets.source_server import build_monthly_csv

TEXT_UPLOAD, WORKBOOK_UPLOAD, EVENTS_UPLOAD, SECOND_VERSION, SHOP_UPLOAD = (
    f"upload-{digit * 32}" for digit in "12345"
)
FORMAT_1_CASES = [
    (TEXT_UPLOAD, None, "shop", None, "2020-01-01 2020-10-01", range(1101, 1111)),
    (WORKBOOK_UPLOAD, None, "01001", "units", "2020-01-01 2021-10-01", range(6, 70, 9)),
    (EVENTS_UPLOAD, None, None, None, "2020-03-01 2020-03-10", range(1, 11)),
    ("fhfa", "2001Q4", "California", "nsa", "2000-01-01 2001-10-01", range(101, 109)),
    ("fhfa", "2001Q4", "TX", "sa", "2000-01-01 2001-10-01", range(251, 259)),
    ("fhfa-metros", "2001Q4", "Made Up, TX", "nsa", "2000-01-01 2001-10-01", range(101, 109)),
    ("chicago", "2001-01-14", "Chicago", "crimes", "2001-01-01 2001-01-14", range(501, 515)),
    ("MADEUP", "2020-12", "MADEUP", "value", "2020-01-01 2020-12-01", range(1, 13)),
    ("MADEUP", None, "MADEUP", "value", "2020-01-01 2020-12-01", range(21, 33)),
]
FORMAT_2_CASES = [
    *FORMAT_1_CASES,
    (SECOND_VERSION, None, "shop", None, "2020-01-01 2020-11-01", range(1101, 1112)),
    (SECOND_VERSION, "2020-10", "shop", None, "2020-01-01 2020-10-01", range(1101, 1111)),
    (SHOP_UPLOAD, None, "occupancy", None, "2024-01-01 2024-01-08", [50, 51, np.nan, 53, 54, 55, 56]),
]


def copy_fixture(format_version, data_directory):
    shutil.copytree(Path(__file__).with_name(f"format_{format_version}"), data_directory)


def assert_series_match(cases):
    for data, vintage, name, measure, span, values in cases:
        series = catalog.open_dataset(data, vintage).find_series(name, measure)
        assert f"{series.dates[0]} {series.dates[-1]}" == span
        np.testing.assert_array_equal(series.values, values)
    assert catalog.open_dataset(TEXT_UPLOAD).title == "Umsätze.csv"
    assert catalog.list_releases("MADEUP") == ("2020-12.2", "2020-12")


def test_format_1_opens_with_its_values(data_directory):
    copy_fixture(1, data_directory)
    assert_series_match(FORMAT_1_CASES)


def test_format_2_opens_without_the_reader(data_directory, monkeypatch):
    copy_fixture(2, data_directory)
    for module in (archive, base):
        monkeypatch.delattr(module, "read")
    assert_series_match(FORMAT_2_CASES)
    [series] = catalog.open_dataset(SHOP_UPLOAD).series
    assert (series.frequency.name, series.is_percentage) == ("daily:mon,tue,wed,thu,fri,sat", True)
    assert catalog.open_dataset(SECOND_VERSION).units == "Euros"


def test_format_1_resolves_new_ambiguities_as_before():
    content = build_monthly_csv(Umsatz=1101).replace(b",1", b";1.").replace(b"date,", b"Datum;")
    with pytest.raises(AmbiguousInputError):
        read(content)
    assert archive.parse_format_1(content, ReadOptions()).series[0].values[0] == 1.101


def test_stored_table_specs_still_read_their_file(data_directory):
    copy_fixture(2, data_directory)
    upload = uploads.load_upload(f"upload-{'6' * 32}")
    [spec] = map(TableSpec.from_dict, upload.specs)
    result = read(uploads.load_upload_content(upload), upload.options, [spec])
    assert [series.values.tolist() for series in result.series] == [[1, 2, 3], [4, 5, 6]]


def test_format_1_upload_can_get_a_new_version(data_directory):
    copy_fixture(1, data_directory)
    key = uploads.save_upload("b.csv", build_monthly_csv(shop=1), ReadOptions(), previous_key=TEXT_UPLOAD)
    assert catalog.list_releases(key) == ("2020-12", "2020-10")
    assert catalog.open_dataset(key, "2020-10").series[0].values[0] == 1101


@pytest.mark.parametrize(
    ("data", "file_name"),
    [("MADEUP", "releases/fred/MADEUP/2020-12.2.zip"), (TEXT_UPLOAD, f"uploads/{TEXT_UPLOAD}.zip")],
)
def test_later_format_is_rejected(data, file_name, data_directory):
    copy_fixture(2, data_directory)
    with ZipFile(data_directory / file_name, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": 999}))
    with pytest.raises(LogcastError, match="later version of Logcast"):
        catalog.open_dataset(data)


@pytest.mark.parametrize(
    ("data", "release", "count", "total"),
    [
        ("fhfa", "2026Q2", 142, 30018.17),
        ("fhfa-us-po", "2026Q2", 142, 29951.31),
        ("us-housing", "2026-09", 764, 114770.995),
    ],
)
def test_every_built_in_release_keeps_its_values(data, release, count, total):
    values = catalog.open_dataset(data, release).find_series(None).values
    assert (values.size, np.nansum(values)) == (count, pytest.approx(total))


def test_stored_release_has_priority_over_a_built_in_one(source_server, monkeypatch):
    source_server.fhfa_release, source_server.fhfa_revision = "2026Q3", 1
    catalog.download("fhfa-us-po")
    built_in_releases = SOURCES["fhfa-us-po"].built_in_releases
    monkeypatch.setitem(built_in_releases, "2026Q3", lambda: load_quarterly_indexes("hpi_po_usa_2026Q2.txt"))
    assert catalog.open_dataset("fhfa-us-po", "2026Q3").find_series(None).values[0] == 101
