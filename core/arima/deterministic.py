"""Series without noise: differences and regressors explain them exactly, so they are only extrapolated."""

import math
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, interpolate_missing
from ..base.errors import LogcastError
from .differencing import is_constant
from .estimation import Fit
from .order import Order
from .sample import Observations, build_design, difference, prepare_sample

MIN_EQUAL_DIFFERENCES = 3  # fewer may be equal by chance


def fit_deterministic(observations: Observations, order: Order) -> Fit | None:
    """Return the fit of `order` without its ARMA terms if all its residuals are zero, else None."""
    order = order._replace(p=0, q=0, P=0, Q=0)
    scale = float(np.nanmax(np.abs(observations.y)))
    coefficients, errors = _regress_differences(observations, order)
    if len(errors) < MIN_EQUAL_DIFFERENCES + len(observations.regressors) or not is_constant(errors, scale):
        return None
    try:
        sample = prepare_sample(observations, order)
    except LogcastError:
        return None
    fit = Fit(order, sample, np.linalg.solve(sample.basis_change, coefficients - sample.least_squares), 0.0)
    # Equal differences are not sufficient: the level may have shifted during missing values.
    return replace(fit, loglik=math.nan) if np.nanmax(np.abs(fit.residuals)) <= 1e-8 * scale else None


def find_deterministic_fit(observations: Observations, period: int) -> Fit | None:
    """Return the deterministic fit with the fewest differences, or None if the series has noise."""
    is_seasonal = 2 < 2 * period < len(observations.y)
    # What fewer differences make constant, more do too, so one test settles the usual case.
    _, errors = _regress_differences(observations, Order(0, 2, 0, 0, int(is_seasonal), 0, period))
    if len(errors) and not is_constant(errors, 100 * float(np.nanmax(np.abs(observations.y)))):
        return None
    for d, D in ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (3, 0), (2, 1)):
        order = Order(0, d, 0, 0, D, 0, period, d + D < 2)
        if (is_seasonal or not D) and (fit := fit_deterministic(observations, order)):
            return fit
    return None


def _regress_differences(observations: Observations, order: Order) -> tuple[Floats, Floats]:
    """Return least squares coefficients and residuals, from differences without missing values if any."""
    lags = order.d, order.D, order.period
    y, design = difference(observations.y, *lags), build_design(order, observations.regressors)
    if np.count_nonzero(is_complete := ~np.isnan(y)) >= MIN_EQUAL_DIFFERENCES:
        y, design = y[is_complete], difference(design, *lags)[:, is_complete]
    else:
        y = difference(interpolate_missing(observations.y), *lags)
        design = difference(np.reshape([*map(interpolate_missing, design)], design.shape), *lags)
    coefficients = np.linalg.lstsq(design.T, y)[0] if len(design) else np.empty(0)
    return coefficients, y - coefficients @ design
