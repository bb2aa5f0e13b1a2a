"""A grid of cells, each of a known kind.

A million numbers and dates have a few dozen shapes, so each format is matched once for each shape and the
digits are converted in bulk.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from itertools import compress
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...base.arrays import Bools, Floats, Ints
from . import arrays
from .arrays import Factors, factorize, get_first_indices, to_arrow
from .formats import BLANK, NUMBER, classify_shape, match_number_formats
from .spec import KeySpec, Ranges, expand_ranges


def memoize[F: Callable[..., Any]](function: F) -> F:
    """Cache results in the first argument, so that inference and extraction share their work."""

    @wraps(function)
    def call_cached(owner: Any, *arguments: Any) -> Any:
        if (key := (function, *arguments)) not in owner.cache:
            owner.cache[key] = function(owner, *arguments)
        return owner.cache[key]

    return cast(F, call_cached)


def _gather(values: NDArray[Any], indices: NDArray[Any]) -> NDArray[Any]:
    """Return `values[indices]` in the memory order of `indices`, which keeps sums fast."""
    return values.take(indices.T).T if indices.strides[0] < indices.strides[-1] else values.take(indices)


class _Store:
    """The entries of one sheet: its texts (an Arrow array), followed by its typed numbers."""

    def __init__(self, texts: Any, numbers: Floats) -> None:
        _, offsets, data = texts.buffers()
        digits = np.frombuffer(data, np.uint8) - ord("0")
        digits *= (digits < 10).view(np.uint8)
        zeroed = pa.py_buffer(np.subtract(np.frombuffer(data, np.uint8), digits, out=digits))
        encoded = pc.dictionary_encode(pa.StringArray.from_buffers(len(texts), offsets, zeroed))
        trimmed = pc.utf8_trim_whitespace(encoded.dictionary)
        self.texts = texts if trimmed.equals(encoded.dictionary) else pc.utf8_trim_whitespace(texts)
        self.numbers, self.cache, self.shapes = numbers, dict[Any, Any](), [*trimmed.to_pylist(), "0"]
        self.shape_ids = np.full(len(texts) + len(numbers), len(trimmed), np.int32)
        self.shape_ids[: len(texts)] = np.from_dlpack(encoded.indices)
        self.shape_kinds = np.array(list(map(classify_shape, self.shapes)), np.uint8)

    @memoize
    def parse_numbers(self, mark: str) -> Floats:
        """Return each entry's value, or NaN. `mark` is the decimal mark of texts that do not show one."""
        formats = match_number_formats(list(compress(self.shapes, self.shape_kinds == NUMBER)))
        has_scales = any(form.scale > 1 and not form.is_weak_scale for form in formats.values())
        if mark == ",":
            values = self.parse_numbers(".").copy()
            remaining = {shape for shape, form in formats.items() if form.is_ambiguous}
        else:
            values, text_count = np.full(len(self.shape_ids), np.nan), len(self.texts)
            remaining = {shape for shape, form in formats.items() if not form.is_plain}
            is_plain = np.array([shape in formats and shape not in remaining for shape in self.shapes])
            is_plain = is_plain.take(self.shape_ids[:text_count])
            plain = self.texts.filter(pc.cast(to_arrow(is_plain.view(np.uint8)), pa.bool_()))
            values[:text_count][is_plain] = np.from_dlpack(pc.cast(plain, pa.float64()))
            values[text_count:] = self.numbers
        ids = self.shape_ids[: len(self.texts) if remaining else 0]
        cells = Cells(self, np.arange(len(ids), dtype=np.int32), ids, self.shape_kinds.take(ids))
        for shape, indices, digits in cells.group_by_shape(remaining.__contains__):
            form = formats[shape]
            decimal = mark if mark in form.marks else form.marks
            digits = digits if form.span == (0, len(shape)) else pc.utf8_slice_codeunits(digits, *form.span)
            for separator in sorted(form.separators, key=decimal.__eq__):
                digits = pc.replace_substring(digits, separator, "." if separator == decimal else "")
            with np.errstate(over="ignore"):
                factor = form.sign * (form.scale if has_scales or not form.is_weak_scale else 1)
                values[indices] = np.multiply(np.from_dlpack(pc.cast(digits, pa.float64())), factor)
        values[(values > 1e302) | (values < -1e302)] = np.nan  # missing-value codes, whose sums overflow
        return values


class Cells:
    """A view of a sheet's cells in one or two dimensions, indexed like an array."""

    def __init__(self, store: _Store, indices: NDArray[Any], ids: NDArray[Any], kinds: NDArray[Any]) -> None:
        self._store, self._indices, self._shape_ids, self.kinds = store, indices, ids, kinds
        self.cache = dict[Any, Any]()

    @classmethod
    def from_texts(cls, texts: Any, indices: Any = None, numbers: Any = ()) -> Cells:
        """Return the cells at `indices` into `texts` followed by `numbers`; by default, a line of texts."""
        store = _Store(to_arrow(texts) if isinstance(texts, list) else texts, np.asarray(numbers, np.float64))
        indices = np.arange(len(texts)) if indices is None else indices
        ids = _gather(store.shape_ids, indices)
        return cls(store, indices, ids, _gather(store.shape_kinds, ids))

    def __getitem__(self, index: Any) -> Cells:
        return Cells(self._store, self._indices[index], self._shape_ids[index], self.kinds[index])

    def __len__(self) -> int:
        return len(self._indices)

    @property
    def width(self) -> int:
        return int(self._indices.shape[1])

    @cached_property
    def transposed(self) -> Cells:
        return Cells(self._store, self._indices.T, self._shape_ids.T, self.kinds.T)

    @memoize
    def select(self, rows: Ranges, left: int = 0, right: int | None = None) -> Cells:
        return self[slice(*rows[0]) if len(rows) == 1 else expand_ranges(rows), left:right]

    @memoize
    def get_column(self, column: int) -> Cells:
        return self[:, column]

    def to_numbers(self, decimal: str = "point") -> Floats:
        mark = "." if decimal == "point" else ","
        return _gather(self._store.parse_numbers(mark) if self._indices.size else np.empty(0), self._indices)

    def to_arrow(self) -> Any:
        """Return the text of every cell, row by row."""
        indices, texts = self._indices.ravel(), self._store.texts
        if self._store.numbers.size and (is_typed := indices >= len(texts)).any():
            codes, numbers = factorize(self._store.numbers[indices[is_typed] - len(texts)])
            typed = to_arrow([repr(number).removesuffix(".0") for number in numbers.to_pylist()])
            texts = pa.concat_arrays([typed, texts.take(to_arrow(indices[~is_typed]))])
            indices = np.empty_like(indices)
            indices[is_typed], indices[~is_typed] = codes, np.arange(len(typed), len(texts))
        if indices.size and (indices[1:] - indices[:-1] == 1).all():
            return texts.slice(int(indices[0]), indices.size)
        return texts.take(to_arrow(indices))

    def to_list(self) -> list[str]:
        """Return the text of every cell, row by row, with runs of whitespace collapsed."""
        return [" ".join(text.split()) for text in self.to_arrow().to_pylist()]

    def get_text(self, *index: Any) -> str:
        return self[(*index, None)].to_list()[0]

    @memoize
    def factorize_key(self, key: KeySpec) -> Factors:
        line = self.get_column(key.column)
        if key.field is not None:
            return factorize([text.split(",")[key.field] for text in line.to_list()])
        line = line[arrays.get_forward_fill_indices(line.kinds != BLANK)] if key.is_filled_down else line
        return line.factorize_texts()

    def factorize_texts(self) -> Factors:
        if 2 * np.ptp(self._indices if len(self) else 0) >= len(self):
            return factorize(self.to_arrow())
        codes = factorize(self._indices)[0]  # the cells share a few entries
        merged, texts = factorize(self[get_first_indices(codes)].to_arrow())
        return codes if len(texts) == len(merged) else merged[codes], texts

    @memoize
    def deduplicate(self, prefix_length: int = 0) -> tuple[Cells, Ints]:
        """Return one cell for each distinct text (or shape and prefix), and each cell's index among those."""
        if prefix_length:
            codes = factorize(pc.binary_slice(self.to_arrow().view(pa.binary()), 0, prefix_length))[0]
            codes = factorize(codes * len(self._store.shapes) + self._shape_ids)[0]
        else:
            codes = self.factorize_texts()[0]
        return self[get_first_indices(codes)], codes

    @cached_property
    def _shapes(self) -> dict[int, str]:
        ids = self._shape_ids.ravel("K")
        counts = np.bincount(ids[arrays.find_run_starts(ids)])  # shapes come in long runs
        return {index: self._store.shapes[index] for index in counts.nonzero()[0].tolist()}

    def get_shapes(self, kind: int) -> list[str]:
        return [shape for index, shape in self._shapes.items() if self._store.shape_kinds[index] == kind]

    def match_shapes(self, predicate: Callable[[str], object]) -> Bools:
        """Return the mask of the cells whose shape satisfies `predicate`."""
        is_match = np.zeros(len(self._store.shapes), bool)
        is_match[[index for index, shape in self._shapes.items() if predicate(shape)]] = True
        return is_match.take(self._shape_ids) if is_match.any() else np.zeros_like(self._indices, bool)

    def group_by_shape(self, predicate: Callable[[str], object]) -> Iterator[tuple[str, Ints, Any]]:
        """Yield each shape in a line that satisfies `predicate`, with its cells' indices and texts."""
        indices = np.flatnonzero(self.match_shapes(predicate))
        for group in map(indices.__getitem__, arrays.group_indices(self._shape_ids[indices])):
            yield self._store.shapes[self._shape_ids[group[0]]], group, self[group].to_arrow()


class Sheet(NamedTuple):
    name: str  # empty unless it is a workbook's
    cells: Cells
    delimiter: str = ""
    row_lengths: Ints | None = None  # the number of cells in each row of delimited text
