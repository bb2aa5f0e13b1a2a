"""The data as the filters take it: differenced, scaled, and with orthonormal regressors.

The constant is treated as one more regressor: a column of ones, or the time index for a drift.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Floats, Ints, interpolate_missing
from ..base.errors import LogcastError
from ..base.limits import MAX_OBSERVATIONS, MAX_PERIOD
from .order import Order
from .whittle import compute_periodogram

MAX_MAGNITUDE = 1e290  # leaves room to sum and to extrapolate
MAX_SHORT_LENGTH = 600  # a longer series is fitted through its periodogram
RANK_TOLERANCE = 1e-8  # relative to a regressor's largest value


class CollinearRegressorError(LogcastError):
    """A regressor's coefficient is not identifiable. `args` is (message, column index)."""

    def __str__(self) -> str:
        return str(self.args[0])


class Observations(NamedTuple):
    """A validated series with its regressors."""

    y: Floats  # shape (length,); NaN where the value or any regressor is missing
    regressors: Floats  # shape (regressor_count, length)
    regressor_names: tuple[str, ...]
    start_index: int = 0  # how many earlier periods were dropped

    def keep_last(self, length: int) -> Observations:
        y, regressors, names, _ = self
        return Observations(y[-length:], regressors[:, -length:], names, max(len(y) - length, 0))


class FilterInput(NamedTuple):
    """The arrays that kernels read. Missing values are interpolated; the exact likelihood ignores them."""

    levels: Floats  # shape (length, 1 + column_count): scaled least squares residuals, then the basis
    differences: Floats  # of `levels`; the basis columns are orthogonal, with a mean square of 1
    periodogram: Floats  # of the first column of `differences`; empty for a short series
    operator: Floats  # the coefficients of (1 − B)ᵈ (1 − Bᵐ)ᴰ
    is_observed: Bools
    is_counted: Bools  # false at missing values and at those that differencing consumes
    missing_indices: Ints
    observation_count: int  # the sum of `is_counted`: n − d − Dm without missing values
    initial_log_determinant: float  # the contribution of missing initial values, equal for all models


@dataclass(frozen=True, eq=False)
class Sample:
    """A series under one choice of differences and constant, shared by all ARMA orders fitted to it."""

    filter_input: FilterInput
    regressor_names: tuple[str, ...]
    start_index: int  # how many earlier periods of the series are not used
    scale: float
    origin: Floats  # subtracted from each design column and, last, from the series
    least_squares: Floats  # the regression coefficients are least_squares + basis_change @ parameters
    basis_change: Floats

    @property
    def is_long(self) -> bool:
        return len(self.filter_input.periodogram) > 0


def validate_observations(
    y: Floats, period: int, regressors: Floats | None = None, regressor_names: Sequence[str] = ()
) -> Observations:
    """Reject input that the kernels cannot take. `regressors` has shape (length, regressor_count)."""
    y = np.array(y, dtype=float)
    if not 1 <= period <= MAX_PERIOD:
        raise LogcastError(f"The seasonal period must be from 1 to {MAX_PERIOD}, not {period}.")
    if len(y) > MAX_OBSERVATIONS:
        raise LogcastError(f"The series spans {len(y):,} periods; the limit is {MAX_OBSERVATIONS:,}.")
    columns = np.empty((0, len(y))) if regressors is None else np.array(regressors, dtype=float).T
    names = tuple(regressor_names) or tuple(f"x{index + 1}" for index in range(len(columns)))
    if columns.shape != (len(names), len(y)):
        raise LogcastError(f"Expected regressors of shape {len(y), len(names)}, not {columns.T.shape}.")
    for subject, values in (
        ("The series", y),
        *zip(map("Regressor {!r}".format, names), columns, strict=True),
    ):
        if (is_missing := np.isnan(values)).all():
            raise LogcastError(f"{subject} has no observations.")
        if (np.abs(values) > MAX_MAGNITUDE).any():
            raise LogcastError(f"{subject} has a value beyond ±{MAX_MAGNITUDE:g}, which is too large to fit.")
        y[is_missing] = np.nan
    observations = Observations(y, columns, names)
    if names:
        prepare_sample(observations, Order(0, 0, 0, constant=True))  # raises on collinear regressors
    return observations


def difference(y: Floats, d: int, D: int = 0, period: int = 1) -> Floats:
    """Apply (1 − B)ᵈ (1 − Bᵐ)ᴰ along the last axis."""
    for lag in [period] * D + [1] * d:
        y = y[..., lag:] - y[..., :-lag]
    return y


def build_design(order: Order, regressors: Floats, start_index: int = 0) -> Floats:
    """Return `regressors`, shape (column_count, length), preceded by the constant's column if any."""
    if not order.constant:
        return regressors
    time_index = np.arange(start_index, start_index + regressors.shape[1], dtype=float)
    return np.concatenate([time_index[None] ** (order.d + order.D), regressors])


def prepare_sample(observations: Observations, order: Order) -> Sample:
    """Difference the data and remove its least squares fit. The ARMA terms of `order` are not used."""
    y, regressors, names, _ = observations
    d, D, period = order.d, order.D, order.period
    degree = d + D * period
    operator = _build_operator(d, D, period)
    is_observed = ~np.isnan(y)
    missing_indices = (~is_observed).nonzero()[0]
    is_counted = is_observed.copy()
    is_counted[:degree] = False
    pivots = _find_diffuse_pivots(is_observed, operator) if len(y) > degree and len(missing_indices) else {}
    for index in pivots:
        is_counted[index] = False
    observation_count = int(np.count_nonzero(is_counted))
    if observation_count < 2 + len(names):
        raise LogcastError(
            f"The series has {observation_count} observations after differencing (d={d}, D={D}), too few"
            f" to fit{f' {len(names)} regressors' if names else ''}."
        )

    levels = np.concatenate([build_design(order, regressors), y[None]])
    if len(missing_indices):
        if names and D:  # interpolation would hide a regressor that seasonal differencing eliminates
            complete = np.array([interpolate_missing(row) for row in levels[order.constant :]])
            prepare_sample(Observations(complete[-1], complete[:-1], names), order)
        levels[order.constant :, missing_indices] = np.nan
        levels = np.array([interpolate_missing(row) for row in levels])
    origin = levels[:, 0] * bool(degree)
    levels -= origin[:, None]
    # Modified Gram-Schmidt on the differences. The same row operations transform the levels and an identity.
    length, magnitudes = len(y) - degree, np.abs(levels).max(axis=1)
    rows = np.concatenate([difference(levels, d, D, period), levels, np.eye(len(levels))], axis=1)
    for index, row in enumerate(rows[:-1]):
        row /= magnitudes[index] or 1.0
        norm = math.sqrt(row[:length] @ row[:length] / length)
        if norm < RANK_TOLERANCE:
            raise _create_collinearity_error(observations, order, index - order.constant)
        row /= norm
        rows[index + 1 :] -= (rows[index + 1 :, :length] @ row[:length] / length)[:, None] * row
    scale = float(np.abs(rows[-1, :length]).sum() / length or magnitudes[-1] or 1.0)
    transform = rows[:, -len(rows) : -1].copy()
    rows[-1, : -len(rows)] /= scale
    columns = np.concatenate([rows[-1:], rows[:-1]]).T
    is_long = len(y) > MAX_SHORT_LENGTH
    filter_input = FilterInput(
        levels=columns[length : -len(rows)].copy(),
        differences=columns[:length].copy(),
        periodogram=compute_periodogram(rows[-1, :length], period) if is_long else np.empty((0, 3)),
        operator=operator,
        is_observed=is_observed,
        is_counted=is_counted,
        missing_indices=missing_indices,
        observation_count=observation_count,
        initial_log_determinant=2 * math.fsum(math.log(abs(pivot)) for pivot in pivots.values()),
    )
    return Sample(
        filter_input, names, observations.start_index, scale, origin, -transform[-1], scale * transform[:-1].T
    )


@cache
def _build_operator(d: int, D: int, period: int) -> Floats:
    degree = d + D * period
    return difference(np.eye(1, 2 * degree + 1, degree)[0], d, D, period)


def _create_collinearity_error(observations: Observations, order: Order, index: int) -> LogcastError:
    y, regressors, names, _ = observations
    values = regressors[index, ~np.isnan(y)]
    if np.ptp(values) <= RANK_TOLERANCE * np.abs(values).max():
        cause = "is constant over the observed periods"
    elif order.d + order.D:
        cause = f"is zero or collinear with other terms after differencing (d={order.d}, D={order.D})"
    else:
        cause = f"is collinear with {', '.join(map(repr, names[:index][:5]))}{', …' * (index > 5)}"
    message = f"Regressor {names[index]!r} {cause}, so its coefficient cannot be estimated. Remove it."
    return CollinearRegressorError(message, index)


def _find_diffuse_pivots(is_observed: Bools, operator: Floats) -> dict[int, float]:
    """Return {index: pivot} of the observations that differencing consumes instead of missing initial values.

    Each missing initial value affects later values in its own pattern. An observation is consumed when it is
    the first to determine some linear combination of those patterns.
    """
    degree = len(operator) - 1
    pivots: dict[int, float] = {}
    if is_observed[:degree].all():
        return pivots
    patterns = np.eye(degree)[:, ~is_observed[:degree]]  # shape (latest periods, undetermined values)
    for t in range(degree, len(is_observed)):
        current = -operator[:0:-1] @ patterns
        patterns = np.vstack([patterns[1:], current])
        if is_observed[t] and np.abs(current).max() > 1e-6:
            column = np.abs(current).argmax()
            pivots[t] = current[column]
            patterns = np.delete(
                patterns - np.outer(patterns[:, column], current / pivots[t]), column, axis=1
            )
            if not patterns.size:
                return pivots
    raise LogcastError("A season has too few observations for seasonal differencing. Set D=0 in the order.")
