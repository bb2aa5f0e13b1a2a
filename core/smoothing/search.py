"""Automatic ETS: fit each candidate model and rank them by AICc (Hyndman, Koehler, Snyder and Grose 2002)."""

import math
from functools import cache

import numpy as np

from ..base.arrays import Floats, Ints, interpolate_missing
from ..base.errors import LogcastError
from ..base.jit import kernel, routine
from .decomposition import estimate_seasonal_indices
from .fit import ADDITIVE, DAMPED, MULTIPLICATIVE, NONE, ETSFit, Form
from .optimizer import minimize_deviance
from .recursion import ALPHA, BETA, GAMMA, LEVEL, PHI, SEASON, SLOPE

_BOUNDS = np.array([*[(1e-4, 0.9999)] * 3, (0.8, 0.98), *[(-np.inf, np.inf)] * 2])
MAX_AICC_DIFFERENCE = 8.0  # a model this far behind the best has under 2% of its Akaike weight


def fit_ets_models(y: Floats, period: int, *, is_additive: bool = False) -> list[ETSFit]:
    """Return the fits within MAX_AICC_DIFFERENCE of the lowest AICc, best first.

    NaN in `y` is missing. Multiplicative forms need positive values and
    `is_additive` off. Seasonal forms need two full cycles.
    """
    scale = float(np.fmax.reduce(np.abs(y))) or 1.0
    y = y / scale
    is_positive = not is_additive and bool(np.fmin.reduce(y) > 0)
    period = period if len(y) >= 2 * period else 1
    forms = _list_forms(period > 1, is_positive)
    parameters, aiccs = _fit_forms(y, interpolate_missing(y), period, forms, _BOUNDS)
    order = np.argsort(aiccs, kind="stable").tolist()
    if not math.isfinite(aiccs[order[0]]):
        raise LogcastError("No ETS model could be fitted; it needs at least 5 observations.")
    return [
        ETSFit(Form(*forms[row].tolist()), y, scale, parameters[row], aiccs[row])
        for row in order
        if aiccs[row] <= aiccs[order[0]] + MAX_AICC_DIFFERENCE
    ]


@cache
def _list_forms(is_seasonal: bool, is_positive: bool) -> Ints:
    """Return a row for each Form. Additive errors with a multiplicative season have infinite variance."""
    kinds = (MULTIPLICATIVE, ADDITIVE) if is_positive else (ADDITIVE,)
    return np.array(
        [
            Form(error, trend, season)
            for season in ((*kinds, NONE) if is_seasonal else (NONE,))
            for trend in (ADDITIVE, DAMPED, NONE)
            for error in reversed(kinds)
            if (error, season) != (ADDITIVE, MULTIPLICATIVE)
        ]
    )


@kernel
def _fit_forms(
    y: Floats, interpolated: Floats, period: int, forms: Ints, bounds: Floats
) -> tuple[Floats, Floats]:
    """Return a parameter vector and an AICc, less a constant, for each row of `forms`."""
    count, log_sum = len(y), 0.0
    for value in y:
        count -= math.isnan(value)
        log_sum += math.log(value) if value > 0 else 0.0
    table, aiccs = np.empty((len(forms), SEASON + period)), np.empty(len(forms))
    free, best_aicc = np.empty(SEASON + period, np.int64), math.inf
    for row in range(len(forms)):
        error, trend, season = forms[row, 0], forms[row, 1], forms[row, 2]
        parameters = table[row, : SEASON + (period if season else 1)]
        is_used = (True, trend != NONE, season != NONE, trend == DAMPED, True, trend != NONE)
        free_count = 0
        for index in range(len(parameters) - 1):  # the level absorbs the last seasonal state
            if index >= SEASON or is_used[index]:
                free[free_count] = index
                free_count += 1
        if row and forms[row - 1, 1] == trend and forms[row - 1, 2] == season:
            for index in range(len(parameters)):
                parameters[index] = table[row - 1, index]
        else:
            _initialize_parameters(interpolated, trend, season, parameters)
        aiccs[row] = math.inf
        if count > free_count + 2:
            has_relative_errors = error == MULTIPLICATIVE
            penalty = 2 * (free_count + 1) * count / (count - free_count - 2)
            penalty += 2 * log_sum * has_relative_errors
            cutoff = best_aicc + MAX_AICC_DIFFERENCE - penalty
            aiccs[row] = penalty + minimize_deviance(
                y,
                count,
                parameters,
                free[:free_count],
                bounds,
                has_relative_errors,
                season == MULTIPLICATIVE,
                cutoff,
            )
            best_aicc = min(best_aicc, aiccs[row])
    return table, aiccs


@routine
def _initialize_parameters(y: Floats, trend: int, season: int, parameters: Floats) -> None:
    """Start from a decomposition of the first three cycles and a line through the first adjusted values."""
    period = len(parameters) - SEASON
    parameters[ALPHA], parameters[PHI] = 0.4, 0.95 if trend == DAMPED else 1.0
    parameters[BETA], parameters[GAMMA] = 0.2 if trend else 0.0, 0.2 if season else 0.0
    start = y[: 3 * period]
    indices, _ = estimate_seasonal_indices(start, start, period, season == MULTIPLICATIVE, 1.0)
    for index in range(period):
        parameters[SEASON + index] = indices[index]
    count = min(len(y), max(10, period))
    mean = slope = 0.0
    for t in range(count):
        adjusted = y[t] / indices[t % period] if season == MULTIPLICATIVE else y[t] - indices[t % period]
        mean += adjusted / count
        slope += adjusted * (t - (count - 1) / 2) * 12 / (count**3 - count) if trend else 0.0
    parameters[LEVEL], parameters[SLOPE] = mean - slope * (count + 1) / 2, slope
