"""Seasonal adjustment around a drift forecast, on series with a known season."""

import numpy as np
import pytest

from core.models.drift import Drift
from core.models.preprocessing import Preprocessing
from core.models.seasonal_adjustment import SeasonallyAdjusted
from tests.factories import build_series


def predict(y, period, horizon):
    data = Preprocessing("none", period).prepare_series(build_series(y), {}, horizon)
    return SeasonallyAdjusted(Drift()).predict(data, horizon)


@pytest.mark.parametrize("period", [2, 4, 7, 12, 53])
def test_additive_season_on_a_line_is_recovered_exactly(period):
    pattern = np.random.default_rng(period).normal(0, 5, period)
    values = np.resize(pattern, 3 * period + 7) - 20 - np.arange(3 * period + 7)
    np.testing.assert_allclose(predict(values[:-period], period, period).mean, values[-period:])


def test_missing_values_do_not_bias_a_multiplicative_season():
    expected = np.resize([*[100.0] * 11, 300], 72)
    y = expected[:60].copy()
    y[24:47] = np.nan  # ends beside a peak, which linear interpolation would spread over the gap
    np.testing.assert_allclose(predict(y, 12, 12).mean, expected[60:], rtol=0.03)


def test_recent_cycles_weigh_more():
    y = 100 + np.append(np.resize([10.0, -10, 0, 0], 40), np.resize([30.0, -30, 0, 0], 24))
    first, second = predict(y, 4, 2).mean
    assert 50 < first - second < 60


def test_season_that_is_noise_is_mostly_removed():
    noise = np.random.default_rng(0).normal(100, 1, (50, 36))
    amplitudes = [np.diff(predict(y, 12, 12).mean).std() / np.sqrt(2) for y in noise]
    assert np.mean(amplitudes) < 0.2  # the raw indices have a standard deviation of 0.6
