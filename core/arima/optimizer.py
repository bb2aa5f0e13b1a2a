"""Maximum likelihood by BFGS with a backtracking line search (Nocedal and Wright 2006, chapter 6).

An ARMA likelihood often has several local maxima, and the search path decides which is reached. The default
path, from zero through the conditional sum of squares, usually ends at the same maximum as R's `arima`. The
reference path takes three times as long and nearly always does: it follows R's documented procedure, with
the restarts and stopping rule of Nash (1990, algorithm 21).
"""

import math

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.jit import borrow_arrays, kernel, routine
from .budget import MAX_DENIALS, Budget
from .likelihood import (
    EXACT,
    INTERPOLATED,
    REFERENCE_CSS,
    REFERENCE_EXACT,
    WHITTLE,
    compute_loss_and_gradient,
    has_diffuse_start,
)
from .order import Order
from .polynomials import (
    broadcast_parameters,
    decode_partials,
    encode_partials,
    has_roots_beyond,
    make_invertible,
)
from .sample import FilterInput

TOLERANCE = 1e-5  # stop when a full step predicts a gain in log likelihood of under half of this
TOLERANCE_PER_OBSERVATION = 3e-9  # replaces `TOLERANCE` on long series
MAX_ITERATIONS = (200, 99, 30, 200, 200, 99)  # by objective; CSS only has to reach a basin of attraction
GRADIENT_STEP = 1e-8  # a larger step is inaccurate at the sharp maxima near a unit root
REFERENCE_CSS_STEP = 1e-3
DIFFUSE_STEP = 1e-6  # rounding errors would swamp a smaller one
REFERENCE_TOLERANCE = 6e-8  # R's relative tolerance at a typical loss, so that units have no effect
MIN_ROOT_MODULUS = 1.01


@routine
def reset_inverse_hessian(inverse_hessian: Floats) -> None:
    for i in range(len(inverse_hessian)):
        for j in range(len(inverse_hessian)):
            inverse_hessian[i, j] = i == j


@routine
def _multiply_matrix(matrix: Floats, vector: Floats, product: Floats) -> float:
    """Fill `product` with matrix @ vector, and return vector @ product."""
    total = 0.0
    for i in range(len(vector)):
        element = 0.0
        for j in range(len(vector)):
            element += matrix[i, j] * vector[j]
        product[i] = element
        total += vector[i] * element
    return total


@routine
def update_inverse_hessian(
    inverse_hessian: Floats, step: Floats, gradient_change: Floats, curvature: float
) -> None:
    """Apply the BFGS update. `curvature` is the inner product of `step` and `gradient_change`."""
    product = np.empty(len(step))
    weight = 1 + _multiply_matrix(inverse_hessian, gradient_change, product) / curvature
    for i in range(len(step)):
        for j in range(len(step)):
            update = weight * step[i] * step[j] - step[i] * product[j] - product[i] * step[j]
            inverse_hessian[i, j] += update / curvature


@routine
def _minimize_loss(
    data: FilterInput,
    order: Order,
    parameters: Floats,
    objective: int,
    budget: Budget,
    inverse_hessian: Floats,
    tolerance: float,
) -> tuple[float, bool]:
    """Move `parameters` to a local minimum of `objective`. Return the loss and whether it converged."""
    k, is_reference = len(parameters), objective in (REFERENCE_CSS, REFERENCE_EXACT)
    gradient, step, trial, change = np.empty(k), np.empty(k), np.empty(k), np.empty(k)
    gradient_step = DIFFUSE_STEP if has_diffuse_start(data, order) else GRADIENT_STEP
    gradient_step = REFERENCE_CSS_STEP if objective == REFERENCE_CSS else gradient_step
    loss = compute_loss_and_gradient(
        data, order, parameters, objective, budget, math.inf, gradient_step, gradient
    )
    iteration_count, update_count = 0, int(not is_reference)  # updates since `inverse_hessian` was reset
    while loss < math.inf and budget.denial_count[0] < MAX_DENIALS:
        if iteration_count == MAX_ITERATIONS[objective]:
            return loss, False
        decrement = _multiply_matrix(inverse_hessian, gradient, step)
        if not is_reference and abs(decrement) < tolerance:
            break
        length, previous_loss = 1.0 if decrement > 0 else 0.0, loss
        min_length = max(0.1 * tolerance / abs(decrement), 1e-12)
        while length > min_length:
            for i in range(k):
                trial[i] = parameters[i] - length * step[i]
            max_loss = loss - 1e-4 * length * decrement  # the Armijo condition
            trial_loss = compute_loss_and_gradient(
                data, order, trial, objective, budget, max_loss, gradient_step, change
            )
            if trial_loss < max_loss:
                loss = trial_loss
                break
            length *= 0.2

        curvature = 0.0
        for i in range(k if loss < previous_loss else 0):
            parameters[i], gradient[i], change[i] = trial[i], change[i], change[i] - gradient[i]
            step[i] *= -length
            curvature += step[i] * change[i]
        if not previous_loss - loss > is_reference * REFERENCE_TOLERANCE:
            if not update_count:
                break
            curvature = 0.0
        else:
            iteration_count += 1
            if curvature <= 0 and objective in (WHITTLE, INTERPOLATED, EXACT):
                # A reset would converge slowly along a ridge, so assume a quarter of the expected
                # curvature instead (after Powell's damping).
                curvature = 0.25 * length * length * decrement
                for i in range(k):
                    change[i] = -0.25 * length * (gradient[i] - change[i])
        if curvature > 0 and not (is_reference and update_count == 2 * k):
            update_inverse_hessian(inverse_hessian, step, change, curvature)
            update_count += 1
        else:
            reset_inverse_hessian(inverse_hessian)
            update_count = 0
    return loss, True


@kernel
def maximize_likelihood(
    data: FilterInput,
    order: Order,
    parameters: Floats,
    objectives: Ints,
    budget: Budget,
    tolerance: float,
) -> tuple[float, bool]:
    """Move `parameters` to a local maximum of the likelihood, through each of `objectives` in turn.

    Returns the loss and whether all roots have a modulus above `MIN_ROOT_MODULUS`. Above period 12 a seasonal
    factor is tested in its own lag: expanded, any useful weekly term would have a root under 1.01.
    """
    data, budget = borrow_arrays(data), borrow_arrays(budget)
    k, loss = len(parameters), math.inf
    inverse_hessian = np.empty((k, k))
    reset_inverse_hessian(inverse_hessian)
    tolerance = max(tolerance / data.observation_count, TOLERANCE_PER_OBSERVATION)
    for objective in objectives:
        if objective == REFERENCE_EXACT:
            encode_partials(parameters, order)
            reset_inverse_hessian(inverse_hessian)
        loss, has_converged = _minimize_loss(
            data, order, parameters, objective, budget, inverse_hessian, tolerance
        )
        for i in range(k if objective == REFERENCE_CSS and not has_converged else 0):
            parameters[i] = 0.0
        if objective == REFERENCE_EXACT:
            vectors = broadcast_parameters(parameters)
            decode_partials(vectors, order)
            for i in range(k):
                parameters[i] = vectors[i][0]
        if make_invertible(parameters, order):
            reset_inverse_hessian(inverse_hessian)
        elif objective == objectives[-1]:
            break
    seasonal_radius = MIN_ROOT_MODULUS ** float(order.period if order.period <= 12 else 1)
    return loss, has_roots_beyond(parameters, order, MIN_ROOT_MODULUS, seasonal_radius)
