"""Stage 3: cells and TableSpecs to series, by fixed rules."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

import numpy as np

from ....base.errors import LogcastError
from ....base.series import Series
from .. import arrays
from .. import column_patterns as patterns
from ..arrays import factorize, group_indices
from ..calendars import infer_frequency
from ..cells import Cells
from ..dates import parse_dates, parse_parts
from ..formats import NUMBER
from ..options import check_series_count, quote_text
from ..periods import Periods
from ..spec import DEFAULT_MEASURE, KeySpec, TableSpec, expand_ranges
from .alignment import ParseLog, RawSeries, align_series
from .resample import aggregate_events, resample_series


class TableView:
    """The value cells of a table, shape (row_count, column_count), with their values, periods and keys."""

    def __init__(self, sheet_cells: Cells, spec: TableSpec) -> None:
        self.spec, self.grid = spec, sheet_cells.select((spec.bounds[:2],), *spec.bounds[2:])
        self.rows, self.columns = expand_ranges(spec.rows), expand_ranges(spec.value_columns)
        self.body = body = self.grid.select(spec.rows)
        self.block = block = body[:, self.columns]
        values = block.to_numbers(spec.decimal) if self.columns.size else np.ones((len(body), 1))
        for code in spec.missing_codes:
            values[values == code] = np.nan
        if not spec.header_rows and self.columns.size:
            # Brackets around all of an unnamed column set it off, as with standard errors; they are no sign.
            is_bare = (block.kinds == NUMBER) & ~block.match_shapes(lambda shape: shape.startswith("("))
            values[:, ~is_bare.any(axis=0)] *= -1
        # Time runs down `time_grid`, and the parts of a year, if any, run across it.
        self.time_grid = self.grid.transposed if spec.is_wide else self.grid
        times, parts = (self.rows, self.columns)[:: -1 if spec.is_wide else 1]
        periods = parse_dates(self.time_grid, spec.dates)[times, None]
        if spec.part_line is not None:  # only the years with a value in week 53 have that week
            line, has_value = self.time_grid[spec.part_line, parts], ~np.isnan(values)
            observed = parse_parts(line, periods.years * (has_value.T if spec.is_wide else has_value))
            periods = observed.fill_from(parse_parts(line, periods.years))
        self.codes = np.broadcast_to(periods.codes.T if spec.is_wide else periods.codes, values.shape)
        self.values, self.groups = values, list(self._list_groups(values.shape[1]))

    def _list_groups(self, column_count: int) -> Iterator[tuple[str, str, str, Any]]:
        """Yield the key, measure and note of each series, and the index of its cells."""
        spec, aliases = self.spec, dict(self.spec.aliases)
        factors = [arrays.factorize_runs(spec.sections)] if spec.sections else []
        factors += map(self.body.factorize_key, spec.keys)
        groups = arrays.combine_codes([codes for codes, _ in factors], len(self.rows))
        first_rows = arrays.get_first_indices(groups)
        keys = [aliases.get(key, key) or "(blank)" for key in arrays.join_texts(factors, first_rows)]
        remarks = [self.body.factorize_key(KeySpec(column)) for column in spec.note_columns]
        notes = dict(zip(keys, arrays.join_texts(remarks, first_rows, " "), strict=True))
        default_name = "count" if spec.count and not factors else DEFAULT_MEASURE
        names = spec.value_names or [default_name] * column_count
        column_groups = zip(dict.fromkeys(names), group_indices(factorize(names)[0]), strict=True)
        row_groups = zip(notes, group_indices(factorize(keys)[0][groups]), strict=True)
        for (name, columns), (key, rows) in product(column_groups, row_groups):
            index = (rows, columns) if slice in (type(rows), type(columns)) else np.ix_(rows, columns)
            yield (key, name, notes[key], index) if factors else (name, DEFAULT_MEASURE, notes[key], index)

    def list_series(self) -> Iterator[RawSeries]:
        is_percent = self.block.match_shapes(lambda shape: "%" in shape)
        has_signs, marked = is_percent.any(), set(self.spec.percent_names)
        marked |= set(filter(patterns.PERCENT.search, {name for group in self.groups for name in group[:2]}))
        for key, measure, note, index in self.groups:
            values, is_marked = self.values[index].ravel(), key in marked or measure in marked
            is_marked |= bool(has_signs and 2 * is_percent[index].sum() > np.isfinite(values).sum())
            yield RawSeries(key, measure, self.codes[index].ravel(), values, note, is_marked)


def extract_series(views: list[TableView], log: ParseLog) -> list[Series]:
    spec, tables = views[0].spec, defaultdict[str, dict[str, list[RawSeries]]](dict)
    for view in views:
        tables[view.spec.sheet][str(len(tables[view.spec.sheet]) + 1)] = list(view.list_series())
    sheets = {name: _merge_tables(numbered, "{key} (table {label})") for name, numbered in tables.items()}
    covers = [name for name, sheet in sheets.items() if not any(np.ptp(raw.codes) for raw in sheet)]
    for name in covers if len(covers) < len(sheets) else ():
        log.warnings.append(f"Skipped sheet {quote_text(name)}. It has no series of more than one period.")
        del sheets[name]
    raw_series = _merge_tables(sheets, "{label} / {key}")
    check_series_count(len({raw.key for raw in raw_series}))
    result = (aggregate_events if spec.count else align_series)(raw_series, spec, log)
    if spec.per:
        result = log.map_series(lambda series: resample_series(series, spec, log), result)
    if not result:
        raise LogcastError(log.errors[0] if log.errors else "The table has dates but no values.")
    return result


def _merge_tables(tables: dict[str, list[RawSeries]], key_format: str) -> list[RawSeries]:
    """Concatenate series of one name if all continue one another; otherwise add each table's label."""
    pieces, labeled = defaultdict(list), [(label, raw) for label, table in tables.items() for raw in table]
    for _, raw in labeled if len(tables) > 1 else ():
        pieces[raw.key.casefold(), raw.measure.casefold()].append(raw)
    if len(pieces) in (0, len(labeled)):
        return [raw for _, raw in labeled]
    if all(map(_are_consecutive, pieces.values())):
        return list(map(_concatenate, pieces.values()))
    return [raw._replace(key=key_format.format(key=raw.key, label=label)) for label, raw in labeled]


def _are_consecutive(pieces: list[RawSeries]) -> bool:
    """Whether each piece starts after another ends, at a similar frequency, as with a sheet for each year."""
    finer = [piece for piece in pieces if not Periods(piece.codes).all_span(12)]
    pieces = finer if len(finer) > 1 else pieces  # a summary by year becomes a series of its own
    observed = (arrays.get_sorted_unique(piece.observed_periods.days) for piece in pieces)
    spans = sorted(filter(len, observed), key=lambda days: days[0])
    lengths = [infer_frequency(days).days_per_period for days in spans if len(days) > 2] or [1]
    return max(lengths) < 2 * min(lengths) and all(first[-1] < second[0] for first, second in pairwise(spans))


def _concatenate(pieces: list[RawSeries]) -> RawSeries:
    codes, values = map(np.concatenate, zip(*((raw.codes, raw.values) for raw in pieces), strict=True))
    return pieces[0]._replace(codes=codes, values=values)
