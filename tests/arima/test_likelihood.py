"""The likelihood, residuals and forecasts, against statsmodels at the same coefficients."""

import numpy as np
import pytest
from statsmodels.tsa.statespace.sarimax import SARIMAX

from core.arima.order import Order
from core.arima.search import fit_order
from tests.arima.oracle import assert_matches_statsmodels, sample_order, set_missing, simulate_series

# Sparse missing values in a long series use the band correction, and dense ones the Kalman filter.
LAYOUTS = {
    "complete": (150, []),
    "complete and long": (900, []),
    "dense": (150, np.arange(30, 149, 5)),
    "sparse": (900, [40, 41, 42, 300, 312, 500, 893, 898]),
    "dense from the start": (150, [1, 2, 3, *range(5, 149, 5)]),
    "sparse from the start": (900, [1, 2, 5, 13, 400]),
    "both ends": (150, [0, 1, 148, 149]),
}


def assert_fit_matches_statsmodels(y, order):
    assert_matches_statsmodels(y, fit_order(y, order).fit)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(8))
def test_random_order_matches_statsmodels(seed, layout):
    rng, (length, missing) = np.random.default_rng(seed), LAYOUTS[layout]
    order = sample_order(rng)
    assert_fit_matches_statsmodels(set_missing(simulate_series(order, length, rng), missing), order)


def test_weekly_airline_model_with_missing_initial_values():
    order = Order(0, 1, 1, 0, 1, 1, 52)
    y = simulate_series(order, 330, np.random.default_rng(1))
    assert_fit_matches_statsmodels(set_missing(y, [6, 9, 10, 58, *range(200, 218), 327]), order)


def test_ordinary_lags_overlapping_seasonal_lags():
    order = Order(3, 0, 2, 1, 0, 1, 2)
    y = simulate_series(order, 900, np.random.default_rng(1))
    fit = fit_order(y, order).fit
    ar, ma, (sar, sma) = np.split(fit.coefficients, [3, 5])
    expanded = [*-np.convolve([1, *-ar], [1, 0, -sar])[1:], *np.convolve([1, *ma], [1, 0, sma])[1:]]
    expected = SARIMAX(y, order=(5, 0, 4), concentrate_scale=True).loglike(expanded)
    assert fit.loglik == pytest.approx(expected, abs=1e-4)


def test_missing_values_with_large_interpolation_error():
    order = Order(1, 0, 0, 0, 1, 0, 12)
    y = simulate_series(order, 600, np.random.default_rng(1)) + 1e6 * (np.arange(600) % 12 == 3)
    assert_fit_matches_statsmodels(set_missing(y, [99, 100, 303]), order)


def test_random_walk_variance_is_proportional_to_horizon():
    fit = fit_order(np.random.default_rng(1).normal(size=50).cumsum(), Order(0, 1, 0)).fit
    assert fit.predict(5).standard_deviation == pytest.approx(fit.sigma * np.sqrt([1, 2, 3, 4, 5]))


def test_impulse_response_matches_statsmodels():
    order = Order(2, 1, 1, 1, 1, 1, 4)
    fit = fit_order(simulate_series(order, 120, np.random.default_rng(1)), order).fit
    model = SARIMAX(np.zeros(30), order=order[:3], seasonal_order=order[3:7])
    expected = model.impulse_responses([*fit.coefficients, 1.0], 19)
    for horizon in (1, 3, 20):
        assert fit.predict(horizon).impulse_response == pytest.approx(expected[:horizon])
