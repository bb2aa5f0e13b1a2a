"""TableSpec: plain data that says how to read one table. Indices are zero-based and relative to `bounds`."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ...base.arrays import Ints

DEFAULT_MEASURE = "value"

type Ranges = tuple[tuple[int, int], ...]  # half-open
type Bounds = tuple[int, int, int, int]  # top, bottom, left, right; half-open


@dataclass(frozen=True)
class DateSpec:
    """The location and format of the dates. In a wide table the columns are those of its transpose."""

    column: int
    format: str = "text"  # or `yyyy-yy`, `offset`, `stated year`, or a numeric format of dates.py
    unit: str = ""  # of a number beside the year, or of an offset: day, week, four-week, month, quarter, half
    part_column: int | None = None  # holds the part of the year
    day_column: int | None = None  # holds the day of the month
    frequency_column: int | None = None  # states `unit` row by row
    order: str = ""  # of the fields in 01/02/03
    last_year: int = 0  # two-digit years lie in the century that ends with it
    origin: str = ""  # the ISO date of offset 0, or the stated year
    shift_minutes: int = 0  # added to each time of day before it is dropped
    is_embedded: bool = False  # the dates are parts of names, as in POP2020
    is_filled_down: bool = False  # blank cells repeat the date above

    @property
    def columns(self) -> list[int]:
        columns = dict.fromkeys([self.column, self.part_column, self.day_column])
        return [column for column in columns if column is not None]


@dataclass(frozen=True)
class KeySpec:
    """A column whose text is part of the series key."""

    column: int
    field: int | None = None  # selects one of the comma-separated fields in each cell
    is_filled_down: bool = False


@dataclass(frozen=True)
class TableSpec:
    """Each value cell has a key from its row, a name from its column, and a date from either or both.

    With keys, the names are measures; without, they are the keys.
    """

    sheet: str
    bounds: Bounds
    dates: DateSpec
    header_rows: tuple[int, ...]
    column_names: tuple[str, ...]
    rows: Ranges
    value_columns: Ranges  # empty where rows are counted
    value_names: tuple[str, ...] = ()  # one for each value column; empty if all are DEFAULT_MEASURE
    is_wide: bool = False  # the dates run across the columns
    part_line: int | None = None  # the header row (if wide, the column) of months that crosses the years
    keys: tuple[KeySpec, ...] = ()
    sections: tuple[tuple[int, str], ...] = ()  # each one's row count and title, which leads the key
    aliases: tuple[tuple[str, str], ...] = ()  # a variant of a key, and its usual form
    note_columns: tuple[int, ...] = ()
    percent_names: tuple[str, ...] = ()  # value names that the header marks as percentages
    decimal: str = "point"
    missing_codes: tuple[float, ...] = ()
    is_stepwise: bool = False  # each value holds until the next date
    has_readings: bool = False  # the events are an instrument's readings, equally many each day
    count: str | None = None  # this and the next two as in ReadOptions
    per: str | None = None
    aggregate: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> TableSpec:
        """Invert `to_dict`, also after a round trip through JSON."""
        plain = {name: _convert_lists(value) for name, value in fields.items()}
        plain.update(dates=DateSpec(**fields["dates"]), keys=tuple(KeySpec(**key) for key in fields["keys"]))
        return cls(**plain)


def _convert_lists(value: Any) -> Any:
    return tuple(map(_convert_lists, value)) if isinstance(value, list) else value


def compress_ranges(indices: Ints | list[int]) -> Ranges:
    array = np.asarray(indices, np.int64)
    breaks = (array[1:] - array[:-1] != 1).nonzero()[0]
    starts, ends = [*array[:1], *array[breaks + 1]], [*array[breaks], *array[-1:]]
    return tuple((int(start), int(end) + 1) for start, end in zip(starts, ends, strict=True))


def expand_ranges(ranges: Ranges) -> Ints:
    return np.concatenate([np.arange(*bounds) for bounds in ranges or [(0, 0)]])
