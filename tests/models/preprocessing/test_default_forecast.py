"""The default forecast of generated series with shocks and bounds, whose expected values are known."""

from dataclasses import replace

import numpy as np
import pytest

from core.base.distributions import MEDIAN_INDEX
from tests.models.preprocessing.generators import (
    build_daily,
    build_monthly,
    compute_default_forecast,
    get_quantiles,
    simulate_monthly,
    simulate_season,
)

SEEDS = range(6)


def compute_quantiles(values, **settings):
    """Return shape (12, 7)."""
    return get_quantiles(compute_default_forecast(build_monthly(values), **settings))


def add_collapse(rng, values, expected):
    start, duration = rng.integers(20, len(values) - 36), rng.integers(10, 24)
    values[start : start + duration] *= np.r_[0.55, 0.02, 0.02, np.linspace(0.05, 1, duration - 3)]


def add_recent_spike(rng, values, expected):
    values[-rng.integers(2, 13)] *= rng.uniform(2, 5)


def add_level_shift(rng, values, expected):
    start, factor = len(values) - rng.integers(12, 40), rng.choice([0.5, 1.8])
    values[start:] *= factor
    expected[start:] *= factor


def add_zeros(rng, values, expected):
    values[rng.choice(len(values), 5, replace=False)] = 0


@pytest.mark.slow
@pytest.mark.parametrize("add_shock", [add_collapse, add_recent_spike, add_level_shift, add_zeros])
def test_past_shock_moves_neither_median_nor_interval(add_shock):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        values, expected = simulate_monthly(rng, rng.integers(60, 100))
        add_shock(rng, values, expected)
        ratios = compute_quantiles(values) / expected[-12:, None]
        assert np.abs(np.log(ratios[:, MEDIAN_INDEX])).max() < 0.12
        assert ratios.min() > 0.7 and ratios.max() < 1.4


def test_recent_level_shift_keeps_the_season_and_may_reverse():
    for seed in SEEDS:
        values, expected = simulate_monthly(np.random.default_rng(seed), 60)
        values[-5:] *= 0.5
        ratios = compute_quantiles(values) / expected[-12:, None]
        assert ratios[:, MEDIAN_INDEX] == pytest.approx(0.5, rel=0.12)
        assert ratios[:, -1].min() > 0.85


def test_final_spike_is_left_out_of_the_median_but_not_the_interval():
    for seed in SEEDS:
        values, expected = simulate_monthly(np.random.default_rng(seed), 60)
        values[-1] *= 0.3
        ratios = compute_quantiles(values) / expected[-12:, None]
        assert ratios[:, MEDIAN_INDEX] == pytest.approx(1, rel=0.12)
        assert ratios[:, 0].max() < 0.4


def test_ongoing_collapse_recovers_gradually():
    values, expected = simulate_monthly(np.random.default_rng(0), 72)
    values[-10:] *= np.linspace(0.05, 0.5, 10)
    ratios = compute_quantiles(values) / expected[-12:, None]
    assert 0.45 < ratios[0, MEDIAN_INDEX] < 0.6 and 0.75 < ratios[-1, MEDIAN_INDEX] < 0.95
    assert ratios[-1, 0] < 0.55 and ratios[0, -1] > 0.9


@pytest.mark.parametrize("method", ["blend", "calibrated", "arima", "ets", "theta", "seasonal-naive"])
def test_excluded_final_periods_do_not_move_the_forecast(method):
    values, expected = simulate_monthly(np.random.default_rng(1), 84)
    values[-3:] *= 0.2
    quantiles = compute_quantiles(values, method=method, exclude=(("2021-10", "2021-12"),))
    assert quantiles[:, MEDIAN_INDEX] == pytest.approx(expected[-12:], rel=0.15)


def test_removed_shock_widens_only_the_tails():
    values, _ = simulate_monthly(np.random.default_rng(2), 72)
    values[30] *= 4
    detected = compute_quantiles(values, method="arima", outliers="auto")
    excluded = compute_quantiles(values, method="arima", exclude=(("2017-07", "2017-07"),))
    assert detected[:, 1:-1] == pytest.approx(excluded[:, 1:-1])
    assert (detected[:, 0] < excluded[:, 0]).all() and (detected[:, -1] > excluded[:, -1]).all()


def test_noisy_compound_growth_continues():
    expected, ratios = 100 * 1.04 ** np.arange(48), []
    for seed in SEEDS:
        values = expected[:36] * np.exp(np.random.default_rng(seed).normal(0, 0.07, 36))
        ratios.append(compute_quantiles(values)[-1, MEDIAN_INDEX] / expected[-1])
    assert np.mean(ratios) == pytest.approx(1, abs=0.07)


def test_percentage_stays_within_its_bounds():
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        values = np.minimum(100, rng.normal(np.linspace(72, 87, 60), 2) + 12 * simulate_season(rng, 60, 12))
        forecast = compute_default_forecast(replace(build_monthly(values), is_percentage=True), 24)
        assert get_quantiles(forecast).max() == forecast.paths.max() == 100
        assert forecast.table.mean.max() <= 100


def test_declining_counts_stay_non_negative():
    for seed in SEEDS:
        values = np.random.default_rng(seed).poisson(np.linspace(40, 0.5, 36))
        forecast = compute_default_forecast(build_monthly(values), 24)
        assert min(get_quantiles(forecast).min(), forecast.table.mean.min(), forecast.paths.min()) >= 0


@pytest.mark.parametrize("method", ["blend", "arima", "drift"])
def test_explicit_bounds_hold_and_warn_about_data_outside(method):
    values = np.random.default_rng(3).normal(np.linspace(10, 48, 40), 1)
    forecast = compute_default_forecast(build_monthly(values), 24, method=method, bounds=(20.0, 50.0))
    assert get_quantiles(forecast).max() == forecast.paths.max() == 50 >= forecast.table.mean.max()
    assert any("bounds of 20 to 50" in warning for warning in forecast.warnings)


def test_yearly_step_in_daily_data_is_forecast_on_time():
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        series = build_daily(np.ones(365 * rng.integers(2, 5) + 299 + 30))
        is_high = series.dates.astype("M8[M]").astype(int) % 12 >= 10
        expected = 1000 * np.where(is_high, 2, 1) * np.where(np.arange(len(is_high)) % 7 > 4, 0.7, 1)
        forecast = compute_default_forecast(build_daily(rng.normal(expected, 0.05 * expected)[:-30]), 30)
        errors = np.abs(np.log(forecast.table.median / expected[-30:]))
        assert errors[9:].max() < 0.15 and errors.mean() < 0.08
