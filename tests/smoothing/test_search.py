"""Automatic ETS against statsmodels' implementation of the same models."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from core.smoothing.fit import ADDITIVE, DAMPED, MULTIPLICATIVE, NONE, Form
from core.smoothing.recursion import LEVEL, SEASON, SLOPE
from core.smoothing.search import fit_ets_models

KINDS = {NONE: None, ADDITIVE: "add", DAMPED: "add", MULTIPLICATIVE: "mul"}
FORMS = [
    Form(error, trend, season)
    for error in (ADDITIVE, MULTIPLICATIVE)
    for trend in (NONE, ADDITIVE, DAMPED)
    for season in (NONE, ADDITIVE, MULTIPLICATIVE)
    if (error, season) != (ADDITIVE, MULTIPLICATIVE)
]


def simulate_ets(form, seed=0, length=80, period=4):
    rng = np.random.default_rng(seed)
    level, slope, phi = 100.0, 4.0 * (form.trend != NONE), 0.95 if form.trend == DAMPED else 1.0
    pattern = 0.2 * np.sin(2 * np.pi * (np.arange(period) + 0.3) / period) * (form.season != NONE)
    is_product = form.season == MULTIPLICATIVE
    seasons, values = list(1 + pattern if is_product else 100 * pattern), []
    for shock in rng.normal(0, 0.02, length):
        slope, season = phi * slope, seasons.pop(0)
        level += slope
        prediction = level * season if is_product else level + season
        error = shock * (prediction if form.error == MULTIPLICATIVE else 100)
        values.append(prediction + error)
        seasons.append(season + 0.2 * (form.season != NONE) * error / (level if is_product else 1))
        error /= season if is_product else 1
        level, slope = level + 0.5 * error, slope + 0.1 * (form.trend != NONE) * error
    return np.array(values)


def fit_form(form):
    """Return the first seeded series for which `form` is among the fits, and that fit."""
    for seed in range(10):
        y = simulate_ets(form, seed)
        for fit in fit_ets_models(y, 4):
            if fit.form == form:
                return y, fit
    raise AssertionError(f"{form} was never selected")


def build_reference(y, form, **options):
    kinds = map(KINDS.get, form)
    error, trend, season = kinds
    return ETSModel(pd.Series(y), error, trend, form.trend == DAMPED, season, 4, **options)


def smooth_reference(y, fit):
    form, states = fit.form, fit.parameters * fit.scale
    seasons = (fit.parameters if form.season == MULTIPLICATIVE else states)[SEASON:]
    model = build_reference(
        y,
        form,
        initialization_method="known",
        initial_level=states[LEVEL],
        initial_trend=states[SLOPE] if form.trend else None,
        initial_seasonal=seasons if form.season else None,
    )
    alpha, beta, gamma, phi = fit.parameters[:LEVEL]
    parameters = np.array([alpha, alpha * beta, (1 - alpha) * gamma, phi])
    return model.smooth(parameters[[True, form.trend != NONE, form.season != NONE, form.trend == DAMPED]])


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_likelihood_and_forecast_match_statsmodels(form):
    y, fit = fit_form(form)
    reference, prediction = smooth_reference(y, fit), fit.predict(12)
    parameter_count = 3 + 2 * bool(form.trend) + (form.trend == DAMPED) + 4 * bool(form.season)
    penalty = 2 * parameter_count * len(y) / (len(y) - parameter_count - 1)
    # statsmodels updates a multiplicative season with the new level, which differs in second order.
    tolerance = 1e-3 if form.season == MULTIPLICATIVE else 1e-9
    assert fit.aicc == pytest.approx(penalty - 2 * reference.llf, rel=tolerance)
    np.testing.assert_allclose(prediction.mean, reference.forecast(12), rtol=tolerance)
    np.testing.assert_allclose(y - prediction.residuals, reference.fittedvalues, rtol=3 * tolerance)

    shocks = np.random.default_rng(0).normal(0, reference.resid.std(), (12, 20_000))
    paths = np.asarray(reference.simulate(12, anchor="end", repetitions=20_000, random_errors=shocks))
    correction = np.sqrt(len(y) / (len(y) - parameter_count + 1))
    np.testing.assert_allclose(prediction.standard_deviation, correction * paths.std(axis=1), rtol=0.04)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_likelihood_is_at_least_that_of_statsmodels(form):
    y, fit = fit_form(form)
    assert smooth_reference(y, fit).llf >= build_reference(y, form).fit(disp=False).llf - 0.2


def test_missing_value_is_equivalent_to_a_zero_error():
    y = simulate_ets(Form(ADDITIVE, ADDITIVE, ADDITIVE))
    y[[10, 11, 50]] = np.nan
    fit = fit_ets_models(y, 4, is_additive=True)[0]
    assert np.array_equal(np.isnan(fit.predict(1).residuals), np.isnan(y))
    for index in (10, 11, 50):
        y[index] = smooth_reference(y[:index], fit).forecast(1).iloc[0]
    np.testing.assert_allclose(fit.predict(8).mean, smooth_reference(y, fit).forecast(8))


def test_trailing_missing_values_lengthen_the_horizon():
    y = simulate_ets(Form(MULTIPLICATIVE, ADDITIVE, MULTIPLICATIVE))
    expected = fit_ets_models(y, 4)[0].predict(8)
    prediction = fit_ets_models(np.append(y, [np.nan] * 3), 4)[0].predict(5)
    np.testing.assert_allclose(prediction.mean, expected.mean[3:])
    np.testing.assert_allclose(prediction.standard_deviation, expected.standard_deviation[3:])


@pytest.mark.parametrize(
    "pattern",
    [lambda t: 0 * t, lambda t: 7 + 0 * t, lambda t: 3 - 2 * t, lambda t: 50 + t + 9 * (t % 4 == 1)],
)
def test_exact_pattern_continues_with_zero_variance(pattern):
    values = pattern(np.arange(40.0))
    prediction = fit_ets_models(values[:30], 4)[0].predict(10)
    np.testing.assert_allclose(prediction.mean, values[30:], rtol=1e-9)
    assert not prediction.standard_deviation.any()


@pytest.mark.parametrize(("length", "period"), [(8, 1), (8, 4), (9, 12), (160, 53), (100_000, 7)])
def test_forecast_is_equivariant_to_scale(length, period):
    rng = np.random.default_rng(length)
    y = 100 + rng.normal(size=length) + np.resize(rng.normal(0, 5, period), length)
    expected = fit_ets_models(y, period)[0].predict(400)
    assert (expected.standard_deviation > 0).all()
    for scale in (1e-200, 1e200):
        prediction = fit_ets_models(y * scale, period)[0].predict(400)
        np.testing.assert_allclose(prediction.mean / scale, expected.mean, rtol=1e-5)
        np.testing.assert_allclose(
            prediction.standard_deviation / scale, expected.standard_deviation, rtol=1e-4
        )
