"""Conditioning a series' forecast on a path of the national index. docs/scenarios.md has the equations."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.distributions import KNOT_SCORES
from ...base.forecast import Forecast

BETA_PRIOR_YEARS = 15  # a beta of 1 weighs as much as this many years of data
BETA_STANDARD_ERROR = 0.2  # at a beta of 1; it grows with the square, as a high beta is shrunk most
WEIGHT_PENALTY = 0.3  # of the ridge regression, relative to a series' mean sum of squares


class Exposures(NamedTuple):
    """How series relate to the nation. Arrays have shape (series_count,)."""

    weights: Floats  # in the national index; they sum to 1
    betas: Floats  # the response to national log growth; their weighted mean is 1
    correlations: Floats  # of yearly growth with the nation's, 0 to 1


def estimate_exposures(log_values: Floats, log_nation: Floats, periods_per_year: int) -> Exposures:
    """Regress the yearly growth of `log_values`, shape (series_count, period_count), on the nation's."""
    growth, nation = (
        logs[..., periods_per_year:] - logs[..., :-periods_per_year] for logs in (log_values, log_nation)
    )
    is_observed = np.isfinite(growth + nation)
    counts = is_observed.sum(axis=1)
    x, y = (np.where(is_observed, values, 0) for values in (nation, growth))
    x, y = (is_observed * (rows - (rows.sum(axis=1) / counts.clip(1))[:, None]) for rows in (x, y))
    covariances, national_variances = np.vecdot(x, y), np.vecdot(x, x).clip(1e-300)
    data_weights = counts / (counts + BETA_PRIOR_YEARS * periods_per_year)
    betas = (1 + data_weights * (covariances / national_variances - 1)).clip(0)
    correlations = (covariances / np.sqrt(national_variances * np.vecdot(y, y)).clip(1e-300)).clip(0, 1)
    # A series that is the national index has all the weight.
    is_nation = np.isclose(correlations, 1, 0, 1e-12) & np.isclose(betas, 1)
    excess_growth = np.where(is_observed, growth - nation, 0)
    weights = 1.0 * is_nation if is_nation.any() else _estimate_weights(excess_growth)
    weights /= weights.sum()
    return Exposures(weights, betas / (weights @ betas), np.where(is_nation, 1, correlations))


def condition_forecast(
    forecast: Forecast, log_deviations: Floats, beta: float, correlation: float
) -> Forecast:
    """Return a one-row forecast, given the national log index's `log_deviations` from its median.

    After the last of them, that deviation persists and national shocks resume.
    """
    distribution = forecast.distribution
    horizon = distribution.knots.shape[1]
    resumed_scale = np.append(np.zeros(len(log_deviations)), distribution.scale[0])[:horizon]
    resumed_share = (resumed_scale / distribution.scale[0].clip(1e-300)).clip(max=1) ** 2
    log_deviations = np.pad(log_deviations, (0, horizon - len(log_deviations)), "edge")
    slopes = np.array([beta, beta + BETA_STANDARD_ERROR * beta**2 * (correlation < 1)])
    medians = distribution.compute_median()[..., None] * np.exp(np.outer(log_deviations, slopes))
    location, shifted = np.dsplit(distribution.apply_transform(medians), 2)
    deviations = distribution.knots - distribution.location[..., None]
    deviations = deviations * np.sqrt(1 - correlation**2 * (1 - resumed_share))[:, None]
    knots = location + np.sign(KNOT_SCORES) * np.hypot(deviations, (shifted - location) * KNOT_SCORES)
    return replace(forecast, distribution=replace(distribution, knots=knots))


def _estimate_weights(excess_growth: Floats) -> Floats:
    """Return weights, shrunk towards equal, under which the series' growth tracks the nation's."""
    series_count, period_count = excess_growth.shape
    mean = excess_growth.mean(axis=0)
    x = excess_growth - mean
    gram = x.T @ x  # the dual form, whose size does not grow with series_count
    penalty = max(WEIGHT_PENALTY * np.trace(gram) / series_count, 1e-12)
    weights: Floats = 1 / series_count - x @ np.linalg.solve(gram + penalty * np.eye(period_count), mean)
    return weights.clip(0)
