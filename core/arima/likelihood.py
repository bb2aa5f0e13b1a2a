"""The Gaussian likelihood with σ² concentrated out, and its derivatives.

With n innovations v and their variances F, the log likelihood is −n (loss + (1 + log 2π/n) / 2), where
loss = (log Σ v²/F + Σ log F / n) / 2. Estimation minimizes the loss.
"""

import math

import numpy as np

from ..base.arrays import Floats
from ..base.jit import kernel, routine
from ..base.simd import LANE_COUNT, Float64x8, VectorArray, allocate_on_stack, broadcast_scalar, unit_vector
from .budget import Budget, consume_budget
from .filters import estimate_kalman_cost, run_chandrasekhar_filter, run_kalman_filter
from .missing_values import correct_for_missing, estimate_correction_cost
from .order import Order
from .polynomials import FAILED_LOG, decode_partials, has_roots_beyond, log_lanes
from .sample import FilterInput, Sample
from .whittle import compute_whittle_loss

# Objectives, cheapest first: Whittle's; conditional sum of squares; likelihood of the interpolated series;
# exact. The reference ones are R's: CSS with central differences, and EXACT in partial autocorrelations.
WHITTLE, REFERENCE_CSS, CSS, INTERPOLATED, EXACT, REFERENCE_EXACT = range(6)

MAX_VALID_LOSS = 1e6  # a larger loss marks a model that is not stationary, or that overflowed
MIN_CORRECTED_SHARE = 1e-3  # of the interpolated sum of squares; below it, cancellation loses too many digits


def compute_log_likelihood(sample: Sample, loss: float) -> float:
    """Return the log likelihood in the units of the data."""
    n = sample.filter_input.observation_count
    return -n * (loss + math.log(sample.scale) + (1 + math.log(2 * math.pi / n)) / 2)


@kernel
def has_diffuse_start(data: FilterInput, order: Order) -> bool:
    """Whether an initial value is missing. Its prior adds rounding errors near 1e-10 to the loss."""
    return len(data.missing_indices) > 0 and data.missing_indices[0] < order.d + order.D * order.period


@routine
def _compute_losses(
    data: FilterInput, order: Order, parameters: VectorArray, objective: int, budget: Budget
) -> Float64x8:
    """Return the loss in each lane, by the cheapest filter; `FAILED_LOG` if it exceeds `budget`."""
    if objective == WHITTLE:
        return compute_whittle_loss(data.periodogram, order, parameters)
    # About this many passes reach an optimum and compute its standard errors.
    pass_count = (30 + 4 * len(parameters)) * (1 + (len(parameters) - 1) // (LANE_COUNT - 1))
    innovations = run_chandrasekhar_filter(data, order, parameters, objective > CSS)
    squares, log_determinant = innovations.sum_of_squares, innovations.log_determinant
    if not consume_budget(budget, float(innovations.operation_count), pass_count):
        return broadcast_scalar(FAILED_LOG)
    if objective >= EXACT and len(data.missing_indices) and not math.isnan(squares[0]):
        correction_cost = estimate_correction_cost(data, innovations)
        kalman_cost = estimate_kalman_cost(data, order)
        if correction_cost < kalman_cost:
            if not consume_budget(budget, correction_cost, pass_count):
                return broadcast_scalar(FAILED_LOG)
            squares, log_determinant = correct_for_missing(data, innovations)
        is_accurate = squares[0] > MIN_CORRECTED_SHARE * innovations.sum_of_squares[0]
        if correction_cost >= kalman_cost or not is_accurate:
            if not consume_budget(budget, kalman_cost, pass_count):
                return broadcast_scalar(FAILED_LOG)
            residuals = np.empty(len(data.levels))
            squares, log_determinant = run_kalman_filter(data, order, parameters, residuals)[:2]
    return 0.5 * (log_lanes(squares) + log_determinant / float(data.observation_count))


@routine
def compute_loss_and_gradient(
    data: FilterInput,
    order: Order,
    parameters: Floats,
    objective: int,
    budget: Budget,
    max_loss: float,
    step: float,
    gradient: Floats,
) -> float:
    """Return the loss at `parameters`, or inf if it is not below `max_loss`.

    Fills `gradient` by finite differences of size `step`, seven per filter pass: central ones for
    `REFERENCE_CSS`, else forward ones.
    """
    k, side_count = len(parameters), 2 if objective == REFERENCE_CSS else 1
    if objective == WHITTLE:  # the regression coefficients stay as they are
        k = order.p + order.q + order.P + order.Q
        for i in range(k, len(parameters)):
            gradient[i] = 0.0
        if not has_roots_beyond(parameters, order, 1.0, 1.0):
            return math.inf
    perturbed, loss = allocate_on_stack(k), 0.0
    for first in range(0, max(side_count * k, 1), LANE_COUNT - 1):
        # Difference j, in lane j − first + 1, raises parameter j or lowers parameter j − k.
        for i in range(k):
            perturbed[i] = parameters[i] + unit_vector(i - first + 1) * (step if i >= first else 0.0)
            if side_count == 2 and k + i >= first:
                perturbed[i] -= unit_vector(k + i - first + 1) * step
        if objective == REFERENCE_EXACT:
            decode_partials(perturbed, order)
        losses = _compute_losses(data, order, perturbed, objective, budget)
        loss = losses[0]
        for lane in range(LANE_COUNT):
            if not (loss < max_loss and losses[lane] < MAX_VALID_LOSS):
                return math.inf
            j = first + lane - 1
            if first <= j < side_count * k:
                slope = (losses[lane] - loss) / (side_count * step)
                gradient[j if j < k else j - k] = slope if j < k else gradient[j - k] - slope
    return loss


@kernel
def compute_observed_information(
    data: FilterInput, order: Order, parameters: Floats, step: float, gradient_step: float, budget: Budget
) -> Floats:
    """Return the Hessian of the negative log likelihood, by central differences of its gradient."""
    k, objective = len(parameters), int(EXACT)  # for a literal, Numba would compile the filters again
    hessian, upper, lower, shifted = np.empty((k, k)), np.empty(k), np.empty(k), np.empty(k)
    for i in range(k):
        total = 0.0
        for sign, gradient in ((1.0, upper), (-1.0, lower)):
            for j in range(k):
                shifted[j] = parameters[j] + (sign * step if i == j else 0.0)
            total += compute_loss_and_gradient(
                data, order, shifted, objective, budget, math.inf, gradient_step, gradient
            )
        for j in range(k):
            derivative = data.observation_count * (upper[j] - lower[j]) / (2 * step)
            hessian[i, j] = derivative if total < MAX_VALID_LOSS else np.nan
    return hessian
