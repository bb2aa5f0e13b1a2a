"""Regressors: their validation, and their effects in every method."""

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.base.panel import Cutoffs, Panel
from core.models.options import ModelOptions
from core.models.registry import MODELS
from tests.models.preprocessing.generators import (
    AUTOMATIC,
    build_daily,
    build_monthly,
    simulate_daily,
    simulate_monthly,
)


def forecast_with_regressors(method, series, regressors, horizon):
    panel = Panel((series,), {series.key: regressors})
    cutoffs = Cutoffs(np.array([0]), np.array([len(series.dates) - 1]))
    return MODELS[method].build_forecaster(ModelOptions()).fit(panel).predict(cutoffs, horizon)


@pytest.mark.parametrize("method", MODELS)
def test_method_estimates_and_applies_regressor_effects(method):
    rng = np.random.default_rng(0)
    values, _ = simulate_monthly(rng, 96)
    promotion = 1.0 * (rng.random(108) < 0.1)
    promotion[96:] = 0
    series = build_monthly(values * (1 + 0.6 * promotion[:96]))
    without = forecast_with_regressors(method, series, {"promotion": build_monthly(promotion)}, 12)
    planned = np.where(np.arange(108) == 100, 1, promotion)
    forecast = forecast_with_regressors(method, series, {"promotion": build_monthly(planned)}, 12)
    lift = forecast.distribution.compute_median()[0] / without.distribution.compute_median()[0]
    assert lift[4] == pytest.approx(1.6, rel=0.12)
    assert np.delete(lift, 4) == pytest.approx(1)
    assert [effect.name for effect in forecast.details[0].regressor_effects] == ["promotion"]
    assert not forecast.details[0].outliers


def test_standard_errors_cover_the_true_coefficient_despite_a_spike():
    rng, scores = np.random.default_rng(1), []
    for _ in range(30):
        price = rng.normal(0, 0.5, 84).cumsum()
        values = simulate_monthly(rng, 72)[0] * np.exp(-0.1 * price[:72])
        values[40] *= 5
        data = AUTOMATIC.prepare_series(build_monthly(values), {"price": build_monthly(price)}, 12)
        (effect,) = data.details.regressor_effects
        scores.append((effect.coefficient + 0.1) / effect.standard_error)
    assert 0.6 < np.sqrt(np.mean(np.square(scores))) < 1.7


def test_seasonal_regressor_is_separated_from_the_yearly_season():
    rng = np.random.default_rng(2)
    temperature = rng.normal(10 * np.cos(np.arange(1130) * 2 * np.pi / 365.25), 3)
    values, expected = simulate_daily(rng, 1100, 30)
    series = build_daily(values * np.exp(0.02 * temperature[:1100]))
    forecast = forecast_with_regressors("blend", series, {"temperature": build_daily(temperature)}, 30)
    assert forecast.details[0].regressor_effects[0].coefficient == pytest.approx(0.02, rel=0.1)
    assert forecast.distribution.compute_median()[0] == pytest.approx(
        (expected * np.exp(0.02 * temperature))[1100:], rel=0.06
    )


PRICE = np.random.default_rng(3).normal(size=42)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.where(np.arange(42) == 14, np.nan, PRICE**2), "“other” has no value for Mar 2016"),
        (np.where(np.arange(42) < 36, 5, 6), "“other” is constant"),
        (3 - 2 * PRICE, "“other” is collinear with “price”"),
    ],
)
def test_invalid_regressor_error_names_the_column(column, message):
    series = build_monthly(simulate_monthly(np.random.default_rng(4), 36)[0])
    with pytest.raises(LogcastError, match=message):
        AUTOMATIC.prepare_series(series, {"price": build_monthly(PRICE), "other": build_monthly(column)}, 6)
