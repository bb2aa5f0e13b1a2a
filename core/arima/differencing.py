"""Selection of d and D (Hyndman and Khandakar 2008; Wang, Smith and Hyndman 2006)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, interpolate_missing
from .sample import difference
from .stl import decompose_stl

SEASONAL_STRENGTH_THRESHOLD = 0.64
KPSS_CRITICAL_VALUE = 0.463  # at 5%
MAX_DIFFERENCES = 2


@dataclass(frozen=True)
class Differencing:
    """The selected differences, with the test statistics behind them."""

    d: int
    D: int
    seasonal_strength: float | None = None  # None if there are too few cycles to test
    kpss: tuple[float, ...] = ()  # after 0, 1, … ordinary differences


def is_constant(values: Floats, scale: float) -> bool:
    return bool(values.max() - values.min() <= 1e-8 * scale)


def compute_seasonal_strength(y: Floats, period: int) -> float:
    """Return 1 − var(remainder) / var(remainder + seasonal) of STL, at least 0. `y` has no NaN."""
    trend, seasonal = decompose_stl(y, period)
    remainder = y - trend - seasonal
    remainder -= remainder.sum() / len(y)
    detrended = remainder + seasonal - seasonal.sum() / len(y)
    return max(0.0, 1 - float(remainder @ remainder / total)) if (total := detrended @ detrended) else 0.0


def compute_kpss_statistic(y: Floats) -> float:
    """Return the level statistic of Kwiatkowski, Phillips, Schmidt and Shin (1992), with ⌊3√n / 13⌋ lags."""
    deviations, lag_count = y - y.sum() / len(y), int(3 * math.sqrt(len(y)) / 13)
    long_run_sum = deviations @ deviations
    for lag in range(1, lag_count + 1):
        long_run_sum += 2 * (1 - lag / (lag_count + 1)) * (deviations[lag:] @ deviations[:-lag])
    partial_sums = deviations.cumsum()
    return float(partial_sums @ partial_sums / (len(y) * long_run_sum))


def choose_differences(
    y: Floats, period: int, is_allowed: Callable[[int, int], bool] = lambda d, D: True
) -> Differencing:
    """Set D = 1 if the seasonal strength exceeds 0.64, then increase d, up to 2, while KPSS exceeds 0.463.

    Missing values are interpolated for these tests only. A difference is taken only if `is_allowed(d, D)`.
    """
    observed_indices = np.flatnonzero(~np.isnan(y))
    is_testable = (
        2 < 2 * period < len(observed_indices)
        and np.bincount(observed_indices % period, minlength=period).all()
    )
    y = interpolate_missing(y)
    y = y / (np.abs(y).max() or 1.0)
    strength = compute_seasonal_strength(y, period) if is_testable else None
    d, D = 0, int(strength is not None and strength > SEASONAL_STRENGTH_THRESHOLD and is_allowed(0, 1))
    y = difference(y, 0, D, period)
    statistics: list[float] = []
    while d < MAX_DIFFERENCES and not is_constant(y, 1.0):
        statistics.append(compute_kpss_statistic(y))
        if statistics[-1] <= KPSS_CRITICAL_VALUE or not is_allowed(d + 1, D):
            break
        y, d = difference(y, 1), d + 1
    return Differencing(d, D, strength, tuple(statistics))
