"""The common factors of a panel's forecast errors."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.series import Series

MAX_PERIOD_COUNT = 400  # the most recent periods suffice for a correlation
FACTOR_COUNT = 4
MAX_LOADING = 0.995
MAX_GROUP_SHARE = 0.8  # of the variance that the first factor leaves, the most that the others explain
# A loading is 0 up to the first t statistic and has its full value from the second.
T_STATISTIC_RANGE = (2.0, 3.0)
MIN_RELATED_SHARE = 0.1  # about 4% of unrelated series pass that test by chance
_MAX_SCORE = 4  # standardized errors are clipped here, so that one shock does not decide a correlation
_BARTLETT_LAG_COUNT = 13


def align_series(all_series: Sequence[Series], origin: np.datetime64) -> Floats:
    """Return the latest values up to `origin`, shape (series_count, period_count); NaN where missing."""
    stops = [int(series.dates.searchsorted(origin, "right")) for series in all_series]
    last_dates = [
        series.dates[stop - 1] if stop else origin for series, stop in zip(all_series, stops, strict=True)
    ]
    ordinals = all_series[0].frequency.to_ordinals(np.array([*last_dates, origin]))
    ends = (MAX_PERIOD_COUNT + ordinals[:-1] - ordinals[-1]).tolist()
    values = np.full((len(all_series), MAX_PERIOD_COUNT), np.nan)
    for row, series, stop, end in zip(values, all_series, stops, ends, strict=True):
        if (count := min(stop, end)) > 0:
            row[end - count : end] = series.values[stop - count : stop]
    return values[:, np.isnan(values).all(axis=0).argmin() :]


def estimate_loadings(values: Floats, period: int) -> Floats:
    """Return each row's correlations with the factors, shape (series_count, FACTOR_COUNT).

    `values` are from `align_series`. The errors are those of a seasonal random walk with drift one cycle
    ahead, which needs no model fit. The first factor comes from the centroid method (Thurstone 1947).
    A series that is not significantly and positively correlated with the others has loadings of 0.
    """
    lag = period if values.shape[1] > 2 * period + 2 else 1
    if len(values) < 2 or values.shape[1] < 5:
        return np.zeros((len(values), FACTOR_COUNT))
    modeled = np.log(values, where=~(values <= 0).any(axis=1, keepdims=True), out=values.copy())
    changes = modeled[:, lag:] - modeled[:, :-lag]
    errors = _standardize(changes)
    # Differenced errors are a larger sample where cycles are long, as in house prices.
    t_statistics = np.maximum(*map(_test_correlation, (errors, _standardize(np.diff(changes)))))
    weights = np.interp(t_statistics, T_STATISTIC_RANGE, (0, 1))
    if np.count_nonzero(weights) < max(2, MIN_RELATED_SHARE * len(weights)):
        return np.zeros((len(values), FACTOR_COUNT))
    # Averaging over the pairs that are observed keeps a short series' loading unbiased.
    is_observed = ~np.isnan(changes)
    products = (errors * (weights @ errors - weights[:, None] * errors)).sum(axis=1)
    pair_counts = (is_observed * (weights @ is_observed - weights[:, None] * is_observed)).sum(axis=1)
    mean_correlations = (products / pair_counts.clip(1e-9)).clip(0)
    first = weights * mean_correlations / np.sqrt(max(np.average(mean_correlations, weights=weights), 1e-9))
    first = first.clip(max=MAX_LOADING)[:, None]
    others = _estimate_group_loadings(
        weights[:, None] * errors / np.sqrt(is_observed.sum(1, keepdims=True).clip(1))
    )
    shares = np.square(others).sum(axis=1, keepdims=True) / (1 - first**2)
    return np.hstack([first, others / np.sqrt(shares / MAX_GROUP_SHARE).clip(1)])


def condition_loadings(loadings: Floats, is_given: Bools) -> Floats:
    """Return one series' `loadings` at each step, without the first factor where it `is_given`."""
    return np.where(is_given[:, None], np.append(0, loadings[1:]) / np.sqrt(1 - loadings[0] ** 2), loadings)


def _estimate_group_loadings(errors: Floats) -> Floats:
    """Return the loadings on the principal components after the first, from `errors` with rows of norm 1.

    Each eigenvalue is reduced by 1, which independent series would have, so weak components vanish.
    """
    # The matrix of periods has the correlation matrix's eigenvalues, and does not grow with series_count.
    eigenvalues, vectors = (part[..., -FACTOR_COUNT:-1] for part in np.linalg.eigh(errors.T @ errors))
    loadings: Floats = errors @ vectors * np.sqrt(1 - 1 / eigenvalues.clip(1))
    return loadings


def _standardize(rows: Floats) -> Floats:
    """Return clipped rows with mean 0 and variance 1; missing values and constant rows become 0."""
    is_observed = np.isfinite(rows)
    counts = is_observed.sum(axis=1, keepdims=True).clip(1)
    scores = np.where(is_observed, rows, 0)
    scores /= np.abs(scores).max(axis=1, keepdims=True).clip(1e-300)
    for limit in (_MAX_SCORE, np.inf):
        scores = is_observed * (scores - scores.sum(axis=1, keepdims=True) / counts)
        spread = np.sqrt((scores**2).sum(axis=1, keepdims=True) / counts)
        scores = (scores / np.where(spread > 1e-9, spread, np.inf)).clip(-limit, limit)
    return scores


def _test_correlation(errors: Floats) -> Floats:
    """Return the t statistic of each row's correlation with the others' sum (Bartlett 1935)."""
    others = (errors.sum(axis=0) - errors) * (errors != 0)
    x, y = (rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9) for rows in (errors, others))
    inflation = 1 + 2 * sum(
        np.vecdot(x[:, lag:], x[:, :-lag]) * np.vecdot(y[:, lag:], y[:, :-lag])
        for lag in range(1, _BARTLETT_LAG_COUNT + 1)
    )
    effective_counts = np.count_nonzero(errors, axis=1) / np.maximum(inflation, 1)
    fisher_z = np.arctanh(np.vecdot(x, y).clip(-0.999, 0.999))
    t_statistics: Floats = fisher_z * np.sqrt((effective_counts - 3).clip(0))
    return t_statistics
