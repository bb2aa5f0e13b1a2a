"""Seeded ARIMA series, and statsmodels' evaluation of a fit's coefficients."""

import numpy as np
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from core.arima.order import Order


def sample_order(rng):
    p, q, P, Q = rng.integers(0, [4, 4, 3, 2]).tolist()
    d, D = rng.integers(0, [3, 2]).tolist()
    period = int(rng.choice([4, 7, 12]))
    if rng.random() < 0.25:
        P, D, Q, period = 0, 0, 0, 1
    return Order(p, d, q, P, D, Q, period, d + D < 2 and bool(rng.integers(2)))


def simulate_series(order, length, rng):
    """Simulate a model of `order` whose roots are real and far from the unit circle."""

    def multiply_factors(*factors):
        polynomial = np.ones(1)
        for inverse_roots, lag in factors:
            for inverse_root in inverse_roots:
                polynomial = np.convolve(polynomial, np.r_[1, np.zeros(lag - 1), -inverse_root])
        return polynomial

    m = order.period
    ar = [(rng.uniform(0.3, 0.6, order.p), 1), (rng.uniform(0.3, 0.6, order.P), m)]
    ma = multiply_factors((-rng.uniform(0.2, 0.5, order.q), 1), (-rng.uniform(0.2, 0.5, order.Q), m))
    shocks = rng.normal(0.3 * order.constant, 1, length)
    return 5 * order.constant + lfilter(
        ma, multiply_factors(*ar, ([1] * order.d, 1), ([1] * order.D, m)), shocks
    )


def set_missing(y, indices):
    y = np.array(y, dtype=float)
    y[indices] = np.nan
    return y


class Oracle:
    """statsmodels' Kalman filter with exact diffuse initialization and unit innovation variance."""

    def __init__(self, y, fit, regressors=None):
        """`regressors` covers the sample and the forecast horizon."""
        self.fit, self.regressors, self.length = fit, regressors, len(y)
        p, d, q, P, D, Q, period, _ = fit.order
        model = SARIMAX(
            y - self.compute_regression(np.arange(len(y))),
            order=(p, d, q),
            seasonal_order=(P, D, Q, period) if fit.order.is_seasonal else (0, 0, 0, 0),
            use_exact_diffuse=True,
            tolerance=0,
        )
        self.result = model.filter([*fit.coefficients[: fit.order.arma_term_count], 1.0], cov_type="none")
        output = self.result.filter_results
        diffuse_variances = output.forecasts_error_diffuse_cov[0, 0] if d + D else 0
        self.is_counted = ~np.isnan(y) & (diffuse_variances < 1e-8)
        variances = output.forecasts_error_cov[0, 0, self.is_counted]
        self.residuals = output.forecasts_error[0, self.is_counted] / np.sqrt(variances)
        n, squares = len(variances), self.residuals @ self.residuals
        self.loglik = -(n * (np.log(2 * np.pi * squares / n) + 1) + np.log(variances).sum()) / 2
        self.sigma = np.sqrt(squares / (n - len(fit.coefficients)))

    def compute_regression(self, indices):
        order, coefficients = self.fit.order, self.fit.coefficients
        trend = coefficients[order.arma_term_count] * indices ** (order.d + order.D) if order.constant else 0
        return trend + (
            0 if self.regressors is None else self.regressors[indices] @ coefficients[order.parameter_count :]
        )

    def predict(self, horizon):
        forecast = self.result.get_forecast(horizon)
        regression = self.compute_regression(self.length + np.arange(horizon))
        return forecast.predicted_mean + regression, self.sigma * forecast.se_mean


def assert_matches_statsmodels(y, fit, regressors=None):
    oracle = Oracle(y, fit, regressors)
    # Our Kalman filter gives a missing initial value a large variance, not an infinite one.
    is_start_missing = np.isnan(y[: fit.order.d + fit.order.D * fit.order.period]).any()
    np.testing.assert_allclose(fit.loglik, oracle.loglik, rtol=0, atol=5e-3 if is_start_missing else 1e-4)
    np.testing.assert_array_equal(~np.isnan(fit.residuals), oracle.is_counted)
    np.testing.assert_allclose(fit.residuals[oracle.is_counted], oracle.residuals, rtol=0, atol=1e-3)
    np.testing.assert_allclose(fit.sigma, oracle.sigma, rtol=1e-4)

    prediction = fit.predict(30, None if regressors is None else regressors[len(y) :])
    mean, standard_deviation = oracle.predict(30)
    np.testing.assert_allclose(prediction.standard_deviation, standard_deviation, rtol=1e-4)
    assert np.abs((prediction.mean - mean) / standard_deviation).max() < 1e-4
