"""Each expanding estimate equals the ordinary estimate from the rows known by its date."""

import itertools

import numpy as np
import pandas as pd

from core.evaluation.expanding import compute_expanding_quantiles, compute_moving_mean, fit_expanding_ridge

DATE_COUNT = 4
DATE_INDEX = np.random.default_rng(0).integers(0, DATE_COUNT + 2, 6000)


def test_quantiles_match_numpy():
    values, levels = np.random.default_rng(1).normal(DATE_INDEX / 3, 1), np.array([0.025, 0.5, 0.9])
    weights = np.random.default_rng(2).uniform(size=6000) + (values > 0)
    expected = [
        np.quantile(values, levels, weights=weights * (date >= DATE_INDEX), method="inverted_cdf")
        for date in range(DATE_COUNT)
    ]
    np.testing.assert_allclose(
        compute_expanding_quantiles(DATE_INDEX, values, weights, levels, DATE_COUNT), expected, atol=0.04
    )


def test_moving_mean_matches_pandas():
    y = np.where(np.arange(30) % 10 < 4, np.nan, np.random.default_rng(0).normal(size=30))
    for window, is_centered in itertools.product((1, 3, 4, 50), (False, True)):
        expected = pd.Series(y).rolling(window, min_periods=1, center=is_centered).mean()
        np.testing.assert_allclose(compute_moving_mean(y, window, is_centered), expected)


def test_ridge_matches_augmented_least_squares():
    rng = np.random.default_rng(2)
    x, y, penalty = rng.normal(size=(6000, 3)), rng.normal(size=6000), rng.uniform(1, 900, (DATE_COUNT, 1))
    for date, actual in enumerate(fit_expanding_ridge(DATE_INDEX, x, y, DATE_COUNT, penalty)):
        rows = date >= DATE_INDEX
        augmented = np.vstack([x[rows], np.sqrt(penalty[date]) * np.eye(3)])
        np.testing.assert_allclose(actual, np.linalg.lstsq(augmented, np.append(y[rows], np.zeros(3)))[0])
