"""Calendar effects of daily and weekly data."""

from dataclasses import replace

import holidays
import numpy as np
import pytest

from core.base.errors import LogcastError
from core.base.frequency import Frequency
from core.models.preprocessing import Preprocessing
from tests.factories import build_series
from tests.models.preprocessing.generators import (
    AUTOMATIC,
    build_daily,
    build_monthly,
    compute_default_forecast,
    get_quantiles,
    simulate_daily,
)

DATES = build_daily(np.ones(1461 + 365)).dates
THANKSGIVING = np.array(
    holidays.country_holidays("US", years=range(2018, 2023)).get_named("Thanksgiving"), "M8[D]"
)


def test_components_recover_the_simulated_effects():
    values, expected = simulate_daily(np.random.default_rng(0), 1461)
    weekday = -0.3 * (np.arange(len(DATES)) % 7 > 4)
    effects = {
        "holidays": -0.5 * np.isin(DATES, THANKSGIVING)
        + 0.6 * np.isin(DATES - np.timedelta64(1, "D"), THANKSGIVING),
        "day of month": 0.2 * (DATES.astype("M8[M]") == DATES),
    }
    series = build_daily(values * np.exp(sum(effects.values()))[:1461])
    details = compute_default_forecast(series, 365, holidays="us").details
    assert not details.outliers
    for name, effect in {**effects, "weekday": weekday, "year": np.log(expected) - weekday}.items():
        errors = details.components[name] - effect
        assert np.abs(errors - errors.mean()).max() < 0.1, name
    total = np.log(expected) + sum(effects.values())
    assert np.abs(sum(details.components.values()) - total).mean() < 0.015


def test_random_walks_rarely_get_calendar_terms():
    rng = np.random.default_rng(1)
    walks = np.exp(rng.normal(0, 0.01, (40, 1200)).cumsum(axis=1))
    components = [AUTOMATIC.prepare_series(build_daily(walk), {}, 1).details.components for walk in walks]
    assert np.mean([list(item) != ["trend"] for item in components]) <= 0.15


def test_weekly_data_gets_a_yearly_season_and_a_moving_holiday():
    rng = np.random.default_rng(2)
    germany = holidays.country_holidays("DE", years=range(2015, 2022), language="en_US")
    easter = np.array(germany.get_named("Good Friday"), "M8[D]")
    dates = Frequency.WEEKLY.shift(np.datetime64("2015-01-05"), np.arange(364))
    expected = 0.2 * np.cos(dates.astype(int) * 2 * np.pi / 365.25)
    expected[dates.searchsorted(easter, "right") - 1] += 0.4
    series = build_series(
        np.exp(rng.normal(expected, 0.03))[:312], frequency=Frequency.WEEKLY, first="2015-01-05"
    )
    forecast = compute_default_forecast(series, 52, holidays="DE")
    assert np.log(forecast.table.median) == pytest.approx(expected[312:], abs=0.1)


def test_days_that_are_always_zero_are_forecast_as_zero():
    values, _ = simulate_daily(np.random.default_rng(3), 1461)
    is_closed = (np.arange(len(DATES)) % 7 == 6) | np.char.endswith(DATES.astype(str), "12-25")
    is_closed |= np.isin(DATES, THANKSGIVING)
    forecast = compute_default_forecast(build_daily(values * ~is_closed[:1461]), 365, holidays="US")
    assert not forecast.details.outliers
    assert np.array_equal(get_quantiles(forecast)[:, -1] == 0, is_closed[1461:])


def test_other_methods_use_calendar_terms_only_with_holidays():
    series = build_daily(simulate_daily(np.random.default_rng(4), 800)[0])
    assert not Preprocessing().prepare_series(series, {}, 7).details.components
    assert "year" in Preprocessing(holidays="GB").prepare_series(series, {}, 7).details.components


def test_long_history_is_cut_but_details_stay_aligned():
    details = compute_default_forecast(build_daily(simulate_daily(np.random.default_rng(5), 3500)[0])).details
    assert len(details.residuals) == 3500
    assert {len(component) for component in details.components.values()} == {3512}
    assert np.isnan(details.components["trend"]).sum() == 3500 - 8 * 365


@pytest.mark.parametrize(
    ("build", "country", "message"),
    [
        (build_daily, "Narnia", "'Narnia'.*ISO 3166"),
        (build_daily, "MON", "ISO 3166"),
        (build_daily, "DE-XX", "DE-BY"),
        (build_monthly, "US", "daily or weekly data, and s is monthly"),
    ],
)
def test_invalid_holidays_error_says_what_is_valid(build, country, message):
    with pytest.raises(LogcastError, match=message):
        replace(AUTOMATIC, holidays=country).prepare_series(build(np.arange(1, 60)), {}, 1)


def test_holidays_on_a_short_series_warn():
    data = replace(AUTOMATIC, holidays="US").prepare_series(build_daily(np.arange(1, 20)), {}, 1)
    assert "Holidays are ignored" in data.details.warnings[0]


def test_peak_week_keeps_its_height_without_holidays():
    rng = np.random.default_rng(6)
    for start in range(7):
        first = str(np.datetime64("2015-01-01") + np.timedelta64(start, "D"))
        dates = Frequency.WEEKLY.shift(np.datetime64(first), np.arange(260))
        expected = np.zeros(260)
        expected[
            dates.searchsorted(np.array([f"{year}-12-20" for year in range(2015, 2020)], "M8[D]"), "right")
            - 1
        ] = 0.8
        series = build_series(
            np.exp(rng.normal(expected, 0.04))[:208], frequency=Frequency.WEEKLY, first=first
        )
        data = AUTOMATIC.prepare_series(series, {}, 52)
        assert not data.details.outliers
        forecast = data.future_effects + np.nanmean(data.values)
        assert np.sort(forecast) == pytest.approx(np.sort(expected[208:]), abs=0.15)
        assert abs(forecast.argmax() - expected[208:].argmax()) <= 1  # four years do not fix the exact date
