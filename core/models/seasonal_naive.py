"""The seasonal naive forecast (Hyndman and Athanasopoulos 2021, sections 5.2 and 5.5)."""

from dataclasses import dataclass

import numpy as np

from .local import LocalForecaster, NormalPrediction
from .options import ModelOptions
from .preprocessing import PreparedSeries


@dataclass(frozen=True)
class SeasonalNaive:
    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        """Repeat each season's last observation, or the last one until every season is observed."""
        y, observed = data.values, np.flatnonzero(~np.isnan(data.values))
        period = data.period if len(observed) > len(set(observed % data.period)) == data.period else 1
        indices = np.arange(len(y) + horizon)
        # The index of the latest earlier observation in each period's season, or -1.
        sources = np.full(-(-len(indices) // period) * period + period, -1)
        sources[observed + period] = observed
        sources = np.maximum.accumulate(sources.reshape(-1, period)).ravel()[: len(indices)]
        mean, spread = np.append(y, np.nan)[sources], np.sqrt((indices - sources) / period)
        residuals = (y - mean[: len(y)]) / spread[: len(y)]
        errors = residuals[~np.isnan(residuals)]
        deviation = np.hypot.reduce(errors) / np.sqrt(len(errors)) * spread[len(y) :]
        response = 1.0 * (indices[:horizon] % period == 0)
        return NormalPrediction("Seasonal naive", mean[len(y) :], deviation, response, residuals)


def build_forecaster(options: ModelOptions) -> LocalForecaster:
    return LocalForecaster(SeasonalNaive(), options.preprocessing)
