"""The preview of an upload: its cells, and what was read from them."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from ...base.series import Series
from ...io.reader import ReadResult
from ..tables import TextTable
from ..text.context import shorten_name, shorten_text
from .markup import render_bullets, render_heading, render_paragraph, render_table

_MAX_SERIES = 8
_MAX_WARNINGS = 50


def render_file_cells(rows: Sequence[Sequence[str]]) -> Markup:
    if not rows:
        return Markup()
    headings = ["Row", *(f"Column {number}" for number in range(1, len(rows[0]) + 1))]
    body = [[str(number), *(shorten_text(cell, 40) for cell in row)] for number, row in enumerate(rows, 1)]
    return render_table(TextTable(headings, body, range(len(headings))))


def render_read_result(result: ReadResult) -> Markup:
    """Return the first values beside their cells, the series found, and the reader's notes and warnings."""
    samples = [
        (item.date_cell, item.date, item.value_cell, _format_value(item.value), shorten_name(item.series, 40))
        for item in result.samples
    ]
    headings = ["Date cell", "Read as", "Value cell", "Read as", "Series"]
    skipped = (result.errors + result.warnings)[:_MAX_WARNINGS]
    sections = {
        "First values": render_table(TextTable(headings, samples, (0, 1, 4))) if samples else "",
        "Series found": _render_series_table(result.series),
        "How it was read": render_bullets(result.notes),
        "Left out": render_bullets(skipped),
    }
    return Markup().join(render_heading(title, 3) + html for title, html in sections.items() if html)


def _render_series_table(all_series: Sequence[Series]) -> Markup:
    rows = [
        (
            shorten_name(series.name, 40),
            shorten_name(series.measure, 40),
            f"{np.isfinite(series.values).sum():,}",
            *map(series.frequency.format_label, series.dates[[0, -1]]),
            *map(_format_value, series.values[[0, -1]]),
        )
        for series in all_series[:_MAX_SERIES]
    ]
    headings = ["Series", "Measure", "Observations", "From", "To", "First value", "Last value"]
    hidden_count = len(all_series) - _MAX_SERIES
    footer = render_paragraph(f"And {hidden_count:,} more." * (hidden_count > 0), is_muted=True)
    return render_table(TextTable(headings, rows, (0, 1))) + footer


def _format_value(value: float) -> str:
    """Keep every digit and group none, so that a misread decimal mark shows."""
    return f"{value:.12g}"
