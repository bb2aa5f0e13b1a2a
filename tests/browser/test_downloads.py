"""Charts, tables and reports as a user sees and downloads them."""

import io
import struct

import pandas as pd
import pytest
from pptx import Presentation

from tests.browser.driver import PAGES
from tests.factories import build_panel_series, format_tidy_csv

pytestmark = pytest.mark.browser

CLIPPED_TEXT_SCRIPT = """() => [...document.querySelectorAll('.lc-plot')].flatMap((plot) => {
    const frame = plot.getBoundingClientRect();
    const isOutside = (box) => box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom;
    return [...plot.querySelectorAll('text')]
        .filter((text) => text.textContent && isOutside(text.getBoundingClientRect()));
}).map((text) => text.textContent)"""


def read_png_size(content):
    return struct.unpack(">II", content[16:24])


def read_csv(content):
    return pd.read_csv(io.BytesIO(content))


def test_every_page_fits_400_pixels_and_exports_without_other_hosts(server, create_session):
    (server.home / "datasets").mkdir(exist_ok=True)
    (server.home / "datasets" / "panel.csv").write_bytes(format_tidy_csv(build_panel_series(3, 48)))
    session = create_session(400)
    states = "start=2015&method=drift&scenario=replay-2007"
    for page in PAGES:  # Comparison and Track record backtest every method, so they get a small panel
        query = "data=panel.csv&asof=2000Q4" if page in ("comparison", "record") else states
        session.open_url(f"{server.url}{page}?{query}")
        assert session.main.evaluate("(main) => main.scrollWidth <= main.clientWidth"), page
        assert session.page.evaluate(CLIPPED_TEXT_SCRIPT) == [], page
        last_index = len(session.charts) - 1
        name, png = session.download("Download PNG", last_index)
        assert name.startswith("logcast-") and read_png_size(png) == (2400, 1350)
        assert len(read_csv(session.download("Download CSV", last_index)[1])) > 1
    assert all(url.startswith((server.url, "blob:", "data:")) for url in session.requests)


def test_zoom_keeps_labels_distinct_and_applies_to_png(server, create_session):
    session = create_session().open_url(f"{server.url}?method=drift")
    whole = session.download("Download PNG")[1]
    ranges = {"xaxis.range": ["2025-11-01", "2026-08-01"], "yaxis.range": [421.2, 421.9]}
    session.page.evaluate("(ranges) => Plotly.relayout(document.querySelector('.lc-plot'), ranges)", ranges)
    session.wait_until_idle()
    assert session.page.locator(".xtick text").all_text_contents() == ["2026 Q1", "2026 Q2", "2026 Q3"]
    assert "421.5" in session.page.locator(".ytick text").all_text_contents()
    assert session.page.evaluate(CLIPPED_TEXT_SCRIPT) == []
    assert session.download("Download PNG")[1] != whole
    assert session.click("Reset zoom").download("Download PNG")[1] == whole


def test_downloads_match_command_line_and_name_units(server, create_session, command):
    expected = command.read_table("forecast", "--method", "drift", "--units", "yoy")
    session = create_session().open_url(f"{server.url}all?method=drift&units=yoy")
    name, content = session.download("Download all forecasts")
    table = read_csv(content)
    pd.testing.assert_frame_equal(table[expected.columns], expected)
    assert "yoy" in name and table["basis"].str.startswith("Percent change on a year earlier").all()

    session.page.get_by_role("button", name="Series").click()
    names = session.main.locator("tbody td:first-child").all_inner_texts()
    assert len(names) == 51 and names == sorted(names)

    session.click("Utah", "link").wait_for_text("Forecast table")
    table = read_csv(session.download("Download CSV")[1])[expected.columns]
    pd.testing.assert_frame_equal(table, expected[expected["series"] == "UT"].reset_index(drop=True))


def test_report_covers_only_series_shown_and_opens_offline(server, create_session, tmp_path):
    session = create_session().open_url(f"{server.url}all?compare=TX,FL&method=drift")
    name, content = session.download_report("HTML")
    assert name == "logcast-report-texas-florida.html"
    (tmp_path / name).write_bytes(content)
    reader = create_session()
    reader.context.set_offline(True)
    reader.page.goto((tmp_path / name).as_uri())
    assert [chart["title"].split()[0] for chart in reader.charts] == ["House", "Texas", "Florida"]
    assert read_png_size(reader.download("Download PNG", 1)[1]) == (2400, 1350)
    assert not [url for url in reader.requests if url.startswith("http")]

    session.click("Forecast", "link").wait_for_text("Forecast table")
    name, content = session.download_report("PowerPoint")
    titles = " ".join(slide.shapes.title.text for slide in Presentation(io.BytesIO(content)).slides)
    assert name == "logcast-report-california.pptx" and "California" in titles and "Texas" not in titles


@pytest.mark.pmdarima
def test_pmdarima_is_compared_on_request(server, create_session):
    session = create_session().open_url(f"{server.url}comparison?data=nile&start=1940")
    session.page.get_by_text("Ask pmdarima").click()
    session.main.get_by_role("cell", name="pmdarima").wait_for()
    assert "pmdarima=true" in session.page.url


def test_chart_moves_to_a_new_figure_while_the_stale_one_remains(server, create_session):
    page = create_session().open_url(f"{server.url}?method=drift").page
    page.locator("figure[data-chart]").first.evaluate(
        "(figure) => { setTimeout(() => figure.after(Object.assign(figure.cloneNode(), {id: 'moved'}))); }"
    )
    page.locator("#moved .lc-plot").wait_for()
    assert page.locator(".lc-plot").count() == 1
