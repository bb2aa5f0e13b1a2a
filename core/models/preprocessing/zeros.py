"""What the zeros of a non-negative series mean: missing values, closed days or intermittent demand."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.series import Series
from .calendar import Calendar
from .robust import compute_median, compute_robust_scale

MAX_RUN_SHARE = 0.2  # runs of typed zeros per period
MAX_ZERO_SHARE = 0.35
MAX_TRAILING_ZEROS = 3  # a longer run at the end is a series that has stopped
MIN_INTERMITTENT_SHARE = 0.25  # a mean interval of 1.32 between demands (Syntetos, Boylan and Croston 2005)


class Zeros(NamedTuple):
    is_isolated: Bools  # (length,): probably typed for missing values
    is_closed: Bools  # (length + horizon,): weekdays, holidays and dates that are always 0
    is_intermittent: bool


def classify_zeros(
    series: Series, y: Floats, horizon: int, period: int, build_calendar: Callable[[], Calendar | None]
) -> Zeros:
    """Classify the zeros of `y`, the values of `series` that are not excluded."""
    is_closed = np.zeros(len(y) + horizon, bool)
    if not (y == 0).any() or (y < 0).any():
        return Zeros(is_closed[: len(y)], is_closed, False)
    is_isolated = _find_isolated_zeros(y, period)
    if calendar := build_calendar():
        is_closed = calendar.find_closed_periods(y, is_isolated)
    remaining = np.where(is_isolated | is_closed[: len(y)], np.nan, y)
    return Zeros(is_isolated & ~is_closed[: len(y)], is_closed, _is_intermittent(remaining, series, period))


def find_runs(is_marked: Bools) -> list[tuple[int, int]]:
    """Return the start and stop index of each run of marked periods."""
    edges = np.flatnonzero(np.diff(is_marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _find_isolated_zeros(y: Floats, period: int) -> Bools:
    """Mark the zeros that are far below the positive values around them, and not usual in their season."""
    seasons = np.arange(len(y)) % period
    counts, zero_counts = np.bincount(seasons, y == y), np.bincount(seasons, y == 0)
    is_seasonal = (zero_counts > 1) & (zero_counts > 0.75 * counts)
    is_isolated: Bools = (y == 0) & ~is_seasonal[seasons]
    indices = np.flatnonzero(y > 0)
    positive, runs = y[indices], find_runs(is_isolated)
    count = counts[~is_seasonal].sum()
    if (
        len(indices) < 6
        or is_seasonal.mean() > 0.5
        or len(runs) > max(2, MAX_RUN_SHARE * count)
        or is_isolated[indices[0] :].sum() > MAX_ZERO_SHARE * count
        or compute_robust_scale(np.diff(np.log(positive))) > 0.6
    ):
        return np.zeros(len(y), bool)
    resolution = 1 if (positive % 1 == 0).all() else 0
    for start, stop in runs:
        position = int(np.searchsorted(indices, start))
        level = compute_median(positive[max(0, position - 6) : position + 6])
        neighbor = positive[max(0, position - 1) : position + 1].min()
        if (
            neighbor < level / 4
            or level < 10 * resolution
            or (position == len(indices) and len(y) - start > MAX_TRAILING_ZEROS)
        ):
            is_isolated[start:stop] = False
    return is_isolated


def _is_intermittent(y: Floats, series: Series, period: int) -> bool:
    """Whether many of the last values of `y` are 0, and no season of `series` explains the demand."""
    indices = np.flatnonzero(y == y)
    indices = indices[int((y[indices] > 0).argmax()) :]
    recent = y[indices[-max(36, series.frequency.periods_per_year) :]]
    if not y[indices].any() or np.mean(recent == 0) < MIN_INTERMITTENT_SHARE:
        return False
    roots = np.sqrt(y[indices] / y[indices].max())
    for levels in (indices % period, series.dates[indices].astype("M8[M]").astype(np.int64) % 12):
        counts = np.bincount(levels)
        residuals = roots - (np.bincount(levels, roots) / counts.clip(1))[levels]
        degrees_of_freedom = len(indices) - np.count_nonzero(counts)
        if (
            degrees_of_freedom >= max(6, len(indices) / 2)
            and residuals @ residuals / degrees_of_freedom < 0.4 * roots.var()
        ):
            return False
    return True
