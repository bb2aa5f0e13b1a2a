"""Names a table's columns from the rows above its values."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ....base.arrays import Bools
from ....base.errors import LogcastError
from .. import column_patterns as patterns
from ..cells import Cells
from ..formats import DATE
from ..options import format_names, quote_text

MAX_HEADER_ROWS = 15


def find_header_block(grid: Cells, first_row: int, is_numeric: Bools, header_row: int | None) -> list[int]:
    """Return the contiguous rows above `first_row` with text over the numbers, and any `Title` row."""
    if header_row is not None:
        return [header_row - 1][:header_row]
    block, is_closed = list[int](), False
    for row in reversed(range(max(first_row - MAX_HEADER_ROWS, 0), first_row)):
        if not grid.kinds[row, is_numeric if is_numeric.any() else slice(None)].any():
            is_closed = bool(block)
        elif not is_closed or patterns.TITLE.matches(grid.get_text(row, 0)):
            block.insert(0, row)
    return block


def join_header(
    grid: Cells, block: list[int], time_column: int, is_numeric: Bools
) -> tuple[list[str], list[int]]:
    """Return each column's title, and the rows of `block` that make up the titles."""
    if not block:
        return [""] * grid.width, []
    texts, columns = {row: grid[row].to_list() for row in block}, np.flatnonzero(is_numeric).tolist()

    def rank_row(row: int) -> tuple[bool, ...]:
        titles, first = [texts[row][column] for column in columns], texts[row][0]
        is_data = bool(columns) and bool((grid.kinds[row, is_numeric] <= DATE).all())
        # Metadata such as `Release date` also starts with a word for time.
        is_time = patterns.TIME.matches(texts[row][time_column]) and not (is_data and len(set(titles)) == 1)
        is_full = not columns or (all(titles[1:]) and any(titles))
        return is_full, is_time, patterns.TITLE.matches(first), not re.search("^#|:$", first), not is_data

    main = max(block, key=rank_row)
    titles, used = texts[main], [main]
    stacked_rows = _find_stacked_rows(texts, main, time_column, columns)
    for row in sorted(set(block) - {main}, key=lambda row: (row > main, abs(row - main))):
        counts, joined, group = Counter(titles[column] for column in columns), list(titles), ""
        for column in columns:
            # A group's name covers the repeated titles to its right, as a merged cell does.
            group = texts[row][column] or (group if is_numeric[column - 1] else "")
            words = [group if counts[titles[column]] > 1 else texts[row][column], titles[column]]
            joined[column] = " ".join(filter(None, words if row < main else words[::-1]))
        if row in stacked_rows or len({joined[column] for column in columns}) > len(counts):
            titles, used = joined, [*used, row]
    lowest = zip(titles, texts[block[-1]], is_numeric, strict=True)
    return [title or ("" if is_value else text) for title, text, is_value in lowest], sorted(used)


def _find_stacked_rows(texts: dict[int, list[str]], main: int, time: int, columns: list[int]) -> list[int]:
    """Return the rows around `main` over which titles are stacked, a word or two to a row."""
    rows = []
    # Below the main row, only capitalized words are parts of titles: units such as kg and USD are not.
    for step, pattern in ((-1, r"(\D.{0,23})?"), (1, "([A-Z][a-z]+ ?){0,2}")):
        row = main + step
        words = [texts[row][column] for column in columns] if row in texts else []
        # Among blanks, a phrase or a single text at the left is the table's title.
        is_title = not all(words) and (not any(words[1:]) or any(text.count(" ") > 1 for text in words))
        while len(set(words)) > 1 and not is_title and row in texts:
            is_corner_free = texts[row][time].lower() in ("", "ending", "beginning", "starting")
            if not (is_corner_free and all(re.fullmatch(pattern, texts[row][column]) for column in columns)):
                break
            rows.append(row)
            row += step
    return rows


def make_names_unique(titles: list[str]) -> list[str]:
    counts = Counter(titles)
    numbered = (f"{title} (column {n})" if title else f"column {n}" for n, title in enumerate(titles, 1))
    pairs = zip(titles, numbered, strict=True)
    return [title if title and counts[title] == 1 else name for title, name in pairs]


def find_columns(requested: Sequence[str] | None, names: Sequence[str]) -> list[int]:
    """Return the indices of the columns that are `requested` by name or as `column 3`."""
    indices = {name.casefold(): column for column, name in reversed(list(enumerate(names)))}
    columns = []
    for name in requested or ():
        numbered = re.fullmatch(r"(?:column )?([0-9]{1,6})", name.strip().lower())
        default = int(numbered[1]) - 1 if numbered else -1
        columns.append(indices.get(" ".join(name.split()).casefold(), default))
        if not 0 <= columns[-1] < len(names):
            raise LogcastError(f"There is no column {quote_text(name)}; the table has {format_names(names)}.")
    return list(dict.fromkeys(columns))
