"""Every page under Streamlit's AppTest: each method, a past `asof`, uploads and degenerate data."""

import html
import json
import re

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core.base.frequency import Frequency
from core.datasets import uploads
from core.io.reader import ReadOptions
from core.models.registry import MODELS
from core.service import jobs
from pages.shared import components, job_progress
from pages.shared.layout import PAGE_TITLES
from tests.browser.driver import ROOT
from tests.factories import build_panel_series, build_series, format_tidy_csv, simulate_arima

pytestmark = pytest.mark.slow

NOISE = np.random.default_rng(0).normal(size=200)
DEGENERATE_FILES = {
    "shortest": [build_series(simulate_arima(0, 8))],
    "zeros": [build_series(np.zeros(30))],
    "line": [build_series(np.arange(30) - 10)],
    "spike": [build_series(np.eye(30)[12], frequency=Frequency.WEEKLY)],
    "missing": [build_series(np.where(np.arange(40) % 3 == 1, np.nan, simulate_arima(0, 40)))],
    "huge": [build_series(1e200 * simulate_arima(0, 30), frequency=Frequency.YEARLY)],
    "tiny": [build_series(1e-200 * NOISE[:30], frequency=Frequency.DAILY)],
    "ragged": [
        *build_panel_series(2, 30),
        build_series([1, 2], "short"),
        build_series(NOISE[:20], "signed", first="1999-01-01"),
    ],
}


class PageRunner:
    def __init__(self):
        self.app = AppTest.from_file(ROOT / "pages/_shell.py", default_timeout=600)

    def open_page(self, page="", **query):
        self.app.switch_page(f"{page or 'forecast'}.py")
        self.app.query_params.clear()
        self.app.query_params.update(query)
        self.app.run()
        assert not self.app.exception, (page, self.app.exception[0].stack_trace)
        return self

    @property
    def html(self):
        return "".join(element.proto.body for element in self.app.main.get("html"))

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]*>", " ", self.html))

    @property
    def charts(self):
        return [json.loads(html.unescape(text)) for text in re.findall('data-chart="([^"]*)"', self.html)]

    def assert_complete(self):
        assert 'class="lc-lead"' in self.html and "lc-error" not in self.html, self.text
        assert not re.search(r"\b(nan|inf|None)\b", self.text), self.text


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.setattr(job_progress, "WAIT_SECONDS", 400)  # AppTest does not poll pending jobs
    for name in ("POLL_TIMEOUT_SECONDS", "IDLE_TIMEOUT_SECONDS"):
        monkeypatch.setattr(jobs, name, 400)
    components._register_component.cache_clear()  # each AppTest has its own component registry
    return PageRunner()


def save_upload(all_series):
    return uploads.save_upload("sales.csv", format_tidy_csv(all_series), ReadOptions())


@pytest.mark.parametrize("method", MODELS)
def test_every_page_shows_upload_with_past_asof(runner, method):
    query = {"data": save_upload(build_panel_series(3, 48)), "asof": "2000Q4", "horizon": "4"}
    for page in PAGE_TITLES:
        runner.open_page(page, method=method, **query).assert_complete()
        assert runner.charts or page == "scenarios"
        if page == "":
            assert f"{MODELS[method].label} forecast from 2000 Q4" in runner.charts[0]["subtitle"]
        if page in ("", "comparison"):
            assert "What happened" in runner.text


@pytest.mark.parametrize("method", MODELS)
def test_scenario_is_labeled_hypothetical_in_every_chart(runner, method):
    query = {"start": "2019", "asof": "2024Q2", "horizon": "4", "paths": "200", "method": method}
    for page in ("scenarios", "", "all"):
        runner.open_page(page, scenario="replay-2007", **query).assert_complete()
        assert runner.charts and all("Hypothetical" in chart["subtitle"] for chart in runner.charts)


@pytest.mark.parametrize("name", DEGENERATE_FILES)
def test_every_page_shows_result_or_error_for_degenerate_data(runner, name):
    data = save_upload(DEGENERATE_FILES[name])
    for page in PAGE_TITLES:
        runner.open_page(page, data=data, horizon="5", paths="100")
        assert 'class="lc-lead"' in runner.html or "lc-error" in runner.html, page
        assert not re.search(r"\b(nan|inf|None)\b", runner.text), runner.text


@pytest.mark.parametrize(
    ("query", "expected_texts", "chart_count"),
    [
        ({"horizon": "9999", "color": "red"}, ["Horizon: “9999”", "“color” is not a setting", "Dismiss"], 1),
        ({"horizon": ["4", "8"]}, ["several values for Horizon", "to 2028 Q2"], 1),
        ({"series": "Texs"}, ["“Texs”", "Texas", "Show the first series"], 0),
        ({"asof": "1991Q4"}, ["4 observations", "Reset the settings"], 0),
        ({"vintage": "1999Q1"}, ["no release", "Show the newest release"], 0),
    ],
)
def test_invalid_parameter_is_named_with_next_step(runner, query, expected_texts, chart_count):
    runner.open_page(method="drift", **query)
    assert all(text in runner.text for text in expected_texts), runner.text
    assert len(runner.charts) == chart_count


def test_repeated_list_parameter_keeps_every_value(runner):
    runner.open_page("all", method="drift", compare=["TX", "FL"])
    names = [trace["name"] for trace in runner.charts[-1]["subplots"][0]["traces"]]
    assert names == ["United States", "Texas", "Florida"]


def test_outlier_is_listed_once_and_can_be_kept(runner):
    values = 100 + NOISE[:60]
    values[50] = 160
    data = save_upload([build_series(values)])
    runner.open_page(data=data)
    assert runner.text.count("2002 Q3") == 1 and "Spike in 2002 Q3" in runner.text
    keep = re.search('keep=([^"&]*)[^>]*>Keep it', runner.html)[1]
    runner.open_page(data=data, keep=keep)
    assert "Spike" not in runner.text and "Kept outliers" in runner.text


@pytest.mark.parametrize(
    ("regular_count", "expected"), [(0, "All 2 series are intermittent"), (2, "leaves out 2 intermittent")]
)
def test_overview_gives_totals_for_intermittent_series(runner, regular_count, expected):
    intermittent = [build_series(np.tile([0, 0, 0, 0, 0, 0, size], 8), f"part {size}") for size in (7, 14)]
    runner.open_page("all", data=save_upload(intermittent + build_panel_series(regular_count, 56)))
    runner.assert_complete()
    assert expected in runner.text and "Intermittent demand: mean total" in runner.text
    assert re.search(r"part 14\s+2\d\.\d\s+–", runner.text), runner.text  # 12 quarters at 2 a quarter


def test_columns_with_future_values_are_offered_as_regressors(runner):
    price = build_series(10 + NOISE[:44], "price")
    data = save_upload([build_series(100 - 3 * price.values[:40] + NOISE[100:140], "sales"), price])
    runner.open_page(data=data, series="sales", method="arima")
    assert re.search('regressors=price"[^>]*>Use them as regressors', runner.html)
    runner.open_page(data=data, series="sales", method="arima", regressors="price")
    assert "Use them" not in runner.text and "Regressors: price." in runner.charts[0]["footnote"]


def test_comparison_of_portfolio_has_no_arima_sections(runner):
    data = save_upload(build_panel_series(2, 30))
    runner.open_page("comparison", data=data, weights="s0:2,s1:1", series="Portfolio", paths="100")
    runner.assert_complete()
    assert len(runner.charts) == 1 and "Other ARIMA models" not in runner.text


def test_model_page_of_portfolio_links_to_holdings(runner):
    runner.open_page("model", method="drift", weights="AZ:2,OH:1", series="Portfolio", paths="100")
    runner.assert_complete()
    assert re.search("series=OH[^>]*>Ohio", runner.html) and "AICc" not in runner.text
