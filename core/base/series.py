"""A time series, and a data set of series."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Dates, Floats
from .errors import LogcastError
from .frequency import Frequency

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Series:
    """One value for every period from the first observation to the last, oldest first. NaN is missing.

    A date is the first day of its year, quarter or month, or the file's own day for weekly and daily data.
    """

    key: str  # as in the file: `CA`
    measure: str
    frequency: Frequency
    dates: Dates
    values: Floats
    title: str = ""  # the full name, if known: `California`
    code: str = ""  # an abbreviation: `CA`, where the key is `California`
    note: str = ""  # the publisher's warning about this series
    is_percentage: bool = False  # the cells or the column name mark the values as percentages

    @property
    def name(self) -> str:
        return self.title or self.key

    @property
    def is_positive(self) -> bool:
        """Whether all observations are positive, so that logs and percent changes are defined."""
        return not (self.values <= 0).any()

    def to_table(self) -> dict[str, np.ndarray]:
        keys, measures = (np.full(len(self.dates), text, dtype=object) for text in (self.key, self.measure))
        return {"series": keys, "measure": measures, "date": self.dates, "value": self.values}

    def slice_indices(self, start: int, stop: int) -> Series:
        return replace(self, dates=self.dates[start:stop], values=self.values[start:stop])

    def slice_dates(self, first: np.datetime64 | None, last: np.datetime64 | None) -> Series:
        """Return the periods from `first` to `last`, without missing values at either end."""
        is_selected = ~np.isnan(self.values)
        if first is not None:
            is_selected &= self.dates >= first
        if last is not None:
            is_selected &= self.dates <= last
        indices = np.flatnonzero(is_selected)
        return self.slice_indices(indices[0], indices[-1] + 1) if indices.size else self.slice_indices(0, 0)

    def get_values_at(self, dates: Dates) -> Floats:
        """Return the values at `dates`, with NaN for dates that the series does not have."""
        indices = np.searchsorted(self.dates, dates).clip(max=len(self.dates) - 1)
        return np.where(self.dates[indices] == dates, self.values[indices], np.nan)

    def get_future_dates(self, horizon: int) -> Dates:
        return self.frequency.extend_dates(self.dates, horizon)


@dataclass(frozen=True, eq=False)
class Dataset:
    """The series of one file, with the metadata that pages and charts display."""

    series: tuple[Series, ...]  # the first one's measure is the default measure
    title: str
    source: str = ""  # the credit inside every chart: `FHFA HPI`
    subject: str = ""  # what the values are, to follow a series' name: `house prices`
    units: str = ""  # `Index, 1991 Q1 = 100, nominal prices`
    release: str = ""  # the value of `vintage` that pins these numbers; empty if they never change
    notices: tuple[str, ...] = ()  # the publisher's notes
    terms: str = ""  # the text that the publisher requires wherever the data is shown
    default_key: str = ""  # the series shown first, if not the first in the file
    key: str = ""  # the value of the `data` setting; empty for a file path or a DataFrame
    is_index: bool = False  # an index has no yearly total
    is_us: bool = False  # US recessions and the US CPI apply
    default_indicators: str = "none"
    default_holidays: str = ""
    national_data: str = ""  # the key of the data set that has the national series

    def __repr__(self) -> str:
        key_count = len({series.key for series in self.series})
        return f"<Dataset {self.title!r}: {key_count:,} series, measures {', '.join(self.measures[:10])}>"

    def to_frame(self) -> pd.DataFrame:
        """Return the columns of `logcast read`."""
        import pandas as pd

        return pd.concat([pd.DataFrame(series.to_table()) for series in self.series], ignore_index=True)

    @cached_property
    def measures(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(series.measure for series in self.series))

    def select_measure(self, measure: str | None) -> tuple[Series, ...]:
        """Return every series of `measure`, matched case-insensitively. None selects the first measure."""
        if measure is None:
            measure = self.measures[0]
        elif measure not in self.measures:
            matches = [name for name in self.measures if name.casefold() == measure.casefold()]
            if not matches:
                expected = ", ".join(self.measures[:10])
                raise LogcastError(f"There is no measure “{measure}” in {self.title}; it has {expected}.")
            measure = matches[0]
        return tuple(series for series in self.series if series.measure == measure)

    def find_series(self, name: str | None, measure: str | None = None) -> Series:
        """Return the series with this key, title or code, in any letter case. None selects the default."""
        candidates = self.select_measure(measure)
        requested = self.default_key if name is None else name
        for normalize in (str, lambda text: text.strip().casefold()):
            for series in candidates:
                if requested and normalize(requested) in map(
                    normalize, (series.key, series.title, series.code)
                ):
                    return series
        if name is None:
            return candidates[0]
        names = {series.name.casefold(): series.name for series in candidates}
        query = name.strip().casefold()[:100]
        matches = [known for known in names if query in known][:3] or get_close_matches(query, names)
        hint = f"; did you mean {' or '.join(names[match] for match in matches)}?" if matches else "."
        raise LogcastError(f"There is no series “{name[:100]}” in {self.title}{hint}")
