"""The exact likelihood of a series with missing values, as a correction to that of the interpolated series.

Each interpolated value has an unknown error, so it is equivalent to a regression on a dummy variable (Gómez,
Maravall and Peña 1999). Let K be the inverse covariance matrix of the series, M its rows and columns at the
missing values, and s the elements of K y there. Then the sum of squares falls by s′M⁻¹s, and the log
determinant rises by log |M|. Values further apart than the filter's transient do not interact, so M is a band
matrix. With a long seasonal period or few missing values, this costs far less than the Kalman filter.
"""

import math

import numpy as np

from ..base.arrays import Ints
from ..base.jit import routine
from ..base.simd import Float64x8, VectorArray, allocate_vectors, broadcast_scalar
from .filters import Innovations
from .polynomials import accumulate_log, log_lanes
from .sample import FilterInput

MAX_BAND_ELEMENTS = 1e6  # of 64 bytes each


@routine
def _compute_bandwidth(indices: Ints, max_distance: int) -> int:
    """Return the largest number of `indices` within `max_distance` of the first of them."""
    first, bandwidth = 0, 1
    for last in range(len(indices)):
        while indices[last] - indices[first] > max_distance:
            first += 1
        bandwidth = max(bandwidth, last - first + 1)
    return bandwidth


@routine
def estimate_correction_cost(data: FilterInput, innovations: Innovations) -> float:
    """Return the approximate operation count of `correct_for_missing`; inf if it needs too much memory."""
    count, span = len(data.missing_indices), innovations.transient_length + len(data.operator)
    bandwidth = _compute_bandwidth(data.missing_indices, span)
    if count * bandwidth > MAX_BAND_ELEMENTS or innovations.transient_length > len(innovations.reflections):
        return math.inf
    return 1.3 * span * (span + count) + 0.6 * count * bandwidth * bandwidth + 15.0 * len(data.levels)


@routine
def _compute_weights_and_scores(
    data: FilterInput, innovations: Innovations
) -> tuple[VectorArray, VectorArray]:
    """Return the final weights that map past levels to an innovation, and the scores s.

    The weights start as the differencing operator, which is symmetric up to its sign. The Levinson recursion
    extends them by one lag per partial autocorrelation.
    """
    indices, degree = data.missing_indices, len(data.operator) - 1
    weights = allocate_vectors(degree + innovations.transient_length + 1)
    scores = allocate_vectors(len(indices))
    for i in range(degree + 1):
        weights[i] = broadcast_scalar(data.operator[i])
    first, last = 0, 0
    for t in range(len(data.differences)):
        current, innovation = t + degree, innovations.weighted_innovations[t]
        while last < len(indices) and indices[last] <= current:
            last += 1
        while first < last and current - indices[first] >= len(weights):
            first += 1
        for i in range(first, last):
            scores[np.uint64(i)] += weights[np.uint64(current - indices[np.uint64(i)])] * innovation
        if t < innovations.transient_length:
            reflection = innovations.reflections[t] * data.operator[degree]
            for i in range((current + 1) // 2 + 1):
                mirrored = np.uint64(current + 1 - i)
                low, high = weights[i], weights[mirrored]
                weights[i], weights[mirrored] = low - reflection * high, high - reflection * low
    return weights, scores


@routine
def _build_band_matrix(indices: Ints, length: int, weights: VectorArray, bandwidth: int) -> VectorArray:
    """Return the upper band of M, row-major, times the final innovation variance (Gohberg and Semencul 1972).

    With S(t) the sum of weights[u] weights[u + j − i] up to u = t, K[i, j] = S(i) + S(n − 1 − j) − S(∞).
    """
    count, span = len(indices), len(weights)
    band, sums = allocate_vectors(count * bandwidth), allocate_vectors(span)
    front, back = 0, count - 1  # the first missing values, from either end, that the sums have not reached
    for u in range(span):
        weight = weights[u]
        for lag in range(span - u):
            sums[lag] += weight * weights[u + lag]
        while front < count and (indices[front] == u or u == span - 1):
            for j in range(front, min(front + bandwidth, count)):
                if indices[j] - indices[front] < span:
                    band[front * bandwidth + j - front] += sums[indices[j] - indices[front]]
            front += 1
        while back >= 0 and (length - 1 - indices[back] == u or u == span - 1):
            for i in range(max(back - bandwidth + 1, 0), back + 1):
                if indices[back] - indices[i] < span:
                    band[i * bandwidth + back - i] += sums[indices[back] - indices[i]]
            back -= 1
    for i in range(count):
        for j in range(i, min(i + bandwidth, count)):
            if indices[j] - indices[i] < span:
                band[i * bandwidth + j - i] -= sums[indices[j] - indices[i]]
    return band


@routine
def correct_for_missing(data: FilterInput, innovations: Innovations) -> tuple[Float64x8, Float64x8]:
    """Return Σ v²/F and Σ log F as the Kalman filter gives them, by Gaussian elimination within the band."""
    weights, scores = _compute_weights_and_scores(data, innovations)
    count, bandwidth = len(scores), _compute_bandwidth(data.missing_indices, len(weights))
    band = _build_band_matrix(data.missing_indices, len(data.levels), weights, bandwidth)
    squares, determinant = innovations.sum_of_squares, broadcast_scalar(1.0)
    log_determinant = innovations.log_determinant - data.initial_log_determinant
    for i in range(count):
        row, row_length = i * bandwidth, min(bandwidth, count - i)
        inverse = 1.0 / band[row]
        squares -= scores[i] * scores[i] * inverse * innovations.final_variance
        pivot = band[row] / innovations.final_variance
        log_determinant, determinant = accumulate_log(log_determinant, determinant, pivot)
        for j in range(1, row_length):
            factor = band[row + j] * inverse
            scores[i + j] -= factor * scores[i]
            for column in range(row_length - j):
                band[row + j * bandwidth + column] -= factor * band[row + j + column]
    return squares, log_determinant + log_lanes(determinant)
