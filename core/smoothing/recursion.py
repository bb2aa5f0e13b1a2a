"""The innovations state space recursions (Hyndman, Koehler, Ord and Snyder 2008, tables 2.2 and 2.3).

A parameter vector holds alpha, beta / alpha, gamma / (1 - alpha), phi, and then the level, the slope and
one state per season. A model without a trend or a season keeps those entries at zero.
"""

import math

from ..base.arrays import Floats
from ..base.jit import routine
from ..base.simd import LANE_COUNT, Float64x8, VectorArray, broadcast_scalar, unit_vector

ALPHA, BETA, GAMMA, PHI, LEVEL, SLOPE, SEASON = range(7)
_PRODUCT_LENGTH = 64  # factors multiplied before a root is taken, which avoids overflow


@routine
def run_filter(
    y: Floats,
    observation_count: int,
    parameters: VectorArray,
    has_relative_errors: bool,
    has_multiplicative_season: bool,
    errors: VectorArray,
) -> tuple[Float64x8, Float64x8]:
    """Filter `y` with eight parameter vectors, whose initial states are overwritten by the final states.

    `errors` receives the one-step errors, 0 where `y` is NaN. Returns their sum of squares and the geometric
    mean of prediction / y (1 for additive errors), the factor that makes relative errors least squares.
    """
    alpha, phi, level, slope = parameters[ALPHA], parameters[PHI], parameters[LEVEL], parameters[SLOPE]
    beta, gamma = alpha * parameters[BETA], (1.0 - alpha) * parameters[GAMMA]
    sum_of_squares, product, factor = broadcast_scalar(0.0), broadcast_scalar(1.0), broadcast_scalar(1.0)
    season = SEASON
    for t in range(len(y)):
        slope = phi * slope
        level = level + slope
        if math.isnan(y[t]):
            errors[t] = broadcast_scalar(0.0)
        else:
            state = parameters[season]
            if has_multiplicative_season:
                prediction = level * state
                error = y[t] - prediction
                parameters[season] = state + gamma * error / level
                adjusted_error = y[t] / state - level
            else:
                prediction = level + state
                error = adjusted_error = (y[t] - state) - level
                parameters[season] = state + gamma * error
            level = level + alpha * adjusted_error
            slope = slope + beta * adjusted_error
            if has_relative_errors:
                error = error / prediction
                product = product * (prediction * (1 / y[t]))
            errors[t] = error
            sum_of_squares = sum_of_squares + error * error
        season = season + 1 if season + 1 < len(parameters) else SEASON
        if has_relative_errors and (t % _PRODUCT_LENGTH == _PRODUCT_LENGTH - 1 or t == len(y) - 1):
            factor, product = factor * _raise_lanes(product, 1 / observation_count), broadcast_scalar(1.0)
    parameters[LEVEL], parameters[SLOPE] = level, slope
    return sum_of_squares, factor


@routine
def _raise_lanes(base: Float64x8, exponent: float) -> Float64x8:
    """Return base ** exponent. An invalid lane gets a finite penalty, since NaN would reach all lanes."""
    result = broadcast_scalar(0.0)
    for lane in range(LANE_COUNT):
        result = result + unit_vector(lane) * (base[lane] ** exponent if 0 < base[lane] < math.inf else 1e30)
    return result
