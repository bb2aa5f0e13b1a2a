"""Tables whose time runs down the rows: long format, a column for each series, or years by months."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....base.arrays import Bools, Floats
from ....base.errors import LogcastError
from ....base.limits import MAX_SERIES
from .. import column_patterns as patterns
from ..arrays import count_true
from ..cells import Cells
from ..formats import DATE, MISSING, NUMBER, PART, classify_text
from ..options import check_series_count
from ..spec import DEFAULT_MEASURE, KeySpec, TableSpec, compress_ranges
from . import events
from .axis import fill_merged_dates, find_year_parts
from .date_format import Axis
from .grouping import Grouping, Label, infer_grouping
from .header import find_columns, find_header_block, join_header, make_names_unique
from .table import Table

_LEADING_COLUMN_COUNT = 50  # codes and further dates lie within these


def find_numeric_columns(body: Cells) -> Bools:
    """Return the mask of the columns that hold at least as many numbers as words."""
    counts = count_true(body.kinds == NUMBER)
    return (counts > 0) & (counts >= count_true(body.kinds > NUMBER))


class LongTable:
    """The dated rows of a table, and the header above them."""

    def __init__(self, table: Table, axis: Axis) -> None:
        grid, header_row = table.grid, table.options.header_row
        self.table, (self.axis, rows) = table, fill_merged_dates(axis)
        self.free_columns = sorted(set(range(grid.width)) - set(axis.spec.columns))
        if not (rows := rows[rows >= (header_row or 0)]).size:
            raise LogcastError(f"There are no dates below the header in row {header_row}.")
        if rows[-1] - rows[0] >= len(rows):  # drop isolated dates among the titles and footers
            runs = np.split(rows, np.flatnonzero(np.diff(np.cumsum(grid.kinds.any(axis=1))[rows]) > 1) + 1)
            has_number = (grid.kinds[:, self.free_columns] == NUMBER).any(axis=1)
            min_length = min(3, max(map(len, runs)))
            runs = [run for run in runs if len(run) >= min_length or has_number[run].any()]
            rows = rows[(rows >= runs[0][0]) & (rows <= runs[-1][-1])]
        self.rows, self.body, self.periods = rows, grid.select(compress_ranges(rows)), self.axis.periods[rows]
        self.is_numeric = is_numeric = find_numeric_columns(self.body)
        is_numeric[axis.spec.columns] = False
        if is_numeric.sum() > 2 * MAX_SERIES and not table.options.value_columns:
            check_series_count(int(is_numeric.sum()))  # before any work on each column
        self.header_block = find_header_block(grid, rows[0], is_numeric, header_row)
        self.titles, self.header_rows = join_header(grid, self.header_block, axis.spec.column, is_numeric)
        self.names = make_names_unique(self.titles)

    def infer_spec(self) -> TableSpec:
        table, options, names = self.table, self.table.options, self.names
        if bool(options.count) == bool(options.value_columns):
            self._check_row_lengths()
        keys = find_columns(options.key_columns, names)
        columns = [column for column in find_columns(options.value_columns, names) if column not in keys]
        grouping = Grouping(self.rows, self.periods.codes, list(map(self._get_label, keys)))
        labels: list[Label] = []
        fields: dict[str, Any] = {"rows": compress_ranges(self.rows), "header_rows": tuple(self.header_rows)}
        if not options.count:
            grouping, labels, columns = self._assign_roles(grouping, columns)
        if not options.count and self.header_rows and self.periods.all_span(12):
            headings = table.grid[self.header_rows[-1]]
            candidates = np.union1d(columns, np.flatnonzero(headings.kinds == PART))
            if months := np.intersect1d(candidates[find_year_parts(headings[candidates])], columns).tolist():
                fields["part_line"], columns = self.header_rows[-1], months
        fields["decimal"] = table.infer_decimal(block := self.body.transposed[columns], self.axis)
        values = block.to_numbers(fields["decimal"])
        if options.count:
            fields |= events.infer_event_fields(self, grouping, columns, values)
        else:
            events.check_not_events(self, grouping, values)
        if not options.count or fields.get("has_readings") or options.sentinels:  # in ledgers, -999 is real
            fields["missing_codes"] = table.infer_missing_codes(values, [names[column] for column in columns])
        if "part_line" not in fields:
            if grouping.factors and not options.value_columns:
                columns = self._drop_attributes(grouping, columns, values)
            numbered = [f"{DEFAULT_MEASURE} {n + 1}" if n else DEFAULT_MEASURE for n in range(len(columns))]
            fields["value_names"] = tuple(map(names.__getitem__, columns) if self.header_rows else numbered)
            is_percent = table.grid[self.header_block].match_shapes(patterns.PERCENT.search).any(axis=0)
            fields["percent_names"] = tuple(names[column] for column in columns if is_percent[column])
        fields |= grouping.build_spec_fields(labels, len(fields.get("value_names", ())) or 1)
        fields |= {"value_columns": compress_ranges(columns), "column_names": tuple(names)}
        return table.build_spec(self.axis, **fields)

    def _get_label(self, column: int) -> Label:
        return Label(self.names[column], self.body, KeySpec(column), bool(self.is_numeric[column]))

    def _check_row_lengths(self) -> None:
        """An unquoted 1,234 becomes two cells, which shows as a number beyond the end of the header."""
        table, lengths = self.table, self.table.sheet.row_lengths
        if table.sheet.delimiter == "," and lengths is not None and self.header_rows:
            length = max(lengths[table.top :][self.header_rows].max() - table.left, 0)
            if (rows := self.rows[(self.body.kinds[:, length:] == NUMBER).any(axis=1)]).size:
                row = table.top + rows[0] + 1
                raise LogcastError(f"Row {row} has more cells than the header. Quote any cell with a comma.")

    def _assign_roles(self, grouping: Grouping, chosen: list[int]) -> tuple[Grouping, list[Label], list[int]]:
        """Return the grouping, the text columns and the value columns. Other columns are skipped."""
        filled_counts = count_true(self.body.kinds > MISSING)
        is_dates = 2 * count_true(self.body.kinds == DATE) > filled_counts
        taken, labels, columns = {*chosen, *(key.spec.column for key in grouping.keys)}, [], []
        numeric_count = self.is_numeric.sum()
        for rank, column in enumerate(self.free_columns):
            title, is_numeric = self.titles[column], self.is_numeric[column]
            if column in taken or not (filled_counts[column] or patterns.KEY.matches(title)):
                continue
            role = "value" if is_numeric else "time" if is_dates[column] else "key"
            if patterns.SERIES.matches(title) and numeric_count > is_numeric:
                role = "key"
            elif is_numeric and rank < _LEADING_COLUMN_COUNT:
                role = self._classify_numbers(column, column == rank)
            labels += [self._get_label(column)] if role == "key" else []
            columns += [column] if role == "value" else []
        if self.table.options.key_columns is None:
            code_sets = self._list_code_sets((columns + chosen)[:-1][:4])
            grouping = infer_grouping(self.table.grid, grouping, labels, code_sets)
        keys = {key.spec.column for key in grouping.keys}
        if not (columns := chosen or [column for column in columns if column not in keys]):
            if self.periods.distinct_count < len(self.rows) or len(labels) == len(self.free_columns):
                raise events.build_event_ambiguity(self, "The table has dates but no column of numbers")
            raise LogcastError("The table has dates but no column of numbers.")
        return grouping, labels, columns

    def _classify_numbers(self, column: int, is_leading: bool) -> str:
        """Return the role of a numeric column: `time`, `index`, `key` or `value`."""
        title, line, step = self.titles[column], self.body.get_column(column), len(self.body) // 200 + 1
        years, sample, has_others = self.periods[::step].years, line[::step], self.is_numeric.sum() > 1
        is_year = has_others and np.ptp(years) and (np.floor(sample.to_numbers()) == years).all()
        is_whole = not (sample.to_numbers() % 1 > 0).any()
        if is_year or patterns.DATE.matches(title) or (is_whole and patterns.CALENDAR.matches(title)):
            return "time"
        if is_whole and is_leading and has_others and patterns.ROW_NUMBER.matches(title):
            steps = np.diff(np.sort(line.to_numbers()))
            if (steps == 1).all() or (title.lower() in ("", "unnamed: 0") and (steps > 0).all()):
                return "index"
        is_padded = is_whole and any(text[:1] == "0" and text[1:].isdigit() for text in sample.to_list())
        if is_padded or (is_whole and patterns.CODE.matches(title)):
            # Codes separate the rows of one date, or are constant. In other tables `ID` is Idaho.
            has_duplicates = self.periods.distinct_count < 0.8 * len(line)
            return "key" if has_duplicates or self._get_label(column).size == 1 < len(line) else "value"
        return "value"

    def _list_code_sets(self, columns: list[int]) -> Iterator[list[Label]]:
        codes: list[Label] = []
        for label in map(self._get_label, columns):
            if 2 * label.size <= len(self.rows) and classify_text(label.name) != PART:
                yield (codes := [*codes, label])

    def _drop_attributes(self, grouping: Grouping, columns: list[int], values: Floats) -> list[int]:
        """Numbers that are constant within each series, such as a rank, describe it. Regressors are kept."""
        if len(columns) < 2 or 2 * len(grouping.first_rows) > len(self.rows):
            return columns
        varying, regressors = [], []
        for column, line in zip(columns, values, strict=True):
            if patterns.VALUE.matches(name := self.names[column]) or not grouping.is_constant(line):
                varying.append(column)
            elif (np.isin(line, (0, 1)).all() or (line == line[0]).all()) and not patterns.UNIT.matches(name):
                regressors.append(column)
        return varying + regressors if varying else columns
