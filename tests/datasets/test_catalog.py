import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.datasets import catalog, examples
from core.datasets.built_in import DIRECTORY
from core.datasets.sources import SOURCES
from core.io.reader import ReadOptions
from tests.datasets.source_server import build_fhfa_file, build_monthly_csv


def test_default_data_set_is_the_built_in_fhfa_release():
    dataset = catalog.open_dataset("fhfa")
    assert dataset is catalog.open_dataset("FHFA", "2026q2")
    assert (dataset.key, dataset.release, dataset.measures) == ("fhfa", "2026Q2", ("nsa", "sa"))
    assert (dataset.find_series(None).name, len(dataset.select_measure("sa"))) == ("California", 51)
    assert (dataset.is_index, dataset.is_us, dataset.default_indicators) == (True, True, "us-housing")
    assert catalog.open_dataset(dataset.national_data).find_series("USA", "sa").values[-1] == 435.69
    flagged_keys = [series.key for series in dataset.select_measure("sa") if "Thin sample" in series.note]
    assert flagged_keys == ["AK", "DC", "DE", "HI", "VT", "WV", "WY"]


@pytest.mark.parametrize(
    ("data", "file_name"),
    [
        ("fhfa", "hpi_po_state_2026Q2.txt"),
        ("fhfa-us-po", "hpi_po_usa_2026Q2.txt"),
        ("us-housing", "us_housing_indicators.csv"),
        ("chicago-example", "chicago_example.csv"),
    ],
)
def test_built_in_series_equal_the_readers(data, file_name):
    expected = SOURCES[data.removesuffix("-example")].parse_series((DIRECTORY / file_name).read_bytes())
    for series, other in zip(catalog.open_dataset(data).series, expected, strict=True):
        assert (series.key, series.measure, series.note) == (other.key, other.measure, other.note)
        np.testing.assert_array_equal(series.dates, other.dates)
        np.testing.assert_array_equal(series.values, other.values)


def test_chicago_example_has_the_citys_notice_and_us_holidays():
    dataset = catalog.open_dataset("chicago-example")
    assert "official website of the City of Chicago" in dataset.terms
    assert (dataset.key, dataset.default_holidays) == ("chicago-example", "US")


def test_fed_scenarios_start_in_2025q4():
    troughs = {
        key: (str(item.dates[0]), item.values.min()) for key, item in catalog.open_fed_scenarios().items()
    }
    assert troughs == {
        "fed-2026-baseline": ("2025-10-01", 323.4),
        "fed-2026-severely-adverse": ("2025-10-01", 227.3),
    }


def test_indicators_file_may_have_a_subset_of_the_columns(tmp_path):
    (path := tmp_path / "macro.csv").write_bytes(build_monthly_csv(CPI=200, other=1, months_supply=3))
    dataset = catalog.read_indicators(path)
    assert dataset.measures == ("cpi", "months_supply")
    assert dataset.find_series(None, "months_supply").values[-1] == 14
    for content in (build_monthly_csv(other=1), b"year,cpi\n2019,1\n2020,2\n2021,3"):
        path.write_bytes(content)
        with pytest.raises(LogcastError, match="Expected monthly dates and columns from: cpi"):
            catalog.read_indicators(path)


@pytest.mark.parametrize(
    ("data", "count", "first_value", "last_date"),
    [  # from the libraries' documentation
        pytest.param("airline", 144, 112, "1960-12-01", marks=[pytest.mark.pmdarima, pytest.mark.slow]),
        pytest.param("beer", 211, 284, "2008-07-01", marks=[pytest.mark.pmdarima, pytest.mark.slow]),
        ("co2", 2225, 316.1, "2001-12-29"),
        ("nile", 100, 1120, "1970-01-01"),
    ],
)
def test_textbook_series_open_offline(data, count, first_value, last_date):
    series = catalog.open_dataset(data).find_series(None)
    assert (np.isfinite(series.values).sum(), series.values[0]) == (count, first_value)
    assert str(series.dates[-1]) == last_date


def test_missing_pmdarima_is_reported(monkeypatch):
    monkeypatch.setitem(sys.modules, "pmdarima", None)
    with pytest.raises(LogcastError, match="'airline' requires pmdarima"):
        examples.load_example("airline")


def test_opening_built_in_data_imports_no_heavy_library(pytestconfig):
    code = "import sys, core.datasets.catalog as c; c.open_dataset('fhfa'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath, text=True)
    assert not {"requests", "statsmodels", "pmdarima", "streamlit"} & set(modules.split())


def test_unknown_vintage_error_lists_the_releases():
    with pytest.raises(LogcastError, match=r"'2031Q1'.*Stored releases: 2026Q2\."):
        catalog.open_dataset("fhfa", "2031Q1")
    with pytest.raises(LogcastError, match=r"'2026Q2'.*no releases"):
        catalog.open_dataset("chicago-example", "2026Q2")


@pytest.mark.parametrize("data", ["", "unrate", "UNRATE,GDP", "UNRATE\n", "A" * 500, "../private.csv", "\0"])
def test_invalid_data_set_name_is_rejected(data, local_directory):
    (local_directory.parent / "private.csv").write_bytes(build_monthly_csv(north=1))
    with pytest.raises(LogcastError, match="There is no data set"):
        catalog.open_dataset(data)


def test_local_files_are_listed_and_reloaded_when_changed(local_directory):
    for name in ("sales.csv", ".hidden.csv", "~$sales.xlsx", "notes.pdf"):
        (local_directory / name).write_bytes(build_monthly_csv(north=1))
    assert [entry.key for entry in catalog.list_datasets() if "." in entry.key] == ["sales.csv"]
    with ThreadPoolExecutor(8) as executor:
        [dataset] = set(executor.map(catalog.open_dataset, ["sales.csv"] * 8))
    assert (dataset.key, dataset.find_series("north").values[0]) == ("sales.csv", 1)
    (local_directory / "sales.csv").write_bytes(build_monthly_csv(north=50))
    assert catalog.open_dataset("sales.csv").find_series("north").values[0] == 50


def test_unreadable_local_file_is_parsed_once(local_directory, monkeypatch):
    calls, read_path = [], catalog.read_path
    monkeypatch.setattr(catalog, "read_path", lambda *arguments: calls.append(1) or read_path(*arguments))
    (local_directory / "notes.txt").write_text("no table")
    for _ in range(3):
        with pytest.raises(LogcastError):
            catalog.open_dataset("notes.txt")
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("keys", "titles"),
    [
        ("CA TX US", ["California", "Texas", ""]),
        ("ca tx", ["California", "Texas"]),
        ("CA DE", ["", ""]),
        ("CA DE IN FR", ["", "", "", ""]),
        ("OR AND XOR", ["", "", ""]),
    ],
)
def test_state_keys_are_distinguished_from_country_codes(keys, titles, tmp_path):
    (tmp_path / "panel.csv").write_bytes(build_monthly_csv(**dict.fromkeys(keys.split(), 100)))
    dataset, _ = catalog.open_file(tmp_path / "panel.csv", ReadOptions())
    assert ([series.title for series in dataset.series], dataset.is_us) == (titles, any(titles))


@pytest.mark.parametrize(
    ("column", "expected"), [("price_index", True), ("HPI", True), ("indexed_pages", False)]
)
def test_index_is_detected_from_the_column_name(column, expected, tmp_path):
    (tmp_path / "data.csv").write_bytes(build_monthly_csv(**{column: 100}))
    assert catalog.open_file(tmp_path / "data.csv", ReadOptions())[0].is_index is expected


def test_local_file_is_the_default_release_and_old_links_keep_theirs(local_directory):
    with pytest.raises(catalog.DatasetNotDownloadedError, match=r"offline.*https://.*datasets.chicago\.csv"):
        catalog.open_dataset("chicago")
    lines = (DIRECTORY / "chicago_example.csv").read_bytes().splitlines(keepends=True)
    for line_count, release in [
        (276, "2012-03-31"),
        (266, "2012-03-21"),
        (276, "2012-03-31"),
        (32, "2011-07-31"),
    ]:
        (local_directory / "chicago.csv").write_bytes(b"".join(lines[:line_count]))
        assert release in catalog.list_releases("chicago")
        dataset = catalog.open_dataset("chicago")
        assert (dataset.release, dataset.series[0].values.size) == (release, line_count - 1)
    assert catalog.open_dataset("chicago", "2012-03-21").series[0].values.size == 265
    assert "2011-07-31 from the file datasets/chicago" in catalog.get_overdue_warning("chicago")


def test_local_file_overrides_a_newer_built_in_release_until_removed(local_directory):
    (local_directory / "fhfa.csv").write_bytes(build_fhfa_file("2015Q3"))
    assert catalog.open_dataset("fhfa").release == "2015Q3"
    (local_directory / "fhfa.csv").unlink()
    assert catalog.open_dataset("fhfa").release == "2026Q2"
    assert catalog.list_releases("fhfa") == ("2026Q2", "2015Q3")


def test_local_file_is_served_when_it_cannot_be_stored(local_directory):
    (local_directory.parent / "releases").touch()
    (local_directory / "fred-SALES.csv").write_bytes(build_monthly_csv(SALES=1))
    dataset = catalog.open_dataset("SALES")
    assert (dataset.release, dataset.series[0].values[0]) == ("", 1)
    assert "SALES" in [entry.key for entry in catalog.list_datasets()]


def test_rejected_local_file_is_reported_and_pinned_releases_still_open(local_directory):
    (local_directory / "fhfa.csv").write_bytes(build_monthly_csv(north=1))
    with pytest.raises(LogcastError, match=r"datasets/fhfa\.csv was rejected.*lacks the columns"):
        catalog.open_dataset("fhfa")
    assert catalog.open_dataset("fhfa", "2026Q2").release == "2026Q2"
    (local_directory / "fhfa.txt").write_bytes(build_fhfa_file())
    with pytest.raises(LogcastError, match=r"both fhfa\.csv and fhfa\.txt"):
        catalog.open_dataset("fhfa")
