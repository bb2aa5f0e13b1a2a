"""The level model of daily data, against processes whose optimal forecast is known."""

from dataclasses import replace

import numpy as np
import pytest

from core.models.fading_level import FadingLevel
from core.models.preprocessing import Preprocessing
from tests.models.preprocessing.generators import build_daily, compute_default_forecast, simulate_ar


def predict(values, horizon):
    data = Preprocessing(transform="none").prepare_series(build_daily(values), {}, horizon)
    return FadingLevel().predict(replace(data, period=1), horizon)


@pytest.mark.parametrize(("coefficient", "steps"), [(0, [1, 30, 365]), (0.9, [1, 7, 365]), (1, [1, 30, 180])])
def test_error_and_variance_are_near_those_of_the_true_model(coefficient, steps):
    rng, indices = np.random.default_rng(0), np.array(steps) - 1
    true_variance = (coefficient ** (2.0 * np.arange(365))).cumsum()[indices]
    excess, variances = [], []
    for _ in range(30):
        values = simulate_ar(rng, 2000, coefficient, 1)
        prediction = predict(values, 365)
        excess.append((prediction.mean[indices] - values[-1] * coefficient ** np.array(steps)) ** 2)
        variances.append(prediction.standard_deviation[indices] ** 2)
    assert (np.mean(excess, axis=0) < 0.35 * true_variance).all()
    ratios = np.mean(variances, axis=0) / (true_variance + np.mean(excess, axis=0))
    assert ratios == pytest.approx(1, abs=0.35)


def test_exact_line_and_constant_continue_across_missing_values():
    for slope in (0, 2):
        values = 5.0 + slope * np.arange(400)
        values[-3:] = np.nan
        assert predict(values, 100).mean == pytest.approx(5 + slope * np.arange(400, 500), rel=1e-6)


def test_default_forecast_leaves_random_walks_to_the_ensemble():
    noise = np.random.default_rng(2).normal(0, 0.01, 500)
    for logs, is_fading in ((noise, True), (noise.cumsum(), False)):
        description = compute_default_forecast(build_daily(np.exp(logs))).details.description
        assert description.startswith("Fading level") == is_fading


def test_residuals_are_one_step_errors():
    values = simulate_ar(np.random.default_rng(1), 1500, 0.7, 1)
    innovations = values[1:] - 0.7 * values[:-1]
    assert np.corrcoef(predict(values, 1).residuals[1:], innovations)[0, 1] > 0.97
