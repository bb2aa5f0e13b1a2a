"""Regression with ARIMA errors."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.api import OLS, add_constant
from statsmodels.tsa.statespace.sarimax import SARIMAX

from core.arima.order import Order
from core.arima.sample import CollinearRegressorError
from core.arima.search import auto_arima, fit_order
from core.base.errors import LogcastError
from tests.arima.oracle import assert_matches_statsmodels, sample_order, set_missing, simulate_series

LENGTH = 150
NAMES = ("price", "promotion")


def simulate_regression(order, rng, regressor_count=2):
    """Return the series and regressors for 30 more periods. Every coefficient is 2."""
    regressors = rng.normal(size=(LENGTH + 30, regressor_count))
    regressors[:, 0] = 50 + regressors[:, 0].cumsum()
    return simulate_series(order, LENGTH, rng) + 2 * regressors[:LENGTH].sum(axis=1), regressors


@pytest.mark.parametrize("missing", [[], [1, 40, 41, 90, 149]], ids=["complete", "missing"])
@pytest.mark.parametrize("seed", range(8))
def test_likelihood_and_forecast_match_statsmodels(seed, missing):
    rng = np.random.default_rng(seed)
    order = sample_order(rng)
    y, regressors = simulate_regression(order, rng, 1 + seed)
    fit = fit_order(y := set_missing(y, missing), order, regressors=regressors[:LENGTH]).fit
    assert_matches_statsmodels(y, fit, regressors)
    assert (np.abs(fit.coefficients - 2) < 5 * fit.standard_errors)[order.parameter_count :].all()


def test_white_noise_errors_give_least_squares():
    y, regressors = simulate_regression(order := Order(0, 0, 0, constant=True), np.random.default_rng(0))
    expected = OLS(y, add_constant(regressors[:LENGTH])).fit()
    fit = fit_order(y, order, regressors=regressors[:LENGTH], regressor_names=NAMES).fit
    assert fit.coefficient_names == ["mean", *NAMES]
    assert fit.coefficients == pytest.approx(expected.params)
    assert fit.standard_errors == pytest.approx(expected.bse * np.sqrt(1 - 3 / LENGTH), rel=1e-3)


def test_estimates_and_standard_errors_match_statsmodels():
    y, regressors = simulate_regression(order := Order(1, 1, 1), np.random.default_rng(1))
    model = SARIMAX(y, regressors[:LENGTH], order=(1, 1, 1), simple_differencing=True)
    expected = model.fit(disp=False, cov_type="approx")
    fit = fit_order(y, order, regressors=regressors[:LENGTH]).fit
    assert fit.coefficients == pytest.approx(expected.params[[2, 3, 0, 1]], abs=2e-3)
    assert fit.standard_errors == pytest.approx(expected.bse[[2, 3, 0, 1]], rel=0.01)


def test_search_matches_r(shared):
    for expected in map(json.loads, (shared / "data/regression/expected.jsonl").read_text().splitlines()):
        frame = pd.read_csv(shared / "data/regression" / expected["file"]).dropna()
        period = 12 if "monthly" in expected["file"] else 4
        fit = auto_arima(np.log(frame["sales"]), period, regressors=frame[[*NAMES]], keep_mean=True).fit
        assert [fit.order.d, fit.order.D] == expected["order"][1::3]
        assert fit.aicc < expected["aicc"] + 0.05
        for name, coefficient in zip(NAMES, fit.coefficients[-2:], strict=True):
            assert coefficient == pytest.approx(expected["coef"][name], abs=0.5 * expected["se"][name])


@pytest.mark.parametrize("factor", [1e-12, -3.0, 1e12])
def test_regressor_units_do_not_change_forecast(factor):
    y, regressors = simulate_regression(Order(1, 1, 0), np.random.default_rng(2))
    means = [
        auto_arima(y, 4, regressors=x[:LENGTH]).fit.predict(8, x[LENGTH:]).mean
        for x in (regressors, factor * (regressors + 1000))
    ]
    assert means[1] == pytest.approx(means[0], rel=1e-5)


def test_exact_linear_relation_is_deterministic():
    regressors = np.random.default_rng(3).normal(size=(50, 2))
    y = 7 + regressors @ [2.0, -1.0]
    fit = auto_arima(set_missing(y[:40], [5]), 4, regressors=regressors[:40]).fit
    assert fit.is_deterministic
    assert fit.predict(10, regressors[40:]).mean == pytest.approx(y[40:])


def test_search_takes_no_difference_that_eliminates_a_regressor():
    y = np.random.default_rng(4).normal(size=LENGTH).cumsum()
    assert auto_arima(y, 1, regressors=np.arange(LENGTH)[:, None]).fit.order.d == 0


def test_missing_regressor_value_makes_the_period_missing():
    y, regressors = simulate_regression(order := Order(1, 1, 0), np.random.default_rng(5))
    fit = fit_order(y, order, regressors=set_missing(regressors[:LENGTH], (20, 1))).fit
    expected = fit_order(set_missing(y, 20), order, regressors=regressors[:LENGTH]).fit
    assert fit.loglik == pytest.approx(expected.loglik)


@pytest.mark.parametrize(
    ("build_column", "message"),
    [
        (lambda price: 0 * price, "'promotion' is constant"),
        (lambda price: 0 * price + 3, "'promotion' is constant"),
        (lambda price: np.arange(LENGTH) == 20, "'promotion' is constant"),
        (lambda price: 1 - 2 * price, "'promotion' is collinear with 'price'"),
        (lambda price: np.arange(LENGTH) % 4, "'promotion' is zero or collinear .* after differencing"),
    ],
)
def test_unidentifiable_regressor_error_names_column(build_column, message):
    y, regressors = simulate_regression(order := Order(0, 0, 0, 0, 1, 0, 4), np.random.default_rng(6))
    regressors = np.column_stack([regressors[:LENGTH, 0], build_column(regressors[:LENGTH, 0])])
    with pytest.raises(CollinearRegressorError, match=message):
        fit_order(set_missing(y, 20), order, regressors=regressors, regressor_names=NAMES)


def test_missing_future_value_error_names_column():
    y, regressors = simulate_regression(order := Order(0, 1, 0), np.random.default_rng(7))
    fit = fit_order(y, order, regressors=regressors[:LENGTH], regressor_names=NAMES).fit
    with pytest.raises(LogcastError, match="'promotion' has 7 of the 8 future values"):
        fit.predict(8, set_missing(regressors[LENGTH:], (3, 1)))


def test_standard_errors_are_stable_with_missing_initial_value():
    # One observation of 150 carries little information, wherever it is.
    rng = np.random.default_rng(7)
    order = sample_order(rng)
    y, regressors = simulate_regression(order, rng, 8)
    early, late = (
        fit_order(set_missing(y, [index, 40, 41, 90, 149]), order, regressors=regressors[:LENGTH]).fit
        for index in (1, 30)
    )
    count = order.parameter_count
    np.testing.assert_allclose(early.standard_errors[count:], late.standard_errors[count:], rtol=0.3)
