"""STL: seasonal-trend decomposition by loess (Cleveland, Cleveland, McRae and Terpenning 1990)."""

import math

import numpy as np

from ..base.arrays import Floats
from ..base.jit import kernel, routine

INNER_ITERATIONS = 2
SEASONAL_WINDOW = 11  # cycles over which the season is locally constant


@routine
def _fit_local(y: Floats, window: int, degree: int, index: int) -> float:
    """Return the loess estimate of `degree` 0 or 1 at `index`, with tricube weights."""
    first = max(0, min(index - window // 2, len(y) - window))
    last = min(first + window, len(y)) - 1
    bandwidth = float(max(index - first, last - index) + max(window - len(y), 0) // 2)
    total = sum_x = sum_xx = sum_y = sum_xy = 0.0
    for t in range(first, last + 1):
        x = float(t - index)
        distance = abs(x) / bandwidth
        taper = 1.0 - distance * distance * distance
        weight = taper * taper * taper
        total += weight
        sum_x += weight * x
        sum_xx += weight * x * x
        sum_y += weight * y[t]
        sum_xy += weight * x * y[t]
    mean_x, mean_y = sum_x / total, sum_y / total
    variance = sum_xx / total - mean_x * mean_x
    if degree and math.sqrt(variance) > 0.001 * (len(y) - 1):
        return mean_y - mean_x * (sum_xy / total - mean_x * mean_y) / variance
    return mean_y


@routine
def _smooth_loess(y: Floats, window: int, degree: int, output: Floats) -> None:
    """Fill `output` with loess estimates at every tenth of `window`, and interpolate between them."""
    stride, previous = (window + 9) // 10, 0
    for position in range(0, len(y) + stride - 1, stride):
        index = min(position, len(y) - 1)
        output[index] = _fit_local(y, window, degree, index)
        change = output[index] - output[previous]
        for t in range(previous + 1, index):
            output[t] = output[previous] + change * (t - previous) / (index - previous)
        previous = index


@kernel
def decompose_stl(y: Floats, period: int) -> tuple[Floats, Floats]:
    """Return the trend and the season of `y`, which has no NaN and at least two cycles."""
    # Numba would compile the routines again for each literal argument.
    length, window, constant, linear = len(y), int(SEASONAL_WINDOW), int(0), int(1)  # noqa: RUF046, UP018
    trend_window = math.ceil(1.5 * period / (1 - 1.5 / window)) | 1
    cycles, averaged = np.empty(length + 2 * period), np.empty(length + 2 * period)
    trend, seasonal, values, smoothed = np.empty(length), np.empty(length), np.empty(length), np.empty(length)
    for iteration in range(INNER_ITERATIONS):
        for season in range(period):  # smooth each cycle-subseries, and extend it by one value at both ends
            count = (length - season - 1) // period + 1
            for i in range(count):
                values[i] = y[season + i * period] - (trend[season + i * period] if iteration else 0.0)
            _smooth_loess(values[:count], window, constant, smoothed)
            for i in range(-1, count + 1):
                value = smoothed[i] if 0 <= i < count else _fit_local(values[:count], window, constant, i)
                cycles[season + (i + 1) * period] = averaged[season + (i + 1) * period] = value
        count = len(averaged)
        for width in (period, period, 3):  # the low-pass filter: three moving averages, then loess
            total = 0.0
            for t in range(count):
                total += averaged[t]
                if t + 1 >= width:
                    averaged[t + 1 - width], total = total / width, total - averaged[t + 1 - width]
            count -= width - 1
        _smooth_loess(averaged[:length], (period + 1) | 1, linear, smoothed)
        for t in range(length):
            seasonal[t] = cycles[period + t] - smoothed[t]
            values[t] = y[t] - seasonal[t]
        _smooth_loess(values, trend_window, linear, trend)
    return trend, seasonal
