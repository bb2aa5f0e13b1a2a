"""The local ensemble: the part of the default forecast that sees one series at a time (docs/smoothing.md)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats
from ..base.distributions import KNOT_SCORES
from ..base.errors import LogcastError
from ..base.forecast import Forecast, Member
from ..base.panel import Panel
from ..base.series import Series
from ..base.transforms import IDENTITY, LOG
from .arima import AutoARIMA
from .ets import AutoETS
from .fading_level import FadingLevel
from .intermittent import IntermittentDemand
from .local import FittedLocalForecaster, LocalModel, NormalPrediction
from .options import ModelOptions
from .preprocessing import PreparedSeries, Preprocessing
from .seasonal_adjustment import SeasonallyAdjusted
from .theta import Theta

MEMBER_NAMES = ("ARIMA", "ETS", "Theta")
MAX_HISTORY = 500  # observations; older ones change the members little and cost time
MAX_ETS_PERIOD = 24  # a longer season has too many initial states to estimate
MAX_ERROR_RATIO = 10.0  # a member with residuals this many times the best member's gets no weight
MAX_MEMBER_RATIO = 2.0  # on logs, a member stays within this factor of the members' median
LOG_EVIDENCE = 20.0  # the gain in deviance at which growth counts as exponential
STEADY_LOG_EVIDENCE, MAX_STEADY_ALPHA = 2.0, 0.15  # that gain where Theta's smoothing parameter is this low
SMALL_SAMPLE_SIZE = 4  # intervals widen by this over the number of observations
_FLOOR = 0.25  # of the last cycle's minimum: below it, a decline slows so that it never reaches zero
_MAX_RELATIVE_DEVIATION = 10.0  # a wider interval would have a mean above its upper bound


@dataclass(frozen=True)
class LocalEnsemble:
    preprocessing: Preprocessing
    arima: AutoARIMA

    @classmethod
    def from_options(cls, options: ModelOptions) -> LocalEnsemble:
        preprocessing = options.preprocessing.with_automatic_defaults(options.default_holidays)
        return cls(preprocessing, replace(AutoARIMA.from_options(options), is_approximate=True))

    def fit(self, panel: Panel) -> FittedLocalForecaster:
        return FittedLocalForecaster(panel, self.predict_series)

    def predict_series(self, series: Series, regressors: Mapping[str, Series], horizon: int) -> Forecast:
        return self.predict_prepared(self.preprocessing.prepare_series(series, regressors, horizon), horizon)

    def predict_prepared(self, data: PreparedSeries, horizon: int) -> Forecast:
        """Return one row, whose location is the weighted mean of the members on `data.transform`.

        `details.members` follows MEMBER_NAMES, without the members that failed. Intermittent and daily
        series get a model of their own, and no members.
        """
        if data.is_intermittent:
            data = replace(data, details=replace(data.details, is_intermittent=True))
            return IntermittentDemand().predict(data, horizon).to_forecast(data)
        if data.is_noisy_daily:
            return FadingLevel().predict(data, horizon).to_forecast(data)
        observed = np.flatnonzero(~np.isnan(data.values))[-MAX_HISTORY:]
        by_name = self._predict_members(replace(data, values=data.values[observed[0] :]), horizon)
        predictions, is_log = list(by_name.values()), data.transform == LOG
        weights = _compute_weights(predictions)
        means = np.array([item.mean for item in predictions])
        deviations = np.array([item.standard_deviation for item in predictions])
        if is_log:
            middle = np.sort(means[weights > 0], axis=0)[np.count_nonzero(weights) // 2]
            # Standard deviations on logs are relative, and a member close to 0 would overstate the width.
            deviations *= np.exp(np.minimum(means - middle, 0))
            means = means.clip(middle - np.log(MAX_MEMBER_RATIO), middle + np.log(MAX_MEMBER_RATIO))
        mean = weights @ means

        # The members' variances omit the errors of the estimated drift and of the model's selection.
        count = len(observed)
        within = weights @ deviations
        between = np.hypot.reduce(np.sqrt(weights)[:, None] * (means - mean))
        sigma = np.hypot(within * np.sqrt(1 + np.arange(1, horizon + 1) / count), between)
        sigma *= 1 + SMALL_SAMPLE_SIZE / count
        sigma, skew = _compute_square_root_shape(sigma) if is_log else (sigma, np.zeros(1))

        forecast = NormalPrediction(
            "Ensemble",
            mean,
            sigma,
            weights @ [item.impulse_response for item in predictions],
            np.append(np.full(observed[0], np.nan), weights @ [item.residuals for item in predictions]),
            warnings=tuple(warning for item in predictions for warning in item.warnings),
        ).to_forecast(data)
        medians = data.transform.invert(means + data.future_effects)
        members = tuple(
            Member(name, by_name[name].description, np.full(horizon, weight), median)
            for name, weight, median in zip(by_name, weights, medians, strict=True)
        )
        return Forecast(
            replace(forecast.distribution, knots=forecast.distribution.knots + skew),
            forecast.impulse_response,
            (replace(forecast.details[0], description=f"Ensemble of {', '.join(by_name)}", members=members),),
        )

    def _predict_members(self, data: PreparedSeries, horizon: int) -> dict[str, NormalPrediction]:
        """Return the predictions on `data.transform` by name."""
        arima: LocalModel = self.arima if self.arima.order else SeasonallyAdjusted(self.arima)
        ets: LocalModel = AutoETS(is_averaged=True)
        if data.period > min(MAX_ETS_PERIOD, len(data.values) / 3):
            ets = SeasonallyAdjusted(ets)
        theta = SeasonallyAdjusted(Theta())
        predictions = {"Theta": theta.predict(data, horizon)}
        is_exact = not predictions["Theta"].standard_deviation.any()
        if self.preprocessing.transform is None and data.transform == LOG and not is_exact:
            on_levels = [_PowerScaled(model, 1).predict(data, horizon) for model in (ets, theta)]
            *level_errors, log_error = _compute_errors([*on_levels, predictions["Theta"]])
            evidence = 2 * len(data.values) * np.log(min(level_errors) / log_error)
            if not _is_exponential(data, evidence, theta):
                predictions = dict(zip(MEMBER_NAMES[1:], on_levels, strict=True))
                power = 0.5 if predictions["ETS"].standard_deviation.any() else 1  # keeps an exact line
                arima = arima if self.arima.order else _PowerScaled(arima, power)
        if "ETS" not in predictions:
            predictions = {"ETS": ets.predict(data, horizon), **predictions}
        try:
            return {"ARIMA": arima.predict(data, horizon), **predictions}
        except LogcastError as error:
            warnings = (f"ARIMA is left out of the ensemble. {error}",)
            return predictions | {"ETS": replace(predictions["ETS"], warnings=warnings)}


@dataclass(frozen=True)
class _PowerScaled:
    """Takes and returns logs, but fits `model` to the values raised to `power`."""

    model: LocalModel
    power: float

    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        reference = data.values[~np.isnan(data.values)][-data.period :].min()
        values = np.exp(self.power * (data.values - reference))
        prediction = self.model.predict(replace(data, values=values, transform=IDENTITY), horizon)
        return replace(
            prediction,
            description=f"{prediction.description} on {'levels' if self.power == 1 else 'square roots'}",
            mean=reference + _compute_soft_log(prediction.mean) / self.power,
            standard_deviation=prediction.standard_deviation / (self.power * prediction.mean.clip(_FLOOR)),
            residuals=-_compute_soft_log(1 - prediction.residuals / values) / self.power,
        )


def _is_exponential(data: PreparedSeries, evidence: float, theta: LocalModel) -> bool:
    """Whether growth compounds, given the gain in deviance on logs.

    Noise around a fixed line on logs hides the curvature from one-step errors, so it needs less `evidence`.
    Yearly data is exempt: its horizons are longer than such growth usually lasts.
    """
    if STEADY_LOG_EVIDENCE < evidence < LOG_EVIDENCE and data.series.frequency.periods_per_year > 1:
        return bool(theta.predict(data, 2).impulse_response[1] < MAX_STEADY_ALPHA)
    return evidence >= LOG_EVIDENCE


def _compute_soft_log(values: Floats) -> Floats:
    """Return the log, continued below _FLOOR with the same slope so that it is finite for all `values`."""
    logs: Floats = np.log(np.maximum(values, _FLOOR) / (2 - np.minimum(values / _FLOOR, 1)))
    return logs


def _compute_square_root_shape(sigma: Floats) -> tuple[Floats, Floats]:
    """Express on logs a distribution that is normal on square roots, so that its width cannot explode.

    `sigma`, shape (horizon,), is its standard deviation relative to the median. Returns that of the
    normal distribution on logs with the same upper 95% bound, and the offsets of its knots, (horizon, 7).
    """
    # Above 2, the upper bound grows in proportion to `sigma`, not with its square.
    sigma = np.minimum(sigma, np.sqrt(2 * sigma)).clip(max=_MAX_RELATIVE_DEVIATION)
    knots = 2 * _compute_soft_log(1 + sigma[:, None] * KNOT_SCORES / 2)
    sigma = knots[:, -1] / KNOT_SCORES[-1]
    return sigma, knots - sigma[:, None] * KNOT_SCORES


def _compute_errors(predictions: list[NormalPrediction]) -> Floats:
    """Return each prediction's sum of absolute residuals, over the periods where all have one."""
    residuals = np.abs([item.residuals for item in predictions])
    errors: Floats = residuals[:, ~np.isnan(residuals.sum(axis=0))].sum(axis=1) + 1e-300
    return errors


def _compute_weights(predictions: list[NormalPrediction]) -> Floats:
    """Return equal weights, which fall to 0 between half of MAX_ERROR_RATIO and all of it."""
    errors = _compute_errors(predictions)
    weights: Floats = (MAX_ERROR_RATIO * errors.min() / errors - 1).clip(0, 1)
    return weights / weights.sum()
