"""Automatic ARIMA (Hyndman and Khandakar 2008), or a given order, as a local model."""

from dataclasses import dataclass, replace

import numpy as np

from ..arima.estimation import Fit
from ..arima.order import Order
from ..arima.search import Selection, auto_arima, fit_order
from ..base.arrays import Floats
from ..base.forecast import RegressorEffect
from ..base.series import Series
from .drift import Drift
from .local import LocalForecaster, NormalPrediction
from .options import ModelOptions
from .preprocessing import PreparedSeries

LAST_VALUE_THRESHOLD = 8  # times the median absolute residual


@dataclass(frozen=True, eq=False)
class FittedARIMA:
    data: PreparedSeries
    selection: Selection
    warnings: tuple[str, ...]

    @property
    def fit(self) -> Fit:
        return self.selection.fit

    @property
    def description(self) -> str:
        return f"{self.fit.order} on {self.data.transform.label}"

    def predict(self, horizon: int) -> NormalPrediction:
        fit, names = self.fit, tuple(self.data.regressors)
        prediction = fit.predict(horizon, _stack_regressors(self.data)[len(self.data.values) :])
        first = fit.order.parameter_count
        effects = (
            zip(names, fit.coefficients[first:], fit.standard_errors[first:], strict=True) if names else ()
        )
        return NormalPrediction(
            str(fit.order),
            prediction.mean,
            prediction.standard_deviation,
            prediction.impulse_response,
            fit.residuals,
            tuple(RegressorEffect(name, float(value), float(error)) for name, value, error in effects),
            self.warnings,
        )


@dataclass(frozen=True)
class AutoARIMA:
    """None leaves a choice to the search."""

    order: tuple[int, ...] | None = None
    constant: bool | None = None
    is_exhaustive: bool = False
    is_approximate: bool = False  # a cheaper search, for members of an ensemble

    @classmethod
    def from_options(cls, options: ModelOptions) -> AutoARIMA:
        return cls(options.order, options.constant, options.is_exhaustive)

    @property
    def relative_cost(self) -> float:
        """The approximate cost of a fit, relative to a stepwise search."""
        return (6 if self.is_exhaustive else 1) * max(1, sum(self.order or ()) / 8) ** 2

    def fit(self, data: PreparedSeries) -> FittedARIMA:
        # Without a mean, logs would revert to zero, which is 1 in whatever units the data has.
        needs_mean = data.transform.power != 1
        regressors, names = _stack_regressors(data)[: len(data.values)], tuple(data.regressors)
        if self.order is None:
            selection = auto_arima(
                data.values,
                data.period,
                regressors=regressors,
                regressor_names=names,
                exhaustive=self.is_exhaustive,
                approximate=self.is_approximate,
                constant=self.constant,
                keep_mean=needs_mean,
            )
        else:
            p, d, q, P, D, Q = (*self.order, 0, 0, 0)[:6]
            constant = bool(self.constant) if d + D else needs_mean or self.constant is not False
            order = Order(p, d, q, P, D, Q, data.period, constant)
            selection = fit_order(data.values, order, regressors=regressors, regressor_names=names)
        warnings = (
            *self._get_constant_warnings(selection.fit),
            *_get_truncation_warnings(data.series, selection.fit),
            *_check_last_value_outlier(data.series, selection.fit),
        )
        return FittedARIMA(data, selection, warnings)

    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        return self.fit(data).predict(horizon)

    def _get_constant_warnings(self, fit: Fit) -> tuple[str, ...]:
        if self.constant is None or self.constant == fit.order.constant or fit.is_deterministic:
            return ()
        if self.constant:
            return ("The constant is left out, because the series is differenced twice.",)
        return ("The mean is kept, because without it a forecast on logs would depend on the data's units.",)


def build_forecaster(options: ModelOptions) -> LocalForecaster:
    preprocessing = replace(options.preprocessing, is_joint_regression=True)
    return LocalForecaster(AutoARIMA.from_options(options), preprocessing, fallback=Drift())


def _stack_regressors(data: PreparedSeries) -> Floats:
    """Return the regressors as an array of shape (length + horizon, regressor_count)."""
    return np.column_stack([*data.regressors.values()] or [np.empty((len(data.values), 0))])


def _get_truncation_warnings(series: Series, fit: Fit) -> tuple[str, ...]:
    if not fit.sample.start_index:
        return ()
    start = series.frequency.format_code(series.dates[fit.sample.start_index])
    return (f"{series.name}: the whole series exceeds the operation limit, so ARIMA starts at {start}.",)


def _check_last_value_outlier(series: Series, fit: Fit) -> tuple[str, ...]:
    """Warn if the last residual is extreme, because every forecast starts from that value."""
    residuals = np.abs(fit.residuals)
    last, sizes = residuals[-1], residuals[~np.isnan(residuals)]  # `last` is NaN if that period is excluded
    if not (last > 2 * sizes[:-1].max() and last > LAST_VALUE_THRESHOLD * np.median(sizes)):
        return ()
    frequency, previous = series.frequency, series.slice_dates(None, series.dates[-2]).dates[-1]
    return (
        f"{series.name} is {series.values[-1]:,g} {frequency.format_with_preposition(series.dates[-1])},"
        f" far from all earlier values. If that {frequency.noun} is incomplete, set asof to"
        f" {frequency.format_code(previous)}.",
    )
