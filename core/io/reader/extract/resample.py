"""Aggregates events by period, and resamples series to months or quarters."""

from dataclasses import replace

import numpy as np

from ....base.arrays import Dates, Floats, Ints
from ....base.errors import LogcastError
from ....base.frequency import Frequency
from ....base.limits import MAX_OBSERVATIONS, MAX_TOTAL_PERIODS
from ....base.series import Series
from ..arrays import get_sorted_unique
from ..options import check_limit, quote_text
from ..periods import Periods
from ..spec import TableSpec
from .alignment import ParseLog, RawSeries

_FREQUENCIES = {name: Frequency.from_name(name) for name in ("daily", "weekly", "monthly", "quarterly")}
_BY_NOUN: dict[str | None, Frequency] = {frequency.noun: frequency for frequency in _FREQUENCIES.values()}
_HOLIDAYS_PER_MONTH = 3


def _find_whole_periods(dates: Dates, target: Frequency, log: ParseLog) -> Ints:
    """Return the ordinals of the fully covered periods, given the data's ends between their neighbors."""
    before, first, last, after = target.to_ordinals(dates).tolist()
    for date in target.to_dates(np.array(sorted({first, last} & {before, after}), np.int64)):
        log.warnings.append(f"Skipped the incomplete {target.noun} of {target.format_label(date)}.")
    if not (ordinals := np.arange(first + (before == first), last + (after != last))).size:
        raise LogcastError(f"The dates from {dates[1]} to {dates[2]} do not cover one whole {target.noun}.")
    check_limit(ordinals.size, MAX_OBSERVATIONS, "periods")
    return ordinals


def _aggregate(series: Series, ordinals: Ints, is_mean: bool, tolerance: int, log: ParseLog) -> Series:
    """Aggregate the values into periods of `series.frequency`. A sum over `tolerance` NaNs is NaN."""
    frequency, is_missing = series.frequency, np.isnan(series.values)
    bins = np.clip(frequency.to_ordinals(series.dates) - ordinals[0] + 1, 0, len(ordinals) + 1)
    weights = np.where(is_missing, 0, series.values), ~is_missing, is_missing
    totals, counts, gaps = (np.bincount(bins, weight, len(ordinals) + 2)[1:-1] for weight in weights)
    values: Floats = totals / np.where(counts > 0, counts, np.nan) if is_mean else totals.astype(np.float64)
    if not is_mean and (is_incomplete := gaps > np.where(counts > 0, tolerance, 0)).any():
        values[is_incomplete] = np.nan
        log.warnings.append(f"Skipped each {frequency.noun} with missing values, whose sum would be too low.")
    return replace(series, dates=frequency.to_dates(ordinals), values=values).slice_dates(None, None)


def aggregate_events(raw_series: list[RawSeries], spec: TableSpec, log: ParseLog) -> list[Series]:
    """Count, sum or average the rows in each period. A period without rows counts and sums to zero."""
    target, is_mean, result = _BY_NOUN[spec.count], bool(spec.value_columns) and spec.aggregate == "mean", []
    events = [(raw, periods) for raw in raw_series if len(periods := raw.observed_periods)]
    if not events:
        return []
    table = Periods(get_sorted_unique(np.concatenate([periods.codes for _, periods in events])))
    if (months := table.months.max()) > target.months:
        raise LogcastError(f"The rows are dated by periods longer than a {spec.count}.")
    days = get_sorted_unique(table.days)
    # Where events are rare, a few days without any do not show that the file ends early.
    margin = 31 if months else np.quantile(np.diff(days) if len(days) > 1 else [1], 0.95, method="lower")
    ends = days[[0, 0, -1, -1]] + [-margin, 0, 0, margin]
    ordinals = _find_whole_periods(ends.view("M8[D]"), target, log)
    check_limit(len(ordinals) * len(events), MAX_TOTAL_PERIODS, "periods")
    for raw, periods in events:
        missing = days[:0]
        if spec.has_readings:  # 0.9 admits the day on which clocks go forward
            counts = np.bincount(periods.days - days[0], minlength=np.ptp(days) + 1)
            missing = days[0] + np.flatnonzero(counts < 0.9 * np.median(counts[counts > 0]))
        dates = np.append(periods.days, missing).view("M8[D]")
        values = np.append(raw.values[~np.isnan(raw.values)], missing * np.nan)
        result.append(_aggregate(raw.build_series(target, dates, values), ordinals, is_mean, 0, log))
    return [series for series in result if series.values.size]


def resample_series(series: Series, spec: TableSpec, log: ParseLog) -> Series:
    source, target, name = series.frequency, _BY_NOUN[spec.per], f"Series {quote_text(series.key)}"
    if source.days_per_period > target.days_per_period:
        raise LogcastError(f"{name} is {source.adjective}, so cannot be resampled to {target.adjective}.")
    has_holidays = source.is_daily and source is not Frequency.DAILY  # one may open a month
    start = source.shift(series.dates[0], np.array([-1 - has_holidays, 0]))
    ends = np.append(start, source.shift(series.dates[-1], np.arange(2)))
    ordinals = _find_whole_periods(ends, target, log)
    tolerance = has_holidays * _HOLIDAYS_PER_MONTH * target.months
    result = _aggregate(replace(series, frequency=target), ordinals, spec.aggregate == "mean", tolerance, log)
    if not result.values.size:
        raise LogcastError(f"{name} has no complete {target.noun}.")
    return result
