"""The local ensemble on generated series whose continuation is known."""

from dataclasses import replace

import numpy as np
import pytest

from core.base.frequency import Frequency
from core.base.transforms import IDENTITY, LOG
from core.models.ensemble import MEMBER_NAMES, LocalEnsemble
from core.models.options import ModelOptions
from core.models.preprocessing import Preprocessing
from tests.factories import build_series, simulate_arima

SEEDS = range(40)


def predict(y, horizon, frequency=Frequency.MONTHLY, regressors=None, **options):
    ensemble = LocalEnsemble.from_options(ModelOptions(**options))
    return ensemble.predict_series(build_series(y, frequency=frequency), regressors or {}, horizon)


def predict_quantiles(y, horizon, **options):
    """Return shape (horizon, 7)."""
    return predict(y, horizon, **options).distribution.compute_quantiles()[0]


def simulate_seasonal(seed, length, period=12):
    rng = np.random.default_rng(seed)
    logs = rng.normal(0.002, 0.02, length).cumsum() + rng.normal(0, 0.03, length)
    return 100 * np.exp(logs + np.resize(rng.normal(0, 0.15, period), length))


def test_straight_line_is_not_forecast_as_exponential_growth():
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        length = rng.integers(24, 120)
        line = rng.uniform(1, 50) * (np.arange(length + 400) + rng.uniform(3, 20))
        noise = 0.02 * line[:length] if seed % 2 else (line[1] - line[0]) / 2
        quantiles = predict_quantiles(rng.normal(line[:length], noise), 400)
        assert quantiles[11, 3] == pytest.approx(line[length + 11], rel=0.12), seed
        assert quantiles[11, -1] < 1.5 * line[length + 11], seed
        assert quantiles[-1, 3] == pytest.approx(line[-1], rel=0.5), seed


def test_decline_toward_zero_stays_positive_and_small():
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        y = rng.normal(np.linspace(100, rng.uniform(2, 10), rng.integers(12, 80)), 0.5)
        distribution = predict(y, 400).distribution
        quantiles = distribution.compute_quantiles()[0]
        assert quantiles.min() >= 0 and quantiles[11, 3] < y[-1], seed
        assert max(quantiles.max(), distribution.compute_mean().max()) < 50, seed


def test_clear_exponential_growth_continues():
    for seed in SEEDS:
        curve = 100 * 1.05 ** np.arange(72)
        y = curve[:60] * np.random.default_rng(seed).lognormal(0, 0.01, 60)
        assert predict_quantiles(y, 12)[-1, 3] == pytest.approx(curve[-1], rel=0.05), seed


def test_two_years_of_months_keep_a_december_peak():
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        pattern = np.append(rng.normal(1000, 80, 11), rng.uniform(1500, 3000))
        expected = np.tile(pattern, 3) * (1 + rng.uniform(-0.005, 0.01) * np.arange(36))
        median = predict_quantiles(expected[:24] * rng.lognormal(0, 0.04, 24), 12)[:, 3]
        np.testing.assert_allclose(median, expected[24:], rtol=0.17, err_msg=f"seed {seed}")


@pytest.mark.parametrize(
    "pattern",
    [
        lambda t, rate: 0 * t,
        lambda t, rate: 0 * t + 70 * rate,
        lambda t, rate: 0 * t - rate,
        lambda t, rate: 1 + rate * t,
        lambda t, rate: 100 - rate * t,
        lambda t, rate: -1 - rate * t,
        lambda t, rate: 100 * (1 + rate) ** t,
        lambda t, rate: 100 * (1 - rate) ** t,
    ],
)
def test_exact_pattern_continues_exactly(pattern):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        values = pattern(np.arange(rng.integers(20, 80), dtype=float), rng.uniform(0.01, 0.2))
        quantiles = predict_quantiles(values[:-12], 12)
        np.testing.assert_allclose(
            quantiles, np.tile(values[-12:, None], 7), rtol=1e-6, err_msg=f"seed {seed}"
        )


@pytest.mark.parametrize("offset", [0, -100])
def test_forecast_is_equivariant_to_scale(offset):
    for seed in range(15):
        y = simulate_seasonal(seed, 20 + 7 * seed) + offset
        expected = predict_quantiles(y, 18)
        for scale in (1e-100, 1e-3, 1e100):
            np.testing.assert_allclose(
                predict_quantiles(y * scale, 18) / scale, expected, rtol=1e-3, atol=0.01
            )


@pytest.mark.parametrize("transform", [None, "log", "boxcox", "none"])
def test_long_horizon_is_finite_and_ordered(transform):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        shocks = rng.standard_t(2, rng.integers(8, 60)).clip(-10, 10) * rng.choice([0.01, 0.3])
        y = np.exp((shocks.cumsum() if seed % 2 else shocks).cumsum().clip(-30, 30))
        distribution = predict(y, 400, preprocessing=Preprocessing(transform)).distribution
        quantiles = distribution.compute_quantiles()
        assert np.isfinite(quantiles).all() and np.isfinite(distribution.compute_mean()).all(), seed
        assert (np.diff(quantiles) >= 0).all(), seed


@pytest.mark.parametrize(("frequency", "length"), [(Frequency.QUARTERLY, 40), (Frequency.MONTHLY, 100)])
def test_intervals_have_nominal_coverage(frequency, length):
    is_covered = []
    for seed in range(150):
        y = simulate_seasonal(seed, length + 8, frequency.period)
        quantiles = predict_quantiles(y[:length], 8, frequency=frequency)
        is_covered.append((y[length:] > quantiles[:, :2].T) & (y[length:] < quantiles[:, :-3:-1].T))
    coverage95, coverage80 = np.mean(is_covered, axis=(0, 2))
    assert 0.92 < coverage95 < 0.99 and 0.75 < coverage80 < 0.9


def test_median_is_the_weighted_mean_of_the_members_on_the_modeled_scale():
    forecast = predict(simulate_seasonal(0, 700), 24)
    details = forecast.details[0]
    assert tuple(member.name for member in details.members) == MEMBER_NAMES
    np.testing.assert_allclose(sum(member.weights for member in details.members), 1)
    location = sum(member.weights * np.log(member.median) for member in details.members)
    np.testing.assert_allclose(forecast.distribution.location[0], location)
    assert len(details.residuals) == 700 and np.nanstd(details.residuals) == pytest.approx(0.04, rel=0.2)


@pytest.mark.parametrize(("transform", "expected"), [("log", LOG), ("none", IDENTITY)])
def test_transform_and_order_are_respected(transform, expected):
    y = simulate_arima(0, 60)
    forecast = predict(y, 4, order=(0, 1, 0), preprocessing=Preprocessing(transform))
    assert forecast.distribution.transforms == (expected,)
    np.testing.assert_allclose(forecast.details[0].members[0].median, y[-1])


def test_failed_member_is_left_out_with_a_warning():
    details = predict(simulate_arima(0, 9), 4, order=(5, 1, 5)).details[0]
    assert [member.name for member in details.members] == ["ETS", "Theta"]
    assert "ARIMA is left out" in details.warnings[-1]


def test_future_regressor_values_move_the_forecast():
    rng = np.random.default_rng(0)
    promotion = 1.0 * (rng.random(92) < 0.3)
    expected = 100 + 40 * promotion
    regressors = {"promotion": replace(build_series(promotion, frequency=Frequency.MONTHLY), key="promotion")}
    median = predict_quantiles(rng.normal(expected[:80], 2), 12, regressors=regressors)[:, 3]
    np.testing.assert_allclose(median, expected[80:], rtol=0.03)
