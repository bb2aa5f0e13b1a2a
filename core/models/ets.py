"""Automatic exponential smoothing (Hyndman, Koehler, Snyder and Grose 2002) as a local model."""

from dataclasses import dataclass

import numpy as np

from ..smoothing.search import fit_ets_models
from .local import LocalForecaster, NormalPrediction
from .options import ModelOptions
from .preprocessing import PreparedSeries


@dataclass(frozen=True)
class AutoETS:
    is_averaged: bool = False  # average the models by their Akaike weights (Kolassa 2011), not select one

    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        # On a transformed scale, a multiplicative form would depend on the data's units.
        fits = fit_ets_models(data.values, data.period, is_additive=data.transform.power != 1)
        if not self.is_averaged or len(fits) == 1:
            return NormalPrediction(str(fits[0].form), *fits[0].predict(horizon))
        weights = np.exp([(fits[0].relative_aicc - fit.relative_aicc) / 2 for fit in fits])
        weights /= weights.sum()
        fields = zip(*(fit.predict(horizon) for fit in fits), strict=True)
        mean, standard_deviation, response, residuals = (weights @ np.array(field) for field in fields)
        description = f"Average of {len(fits)} ETS forms, led by {fits[0].form},"
        return NormalPrediction(description, mean, standard_deviation, response, residuals)


def build_forecaster(options: ModelOptions) -> LocalForecaster:
    return LocalForecaster(AutoETS(), options.preprocessing.with_defaults(transform="none"))
