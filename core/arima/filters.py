"""Filters that turn a series into its innovations: the errors of the optimal one-step predictions.

All use Harvey's state space form (Durbin and Koopman 2012, section 3.4), with unit innovation variance.
State element 0 is the series, and element i is the contribution of the past i periods ahead:

    state'[i] = state[i + 1] − ar[i + 1] y + ma[i] e

Arrays have one more element than the state and end in zero, so that the shift needs no special case. With
innovations v and their variances F, each filter returns Σ v²/F and Σ log F.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.jit import routine
from ..base.simd import (
    Float64x8,
    VectorArray,
    all_below,
    allocate_on_stack,
    allocate_uninitialized,
    allocate_vectors,
    broadcast_scalar,
)
from .order import Order
from .polynomials import accumulate_log, compute_state_covariances, expand_polynomials, log_lanes
from .sample import FilterInput

STEADY_STATE_TOLERANCE = 1e-12  # a change in covariance that is negligible even to a finite difference
MAX_REFLECTIONS = 20_000  # with a longer transient, the Kalman filter is the better way over missing values
BLOCK_SIZE = 4  # steady-state steps computed together; arrays are padded by this many elements
ONE, TWO, THREE = np.uint64(1), np.uint64(2), np.uint64(3)
DIFFUSE_VARIANCE = 1e6  # the prior variance of a missing initial value


class Innovations(NamedTuple):
    """The result of `run_chandrasekhar_filter`."""

    sum_of_squares: Float64x8
    log_determinant: Float64x8
    final_variance: Float64x8
    transient_length: int  # steps until the gain reached its steady state
    operation_count: int
    reflections: VectorArray  # the model's partial autocorrelations; empty without missing values
    weighted_innovations: VectorArray  # v/F


@routine
def _get_state_size(order: Order) -> int:
    return max(order.p + order.period * order.P, order.q + order.period * order.Q) + 1


@routine
def _subtract_regression(columns: Floats, parameters: VectorArray, errors: VectorArray) -> None:
    """Fill `errors` with column 0 less the other columns, weighted by the last elements of `parameters`."""
    length, column_count = columns.shape
    offset = len(parameters) - column_count
    # The first regressor, usually the only one, is kept out of the inner loop.
    first = parameters[offset + 1] if column_count > 1 else broadcast_scalar(0.0)
    for t in range(length):
        errors[t] = columns[t, 0] - first * columns[t, min(1, column_count - 1)]
    for t in range(length if column_count > 2 else 0):
        error = errors[t]
        for j in range(2, column_count):
            error -= parameters[np.uint64(offset + j)] * columns[t, np.uint64(j)]
        errors[t] = error


@routine
def _list_nonzero_lags(
    ordinary_count: int, seasonal_count: int, period: int, lags: NDArray[np.uint64], count: int
) -> int:
    """Append to `lags[:count]`, in descending order, the lags at which an expanded polynomial can be nonzero.

    Returns the new count. Lags are unsigned because Numba checks every signed index for wraparound.
    """
    first = count
    for season in range(seasonal_count, -1, -1):
        for lag in range(season * period + ordinary_count, season * period - 1, -1):
            if lag > 0 and (count == first or lag < lags[count - 1]):
                lags[count] = lag
                count += 1
    return count


@routine
def run_chandrasekhar_filter(
    data: FilterInput, order: Order, parameters: VectorArray, exact: bool
) -> Innovations:
    """Filter the interpolated series in O(state size) a step (Morf, Sidhu and Kailath 1974; Mélard 1984).

    From a stationary start the state covariance changes by a matrix of rank one at each step, so only its
    first column, `gain`, and the vector of that change, `change`, are updated. In the steady state, the
    model equation gives the innovations.

    Unless `exact`, that equation is used throughout, conditional on the first values and on zero earlier
    innovations. The result is then the conditional sum of squares (CSS).
    """
    size, length = _get_state_size(order), len(data.differences)
    ar, ma = allocate_on_stack(size + BLOCK_SIZE), allocate_on_stack(size + BLOCK_SIZE)
    expand_polynomials(parameters, order, ar, ma)
    ar_degree, ma_degree = order.p + order.period * order.P, order.q + order.period * order.Q
    # One allocation: the C allocator returns several large ones to the system after every pass.
    reflection_count = min(length, MAX_REFLECTIONS) if exact and len(data.missing_indices) else 0
    w = allocate_uninitialized(2 * (length + BLOCK_SIZE) + ma_degree + reflection_count)
    weighted, reflections = w[length + BLOCK_SIZE :], w[len(w) - reflection_count :]
    _subtract_regression(data.differences, parameters, w)
    for i in range(len(weighted)):
        weighted[i] = broadcast_scalar(0.0)
    squares = log_determinant = broadcast_scalar(0.0)
    determinant = broadcast_scalar(1.0)
    gain, t, transient_length = ma, ar_degree, 0

    if exact:
        gain, t, transient_length = allocate_on_stack(size + BLOCK_SIZE), 0, 1
        compute_state_covariances(ar, ma, size, gain)
        # The correction for missing values magnifies the truncation error.
        tolerance = STEADY_STATE_TOLERANCE * (0.01 if reflection_count else 1.0)
        state, change = allocate_on_stack(size + 1), allocate_on_stack(size + 1)
        for i in range(size):
            change[i] = gain[i + 1] - ar[i + 1] * gain[0]
        active_count = size - 1  # `change` is zero from this index on
        while t < min(length, max(transient_length + ma_degree, ar_degree)):
            y, precision = w[t], 1.0 / gain[0]
            weighted[ma_degree + t] = innovation = (y - state[0]) * precision
            squares += innovation * (y - state[0])
            log_determinant, determinant = accumulate_log(log_determinant, determinant, gain[0])
            reflection = change[0] * precision
            if t < len(reflections):
                reflections[t] = reflection
            gain[0] -= reflection * change[0]
            for i in range(active_count):
                old_gain, old_change = gain[i + 1], change[i + 1]
                state[i] = state[i + 1] - ar[i + 1] * y + old_gain * innovation
                gain[i + 1] = old_gain - reflection * old_change
                change[i] = old_change - reflection * old_gain
            for j in range(np.uint64(active_count), np.uint64(size - 1)):
                state[j] = state[j + ONE] - ar[j + ONE] * y
            if active_count > ma_degree:  # each observation removes the uncertainty of one AR lag
                active_count -= 1
                gain[active_count + 1] = change[active_count] = broadcast_scalar(0.0)
            t += 1
            for i in range(active_count):
                if not all_below(change[i] * change[i], tolerance):
                    transient_length = min(t + 1, length)
                    break
        log_determinant += log_lanes(determinant)
        if t < length:
            log_determinant += float(length - t) * log_lanes(gain[0])

    lags = np.empty(ar_degree + ma_degree, np.uint64)
    ar_count = _list_nonzero_lags(order.p, order.P, order.period, lags, 0)
    lag_count = _list_nonzero_lags(order.q, order.Q, order.period, lags, ar_count)
    precision = 1.0 / gain[0]
    ma1, ma2, ma3 = gain[1] * precision, gain[2] * precision, gain[3] * precision
    # Four steps share each loop over the lags, in which innovations of the same block still read as zero.
    for first in range(t, length, BLOCK_SIZE):
        v0, v1, v2, v3 = w[first], w[first + 1], w[first + 2], w[first + 3]
        for i in range(ar_count):
            lag = lags[np.uint64(i)]
            c, index = ar[lag], np.uint64(first) - lag
            v0, v1 = v0 + c * w[index], v1 + c * w[index + ONE]
            v2, v3 = v2 + c * w[index + TWO], v3 + c * w[index + THREE]
        for i in range(ar_count, lag_count):
            lag = lags[np.uint64(i)]
            c, index = gain[lag], np.uint64(ma_degree + first) - lag
            v0, v1 = v0 - c * weighted[index], v1 - c * weighted[index + ONE]
            v2, v3 = v2 - c * weighted[index + TWO], v3 - c * weighted[index + THREE]
        v1 -= ma1 * v0
        v2 = v2 - ma2 * v0 - ma1 * v1
        v3 = v3 - ma3 * v0 - ma2 * v1 - ma1 * v2
        index = np.uint64(ma_degree + first)
        weighted[index], weighted[index + ONE] = v0 * precision, v1 * precision
        weighted[index + TWO], weighted[index + THREE] = v2 * precision, v3 * precision
        if first + BLOCK_SIZE <= length:
            squares += (v0 * v0 + v1 * v1 + v2 * v2 + v3 * v3) * precision
    for i in range(ma_degree + length - max(length - t, 0) % BLOCK_SIZE, ma_degree + length):
        squares += weighted[i] * weighted[i] * gain[0]

    cost = (length - t) * (lag_count + 8) // 2 + data.differences.size
    cost += 2 * (t + size) * (size + 8) if exact else 0
    return Innovations(
        squares, log_determinant, gain[0], transient_length, cost, reflections, weighted[ma_degree:]
    )


@routine
def estimate_kalman_cost(data: FilterInput, order: Order) -> float:
    """Return the approximate operation count of `run_kalman_filter`."""
    size, length = _get_state_size(order) + len(data.operator) - 1, len(data.levels)
    # A missing value makes the whole covariance nonzero. It shrinks back to the MA block by one row a step.
    active_size = order.q + order.period * order.Q + 1
    full_step_count = min(length, (len(data.missing_indices) + 1) * size)
    cost = length * (active_size * active_size + 36 * size) + full_step_count * (
        size * size - active_size * active_size
    )
    return 0.6 * cost * max(1.0, size / 160)  # a larger covariance exceeds the processor's cache


@routine
def run_kalman_filter(
    data: FilterInput, order: Order, parameters: VectorArray, residuals: Floats
) -> tuple[Float64x8, Float64x8, VectorArray, VectorArray, VectorArray, VectorArray]:
    """Filter the undifferenced series, skipping missing values, in O(state size²) a step (Jones 1980).

    Writes v/√F of lane 0 to `residuals` at counted observations. Also returns the AR polynomial including
    the differences, the MA polynomial, and the next state's mean and covariance (upper triangle, row-major).
    """
    operator, levels = data.operator, allocate_vectors(len(data.levels))
    _subtract_regression(data.levels, parameters, levels)
    degree = len(operator) - 1
    arma_size, ma_size = _get_state_size(order), order.q + order.period * order.Q + 1
    size = arma_size + degree
    stride = size + 1
    stationary_ar, ar, ma = allocate_vectors(stride), allocate_vectors(stride), allocate_vectors(stride)
    expand_polynomials(parameters, order, stationary_ar, ma)
    for i in range(arma_size):
        for j in range(degree + 1):
            ar[i + j] += stationary_ar[i] * operator[j]

    # The initial state is the stationary ARMA state plus the effect of the values that differencing consumes.
    state, covariance = allocate_vectors(stride), allocate_vectors(stride * stride)
    gain = allocate_vectors(stride)
    compute_state_covariances(stationary_ar, ma, arma_size, gain)
    for i in range(arma_size - 1, -1, -1):
        for j in range(i, arma_size):
            phi_i, phi_j = stationary_ar[i + 1], stationary_ar[j + 1]
            ar_part = phi_i * (phi_j * gain[0] - gain[j + 1]) - phi_j * gain[i + 1]
            covariance[i * stride + j] = covariance[(i + 1) * stride + j + 1] + ar_part + ma[i] * ma[j]
    active_size = arma_size  # the covariance is zero beyond this row and column
    for t in range(degree):
        effect = allocate_vectors(stride)
        for i in range(t + 1):
            for j in range(arma_size):
                effect[i + j] -= operator[degree + i - t] * stationary_ar[j]
        for i in range(size):
            state[i] += effect[i] * levels[t]
            if not data.is_observed[t]:
                active_size = size
                for j in range(i, size):
                    covariance[i * stride + j] += DIFFUSE_VARIANCE * effect[i] * effect[j]

    squares = log_determinant = broadcast_scalar(0.0)
    determinant = broadcast_scalar(1.0)
    for t in range(degree, len(data.levels)):
        for i in range(stride):
            gain[i] = covariance[i]
        y, innovation = state[0], broadcast_scalar(0.0)
        if data.is_observed[t]:
            y, precision = levels[t], 1.0 / gain[0]
            innovation = (y - state[0]) * precision
            if data.is_counted[t]:
                residuals[t] = innovation[0] * math.sqrt(gain[0][0])
                squares += innovation * (y - state[0])
                log_determinant, determinant = accumulate_log(log_determinant, determinant, gain[0])
            for i in range(active_size):
                row_gain, row_ma = gain[i + 1] * precision, ma[i]
                for j in range(i, active_size):
                    shifted = covariance[(i + 1) * stride + j + 1]
                    covariance[i * stride + j] = shifted - row_gain * gain[j + 1] + row_ma * ma[j]
            active_size = max(active_size - 1, ma_size)
        else:
            active_size = size
            for i in range(size):
                for j in range(i, size):
                    ar_part = ar[i + 1] * (ar[j + 1] * gain[0] - gain[j + 1]) - ar[j + 1] * gain[i + 1]
                    shifted = covariance[(i + 1) * stride + j + 1]
                    covariance[i * stride + j] = shifted + ar_part + ma[i] * ma[j]
        for i in range(size):
            state[i] = state[i + 1] - ar[i + 1] * y + gain[i + 1] * innovation
    return squares, log_determinant + log_lanes(determinant), ar, ma, state, covariance
