"""Accuracy metrics of a backtest, and the test of whether two methods differ."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.panel import Panel
from ..base.series import Series
from .backtest import SCORED_LEVELS, BacktestResult
from .expanding import compute_moving_mean

Scores = dict[str, Floats]  # by metric, shape (cutoff_count, horizon); NaN where there is no actual value


@dataclass(frozen=True, eq=False)
class MetricTable:
    """Mean scores for each group of forecasts, such as each horizon or each origin year."""

    groups: Ints
    counts: Ints
    means: dict[str, Floats]

    def compute_overall(self, metric: str) -> float:
        return float(np.average(self.means[metric], weights=self.counts))


def compute_scores(panel: Panel, backtest: BacktestResult, actuals: Floats, period: int) -> Scores:
    """Score every forecast. No score depends on the model's transform.

    `mae`, `bias` (median less actual) and `quantile_loss` are in the data's units. `mase` divides by the
    in-sample seasonal naive error (Hyndman and Koehler 2006), or within the first cycle by the naive error.
    The `relative_` scores divide by the mean absolute value of the year up to the origin.
    """
    series_index, time_index = backtest.cutoffs
    scales = np.empty((2, len(time_index), 1))
    for index in np.unique(series_index):
        rows = series_index == index
        scales[:, rows, 0] = _compute_scales(panel.series[index], period)[:, time_index[rows]]
    level, naive_error = scales
    excess = backtest.quantiles - actuals[..., None]
    excess[np.abs(excess) <= 1e-9 * level[..., None]] = 0  # a rounding error is not a miss
    pinball = np.maximum(-SCORED_LEVELS * excess, (1 - SCORED_LEVELS) * excess)
    bias = excess[..., len(SCORED_LEVELS) // 2]
    scores = {"mae": np.abs(bias), "bias": bias, "quantile_loss": pinball.mean(axis=-1)}
    scores |= {f"relative_{name}": values / level for name, values in scores.items()}
    scores["mase"] = scores["mae"] / np.where(naive_error > 0, naive_error, level)
    for coverage, low, high in ((80, 1, -2), (95, 0, -1)):
        scores[f"coverage{coverage}"] = (excess[..., low] <= 0) * (excess[..., high] >= 0) + 0 * bias
    return scores


def summarize_scores(scores: Scores, groups: Ints) -> MetricTable:
    """Average the scores within `groups`, which broadcasts to (cutoff_count, horizon)."""
    is_scored = ~np.isnan(scores["mae"])
    labels, index, counts = np.unique(
        np.broadcast_to(groups, is_scored.shape)[is_scored], return_inverse=True, return_counts=True
    )
    means = {name: np.bincount(index, values[is_scored]) / counts for name, values in scores.items()}
    return MetricTable(labels, counts, means)


def compute_diebold_mariano(loss_differences: Floats, window_count: float) -> tuple[float, float]:
    """Return the statistic and two-sided p-value for a zero mean (Diebold and Mariano 1995).

    `loss_differences` has one value per origin date, averaged over series, so series may err together.
    Overlapping horizons are allowed for by the equal-weighted cosine estimator of the long-run variance
    (Lazarus, Lewis, Stock and Watson 2018), with fewer degrees of freedom than independent windows.
    """
    from scipy.special import stdtr

    count = len(loss_differences)
    degrees = int(min(0.4 * count ** (2 / 3), 2 * window_count / 3))
    if degrees < 1:
        return np.nan, np.nan
    basis = np.cos(np.pi * np.outer(np.arange(1, degrees + 1), np.arange(count) + 0.5) / count)
    standard_error = np.sqrt(2 * np.mean((basis @ loss_differences) ** 2)) / count
    statistic = float(loss_differences.mean() / max(standard_error, 1e-12))
    return statistic, float(2 * stdtr(degrees, -abs(statistic)))


def _compute_scales(series: Series, period: int) -> Floats:
    """Return the recent level and the mean seasonal naive error at each time index, shape (2, length)."""
    y = series.values
    seasonal_error, naive_error = (
        compute_moving_mean(np.abs(y - np.append(np.full(lag, np.nan), y)[: len(y)]), len(y))
        for lag in (period, 1)
    )
    level = compute_moving_mean(np.abs(y), series.frequency.periods_per_year)
    level = np.where(level > 0, level, compute_moving_mean(np.abs(y), len(y)))
    error = np.where(seasonal_error > 0, seasonal_error, naive_error)
    return np.array([np.where(level > 0, level, 1), error])
