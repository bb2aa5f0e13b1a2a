"""One ARIMA search for all that need it: `arima`, `calibrated`, their backtests and the Model page."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from hashlib import sha256

from ..base.cache import memoize
from ..base.forecast import Forecaster
from ..models.arima import AutoARIMA, FittedARIMA
from ..models.calibrated import Calibrated
from ..models.local import LocalForecaster, NormalPrediction
from ..models.preprocessing import PreparedSeries


@dataclass(frozen=True)
class SharedARIMA:
    """Caches `model` by the modeled values. Bounds apply after the fit, so they are not in the key."""

    model: AutoARIMA

    def fit(self, data: PreparedSeries) -> FittedARIMA:
        return replace(_fit_model(self.model, data), data=data)

    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        return _predict_model(self, data, horizon)


def share_arima_fits(forecaster: Forecaster) -> Forecaster:
    match forecaster:
        case Calibrated():
            return replace(forecaster, forecaster=share_arima_fits(forecaster.forecaster))
        case LocalForecaster(model=AutoARIMA() as model):
            return replace(forecaster, model=SharedARIMA(model))
    return forecaster


def _hash_inputs(data: PreparedSeries, horizon: int) -> Hashable:
    series, length = data.series, len(data.values) + horizon
    labels = series.name, series.dates[0], series.values[-1], series.frequency.name, *data.regressors
    digest = sha256(repr((labels, data.period, data.transform.power, horizon)).encode())
    for values in (data.values, *data.regressors.values()):
        digest.update(values[:length].tobytes())
    return digest.digest()


@memoize(
    20_000_000,
    size=lambda fitted: 100_000 + 200 * len(fitted.data.values),
    key=lambda model, data: (model, _hash_inputs(data, 0)),
)
def _fit_model(model: AutoARIMA, data: PreparedSeries) -> FittedARIMA:
    return model.fit(data)


@memoize(
    40_000_000,
    size=lambda prediction: 1500 + prediction.residuals.nbytes + 3 * prediction.mean.nbytes,
    key=lambda shared, data, horizon: (shared, _hash_inputs(data, horizon)),
)
def _predict_model(shared: SharedARIMA, data: PreparedSeries, horizon: int) -> NormalPrediction:
    return shared.fit(data).predict(horizon)
