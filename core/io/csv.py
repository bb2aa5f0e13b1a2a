"""Tables as CSV, for commands and downloads alike."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

Table = Mapping[str, np.ndarray | Sequence[Any]]  # column names are ours; users' text goes in cells

_FORMULA = r"^(\s*[=@\t\r]|\s*[+-].*[^0-9.])"  # what a spreadsheet would run; a signed number is harmless
_NEEDS_QUOTES = '[",\r\n]'


def format_csv(table: Table, header: bool = True) -> bytes:
    """Missing values are empty, numbers keep all their digits, and text is never a spreadsheet formula."""
    columns, quoting = [], "none"
    for values in table.values():
        column = pa.array(values, from_pandas=True)
        if pa.types.is_string(column.type):
            column = pc.replace_substring_regex(column, _FORMULA, r"'\1")
            if pc.any(pc.match_substring_regex(column, _NEEDS_QUOTES)).as_py():
                quoting = "needed"
        columns.append(column)
    buffer = io.BytesIO()
    if header:
        buffer.write(",".join(table).encode() + b"\n")
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
    pyarrow.csv.write_csv(pa.table(columns, names=list(table)), buffer, options)
    return buffer.getvalue()


def concatenate_tables(tables: Sequence[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def repeat_text(text: str, row_count: int) -> np.ndarray:
    return np.full(row_count, text, dtype=object)
