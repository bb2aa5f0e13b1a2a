"""The preprocessing specification, and the order of its steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.errors import LogcastError
from ...base.forecast import ForecastDetails
from ...base.frequency import Frequency, parse_period
from ...base.limits import MIN_OBSERVATIONS
from ...base.series import Series
from ...base.transforms import IDENTITY, LOG
from .calendar import MAX_HISTORY_YEARS, MIN_DAYS, Calendar, build_calendar, has_calendar
from .decomposition import Decomposer
from .outliers import describe_outliers, list_outliers
from .prepared import PreparedSeries
from .regressors import build_regressor_columns
from .scales import (
    BoundsSetting,
    describe_bound_violation,
    has_additive_noise,
    is_mostly_noise,
    select_bounds,
    select_boxcox_lambda,
    select_transform,
)
from .shocks import compute_pending_shifts
from .zeros import classify_zeros

type PeriodRanges = tuple[tuple[str, str], ...]  # first and last period codes, inclusive


@dataclass(frozen=True)
class Preprocessing:
    """None leaves a choice to the method, and then to the data."""

    transform: str | None = None
    period: int | None = None
    outliers: str | None = None
    exclude: PeriodRanges = ()
    keep: PeriodRanges = ()  # periods that are never treated as outliers
    bounds: BoundsSetting = None
    holidays: str | None = None
    has_calendar_terms: bool = False  # estimate a yearly season and day-of-month effects without `holidays`
    is_joint_regression: bool = False  # the model estimates the regressors' effects, so they are not removed

    def with_defaults(self, **defaults: Any) -> Preprocessing:
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return replace(self, **unset)

    def with_automatic_defaults(self, default_holidays: str = "") -> Preprocessing:
        """Enable every automatic treatment that is not set otherwise."""
        specification = self.with_defaults(outliers="auto", bounds="auto", holidays=default_holidays)
        return replace(specification, has_calendar_terms=True)

    def get_period(self, frequency: Frequency) -> int:
        return self.period or frequency.period

    def prepare_series(
        self, series: Series, regressors: Mapping[str, Series], horizon: int
    ) -> PreparedSeries:
        """Prepare `series`, which ends at the cutoff."""
        frequency, period = series.frequency, self.get_period(series.frequency)
        values = np.where(mark_periods(series, self.exclude), np.nan, series.values)
        _check_observation_count(series, values)
        bounds = select_bounds(self.bounds, values, series.is_percentage)
        warnings = describe_bound_violation(series, values, bounds)
        is_kept = mark_periods(series, self.keep)

        calendar_builder = partial(self._build_calendar, series, values, horizon)
        zeros = classify_zeros(series, values, horizon, period, calendar_builder)
        is_typed_zero = zeros.is_isolated & ~is_kept & (self.outliers == "auto")
        is_intermittent = zeros.is_intermittent and not regressors and self.transform != "boxcox"
        values[is_typed_zero | zeros.is_closed[: len(values)]] = np.nan
        transform = select_transform(self.transform, series, values, has_zeros=bool(zeros.is_closed.any()))

        start = self._find_start(values, frequency)
        used, values = series.slice_indices(start, len(values)), values[start:]
        _check_observation_count(used, values)
        calendar = self._build_calendar(used, values, horizon)
        if self.country and not calendar:
            warnings += (f"Holidays are ignored, because {series.name} has under {MIN_DAYS} days of data.",)
        if is_intermittent and self.has_calendar_terms:
            calendar, bounds = None, (max(0.0, bounds[0]), bounds[1])  # as IntermittentDemand requires
        # The ensemble chooses its members' scales itself, but daily data has one model.
        is_free = self.has_calendar_terms and frequency.is_daily and self.transform is None
        if is_free and transform == LOG and has_additive_noise(values, period):
            transform = IDENTITY
        columns = build_regressor_columns(used, values, regressors, horizon)
        exempt = is_kept[start:] if self.outliers == "auto" and not is_intermittent else None
        decomposer = Decomposer(period, frequency.periods_per_year, horizon, calendar, columns, exempt)
        result = decomposer.decompose(values, transform)
        if self.transform == "boxcox":
            cleaned = transform.invert(result.adjusted + result.effects[: len(values)])
            transform = select_boxcox_lambda(cleaned, period, has_zeros=transform != LOG)
            result = decomposer.decompose(values, transform)
        if calendar and period == frequency.period and (self.has_calendar_terms or not frequency.is_daily):
            period = 1
        if columns and not self.is_joint_regression:
            result, columns = result.remove_regressors(columns, period), {}

        outliers = list_outliers(series, is_typed_zero, result.shocks, start, transform)
        details = ForecastDetails(
            components=result.components,
            regressor_effects=result.regressor_effects,
            outliers=outliers,
            warnings=warnings + describe_outliers(series, outliers),
        )
        is_adjusted_daily = bool(calendar) and frequency.is_daily and period == 1
        shifts = compute_pending_shifts(result.shocks, values, horizon, frequency.periods_per_year, transform)
        return PreparedSeries(
            used,
            result.adjusted,
            period,
            transform,
            result.effects[len(values) :],
            columns,
            bounds,
            details,
            start=start,
            is_intermittent=is_intermittent,
            is_noisy_daily=is_adjusted_daily and is_mostly_noise(result.adjusted),
            shock_rate=len(result.shocks) / len(values),
            pending_shifts=shifts,
            is_closed=zeros.is_closed[len(series.dates) :],
        )

    @property
    def country(self) -> str:
        return "" if (self.holidays or "").lower() == "none" else self.holidays or ""

    def _uses_calendar(self, frequency: Frequency) -> bool:
        is_automatic = self.has_calendar_terms and self.get_period(frequency) == frequency.period
        return bool(self.country) or (is_automatic and has_calendar(frequency))

    def _build_calendar(self, series: Series, values: Floats, horizon: int) -> Calendar | None:
        is_used = self._uses_calendar(series.frequency)
        return build_calendar(series, values, horizon, self.country) if is_used else None

    def _find_start(self, values: Floats, frequency: Frequency) -> int:
        """Return the index of the first observation to use; calendar effects come from recent years only."""
        observed = np.flatnonzero(values == values)
        max_length = MAX_HISTORY_YEARS * frequency.periods_per_year
        length = max_length if self._uses_calendar(frequency) else len(values)
        return int(observed[np.searchsorted(observed, observed[-1] + 1 - length)])


def mark_periods(series: Series, ranges: PeriodRanges) -> Bools:
    """Mark the periods of `series` that overlap one of the `ranges`."""
    is_marked = np.zeros(len(series.dates), bool)
    for first, last in ranges:
        first_date = series.frequency.floor_date(parse_period(first)[0])
        is_marked |= (series.dates >= first_date) & (series.dates <= parse_period(last)[1])
    return is_marked


def _check_observation_count(series: Series, values: Floats) -> None:
    count = int(np.count_nonzero(values == values))
    if count < MIN_OBSERVATIONS:
        has_exclusions = np.isnan(series.values).sum() != len(values) - count
        scope = "that are not excluded" if has_exclusions else "in the period used"
        raise LogcastError(
            f"{series.name} has {count} observation{'' if count == 1 else 's'} {scope}, and at least"
            f" {MIN_OBSERVATIONS} are needed."
        )
