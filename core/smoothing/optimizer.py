"""Maximum likelihood for one ETS model, by Levenberg-Marquardt steps (Nocedal and Wright 2006, chapter 10).

The errors are almost linear in the initial states, so a few steps suffice however long the season is. The
SIMD lanes hold the finite differences of the Jacobian, and then the step lengths of the line search.
"""

import math

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.jit import kernel, routine
from ..base.simd import LANE_COUNT, VectorArray, allocate_vectors, broadcast_scalar, unit_vector
from .recursion import LEVEL, SEASON, run_filter

MIN_VARIANCE = 1e-22  # of data scaled to at most 1; a fit at this floor is exact
_STEP_LENGTHS = (1.0, 0.02, 0.1, 0.3, 0.6, 1.5, 2.5, 5.0)
_DIFFERENCE_STEP = 1e-7
_MAX_ITERATIONS = 50
_TOLERANCE = 0.01  # in deviance


@kernel
def minimize_deviance(
    y: Floats,
    observation_count: int,
    parameters: Floats,
    free: Ints,
    bounds: Floats,
    has_relative_errors: bool,
    has_multiplicative_season: bool,
    cutoff: float,
) -> float:
    """Optimize `parameters[free]` in place and return observation_count × log(mean squared error).

    `bounds`, shape (SEASON, 2), limits all but the seasonal states. The search stops early once its progress
    shows that the result will stay above `cutoff`.
    """
    length, free_count = len(y), len(free)
    block_count = free_count // LANE_COUNT + 1
    lanes, errors = allocate_vectors(len(parameters)), allocate_vectors(length)
    columns = allocate_vectors(block_count * length)  # the errors, then their derivatives
    products = allocate_vectors(LANE_COUNT)
    gram, step = np.empty((block_count * LANE_COUNT, block_count * LANE_COUNT)), np.empty(free_count + 1)
    deviance, damping = math.inf, 1.0
    for iteration in range(_MAX_ITERATIONS):
        for block in range(block_count):
            for index in range(len(parameters)):
                lanes[index] = broadcast_scalar(parameters[index])
            for index in range(free_count):
                lanes[free[index]] += _DIFFERENCE_STEP * unit_vector(index + 1 - block * LANE_COUNT)
            _, factor = run_filter(
                y, observation_count, lanes, has_relative_errors, has_multiplicative_season, errors
            )
            is_derivative = 1.0 - unit_vector(-block)
            for t in range(length):
                error = errors[t] * factor
                columns[block * length + t] = error - is_derivative * (columns[t] if block else error)[0]
        _compute_gram_matrix(columns, length, products, gram)
        if iteration == 0:
            deviance = observation_count * math.log(max(gram[0, 0] / observation_count, MIN_VARIANCE))
        _solve_step(gram, parameters, free, bounds, damping, step)

        for index in range(len(parameters)):
            lanes[index] = broadcast_scalar(parameters[index])
        for index in range(free_count):
            for lane in range(LANE_COUNT):
                change = _clip_step(parameters, bounds, free[index], _STEP_LENGTHS[lane] * step[index + 1])
                lanes[free[index]] += change * unit_vector(lane)
        sums, factor = run_filter(
            y, observation_count, lanes, has_relative_errors, has_multiplicative_season, errors
        )
        sums = sums * factor * factor
        best_lane, best_sum = -1, gram[0, 0]
        for lane in range(LANE_COUNT):
            if sums[lane] < best_sum:
                best_lane, best_sum = lane, sums[lane]
        if best_lane < 0:
            break
        step_length = _STEP_LENGTHS[best_lane]
        for index in range(free_count):
            parameters[free[index]] += _clip_step(
                parameters, bounds, free[index], step_length * step[index + 1]
            )
        gain = deviance - observation_count * math.log(max(best_sum / observation_count, MIN_VARIANCE))
        deviance -= gain
        if step_length > 0.2 and (gain < _TOLERANCE or (iteration > 0 and deviance - 5 * gain > cutoff)):
            break
        damping *= 0.3 if step_length >= 1 else 1 / step_length
    return deviance if deviance < math.inf else math.inf


@routine
def _clip_step(parameters: Floats, bounds: Floats, index: int, change: float) -> float:
    if index >= SEASON:
        return change
    clipped: float = min(
        max(change, bounds[index, 0] - parameters[index]), bounds[index, 1] - parameters[index]
    )
    return clipped


@routine
def _compute_gram_matrix(columns: VectorArray, length: int, sums: VectorArray, gram: Floats) -> None:
    """Fill the lower triangle of `gram` with inner products; `columns` holds blocks of `length` vectors."""
    for row_block in range(len(gram) // LANE_COUNT):
        for column_block in range(row_block + 1):
            for lane in range(LANE_COUNT):
                sums[lane] = broadcast_scalar(0.0)
            for t in range(length):
                rows, column = columns[row_block * length + t], columns[column_block * length + t]
                for lane in range(LANE_COUNT):
                    sums[lane] += rows[lane] * column
            for lane in range(LANE_COUNT):
                for other in range(LANE_COUNT):
                    gram[row_block * LANE_COUNT + lane, column_block * LANE_COUNT + other] = sums[lane][other]


@routine
def _solve_step(
    gram: Floats, parameters: Floats, free: Ints, bounds: Floats, damping: float, step: Floats
) -> None:
    """Solve the damped normal equations into `step[1:]`, by Cholesky factorization of `gram[1:, 1:]`.

    A parameter stays at a bound while the gradient, `gram[1:, 0]`, points outward.
    """
    for row in range(1, len(step)):
        index, gradient = free[row - 1], gram[row, 0]
        gram[row, row] *= 1 + 1e-9
        if abs(_clip_step(parameters, bounds, index, -math.copysign(1.0, gradient))) < 1e-13:
            gram[row, row] = math.inf
        elif index < LEVEL:
            gram[row, row] += damping * gram[0, 0] * _DIFFERENCE_STEP**2
        for column in range(1, row + 1):
            value = gram[row, column]
            for inner in range(1, column):
                value -= gram[row, inner] * gram[column, inner]
            if column < row:
                gram[row, column] = value * gram[column, column]
                gradient += gram[row, column] * step[column]
            else:  # the diagonal stores reciprocals; 0 drops a parameter that is not identified
                gram[row, row] = 1 / math.sqrt(value) if value > 1e-40 else 0.0
        step[row] = -gradient * gram[row, row]
    for row in range(len(step) - 1, 0, -1):
        step[row] *= gram[row, row]
        for column in range(1, row):
            step[column] -= gram[row, column] * step[row]
        step[row] *= _DIFFERENCE_STEP
