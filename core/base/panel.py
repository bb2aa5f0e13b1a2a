"""The input of every forecaster: a panel of series, and the cutoffs from which to forecast."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Dates, Floats, Ints
from .frequency import Frequency
from .series import Series


class Cutoffs(NamedTuple):
    """Forecast origins. Row i uses `panel.series[series_index[i]]` up to and including `time_index[i]`."""

    series_index: Ints
    time_index: Ints

    def select_rows(self, rows: Bools | Ints | slice) -> Cutoffs:
        return Cutoffs(self.series_index[rows], self.time_index[rows])


@dataclass(frozen=True, eq=False)
class Panel:
    """Series of one frequency with their covariates. Series may start and end on different dates."""

    series: tuple[Series, ...]
    # Known covariates, by series key and then by column name. Their future values are inputs of a forecast.
    regressors: Mapping[str, Mapping[str, Series]] = field(default_factory=dict)
    # Past covariates that all series share, monthly, by column name.
    indicators: Mapping[str, Series] = field(default_factory=dict)

    @property
    def frequency(self) -> Frequency:
        return self.series[0].frequency

    def truncate(self, cutoff: np.datetime64) -> Panel:
        """Return the panel as it was known at the end of the period `cutoff`."""
        period_end = self.frequency.shift(cutoff, np.arange(1, 2))[0] - np.timedelta64(1, "D")
        return replace(
            self,
            series=tuple(series.slice_dates(None, cutoff) for series in self.series),
            indicators={
                name: series.slice_dates(None, period_end) for name, series in self.indicators.items()
            },
        )

    def get_history(self, series_index: int, time_index: int) -> Series:
        """Return one series up to and including a cutoff."""
        return self.series[series_index].slice_indices(0, time_index + 1)

    def get_origins(self, cutoffs: Cutoffs) -> Dates:
        """Return the date of each cutoff, shape (cutoff_count,)."""
        origins: Dates = self._dates[self._offsets[cutoffs.series_index] + cutoffs.time_index]
        return origins

    def get_actuals(self, cutoffs: Cutoffs, horizon: int) -> tuple[Dates, Floats]:
        """Return the dates and values after each cutoff, shape (cutoff_count, horizon); NaN if unknown."""
        starts, stops = self._offsets[cutoffs.series_index], self._offsets[cutoffs.series_index + 1]
        indices = (starts + cutoffs.time_index)[:, None] + np.arange(1, horizon + 1)
        indices[indices >= stops[:, None]] = -1
        return self._dates[indices], self._values[indices]

    @cached_property
    def digest(self) -> str:
        """A hash of everything that a forecast can depend on."""
        digest = sha256()
        for group in ({"": series} for series in self.series), self.regressors.values(), [self.indicators]:
            for name, series in (item for columns in group for item in columns.items()):
                header = name, series.key, series.name, series.frequency.name, series.is_percentage
                digest.update(repr(header).encode() + series.dates.tobytes() + series.values.tobytes())
            digest.update(b"|")
        return digest.hexdigest()[:32]

    @cached_property
    def _offsets(self) -> Ints:
        return np.cumsum([0, *(len(series.dates) for series in self.series)])

    @cached_property
    def _dates(self) -> Dates:
        return np.concatenate([*(series.dates for series in self.series), [np.datetime64("NaT", "D")]])

    @cached_property
    def _values(self) -> Floats:
        return np.concatenate([*(series.values for series in self.series), [np.nan]])
