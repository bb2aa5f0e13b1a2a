"""The contract that every registered model must meet."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from core.base.distributions import QUANTILE_NAMES
from core.base.frequency import Frequency
from core.base.panel import Cutoffs, Panel
from core.models.options import ModelOptions
from core.models.preprocessing import Preprocessing
from core.models.registry import MODELS
from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_panel_series, build_series, simulate_arima

pytestmark = pytest.mark.parametrize("method", MODELS)
ORIGIN = np.datetime64("1998-01-01")


def build_ragged_panel(scale=1.0):
    """Return series with a season, missing values, a late start, and a negative value after ORIGIN."""
    with_missing, turns_negative = simulate_arima(5, 44), simulate_arima(2, 44)
    with_missing[[12, 13, 40]], turns_negative[38] = np.nan, -1
    all_series = [
        *build_panel_series(2, 44),
        build_series(simulate_arima(4, 44) * np.tile([1, 1.2, 0.9, 1.1], 11), "seasonal"),
        build_series(with_missing, "missing"),
        build_series(turns_negative, "negative"),
        build_series(simulate_arima(3, 28), "late", first="1994-01-01"),
    ]
    return Panel(tuple(replace(series, values=scale * series.values) for series in all_series))


@cache
def fit_panel(method, scale=1.0, cutoff=None, transform=None):
    panel = build_ragged_panel(scale)
    options = ModelOptions(Preprocessing(transform=transform))
    return MODELS[method].build_forecaster(options).fit(panel.truncate(cutoff) if cutoff else panel)


def predict_quantiles(fitted, horizon=8):
    time_indices = [np.searchsorted(series.dates, ORIGIN) for series in build_ragged_panel().series]
    forecast = fitted.predict(Cutoffs(np.arange(len(time_indices)), np.array(time_indices)), horizon)
    assert not any(details.error for details in forecast.details)
    return forecast.distribution.compute_quantiles()


@pytest.mark.parametrize("horizon", [8, 36, 40])
def test_forecast_ignores_data_after_cutoff(method, horizon):
    expected = predict_quantiles(fit_panel(method, cutoff=ORIGIN), horizon)
    np.testing.assert_allclose(predict_quantiles(fit_panel(method), horizon), expected, rtol=1e-6)


def test_forecast_does_not_depend_on_horizon(method):
    fitted = fit_panel(method)
    np.testing.assert_allclose(predict_quantiles(fitted, 36)[:, :8], predict_quantiles(fitted, 8), rtol=1e-6)


@pytest.mark.parametrize("transform", [None, "none"])
def test_forecast_is_equivariant_to_scale(method, transform):
    expected = 1e6 * predict_quantiles(fit_panel(method, cutoff=ORIGIN, transform=transform))
    np.testing.assert_allclose(
        predict_quantiles(fit_panel(method, 1e6, ORIGIN, transform)), expected, rtol=5e-3
    )


def test_forecast_does_not_depend_on_names(method):
    panel = build_ragged_panel()
    renamed = Panel(tuple(replace(series, key=f"new {series.key[::-1]}") for series in panel.series))
    fitted = MODELS[method].build_forecaster(ModelOptions()).fit(renamed.truncate(ORIGIN))
    np.testing.assert_array_equal(
        predict_quantiles(fitted), predict_quantiles(fit_panel(method, cutoff=ORIGIN))
    )


def test_fitted_forecaster_pickles(method):
    fitted = fit_panel(method)
    np.testing.assert_array_equal(
        predict_quantiles(pickle.loads(pickle.dumps(fitted))), predict_quantiles(fitted)
    )


def test_paths_agree_with_quantiles(method):
    forecast = compute_forecast(build_analysis(*build_panel_series(2, 40), method=method))
    for name, level in {"lo95": 0.025, "median": 0.5, "hi80": 0.9}.items():
        np.testing.assert_allclose(
            np.quantile(forecast.paths, level, axis=1), forecast.table.quantiles[name], rtol=2e-3
        )
    np.testing.assert_allclose(forecast.paths.mean(axis=1), forecast.table.mean, rtol=2e-3)


@pytest.mark.parametrize(
    "series",
    [
        build_series(simulate_arima(0, 8)),
        build_series(np.full(20, 7.0)),
        build_series(np.zeros(20)),
        build_series(np.random.default_rng(0).normal(size=30), frequency=Frequency.YEARLY),
        build_series(np.random.default_rng(0).poisson(0.3, 40), frequency=Frequency.MONTHLY),
        build_series(simulate_arima(0, 25), frequency=Frequency.WEEKLY),
        build_series(1e-9 * simulate_arima(0, 30), frequency=Frequency.DAILY),
    ],
    ids=["shortest", "constant", "zero", "signed", "counts", "weekly", "tiny"],
)
def test_output_is_finite_and_ordered(method, series):
    table = compute_forecast(build_analysis(series, method=method, horizon=24)).table
    quantiles = np.array([table.quantiles[name] for name in QUANTILE_NAMES])
    assert np.isfinite([*quantiles, table.mean, table.mean_taylor]).all()
    assert (np.diff(quantiles, axis=0) >= 0).all()


def test_short_series_fails_alone(method):
    panel = Panel((build_series([1, 2, 3], "short"), *build_panel_series(1, 20)))
    fitted = MODELS[method].build_forecaster(ModelOptions()).fit(panel)
    short, valid = fitted.predict(Cutoffs(np.array([0, 1]), np.array([2, 19])), 4).details
    assert "at least 8" in short.error and not valid.error
