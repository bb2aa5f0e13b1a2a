"""Array helpers. Data crosses to Arrow as buffers, because `pa.array` imports pandas."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...base.arrays import Bools, Ints

type Factors = tuple[Ints, Any]  # a code for each value, in order of first appearance; the distinct values


def to_arrow(values: NDArray[Any] | Sequence[str]) -> Any:
    if isinstance(values, np.ndarray):
        buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
        return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), values.size, buffers)
    encoded = [text.encode(errors="replace") for text in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def factorize(values: Any) -> Factors:
    encoded = pc.dictionary_encode(values if isinstance(values, pa.Array) else to_arrow(values))
    return np.from_dlpack(encoded.indices).astype(np.int64), encoded.dictionary


def combine_codes(columns: Sequence[Ints], row_count: int) -> Ints:
    """Return a code for each distinct combination of codes, in order of first appearance."""
    groups = columns[0] if columns else np.zeros(row_count, np.int64)
    for codes in columns[1:]:
        groups = factorize(groups * (int(codes.max()) + 1) + codes)[0]
    return groups


def factorize_runs(runs: Sequence[tuple[int, str]]) -> Factors:
    """Factorize a column that is given as pairs of a row count and a text."""
    codes, texts = factorize([text for _, text in runs])
    return codes.repeat([count for count, _ in runs]), texts


def join_texts(factors: Sequence[Factors], rows: Ints, separator: str = " / ") -> list[str]:
    """Return the non-empty texts of each of `rows`."""
    columns = [texts.take(to_arrow(codes[rows])).to_pylist() for codes, texts in factors]
    if len(columns) < 2:
        return columns[0] if columns else [""] * len(rows)
    return [separator.join(filter(None, texts)) for texts in zip(*columns, strict=True)]


def find_run_starts(values: NDArray[Any]) -> Bools:
    """Return the mask of the values that differ from the one before."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def get_first_indices(codes: Ints) -> Ints:
    """Return the index at which each code from `factorize` first appears."""
    return find_run_starts(np.maximum.accumulate(codes)).nonzero()[0]


def get_forward_fill_indices(is_present: Bools) -> Ints:
    """Return, for each index, the nearest one at or before it that is present, or 0."""
    return np.maximum.accumulate(np.where(is_present, np.arange(len(is_present)), 0))


def group_indices(codes: NDArray[Any]) -> list[Any]:
    """Return the indices of each distinct code, by ascending code; as slices if the codes are sorted."""
    counts = np.bincount(codes)
    groups = [slice(*span) for span in pairwise([0, *np.cumsum(counts[counts > 0]).tolist()])]
    if (codes[1:] >= codes[:-1]).all():
        return groups
    order = np.argsort(codes.astype(np.min_scalar_type(len(counts))), kind="stable")  # a radix sort
    return [order[group] for group in groups]


def get_sorted_unique(values: Any) -> Any:
    """As np.unique, which hashes and is several times slower on nearly sorted values."""
    if values.size > 2_000 and values.dtype.kind == "i" and 0 <= np.ptp(values) < 4 * values.size:
        is_present = np.zeros(np.ptp(values) + 1, bool)  # the dates of a panel recur within a short span
        is_present[values - values.min()] = True
        return np.flatnonzero(is_present) + values.min()
    ordered = values if (values[1:] >= values[:-1]).all() else np.sort(values)
    return ordered[find_run_starts(ordered)]


def count_true(mask: Bools, axis: int = 0) -> NDArray[np.int32]:
    """Sum a mask along `axis`, several times faster than `mask.sum`."""
    return np.asarray(mask.view(np.uint8).sum(axis, np.int32))
