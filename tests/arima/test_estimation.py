"""Estimates, standard errors and validation of fixed orders."""

import warnings

import numpy as np
import pytest
from statsmodels.tsa.statespace.sarimax import SARIMAX

from core.arima.order import Order
from core.arima.search import fit_order
from core.base.errors import LogcastError
from tests.arima.oracle import set_missing, simulate_series

RANDOM_WALK = np.random.default_rng(1).normal(size=60).cumsum()


def test_random_walk_with_drift_matches_closed_form():
    fit, steps = fit_order(RANDOM_WALK, Order(0, 1, 0, constant=True)).fit, np.diff(RANDOM_WALK)
    assert fit.coefficients == pytest.approx([steps.mean()])
    assert fit.sigma == pytest.approx(steps.std(ddof=1))
    assert fit.standard_errors == pytest.approx([steps.std() / np.sqrt(len(steps))], rel=1e-4)


@pytest.mark.parametrize("order", [Order(2, 0, 1), Order(1, 0, 1, 1, 0, 1, 4), Order(0, 0, 3)], ids=str)
def test_estimates_and_standard_errors_match_statsmodels(order):
    y = simulate_series(order, 400, np.random.default_rng(2))
    seasonal = (order.P, 0, order.Q, order.period) if order.is_seasonal else (0, 0, 0, 0)
    expected = SARIMAX(y, order=order[:3], seasonal_order=seasonal).fit(disp=False, cov_type="approx")
    fit = fit_order(y, order).fit
    assert fit.coefficients == pytest.approx(expected.params[:-1], abs=2e-3)
    assert fit.standard_errors == pytest.approx(expected.bse[:-1], rel=0.01)


@pytest.mark.parametrize("order", [(1, 0, 0), (1, 0, 1), (2, 0, 0), (2, 0, 2), (3, 0, 1), (0, 2, 2)], ids=str)
@pytest.mark.parametrize("missing", [[], [5, 19, 28, 33, 34, 36]], ids=["complete", "missing"])
def test_loglik_near_unit_root_is_at_least_statsmodels(order, missing):
    y = set_missing(8 + np.random.default_rng(3).normal(0.5, 1, 60).cumsum(), missing)
    with warnings.catch_warnings(action="ignore"):
        expected = SARIMAX(y, order=order, trend="n" if order[1] else "c").fit(disp=False, maxiter=200)
    assert fit_order(y, Order(*order, constant=not order[1])).fit.loglik > expected.llf - 0.02


@pytest.mark.parametrize("seed", range(10))
def test_ma_roots_are_invertible(seed):
    noise = np.random.default_rng(seed).normal(size=40)
    ar_roots, ma_roots = fit_order(noise, Order(1, 1, 2, 0, 1, 1, 4)).fit.compute_inverse_roots()
    assert (len(ar_roots), len(ma_roots)) == (1, 6)
    assert np.abs(ar_roots).max() < 1
    assert np.abs(ma_roots).max() < 1 + 1e-4


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (Order(-1, 0, 0), "p must be from 0 to 24, not -1"),
        (Order(0, -1, 0), "d must be from 0 to 3"),
        (Order(0, 4, 0), "d must be from 0 to 3"),
        (Order(0, 0, 10**30), "q must be from 0 to 24"),
        (Order(0, 0, 0, 5, 0, 0, 4), "P must be from 0 to 4"),
        (Order(0, 0, 0, 0, 3, 0, 4), "D must be from 0 to 2"),
        (Order(0, 0, 0, 0, 0, -1, 4), "Q must be from 0 to 4"),
        (Order(0, 0, 0, 1, 0, 0, 1), "period of at least 2"),
        (Order(1, 0, 0, period=0), "period must be from 1 to 53"),
        (Order(1, 0, 0, period=54), "period must be from 1 to 53"),
        (Order(0, 2, 0, constant=True), "neither a mean nor a drift"),
        (Order(0, 0, 0, 2, 0, 0, 52), "uses lag 104"),
        (Order(24, 0, 24, 0, 1, 0, 12), "needs at least 51 observations"),
    ],
)
def test_invalid_order_raises(order, message):
    with pytest.raises(LogcastError, match=message):
        fit_order(RANDOM_WALK, order)


def test_seasonal_difference_with_unobserved_season_raises():
    with pytest.raises(LogcastError, match="too few observations"):
        fit_order(set_missing(RANDOM_WALK, slice(1, None, 4)), Order(0, 0, 0, 0, 1, 0, 4))
