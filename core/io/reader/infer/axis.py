"""Finds the time axis that runs down a grid: its date column, and any columns for parts of the year."""

import re
from collections import Counter

import numpy as np

from ....base.arrays import Ints
from ....base.errors import LogcastError
from .. import column_patterns as patterns
from ..arrays import count_true, get_forward_fill_indices
from ..cells import Cells
from ..dates import parse_integers, parse_parts, split_embedded_date
from ..formats import BLANK, DATE, NUMBER, PART, TEXT
from ..options import quote_text
from ..periods import Periods
from ..spec import DateSpec
from .date_format import UNIT_BY_COUNT, Axis, get_column_name, infer_date_format

_MAX_CANDIDATES = 8
_START_DATE = re.compile(
    r"(?:start|begin|from|since|launch|range|period|inicio|début)(.*?)(?:\b(?:to|end|until)\b| [-–] |$)"
    r"|(\d{8})-\d{8}",
    re.IGNORECASE,
)
_UNITS = {"week": patterns.WEEK, "month": patterns.MONTH, "quarter": patterns.QUARTER}
_UNITS["day"] = patterns.DAY_OF_YEAR


def find_axis(grid: Cells, order: str | None, is_transposed: bool = False) -> Axis | None:
    """Prefer the first full column of dates that vary, and neither name series nor date their release."""
    counts, sizes = count_true(grid.kinds == DATE), dict[tuple[bool, ...], dict[int, int]]()
    for column in np.flatnonzero((counts > 0) & (2 * counts >= counts.max()))[:_MAX_CANDIDATES].tolist():
        name = get_column_name(grid, column)
        sample = grid[np.flatnonzero(grid.kinds[:, column] == DATE)[:: counts[column] // 5003 + 1], column]
        is_fiscal = "fy" in "".join(sample.get_shapes(DATE)).lower()
        penalty = patterns.REVISED.matches(name), patterns.SERIES.matches(name), is_fiscal
        sizes.setdefault(penalty, {})[column] = len(sample.deduplicate()[0])
    if not sizes:
        return _find_numeric_axis(grid, order, is_transposed)
    best, is_key = sizes[min(sizes)], min(sizes)[1] and not is_transposed  # keys like Q11999 resemble dates
    column, size = next((column, size) for column, size in best.items() if 2 * size > max(best.values()))
    if is_key or size < 2 or 2 * counts[column] < (grid.kinds == NUMBER).any(axis=1).sum():
        axis = _find_numeric_axis(grid, order, is_transposed)
        if axis and (is_key or axis.periods.distinct_count > size or len(axis.rows) > counts[column]):
            return axis
    return build_axis(grid, [column], order, patterns.TIME.matches(get_column_name(grid, column)))


def _find_numeric_axis(grid: Cells, order: str | None, is_transposed: bool) -> Axis | None:
    numbers = grid[np.r_[: min(len(grid), 20), : len(grid) : len(grid) // 100 + 1]].to_numbers()
    numbers[np.abs(numbers) < 3] *= 1000  # years with a thousands point
    counts = count_true(~np.isnan(numbers))
    names = {column: get_column_name(grid, column) for column in np.flatnonzero(counts)[:100].tolist()}
    named = [column for column, name in names.items() if patterns.TIME.matches(name)][:_MAX_CANDIDATES]
    if axes := [axis for column in named if (axis := build_axis(grid, [column], order))]:
        return max(axes, key=lambda axis: axis.periods.distinct_count)
    is_large, is_past_years = (2 * count_true(numbers >= bound) > counts for bound in (1600, 2201))
    for column in sorted(filter(is_large.__getitem__, names), key=is_past_years.item)[:_MAX_CANDIDATES]:
        # The text before a row of years names a column of its own, such as `Indicator Code`.
        is_code = not is_transposed and patterns.CODE.matches(names[column])
        if not is_code and (axis := build_axis(grid, [column], order, is_named=False)):
            return axis
    return None


def build_axis(grid: Cells, columns: list[int], order: str | None, is_named: bool = True) -> Axis | None:
    """Return the axis in `columns[0]`, refined by the further `columns` or else by nearby ones."""
    first, *chosen = columns
    if not (axis := infer_date_format(Axis(grid, DateSpec(first)), order, is_named)):
        return None
    for column in (chosen[:1] or _list_nearby_columns(axis)) if axis.periods.all_span(12) else ():
        # Where the years' name is not recognized, that of the twelve months beside them is not either.
        is_trusted = bool(chosen) or (abs(column - first) == 1 and not get_column_name(grid, column))
        if column == first + 1 and not is_named and not is_trusted:
            steps = np.diff(parse_integers(grid.get_column(column))[axis.rows])
            is_trusted = -11 in steps and np.mean(steps % 12 == 1) > 0.9
        if refined := _add_part_column(axis, column, is_trusted):
            return _add_day_column(refined, chosen[1:])
    return _add_day_column(axis, chosen)


def _list_nearby_columns(axis: Axis) -> list[int]:
    columns = (axis.spec.column + sign * distance for distance in range(1, 13) for sign in (1, -1))
    return [column for column in columns if 0 <= column < axis.grid.width]


def _add_day_column(axis: Axis, chosen: list[int]) -> Axis:
    """Refine an axis of months by the `chosen` column, or one that is named or numbered like days."""
    if not axis.periods.all_span(1):
        return axis
    grid, nearby = axis.grid, _list_nearby_columns(axis)
    days = chosen or [column for column in nearby if patterns.DAY.matches(get_column_name(grid, column))]
    if not days and not axis.name and (following := (axis.spec.part_column or grid.width) + 1) < grid.width:
        numbers = parse_integers(grid.get_column(following))
        days = [following] * bool(28 <= numbers.max() <= 31 and np.mean(np.abs(np.diff(numbers)) == 1) >= 0.7)
    daily = axis.with_spec(day_column=days[0]) if days else axis
    return daily if 2 * len(daily.rows) > len(axis.rows) else axis


def _add_part_column(axis: Axis, column: int, is_trusted: bool) -> Axis | None:
    """Return the axis of years refined by `column`. Unless it `is_trusted`, bare numbers need a name."""
    grid, is_year = axis.grid, axis.periods.is_valid
    name, line, frequency_column = get_column_name(grid, column), grid.get_column(column), None
    years = axis.periods[get_forward_fill_indices(is_year | (grid.kinds[:, axis.spec.column] != BLANK))]
    kinds = line.kinds * years.is_valid
    unit = next((unit for unit, pattern in _UNITS.items() if pattern.matches(name)), "")
    is_named, half_count = unit or patterns.PERIOD.matches(name), np.count_nonzero(kinds) / 2
    integers = parse_integers(line) * years.is_valid if is_named or is_trusted else None
    if integers is not None and len(rows := np.flatnonzero((kinds == NUMBER) | (integers > 0))) > half_count:
        rows = rows[:-1] if len(rows) > 60 else rows  # the last may be a row of totals
        numbers, has_repeats = integers[rows], not np.diff(years.codes[rows]).all()
        moves, highest = np.abs(np.diff(numbers)), int(numbers.max())
        is_cyclic = highest <= 13 and has_repeats and 2 * (moves == 1).sum() >= (moves > 0).sum() > 0
        if not unit or highest > {"week": 53, "day": 366}.get(unit, 13):
            named = np.argwhere(grid[:30].match_shapes(patterns.FREQUENCY.matches))
            frequency_column = int(named[-1, 1]) if named.size and highest <= 13 else None
            unit = UNIT_BY_COUNT.get(highest if frequency_column is None else min(highest, 12), "")
        if numbers.min() < 1 or not unit or not (name or is_cyclic):
            return None
    elif count_true(kinds == PART) > half_count:
        is_key = patterns.KEY.matches(name) and not axis.spec.origin
        if not is_named and (is_key or _are_series_names(line, parse_parts(line))):
            return None
        unit = ""
    else:
        return None
    refined = axis.with_spec(part_column=column, unit=unit, frequency_column=frequency_column)
    return refined if refined.rows.size else None


def _are_series_names(line: Cells, parts: Periods) -> bool:
    """M1 and M2 are also names of series, unless all twelve occur."""
    return "m0" in map(str.lower, line.get_shapes(PART)) and parts.distinct_count < 12


def find_year_parts(line: Cells) -> Ints:
    """Return the indices of the finest parts of a year in a line of headings, if they make up most of it."""
    parts = parse_parts(line)
    finest = parts.months.min(where=parts.is_valid, initial=12)
    indices = np.flatnonzero(parts.is_valid & (parts.months == finest))
    parts, min_count = parts[indices], 2 if (line.kinds == PART).any() else 12
    if parts.distinct_count < min_count or _are_series_names(line, parts) or 2 * len(indices) < len(line) - 2:
        return indices[:0]
    _check_january_start(line[indices], parts)
    return indices


def _check_january_start(cells: Cells, parts: Periods) -> None:
    steps = np.diff(parts.month_numbers)
    if parts.month_numbers[0] > 1 and (steps % 12 == parts.months[0]).all() and (steps < 0).any():
        start = quote_text(cells.get_text(0))
        raise LogcastError(f"Each year starts with {start}, so the year of each month is not stated.")


def find_embedded_axis(grid: Cells, order: str | None) -> Axis | None:
    """Return the axis across a header such as `POP2020, POP2021, POP2022`."""
    for row in np.flatnonzero(count_true(grid.kinds[:30] == TEXT, 1) >= 3).tolist():
        if (grid.kinds[row] == NUMBER).any():
            break
        counts = Counter(name for name, _ in set(map(split_embedded_date, grid[row].to_list())) if name)
        if max(counts.values(), default=0) >= 3:
            return infer_date_format(Axis(grid.transposed, DateSpec(row, is_embedded=True)), order, True)
    return None


def find_anchored_axis(grid: Cells, titles: list[str], order: str | None) -> Axis | None:
    """Return an axis that `titles` anchor: offsets from a start date, or the parts of a stated year."""
    matches = filter(None, map(_START_DATE.search, [*titles, get_column_name(grid, 0)]))
    starts = [date for match in matches if (date := split_embedded_date(match[1] or match[2] or "")[1])]
    start = build_axis(Cells.from_texts(starts[:1])[:, None], [0], order) if starts else None
    years = next(filter(None, (re.findall(r"(?<![\d.,])(?:19|20)\d\d(?!\d)", title) for title in titles)), [])
    for column in range(min(grid.width, 30)):
        line, name = grid.get_column(column), get_column_name(grid, column)
        first, is_padded = np.fmin.reduce(line.to_numbers()), line.get_shapes(NUMBER) == ["0000"]
        is_zero_based = patterns.ELAPSED.matches(name) or (is_padded and patterns.NTH.matches(name))
        if start and patterns.OFFSET.matches(name) and (first in (0, 1) or is_zero_based):
            unit = next((unit for unit in ("week", "month") if unit in name.lower()), "day")
            code, length = "M" if unit == "month" else "D", 7 if unit == "week" else 1
            lead = np.array(length * bool(first == 1 and not is_zero_based), f"m8[{code}]")
            origin = start.periods.dates[0].astype(f"M8[{code}]") - lead
            return Axis(grid, DateSpec(column, "offset", unit, origin=str(origin)), start.error)
        if len(set(years)) == 1:
            spec = DateSpec(column, "stated year", origin=years[0])
            axis = _add_part_column(Axis(grid, spec), column, is_trusted=False)
            if axis and axis.periods.distinct_count > 1:
                _check_january_start(line[axis.rows], axis.periods[axis.rows])
                return _add_day_column(axis, [])
    return None


def fill_merged_dates(axis: Axis) -> tuple[Axis, Ints]:
    """Return the axis and its rows, filled down if many dates head undated values, as merged cells do."""
    grid, is_dated, min_count = axis.grid, axis.periods.is_valid, max(len(axis.rows) / 4, 2)
    is_blank = ~grid.kinds[:, axis.spec.columns].any(axis=1)
    if np.count_nonzero(is_blank[1:] & is_dated[:-1]) >= min_count:
        is_footer = np.cumsum(~grid.kinds.any(axis=1) & (np.arange(len(grid)) > axis.rows[-1])) > 0
        is_merged = is_blank & is_dated[get_forward_fill_indices(~is_blank)] & ~is_footer
        is_merged &= (grid.kinds == NUMBER).any(axis=1)
        is_merged &= ~grid.match_shapes(patterns.TOTAL.matches).any(axis=1)
        if np.count_nonzero(is_merged) >= min_count:
            return axis.with_spec(is_filled_down=True), np.flatnonzero(is_dated | is_merged)
    return axis, axis.rows
