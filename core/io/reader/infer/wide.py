"""Tables whose time runs across the columns, with a row for each series."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ....base.arrays import Bools, Ints
from ....base.errors import LogcastError
from .. import column_patterns as patterns
from ..arrays import count_true, factorize, get_forward_fill_indices, join_texts
from ..cells import Cells
from ..dates import parse_parts, split_embedded_date
from ..formats import BLANK, DATE, MISSING, NUMBER, PART
from ..spec import KeySpec, TableSpec, compress_ranges
from .axis import fill_merged_dates, find_year_parts
from .date_format import Axis
from .grouping import Grouping, Label, infer_grouping
from .header import find_columns, make_names_unique
from .long import find_numeric_columns
from .table import Table


def find_value_rows(grid: Cells, axis: Axis) -> Ints:
    """Return the rows below the dates that hold mostly numbers or markers of missing values."""
    kinds = grid.kinds[:, axis.rows]
    is_mostly = count_true((kinds == NUMBER) | (kinds == MISSING), 1) > count_true(kinds > NUMBER, 1)
    return np.flatnonzero(is_mostly & (np.arange(len(grid)) > max(axis.spec.columns)))


def find_date_rows(grid: Cells, axis: Axis) -> Bools:
    """Return the mask of the rows that start like the header and go on with dates or consecutive years."""
    cells, corners = grid[:, axis.rows[:2]], grid.get_column(0).deduplicate()[1]
    first, second = cells.to_numbers().T
    is_years = (np.abs(second - first) == 1) & (np.abs(first - 1900) < 300)
    is_dates = (cells.kinds == DATE).all(axis=1) | is_years
    return np.asarray(is_dates & (corners == corners[max(axis.spec.columns)]))


def infer_wide_spec(table: Table, axis: Axis) -> TableSpec:
    grid, options, header_rows = table.grid, table.options, sorted(axis.spec.columns)
    if options.count:
        raise LogcastError("Rows cannot be counted as events in a table with dates across the top.")
    rows, titles = find_value_rows(grid, axis), grid[header_rows[0]].to_list()
    # The names of the label columns are beside the dates, or in a row just below them.
    for row in [*header_rows[1:], *range(header_rows[-1] + 1, rows[0])[:2]]:
        if row in header_rows or np.count_nonzero(grid.kinds[row, : axis.rows[0]]) > 1:
            titles = [title or lower for title, lower in zip(titles, grid[row].to_list(), strict=True)]
    # The header may be repeated, but a row of other dates ends the table.
    probe = grid[:, axis.rows[[0, 1, -1]]]
    codes = factorize(probe.to_arrow())[0].reshape(-1, 3)
    is_repeat = (codes == codes[header_rows[-1]]).all(axis=1) & probe.kinds[header_rows[-1]].all()
    ends = np.flatnonzero(((probe.kinds == DATE).all(axis=1) | find_date_rows(grid, axis)) & ~is_repeat)
    if not (rows := rows[~is_repeat[rows] & (rows < ends[ends > rows[0]].min(initial=len(grid)))]).size:
        raise LogcastError("The table has dates across the top but no values below them.")
    axis, columns, measures, measure_rows = _find_measures(grid, axis, rows[0])
    periods, names, used = axis.periods[columns], make_names_unique(titles), grid.kinds[rows].any(axis=0)
    used[columns[0] : columns[-1] + 1] = False  # columns between the dates hold flags or totals
    outer, part_line, grouping = np.flatnonzero(used).tolist(), None, Grouping(rows, np.zeros_like(rows))
    for column in outer[:10] if periods.all_span(12) else ():
        line = grid[rows, column]
        is_candidate = PART in line.kinds or patterns.WEEK.matches(names[column])
        is_candidate |= (len(outer), len(line)) == (1, 12)
        if is_candidate and (parts := find_year_parts(line)).size:
            part_line, grouping = column, Grouping(rows[parts], parse_parts(line[parts]).codes)
            break
    body = grid.select(ranges := compress_ranges(grouping.rows))
    labels = _list_labels(body, names, [column for column in outer if column != part_line])
    keys = [Label(names[key], body, KeySpec(key)) for key in find_columns(options.key_columns, names)]
    if options.key_columns is None:
        texts = [label for label in labels if not label.is_numeric]
        numeric = [label for label in labels if label.is_numeric and not patterns.TOTAL.matches(label.name)]
        grouping = infer_grouping(grid, grouping, texts, [numeric])
        if (keys := list(grouping.keys)) and all(key.is_numeric for key in keys):  # a code needs a name
            keys = [label for label in texts if label.size > 1 and not label.is_remark][:1] + keys
    grouping = replace(grouping, keys=keys)
    fields = grouping.build_spec_fields(labels, len(set(measures)) or 1)
    table.check_regularity(periods, np.zeros(len(periods), np.int64), [])
    decimal = table.infer_decimal(block := body[:, columns], axis)
    row_names = join_texts(grouping.factors, np.arange(len(body)))
    fields["missing_codes"] = table.infer_missing_codes(block.to_numbers(decimal), row_names)
    fields |= {"header_rows": tuple(sorted(header_rows + measure_rows)), "column_names": tuple(names)}
    fields |= {"rows": ranges, "value_columns": compress_ranges(columns), "value_names": tuple(measures)}
    return table.build_spec(axis, is_wide=True, part_line=part_line, decimal=decimal, **fields)


def _find_measures(grid: Cells, axis: Axis, first_row: int) -> tuple[Axis, Ints, list[str], list[int]]:
    """Return the axis, the value columns, and, where a date has several, their measures and that row."""
    if axis.spec.is_embedded:
        names = [split_embedded_date(text)[0] for text in grid[axis.spec.column, axis.rows].to_list()]
        counts = Counter(filter(None, names))
        kept = [index for index, name in enumerate(names) if counts[name] >= 3] or range(len(names))
        return axis, axis.rows[kept], [names[index] for index in kept], []
    nearby = [*range(max(axis.spec.columns) + 1, first_row)[:3], *range(min(axis.spec.columns))[::-1][:3]]
    merged = fill_merged_dates(replace(axis, grid=grid[: first_row + 200].transposed))
    for candidate, columns in (merged, (axis, axis.rows)):
        ungrouped = Grouping(columns, candidate.periods.codes[columns])
        for row in nearby if ungrouped.duplicate_count else ():
            names = grid[row, get_forward_fill_indices(grid.kinds[row] != BLANK)[columns]].to_list()
            codes, distinct = factorize(names)
            if all(names) and 2 * len(distinct) <= len(columns) and not ungrouped.count_duplicates(codes):
                return candidate, columns, names, [row]
    return axis, axis.rows, [], []


def _list_labels(body: Cells, names: list[str], columns: list[int]) -> list[Label]:
    """Split a column that joins several with commas, as `unit,geo` over `NR,AT` does."""
    labels = []
    for column, is_numeric in zip(columns, find_numeric_columns(body[:, columns]).tolist(), strict=True):
        titles = names[column].split(",") if " " not in names[column] else []
        if titles[1:] and all(text.count(",") == len(titles) - 1 for text in body[:, column].to_list()):
            labels += [Label(title, body, KeySpec(column, field)) for field, title in enumerate(titles)]
        else:
            labels.append(Label(names[column], body, KeySpec(column), is_numeric))
    return labels
