"""Parses dates as a DateSpec describes them."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np
import pyarrow.compute as pc

from ...base.arrays import Floats, Ints
from .arrays import get_forward_fill_indices
from .cells import Cells, memoize
from .formats import BLANK, DATE, NUMBER, NUMBERED_PART, PART, classify_shape, match_date_format
from .periods import UNIT_MONTHS, Periods
from .spec import DateSpec

_SERIAL_OF_EPOCH = 25569
_LONG_YEAR = 2020  # has 53 ISO weeks, so every part of a year is valid in it
_MONTHS_BY_INITIAL = {"m": 1, "q": 3, "s": 6, "h": 6, "a": 12, "y": 12}  # of a frequency's name
_YEAR_AND_PART_FORMATS: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {
    "yyyyp": lambda number: np.divmod(number // 1, 10),
    "yyyypp": lambda number: np.divmod(number // 1, 100),
    "yyyy.p": lambda number: np.divmod(np.round(number * 10), 10),
    "yyyy.pp": lambda number: np.divmod(np.round(number * 100), 100),
    "pp.yyyy": lambda number: np.divmod(np.round(number * 10_000), 10_000)[::-1],
}


@memoize
def parse_dates(grid: Cells, spec: DateSpec) -> Periods:
    """Return a period for each row of `grid`."""
    line = get_date_line(grid, spec.column, spec.is_embedded)
    if spec.format == "stated year":
        periods = Periods.from_fields(np.full(len(grid), int(spec.origin)), months=12)
    else:
        cells, codes = line.deduplicate() if spec.shift_minutes else deduplicate_dates(line)
        periods = (_parse_text if spec.format in ("text", "yyyy-yy") else _parse_numeric)(cells, spec)
        if spec.shift_minutes:
            days = periods.days + (parse_minutes(cells, spec) + spec.shift_minutes) // 1440
            periods = Periods.from_days(days, periods.is_valid)
        periods = periods[codes]
        if spec.format == "text" and (cells.kinds == PART).any():  # these are in the year last named above
            years = periods.years[get_forward_fill_indices(periods.is_valid)]
            periods = periods.fill_from(parse_parts(line, years))
    if spec.part_column is not None:
        years = periods.years[get_forward_fill_indices(periods.is_valid | (line.kinds != BLANK))]
        parts = grid.get_column(spec.part_column)
        if not spec.unit:
            periods = parse_parts(parts, years)
        elif spec.frequency_column is None:
            periods = Periods.from_unit(years, parse_integers(parts), spec.unit)
        else:
            cells, codes = grid.get_column(spec.frequency_column).deduplicate()
            initials, default = (text[:1].lower() for text in cells.to_list()), UNIT_MONTHS[spec.unit]
            months = np.take([_MONTHS_BY_INITIAL.get(initial, default) for initial in initials], codes)
            periods = Periods.from_parts(years, parse_integers(parts), months)
    if spec.day_column is not None:
        days = parse_integers(grid[:, spec.day_column])
        periods = Periods.from_fields(periods.years, periods.month_numbers, days)
    if spec.is_filled_down:
        periods = periods[get_forward_fill_indices(grid.kinds[:, spec.columns].any(axis=1))]
    return periods


@memoize
def get_date_line(grid: Cells, column: int, is_embedded: bool) -> Cells:
    if is_embedded:
        return Cells.from_texts([split_embedded_date(text)[1] for text in grid[:, column].to_list()])
    return grid.get_column(column)


def deduplicate_dates(line: Cells) -> tuple[Cells, Ints]:
    """As `line.deduplicate`, ignoring times of day: a million events fall on a few thousand days."""
    starts = [re.search("00?:00", shape) for kind in (DATE, NUMBER, PART) for shape in line.get_shapes(kind)]
    lengths = [len(match.string[: match.start()].encode()) if match else 0 for match in starts]
    return line.deduplicate(max(lengths)) if min(lengths, default=0) >= 8 else line.deduplicate()


@memoize
def parse_fields(cells: Cells, kind: int) -> defaultdict[str, Ints]:
    """Return the fields of the cells of one `kind`, by their names in the date formats; -1 where absent."""
    fields = defaultdict[str, Ints](np.full(len(cells), -1).copy)
    for shape, indices, texts in cells.group_by_shape(set(cells.get_shapes(kind)).__contains__):
        form = match_date_format(shape)
        assert form
        fields["months"][indices], fields["part"][indices] = form.months, form.part
        # Texts of one shape have equal lengths, so a field is a block of columns in a matrix of bytes.
        _, offsets, data = texts.buffers()
        length, offset = len(shape.encode()), np.frombuffer(offsets, np.int32)[texts.offset]
        matrix = np.frombuffer(data, np.uint8, len(texts) * length, offset).reshape(-1, length)
        for name, (start, stop) in form.spans.items():
            digits = matrix[:, len(shape[:start].encode()) :][:, : stop - start] - ord("0")
            value = digits @ 10 ** np.arange(stop - start)[::-1] if shape[start] == "0" else 1
            fields["short_year" if name == "year" and stop - start == 2 else name][indices] = value
    return fields


def parse_parts(line: Cells, years: Ints | int = _LONG_YEAR) -> Periods:
    """Return the parts of `years` that `line` names, such as `Q3`, or else numbers as months or weeks."""
    if not (line.kinds == PART).any():
        numbers, years = parse_integers(line), np.asarray(years)
        unit = "week" if numbers.max(initial=0) in (52, 53) else "month"
        return Periods.from_unit(years, numbers * ((numbers < 13) | (unit == "week")), unit)
    cells, codes = line.deduplicate()
    fields = parse_fields(cells, PART)
    return Periods.from_parts(years * (line.kinds == PART), fields["part"][codes], fields["months"][codes])


@memoize
def parse_integers(line: Cells) -> Ints:
    """Return the whole numbers up to 366, also of labels such as `W07` and `P3`, and 0 for other cells."""
    numbers = line.to_numbers()
    for shape, indices, texts in line.group_by_shape(NUMBERED_PART.fullmatch):
        numbers[indices] = np.from_dlpack(pc.cast(pc.utf8_slice_codeunits(texts, shape.index("0")), "f8"))
    return np.where((numbers == np.floor(numbers)) & (np.abs(numbers) <= 366), numbers, 0).astype(np.int64)


def parse_minutes(cells: Cells, spec: DateSpec) -> Ints:
    """Return the times of day in minutes. A date without a time is at midnight."""
    if spec.format in ("unix", "serial"):
        return np.rint(_get_days(parse_time_numbers(cells), spec) * 1440).astype(np.int64) % 1440
    hour, minute, am, pm = map(parse_fields(cells, DATE).__getitem__, ("hour", "minute", "am", "pm"))
    hour = np.where(np.maximum(am, pm) > 0, hour % 12 + 12 * (pm > 0), hour)
    return np.where(hour < 0, 0, 60 * hour + minute)


def parse_time_numbers(cells: Cells) -> Floats:
    """Return the numbers of a time column, or -1. There, 2.018 is a year with a thousands separator."""
    numbers = cells.to_numbers("comma" if set(cells.get_shapes(NUMBER)) == {"0.000"} else "point")
    return np.where(np.abs(numbers) < 1e15, numbers, -1)


def _parse_text(cells: Cells, spec: DateSpec) -> Periods:
    fields = parse_fields(cells, DATE)
    short_year, part, day = (fields[name] for name in ("short_year", "part", "day"))
    if spec.order:
        ordered = [(fields["first"], fields["second"], short_year)[spec.order.index(key)] for key in "ymd"]
        short_year, part, day = np.where(fields["first"] >= 0, ordered, [short_year, part, day])
    year = np.where(short_year >= 0, spec.last_year - (spec.last_year - short_year) % 100, fields["year"])
    year = np.where((fields["end_year"] >= 0) & (fields["end_year"] % 100 != (year + 1) % 100), 0, year)
    periods, months = Periods.from_fields(year, part, day), fields["months"]
    if unit := "year" if spec.format == "yyyy-yy" else spec.unit if spec.part_column is None else "":
        is_restated = (months == 1) | ((months == 3) & (unit == "week"))  # `KW 12` resembles a quarter
        periods = periods.fill_from(Periods.from_unit(year * is_restated, part, unit))
        months = months * ~is_restated
    periods = periods.fill_from(Periods.from_parts(year * (months > 0), part, months))
    if (fields["week"] >= 0).any():
        periods = periods.fill_from(Periods.from_unit(year, fields["week"], "week"))
    if (cells.kinds == NUMBER).any():
        numbers = parse_time_numbers(cells)
        periods = periods.fill_from(Periods.from_fields(numbers * (numbers % 1 == 0), months=12))
    return periods


def _parse_numeric(cells: Cells, spec: DateSpec) -> Periods:
    numbers = parse_time_numbers(cells)
    whole, is_valid = (numbers // 1).astype(np.int64), numbers >= 0
    if spec.format in _YEAR_AND_PART_FORMATS:
        year, part = (field.astype(np.int64) for field in _YEAR_AND_PART_FORMATS[spec.format](numbers))
        return Periods.from_unit(year, part, spec.unit)
    match spec.format:
        case "decimal year":  # 0.1 allows for rounding, as in 1991.08 for February
            return Periods.from_unit(whole, (numbers % 1 * 12 + 0.1) // UNIT_MONTHS[spec.unit] + 1, spec.unit)
        case "yyyymmdd":
            return Periods.from_fields(whole // 10_000, whole // 100 % 100, whole % 100)
        case "serial" | "unix":
            is_valid &= (whole < 125_000) | (spec.format == "unix")
            return Periods.from_days(_get_days(numbers, spec) // 1, is_valid)
    origin = np.datetime64(spec.origin)
    if spec.unit == "month":
        years, months = np.divmod(origin.astype("M8[M]").astype(np.int64) + whole, 12)
        return Periods.from_parts((years + 1970) * is_valid, months + 1, 1)
    return Periods.from_days(origin.astype(np.int64) + whole * (7 if spec.unit == "week" else 1), is_valid)


def _get_days(numbers: Floats, spec: DateSpec) -> Floats:
    """Convert serial dates, or Unix times in seconds (from 1e11 on, milliseconds), to days since 1970."""
    if spec.format == "serial":
        return numbers - _SERIAL_OF_EPOCH
    return numbers / (86_400_000 if numbers.max() >= 1e11 else 86_400)


def split_embedded_date(text: str) -> tuple[str, str]:
    """Split `Sales Jan 2020` into `Sales` and `Jan 2020`; both are empty if `text` has no date."""
    has_year = re.search("(?<![0-9])(?:1[89]|20)(?:[0-9]{2}){1,3}(?![0-9])", text)
    if not has_year or not (span := _find_date_span(re.sub("[0-9]", "0", text[:200]))):
        return "", ""
    name = text[: span[0]].rstrip(" _.,:-(["), text[span[1] :].lstrip(" _.,:-)]")
    return " ".join(filter(None, name)), text[slice(*span)]


@lru_cache(maxsize=4096)
def _find_date_span(shape: str) -> tuple[int, int] | None:
    """Return the longest run of words that is a date or a year."""
    words = list(re.finditer(r"0+|[^\W\d_]+", shape))[:12]
    spans = [(first.start(), last.end()) for first, last in combinations_with_replacement(words, 2)]
    dated = [span for span in spans if re.fullmatch("(00){2,4}", shape[slice(*span)])]
    dated += [span for span in spans if classify_shape(shape[slice(*span)]) == DATE]
    return max(dated, key=lambda span: span[1] - span[0], default=None)
