import csv
import io

import numpy as np
import pytest

from tests.browser.driver import PAGES, Server
from tests.datasets.source_server import SourceServer
from tests.factories import build_series, format_tidy_csv, simulate_arima

pytestmark = pytest.mark.browser

MARKUP_NAMES = [
    "<img src=x onerror=alert(1)><b>bold</b>",
    "**[md](./md-link)** $x$ :smile:",
    "=1+2",
    "</script>",
]


def build_ambiguous_csv(year_count):
    """Return monthly rows on the first of the month, which could also be twelve days of each January."""
    values = iter(simulate_arima(0, 60))
    rows = (
        f"01/{month:02}/{2020 + year},{next(values):.1f}\n"
        for year in range(year_count)
        for month in range(1, 13)
    )
    return f"when,sales\n{''.join(rows)}".encode()


def save_upload(session, label="Use this data"):
    """Submit the preview, and return the URL query of the forecast that opens."""
    previous_url = session.page.url
    session.page.get_by_role("button", name=label).click()
    session.page.wait_for_url(lambda url: url != previous_url and "data=upload-" in url)
    return session.wait_until_idle().page.url.partition("?")[2]


def test_upload_is_remembered_versioned_and_deleted(server, create_session):
    owner = (
        create_session().open_url(f"{server.url}data").upload_file("secret plans.csv", build_ambiguous_csv(1))
    )
    assert owner.page.get_by_role("button", name="Use this data").is_disabled()
    owner.page.get_by_role("textbox", name="What the values are").fill("home sales")
    owner.open_dropdown("How should it be read?")
    owner.page.get_by_role("option", name="Day first").click()
    owner.wait_for_text("Series found")
    first_query = save_upload(owner)
    first_charts = owner.charts
    assert first_charts[0]["title"].startswith("Home sales")

    owner.page.close()
    owner.page = owner.context.new_page()
    owner.open_url(f"{server.url}data").wait_for_text("secret plans.csv").click("Update or delete", "link")
    stranger = create_session().open_url(f"{server.url}data?{first_query}").open_url(f"{server.url}data")
    assert "secret" not in stranger.page.content() and "data=upload-" not in stranger.page.content()

    owner.main.get_by_text("A new version of the upload on view").click()
    owner.wait_until_idle().upload_file("next year.csv", build_ambiguous_csv(2)).wait_for_text("Series found")
    second_query = save_upload(owner, "Add this version")
    assert owner.click("Data", "link").wait_for_text("About next year.csv").lead.startswith("Home sales")
    assert "in Dec 2021" in owner.lead and "secret plans.csv" not in owner.text
    assert stranger.open_url(f"{server.url}?{first_query}").charts == first_charts

    owner.page.get_by_role("button", name="Delete this upload").click()
    for name in ("next year.csv", "secret plans.csv"):
        owner.page.get_by_test_id("stPopoverBody").get_by_text(name).wait_for()
    assert "has been deleted" not in stranger.open_url(f"{server.url}data?{second_query}").text
    assert "next year.csv" not in owner.click("Delete permanently").wait_for_text("has been deleted").text
    assert "has been deleted" in stranger.open_url(f"{server.url}?{first_query}").text
    assert not any(server.home.glob(f"uploads/{first_query.removeprefix('data=')}*"))


def test_preview_shows_cells_beside_values_and_options_correct_them(server, create_session):
    session = create_session(400).open_url(f"{server.url}data")
    assert session.upload_file("notes.csv", b"just,some\nwords,here\n").main.locator(".lc-error").count() == 1
    days = np.arange("2022-01-01", "2024-01-01", dtype="M8[D]")
    rows = "".join(f"{day:%d.%m.%Y};1.{index + 100},5\n" for index, day in enumerate(days.tolist()))
    session.upload_file("sales.csv", f"Datum;Umsatz\n{rows}".encode()).wait_for_text("First values")
    first_row = session.main.locator("tbody tr").first.locator("td").all_inner_texts()
    assert first_row[:4] == ["01.01.2022", "1 Jan 2022", "1.100,5", "1100.5"]
    assert session.page.evaluate("document.documentElement.scrollWidth") <= 400
    session.main.get_by_text("File contents and import options").click()
    session.select_option("Combine into", "month").select_option("Combine by", "mean")
    assert "1115.5" in session.wait_for_text("Jan 2022").text


def test_names_from_a_file_stay_text(server, create_session):
    series = [build_series(simulate_arima(seed, 30), name) for seed, name in enumerate(MARKUP_NAMES)]
    session = (
        create_session().open_url(f"{server.url}data").upload_file("<i>x</i>.csv", format_tidy_csv(series))
    )
    injected = "img, b:text-is('bold'), i, a[href$='md-link'], .katex"
    assert not session.wait_for_text("Series found").main.locator(injected).count()
    query = f"{save_upload(session)}&method=arima"
    for page in PAGES:
        session.open_url(f"{server.url}{page}?{query}&compare={','.join(MARKUP_NAMES).replace('+', '%2B')}")
        assert "<i>x</i>.csv" in session.text and (page == "scenarios" or MARKUP_NAMES[0] in session.text)
        assert not session.main.locator(injected).count()
    _, content = session.open_url(f"{server.url}?{query}&series==1%2B2").download("Download CSV")
    assert {row[0] for row in csv.reader(io.StringIO(content.decode("utf-8-sig")))} == {"series", "'=1+2"}


def test_downloads_run_in_the_background_and_keep_pinned_links(home, create_session):
    with SourceServer() as sources, Server(home, sources.environment) as server:
        sources.wait_for_requests(2)  # the daily check of the two built-in FHFA data sets
        session = create_session().open_url(f"{server.url}data?series=CA")
        charts, link = session.charts, session.copy_link()
        sources.failure = "403"
        assert (
            "save https://www.fhfa.gov/"
            in session.click("Check for a newer release").wait_for_text("HTTP 403").text
        )
        sources.failure, sources.fhfa_release = None, "2026Q3"
        assert (
            "in 2026 Q3"
            in session.click("Check for a newer release").wait_for_text("Release 2026Q3 has").lead
        )
        assert session.open_url(link).charts == charts

        sources.failure, sources.failure_filter = "hang", lambda url: "ijzp" in url
        session.open_url(f"{server.url}stationarity?data=chicago").wait_for_text("Downloading")
        assert "terms of use" in session.open_url(f"{server.url}?data=UNRATE").text
        assert not any("UNRATE" in url for url in sources.requests)
        session.click("Data", "link").enter_text("FRED series id", "gdp").wait_for_text(
            "About FRED series GDP"
        )
        assert "Traceback" not in server.log
