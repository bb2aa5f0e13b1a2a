"""The reader's entry points, which run its three stages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

from ...base.errors import LogcastError
from ...base.limits import MAX_FILE_BYTES
from ...base.series import Series
from .cells import Sheet
from .describe import (
    Sample,
    describe_missing,
    describe_series,
    describe_skipped,
    describe_spec,
    sample_values,
)
from .extract import TableView, extract_series
from .extract.alignment import ParseLog
from .infer import infer_spec
from .options import ReadOptions, format_names, quote_text
from .spec import TableSpec

_DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Preview:
    sheets: tuple[str, ...]  # empty for a text file
    rows: tuple[tuple[str, ...], ...]  # the top left cells as they are written


@dataclass(frozen=True, eq=False)
class ReadResult(Preview):
    series: tuple[Series, ...]  # measure by measure, each in the file's order
    specs: tuple[TableSpec, ...]
    notes: tuple[str, ...]  # how the file was interpreted
    warnings: tuple[str, ...]  # what was skipped
    errors: tuple[str, ...]  # one for each series that could not be built
    samples: tuple[Sample, ...]
    columns: tuple[str, ...]  # as the options name them
    options: ReadOptions  # the user's, completed by those that were inferred


def load_grid(content: bytes, sheet_name: str | None = None) -> tuple[list[Sheet], tuple[str, ...]]:
    """Stage 1: return the sheet `sheet_name` or else all visible ones, and a workbook's sheet names."""
    if len(content) > MAX_FILE_BYTES:
        raise LogcastError(f"The file is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
    # Each loader imports libraries that the others do not need.
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from .load.workbook import load_workbook

        return load_workbook(content, sheet_name)
    from .load.delimited import load_delimited

    return [load_delimited(content)], ()


def read(content: bytes, options: ReadOptions = _DEFAULTS, specs: Sequence[TableSpec] = ()) -> ReadResult:
    """Read delimited text or a workbook. The `specs` of an earlier result for `content` replace inference.

    Raises AmbiguousInputError where several interpretations fit, and LogcastError where none does.
    """
    return _read_sheets(*load_grid(content, options.sheet), options, specs)


def read_path(path: Path, options: ReadOptions = _DEFAULTS) -> ReadResult:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise LogcastError(f"Cannot open file '{path}': {error.strerror}.") from error
    return read(content, options)


def read_frame(frame: Any, options: ReadOptions | None = None) -> ReadResult:
    """Read a pandas Series, a DataFrame with dates in its index or a column, or unique_id, ds and y."""
    from .load.frame import load_frame

    sheet, options = load_frame(frame, options or _DEFAULTS)
    return _read_sheets([sheet], (), options, ())


def preview(content: bytes, sheet: str | None = None) -> Preview:
    """Return what an import form can show of a file that `read` rejects."""
    sheets, names = load_grid(content, sheet)
    return Preview(names, _get_preview_rows(sheets[0]))


def _get_preview_rows(sheet: Sheet) -> tuple[tuple[str, ...], ...]:
    return tuple(batched(sheet.cells[:20, :30].to_list(), min(sheet.cells.width, 30), strict=True))


def _read_sheets(
    sheets: list[Sheet], names: tuple[str, ...], options: ReadOptions, specs: Sequence[TableSpec]
) -> ReadResult:
    by_name, log = {sheet.name: sheet for sheet in sheets}, ParseLog([], [])
    specs = specs or infer_spec(sheets, options, log.warnings)
    views = [TableView(by_name[spec.sheet].cells, spec) for spec in specs]
    used = list(dict.fromkeys(spec.sheet for spec in specs))
    notes = [f"The file is a workbook, with series in {format_names(used)}."] if names else []
    if options.sheet is None and (hidden := [name for name in names if name not in by_name]):
        log.warnings.append(f"Skipped hidden sheets: {format_names(hidden)}.")
    for view in views:
        prefix = f"Sheet {quote_text(view.spec.sheet)}: " if used[1:] else ""
        notes += describe_spec(view) if view in views[:3] else ()
        log.warnings.extend(prefix + warning for warning in describe_skipped(view))
    series, samples = extract_series(views, log), tuple(sample_values(views[0]))
    notes += [f"{quote_text(sample.date_cell)} is read as {sample.date}." for sample in samples[:1]]
    return ReadResult(
        sheets=names,
        rows=_get_preview_rows(by_name[used[0]]),
        series=tuple(series),
        specs=tuple(specs),
        notes=tuple(dict.fromkeys([*notes, *describe_series(series)])),
        warnings=tuple(dict.fromkeys([*log.warnings, *describe_missing(series)])),
        errors=tuple(log.errors),
        samples=samples,
        columns=tuple(dict.fromkeys(name for spec in specs for name in spec.column_names)),
        options=options if views[1:] else _complete_options(options, views[0]),
    )


def _complete_options(options: ReadOptions, view: TableView) -> ReadOptions:
    """Add the inferred choices that, stated as options, select the same interpretation."""
    spec, get_name = view.spec, view.spec.column_names.__getitem__
    inferred: dict[str, Any] = {"sheet": spec.sheet or None, "dates": spec.dates.order or None}
    if len(spec.header_rows) < 2 and not spec.dates.origin:
        inferred["header_row"] = sum(row + 1 for row in spec.header_rows)
        if not spec.is_wide:
            inferred["time_columns"] = list(map(get_name, spec.dates.columns))
            inferred["value_columns"] = list(map(get_name, view.columns)) or None
        if not spec.sections and not any(key.is_filled_down or key.field is not None for key in spec.keys):
            inferred["key_columns"] = [get_name(key.column) for key in spec.keys]
    return options.with_defaults(decimal=spec.decimal, **inferred)
