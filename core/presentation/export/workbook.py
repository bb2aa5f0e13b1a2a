"""A report as an Excel workbook: a sheet for each table, and one of assumptions."""

import io
import math
import re
from functools import cache
from typing import Any

import numpy as np
import xlsxwriter

from ..charts.marks import GRAY, INARI_DEEP
from ..tables import Cell, get_cell_text
from .document import FIRST_OFFICE_DATE, Report, Section, clean_text

_HEADER_ROW = 3
_MAX_URL_LENGTH = 2000  # Excel's limit for a hyperlink is 2,079


class _WorkbookWriter:
    """Text goes through `write_string`, which never makes a formula or a hyperlink of it."""

    def __init__(self, buffer: io.BytesIO) -> None:
        font = {"font_name": "Arial", "font_size": 10}
        self.book = xlsxwriter.Workbook(buffer, {"in_memory": True, "default_format_properties": font})
        self.get_format = cache(lambda **properties: self.book.add_format({"valign": "top", **properties}))

    def add_table_sheet(self, section: Section) -> None:
        if section.table is None:
            return
        headings, rows, text_columns = section.table
        widths: list[float] = [
            min(70, 3 + max(14, *map(len, map(get_cell_text, column)))) for column in zip(*rows, strict=True)
        ]
        extra_width = max(0, 110 - sum(widths)) / len(widths)
        widths = [width + extra_width for width in widths]
        sheet = self._add_sheet(section.name, widths, section.finding, section.subtitle)
        # The indent separates a column of text from the numbers before it.
        alignments: list[dict[str, Any]] = [
            {"align": "left", "indent": min(index, 1)} if index in text_columns else {"align": "right"}
            for index in range(len(headings))
        ]
        for column, heading in enumerate(headings):
            style = self.get_format(
                bold=True, font_color="white", bg_color=INARI_DEEP, text_wrap=True, **alignments[column]
            )
            sheet.write_string(_HEADER_ROW, column, heading, style)
        sheet.set_row(_HEADER_ROW, 2 + 15 * max(map(_count_lines, headings, widths, strict=True)))
        for row, cells in enumerate(rows, _HEADER_ROW + 1):
            for column, cell in enumerate(cells):
                self._write_cell(sheet, row, column, cell, alignments[column])
        self._write_paragraph(sheet, _HEADER_ROW + len(rows) + 2, widths, section.footnote, font_color=GRAY)
        sheet.freeze_panes(_HEADER_ROW + 1, 0)
        sheet.repeat_rows(0, _HEADER_ROW)

    def add_assumptions_sheet(self, report: Report) -> None:
        widths = [16.0, 110.0]
        sheet = self._add_sheet("Assumptions", widths, report.title, report.subtitle)
        rows = [*report.assumptions, *[("Link", report.link)] * bool(report.link)]
        for row, (topic, text) in enumerate(rows, _HEADER_ROW):
            sheet.write_string(row, 0, topic, self.get_format(bold=True))
            sheet.write_string(row, 1, clean_text(text), self.get_format(text_wrap=True))
            sheet.set_row(row, 4 + 15 * _count_lines(text, widths[1]))
        if report.link.startswith("http") and len(report.link) <= _MAX_URL_LENGTH:
            style = self.get_format(text_wrap=True, underline=1, font_color=INARI_DEEP)
            sheet.write_url(_HEADER_ROW + len(rows), 1, report.link, style, "Open this view in Logcast")

    def _add_sheet(self, name: str, widths: list[float], title: str, subtitle: str) -> Any:
        sheet = self.book.add_worksheet(name)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        self._write_paragraph(sheet, 0, widths, title, 13, bold=True)
        self._write_paragraph(sheet, 1, widths, subtitle, font_color=GRAY)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def _write_paragraph(
        self, sheet: Any, row: int, widths: list[float], text: str, size: int = 10, **font: Any
    ) -> None:
        style = self.get_format(text_wrap=True, font_size=size, **font)
        sheet.merge_range(row, 0, row, len(widths) - 1, "", style)
        sheet.write_string(row, 0, clean_text(text), style)
        sheet.set_row(row, 3 + 1.35 * size * _count_lines(text, sum(widths) * 10 / size))

    def _write_cell(
        self, sheet: Any, row: int, column: int, cell: str | Cell, layout: dict[str, Any]
    ) -> None:
        number_format = "General" if isinstance(cell, str) else _get_number_format(cell)
        style = self.get_format(num_format=number_format, bottom=1, bottom_color="#e6e2df", **layout)
        value = cell if isinstance(cell, str) else cell.value
        if not isinstance(value, str | np.datetime64):
            sheet.write(row, column, value if math.isfinite(value) else None, style)
        elif isinstance(value, np.datetime64) and value >= FIRST_OFFICE_DATE:
            sheet.write_datetime(row, column, value.item(), style)
        else:
            sheet.write_string(row, column, clean_text(get_cell_text(cell)), style)


def write_report(report: Report) -> bytes:
    writer = _WorkbookWriter(buffer := io.BytesIO())
    with writer.book:
        writer.book.set_properties({"title": clean_text(report.title)})
        for section in (*report.sections, *report.appendix):
            writer.add_table_sheet(section)
        writer.add_assumptions_sheet(report)
    return buffer.getvalue()


def _get_number_format(cell: Cell) -> str:
    """Return the format under which Excel shows the cell's value as the pages do."""
    text = cell.text
    if isinstance(cell.value, np.datetime64):
        if match := re.fullmatch(r"\d+( [QH]\d)?", text):  # Excel has no code for quarters
            return "yyyy" + f'"{match[1]}"' * bool(match[1])
        return "d mmm yyyy" if text[0].isdigit() else "mmm yyyy"
    if text in ("over 99%", "under 1%"):  # a simulation cannot show certainty
        return '[>=0.995]"over 99%";[<0.005]"under 1%";0%'
    if re.search(r"\de", text):
        return "0.000E+00"
    decimals = "0" * len(match[1]) if (match := re.search(r"\.(\d+)", text)) else ""
    pattern = ("#,##0" if "," in text else "0") + f".{decimals}" * bool(decimals) + "%" * text.endswith("%")
    return f"+{pattern};-{pattern};{pattern}" if text.startswith("+") else pattern


def _count_lines(text: str, width: float) -> int:
    return min(25, max(1, math.ceil(len(text) / width)))
