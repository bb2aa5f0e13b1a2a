"""Aligns raw observations to a calendar."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from ....base.arrays import Dates, Floats, Ints
from ....base.errors import LogcastError
from ....base.frequency import Frequency
from ....base.limits import MAX_OBSERVATIONS, MAX_TOTAL_PERIODS
from ....base.series import Series
from .. import column_patterns as patterns
from ..arrays import factorize, get_forward_fill_indices, get_sorted_unique
from ..calendars import FREQUENCY_BY_MONTHS, assign_slots, build_dates, choose_frequency, infer_frequency
from ..options import check_limit, format_names, quote_text
from ..periods import Periods
from ..spec import DEFAULT_MEASURE, TableSpec


class RawSeries(NamedTuple):
    """The observations of one key and measure, in the file's order and not yet on a calendar."""

    key: str
    measure: str
    codes: Ints  # as in Periods
    values: Floats
    note: str
    is_percentage: bool

    @property
    def observed_periods(self) -> Periods:
        return Periods(self.codes[~np.isnan(self.values)])

    def build_series(self, frequency: Frequency, dates: Dates, values: Floats) -> Series:
        return Series(*self[:2], frequency, dates, values, note=self.note, is_percentage=self.is_percentage)

    def format_name(self) -> str:
        return self.key if self.measure == DEFAULT_MEASURE else f"{self.key}, {self.measure}"


class ParseLog(NamedTuple):
    warnings: list[str]  # what was skipped
    errors: list[str]  # one for each series that could not be built

    def map_series[T](self, function: Callable[[T], Series], items: Iterable[T]) -> list[Series]:
        """Apply `function` to each item, and log its errors: one invalid series does not stop the others."""
        result = []
        for item in items:
            try:
                result.append(function(item))
            except LogcastError as error:
                self.errors.append(str(error))
        return result


class _Calendar(NamedTuple):
    frequency: Frequency
    order: Ints  # selects the observations, sorted by date
    slots: Ints  # of the sorted observations
    dates: Dates
    duplicates: Ints  # the sorted observations that share a slot with the next


def align_series(raw_series: list[RawSeries], spec: TableSpec, log: ParseLog) -> list[Series]:
    code_bytes = [raw.codes.tobytes() for raw in raw_series]  # most series of a table share their periods
    table = Periods(get_sorted_unique(np.frombuffer(b"".join(set(code_bytes)), np.int64)))
    infer_table_frequency = cache(lambda months: infer_frequency(table.days[table.months == months]))

    @cache
    def build_calendars(codes: bytes, missing: bytes) -> list[_Calendar]:
        """Years, quarters and months that share a column become a series each."""
        periods, calendars = Periods(np.frombuffer(codes, np.int64)), []
        observed = np.flatnonzero(~np.frombuffer(missing, bool))
        for months in factorize(periods.months[observed])[1].to_pylist():
            order = observed[periods.months[observed] == months]
            days = periods.days[order := order[np.argsort(periods.days[order], kind="stable")]]
            if months > 1 or (spec.is_stepwise and not months):
                slots = assign_slots(days, frequency := FREQUENCY_BY_MONTHS[months])
            else:  # quarters and years are often written as one of their months
                frequency, slots = choose_frequency(days, infer_table_frequency(months))
            dates, duplicates = build_dates(days, frequency, slots), np.flatnonzero(slots[1:] == slots[:-1])
            calendars.append(_Calendar(frequency, order, slots, dates, duplicates))
        return calendars

    pairs, empty, period_count = [], [], 0
    for raw, codes in zip(raw_series, code_bytes, strict=True):
        if not (calendars := build_calendars(codes, np.isnan(raw.values).tobytes())):
            empty.append(raw.format_name())
        for calendar in calendars:
            check_limit(period_count := period_count + len(calendar.dates), MAX_TOTAL_PERIODS, "periods")
            part = raw._replace(key=f"{raw.key} ({calendar.frequency.adjective})") if calendars[1:] else raw
            pairs.append((part, calendar))
    if empty:
        log.warnings.append(f"Skipped series without values: {format_names(empty)}.")
    return _trim_empty_totals(log.map_series(lambda pair: _fill_calendar(*pair, spec, log), pairs), log)


def _fill_calendar(raw: RawSeries, calendar: _Calendar, spec: TableSpec, log: ParseLog) -> Series:
    frequency, order, slots, dates, duplicates = calendar
    values = raw.values[order]
    if len(values) == len(dates) <= MAX_OBSERVATIONS and not duplicates.size:
        return raw.build_series(frequency, dates, values)
    name, days = f"Series {quote_text(raw.format_name())}", Periods(raw.codes[order]).dates
    check_limit(len(dates), MAX_OBSERVATIONS, "periods", f"{name}, from {frequency.format_label(days[0])},")
    conflicts = duplicates[values[duplicates] != values[duplicates + 1]]
    for index in conflicts:
        if index + 2 < len(values) or days[index] == days[index + 1]:
            period, first, second = frequency.format_code(days[index]), *values[index : index + 2]
            raise LogcastError(
                f"{name} has two different values for {period}: {first:.12g} and {second:.12g}."
            )
        # Price histories end with the latest day's quote, after the row of its week or month.
        values, slots = values[:-1], slots[:-1]
        log.warnings.append(f"Skipped {days[-1]}, a second date in the last {frequency.noun}.")
    if duplicates.size > conflicts.size:
        log.warnings.append("Skipped exact duplicates of a date and its value.")
    filled = np.full(len(dates), np.nan)
    filled[slots] = values
    rows = get_forward_fill_indices(~np.isnan(filled)) if spec.is_stepwise else slice(None)
    return raw.build_series(frequency, dates, filled[rows])


def _trim_empty_totals(all_series: list[Series], log: ParseLog) -> list[Series]:
    """Drop the trailing zeros of a formula over blank cells, which start where the other series end."""
    if all(series.values[-1] for series in all_series):
        return all_series
    last_values = defaultdict[np.datetime64, list[float]](list)
    for series in all_series:
        last_values[series.dates[-1]] += [series.values[-1]] if series.values[-1] else []
    majority = max(sum(map(len, last_values.values())) / 2, 1)
    for index, series in enumerate(all_series):
        if not series.values[-1] and (nonzero := np.flatnonzero(np.nan_to_num(series.values))).size:
            parts = last_values[end := series.dates[nonzero[-1]]]
            is_total = patterns.TOTAL.matches(series.key) or patterns.TOTAL.matches(series.measure)
            # A regressor may also continue with zeros, but has had them before or takes one other value.
            is_formula = len(nonzero) == np.ptp(nonzero) + 1 >= 4 and np.ptp(series.values[nonzero]) > 0
            has_parts = len(parts) > majority or np.isclose(sum(parts), series.values[nonzero[-1]])
            if parts and (is_total or (is_formula and has_parts)):
                all_series[index] = series.slice_dates(None, end)
                log.warnings.append(f"Skipped the zeros of {quote_text(series.key)} after the data ends.")
    return all_series
