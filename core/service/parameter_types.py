"""The text form of each kind of setting, shared by links, the command line and Python keywords."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.frequency import normalize_period, parse_period
from ..base.limits import MAX_COMPARED


@dataclass(frozen=True)
class ParameterType:
    """`parse` raises ValueError for a text that is not what `expected` describes."""

    expected: str
    parse: Callable[[str], Any]
    format: Callable[[Any], str] = str
    choices: tuple[str, ...] = ()


def build_choice_type(*choices: str) -> ParameterType:
    def parse(text: str) -> str:
        return choices[choices.index(text.lower())]

    return ParameterType(f"one of: {', '.join(choices)}", parse, choices=choices)


def build_integer_type(low: int, high: int) -> ParameterType:
    def parse(text: str) -> int:
        return low + range(low, high + 1).index(int(text))

    return ParameterType(f"a whole number from {low} to {high:,}", parse)


def build_number_type(low: float, high: float) -> ParameterType:
    def parse(text: str) -> float:
        if not low <= (number := parse_number(text)) <= high:
            raise ValueError(text)
        return number

    return ParameterType(f"a number from {low:,} to {high:,}", parse, format_number)


def parse_number(text: str) -> float:
    """Parse a finite number as people type it: `$450,000`, `−5%`."""
    text = re.sub(r"[$%\s]|(?<=\d),(?=\d{3}\b)", "", text.replace("−", "-"))
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def format_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def parse_list(text: str) -> tuple[str, ...]:
    """Parse a row of CSV, because names such as `Austin, TX` contain commas."""
    row = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return tuple(item.strip() for item in row if item.strip())


def format_list(items: Iterable[Any]) -> str:
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(items)
    return row.getvalue()


def _parse_names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(parse_list(text)))


def _parse_compared(text: str) -> tuple[str, ...]:
    if len(names := _parse_names(text)) > MAX_COMPARED:
        raise ValueError(text)
    return names


def _parse_order(text: str) -> tuple[int, ...]:
    """Parse `2,1,1`, `2 1 1 2 0 0` or `ARIMA(2,1,1)(2,0,0)[4]`."""
    terms = re.sub(r"(?i)^s?arima|\[\d+\]$", "", text).strip("() ")
    numbers = re.split(r"\)\s*[x×]?\s*\(|\s*,\s*|\s+", terms)
    if len(numbers) not in (3, 6) or not all(number.isdecimal() and len(number) < 4 for number in numbers):
        raise ValueError(text)
    return tuple(map(int, numbers))


def _parse_ranges(text: str) -> tuple[tuple[str, str], ...]:
    ranges = []
    for item in parse_list(text):
        first, _, last = item.partition("..")
        first, last = normalize_period(first), normalize_period(last or first)
        if parse_period(first)[0] > parse_period(last)[1]:
            raise ValueError(text)
        ranges.append((first, last))
    return tuple(ranges)


def _format_ranges(ranges: Iterable[Any]) -> str:
    return format_list(item if isinstance(item, str) else "..".join(dict.fromkeys(item)) for item in ranges)


def _parse_bounds(text: str) -> tuple[float, float] | str:
    if text.lower() in ("auto", "none"):
        return text.lower()
    low_text, high_text = text.split("..")
    low = parse_number(low_text) if low_text.strip() else -math.inf
    high = parse_number(high_text) if high_text.strip() else math.inf
    if low >= high:
        raise ValueError(text)
    return low, high


def _format_bounds(bounds: Any) -> str:
    if isinstance(bounds, str):
        return bounds
    return "..".join("" if bound is None or math.isinf(bound) else format_number(bound) for bound in bounds)


def _parse_country(text: str) -> str:
    if text.lower() == "none":
        return "none"
    if not re.fullmatch("[A-Za-z]{2,3}(-[A-Za-z0-9]{1,4})?", text):
        raise ValueError(text)
    return text.upper()


def _parse_future_values(text: str) -> tuple[tuple[str, str, float], ...]:
    edits = []
    for item in parse_list(text):
        cell, value = item.rsplit("=", 1)
        name, period = cell.rsplit(":", 1)
        edits.append((name, normalize_period(period), parse_number(value)))
    return tuple(edits)


def _format_future_values(edits: Iterable[tuple[str, str, float]]) -> str:
    return format_list(f"{name}:{period}={format_number(value)}" for name, period, value in edits)


SCENARIO_NAMES = ("fed-2026-baseline", "fed-2026-severely-adverse", "replay-2007")


def _parse_scenario(text: str) -> str | tuple[float, ...]:
    if text.lower() in SCENARIO_NAMES:
        return text.lower()
    changes = tuple(map(parse_number, re.findall(r"[^\s,;%]+", text)))
    if not changes or not all(-100 < change <= 100 for change in changes):
        raise ValueError(text)
    return changes


def _format_scenario(scenario: Any) -> str:
    return scenario if isinstance(scenario, str) else format_list(map(format_number, np.ravel(scenario)))


# A comma is a thousands separator unless the digits after it are the next name, as in `10001:40,100:60`.
_AMOUNT = r"\$? *-?(?:\d{1,3}(?:,\d{3}(?![^,;\t\n]*[:=]))+|\d*)(?:\.\d+)?(?:e[+-]?\d+)?(?<=\d) *%?"


def _parse_weights(text: str) -> tuple[tuple[str, float], ...]:
    """Parse `CA:40,TX:60`, or two columns or rows of a spreadsheet with an optional header and total."""
    rows = [line.strip() for line in text.replace("\xa0", " ").splitlines() if line.strip()]
    if (
        len(rows) == 2
        and "\t" in rows[1]
        and not re.search(r"[^\W\d]", rows[1])
        and not rows[0][-1].isdigit()
    ):
        rows = list(map("\t".join, zip(rows[0].split("\t"), rows[1].split("\t"), strict=True)))
    if len(rows) > 1 and not re.search(r'[\s:=,;"$][\d.,]+ *%?["\s,;]*$', rows[0]):
        del rows[0]
    text, pairs = "\n".join(rows), []
    separator = r"[:=\t]" if re.search(r"[:=\t]", text) else "[ ,;]"
    pattern = re.compile(rf'"?([^\t\n]{{1,200}}?)"? *{separator}[ \t"]*({_AMOUNT})"?(?:[\s,;]+|$)')
    while text:
        if not (match := pattern.match(text)):
            raise ValueError(text)
        pairs.append((match[1].strip().replace('""', '"'), parse_number(match[2])))
        text = text[match.end() :]
    weights = tuple(pair for pair in pairs if len(pairs) < 3 or not _is_total_row(pair, pairs))
    if any(weight < 0 for _, weight in weights) or not any(weight for _, weight in weights):
        raise ValueError(text)
    return weights


def _is_total_row(pair: tuple[str, float], pairs: list[tuple[str, float]]) -> bool:
    is_sum = math.isclose(2 * pair[1], sum(weight for _, weight in pairs), rel_tol=0.01)
    return is_sum and pair[0].casefold() in ("total", "grand total", "sum")


def _format_weights(weights: Any) -> str:
    pairs = weights.items() if hasattr(weights, "items") else weights  # a mapping or a pandas Series
    return format_list(f"{name}:{format_number(weight)}" for name, weight in pairs)


_BOOLEANS = ("false", "true", "0", "1", "no", "yes")
BOOLEAN = ParameterType(
    "true or false", lambda text: bool(_BOOLEANS.index(text.lower()) % 2), lambda value: str(value).lower()
)
TEXT = ParameterType("a name", str)
NAMES = ParameterType("names separated by commas", _parse_names, format_list)
COMPARED = ParameterType(f"at most {MAX_COMPARED} series separated by commas", _parse_compared, format_list)
PERIOD = ParameterType(
    "a period such as 2019Q3, 2019-07 or 2012-03-31",
    normalize_period,
    lambda value: str(value).removesuffix(" 00:00:00"),
)
RANGES = ParameterType("periods such as 2020-03..2022-03,2023-07", _parse_ranges, _format_ranges)
ORDER = ParameterType("p,d,q or p,d,q,P,D,Q in whole numbers", _parse_order, format_list)
BOUNDS = ParameterType("auto, none or LOW..HIGH, such as 0..100 or 0..", _parse_bounds, _format_bounds)
COUNTRY = ParameterType("a country or region code such as US or DE-BY, or none", _parse_country)
FUTURE_VALUES = ParameterType("values such as price:2027-01=4.5", _parse_future_values, _format_future_values)
SCENARIO = ParameterType(
    f"{', '.join(SCENARIO_NAMES)}, or yearly percent changes such as -5,-10,0",
    _parse_scenario,
    _format_scenario,
)
WEIGHTS = ParameterType("non-negative weights such as CA:40,TX:35,FL:25", _parse_weights, _format_weights)
