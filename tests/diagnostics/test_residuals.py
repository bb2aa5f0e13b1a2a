import numpy as np
import pytest

from core.arima.order import Order
from core.arima.search import auto_arima, fit_order
from core.diagnostics.residuals import check_residuals
from core.io.reader import read_path
from tests.arima.test_search import fit_states

RANDOM_WALK = Order(0, 1, 0)


def test_ljung_box_matches_r():
    pairs = [(fit, r["ljung_box"]) for fit, r in fit_states() if abs(fit.aicc - r["aicc"]) < 0.01]
    assert len(pairs) >= 40
    for fit, expected in pairs:
        test = check_residuals(fit).ljung_box
        assert [test.lag, test.statistic, test.p_value] == pytest.approx(
            [*expected.values()], rel=0.02, abs=0.005
        )


@pytest.mark.parametrize("length", [12, 60, 500])
def test_gaussian_residuals_rarely_have_outliers(length):
    walks = np.random.default_rng(0).normal(size=(200, length)).cumsum(axis=1)
    counts = [len(check_residuals(fit_order(y, RANDOM_WALK).fit).outlier_indices) for y in walks]
    assert np.count_nonzero(counts) <= 6


def test_outliers_are_reported_and_do_not_mask_each_other():
    shocks = np.random.default_rng(0).normal(size=100)
    shocks[[30, 55, 80]] = 12, -15, 10
    check = check_residuals(fit_order(shocks.cumsum(), RANDOM_WALK).fit)
    assert check.ljung_box.p_value > 0.05
    assert not check.is_white_noise
    assert check.outlier_indices.tolist() == [55, 30, 80]
    assert check.outlier_scores == pytest.approx([-15, 12, 10], rel=0.1)


def test_past_collapse_is_not_white_noise(shared):
    series = read_path(shared / "data/cases/past_shock.csv").series[0]
    check = check_residuals(auto_arima(np.log(series.values), 12, keep_mean=True).fit)
    assert not check.is_white_noise
    assert check.outlier_scores[0] < -10
