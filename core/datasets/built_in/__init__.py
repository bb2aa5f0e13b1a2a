"""Built-in files. They bypass the reader, so they open quickly and their numbers never change.

docs/data.md gives the origin and terms of each.
"""

from itertools import groupby
from pathlib import Path

import numpy as np

from ...base.frequency import Frequency, parse_period
from ...base.series import Series

DIRECTORY = Path(__file__).parent


def load_quarterly_indexes(name: str) -> tuple[Series, ...]:
    """Load a tab-separated FHFA file: area, year, quarter, two indexes and an optional warning."""
    header, *rows = (
        line.split("\t") for line in (DIRECTORY / name).read_text("utf-8").splitlines() if line.strip()
    )
    series = []
    for key, group in groupby(rows, lambda row: row[0]):
        _, years, quarters, *columns = zip(*group, strict=True)
        start = parse_period(f"{years[0]}Q{quarters[0]}")[0]
        dates = Frequency.QUARTERLY.shift(start, np.arange(len(years)))
        note = columns[2][-1].strip() if len(columns) > 2 else ""
        for measure, column in zip(header[3:5], columns, strict=False):
            series.append(
                Series(key, measure, Frequency.QUARTERLY, dates, np.array(column, float), note=note)
            )
    return tuple(series)


def load_columns(name: str, frequency: Frequency) -> tuple[Series, ...]:
    """Load a CSV file of consecutive periods, as one series per value column, keyed by the column name."""
    lines = (DIRECTORY / name).read_text("utf-8").splitlines()
    (_, first_period, *_), *columns = zip(*(line.split(",") for line in lines), strict=True)
    dates = frequency.shift(parse_period(first_period)[0], np.arange(len(lines) - 1))
    return tuple(
        Series(
            key, "value", frequency, dates, np.array([cell or "nan" for cell in cells], float)
        ).slice_dates(None, None)
        for key, *cells in columns
    )
