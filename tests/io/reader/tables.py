"""Generates small files for the reader, and converts its results to plain values."""

import io
import re
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import xlwt
from openpyxl import Workbook

from core.io.reader import ReadOptions, read

MONTH_NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def read_table(table, **options):
    """Read bytes, or text in which ` // ` ends a line."""
    content = table if isinstance(table, bytes) else table.replace(" // ", "\n").encode()
    return read(content, ReadOptions(**options))


def read_single_series(table, **options):
    (series,) = read_table(table, **options).series
    return series


def format_dated_table(dates, values=None):
    """Return a two-column table, whose values count from 1 unless given."""
    pairs = zip(dates, values or range(1, len(dates) + 1), strict=True)
    return "date,value\n" + "".join(f'"{date}","{value}"\n' for date, value in pairs)


def list_days(first, count, step=1):
    return [str(day) for day in np.datetime64(first) + np.arange(count) * np.timedelta64(step, "D")]


def list_values(series):
    return [None if np.isnan(value) else value for value in series.values.tolist()]


def get_observations(series):
    pairs = zip(series.dates.astype(str).tolist(), list_values(series), strict=True)
    return {date: value for date, value in pairs if value is not None}


def read_values_by_key(table, **options):
    return {series.key: list_values(series) for series in read_table(table, **options).series}


def write_xlsx(hidden=(), **sheets):
    """The same rows always give the same bytes, which seeded tests rely on."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return remove_timestamps(content)


def write_xls(hidden=(), **sheets):
    """As XLS. A sheet is its rows, or a dict from (row, column) to a cell."""
    book, plain, dated = xlwt.Workbook(), xlwt.XFStyle(), xlwt.easyxf(num_format_str="d-mmm-yy")
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        if not isinstance(cells, dict):
            cells = {(r, c): cell for r, row in enumerate(cells) for c, cell in enumerate(row)}
        for index, cell in cells.items():
            sheet.write(*index, cell, dated if isinstance(cell, date) else plain)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def remove_timestamps(saved):
    """A workbook holds the time of saving twice: in its properties, and on each part of its archive."""
    content = io.BytesIO()
    with ZipFile(saved) as parts, ZipFile(content, "w") as copy:
        for name in parts.namelist():
            part = parts.read(name)
            if name == "docProps/core.xml":
                part = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+", b"2020-01-01T00:00:00", part)
            copy.writestr(ZipInfo(name), part, ZIP_DEFLATED)
    return content.getvalue()
