"""Tables as data. Pages, the HTML report, workbooks and slides lay out the same cells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.frequency import Frequency
from ..text.numbers import UNDEFINED, format_percent, format_probability


class Cell(NamedTuple):
    """`value` is for sorting and spreadsheets, so a percentage is a share. A plain string has none."""

    text: str
    value: float | np.datetime64 = np.nan
    url: str = ""


type Row = list[str | Cell]


class TextTable(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    text_columns: Sequence[int] = (0,)  # aligned left, and the others right


EMPTY_CELL = Cell(UNDEFINED)


def get_cell_text(cell: str | Cell) -> str:
    return cell if isinstance(cell, str) else cell.text


def build_percent_cell(percent: float | None, is_signed: bool = True) -> Cell:
    return EMPTY_CELL if percent is None else Cell(format_percent(percent, is_signed), percent / 100)


def build_probability_cell(probability: float | None) -> Cell:
    return EMPTY_CELL if probability is None else Cell(format_probability(probability), probability)


def build_date_cell(frequency: Frequency, date: np.datetime64) -> Cell:
    return Cell(frequency.format_label(date), date)


def join_interval(median: Cell, low: Cell, high: Cell) -> Cell:
    return Cell(f"{median.text} ({low.text} to {high.text})", median.value)
