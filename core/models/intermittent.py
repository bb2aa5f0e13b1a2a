"""Intermittent demand: exponentially smoothed moments, and a normal distribution censored at 0."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from .local import NormalPrediction
from .preprocessing import PreparedSeries

SMOOTHING_PARAMETERS = np.array([0.01, 0.05, 0.1, 0.2])
MAX_LENGTH = 400  # observations; older ones have negligible weight
MAX_LEADING_INTERVALS = 4  # mean intervals between demands


@dataclass(frozen=True)
class IntermittentDemand:
    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        """Return the normal distribution whose positive part has the smoothed mean and variance of demand.

        The bounds of `data` censor it at 0.
        """
        indices = np.flatnonzero(data.values == data.values)
        has_demand = data.values[indices] > 0
        first = int(has_demand.argmax())
        # Leading zeros count, unless they are too many for chance: the product was not yet on sale.
        is_launch = first * has_demand[first:].mean() > MAX_LEADING_INTERVALS and has_demand.sum() > 2
        indices = indices[first * is_launch :][-MAX_LENGTH:]
        demand = data.values[indices]
        decays = (1 - SMOOTHING_PARAMETERS[:, None]) ** np.arange(len(demand))[::-1]
        rates = np.cumsum(decays * demand, axis=1) / decays.cumsum(axis=1)
        errors = demand[1:] - rates[:, :-1]
        # Few demands say little about a changing rate, so faster smoothing must fit clearly better.
        deviances = 2 * np.count_nonzero(demand) * np.log(np.hypot.reduce(errors, axis=1) + 1e-300)
        best = int((deviances + np.arange(len(deviances))).argmin())
        rate = rates[best, -1]
        second_moment = np.average((demand / (rate or 1)) ** 2, weights=decays[best])
        score, mean = _match_censored_normal(float(second_moment))
        standard_deviation = rate / mean
        residuals = np.full(len(data.values), np.nan)
        residuals[indices[1:]] = errors[best]
        return NormalPrediction(
            "Intermittent demand",
            np.full(horizon, score * standard_deviation),
            np.full(horizon, standard_deviation),
            np.append(1.0, np.full(horizon - 1, SMOOTHING_PARAMETERS[best])),
            residuals,
            explanation="Many periods are zero, so the forecast continues the smoothed mean and variance"
            " of recent demand, and is never below zero.",
        )


def _match_censored_normal(second_moment: float) -> tuple[float, float]:
    """Return z and E[X] for which X = max(0, N(z, 1)) has E[X²] / E[X]² equal to `second_moment`."""
    normal, low, high = NormalDist(), -5.0, 5.0
    for _ in range(30):  # bisection; the ratio falls as z rises
        score = (low + high) / 2
        mean = normal.pdf(score) + score * normal.cdf(score)
        is_too_low = (score * mean + normal.cdf(score)) / mean**2 > second_moment
        low, high = (score, high) if is_too_low else (low, score)
    return score, mean
