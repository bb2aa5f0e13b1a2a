"""Describes a TableSpec and its result in sentences, and samples its first values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.series import Series
from .calendars import FREQUENCY_BY_MONTHS
from .extract import TableView
from .formats import DATE, MISSING
from .options import format_names, quote_text
from .periods import Periods


@dataclass(frozen=True)
class Sample:
    """One observation as it was read, beside its cells."""

    series: str
    date_cell: str
    date: str
    value_cell: str
    value: float


def sample_values(view: TableView) -> Iterator[Sample]:
    """Yield the first six observations of the table's first series."""
    spec, shape, (key, _, _, index) = view.spec, view.values.shape, view.groups[0]
    is_valid = ~np.isnan(view.values[index])
    axes = np.broadcast_arrays(*np.indices(shape, sparse=True))
    rows, columns = (axis[index][is_valid][:6] for axis in axes)
    positions = view.rows[rows], view.columns[columns] if spec.value_columns else columns
    times, parts = positions[:: -1 if spec.is_wide else 1]
    lines = [view.time_grid[times, column] for column in spec.dates.columns]
    lines += [] if spec.part_line is None else [view.time_grid[spec.part_line, parts]]
    value_cells = view.block[rows, columns].to_list() if spec.value_columns else [""] * len(rows)
    periods, values = Periods(view.codes[rows, columns]), view.values[rows, columns].tolist()
    for n, texts in enumerate(zip(*(line.to_list() for line in lines), strict=True)):
        date = FREQUENCY_BY_MONTHS[periods.months[n]].format_label(periods.dates[n])
        yield Sample(key, " ".join(texts).strip(), date, value_cells[n], values[n])


def describe_spec(view: TableView) -> Iterator[str]:
    spec, dates, names = view.spec, view.spec.dates, view.spec.column_names
    header = " and ".join(f"{spec.bounds[0] + row + 1:,}" for row in spec.header_rows)
    yield f"The column names are in row {header}." if header else "The table has no header."
    time = "across the header" if spec.is_wide else f"down {format_names([names[c] for c in dates.columns])}"
    verb = "averaged" if spec.aggregate == "mean" else "summed"
    sentences = {
        f"Time runs {time}.": True,
        f"The dates count from {dates.origin}, as the title or the sheet's name states.": dates.origin,
        f"Years of two digits end with {dates.last_year}.": dates.last_year,
        "The times are midnights written in another time zone, and are dated by those.": dates.shift_minutes,
        "A blank date repeats the one before it.": dates.is_filled_down,
        "The titles within the table name the series.": spec.sections,
        f"The series are named by {format_names([*{names[key.column]: 0 for key in spec.keys}])}.": spec.keys,
        f"Merged as variants of other keys: {format_names([*dict(spec.aliases)])}.": spec.aliases,
        f"The values are in {format_names([*dict.fromkeys(spec.value_names)])}.": spec.value_names,
        "Numbers have a decimal comma.": spec.decimal == "comma",
        "Each value holds until the next date.": spec.is_stepwise,
        f"Each row is one event, {verb if spec.value_columns else 'counted'} by {spec.count}.": spec.count,
        f"Values are {verb} within the {spec.per} of their date.": spec.per,
    }
    yield from filter(sentences.get, sentences)


def describe_skipped(view: TableView) -> Iterator[str]:
    """Yield a warning for each kind of row, column and cell that holds something but is not read."""
    spec, grid, rows = view.spec, view.grid, view.rows
    title_rows = rows[np.cumsum([0, *(count for count, _ in spec.sections)])[:-1]] - 1
    is_skipped = grid.kinds.max(axis=1) > MISSING
    is_skipped[rows] = is_skipped[title_rows] = is_skipped[list(spec.header_rows)] = False
    skipped = np.flatnonzero(is_skipped)
    parts = np.split(skipped, skipped.searchsorted(rows[[0, -1]]))
    for where, part in zip(("above", "within", "below"), parts, strict=True):
        for row in part[:1]:
            text = quote_text(" ".join(grid[row, np.flatnonzero(grid.kinds[row])[:6]].to_list()))
            others = f" and {len(part) - 1:,} more" if len(part) > 1 else ""
            yield f"Skipped row {spec.bounds[0] + row + 1:,} ({text}){others} {where} the table."
    used = {spec.part_line} if spec.is_wide else {*spec.dates.columns, spec.dates.frequency_column}
    used |= {*view.columns.tolist(), *spec.note_columns, *(key.column for key in spec.keys)}
    filled = np.flatnonzero(view.body.kinds.any(axis=0)).tolist()
    if not spec.count and (names := [spec.column_names[column] for column in filled if column not in used]):
        yield f"Skipped columns: {format_names(names)}."
    if (is_text := view.block.kinds >= DATE).any():
        example = quote_text(view.block[is_text].get_text(0))
        yield f"Skipped non-numeric cells among the values ({is_text.sum():,} in all), such as {example}."
    yield from (f"The value {code:g} is read as a missing value." for code in spec.missing_codes)


def describe_series(all_series: list[Series]) -> Iterator[str]:
    """Yield a sentence for each frequency: the number of series and their span."""
    for frequency in dict.fromkeys(series.frequency for series in all_series):
        group = [series for series in all_series if series.frequency is frequency]
        calendars = {id(series.dates): series.dates for series in group}.values()  # most are shared
        first, last = min(dates[0] for dates in calendars), max(dates[-1] for dates in calendars)
        measure_count = len({series.measure for series in group})
        yield (
            f"Found {len({series.key for series in group}):,} {frequency.adjective} series"
            f"{f' in {measure_count:,} measures' if measure_count > 1 else ''}, "
            f"from {frequency.format_label(first)} to {frequency.format_label(last)}."
        )


def describe_missing(all_series: list[Series]) -> Iterator[str]:
    if count := np.count_nonzero(np.isnan(np.concatenate([series.values for series in all_series]))):
        series = next(series for series in all_series if np.isnan(series.values).any())
        period = series.frequency.format_label(series.dates[np.isnan(series.values).argmax()])
        yield f"Some periods have no value ({count:,} in all), such as {period} in {quote_text(series.key)}."
