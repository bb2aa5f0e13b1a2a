"""The Theta method against statsmodels."""

import numpy as np
import pytest
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.holtwinters import SimpleExpSmoothing

from core.models.options import ModelOptions
from core.models.preprocessing import Preprocessing
from core.models.registry import MODELS
from tests.factories import build_series


def forecast_theta(y, period, horizon):
    options = ModelOptions(Preprocessing(period=period))
    return MODELS["theta"].build_forecaster(options).predict_series(build_series(y), {}, horizon)


def simulate_smoothing(seed, length, drift):
    """Simple exponential smoothing with alpha 0.6, a drift and unit shocks."""
    shocks = np.random.default_rng(seed).normal(size=length)
    return 500 + np.cumsum(drift + 0.6 * shocks) + 0.4 * shocks


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("period", [1, 4])
def test_median_matches_statsmodels_at_the_estimated_theta(seed, period):
    season = 1 + 0.2 * np.cos(np.arange(200) * 2 * np.pi / period) * (period > 1)
    y = simulate_smoothing(seed, 200, drift=0.15) * season
    median = forecast_theta(y, period, 12).distribution.compute_median()[0]
    reference = ThetaModel(y, period=period, deseasonalize=period > 1, use_test=False).fit()
    drift = (median[4] - median[0]) / season[0] / 4
    weight = drift / reference.params["b0"]
    assert 0 <= weight <= 1.01
    expected = reference.forecast(12, theta=1 / (1 - min(weight, 0.999999)))
    np.testing.assert_allclose(median, expected, atol=0.3 if period == 1 else 1.0)


def test_smoothing_and_variance_match_statsmodels_without_a_trend():
    half = simulate_smoothing(0, 100, drift=0)
    y = np.append(half, half[::-1])  # symmetric, so the linear trend has slope 0
    distribution = forecast_theta(y, 1, 6).distribution
    reference = SimpleExpSmoothing(y, initialization_method="estimated").fit()
    np.testing.assert_allclose(distribution.compute_median()[0], reference.forecast(6), atol=0.01)
    variance = reference.sse / (len(y) - 4) * (1 + np.arange(6) * reference.params["smoothing_level"] ** 2)
    np.testing.assert_allclose(distribution.scale[0], np.sqrt(variance), rtol=0.01)


def test_straight_line_with_missing_values_continues():
    y = 10 + 3 * np.arange(30.0)
    y[[4, 5, 20]] = np.nan
    median = forecast_theta(y, 1, 5).distribution.compute_median()[0]
    np.testing.assert_allclose(median, 10 + 3 * np.arange(30, 35))
