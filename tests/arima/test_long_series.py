"""Series long enough to be fitted through the Whittle likelihood."""

import numpy as np
import pytest

from core.arima.budget import create_budget
from core.arima.estimation import estimate
from core.arima.likelihood import WHITTLE
from core.arima.order import Order
from core.arima.sample import prepare_sample, validate_observations
from core.arima.search import auto_arima, fit_order
from tests.arima.oracle import set_missing, simulate_series

ORDERS = [Order(2, 0, 1), Order(0, 1, 2), Order(1, 0, 1, 1, 0, 1, 7), Order(0, 1, 1, 0, 1, 1, 52)]


@pytest.mark.parametrize("order", ORDERS, ids=str)
def test_whittle_estimate_is_within_a_standard_error_of_the_exact_one(order):
    y = simulate_series(order, 6000, np.random.default_rng(1))
    sample = prepare_sample(validate_observations(y, order.period), order)
    exact, whittle = fit_order(y, order).fit, estimate(sample, order, create_budget(), objective=WHITTLE)
    assert (np.abs(whittle.coefficients - exact.coefficients) < exact.standard_errors).all()


@pytest.mark.parametrize("missing", [[], np.arange(100, 1900, 37)], ids=["complete", "missing"])
@pytest.mark.parametrize("order", ORDERS, ids=str)
def test_search_equals_its_fixed_order_fit_and_is_near_the_true_order(order, missing):
    y = set_missing(simulate_series(order, 2000, np.random.default_rng(2)), missing)
    fit = auto_arima(y, order.period).fit
    np.testing.assert_array_equal(fit_order(y, fit.order).fit.coefficients, fit.coefficients)
    assert np.isfinite(fit.standard_errors).all()
    assert fit.sigma < 1.01 * fit_order(y, order).fit.sigma


@pytest.mark.parametrize("seed", range(4))
def test_stationary_order_fits_a_random_walk_as_well_as_its_nested_order(seed):
    y = np.random.default_rng(seed).normal(0.05, 1, 2000).cumsum()
    nested, full = (fit_order(y, Order(p, 0, p - 1, constant=True)).fit for p in (1, 2))
    assert full.loglik > nested.loglik - 0.02


def test_search_recovers_a_regression_coefficient():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(1500, 1))
    fit = auto_arima(simulate_series(Order(1, 1, 1), 1500, rng) + 2 * x[:, 0], 7, regressors=x).fit
    assert abs(fit.coefficients[-1] - 2) < 3 * fit.standard_errors[-1] < 0.2
