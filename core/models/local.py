"""Local models fit each series on its own. This adapter makes one a `Forecaster`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..base.arrays import Floats
from ..base.distributions import QuantileDistribution
from ..base.errors import LogcastError
from ..base.forecast import Forecast, ForecastDetails, RegressorEffect
from ..base.panel import Cutoffs, Panel
from ..base.parallel import map_parallel
from ..base.series import Series
from ..base.transforms import IDENTITY
from .preprocessing import PreparedSeries, Preprocessing

SeriesPredictor = Callable[[Series, Mapping[str, Series], int], Forecast]  # history, regressors, horizon


@dataclass(frozen=True, eq=False)
class NormalPrediction:
    """A normal forecast distribution on the modeled scale. Arrays have shape (horizon,)."""

    description: str  # `ETS(A,Ad,N)`
    mean: Floats
    standard_deviation: Floats
    impulse_response: Floats
    residuals: Floats  # (length,); NaN where undefined
    regressor_effects: tuple[RegressorEffect, ...] = ()
    warnings: tuple[str, ...] = ()
    explanation: str = ""

    def to_forecast(self, data: PreparedSeries) -> Forecast:
        """Return one row, with the effects, transform and bounds of `data` restored."""
        distribution = data.build_distribution(self.mean, self.standard_deviation)
        details = replace(
            data.build_details(self.mean, self.residuals),
            description=f"{self.description} on {data.transform.label}",
            explanation=self.explanation,
            regressor_effects=self.regressor_effects or data.details.regressor_effects,
            warnings=data.details.warnings + self.warnings,
        )
        return Forecast(distribution, self.impulse_response[None], (details,))


class LocalModel(Protocol):
    """A model of one series at a time, specified by a frozen dataclass."""

    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        """Fit `data.values` and forecast them, or raise LogcastError."""


@dataclass(frozen=True)
class LocalForecaster:
    model: LocalModel
    preprocessing: Preprocessing
    fallback: LocalModel | None = None  # keeps a backtest complete where `model` fails

    def fit(self, panel: Panel) -> FittedLocalForecaster:
        return FittedLocalForecaster(panel, self.predict_series)

    def predict_series(self, series: Series, regressors: Mapping[str, Series], horizon: int) -> Forecast:
        data = self.preprocessing.prepare_series(series, regressors, horizon)
        try:
            return self.model.predict(data, horizon).to_forecast(data)
        except LogcastError as error:
            if self.fallback is None:
                raise
            data = replace(data, details=replace(data.details, error=str(error)))
            return self.fallback.predict(data, horizon).to_forecast(data)


@dataclass(frozen=True, eq=False)
class FittedLocalForecaster:
    """It passes `predict_series` only the history up to each cutoff, so a local model cannot look ahead."""

    panel: Panel
    predict_series: SeriesPredictor

    def predict(self, cutoffs: Cutoffs, horizon: int) -> Forecast:
        def predict_row(cutoff: tuple[int, int]) -> Forecast:
            history = self.panel.get_history(*cutoff)
            try:
                return self.predict_series(history, self.panel.regressors.get(history.key, {}), horizon)
            except LogcastError as error:
                missing = np.full(horizon, np.nan)
                distribution = QuantileDistribution.from_normal(missing, missing, IDENTITY)
                return Forecast(distribution, missing[None], (ForecastDetails(error=str(error)),))

        return Forecast.concatenate(map_parallel(predict_row, np.transpose(cutoffs).tolist()))
