import pytest

from core.presentation.export import render_report
from tests.factories import open_analysis

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_scenario_and_pasted_portfolio_on_narrow_screen(server, create_session):
    session = create_session(400).open_url(f"{server.url}scenarios?method=drift&paths=500")
    session.select_option("Scenario", "Replay of 2007").wait_for_text("Of 51 states")
    assert "hypothetical scenario “Replay of 2007”" in session.lead

    weights = session.page.get_by_role("textbox", name="Weights")
    weights.fill("State\tBalance\nCalifornia\t$1,500,000\nTexas\t$500,000")
    weights.blur()
    session.wait_for_text("75.0%")
    plots = session.page.locator(".lc-plot").all_text_contents()
    assert len(plots) == 3
    assert all("Hypothetical" in text for text in plots)
    assert session.main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_html_report_draws_every_chart_offline(create_session, tmp_path):
    analysis = open_analysis(compare=("CA", "TX"), scenario="replay-2007", paths=200)
    (path := tmp_path / "paper.html").write_bytes(render_report(analysis, "html"))
    session = create_session()
    session.page.goto(path.as_uri())
    session.page.wait_for_function("document.querySelectorAll('.js-plotly-plot').length === 6")
    assert not [url for url in session.requests if url.startswith("http")]
