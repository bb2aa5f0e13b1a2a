"""Seasonal indices by classical decomposition (Hyndman and Athanasopoulos 2021, section 3.4).

Recent cycles weigh more, and noisy indices shrink toward no season (Miller and Williams 2003).
"""

import math

import numpy as np

from ..base.arrays import Floats
from ..base.jit import kernel, routine


@kernel
def estimate_seasonal_indices(
    y: Floats, interpolated: Floats, period: int, is_multiplicative: bool, discount: float
) -> tuple[Floats, float]:
    """Return the indices, shape (period,), and the share of the raw indices that shrinkage kept.

    `y` has at least two cycles, and `interpolated` is `y` without NaN. Index 0 is the season of `y[0]`.
    Each cycle has `discount` times the weight of the next.
    """
    deviations = _compute_trend(interpolated, period, is_multiplicative)
    for t in range(len(y)):
        deviations[t] = y[t] / deviations[t] - 1 if is_multiplicative else y[t] - deviations[t]
    indices = np.empty(period)
    center = noise = freedom = 0.0
    for season in range(period):
        mean = scatter = weight = squared_weight = 0.0
        for t in range(season, len(y), period):
            if not math.isnan(y[t]):  # a weighted form of Welford's update
                weight, squared_weight = discount * weight + 1, discount**2 * squared_weight + 1
                change = deviations[t] - mean
                mean += change / weight
                scatter = discount * scatter + change * (deviations[t] - mean)
        indices[season] = mean
        center += mean / period
        if weight:
            noise += scatter * squared_weight / weight**2
            freedom += weight - squared_weight / weight
    signal = 0.0
    for season in range(period):
        signal += (indices[season] - center) ** 2 / (period - 1)
    share = 1 - noise / freedom / signal if noise < signal * freedom else 0.0
    for season in range(period):
        index = share * (indices[season] - center)
        indices[season] = 1 + index / (1 + center) if is_multiplicative else index
    return indices, share


@routine
def _compute_trend(y: Floats, period: int, is_positive: bool) -> Floats:
    """Return the centered moving average, extended to both ends with the slope of its outermost cycle."""
    first, last = period // 2, len(y) - 1 - period // 2
    trend = np.empty(len(y))
    for t in range(first, last + 1):
        total = 0.0 if period % 2 else -(y[t - first] + y[t + first]) / 2
        for neighbor in range(t - first, t + first + 1):
            total += y[neighbor]
        trend[t] = total / period
    span = min(period, last - first)
    for edge, direction in ((first, -1), (last, 1)):
        slope = (trend[edge] - trend[edge - direction * span]) / span
        for step in range(1, first + 1):
            value = trend[edge] + step * slope
            trend[edge + direction * step] = max(value, trend[edge] / 4) if is_positive else value
    return trend
