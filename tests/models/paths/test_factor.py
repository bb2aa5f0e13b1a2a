import numpy as np
import pytest

from core.models.paths.factor import align_series, condition_loadings, estimate_loadings
from tests.factories import build_series, simulate_arima


def simulate_factor_panel(loadings, length, seed=0):
    rng, loadings = np.random.default_rng(seed), np.array(loadings)[:, None]
    shocks = loadings * rng.normal(size=length) + np.sqrt(1 - loadings**2) * rng.normal(
        size=(len(loadings), length)
    )
    return 100 * np.exp(0.01 * shocks.cumsum(axis=1))


@pytest.mark.parametrize("expected", [[0.9, 0.9], [0.9, 0.8, 0.7, 0.9, 0.6, 0.8, 0, 0]])
def test_loadings_recover_simulated_factor(expected):
    loadings = estimate_loadings(simulate_factor_panel(expected, 400), 4)
    assert loadings[:, 0] == pytest.approx(expected, abs=0.13)


@pytest.mark.parametrize("series_count", [2, 5, 40])
def test_unrelated_series_with_shared_season_and_trend_are_independent(series_count):
    season, correlations = np.resize([1, 1.2, 0.9, 1.1], 80), []
    for seed in range(40):
        values = np.array(
            [season * simulate_arima(100 * seed + row, 80, ar=(0.8,)) for row in range(series_count)]
        )
        loadings = estimate_loadings(values, 4)
        correlations.append((loadings @ loadings.T)[np.triu_indices(series_count, 1)].mean())
    assert np.median(correlations) == 0
    assert np.mean(correlations) < 0.03


def test_group_that_errs_together_stays_correlated_given_first_factor():
    shocks = np.random.default_rng(0).normal(size=(22, 400))
    shocks[2:8] = 0.8 * shocks[1] + 0.6 * shocks[2:8]
    loadings = estimate_loadings(np.exp(0.01 * (shocks[0] + shocks[2:]).cumsum(axis=1)), 1)
    by_step = np.array([condition_loadings(row, np.array([False, True])) for row in loadings])
    joint, conditional = (rows @ rows.T for rows in by_step.swapaxes(0, 1))
    pairs = np.triu_indices(6, 1)
    assert joint[pairs].mean() == pytest.approx(0.82, abs=0.12)
    assert joint[:6, 6:].mean() == pytest.approx(0.5, abs=0.08)
    assert conditional[pairs].mean() > 0.15  # the first factor has absorbed part of the group's


def test_chance_correlations_in_large_panel_make_no_factor():
    assert not estimate_loadings(simulate_factor_panel([0] * 1000, 140), 4).any()


def test_constant_empty_and_short_series_have_no_loading():
    values = np.vstack([simulate_factor_panel([0.9] * 3, 100), np.full((3, 100), np.nan)])
    values[3], values[4, -2:] = 7, (1, 2)
    loadings = estimate_loadings(values, 4)
    assert (loadings[:3, 0] > 0.7).all()
    assert (loadings[3:] == 0).all()


def test_alignment_uses_no_value_after_origin():
    panel = [
        build_series([1, 2, 3, 4]),
        build_series([5, 6], first="1990-04-01"),
        build_series([7]),
        build_series([8], first="1995-01-01"),
    ]
    expected = [[1, 2, 3], [np.nan, 5, 6], [7, np.nan, np.nan], [np.nan] * 3]
    np.testing.assert_equal(align_series(panel, np.datetime64("1990-07-01")), expected)
