import json
import threading
import time
from concurrent.futures import wait
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.datasets import catalog, downloads
from core.datasets.sources import fhfa, session
from tests.datasets.source_server import CHICAGO_DAY_COUNT, build_fhfa_file, build_monthly_csv

DECEMBER_2026 = date(2026, 12, 1)
FAILURE_MESSAGES = {
    "hang": "did not answer in time",
    "slow-stream": "did not answer in time",
    "403": "denied the request",
    "404": "has no such data",
    "429": "limiting the request rate",
    "500": "HTTP 500",
    "html": "web page instead of data",
    "truncated": "truncated",
    "truncated-in-line": "truncated",
    "truncated-at-line": "ends before|truncated",
}


def read_stored_files(data_directory):
    return {path: path.read_bytes() for path in data_directory.glob("releases/**/*.zip")}


@pytest.mark.parametrize("data", ["fhfa-us-po", "chicago", "UNRATE"])
def test_failed_download_names_the_cause_and_changes_nothing(
    data, source_server, data_directory, monkeypatch
):
    catalog.download(data)
    files, dataset = read_stored_files(data_directory), catalog.open_dataset(data)
    for source_server.failure, message in FAILURE_MESSAGES.items():
        monkeypatch.setattr(session, "TIMEOUT_SECONDS", 0.03 if "in time" in message else 60)
        with pytest.raises(LogcastError, match=message) as error:
            catalog.download(data)
        assert "save https://" in str(error.value) and str(data_directory / "datasets") in str(error.value)
        assert read_stored_files(data_directory) == files
        assert catalog.open_dataset(data) is dataset


@pytest.mark.parametrize(
    ("data", "file_name", "release", "key", "measure", "total"),
    [  # the totals are those of ../shared/data/expected.jsonl
        ("fhfa", "fhfa/hpi_po_state_2015Q3.txt", "2015Q3", "AK", "nsa", 16953.83),
        ("fhfa", "fhfa/hpi_po_state_2019Q2.xls", "2019Q2", "TX", "sa", 19469.69),
        ("fhfa", "fhfa/hpi_po_state_2022Q4_excel_resaved.csv", "2022Q4", "WY", "nsa", 31962.57),
        ("fhfa", "fhfa/hpi_po_state_2025Q4.xlsx", "2025Q4", "TX", "sa", 29510.95),
        ("fhfa-states", "fhfa/hpi_at_state_2024Q4.csv", "2024Q4", "Alaska", "nsa", 41942.57),
        ("fhfa-us", "fhfa/hpi_at_us_and_census_2024Q3.csv", "2024Q3", None, "nsa", 52177.48),
        ("fhfa-metros", "fhfa/hpi_at_metro_2024Q3.csv", "2024Q3", "Abilene, TX", "nsa", 24165.55),
        ("DGS10", "files/fred_new_DGS10_blank_missing.csv", "2026-04-17", None, "value", 93343.91),
        ("UTSTHPI", "files/fred_old_UTSTHPI_quarterly.csv", "2023Q3", None, "value", 50555.07),
        ("CSUSHPISA", "files/fred_old_CSUSHPISA.xls", "2021-12", None, "value", 41244.35),
    ],
)
def test_publishers_real_files_become_releases(
    data, file_name, release, key, measure, total, shared, source_server
):
    source_server.body = (shared / "data" / file_name).read_bytes()
    assert catalog.download(data) == release
    assert np.nansum(catalog.open_dataset(data, release).find_series(key, measure).values) == pytest.approx(
        total
    )
    assert catalog.open_dataset(data).release == ("2026Q2" if data == "fhfa" else release)


def test_pinned_releases_keep_their_values_after_revisions(source_server):
    for source_server.fhfa_release, source_server.fhfa_revision in [
        ("2026Q2", 5),
        ("2026Q3", 1),
        ("2026Q3", 8),
    ]:
        catalog.download("fhfa-us-po")
    releases = catalog.list_releases("fhfa-us-po")
    assert releases == ("2026Q3.2", "2026Q3", "2026Q2.2", "2026Q2")
    datasets = [catalog.open_dataset("fhfa-us-po", vintage) for vintage in (None, *releases)]
    assert [dataset.find_series(None).values[0] for dataset in datasets] == [108, 108, 101, 105, 100]
    assert datasets[0].find_series("Pacific", "sa").key == "DV_PAC"


def test_duplicate_release_is_not_stored(source_server, data_directory):
    source_server.body = build_fhfa_file().replace(b"\n", b"\r\n").replace(b"indx", b"index")
    assert catalog.download("fhfa") == "2026Q2"
    source_server.body = None
    assert catalog.download("UNRATE") == catalog.download("UNRATE")
    assert len(read_stored_files(data_directory)) == 1


@pytest.mark.parametrize(("removed", "message"), [(b"WY\t", "lacks WY"), (b"\t199", "back to 1991")])
def test_incomplete_fhfa_file_is_rejected(removed, message, source_server):
    lines = build_fhfa_file("2026Q3").splitlines(keepends=True)
    source_server.body = b"".join(line for line in lines if removed not in line)
    with pytest.raises(LogcastError, match=message):
        catalog.download("fhfa")
    assert catalog.list_releases("fhfa") == ("2026Q2",)


def test_file_without_a_final_newline_is_complete(source_server):
    source_server.body = build_monthly_csv(SALES=1).rstrip()
    catalog.download("SALES")
    assert catalog.open_dataset("SALES").series[0].values[-1] == 12
    with pytest.raises(LogcastError, match="exactly the series GDP"):
        catalog.download("GDP")


def test_shortened_fred_history_is_a_new_release(source_server):
    assert catalog.download("SALES") == "2022-12"
    header, *rows = build_monthly_csv(36, SALES=100).splitlines(keepends=True)
    source_server.body = header + b"".join(rows[24:])
    assert catalog.download("SALES") == "2022-12.2"
    assert [
        catalog.open_dataset("SALES", vintage).series[0].values.size for vintage in (None, "2022-12")
    ] == [12, 36]


def test_indicators_are_refreshed_one_fred_id_at_a_time(source_server, monkeypatch):
    def build_body(_, query):
        months = np.arange("1959-01", "2026-11" if query["id"] == "GS10" else "2026-10", dtype="M8[M]")
        return "".join(
            [f"DATE,{query['id']}\n", *(f"{month}-01,{index}.5\n" for index, month in enumerate(months))]
        ).encode()

    monkeypatch.setattr(source_server, "build_body", build_body)
    built_in = catalog.open_indicators()
    assert (catalog.download(catalog.INDICATORS_KEY), len(source_server.requests)) == ("2026-10", 7)
    cpi = catalog.open_indicators().find_series(None, "cpi")
    assert (str(cpi.dates[0]), cpi.values[0], str(cpi.dates[-1])) == ("1963-01-01", 48.5, "2026-09-01")
    assert catalog.open_indicators().measures == built_in.measures
    assert catalog.open_indicators("2026-09") is built_in


@pytest.mark.parametrize(
    ("page_size", "failure", "failure_count", "failing_url", "request_count"),
    [
        (50_000, "202", 40, "", 41),
        (50_000, "429", 100, f"offset={CHICAGO_DAY_COUNT}", 1),
        (1000, "429", 6, "offset=2000", 9),
    ],
)
def test_chicago_download_survives_pending_and_throttled_pages(
    page_size, failure, failure_count, failing_url, request_count, source_server
):
    source_server.page_size, source_server.failure, source_server.failure_count = (
        page_size,
        failure,
        failure_count,
    )
    source_server.failure_filter = lambda url: failing_url in url
    catalog.download("chicago")
    assert len(source_server.requests) == request_count
    expected = range(1000, 1000 + CHICAGO_DAY_COUNT - 7)  # the last seven days are incomplete
    assert catalog.open_dataset("chicago").series[0].values.tolist() == list(expected)


def test_chicago_may_take_longer_than_the_default_timeout(source_server, monkeypatch):
    build_body = source_server.build_body
    monkeypatch.setattr(source_server, "build_body", lambda *request: time.sleep(0.6) or build_body(*request))
    monkeypatch.setattr(session, "TIMEOUT_SECONDS", 0.5)
    assert catalog.download("chicago") == "2007-05-27"


def test_chicago_reports_without_a_date_are_omitted(source_server):
    rows = [{"day": f"2001-01-{day:02}T00:00:00.000", "n": str(100 + day)} for day in range(1, 21)]
    source_server.body = json.dumps([*rows, {"n": "5"}]).encode()
    assert catalog.download("chicago") == "2001-01-13"


@pytest.mark.parametrize("data", ["fhfa-us", "chicago", "UNRATE", "us-housing"])
def test_malformed_response_is_rejected_without_retries(data, source_server):
    repeated_page = json.dumps([{"day": "2001-01-01", "n": "3"}] * 100).encode()
    expected_releases = catalog.list_releases(data)
    for source_server.body in [
        b"",
        b"[]",
        b'{"error": true}',
        b"7",
        b'[{"day": 3}]',
        b"\xff\0\n",
        repeated_page,
    ]:
        source_server.requests.clear()
        with pytest.raises(LogcastError, match="To add it by hand"):
            catalog.download(data)
        assert len(source_server.requests) <= 2
    assert catalog.list_releases(data) == expected_releases


def test_oversized_response_is_rejected(source_server, monkeypatch):
    monkeypatch.setattr(session, "MAX_FILE_BYTES", 1_000_000)
    source_server.body = b"1\n" * 500_001
    with pytest.raises(LogcastError, match="limit of 1 MB"):
        catalog.download("fhfa")


def test_unreachable_host_is_named(source_server):
    source_server.__exit__()
    with pytest.raises(LogcastError, match=r"www\.fhfa\.gov could not be reached"):
        catalog.download("fhfa")


def test_hanging_download_is_shared_and_blocks_nothing(source_server):
    source_server.failure, source_server.failure_filter = "hang", lambda url: "state" in url or "HANG" in url
    futures = [catalog.submit_download(data) for data in ("fhfa", "fhfa", "HANG")]
    source_server.wait_for_requests(2)
    assert futures[0] is futures[1]
    assert catalog.open_dataset("fhfa").release == "2026Q2"
    assert {catalog.download(f"ID{index}") for index in range(20)} == {"2022-12"}
    assert not any(future.done() for future in futures)
    source_server.__exit__()
    assert not wait(futures, 30).not_done


def test_full_fred_quota_deletes_nothing_and_does_not_affect_fhfa(source_server, monkeypatch):
    catalog.download("FIRST")
    monkeypatch.setenv("LOGCAST_FRED_QUOTA_MB", "0.002")
    with pytest.raises(LogcastError, match=r"0\.002 MB.*LOGCAST_FRED_QUOTA_MB"):
        catalog.download("SECOND")
    assert (catalog.list_releases("FIRST"), catalog.list_releases("SECOND")) == (("2022-12",), ())
    assert catalog.download("fhfa-us-po") == "2026Q2.2"


def test_only_an_explicit_online_download_sends_requests(source_server, monkeypatch):
    assert [catalog.can_download(data) for data in ("fhfa", "UNRATE", "nile")] == [True, True, False]
    with pytest.raises(catalog.DatasetNotDownloadedError):
        catalog.open_dataset("UNRATE")
    monkeypatch.setenv("LOGCAST_OFFLINE", "1")
    with pytest.raises(LogcastError, match="offline"):
        catalog.download("fhfa")
    assert (downloads.submit_due_downloads(), source_server.requests) == ([], [])


def test_corrupt_release_is_reported_and_superseded_by_a_download(source_server, data_directory):
    catalog.download("UNRATE")
    [(path, content)] = read_stored_files(data_directory).items()
    path.write_bytes(content.replace(b",100", b",900"))
    with pytest.raises(LogcastError, match=r"Release 2022-12 .* is corrupt"):
        catalog.open_dataset("UNRATE")
    assert catalog.download("UNRATE") == "2022-12.2"


@pytest.mark.parametrize(
    ("today", "expected"),
    [("2026-02-28", "2025Q3"), ("2026-03-01", "2025Q4"), ("2026-11-30", "2026Q2"), ("2027-01-15", "2026Q3")],
)
def test_release_is_due_after_its_publication_month(today, expected):
    assert fhfa.get_due_release(date.fromisoformat(today)) == expected


def test_overdue_warning_names_the_release_in_use_and_the_cause(source_server, monkeypatch):
    def get_warning():
        return catalog.get_overdue_warning("fhfa-us-po", DECEMBER_2026)

    assert catalog.get_overdue_warning("fhfa", date(2026, 11, 30)) is None
    assert not any(
        catalog.get_overdue_warning(data, DECEMBER_2026) for data in ("fhfa-us", "us-housing", "nile")
    )
    with monkeypatch.context() as patch:
        patch.setenv("LOGCAST_OFFLINE", "1")
        assert all(
            text in get_warning() for text in ("2026Q2", "2026Q3", "offline", "datasets/fhfa-us-po.csv")
        )
    catalog.download("fhfa-us-po")
    assert "still offered 2026Q2" in get_warning()
    source_server.failure = "403"
    assert catalog.submit_download("fhfa-us-po").exception()
    assert "HTTP 403" in get_warning()
    source_server.failure, source_server.fhfa_release = None, "2026Q3"
    catalog.download("fhfa-us-po")
    assert get_warning() is None


def test_only_fhfa_is_polled_and_at_most_once_a_day(source_server, monkeypatch):
    catalog.download("UNRATE")
    source_server.failure, start = "403", time.time()
    for hours, expected_count in [(0, 2), (23, 0), (25, 2)]:
        source_server.requests.clear()
        monkeypatch.setattr(downloads, "time", SimpleNamespace(time=lambda hours=hours: start + 3600 * hours))
        wait(downloads.submit_due_downloads())
        assert ["/hpi_po_" in url for url in source_server.requests] == [True] * expected_count


def test_watcher_stores_a_new_release_and_stops_on_request(source_server):
    source_server.fhfa_release, stop_event = "2026Q3", threading.Event()
    watcher = threading.Thread(target=catalog.watch_for_releases, args=(stop_event,), daemon=True)
    watcher.start()
    source_server.wait_for_requests(2)
    stop_event.set()
    watcher.join(30)
    deadline = time.monotonic() + 30
    while any(catalog.get_overdue_warning(data, DECEMBER_2026) for data in ("fhfa", "fhfa-us-po")):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert (catalog.open_dataset("fhfa").release, watcher.is_alive()) == ("2026Q3", False)
