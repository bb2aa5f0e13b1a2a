"""Stage 2: cells to a TableSpec for each table. This module finds the tables and their orientation."""

import re
from itertools import pairwise

import numpy as np

from ....base.errors import LogcastError
from ....base.limits import MAX_TABLES, MIN_OBSERVATIONS
from .. import column_patterns as patterns
from ..arrays import count_true
from ..cells import Cells, Sheet
from ..formats import BLANK, DATE, NUMBER
from ..options import AmbiguousInputError, ReadOptions, check_limit, format_names, quote_text
from ..spec import TableSpec
from .axis import build_axis, find_anchored_axis, find_axis, find_embedded_axis
from .date_format import TOP_ROW_COUNT, Axis, get_column_name
from .header import MAX_HEADER_ROWS, find_columns, make_names_unique
from .long import LongTable
from .table import Table
from .wide import find_date_rows, find_value_rows, infer_wide_spec

_MAX_BREAKS = 2_000


class _NoDatesError(LogcastError):
    """The cells have no time axis, as on a sheet of notes."""


def infer_spec(sheets: list[Sheet], options: ReadOptions, warnings: list[str]) -> list[TableSpec]:
    """Return a spec for each table that holds series, and add a warning for each one that does not."""
    tables = [Table(sheet, options, 0, len(sheet.cells), 0, sheet.cells.width) for sheet in sheets]
    return _infer_tables({f"sheet {quote_text(table.sheet.name)}": table for table in tables}, warnings)


def _infer_tables(tables: dict[str, Table], warnings: list[str]) -> list[TableSpec]:
    """A table without series, such as a cover or a list of revisions, does not stop the others."""
    specs, errors = [], {}
    for label, table in tables.items():
        try:
            specs += _infer_table(table, warnings)
        except LogcastError as error:
            option = error.option if isinstance(error, AmbiguousInputError) else "count"
            has_many_dates = np.sum(table.grid.kinds == DATE) >= MIN_OBSERVATIONS
            if option != "count" and (option != "dates" or has_many_dates):
                raise
            errors[not isinstance(error, _NoDatesError), table.grid.kinds.size] = error
            warnings.append(f"Skipped {label}. {error}")
    if not specs:
        raise errors[max(errors)]
    return specs


def _infer_table(table: Table, warnings: list[str]) -> list[TableSpec]:
    grid, options, (axis, is_wide) = table.grid, table.options, _find_orientation(table)
    has_column_options = options.time_columns or options.value_columns or options.key_columns or options.count
    if not (is_wide or has_column_options) and len(starts := _find_adjacent_tables(axis)) > 1:
        spans = pairwise(table.left + column for column in [*starts, grid.width])
        parts = [table._replace(left=left, right=right) for left, right in spans]
    else:
        long = None if is_wide else LongTable(table, axis)
        starts = _find_stacked_long_tables(long) if long else _find_stacked_wide_tables(grid, axis)
        if len(starts) == 1 or options.count or (is_wide and options.header_row):
            if axis.error:
                raise axis.error
            return [long.infer_spec() if long else infer_wide_spec(table, axis)]
        spans = pairwise(table.top + row for row in [*starts, len(grid)])
        parts = [table._replace(top=top, bottom=bottom) for top, bottom in spans]
        if options.header_row:
            warnings.append(f"Skipped the further tables from row {parts[1].top + 1:,} on.")
            parts = parts[:1]
    check_limit(len(parts), MAX_TABLES, "tables", "The sheet")
    return _infer_tables({f"table {number}": part for number, part in enumerate(parts, 1)}, warnings)


def _find_orientation(table: Table) -> tuple[Axis, bool]:
    """Return the time axis, and whether it runs across the columns."""
    grid, order, header_row = table.grid, table.options.dates, table.options.header_row
    if header_row is not None and not 0 <= header_row <= len(grid):
        raise LogcastError(f"Invalid value for header_row: {header_row}. The table has {len(grid):,} rows.")
    if requested := table.options.time_columns:
        rows = [header_row - 1] if header_row else range(min(len(grid), TOP_ROW_COUNT))
        headers = [make_names_unique(grid[row].to_list()) for row in rows]
        names = max(headers, key=lambda names: requested[0].strip().casefold() in map(str.casefold, names))
        axis, across = build_axis(grid, columns := find_columns(requested, names), order), None
        axis = axis if axis and len(axis.spec.columns) >= len(columns) else None
    else:
        axis = find_axis(grid, order)
        across = None if header_row == 0 else _find_across_axis(table, axis)
    if not (axis := across or axis) or _is_doubtful(axis):
        top = grid[: 2 * MAX_HEADER_ROWS, :30]
        title_rows = np.flatnonzero(count_true(top.kinds != BLANK, 1) <= 2)
        titles = [table.sheet.name, *(" ".join(top[row].to_list()) for row in title_rows)]
        for is_wide, oriented in ((False, grid), (True, grid[:TOP_ROW_COUNT].transposed)):
            anchored = find_anchored_axis(oriented, titles, order)
            if anchored and len(anchored.rows) > 1 and (not is_wide or find_value_rows(grid, anchored).size):
                return anchored, is_wide
    if not axis:
        where = format_names(requested) if requested else "any row or column"
        raise _NoDatesError(f"No dates or periods were found in {where}.")
    return axis, axis is across


def _is_doubtful(axis: Axis) -> bool:
    """Whether the axis is one date, or unnamed numbers that may be evenly growing values."""
    days, size = axis.periods.days[axis.rows], axis.periods.distinct_count
    is_sparse = axis.spec.format != "text" or np.ptp(days) > 500 * size
    return size < 2 or bool(is_sparse and _is_unnamed_numeric(axis))


def _is_unnamed_numeric(axis: Axis) -> bool:
    return axis.grid.kinds[axis.rows[-1], axis.spec.column] == NUMBER and not patterns.TIME.matches(axis.name)


def _find_across_axis(table: Table, down: Axis | None) -> Axis | None:
    """Return an axis across the top if it accounts for the numbers better than `down`."""
    grid, order, is_number = table.grid, table.options.dates, table.grid.kinds == NUMBER
    is_dated = is_number & (down.periods.is_valid[:, None] if down else False)
    size = down.periods.distinct_count if down else 0
    is_major = size > 1 and 2 * np.count_nonzero(is_dated) >= np.count_nonzero(is_number)
    down = down if is_major else None
    # Unnamed values that resemble years may continue the axis from one of the dates across the top.
    is_unsure = bool(down and down.spec.column and _is_unnamed_numeric(down))
    row_count = down.rows[0] + is_unsure if down else len(grid)
    top = grid[: min(row_count, (table.options.header_row or TOP_ROW_COUNT) + 1)]
    has_dates = (count_true((top.kinds == NUMBER) | (top.kinds == DATE), 1) > 1).any()
    across = find_axis(top.transposed, order, is_transposed=True) if has_dates else None
    # Bare dates take precedence, as beside `Var Jan 2020`, unless they are values below the embedded ones.
    if not down and (embedded := find_embedded_axis(top, order)):
        is_below = across and across.spec.column > embedded.spec.column
        if not across or (is_below and len(across.rows) <= len(embedded.rows)):
            across = embedded
    min_count = 5 if down and across and across.spec.column == down.rows[0] else 2
    if across is None or across.periods.distinct_count < min_count or not find_value_rows(grid, across).size:
        return None
    if down and (down.spec.column == 0 and size >= across.periods.distinct_count):
        return None
    return None if down and 2 * is_dated[:, across.rows].sum() < is_dated.sum() else across


def _find_adjacent_tables(axis: Axis) -> list[int]:
    """Return the first column of each table, where tables with their own dates are side by side."""
    grid, first, kinds, starts = axis.grid, axis.spec.column, axis.grid.kinds, [0]
    columns = np.flatnonzero(count_true(kinds[:, :-1] == DATE) > count_true(kinds[:, :-1] == NUMBER) + 1)
    for column in columns[columns > first + 1][:MAX_TABLES].tolist():
        name = get_column_name(grid, column)
        is_alike = name.rstrip(".0123456789 ").lower() == axis.name.rstrip(".0123456789 ").lower()
        is_detached = not kinds[:, column - 1].any() and not patterns.REVISED.matches(name)
        has_values = NUMBER in kinds[axis.rows, max(first, starts[-1]) + 1 : column]
        if (is_alike or is_detached) and has_values and NUMBER in kinds[:, column + 1]:
            starts.append(column)
    return starts


def _find_stacked_long_tables(long: LongTable) -> list[int]:
    """Return the first row of each table, where a new header makes the columns other series."""
    rows, grid, time, codes = long.rows, long.table.grid, long.axis.spec.column, long.periods.codes
    header, starts, first = [_fold_row(grid, row) for row in long.header_rows], [0], 0
    corner = long.titles[time].casefold()
    for index in (np.flatnonzero(np.diff(rows) > 1)[: _MAX_BREAKS if header else 0] + 1).tolist():
        columns = np.setdiff1d(np.flatnonzero(grid.kinds[rows[index]] == NUMBER), long.axis.spec.columns)
        lines = [_fold_row(grid, row) for row in range(rows[index - 1] + 1, rows[index])[-MAX_HEADER_ROWS:]]
        found = [line for line in lines if 0 < len(columns) == len({line[col] for col in columns} - {""})]
        found = [line for line in found if line[time] == corner or patterns.TIME_WORD.matches(line[time])]
        if not found or any(line in header for line in lines):
            continue
        pairs = [(header[-1][column], found[0][column]) for column in columns]
        is_reordered = any(new != old and new in header[-1] for old, new in pairs)
        # Where the dates continue, a note or a name such as `Sales (cont.)` starts no new table.
        words = (zip(*(re.findall(r"[^\W\d_]+", name) for name in pair), strict=False) for pair in pairs)
        is_renamed = found[0][time] and any(old != new for pair in words for old, new in pair)
        if is_reordered or is_renamed or np.isin(codes[index : index + 2], codes[first:index]).all():
            starts, header, first = [*starts, int(rows[index - 1]) + 1], found[:1], index
    return starts


def _fold_row(grid: Cells, row: int) -> list[str]:
    return [text.casefold() for text in grid[row].to_list()]


def _find_stacked_wide_tables(grid: Cells, axis: Axis) -> list[int]:
    """Return the first row of each table, where the dates across the top are followed by other dates."""
    rows = np.flatnonzero(find_date_rows(grid, axis))
    has_other_dates = len({tuple(grid[row, axis.rows[:2]].to_list()) for row in rows[:_MAX_BREAKS]}) > 1
    return [0, *rows[1:].tolist()] if has_other_dates and len(axis.spec.columns) == 1 else [0]
