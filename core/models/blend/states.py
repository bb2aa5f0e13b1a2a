"""What is known about a series at a cutoff: the inputs of the pooled regression."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Dates, Floats, Ints
from .filters import NOISE, SHOCK_COUNT, compute_summaries, filter_season
from .indicators import INCOME, MacroInputs

MIN_RELATIVE_VOLATILITY = 1e-9  # below this, a series is deterministic up to rounding


class States(NamedTuple):
    """A row for each cutoff, on logs where `is_log` and otherwise on levels."""

    origin: Dates
    is_log: Bools
    level: Floats
    summary: Floats  # (row_count, 13), with the columns in `filters`
    macro: Floats  # (row_count, 4), with the columns in `indicators`; NaN on levels
    season: Floats  # (row_count, step_count): the seasonal part of the change at each step
    # (row_count, step_count): the actual change. NaN if it is unknown or includes a one-period shock.
    change: Floats

    @classmethod
    def from_values(
        cls,
        y: Floats,
        dates: Dates,
        is_log: bool,
        time_index: Ints,
        steps: Ints,
        period: int,
        macro: MacroInputs,
    ) -> States:
        """Summarize `y`, on the modeled scale, at the observations `time_index`."""
        first, last = np.flatnonzero(~np.isnan(y))[[0, -1]]
        y, dates, time_index = y[first : last + 1].copy(), dates[first : last + 1], time_index - first
        inputs = macro.get_values(dates) if is_log else np.full((len(y), 4), np.nan)
        filled, seasonal_changes = filter_season(y, period)
        income, year = inputs[:, INCOME].copy(), macro.frequency.periods_per_year
        summary = compute_summaries(y, filled, seasonal_changes, income, year)
        rows, targets = time_index[:, None], (time_index[:, None] + steps).clip(max=len(y) - 1)
        is_known = (targets - rows == steps) & (summary[targets, SHOCK_COUNT] == summary[rows, SHOCK_COUNT])
        return cls(
            dates[time_index],
            np.full(len(time_index), is_log),
            y[time_index],
            summary[time_index],
            inputs[time_index],
            seasonal_changes[rows, (steps - 1) % period],
            np.where(is_known, y[targets] - y[rows], np.nan),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[States]) -> States:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def select_rows(self, rows: Bools | Ints) -> States:
        return States._make(column[rows] for column in self)

    @property
    def is_usable(self) -> Bools:
        """Whether the series is long enough, and neither deterministic nor so large that squares overflow."""
        threshold = MIN_RELATIVE_VOLATILITY * np.where(self.is_log, 1, np.abs(self.level))
        is_usable: Bools = (self.summary[:, NOISE] > threshold) & np.isfinite(self.summary).all(axis=1)
        return is_usable
