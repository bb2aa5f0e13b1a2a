from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest

from core.base.frequency import Frequency
from core.service.figures import compute_annual, compute_key_figures, compute_risk
from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_series, open_analysis, simulate_arima

DECEMBER_PEAK = np.array([1] * 11 + [2])


def forecast_values(values, frequency=Frequency.QUARTERLY, method="drift", **settings):
    return compute_forecast(
        build_analysis(build_series(values, frequency=frequency), method=method, **settings)
    )


@pytest.mark.parametrize("horizon", [1, 5, 12, 18])
@pytest.mark.parametrize("offset", [0, -150])
def test_season_is_neither_growth_nor_fall(horizon, offset):
    values = 100 * np.resize(DECEMBER_PEAK, 72) * np.random.default_rng(0).normal(1, 0.005, 72) + offset
    forecast = forecast_values(values, Frequency.MONTHLY, "seasonal-naive", horizon=horizon)
    figures, risk = compute_key_figures(forecast), compute_risk(forecast, 10)
    for change in (figures.near_change, figures.final_change):
        assert change.median == pytest.approx(0, abs=1e-9)
        assert change.base_date.item().month == change.date.item().month
    assert risk.p_lower == pytest.approx(0.5, abs=0.01)
    if not offset:
        assert risk.p_ever_below_threshold == 0
        assert risk.drawdown_95 < 6


def test_daily_change_compares_same_weekday():
    values = np.resize([10, 10, 10, 10, 10, 20, 30], 70) * np.random.default_rng(0).normal(1, 0.01, 70)
    forecast = forecast_values(values, Frequency.DAILY, "seasonal-naive", horizon=10)
    change = compute_key_figures(forecast).final_change
    assert change.date - change.base_date == np.timedelta64(14, "D")
    assert compute_risk(forecast, 20).p_ever_below_threshold == 0


def test_daily_change_averages_whole_weeks():
    values = np.resize([10, 10, 10, 10, 10, 20, 30], 800) * np.random.default_rng(0).normal(1, 0.01, 800)
    values[-7] = 1  # the base day
    forecast = forecast_values(
        values, Frequency.DAILY, "arima", horizon=365, order=(0, 0, 0, 0, 1, 1), transform="none", paths=200
    )
    change = compute_key_figures(forecast).final_change
    assert (change.date - change.base_date, change.period_count) == (np.timedelta64(371, "D"), 28)
    assert abs(change.median) < 5


def test_intermittent_demand_has_mean_and_total():
    rng = np.random.default_rng(0)
    values = (rng.random(200) < 0.25) * rng.integers(2, 7, 200)
    demand = compute_key_figures(forecast_values(values, Frequency.MONTHLY, "blend")).demand
    assert demand.mean == pytest.approx(1, abs=0.5)
    assert demand.low < demand.total == pytest.approx(12 * demand.mean)
    assert demand.total < demand.high


def test_past_collapse_does_not_hide_season():
    values = (
        100 * (1 + 0.2 * np.sin(np.arange(120) * np.pi / 6)) * np.random.default_rng(0).normal(1, 0.01, 120)
    )
    values[60:75] /= 50
    assert forecast_values(values, Frequency.MONTHLY, "seasonal-naive").season.any()


def test_nonseasonal_change_is_measured_from_origin():
    forecast = forecast_values(100 * 1.02 ** np.arange(40), horizon=6)
    figures = compute_key_figures(forecast)
    assert figures.final_change.base_date == forecast.history.dates[-1]
    assert figures.final_change.median == pytest.approx(100 * (1.02**6 - 1))
    assert figures.final_change.annual_rate == pytest.approx(100 * (1.02**4 - 1))
    assert figures.last_year_change == pytest.approx(100 * (1.02**4 - 1))


def test_risk_matches_normal_probabilities_and_exact_drawdown():
    forecast = forecast_values(simulate_arima(3, 60, ar=(0,)) / 1.005 ** np.arange(60))
    distribution, risk = forecast.forecast.distribution, compute_risk(forecast, 3)
    change = NormalDist(
        distribution.location[0, -1] - np.log(forecast.history.values[-1]), distribution.scale[0, -1]
    )
    assert (risk.p_lower, risk.p_below_threshold) == pytest.approx(
        (change.cdf(0), change.cdf(np.log(0.97))), abs=1e-3
    )
    assert risk.p_below_threshold < risk.p_ever_below_threshold < 2.5 * risk.p_below_threshold

    falling = compute_risk(forecast_values(100 * 0.99 ** np.arange(40)), 10)
    assert falling.drawdown_median == pytest.approx(100 * (1 - 0.99**12))


def test_annual_figures_count_observed_periods():
    values = 100 * 1.02 ** np.arange(48)
    figures = compute_annual(forecast_values(values[:38], horizon=9))  # from 1999 Q3 to 2001 Q3
    assert [figure.year for figure in figures] == [1999] * 3 + [2000] * 3
    growth = 100 * (1.02**4 - 1)
    expected = [growth, growth, values[36:40].sum(), growth, growth, values[40:44].sum()]
    assert [figure.median for figure in figures] == pytest.approx(expected)


def test_annual_figures_of_index_have_no_total_and_match_yearly_growth():
    forecast = compute_forecast(open_analysis(units="yoy"))
    figures = {(figure.year, figure.statistic): figure for figure in compute_annual(forecast)}
    assert {statistic for _, statistic in figures} == {"year_end_change", "average_change"}
    assert figures[2027, "year_end_change"].lo80 == pytest.approx(forecast.table.quantiles["lo80"][5])


def test_annual_figures_omit_partial_base_year():
    series = replace(build_series(simulate_arima(0, 14), frequency=Frequency.MONTHLY, first="2020-06-01"))
    figures = compute_annual(compute_forecast(build_analysis(series, method="drift")))
    assert [figure.statistic for figure in figures] == ["year_end_change", "total"]
