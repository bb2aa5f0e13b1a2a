"""ARIMA's median, with its prediction intervals widened by what its backtest errors show.

The log absolute error, in units of the model's standard deviation, is regressed on features of the forecast.
Quantiles of that regression's residuals give each interval its own factor. All estimators are expanding.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Dates, Floats, Ints
from ..base.distributions import KNOT_SCORES, MEDIAN_INDEX, QUANTILE_LEVELS
from ..base.forecast import FittedForecaster, Forecast, Forecaster
from ..base.panel import Cutoffs, Panel
from ..evaluation import expanding
from ..evaluation.cutoffs import sample_cutoffs
from . import arima
from .calibration_features import CutoffFeatures, PanelStatistics, build_scale_features
from .options import ModelOptions

MAX_CALIBRATION_HORIZON = 36  # later steps use the parameters of this one
MIN_ERROR_COUNT = 20  # with fewer one-step errors, the intervals are the model's
REFIT_GROWTH = 0.005  # parameters are estimated again each time the number of cutoffs grows by this share
ERROR_FLOOR = 0.25  # standard deviations added to each error, which bounds its logarithm
NORMAL_LOG_ERROR = -0.12  # E[log(|z| + ERROR_FLOOR)] for standard normal z
MAX_BOUND_RATIO = 10  # on logs, calibration moves a bound by at most this factor, even after a collapse
MODEL_PRIOR_COUNT = 10  # the model's own intervals weigh as much as this many independent errors
STEP_PRIOR_COUNT = 20  # and the previous step's factors as much as this many

_HALF_WIDTHS = KNOT_SCORES[MEDIAN_INDEX + 1 :]
_COVERAGES = 2 * QUANTILE_LEVELS[MEDIAN_INDEX + 1 :] - 1


class CalibrationParameters(NamedTuple):
    """Arrays start with shape (date_count, horizon). Row i uses only errors observed by `dates[i]`."""

    dates: Dates
    error_counts: Floats
    coefficients: Floats  # of the scale features
    offsets: Floats  # the log factor of each interval beyond the regression


@dataclass(frozen=True)
class Calibrated:
    forecaster: Forecaster
    period: int | None = None
    relative_cost: float = 1

    def fit(self, panel: Panel) -> FittedForecaster:
        fitted, period = self.forecaster.fit(panel), self.period or panel.frequency.period
        cutoffs, probability = sample_cutoffs(panel, period, 1 / self.relative_cost)
        if not len(probability):
            return fitted
        backtest = fitted.predict(cutoffs, MAX_CALIBRATION_HORIZON)
        features = CutoffFeatures.compute(panel, cutoffs, backtest.distribution, period)
        dates = expanding.select_refit_dates(features.origin, REFIT_GROWTH)
        statistics = PanelStatistics.estimate(features, dates, 1 / probability)

        actual_dates, actuals = panel.get_actuals(cutoffs, MAX_CALIBRATION_HORIZON)
        with np.errstate(divide="ignore", invalid="ignore"):
            errors = (backtest.distribution.apply_transform(actuals) - features.location) / features.scale
        x, weights = build_scale_features(features, statistics), features.length.astype(float)
        by_step = []
        for step in range(MAX_CALIBRATION_HORIZON):
            rows = np.isfinite(errors[:, step])
            date_index = np.searchsorted(dates, actual_dates[rows, step])
            by_step.append(
                _fit_step(date_index, x[rows, step], errors[rows, step], weights[rows], step + 1, len(dates))
            )
        parameters = CalibrationParameters(dates, *(np.stack(part, 1) for part in zip(*by_step, strict=True)))
        return FittedCalibrated(panel, period, fitted, cutoffs, backtest, statistics, parameters)


@dataclass(frozen=True, eq=False)
class FittedCalibrated:
    panel: Panel
    period: int
    fitted: FittedForecaster
    backtest_cutoffs: Cutoffs
    backtest: Forecast
    statistics: PanelStatistics
    parameters: CalibrationParameters

    def predict(self, cutoffs: Cutoffs, horizon: int) -> Forecast:
        forecast, parameters = self._predict_uncalibrated(cutoffs, horizon), self.parameters
        distribution = forecast.distribution
        features = CutoffFeatures.compute(self.panel, cutoffs, distribution, self.period)
        date = expanding.find_latest_rows(parameters.dates, features.origin)[:, None]
        step = np.arange(horizon).clip(max=MAX_CALIBRATION_HORIZON - 1)
        is_calibrated = parameters.error_counts[date, 0] >= MIN_ERROR_COUNT
        x = build_scale_features(features, self.statistics)[:, step]
        log_factors = np.vecdot(x, parameters.coefficients[date, step])[..., None]
        counts = parameters.error_counts[date, step] * is_calibrated / (step + 1)
        factors = _shrink_factors(log_factors + parameters.offsets[date, step], counts)

        location = distribution.location[..., None]
        own_widths = np.abs(distribution.knots - location)
        half_widths = own_widths * np.dstack([factors[..., ::-1], 0 * location, factors])
        limits = np.where(features.is_log, np.log(MAX_BOUND_RATIO), np.inf)[:, None, None]
        half_widths = np.minimum(half_widths, own_widths + limits)
        # Later steps have the fewest errors to learn from, which is no reason for narrower intervals.
        knots = location + np.sign(KNOT_SCORES) * np.maximum.accumulate(half_widths, axis=1)
        warning = ("Too few past errors are known to calibrate, so the intervals are the model's.",)
        details = tuple(
            replace(row, is_calibrated=True) if flag else replace(row, warnings=row.warnings + warning)
            for row, flag in zip(forecast.details, is_calibrated[:, 0], strict=True)
        )
        return Forecast(replace(distribution, knots=knots), forecast.impulse_response, details)

    def _predict_uncalibrated(self, cutoffs: Cutoffs, horizon: int) -> Forecast:
        """Reuse the backtest's rows if it has them all."""
        known, requested = (
            series_index << 32 | time_index for series_index, time_index in (self.backtest_cutoffs, cutoffs)
        )
        if horizon != MAX_CALIBRATION_HORIZON or not np.isin(requested, known).all():
            return self.fitted.predict(cutoffs, horizon)
        return self.backtest.select_rows(np.searchsorted(known, requested))


def build_forecaster(options: ModelOptions) -> Calibrated:
    options = replace(options, preprocessing=options.preprocessing.with_defaults(bounds="auto"))
    relative_cost = arima.AutoARIMA.from_options(options).relative_cost
    return Calibrated(arima.build_forecaster(options), options.preprocessing.period, relative_cost)


def _fit_step(
    date_index: Ints, x: Floats, errors: Floats, weights: Floats, step: int, date_count: int
) -> tuple[Floats, Floats, Floats]:
    """Return error counts, coefficients and offsets from standardized errors `step` periods ahead."""
    from scipy.special import stdtrit

    log_sizes = np.log(np.abs(errors) + ERROR_FLOOR) - NORMAL_LOG_ERROR
    coefficients = expanding.fit_expanding_ridge(date_index, x, log_sizes, date_count)
    quantiles = expanding.compute_residual_quantiles(
        date_index, x, np.log(np.abs(errors) + 1e-9), coefficients, weights, _COVERAGES
    )
    # Forecasts from neighboring origins overlap, so about one error in `step` is independent.
    effective_count = expanding.compute_effective_count(date_index, weights, date_count)
    data_weight = (effective_count / (effective_count + MODEL_PRIOR_COUNT * step))[:, None]
    # Series that err in the same direction on the same date are not independent either.
    count = expanding.compute_expanding_sum(date_index, np.ones(len(errors)), date_count)
    sign_sums = np.diff(expanding.compute_expanding_sum(date_index, np.sign(errors), date_count), prepend=0)
    independent_count = count**2 / np.maximum((sign_sums**2).cumsum(), count).clip(1) / step
    student_t_factor = stdtrit(4 + independent_count[:, None] / 2, 0.5 + _COVERAGES / 2) / _HALF_WIDTHS
    offsets = data_weight * (quantiles - np.log(_HALF_WIDTHS)) + np.log(student_t_factor)
    return effective_count, coefficients, offsets


def _shrink_factors(log_factors: Floats, independent_counts: Floats) -> Floats:
    """Return interval factors of at least 1, shape (row_count, horizon, 3), shrunk where errors are few."""
    evidence = (log_factors[..., 1] ** 2 * independent_counts)[..., None]
    log_factors = log_factors * evidence / (1 + evidence)
    own_weights = (independent_counts / (independent_counts + STEP_PRIOR_COUNT))[..., None]
    previous = np.zeros_like(log_factors[:, 0])
    for step in range(log_factors.shape[1]):
        previous = log_factors[:, step] = previous + own_weights[:, step] * (log_factors[:, step] - previous)
    return np.exp(log_factors.clip(0))  # calm years are no proof that the model's intervals are too wide
