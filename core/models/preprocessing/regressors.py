"""Validation of regressors, and their effects for models that cannot estimate them."""

from collections.abc import Mapping

import numpy as np

from ...arima.search import auto_arima
from ...base.arrays import Floats
from ...base.errors import LogcastError
from ...base.forecast import RegressorEffect
from ...base.series import Series

COLLINEARITY_TOLERANCE = 1e-6  # the share of a column's spread that the earlier columns must leave


def build_regressor_columns(
    series: Series, y: Floats, regressors: Mapping[str, Series], horizon: int
) -> dict[str, Floats]:
    """Return validated columns of shape (length + horizon,). Where `y` is unknown, gaps are interpolated."""
    if not regressors:
        return {}
    dates = np.append(series.dates, series.get_future_dates(horizon))
    matrix = np.column_stack([regressor.get_values_at(dates) for regressor in regressors.values()])
    names, indices = list(regressors), np.flatnonzero(y == y)
    if len(indices) < len(names) + 6:
        raise LogcastError(
            f"{len(names)} regressors need at least {len(names) + 6} observations, and {series.name} has"
            f" {len(indices)}. Remove a regressor."
        )
    for name, column in zip(names, matrix.T, strict=True):
        is_known = column == column
        if not is_known[indices].all():
            date = series.frequency.format_label(dates[indices[is_known[indices].argmin()]])
            raise LogcastError(
                f"Regressor “{name}” has no value for {date}, where {series.name} has one."
                " Fill it in, or leave the period out with start or exclude."
            )
        if np.ptp(column[indices]) <= 1e-12 * np.abs(column[indices]).max():
            raise LogcastError(
                f"Regressor “{name}” is constant over the history of {series.name}, so its effect cannot be"
                " estimated. Remove it."
            )
        column[:] = np.interp(np.arange(len(dates)), np.flatnonzero(is_known), column[is_known])
    standardized = matrix[indices] - matrix[indices].mean(axis=0)
    triangle = np.linalg.qr(standardized / np.hypot.reduce(standardized), "r")
    for index in np.flatnonzero(np.abs(triangle.diagonal()) < COLLINEARITY_TOLERANCE)[:1]:
        weights = np.linalg.solve(triangle[:index, :index], triangle[:index, index])
        others = " and ".join(f"“{names[other]}”" for other in np.flatnonzero(np.abs(weights) > 1e-4))
        raise LogcastError(f"Regressor “{names[index]}” is collinear with {others}. Remove one of them.")
    return dict(zip(names, matrix.T, strict=True))


def estimate_preliminary_effects(y: Floats, regressors: Mapping[str, Floats], period: int) -> Floats:
    """Regress changes on changes, net of seasonal means, so that a promotion is not taken for a shock."""
    matrix = np.column_stack(list(regressors.values()))[: len(y)]
    changes = np.diff(np.column_stack([matrix / matrix.std(axis=0), y]), axis=0)
    indices = np.flatnonzero(changes[:, -1] == changes[:, -1])
    seasons = indices % (period if len(indices) >= 3 * period else 1)
    changes, counts = changes[indices], np.bincount(seasons).clip(1)
    for column in changes.T:
        column -= (np.bincount(seasons, column) / counts)[seasons]
    products = changes.T @ changes
    ridge = 1e-9 * np.eye(len(regressors))  # a purely seasonal column has no change left
    coefficients = np.linalg.solve(products[:-1, :-1] + ridge, products[:-1, -1]) / matrix.std(axis=0)
    return np.asarray((matrix - matrix.mean(axis=0)) @ coefficients)


def estimate_regressor_effects(
    y: Floats, regressors: Mapping[str, Floats], period: int
) -> tuple[Floats, tuple[RegressorEffect, ...]]:
    """Fit a regression with ARIMA errors. Return the total effect per period, and the coefficients."""
    names, matrix = list(regressors), np.column_stack(list(regressors.values()))
    fit = auto_arima(y, period, regressors=matrix[: len(y)], regressor_names=names, keep_mean=True).fit
    coefficients, standard_errors = fit.coefficients[-len(names) :], fit.standard_errors[-len(names) :]
    effects = (matrix - matrix[: len(y)].mean(axis=0)) @ coefficients
    return effects, tuple(
        map(RegressorEffect, names, coefficients.tolist(), standard_errors.tolist(), strict=True)
    )
