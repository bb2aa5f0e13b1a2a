"""Infers which columns and section titles name the series."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from ....base.arrays import Ints
from ....base.limits import MAX_SERIES
from .. import arrays
from .. import column_patterns as patterns
from ..arrays import Factors, combine_codes, factorize, join_texts
from ..cells import Cells
from ..formats import BLANK, NUMBER
from ..options import check_series_count
from ..spec import KeySpec

_MAX_KEYS = 50  # candidates; pruning takes time quadratic in their number


class Label:
    """A column of `body`, read as text."""

    def __init__(self, name: str, body: Cells, spec: KeySpec, is_numeric: bool = False) -> None:
        self.name, self.body, self.spec, self.is_numeric = name, body, spec, is_numeric
        self.codes, self.texts = body.factorize_key(spec)
        self.size, self.has_blanks = len(self.texts), not body.kinds[:, spec.column].all()
        self.is_id, self.is_key = patterns.SERIES.matches(name), patterns.KEY.matches(name)
        self.is_remark = patterns.NOTE.matches(name) or patterns.FLAG.matches(name)
        self.is_unit, self.is_code = patterns.UNIT.matches(name), patterns.CODE.matches(name)
        drawbacks = self.is_remark, is_numeric, self.is_unit, self.is_code
        # Of two equivalent columns, the one with the higher rank is dropped.
        self.rank = (not self.is_id, *drawbacks, not (is_numeric and self.is_key))

    def fill_down(self) -> Label:
        """In a pivot table, a blank repeats the text above it. A remark applies to its own row only."""
        spec = replace(self.spec, is_filled_down=self.has_blanks and not self.is_remark)
        return Label(self.name, self.body, spec, self.is_numeric)


@dataclass(frozen=True, eq=False)
class Grouping:
    """The `rows` of a grid, grouped by their keys and section titles."""

    rows: Ints
    period_codes: Ints  # one for each row
    keys: Sequence[Label] = ()
    sections: tuple[tuple[int, str], ...] = ()

    @cached_property
    def factors(self) -> list[Factors]:
        sections = [arrays.factorize_runs(self.sections)] if self.sections else []
        return sections + [(key.codes, key.texts) for key in self.keys]

    @cached_property
    def groups(self) -> Ints:
        return combine_codes([codes for codes, _ in self.factors], len(self.rows))

    @cached_property
    def first_rows(self) -> Ints:
        return arrays.get_first_indices(self.groups)

    @cached_property
    def duplicate_count(self) -> int:
        return self.count_duplicates(self.groups)

    def count_duplicates(self, groups: Ints) -> int:
        """Return the number of rows whose period already has a row in their group."""
        return len(groups) - len(arrays.get_sorted_unique((groups << 26) + self.period_codes))

    def is_constant(self, values: Any) -> bool:
        """Whether `values`, one for each row, never change within a group."""
        return bool(np.array_equal(values[self.first_rows][self.groups], values, equal_nan=True))

    def build_spec_fields(self, labels: list[Label], measure_count: int) -> dict[str, Any]:
        """Return the fields of TableSpec that concern keys. `labels` may hold the publisher's notes."""
        check_series_count(*(len(self.first_rows), measure_count) if self.factors else (measure_count,))
        keys, notes = tuple(key.spec for key in self.keys), []
        for label in labels:
            is_note = patterns.NOTE.matches(label.name) or label.texts[0].as_py().startswith("* ")
            if is_note and label.spec not in keys and self.is_constant(label.codes):
                notes.append(label.spec.column)
        aliases = self._find_aliases()
        return {"keys": keys, "sections": self.sections, "aliases": aliases, "note_columns": tuple(notes)}

    def _find_aliases(self) -> tuple[tuple[str, str], ...]:
        """Map `ca` or `CA.` to `CA`, if they only fill periods that `CA` lacks."""
        names = join_texts(self.factors, self.first_rows)
        folded = (unicodedata.normalize("NFKC", name + " ").casefold().replace(". ", " ") for name in names)
        codes, distinct = factorize([" ".join(name.split()) for name in folded])
        if len(distinct) == len(names) or self.count_duplicates(codes[self.groups]) > self.duplicate_count:
            return ()
        usual = {codes[group]: names[group] for group in np.argsort(np.bincount(self.groups), kind="stable")}
        pairs = zip(names, map(usual.__getitem__, codes), strict=True)
        return tuple((name, usual_name) for name, usual_name in pairs if name != usual_name)


def infer_grouping(
    grid: Cells, ungrouped: Grouping, labels: list[Label], code_sets: Iterable[list[Label]]
) -> Grouping:
    """Group by the text `labels`. If many duplicates remain, add section titles or one of `code_sets`."""
    row_count, period_count = len(ungrouped.rows), len(ungrouped.rows) - ungrouped.duplicate_count
    max_size = row_count if period_count == 1 else max(0.7 * row_count, 1)
    grouping = _prune_keys(ungrouped, [label for label in labels if label.size <= max_size or label.is_id])
    if grouping.duplicate_count or (period_count > 1 and any(key.has_blanks for key in grouping.keys)):
        filled = _prune_keys(ungrouped, [key for key in map(Label.fill_down, labels) if key.size <= max_size])
        is_different = len(filled.first_rows) != len(grouping.first_rows)
        if is_different and filled.duplicate_count <= grouping.duplicate_count:
            grouping = filled
    if grouping.duplicate_count <= (row_count // 5 if period_count > 1 else 0):
        return grouping
    if sectioned := _add_sections(grid, grouping):
        return sectioned
    for codes in code_sets:
        coded = _prune_keys(ungrouped, [*grouping.keys, *codes])
        is_dense = 2 * row_count >= len(coded.first_rows) * period_count
        if period_count == 1 or (is_dense and coded.duplicate_count <= row_count // 100):
            return coded
    return grouping


def _prune_keys(ungrouped: Grouping, labels: list[Label]) -> Grouping:
    """Start from every label that varies, and drop each one that is not needed to separate the series."""
    full = replace(ungrouped, keys=[label for label in labels if label.size > 1][:_MAX_KEYS])
    kept, row_count, sizes = list(full.keys), len(full.rows), np.bincount(full.groups)
    groups, duplicate_count = np.arange(len(sizes)), full.duplicate_count
    for label in sorted(kept, key=lambda label: label.rank)[::-1]:
        others = [other for other in kept if other is not label]
        merged = combine_codes([factorize(other.codes[full.first_rows])[0] for other in others], len(sizes))
        if merged.max() < groups.max():
            if label.is_id or (label.is_key and 4 * groups.max() < row_count):
                continue
            # A key's series cover the same periods, whereas a flag only splits one series into pieces.
            count = full.count_duplicates(merged[full.groups]) if others else ungrouped.duplicate_count
            largest = np.zeros(merged.max() + 1)
            np.maximum.at(largest, merged, np.bincount(groups, sizes)[groups])
            if count - duplicate_count >= (row_count - largest.sum()) / (2 if label.is_remark else 10):
                continue
            duplicate_count = count
        kept, groups = others, merged
    if kept:
        return full if len(kept) == len(full.keys) else replace(ungrouped, keys=kept)
    # A constant column may name the only series, but a single letter is a flag.
    names = [label for label in labels if label.size == 1 and not (label.is_remark or label.is_unit)]
    names = [label for label in names if len(label.texts[0].as_py()) > (0 if label.is_key else 1)]
    names = [label for label in names if label.is_code or not label.is_numeric]
    return replace(ungrouped, keys=sorted(names, key=lambda label: (not label.is_key, label.rank))[:1])


def _add_sections(grid: Cells, grouping: Grouping) -> Grouping | None:
    """Use titles within the table, such as `North` and `South`, if the same periods recur under each."""
    is_filled, rows = grid.kinds != BLANK, grouping.rows
    is_single = arrays.count_true(is_filled, 1) == 1
    has_values = (grid.kinds == NUMBER).any(axis=1) & bool(np.ptp(grouping.period_codes))
    separators = np.setdiff1d(np.flatnonzero(is_filled.any(axis=1) & ~has_values), rows)
    ends, starts = np.unique(separators.searchsorted(rows), return_index=True)
    if not 1 < len(ends) <= MAX_SERIES:
        return None
    blocks = [separators[start:end][-4:] for start, end in pairwise([0, *ends])]
    # Where every block has a header of its own, its first cell may be the title.
    if any(is_single[block].all() for block in blocks):
        blocks = [block[is_single[block]] for block in blocks]
    firsts = (grid[block, is_filled[block].argmax(axis=1)] for block in blocks)
    texts = [[text.rstrip(":") for text in cells[cells.kinds != NUMBER].to_list()] for cells in firsts]
    ignored = set.intersection(*map(set, texts)) | set(filter(patterns.PAGE.matches, chain(*texts)))
    titles = [[text for text in lines if text not in ignored] for lines in texts]
    titles[0] = titles[0][-max(1, *map(len, titles[1:])) :]  # the whole table's titles precede the first
    if not titles[0]:
        return None
    lengths = np.diff(starts[list(map(bool, titles))], append=len(rows)).tolist()
    sections = tuple(zip(lengths, map(" ".join, filter(None, titles)), strict=True))
    sectioned = replace(grouping, keys=[key for key in grouping.keys if key.size > 1], sections=sections)
    pairs, codes = factorize((grouping.groups << 26) + grouping.period_codes)[0], sectioned.factors[0][0]
    shared_counts, sizes = np.bincount(codes, np.bincount(pairs)[pairs] > 1), np.bincount(codes)
    # An item without values resembles a title, but over the single row that remains of its section.
    is_parallel = (2 * shared_counts >= sizes).all() and (sizes.min() > 1 or sizes.max() == 1)
    return sectioned if is_parallel and not sectioned.duplicate_count else None
