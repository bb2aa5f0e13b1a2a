"""Infers the format of one column of dates."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from ....base.arrays import Floats, Ints
from ....base.errors import LogcastError
from ....base.frequency import Frequency
from ....base.limits import MIN_OBSERVATIONS
from .. import dates
from ..arrays import count_true, get_sorted_unique
from ..calendars import assign_slots, infer_frequency
from ..cells import Cells, memoize
from ..formats import BLANK, DATE, NUMBER, NUMBERED_PART, PART, TEXT
from ..options import build_ambiguity, quote_text
from ..periods import Periods, get_weekdays
from ..spec import DateSpec

TOP_ROW_COUNT = 300  # titles and the header lie within these rows
UNIT_BY_COUNT = {1: "half", 2: "half", 3: "quarter", 4: "quarter"} | dict.fromkeys(range(5, 13), "month")
UNIT_BY_COUNT |= {13: "four-week", 26: "fortnight", 27: "fortnight", 52: "week", 53: "week"}  # in a year

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@memoize
def get_column_name(grid: Cells, column: int) -> str:
    """Return the last text above a column's first run of numbers or dates."""
    kinds = (line := grid[:TOP_ROW_COUNT, column]).kinds
    is_value = (kinds >= NUMBER) & (kinds <= PART)
    is_value = is_value if is_value.any() else line.match_shapes(NUMBERED_PART.fullmatch)
    is_in_run = is_value & np.append(is_value[1:] | (kinds[1:] == BLANK) & is_value[:-1], True)
    rows = np.flatnonzero(kinds[: is_in_run.argmax() if is_in_run.any() else is_value.argmax() or 1] == TEXT)
    return grid.get_text(rows[-1], column) if rows.size else ""


@dataclass(frozen=True, eq=False)
class Axis:
    """A candidate time axis down `grid`. An axis across a table runs down its transpose."""

    grid: Cells
    spec: DateSpec
    error: LogcastError | None = None  # raised only if the axis is used; it may be no more than a title

    @property
    def periods(self) -> Periods:
        return dates.parse_dates(self.grid, self.spec)

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.periods.is_valid)

    @property
    def name(self) -> str:
        return get_column_name(self.grid, self.spec.column)

    def with_spec(self, **changes: Any) -> Axis:
        return replace(self, spec=replace(self.spec, **changes))


def infer_date_format(axis: Axis, order: str | None, is_named: bool) -> Axis | None:
    """Complete the format of `axis`. Unless its column `is_named` as time, numbers must be evenly spaced."""
    line = dates.get_date_line(axis.grid, axis.spec.column, axis.spec.is_embedded)
    cells, is_number = dates.deduplicate_dates(line)[0], line.kinds == NUMBER
    if is_numeric := count_true(is_number) > count_true(line.kinds == DATE):
        numbers = dates.parse_time_numbers(cells)[cells.kinds == NUMBER]
        if not (numeric_format := _match_numeric_format(numbers, is_named)):
            return None
        axis = axis.with_spec(format=numeric_format[0], unit=numeric_format[1])
    if axis.spec.format == "text":
        axis = _infer_text_format(axis, cells, order)
    if is_numeric:
        days = axis.periods.days[axis.periods.is_valid & is_number]
        if len(days) < 0.8 * count_true(is_number) or not (is_named or _is_evenly_spaced(days)):
            return None
    return _infer_time_shift(axis, line) if axis.rows.size else None


def _are_weeks(parts: Floats | Ints) -> bool:
    """Whether numbered parts of years run past the months more than once."""
    return bool(np.count_nonzero((parts > 13) & (parts <= 53)) > 1)


def _match_numeric_format(numbers: Floats, is_named: bool) -> tuple[str, str] | None:
    """Return the format and unit that suit the magnitude of a column's distinct `numbers`."""
    median, hundredths = np.median(numbers), set(np.round(numbers % 1 * 100, 4).tolist())
    is_year, step = 1000 <= median < 3000, np.median(np.diff(get_sorted_unique(numbers)).tolist() or 0)
    candidates = {
        ("text", ""): is_year and len(hundredths) == 1,  # years may share their column with quarters
        ("yyyy.p", "quarter"): is_year and hundredths <= {10, 20, 30, 40},
        ("yyyy.pp", "month"): is_year and hundredths <= set(range(1, 13)),
        ("yyyy.pp", "week"): is_year and len(hundredths) > 40 and hundredths <= set(range(1, 54)),
        ("decimal year", "half"): is_year and abs(step * 2 - 1) < 0.25,
        ("decimal year", "quarter"): is_year and abs(step * 4 - 1) < 0.25,
        ("decimal year", "month"): is_year and abs(step * 12 - 1) < 0.25,
        ("pp.yyyy", "month"): 1 <= median < 13 and is_named,
        ("yyyyp", "quarter"): 1e4 <= median < 3e4 and set((numbers % 10).tolist()) == {1, 2, 3, 4},
        ("yyyypp", "week"): 1e5 <= median < 3e5 and _are_weeks(numbers[numbers >= 1e5] % 100),
        ("yyyypp", "month"): 1e5 <= median < 3e5,
        ("yyyymmdd", ""): 1e7 <= median < 3e7,
        ("serial", ""): (3000 if is_named else 20_000) <= median < 60_000,
        ("unix", ""): median >= 1e8 and is_named,
    }
    return next(filter(candidates.__getitem__, candidates), None)


def _is_evenly_spaced(days: Ints) -> bool:
    """Whether dates are mostly equidistant and in order, and lie between the years 1600 and 2200."""
    steps, moves = np.diff(get_sorted_unique(days)), np.abs(np.diff(days))
    if not steps.size or days.min() < -135_140 or days.max() > 84_370:
        return False
    step = np.median(steps)
    is_even = np.mean(np.abs(steps - step) <= 0.15 * step) >= 0.6 and (steps.size >= 3 or step <= 366)
    return bool(is_even and np.mean(moves[moves > 0] <= 1.15 * step) >= 0.5)


def _infer_last_year(short_years: Ints) -> int:
    """Return the end of the shortest span that holds all two-digit years, at most ten years from now."""
    present, this_year = get_sorted_unique(short_years[short_years >= 0]), date.today().year
    steps = np.diff(present, append=present[:1] + 100)
    if steps.max(initial=0) <= 1:
        return this_year if steps.size else 0
    return this_year + 10 - (this_year + 10 - int(present[steps.argmax()])) % 100


def _infer_text_format(axis: Axis, cells: Cells, order: str | None) -> Axis:
    fields, shapes = dates.parse_fields(cells, DATE), cells.get_shapes(DATE)
    axis = axis.with_spec(last_year=_infer_last_year(fields["short_year"]))
    if len(monthly := np.flatnonzero(np.isin(fields["months"], (1, 3)))) > 1:
        year, part, short_year = (fields[name][monthly] for name in ("year", "part", "short_year"))
        # `Jan-05` is January 2005, unless the number increases within each month as days do.
        is_daily = np.count_nonzero(np.diff(short_year)) > 2 * np.count_nonzero(np.diff(part)) > 0
        if is_daily and short_year.max() <= 31 and 3 not in fields["months"]:
            raise LogcastError(f"Dates such as {quote_text(cells.get_text(monthly[0]))} have no year.")
        # 2011-12 is a month, unless the whole column shows fiscal years, weeks or, like 2011-4, quarters.
        is_short = all(re.fullmatch("0000([-/_]0|:00?)", shape) for shape in shapes)
        if (part == (year + 1) % 100).all() and 3 not in fields["months"]:
            axis = axis.with_spec(format="yyyy-yy")
        elif part.max() in (13, 26, 27) and all(re.search("(?i)(p|period )0", shape) for shape in shapes):
            axis = axis.with_spec(unit=UNIT_BY_COUNT[int(part.max())])
        elif _are_weeks(part) or (is_short and set(part.tolist()) == {1, 2, 3, 4} and np.ptp(year)):
            axis = axis.with_spec(unit="week" if part.max() > 4 else "quarter")
    if not (is_unordered := fields["first"] >= 0).any():
        return axis
    axes = {name: axis.with_spec(order=name) for name in ("dmy", "mdy")}
    if order == "ymd" or (axis.spec.last_year and all(shape.startswith("00") for shape in shapes)):
        axes["ymd"] = axis.with_spec(order="ymd", last_year=_infer_last_year(fields["first"]))
    cells = cells[is_unordered, None]
    specs = {name: replace(axes[name].spec, column=0, is_embedded=False) for name in axes}
    parsed = {name: dates.parse_dates(cells, spec) for name, spec in specs.items()}
    order, error = (order, None) if order else _infer_order(parsed, cells)
    if (is_lost := ~parsed[order].is_valid & (parsed["dmy"].is_valid | parsed["mdy"].is_valid)).any():
        cell = quote_text(cells.get_text(is_lost.argmax(), 0))
        raise LogcastError(f"The dates have the {_ORDER_NAMES[order]}, but then {cell} is not a valid date.")
    return replace(axes[order], error=error)


def _infer_order(parsed: dict[str, Periods], cells: Cells) -> tuple[str, LogcastError | None]:
    """Return the only order of fields that gives valid dates, or the only one that gives a calendar."""
    counts = {name: periods.is_valid.sum() for name, periods in parsed.items()}
    valid = [name for name in parsed if counts[name] == max(counts.values())]
    if len(valid) == 1 or not counts[valid[0]]:
        return valid[0], None
    days = {name: get_sorted_unique(parsed[name].days[parsed[name].is_valid]) for name in valid}
    slots = {name: assign_slots(days[name], infer_frequency(days[name])) for name in valid}
    density = {name: len(slots[name]) / (slots[name][-1] + 1) for name in valid}
    best, second = sorted(valid, key=density.__getitem__, reverse=True)[:2]
    spans_years = np.ptp(parsed[best].years[parsed[best].is_valid]) > 0
    if density[best] > 0.8 and density[second] < 0.3 and (spans_years or len(days[best]) >= MIN_OBSERVATIONS):
        return best, None
    differs = (parsed["dmy"].days != parsed["mdy"].days) & parsed["dmy"].is_valid & parsed["mdy"].is_valid
    is_yearly = spans_years and all((np.diff(days[name]) >= 365).all() for name in valid[:2])
    is_dotted = all("." in shape[:3] for shape in cells.get_shapes(DATE))  # never written month first
    if valid[:2] != ["dmy", "mdy"] or not differs.any() or is_yearly or is_dotted:
        return valid[0], None
    cell = quote_text(cells.get_text(differs.argmax(), 0))
    dmy, mdy = (Frequency.DAILY.format_label(parsed[name].dates[differs.argmax()]) for name in valid[:2])
    choices = {"dmy": f"Day first: {cell} is {dmy}", "mdy": f"Month first: {cell} is {mdy}"}
    return "dmy", build_ambiguity(f"The date {cell} may have the day or the month first.", "dates", **choices)


def _infer_time_shift(axis: Axis, line: Cells) -> Axis:
    """Detect local midnights written in another zone, whose time of day moves an hour at clock changes."""
    if axis.spec.format not in ("unix", "serial") and ":00" not in "".join(line.get_shapes(DATE)):
        return axis
    for rows in (axis.rows[:100], axis.rows):  # the first rows rule out most columns
        cells, codes = line[rows].deduplicate()
        minutes = dates.parse_minutes(cells, axis.spec)[codes]
        if len(times := get_sorted_unique(minutes)) > 2 or (times % 30).any():
            return axis
    # Midnight east of Greenwich is on the previous day in UTC: at 11:00 for New Zealand's summer.
    shift = 1440 - int(times.min(where=times >= (11 if len(times) == 2 else 13) * 60, initial=1440))
    if not shift or ((times + shift) % 1440 > 60).any():
        return axis
    shifted = axis.with_spec(shift_minutes=shift)
    periods, text = shifted.periods[axis.rows], line.get_text(axis.rows[0])
    if text.endswith(f"-{shift // 60:02}:{shift % 60:02}"):  # midnight in UTC, written in a western zone
        return shifted
    if len(times) == 1:
        is_zoned = axis.spec.format == "unix" or (dates.parse_fields(cells, DATE)["zone"] >= 0).any()
        return shifted if is_zoned and (periods.dates == periods.dates.astype("M8[M]")).all() else axis
    # Summer has the earlier hour. Zones more than five hours east that change clocks are southern.
    months = (periods.month_numbers + 6 * (shift > 300)) % 12
    is_off_season = np.where(minutes + shift == 1440, months <= 2, (months >= 5) & (months <= 8)).any()
    # A market's close moves likewise, but falls on weekdays as it is written.
    is_close = get_weekdays(axis.periods.days[axis.rows]).max() < 5 <= get_weekdays(periods.days).max()
    return axis if is_off_season or is_close or periods.distinct_count < len(cells) else shifted
