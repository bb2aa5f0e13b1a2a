"""Lag polynomials, lowest power first: their products, their roots and the covariances that they imply."""

import math

from ..base.arrays import Floats
from ..base.jit import routine
from ..base.simd import (
    LANE_COUNT,
    Float64x8,
    VectorArray,
    all_below,
    allocate_on_stack,
    allocate_vectors,
    broadcast_scalar,
    sqrt_lanes,
    unit_vector,
)
from .order import Order

FAILED_LOG = 1e30  # replaces an undefined logarithm, whose NaN would spread to the other lanes


@routine
def log_lanes(value: Float64x8) -> Float64x8:
    """Return the logarithms; `FAILED_LOG` or NaN where undefined."""
    ratio = (value - value[0]) / (value + value[0])
    if 0 < value[0] < math.inf and all_below(ratio * ratio, 1e-6):
        # Finite differences are so close to lane 0 that the series of atanh is exact to rounding.
        return math.log(value[0]) + ratio * (2.0 + ratio * ratio * (2 / 3))
    result = broadcast_scalar(0.0)
    for lane in range(LANE_COUNT):
        result += unit_vector(lane) * (math.log(value[lane]) if 0 < value[lane] < math.inf else FAILED_LOG)
    return result


@routine
def accumulate_log(log_sum: Float64x8, product: Float64x8, factor: Float64x8) -> tuple[Float64x8, Float64x8]:
    """Add log(factor) to log_sum + log(product), and take a logarithm only before `product` overflows."""
    product *= factor
    if all_below(product, 1e200) and all_below(0.0 - product, -1e-200):
        return log_sum, product
    return log_sum + log_lanes(product), broadcast_scalar(1.0)


@routine
def expand_polynomials(parameters: VectorArray, order: Order, ar: VectorArray, ma: VectorArray) -> None:
    """Add φ(B) Φ(Bᵐ) to `ar` and θ(B) Θ(Bᵐ) to `ma`."""
    p, q, P, Q = order.p, order.q, order.P, order.Q
    for product, sign, first, count, first_seasonal, seasonal_count in (
        (ar, -1.0, 0, p, p + q, P),
        (ma, 1.0, p, q, p + q + P, Q),
    ):
        for j in range(seasonal_count + 1):
            seasonal = sign * parameters[first_seasonal + j - 1] if j else broadcast_scalar(1.0)
            product[j * order.period] += seasonal
            for i in range(count):
                product[j * order.period + i + 1] += sign * parameters[first + i] * seasonal


@routine
def _step_down(polynomial: VectorArray, degree: int, reflection: Float64x8) -> None:
    """Apply one backward step of the Levinson recursion in place."""
    scale = 1.0 / (1.0 - reflection * reflection)
    for i in range(degree // 2 + 1):
        low, high = polynomial[i], polynomial[degree - i]
        polynomial[i] = (low - reflection * high) * scale
        polynomial[degree - i] = (high - reflection * low) * scale


@routine
def compute_state_covariances(ar: VectorArray, ma: VectorArray, size: int, x: VectorArray) -> Float64x8:
    """Fill `x[:size]` with the covariances of the stationary ARMA state with the series, and return `x[0]`.

    For unit innovation variance, the autocovariances are the power series of x(z) / φ(z), with γ₀ halved,
    where x solves φ(z) x(1/z) + φ(1/z) x(z) = θ(z) θ(1/z). The Levinson recursion reduces that equation one
    degree at a time (Tunnicliffe Wilson 1979) and yields the partial autocorrelations. If one is outside
    (−1, 1), the model is not stationary and that lane becomes NaN.
    """
    reduced, reflections = allocate_on_stack(size), allocate_on_stack(size)
    for i in range(size):
        reduced[i], x[i] = ar[i], broadcast_scalar(0.0)
    for lag in range(size):
        for i in range(size - lag):
            x[i] += ma[lag] * ma[lag + i]
    for degree in range(size - 1, 0, -1):
        reflection = reduced[degree]
        reflections[degree] = reflection + 0.0 * sqrt_lanes(1.0 - reflection * reflection)
        _step_down(reduced, degree, reflection)
        for j in range(1, degree):
            x[j] -= x[degree] * reduced[degree - j]
    x[0] *= 0.5
    for degree in range(1, size):
        _step_down(x, degree, reflections[degree])
    half_variance = x[0]
    for i in range(size):
        x[i] += half_variance * ar[i]
    return x[0]


@routine
def decode_partials(parameters: VectorArray, order: Order) -> None:
    """Replace atanh partial autocorrelations by the AR coefficients that they imply (Jones 1980)."""
    for first, count in ((0, order.p), (order.p + order.q, order.P)):
        for last in range(first, first + count):
            value = parameters[last]
            tanh = math.tanh(value[0])  # the other lanes differ so little that linearization is exact
            parameters[last] = partial = tanh + (1 - tanh * tanh) * (value - value[0])
            for i in range((last - first + 1) // 2):
                low, high = parameters[first + i], parameters[last - 1 - i]
                parameters[first + i], parameters[last - 1 - i] = low - partial * high, high - partial * low


@routine
def encode_partials(parameters: Floats, order: Order) -> None:
    """Invert `decode_partials`. A factor that is not stationary gets NaN."""
    for first, count in ((0, order.p), (order.p + order.q, order.P)):
        for last in range(first + count - 1, first - 1, -1):
            partial = parameters[last]
            parameters[last] = math.atanh(partial)
            for i in range((last - first + 1) // 2):
                low, high = parameters[first + i], parameters[last - 1 - i]
                parameters[first + i] = (low + partial * high) / (1 - partial * partial)
                parameters[last - 1 - i] = (high + partial * low) / (1 - partial * partial)


@routine
def broadcast_parameters(parameters: Floats) -> VectorArray:
    vectors = allocate_vectors(len(parameters))
    for i in range(len(parameters)):
        vectors[i] = broadcast_scalar(parameters[i])
    return vectors


@routine
def _pack_factors(parameters: Floats, order: Order) -> VectorArray:
    """Return the AR, MA, seasonal AR and seasonal MA polynomials, each in its own lag, in lanes 0 to 3."""
    counts = (order.p, order.q, order.P, order.Q)
    factors, first = allocate_vectors(max(counts) + 2), 0
    factors[0] = broadcast_scalar(1.0)
    for lane, count in enumerate(counts):
        for i in range(count):
            factors[i + 1] += unit_vector(lane) * (
                parameters[first + i] if lane % 2 else -parameters[first + i]
            )
        first += count
    return factors


@routine
def has_roots_beyond(parameters: Floats, order: Order, radius: float, seasonal_radius: float) -> bool:
    """Return whether all roots lie outside these radii, so that each rescaled factor is stationary."""
    scaled, power = _pack_factors(parameters, order), broadcast_scalar(1.0)
    for i in range(1, len(scaled)):
        power *= (unit_vector(0) + unit_vector(1)) * radius + (
            unit_vector(2) + unit_vector(3)
        ) * seasonal_radius
        scaled[i] *= power
    variance = compute_state_covariances(scaled, scaled, len(scaled) - 1, allocate_on_stack(len(scaled)))
    return not math.isnan(variance[0] + variance[1] + variance[2] + variance[3])


@routine
def make_invertible(parameters: Floats, order: Order) -> bool:
    """Reflect MA roots to outside the unit circle, which preserves the likelihood. Return whether any moved.

    Newton's method finds the invertible polynomial with the same autocovariances (Wilson 1969). Each of its
    steps is the equation that `compute_state_covariances` solves.
    """
    original = _pack_factors(parameters, order)
    size = len(original) - 1
    covariances = allocate_on_stack(size)
    variance = compute_state_covariances(original, original, size, covariances)
    if not math.isnan(variance[1] + variance[3]):
        return False
    factor, scale = allocate_on_stack(size + 1), broadcast_scalar(1.0)
    factor[0] = broadcast_scalar(1.0)
    for _ in range(20):
        ratio = compute_state_covariances(factor, original, size, covariances) / (scale * scale)
        for i in range(1, size):
            factor[i] = (2.0 * covariances[i] / (scale * scale) + (1.0 - ratio) * factor[i]) / (1.0 + ratio)
        scale *= 0.5 * (1.0 + ratio)
    for lane, first, count in ((1, order.p, order.q), (3, order.p + order.q + order.P, order.Q)):
        for i in range(count if not math.isnan(factor[1][lane]) else 0):
            parameters[first + i] = factor[i + 1][lane]
    return True
