"""A fitted ETS model and its forecast moments (Hyndman, Koehler, Ord and Snyder 2008, chapter 6)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.jit import kernel
from ..base.simd import allocate_vectors, broadcast_scalar
from .optimizer import MIN_VARIANCE
from .recursion import ALPHA, BETA, GAMMA, LEVEL, PHI, SEASON, SLOPE, run_filter

NONE, ADDITIVE, MULTIPLICATIVE, DAMPED = range(4)


class Form(NamedTuple):
    error: int
    trend: int
    season: int

    def __str__(self) -> str:
        return f"ETS({','.join(('N', 'A', 'M', 'Ad')[kind] for kind in self)})"


class ETSPrediction(NamedTuple):
    mean: Floats  # (horizon,)
    standard_deviation: Floats  # (horizon,)
    impulse_response: Floats  # (horizon,), starting at 1
    residuals: Floats  # (length,): observed less predicted, NaN where `y` is missing


@dataclass(frozen=True, eq=False)
class ETSFit:
    form: Form
    y: Floats  # divided by `scale`, like the states in `parameters`
    scale: float
    parameters: Floats  # laid out as in `recursion`, with the initial states
    relative_aicc: float  # the AICc less a constant that all models of one series share

    @property
    def aicc(self) -> float:
        count = np.count_nonzero(~np.isnan(self.y))
        return self.relative_aicc + count * (math.log(2 * math.pi) + 1 + 2 * math.log(self.scale))

    def predict(self, horizon: int) -> ETSPrediction:
        parameters = self.parameters if self.form.season else self.parameters[: SEASON + 1]
        gap = int(np.isnan(self.y[::-1]).argmin())  # missing values at the end count as forecast steps
        mean, deviation, response, residuals = _compute_moments(
            self.y, self.scale, parameters, *self.form, gap, gap + horizon
        )
        return ETSPrediction(mean[gap:], deviation[gap:], response[:horizon], residuals)


@kernel
def _compute_moments(
    y: Floats, scale: float, parameters: Floats, error: int, trend: int, season: int, gap: int, horizon: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the fields of ETSPrediction, with steps counted from the last observation, `y[-1 - gap]`.

    With a multiplicative season, the moments are exact for one cycle and approximate after it.
    """
    period, is_relative = len(parameters) - SEASON, error == MULTIPLICATIVE
    states, errors = allocate_vectors(len(parameters)), allocate_vectors(len(y))
    for index in range(len(parameters)):
        states[index] = broadcast_scalar(parameters[index])
    sums, _ = run_filter(y[: len(y) - gap], len(y), states, is_relative, season == MULTIPLICATIVE, errors)
    residuals, count = np.empty(len(y)), 0
    for t in range(len(y)):
        count += not math.isnan(y[t])
        residual = errors[t][0] * (y[t] / (1 + errors[t][0]) if is_relative else 1)
        residuals[t] = math.nan if math.isnan(y[t]) else scale * residual
    parameter_count = 2 + 2 * (trend != NONE) + (trend == DAMPED) + period * (season != NONE)
    variance = sums[0] / (count - parameter_count) if sums[0] > count * MIN_VARIANCE else 0.0

    alpha, gamma = parameters[ALPHA], (1 - parameters[ALPHA]) * parameters[GAMMA]
    mean, deviation, response = np.empty(horizon), np.empty(horizon), np.empty(horizon)
    shock_variances, damping_sum, peak = np.empty(horizon), 0.0, 0.0
    for step in range(horizon):
        response[step] = alpha * (1 + parameters[BETA] * damping_sum) if step else 1.0
        if season == ADDITIVE and step and step % period == 0:
            response[step] += gamma
        damping_sum = parameters[PHI] * (1 + damping_sum)
        center = states[LEVEL][0] + damping_sum * states[SLOPE][0]
        state = states[SEASON + (len(y) - gap + step) % period][0]
        if season != MULTIPLICATIVE:
            center, state = center + state, 1.0
        total = 0.0
        for lag in range(1, step + 1):
            total += response[lag] ** 2 * shock_variances[step - lag]
        peak = max(peak, center**2)
        second_moment = center**2 + min(total, peak)  # the cap stops exponential growth, far past normality
        shock_variances[step] = variance * second_moment if is_relative else variance
        total += shock_variances[step]
        if season == MULTIPLICATIVE:
            total += (second_moment + shock_variances[step]) * (step // period) * gamma**2 * variance
        mean[step], deviation[step] = scale * center * state, scale * abs(state) * math.sqrt(total)
    return mean, deviation, response, residuals
