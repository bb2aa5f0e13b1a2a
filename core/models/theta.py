"""The Theta method (Assimakopoulos and Nikolopoulos 2000), with theta estimated (Fiorucci et al. 2016).

It equals simple exponential smoothing with a drift of (1 - 1 / theta) times the slope of the linear trend
(Hyndman and Billah 2003), so the ETS kernels fit it. The original method fixes theta at 2.
"""

from dataclasses import dataclass

import numpy as np

from ..smoothing.fit import ADDITIVE, NONE, ETSFit, Form
from ..smoothing.optimizer import minimize_deviance
from ..smoothing.recursion import ALPHA, LEVEL, SLOPE
from .local import LocalForecaster, NormalPrediction
from .options import ModelOptions
from .preprocessing import PreparedSeries
from .seasonal_adjustment import SeasonallyAdjusted

ALPHA_BOUNDS = (0.1, 0.9999)


@dataclass(frozen=True)
class Theta:
    """A non-seasonal model."""

    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        scale = float(np.fmax.reduce(np.abs(data.values))) or 1.0
        y = data.values / scale
        times = np.flatnonzero(~np.isnan(y))
        centered = times - times.sum() / len(times)
        slope = centered @ y[times] / (centered @ centered)
        parameters = np.array([0.5, 0, 0, 1, y[times[0]], slope / 2, 0])
        bounds = np.array([ALPHA_BOUNDS, (0, 0), (0, 0), (1, 1), (-np.inf, np.inf), sorted((0, slope))])
        free = np.array([ALPHA, LEVEL, SLOPE])
        deviance = minimize_deviance(y, len(times), parameters, free, bounds, False, False, np.inf)
        fit = ETSFit(Form(ADDITIVE, ADDITIVE, NONE), y, scale, parameters, deviance)
        return NormalPrediction("Theta", *fit.predict(horizon))


def build_forecaster(options: ModelOptions) -> LocalForecaster:
    return LocalForecaster(SeasonallyAdjusted(Theta()), options.preprocessing.with_defaults(transform="none"))
