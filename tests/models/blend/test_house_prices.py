"""The default forecast of the built-in states."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from core.base.panel import Cutoffs, Panel
from core.datasets.catalog import open_dataset, open_indicators
from core.models.blend import build_forecaster
from core.models.options import ModelOptions

pytestmark = pytest.mark.slow


def build_panel(measure="nsa"):
    indicators = {series.measure: series for series in open_indicators().series}
    return Panel(open_dataset("fhfa").select_measure(measure), indicators=indicators)


@cache
def fit_states(measure="nsa"):
    return build_forecaster(ModelOptions()).fit(build_panel(measure))


def predict_at(fitted, origin, horizon):
    """Forecast every series from `origin`; None is the last period."""
    dates = fitted.panel.series[0].dates
    time_index = len(dates) - 1 if origin is None else dates.searchsorted(np.datetime64(origin))
    series_index = np.arange(len(fitted.panel.series))
    return fitted.predict(Cutoffs(series_index, np.full(len(series_index), time_index)), horizon)


def compute_ratios(measure, horizon):
    """Return the quantiles at `horizon` over the last values, shape (51, 7)."""
    fitted = fit_states(measure)
    last_values = np.array([series.values[-1:] for series in fitted.panel.series])
    return predict_at(fitted, None, horizon).distribution.compute_quantiles()[:, -1] / last_values


@pytest.mark.parametrize("measure", ["nsa", "sa"])
def test_ten_year_forecast_is_plausible(measure):
    lower, _, _, median, _, _, upper = compute_ratios(measure, 40).T
    assert median.min() > 1 and median.max() < 2
    assert lower.min() > 0.4 and upper.max() < 4


def test_three_year_change_does_not_depend_on_seasonal_adjustment():
    np.testing.assert_allclose(compute_ratios("nsa", 12)[:, 3], compute_ratios("sa", 12)[:, 3], atol=0.03)


def test_longest_horizon_is_finite_and_ordered():
    forecast = predict_at(fit_states(), None, 400)
    quantiles = forecast.distribution.compute_quantiles()
    assert quantiles.min() > 0 and (np.diff(quantiles) > 0).all()
    assert forecast.distribution.compute_mean().max() < 1e7 and quantiles.max() < 1e7
    assert np.isfinite(forecast.impulse_response).all()


def test_backtest_equals_forecast_from_truncated_panel_and_indicators():
    origin = np.datetime64("2008-04-01")
    truncated = build_forecaster(ModelOptions()).fit(build_panel().truncate(origin))
    expected, actual = predict_at(truncated, origin, 16), predict_at(fit_states(), origin, 16)
    np.testing.assert_allclose(actual.distribution.knots, expected.distribution.knots, rtol=1e-9)
    assert [details.warnings for details in actual.details] == [item.warnings for item in expected.details]


def test_details_reproduce_median():
    fitted = fit_states()
    forecast = predict_at(fitted, None, 12)
    rows = zip(fitted.panel.series, forecast.details, forecast.distribution.location, strict=True)
    for series, details, location in rows:
        assert details.is_calibrated
        assert list(details.contributions)[:4] == ["trend", "momentum", "valuation", "supply"]
        np.testing.assert_allclose(sum(details.contributions.values()), location - np.log(series.values[-1]))
        weights = np.array([member.weights for member in details.members])
        assert weights.min() >= 0
        np.testing.assert_allclose(weights.sum(axis=0), 1)
        medians = np.log([member.median for member in details.members])
        np.testing.assert_allclose((weights * medians).sum(axis=0), location)


def test_overvaluation_lowers_forecast():
    for origin, sign in {"2006-04-01": -1, "2012-01-01": 1}.items():  # the peak and the trough
        fitted = fit_states()
        details = dict(zip(fitted.panel.series, predict_at(fitted, origin, 12).details, strict=True))
        nevada = next(series for series in details if series.key == "NV")
        assert sign * details[nevada].contributions["valuation"][-1] > 0.05


def test_impulse_response_is_persistent_and_matches_intervals():
    forecast = predict_at(fit_states(), None, 12)
    response, scale = forecast.impulse_response, forecast.distribution.scale
    assert (response[:, -1] > 1).all()  # a random walk's is 1
    np.testing.assert_allclose(np.sqrt((response**2).cumsum(axis=1)), scale / scale[:, :1])


def test_indicators_that_end_early_are_carried_forward_with_warning():
    panel = replace(build_panel(), series=build_panel().series[:1])
    supply, end = panel.indicators["months_supply"], np.datetime64("2025-03-01")
    carried = replace(
        supply, values=np.where(supply.dates > end, supply.slice_dates(None, end).values[-1], supply.values)
    )
    stale, expected = (
        predict_at(
            build_forecaster(ModelOptions()).fit(replace(panel, indicators={"months_supply": series})),
            None,
            8,
        )
        for series in (supply.slice_dates(None, end), carried)
    )
    np.testing.assert_allclose(stale.distribution.knots, expected.distribution.knots)
    assert "months_supply (Mar 2025)" in stale.details[0].warnings[-1]
    assert not expected.details[0].warnings
