"""The random walk with drift (Hyndman and Athanasopoulos 2021, sections 5.2 and 5.5)."""

from dataclasses import dataclass

import numpy as np

from .local import LocalForecaster, NormalPrediction
from .options import ModelOptions
from .preprocessing import PreparedSeries


@dataclass(frozen=True)
class Drift:
    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        """Extend the line through the first and last observations."""
        y = data.values
        observed = np.flatnonzero(~np.isnan(y))
        span, spacing = int(observed[-1] - observed[0]), np.diff(observed)
        slope = (y[observed[-1]] - y[observed[0]]) / span
        residuals = np.full(len(y), np.nan)
        residuals[observed[1:]] = (np.diff(y[observed]) - slope * spacing) / np.sqrt(spacing)
        # Unlike a sum of squares, hypot cannot overflow.
        sigma = np.hypot.reduce(residuals[observed[1:]]) / np.sqrt(len(spacing) - 1)
        steps = np.arange(horizon) + len(y) - observed[-1]
        mean, deviation = y[observed[-1]] + slope * steps, sigma * np.sqrt(steps * (1 + steps / span))
        return NormalPrediction("Random walk with drift", mean, deviation, np.ones(horizon), residuals)


def build_forecaster(options: ModelOptions) -> LocalForecaster:
    return LocalForecaster(Drift(), options.preprocessing)
