"""The operation limit on long series."""

import pickle

import numpy as np
import pytest

from core.arima.budget import BudgetExceededError, create_budget
from core.arima.estimation import estimate
from core.arima.order import Order
from core.arima.sample import prepare_sample, validate_observations
from core.arima.search import FALLBACK_LENGTH, fit_order
from core.base.errors import LogcastError
from tests.arima.oracle import set_missing


def simulate_weekly(length, share_missing):
    """The airline model with θ = −0.4 and Θ = −0.6."""
    rng = np.random.default_rng(1)
    shocks = rng.normal(size=length + 53)
    shocks = shocks[1:] - 0.4 * shocks[:-1]
    differences = (shocks[52:] - 0.6 * shocks[:-52])[: length - length % 52]
    y = differences.reshape(-1, 52).cumsum(axis=0).ravel().cumsum()
    return set_missing(y, rng.choice(np.arange(60, len(y) - 1), int(share_missing * length)))


@pytest.mark.slow
def test_longest_weekly_series_with_missing_values_is_fitted_whole():
    fit = fit_order(simulate_weekly(100_000, 0.01), Order(0, 1, 1, 0, 1, 1, 52)).fit
    assert fit.observation_count > 98_000
    assert fit.coefficients == pytest.approx([-0.4, -0.6], abs=0.01)
    assert fit.sigma == pytest.approx(1, abs=0.01)


@pytest.mark.slow
def test_fit_over_the_limit_uses_recent_periods():
    y, order = simulate_weekly(100_000, 0.4), Order(2, 1, 2, 1, 1, 1, 52)
    fit = fit_order(y, order).fit
    assert fit.sample.start_index == len(y) - FALLBACK_LENGTH
    assert len(fit.residuals) == len(y)
    assert fit.sigma == pytest.approx(1, abs=0.15)
    expected = fit_order(y[-FALLBACK_LENGTH:], order).fit.predict(5).mean
    assert fit.predict(5).mean == pytest.approx(expected)


@pytest.mark.slow
def test_order_over_the_limit_raises_picklable_error():
    with pytest.raises(BudgetExceededError, match="limit of 40 billion operations") as error:
        fit_order(simulate_weekly(100_000, 0.4), Order(24, 1, 24, 4, 2, 4, 52))
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)


@pytest.mark.parametrize("share_missing", [0, 0.02])
def test_budget_gives_unbounded_fit_or_error_and_stays_nonnegative(share_missing):
    order = Order(2, 1, 2, 1, 1, 1, 52)
    sample = prepare_sample(validate_observations(simulate_weekly(800, share_missing), 52), order)
    expected, error_count = estimate(sample, order, create_budget()).loglik, 0
    for operation_count in np.geomspace(1e4, 1e9, 20):
        budget = create_budget(operation_count)
        try:
            assert estimate(sample, order, budget).loglik == pytest.approx(expected, abs=0.01)
        except LogcastError:
            error_count += 1
        assert budget.remaining[0] >= 0
    assert 0 < error_count < 20
