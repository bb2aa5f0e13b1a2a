"""Whittle's (1953) approximation to the likelihood, at a cost that does not depend on the series' length.

The periodogram is averaged within a fixed number of frequency bins, and compared with the model's spectral
density at their centers.
"""

import numpy as np

from ..base.arrays import Floats
from ..base.jit import routine
from ..base.simd import Float64x8, VectorArray, allocate_on_stack, broadcast_scalar
from .order import Order
from .polynomials import accumulate_log, log_lanes

MIN_BIN_COUNT = 512  # resolves the peak of a root with modulus 1.01
BINS_PER_SEASON = 32


def compute_periodogram(x: Floats, period: int) -> Floats:
    """Return rows of (sum of squares, cos ω, cos mω), one per bin, with ω its center and m the period.

    The ends of `x` are tapered, because their leakage hides MA roots near the unit circle (Dahlhaus 1988).
    """
    bin_count, time_index = max(MIN_BIN_COUNT, BINS_PER_SEASON * period), np.arange(len(x))
    ramp = np.minimum(time_index + 0.5, len(x) - time_index - 0.5) / min(50 + 4 * period, len(x) / 4)
    taper = np.sin(np.pi / 2 * np.minimum(ramp, 1))
    size = 2 * bin_count * -(-len(x) // (2 * bin_count))
    # A shift by half a frequency step centers each bin on its frequencies.
    transform = np.fft.fft(x * taper * np.exp(-1j * np.pi / size * time_index), size)[: size // 2]
    power = (np.abs(transform) ** 2).reshape(bin_count, -1).sum(axis=1) * 2 / size
    frequencies = (np.arange(bin_count) + 0.5) * np.pi / bin_count
    return np.column_stack([power, np.cos(frequencies), np.cos(period * frequencies)])


@routine
def _sum_cosine_series(coefficients: VectorArray, first: int, count: int, cosine: float) -> Float64x8:
    """Return c₀ + 2 Σ cⱼ cos jω, where c is `count` + 1 `coefficients` from `first` (Clenshaw 1955)."""
    current = previous = broadcast_scalar(0.0)
    for index in range(first + count, first, -1):
        current, previous = coefficients[np.uint64(index)] - previous + 2 * cosine * current, current
    return coefficients[np.uint64(first)] + 2.0 * (cosine * current - previous)


@routine
def compute_whittle_loss(periodogram: Floats, order: Order, parameters: VectorArray) -> Float64x8:
    """Return the loss as `likelihood` defines it. Only the ARMA coefficients in `parameters` are read."""
    p, q, P, Q = order.p, order.q, order.P, order.Q
    # The autocovariances of each factor's coefficients, which are the cosine series of its squared modulus.
    covariances, first = allocate_on_stack(p + q + P + Q + 4), 0
    for factor, count in enumerate((p, q, P, Q)):
        covariances[first + factor] += 1.0
        for i in range(count):
            covariances[first + factor + i + 1] += (1.0 if factor % 2 else -1.0) * parameters[first + i]
            for j in range(i, count):
                covariances[first + factor + j - i] += parameters[first + i] * parameters[first + j]
        first += count
    squares, log_sum, product = broadcast_scalar(0.0), broadcast_scalar(0.0), broadcast_scalar(1.0)
    for index in range(len(periodogram)):
        cosine, seasonal_cosine = periodogram[index, 1], periodogram[index, 2]
        ar = _sum_cosine_series(covariances, 0, p, cosine)
        ar *= _sum_cosine_series(covariances, p + q + 2, P, seasonal_cosine)
        ma = _sum_cosine_series(covariances, p + 1, q, cosine)
        ma *= _sum_cosine_series(covariances, p + q + P + 3, Q, seasonal_cosine)
        precision = ar / ma
        squares += periodogram[index, 0] * precision
        log_sum, product = accumulate_log(log_sum, product, precision)
    return 0.5 * (log_lanes(squares) - (log_sum + log_lanes(product)) / float(len(periodogram)))
