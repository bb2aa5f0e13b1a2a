"""A pandas Series or DataFrame as cells. Numbers stay typed."""

from typing import Any

import numpy as np
import pandas as pd

from ....base.errors import LogcastError
from ....base.limits import MAX_CELLS
from .. import column_patterns as patterns
from ..cells import Cells, Sheet
from ..options import ReadOptions, check_limit
from ..spec import DEFAULT_MEASURE


def load_frame(frame: Any, options: ReadOptions) -> tuple[Sheet, ReadOptions]:
    """Return the cells of `frame` with its index, and `options` completed by what its types state."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame(DEFAULT_MEASURE if frame.name is None else frame.name)
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise LogcastError(f"Expected a non-empty pandas Series or DataFrame, got {type(frame).__name__}.")
    check_limit(frame.size, MAX_CELLS, "cells", "The frame")
    names = (" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame)
    columns: list[tuple[str, Any]] = list(zip(names, (line for _, line in frame.items()), strict=True))
    has_dates = any(patterns.TIME.matches(name) or _is_temporal(line) for name, line in columns)
    for index in map(frame.index.get_level_values, reversed(range(frame.index.nlevels))):
        # An unnamed integer index numbers the rows, unless it can be the only time axis.
        if index.name is not None or index.dtype.kind not in "iu" or not (has_dates or index.min() < 1000):
            columns.insert(0, ("" if index.name is None else str(index.name), index))
    columns.sort(key=lambda column: ("unique_id", "ds", "y", column[0]).index(column[0]))
    texts, numbers = ["", *(name for name, _ in columns)], {}
    indices = np.zeros((len(frame) + 1, len(columns)), np.int32, order="F")
    indices[0] = np.arange(1, len(texts))
    for column, (_, line) in enumerate(columns):
        if line.dtype.kind in "biuf":
            numbers[column] = line.to_numpy(np.float64, na_value=np.nan)
            continue
        codes, distinct = pd.factorize(line)
        indices[1:, column] = np.where(codes < 0, 0, codes + len(texts))
        texts += map(str, distinct.to_timestamp() if isinstance(distinct, pd.PeriodIndex) else distinct)
    for rank, (column, values) in enumerate(numbers.items()):
        indices[1:, column] = np.isfinite(values) * (len(texts) + rank * len(frame) + np.arange(len(frame)))
    dated = [f"column {n}" for n, (name, line) in enumerate(columns, 1) if name == "ds" or _is_temporal(line)]
    options = options.with_defaults(header_row=1, sentinels="values", time_columns=dated[:1] or None)
    if columns[0][0] == "unique_id":
        options = options.with_defaults(key_columns="unique_id")
    elif _is_temporal(frame.index) and frame.index.is_unique and len(numbers) == frame.shape[1]:
        options = options.with_defaults(value_columns=[f"column {column + 1}" for column in numbers])
    return Sheet("", Cells.from_texts(texts, indices, np.concatenate([*numbers.values(), []]))), options


def _is_temporal(line: Any) -> bool:
    return line.dtype.kind == "M" or isinstance(line.dtype, pd.PeriodDtype)
