import numpy as np
import pytest

from core.base.panel import Cutoffs, Panel
from core.evaluation.backtest import BacktestResult
from core.evaluation.metrics import compute_diebold_mariano, compute_scores
from tests.factories import build_series


def test_scores_match_definitions():
    panel = Panel((build_series([2, 4, 6, 8, 4, 8, 12, 16, 20]),))
    backtest = BacktestResult(
        Cutoffs(np.array([0]), np.array([7])), np.array([[[10.0, 13, 15, 17, 22]]]), [False]
    )
    scores = {
        name: value.item() for name, value in compute_scores(panel, backtest, np.array([[20.0]]), 4).items()
    }
    pinball = (0.025 * 10 + 0.1 * 7 + 0.5 * 5 + 0.9 * 3 + 0.025 * 2) / 5
    level, naive_error = (4 + 8 + 12 + 16) / 4, (2 + 4 + 6 + 8) / 4
    assert scores == pytest.approx(
        {
            "mae": 5,
            "bias": -5,
            "mase": 5 / naive_error,
            "quantile_loss": pinball,
            "relative_mae": 5 / level,
            "relative_bias": -5 / level,
            "relative_quantile_loss": pinball / level,
            "coverage80": 0,
            "coverage95": 1,
        }
    )


@pytest.mark.parametrize("horizon", [1, 12])
def test_diebold_mariano_has_nominal_size_with_overlapping_horizons(horizon):
    rng = np.random.default_rng(0)
    samples = [np.convolve(rng.normal(size=89 + horizon), np.ones(horizon), "valid") for _ in range(1000)]
    p_values = np.array([compute_diebold_mariano(sample, 90 // horizon)[1] for sample in samples])
    assert np.mean(p_values < 0.05) == pytest.approx(0.05, abs=0.03)
    assert (
        np.median(
            [compute_diebold_mariano(sample + 2 * horizon**0.5, 90 // horizon)[1] for sample in samples]
        )
        < 0.01
    )


def test_mase_uses_naive_error_within_first_cycle():
    panel = Panel((build_series([100, 102] * 5),))
    backtest = BacktestResult(Cutoffs(np.array([0]), np.array([8])), np.full((1, 1, 5), 101.0), [False])
    assert compute_scores(panel, backtest, np.array([[102.0]]), 52)["mase"].item() == 0.5
