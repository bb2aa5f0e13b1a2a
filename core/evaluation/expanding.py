"""Expanding-window estimators: one estimate for each date, from the rows that are known by that date.

`date_index[i]` is the index of the first date on which row i is known; `date_count` or more means never.
Results have `date_count` rows. Models that learn from a backtest use these, which prevents look-ahead.
"""

import numpy as np

from ..base.arrays import Dates, Floats, Ints

PRIOR_ROW_COUNT = 100
_BIN_WIDTH, _BIN_COUNT = 0.04, 300  # a histogram centered on zero is much faster than sorting at every date


def select_refit_dates(origins: Dates, growth: float) -> Dates:
    """Return the dates on which the number of `origins` has grown by the share `growth`."""
    dates, counts = np.unique(origins, return_counts=True)
    return np.asarray(dates[np.diff(np.log(counts.cumsum()) // growth, prepend=-1) > 0])


def find_latest_rows(dates: Dates, origins: Dates) -> Ints:
    """Return the index of the last of `dates` that is not after each origin, or else 0."""
    return (dates.searchsorted(origins, "right") - 1).clip(0)


def compute_moving_mean(y: Floats, window: int, is_centered: bool = False) -> Floats:
    """Return the mean of `window` periods, trailing by default, without NaN; NaN where all are NaN."""
    is_observed, sums = y == y, np.zeros((2, len(y) + window))
    start = window // 2 + 1 if is_centered else window
    sums[:, start : start + len(y)] = np.where(is_observed, y, 0), is_observed
    sums = sums.cumsum(axis=1)
    totals, counts = sums[:, window:] - sums[:, :-window]
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))


def compute_expanding_sum(date_index: Ints, terms: Floats, date_count: int) -> Floats:
    """Sum `terms`, shape (row_count, ...)."""
    columns = terms.reshape(len(date_index), int(np.prod(terms.shape[1:]))).T
    sums = np.transpose([np.bincount(date_index, column, date_count + 1)[:date_count] for column in columns])
    return sums.reshape(date_count, *terms.shape[1:]).cumsum(axis=0, dtype=float)


def compute_expanding_mean(date_index: Ints, values: Floats, weights: Floats, date_count: int) -> Floats:
    """Return the weighted mean, which is zero until a row is known."""
    total = compute_expanding_sum(date_index, weights, date_count)
    return compute_expanding_sum(date_index, values * weights, date_count) / np.where(total > 0, total, 1.0)


def compute_effective_count(date_index: Ints, weights: Floats, date_count: int) -> Floats:
    """Return the effective sample size of the weighted rows (Kish 1965)."""
    total = compute_expanding_sum(date_index, weights, date_count)
    return total**2 / np.where(total > 0, compute_expanding_sum(date_index, weights**2, date_count), 1.0)


def fit_expanding_ridge(
    date_index: Ints, x: Floats, y: Floats, date_count: int, penalty: Floats | None = None
) -> Floats:
    """Regress `y` on `x`, shape (row_count, feature_count), with a ridge `penalty`, shape (date_count, 1).

    The default penalty shrinks the coefficients to zero as PRIOR_ROW_COUNT rows would.
    """
    gram = compute_expanding_sum(date_index, x[:, :, None] * x[:, None, :], date_count)
    moment = compute_expanding_sum(date_index, x * y[:, None], date_count)
    if penalty is None:
        row_count = compute_expanding_sum(date_index, np.ones(len(y)), date_count).clip(1)
        penalty = gram.diagonal(axis1=1, axis2=2) * (PRIOR_ROW_COUNT / row_count)[:, None] + 1e-9
    return np.linalg.solve(gram + penalty[:, :, None] * np.eye(x.shape[1]), moment[..., None])[..., 0]


def compute_expanding_quantiles(
    date_index: Ints, values: Floats, weights: Floats, levels: Floats, date_count: int
) -> Floats:
    """Return weighted quantiles, shape (date_count, level_count): zero at first, and clipped to ±6."""
    bins = (values / _BIN_WIDTH + _BIN_COUNT / 2).clip(0, _BIN_COUNT - 1).astype(np.intp)
    size = date_count * _BIN_COUNT
    counts = np.bincount(date_index * _BIN_COUNT + bins, weights, size)[:size].reshape(-1, _BIN_COUNT)
    return _compute_histogram_quantiles(counts.cumsum(axis=0, dtype=float), levels)


def compute_residual_quantiles(
    date_index: Ints, x: Floats, y: Floats, coefficients: Floats, weights: Floats, levels: Floats
) -> Floats:
    """Return weighted quantiles of `y - x @ coefficients[date]`, shape (date_count, level_count).

    Residuals are clipped to ±6. Quantiles are zero until a row is known.
    """
    order, dates = date_index.argsort(kind="stable"), np.arange(len(coefficients))
    x, y, weights = x[order] / _BIN_WIDTH, y[order] / _BIN_WIDTH + _BIN_COUNT / 2, weights[order]
    counts = np.zeros((len(dates), _BIN_COUNT))
    for date, row_count in enumerate(np.searchsorted(date_index[order], dates, "right")):
        bins = (y[:row_count] - x[:row_count] @ coefficients[date]).clip(0, _BIN_COUNT - 1).astype(np.intp)
        counts[date] = np.bincount(bins, weights[:row_count], _BIN_COUNT)
    return _compute_histogram_quantiles(counts, levels)


def _compute_histogram_quantiles(counts: Floats, levels: Floats) -> Floats:
    cumulative, dates = counts.cumsum(axis=1), np.arange(len(counts))
    targets = cumulative[:, -1:] * levels
    bins = (cumulative[:, None, :] < targets[:, :, None]).sum(axis=2)
    with np.errstate(invalid="ignore"):
        positions = bins + 1 - (cumulative[dates[:, None], bins] - targets) / counts[dates[:, None], bins]
    quantiles: Floats = np.nan_to_num((positions - _BIN_COUNT / 2) * _BIN_WIDTH)
    return quantiles
