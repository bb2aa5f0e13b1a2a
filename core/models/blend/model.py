"""The blend as a forecaster (docs/blend.md)."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Dates, Floats
from ...base.errors import LogcastError
from ...base.forecast import Forecast, ForecastDetails, Member
from ...base.panel import Cutoffs, Panel
from ...base.parallel import map_parallel
from ...base.series import Series
from ...base.transforms import LOG
from ..ensemble import MEMBER_NAMES, LocalEnsemble
from ..local import FittedLocalForecaster
from ..options import ModelOptions
from ..preprocessing import PreparedSeries
from .combination import BacktestSample, Evidence, compute_prior_weight, convert_to_weights
from .indicators import MacroInputs
from .intervals import build_interpolation_matrix, convert_from_relative, convert_to_relative
from .members import MemberForecasts, compute_interval_share, predict_members
from .pooled import PooledRegression
from .sampling import build_training_states, select_local_fits, select_training_series

POOLED_NAME = "Pooled regression"
LEARNED_STEPS = np.array([1, 2, 4, 8, 12, 24, 36])  # up to three years, but at least up to step 8
MIN_CALIBRATION_COUNT = 3  # with fewer independent one-step errors, the intervals count as the models' own


@dataclass(frozen=True)
class Blend:
    ensemble: LocalEnsemble

    def fit(self, panel: Panel) -> FittedLocalForecaster:
        # Daily data depends on calendar effects that the pooled regression lacks.
        parameters = not panel.frequency.is_daily and self._fit_parameters(select_training_series(panel))
        return FittedLocalForecaster(panel, (parameters or self.ensemble).predict_series)

    def _fit_parameters(self, panel: Panel) -> BlendParameters | None:
        preprocessing, year = self.ensemble.preprocessing, panel.frequency.periods_per_year
        steps = LEARNED_STEPS[: LEARNED_STEPS.searchsorted(max(3 * year, 8), "right")]
        macro = MacroInputs.from_indicators(panel.indicators, panel.frequency)
        if not (training := build_training_states(panel, preprocessing, steps, macro)):
            return None
        cutoffs, states = training
        target_dates, actuals = panel.get_actuals(cutoffs, steps[-1])
        target_dates, actuals = target_dates[:, steps - 1], actuals[:, steps - 1]
        actuals[np.isnan(states.change)] = np.nan
        pooled = PooledRegression.fit(states, cutoffs.series_index, target_dates, steps, year)

        period, relative_cost = preprocessing.get_period(panel.frequency), self.ensemble.arima.relative_cost
        rows = select_local_fits(panel, cutoffs, period, relative_cost) & ~np.isnan(actuals).all(axis=1)
        members = MemberModels(self.ensemble, pooled, macro)
        sample = members.run_backtest(panel, cutoffs.select_rows(rows), target_dates[rows], actuals[rows])
        return BlendParameters(members, sample)


@dataclass(frozen=True, eq=False)
class MemberModels:
    ensemble: LocalEnsemble
    pooled: PooledRegression
    macro: MacroInputs

    def predict_series(
        self, history: Series, regressors: Mapping[str, Series], horizon: int
    ) -> tuple[PreparedSeries, Forecast, MemberForecasts | None]:
        data = self.ensemble.preprocessing.prepare_series(history, regressors, horizon)
        local = self.ensemble.predict_prepared(data, horizon)
        return data, local, predict_members(data, local, self.pooled, self.macro)

    def run_backtest(
        self, panel: Panel, cutoffs: Cutoffs, target_dates: Dates, actuals: Floats
    ) -> BacktestSample:
        """`target_dates` and `actuals` have a column for each learned step."""
        columns = self.pooled.steps - 1
        sample = BacktestSample(
            np.array([panel.series[index].key for index in cutoffs.series_index], str),
            cutoffs.time_index + 1,
            panel.frequency.to_ordinals(panel.get_origins(cutoffs)),
            np.zeros(len(actuals), bool),
            target_dates,
            np.full(actuals.shape, np.nan),
            *(np.zeros((*actuals.shape, size)) for size in (4, 7, 7)),
        )

        def fill_row(row: int) -> None:
            history = panel.get_history(cutoffs.series_index[row], cutoffs.time_index[row])
            with suppress(LogcastError):
                regressors = panel.regressors.get(history.key, {})
                data, local, members = self.predict_series(history, regressors, int(columns[-1]) + 1)
                if members:
                    errors = data.transform.apply(actuals[row]) - local.distribution.location[0, columns]
                    sample.errors[row] = np.where(np.isfinite(errors), errors, np.nan)
                    sample.is_log[row] = data.transform == LOG
                    for stacked, array in zip(sample[-3:], members.candidates, strict=True):
                        stacked[row] = array[columns]

        map_parallel(fill_row, range(len(actuals)))
        return sample


@dataclass(frozen=True, eq=False)
class BlendParameters:
    """What the blend learned from a panel. A forecast reads only the part that was known at its origin."""

    models: MemberModels
    sample: BacktestSample

    def predict_series(self, history: Series, regressors: Mapping[str, Series], horizon: int) -> Forecast:
        data, local, members = self.models.predict_series(history, regressors, horizon)
        if members is None:
            return local
        pooled, is_log = self.models.pooled, data.transform == LOG
        statistics = pooled.get_statistics(history.dates[-1:])
        prior_weight = compute_prior_weight(statistics, members)
        shifts = np.array([0, 0, 0, prior_weight])
        if evidence := Evidence.from_sample(self.sample, pooled.steps, history, statistics):
            shifts = evidence.estimate_shifts(shifts)
        weights = convert_to_weights(shifts, members.local_weights)
        # Offsets are measured from the local ensemble, which already has its own weights.
        shifts = weights - (1 - weights[-1]) * members.local_weights
        offset, deviations = members.candidates.combine(shifts)
        if evidence:
            interpolation = build_interpolation_matrix(pooled.steps, np.arange(1, horizon + 1))
            multipliers = interpolation @ evidence.estimate_multipliers(shifts)
            # The pooled member's share is already calibrated, on many more errors.
            multipliers **= 1 - compute_interval_share(weights[-1]) * members.reliability[:, None]
            deviations = convert_from_relative(convert_to_relative(deviations, is_log) * multipliers, is_log)
        location = local.distribution.location[0] + offset
        knots = location[:, None] + np.sort(deviations, axis=1)
        if np.any(data.pending_shifts):  # the outer knots allow for another course of the last shock
            knots[:, 0] = np.minimum(knots[:, 0], local.distribution.knots[0, :, 0])
            knots[:, -1] = np.maximum(knots[:, -1], local.distribution.knots[0, :, -1])
        distribution = replace(local.distribution, knots=knots[None])

        details = _describe_blend(data, local, members, weights, location)
        is_calibrated = evidence is not None and bool(evidence.independent_count[0] >= MIN_CALIBRATION_COUNT)
        warnings = self.models.macro.get_warnings(history.dates[-1]) if members.terms else ()
        details = replace(details, is_calibrated=is_calibrated, warnings=details.warnings + warnings)
        # Independent shocks with this response have the variances of the learned intervals.
        variance = np.maximum.accumulate(distribution.scale[0] / distribution.scale[0, 0]) ** 2
        return Forecast(distribution, np.sqrt(np.diff(variance, prepend=0))[None], (details,))


def build_forecaster(options: ModelOptions) -> Blend:
    return Blend(LocalEnsemble.from_options(options))


def _describe_blend(
    data: PreparedSeries, local: Forecast, forecasts: MemberForecasts, weights: Floats, location: Floats
) -> ForecastDetails:
    """Add the members, and the contributions to the median `location`, to the local ensemble's details."""
    details, terms = local.details[0], forecasts.terms
    pooled_weights = weights[-1] * forecasts.reliability
    # The weight that the pooled member loses goes to the local ensemble.
    step_weights = weights[:, None] + np.outer(forecasts.local_weights, weights[-1] - pooled_weights)
    members = [replace(item, weights=step_weights[MEMBER_NAMES.index(item.name)]) for item in details.members]
    description = f"Blend of {', '.join(item.name for item in members)} and a pooled regression"
    inputs = "momentum, valuation and supply" if terms else "trend and momentum"
    median = data.transform.invert(forecasts.pooled_median)
    members.append(Member(POOLED_NAME, f"Ridge regression on {inputs}", pooled_weights, median))

    contributions, last_value = {}, data.transform.apply(data.series.values[-1:])
    if terms and np.isfinite(last_value[0]):
        contributions = {"trend": terms["trend"], "momentum": location - last_value} | terms
        for name in ("valuation", "supply"):
            contributions[name] = terms[name] * pooled_weights
        adjustment = data.future_effects + data.values[~np.isnan(data.values)][-1] - last_value
        if np.abs(adjustment).max() > 1e-9:
            contributions["outliers and regressors"] = adjustment
        # The local members only extrapolate, so whatever they add to the trend and the season is momentum.
        contributions["momentum"] -= sum(part for name, part in contributions.items() if name != "momentum")

    components = dict(details.components)
    if "trend" in components:
        offset = location - local.distribution.location[0]
        components["trend"] = components["trend"] + np.pad(offset, (data.start + len(data.values), 0))
    return replace(
        details,
        description=description,
        members=tuple(members),
        contributions=contributions,
        components=components,
    )
