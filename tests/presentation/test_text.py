"""Each sentence is true of the forecast beside it."""

import re

import numpy as np
import pytest

from core.presentation.text import forecast as forecast_text
from core.presentation.text import model as model_text
from core.presentation.text.context import build_option_labels
from core.presentation.text.overview import build_overview_headline
from core.presentation.text.record import describe_refitting
from core.service.diagnostics import check_residuals
from core.service.explanation import compute_arima_growth
from core.service.figures import summarize_forecast
from core.service.fitting import fit_arima
from core.service.forecasts import compute_forecast
from core.service.overview import compute_overview
from tests.factories import build_analysis, build_series, open_analysis


def build_trend_series(growth, key="s"):
    """Return 41 quarters whose end points differ by `growth` in logs a quarter, so the drift is exact."""
    noise = np.pad(np.random.default_rng(0).normal(0, 0.002, 39), 1)
    return build_series(100 * np.exp(growth * np.arange(41) + noise), key)


def build_summary(analysis):
    return forecast_text.build_summary(summarize_forecast(analysis))


def parse_percents(text):
    return [float(number.replace("−", "-")) for number in re.findall(r"([+−]?[\d.]+)%", text)]


@pytest.mark.parametrize(
    ("growth", "expected"), [(0.01, "a rise of 12.7%"), (-0.01, "a fall of 11.3%"), (0, "no change")]
)
def test_headline_states_direction_and_size(growth, expected):
    summary = build_summary(build_analysis(build_trend_series(growth), method="drift"))
    assert f"the median forecast is {expected} from 2000 Q1 to 2003 Q1" in summary


@pytest.mark.parametrize(("sign", "expected"), [(1, "a rise of 12"), (-1, "a fall of 12")])
def test_headline_direction_holds_for_negative_series(sign, expected):
    values = sign * np.arange(41.0) - 100 + np.pad(np.random.default_rng(0).normal(0, 0.2, 39), 1)
    assert expected in build_summary(build_analysis(build_series(values), method="drift"))


def test_overview_headline_counts_rises_and_names_extremes():
    growths = {"up": 0.01, "down": -0.01, "slow": 0.005}
    analysis = build_analysis(
        *map(build_trend_series, growths.values(), growths, strict=True), method="drift"
    )
    headline = build_overview_headline(analysis, compute_overview(analysis))
    assert "2 of 3 series" in headline and "+12.7% for up to −11.3% for down" in headline


@pytest.mark.parametrize("state", ["FL", "NC"])
def test_arima_description_quotes_growth_within_horizon(state):
    analysis = open_analysis(method="arima", series=state)
    median, last = compute_forecast(analysis).table.median, analysis.series.values[-1]
    text = model_text.describe_arima(analysis, fit_arima(analysis), compute_arima_growth(analysis))
    expected = [100 * (median[3] / last - 1), 100 * (median[11] / median[7] - 1)]
    assert parse_percents(text)[-2:] == pytest.approx(expected, abs=0.051)
    assert "flatten" not in text and "settle" not in text


@pytest.mark.parametrize("has_shock", [False, True])
def test_residuals_with_outlier_are_not_called_white_noise(has_shock):
    values = 100 + np.random.default_rng(1).normal(size=80)
    values[40] -= 15 * has_shock
    analysis = build_analysis(build_series(values), method="arima", transform="none")
    text = model_text.describe_residuals(check_residuals(analysis), analysis.series)
    assert ("white noise" in text) != has_shock
    assert bool(re.search(r"outlier, in 2000 Q1: −1\d\.\d standard deviations", text)) == has_shock


def test_correlogram_verdict_is_related_to_selected_order():
    model = fit_arima(open_analysis(method="arima", series="TX"))
    assert f"selects {model.fit.order}" in model_text.relate_to_correlograms(model)


def test_refitting_sentence_reports_fixed_order():
    assert "order is fixed" in describe_refitting(open_analysis(method="arima", order=(0, 1, 1)))
    assert "selected" in describe_refitting(open_analysis(method="arima"))


@pytest.mark.parametrize(
    ("measure", "expected"), [("sa", "seasonally adjusted"), ("nsa", "not seasonally adjusted")]
)
def test_summary_names_seasonal_adjustment(measure, expected):
    assert f"Measure: nominal prices, {expected}." in build_summary(open_analysis(measure=measure))


@pytest.mark.parametrize(
    ("units", "expected"),
    [("level", "149.2 in"), ("yoy", "+4.1% on a year earlier"), ("change", "+8.3% since 1998 Q1")],
)
def test_actual_value_is_in_units_shown(units, expected):
    analysis = build_analysis(
        build_series(100 * np.exp(0.01 * np.arange(41))), method="drift", asof="1998Q1", units=units
    )
    assert f"What happened: {expected}" in forecast_text.describe_actuals(compute_forecast(analysis))


@pytest.mark.parametrize(("horizon", "is_adjusted"), [(6, True), (8, False)])
def test_chance_of_ending_lower_names_seasonal_adjustment(horizon, is_adjusted):
    summary = summarize_forecast(open_analysis(horizon=horizon, paths=100))
    assert ("seasonally adjusted" in forecast_text.build_cards(summary)[2][2]) == is_adjusted
    assert ("lower, seasonally adjusted," in forecast_text.build_summary(summary)) == is_adjusted


def test_summary_names_scenario_once():
    assert build_summary(open_analysis(scenario="replay-2007", paths=100)).count("Replay of 2007") == 1


def test_summary_gives_home_value_in_dollars():
    nominal = open_analysis(paths=100)
    expected = 400_000 * compute_forecast(nominal).table.median[-1] / nominal.series.values[-1]
    assert f"is ${expected:,.0f} (" in build_summary(nominal.with_settings(purchase_price=400_000))


def test_long_option_labels_differ_within_first_30_characters():
    prefix = "Quarterly sales of the northern division by product line"
    labels = build_option_labels({key: f"{prefix} {key}" for key in ("tools", "paint")})
    assert len({label[:30] for label in labels.values()}) == 2


def test_intermittent_summary_leads_with_mean_and_total():
    summary = build_summary(build_analysis(build_series(np.tile([0, 0, 0, 0, 0, 0, 7.0], 12))))
    mean, total = re.search(r"mean forecast is ([\d.]+) a quarter, or ([\d.]+) in total", summary).groups()
    assert float(mean) == pytest.approx(1, abs=0.2) and float(total) == pytest.approx(12 * float(mean), abs=1)
    assert "fall" not in summary and "lower" not in summary
