"""The URL describes the view, and a copied link or a report carries what the user last entered."""

import io
from urllib.parse import parse_qsl, urlsplit

import pytest
from openpyxl import load_workbook

from tests.browser.driver import Server
from tests.factories import build_series, format_tidy_csv, simulate_arima

pytestmark = pytest.mark.browser

QUICK_QUERY = "start=2015&method=arima"


def parse_query(url):
    return dict(parse_qsl(urlsplit(url).query))


def test_copied_link_pins_inputs_and_reproduces_view_on_another_server(server, create_session, home):
    sender = create_session().open_url(f"{server.url}?series=Ohio&start=2015&asof=2024Q2&units=yoy&seed=7")
    link = sender.copy_link()
    assert "only on this computer" in sender.page.locator(".lc-toast").inner_text()
    pinned = {"method": "blend", "vintage": "2026Q2", "indicators_vintage": "2026-09"}
    assert pinned.items() <= parse_query(link).items()
    with Server(home) as other_server:
        recipient = create_session().open_url(link.replace(server.url, other_server.url))
        assert (recipient.lead, recipient.charts) == (sender.lead, sender.charts)


def test_typed_horizon_reaches_link_and_report_without_enter(server, create_session):
    session = create_session().open_url(f"{server.url}?{QUICK_QUERY}")
    horizon = session.page.get_by_role("spinbutton", name="Horizon")
    horizon.fill("20")
    assert parse_query(session.copy_link())["horizon"] == "20"

    horizon.fill("7")
    workbook = load_workbook(io.BytesIO(session.download_report("Excel")[1]))
    text = " ".join(str(cell) for sheet in workbook for row in sheet.values for cell in row)
    assert "to 2028 Q1" in text and "2031" not in text

    horizon.fill("3")
    assert len(session.download("Download CSV")[1].splitlines()) == 1 + 3


def test_adopted_constant_is_visible_and_is_reset_with_order(server, create_session):
    session = create_session().open_url(f"{server.url}model?series=WA&method=arima")
    automatic_lead = session.lead
    session.page.get_by_text("The models tried").click()
    adopt_link = session.main.locator('a[href*="constant=true"]', has_text="Adopt").first
    adoption_url = adopt_link.evaluate("(link) => link.href")
    adopt_link.click()
    session.wait_for_text("Constant: With mean or drift")

    session.enter_text("Order", "")
    assert parse_query(session.page.url).keys() == {"series", "method"}
    assert session.lead == automatic_lead

    session.open_url(adoption_url).enter_text("Order", "ARIMA(0,1,1)(0,1,1)")
    assert "constant" not in parse_query(session.page.url)
    assert "ARIMA(0,1,1)(0,1,1)[4]" in session.lead


def test_back_and_forward_restore_picks_and_pages(server, create_session):
    session = create_session().open_url(f"{server.url}?{QUICK_QUERY}")
    leads = [session.lead, session.select_option("State", "Texas").lead, session.click("Model", "link").lead]
    assert len(set(leads)) == 3
    for lead, state in [(leads[1], "Texas"), (leads[0], "California")]:
        session.page.go_back()
        session.wait_for_text(lead)
        assert session.page.get_by_role("combobox", name="State").input_value() == state
    for lead in leads[1:]:
        session.page.go_forward()
        session.wait_for_text(lead)


def test_widgets_write_url_and_survive_reload(server, create_session):
    session = create_session().open_url(f"{server.url}?start=2012&method=drift")
    session.click("ARIMA", "radio").click("Year on year", "radio")
    session.page.get_by_text("Period and release").click()
    session.enter_text("As of", "Q3 2019")
    expected = {"start": "2012", "method": "arima", "units": "yoy", "asof": "Q3 2019"}
    assert parse_query(session.page.url) == expected
    charts = session.charts
    assert "ARIMA forecast from 2019 Q3" in charts[0]["subtitle"]
    session.page.reload()
    assert session.wait_until_idle().charts == charts
    assert session.page.get_by_role("radio", name="Year on year").is_checked()


def test_link_clicked_after_typing_carries_typed_value(server, create_session):
    session = create_session().open_url(f"{server.url}?{QUICK_QUERY}")
    session.page.get_by_role("spinbutton", name="Horizon").fill("5")
    session.click("Model", "link").wait_for_text("Coefficients")
    assert parse_query(session.page.url)["horizon"] == "5"


def test_dropdown_shows_long_names_in_full(server, create_session):
    names = [f"{kind} of single-family homes in the Dallas area, {part}" for kind, part in ("Aa", "Ab", "Bb")]
    (server.home / "datasets").mkdir(exist_ok=True)
    content = format_tidy_csv([build_series(simulate_arima(0, 20), name) for name in names])
    (server.home / "datasets" / "names.csv").write_bytes(content)
    session = create_session().open_url(f"{server.url}?data=names.csv&method=drift")
    session.open_dropdown("Series")
    option = session.page.get_by_role("option", name=names[1])
    assert option.evaluate("(option) => option.firstChild.scrollWidth <= option.clientWidth")


def test_tile_opens_its_state(server, create_session):
    session = create_session().open_url(f"{server.url}all?horizon=8&method=drift")
    box = session.page.locator(".bartext", has_text="TX").bounding_box()
    session.page.mouse.move(box["x"], box["y"])
    session.page.mouse.click(box["x"] + 5, box["y"] + 5, delay=100)
    session.wait_for_text("Texas house prices: the median")
    assert parse_query(session.page.url) == {"series": "TX", "horizon": "8", "method": "drift"}


def test_worked_examples_open_from_sidebar(server, create_session):
    session = create_session().open_url(f"{server.url}data?series=tx")
    session.click("California as of 2019 Q3", "link").wait_for_text("What happened:")
    assert parse_query(session.page.url) == {"series": "CA", "asof": "2019Q3", "method": "arima"}
    assert session.charts[0]["footnote"].startswith("ARIMA(2,1,1)(2,0,0)[4] on logs")
    session.click("Chicago's daily crimes: stationary?", "link").wait_for_text("Chicago reported crimes")
    assert parse_query(session.page.url) == {"data": "chicago-example", "transform": "none"}


def test_edited_future_value_changes_forecast_and_is_kept_in_link(server, create_session):
    rows = [
        f"{1980 + index},{200 - 5 * price + index % 3 if index < 40 else ''},{price}"
        for index, price in enumerate(10 + index * 7 % 11 for index in range(43))
    ]
    (server.home / "datasets").mkdir(exist_ok=True)
    (server.home / "datasets" / "sales.csv").write_text("\n".join(["year,sales,price", *rows]))
    session = create_session().open_url(f"{server.url}?data=sales.csv&regressors=price&method=arima")
    before = session.charts[0]["csv"]
    editor = session.page.get_by_test_id("stDataFrame")
    editor.scroll_into_view_if_needed()
    box = editor.bounding_box()
    session.page.mouse.dblclick(box["x"] + box["width"] - 20, box["y"] + 50, delay=50)
    cell = session.page.locator("#portal input")
    cell.fill("30")
    cell.press("Enter")
    session.wait_for_text("Future values: price:2020=30")
    assert session.charts[0]["csv"] != before
    assert parse_query(session.copy_link())["future"] == "price:2020=30"
