"""Deterministic, very short and pathological series."""

import numpy as np
import pytest

from core.arima.order import Order
from core.arima.search import auto_arima, fit_order
from core.base.errors import LogcastError
from tests.arima.oracle import set_missing

TIME = np.arange(60.0)
DETERMINISTIC = {
    "zero": 0 * TIME,
    "constant": 0 * TIME + 7,
    "line": 3 - 0.1 * TIME,
    "parabola": TIME**2,
    "season": np.tile([3.0, 1, 4, 1], 15),
    "season on a line": np.tile([3.0, 1, 4, 1], 15) + 0.7 * TIME,
}


def assert_finite_forecast(fit):
    prediction = fit.predict(400)
    assert np.isfinite([*fit.coefficients, *prediction.mean, *prediction.standard_deviation]).all()


@pytest.mark.parametrize("missing", [[], [20, 21, 33], [1, 2, 46]], ids=str)
@pytest.mark.parametrize("shape", DETERMINISTIC)
def test_deterministic_series_is_extrapolated_with_zero_variance(shape, missing):
    fit = auto_arima(set_missing(DETERMINISTIC[shape][:48], missing), 4).fit
    assert fit.is_deterministic
    assert np.isnan([fit.loglik, fit.aicc, *fit.standard_errors]).all()
    assert fit.predict(12).mean == pytest.approx(DETERMINISTIC[shape][48:], abs=1e-6)
    assert not fit.predict(12).standard_deviation.any()


def test_fixed_order_extrapolates_exact_line():
    fit = fit_order(TIME, Order(1, 1, 1, constant=True)).fit
    assert fit.predict(2).mean == pytest.approx([60, 61])


def test_level_shift_at_missing_value_is_not_deterministic():
    fit = auto_arima(set_missing(TIME + 10 * (TIME > 30), [30]), 1).fit
    assert fit.sigma > 0


@pytest.mark.parametrize("period", [1, 2, 3, 4, 5, 7, 8, 12, 53])
def test_eight_observations_suffice_for_any_period(period):
    noise = np.random.default_rng(period).normal(size=8)
    for y in (noise, noise.cumsum().cumsum(), set_missing([*noise, 0, 1], [1, 5])):
        assert_finite_forecast(auto_arima(y, period, exhaustive=True).fit)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([], "no observations"),
        ([np.nan] * 9, "no observations"),
        ([1.0], "too few"),
        ([*TIME, np.inf], "too large"),
        (np.zeros(100_001), "limit is 100,000"),
    ],
)
def test_invalid_series_raises(y, message):
    with pytest.raises(LogcastError, match=message):
        auto_arima(np.array(y), 4)


def test_many_differences_over_long_missing_run_give_forecast_or_error():
    y = set_missing(np.exp(np.arange(2000) / 50), slice(500, 1998))
    try:
        assert_finite_forecast(fit_order(y, Order(0, 3, 0, 1, 2, 0, 7)).fit)
    except LogcastError as error:
        assert "not positive definite" in str(error)


def generate_pathological_series(rng):
    n = rng.choice([12, 20, 40, 110])
    time, noise = np.arange(n), rng.normal(size=n)
    tiny_noise = noise * 10.0 ** -rng.integers(14)
    shapes = [noise.cumsum().cumsum(), rng.poisson(0.3, n), time > n / 2, 1.2**time, noise + 1e7]
    y = 1.0 * rng.choice([*shapes, np.sin(time) + tiny_noise, time**2 + tiny_noise, time % 4 + tiny_noise])
    y[rng.integers(n)] += rng.choice([0, 0, 1e3, 1e12])
    missing = rng.choice(time[1:-1], int(rng.choice([0, 0.1, 1]) * (n - 8)), replace=False)
    return set_missing(y * rng.choice([1, 1, 1e-300, 1e250]), missing)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_pathological_series_gets_finite_forecast(seed):
    rng = np.random.default_rng(seed)
    y, period = generate_pathological_series(rng), int(rng.choice([1, 4, 12]))
    assert_finite_forecast(auto_arima(y, period).fit)
    assert_finite_forecast(fit_order(y, Order(*rng.integers(3, size=3).tolist())).fit)
