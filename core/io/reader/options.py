"""Import options, the error that asks for one, and formatting for the reader's messages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ...base.errors import LogcastError
from ...base.limits import MAX_SERIES, MAX_SERIES_MEASURES

type Alternative = tuple[dict[str, Any], str]  # fields of ReadOptions, and the interpretation they select


def _define(label: str, help_text: str, choices: str = "") -> Any:
    metadata = {"label": label, "help": help_text} | ({"choices": tuple(choices.split())} if choices else {})
    return field(default=None, metadata=metadata)


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. The command line and the import form are generated from this."""

    sheet: str | None = _define("Sheet", "Read only this sheet of a workbook.")
    dates: str | None = _define("Order of dates", "The order of the fields in 01/02/03.", "dmy mdy ymd")
    decimal: str | None = _define("Decimal mark", "The decimal mark in 1,234 or 1.234.", "point comma")
    count: str | None = _define("Group rows by", "Each row is one event to count or sum.", "day week month")
    per: str | None = _define("Combine into", "Turn finer data into months or quarters.", "month quarter")
    aggregate: str | None = _define("Combine by", "How the values within a period are combined.", "sum mean")
    header_row: int | None = _define("Header row", "The number of the row of column names; 0 for none.")
    time_columns: tuple[str, ...] | None = _define("Time columns", "The dates, or the year and its part.")
    key_columns: tuple[str, ...] | None = _define("Key columns", "The columns whose text names the series.")
    value_columns: tuple[str, ...] | None = _define("Value columns", "The columns of numbers to read.")
    sentinels: str | None = _define("Codes such as -99", "What -99, -999 and the like are.", "missing values")
    irregular: str | None = _define("Irregular dates", "What lies between the rows.", "steps gaps")

    def __post_init__(self) -> None:
        for option in fields(self):
            name, value, choices = option.name, getattr(self, option.name), option.metadata.get("choices")
            kind = {"sheet": str, "header_row": int}.get(name, tuple)
            if name.endswith("columns") and isinstance(value, list | tuple | str):
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(map(str, value)))
            elif value is not None and not (value in choices if choices else isinstance(value, kind)):
                expected = f"one of: {', '.join(choices)}" if choices else f"a value of type {kind.__name__}"
                raise LogcastError(f"Invalid value for {name}: {value!r:.60}. Expected {expected}.")

    def with_defaults(self, **defaults: Any) -> ReadOptions:
        return replace(self, **{name: defaults[name] for name in defaults if getattr(self, name) is None})


class AmbiguousInputError(LogcastError):
    """The input has several interpretations. `option` is the main field of ReadOptions that selects one."""

    def __init__(self, message: str, option: str, alternatives: list[Alternative]) -> None:
        super().__init__(message, option, alternatives)  # pickle restores an exception from its args
        self.option, self.alternatives = option, alternatives

    def __str__(self) -> str:
        return str(self.args[0])

    def format_with_choices(self, format_options: Callable[[dict[str, Any]], str]) -> str:
        """Return the message and its alternatives, with options as the caller's interface spells them."""
        choices = (f"{format_options(options)} ({meaning})" for options, meaning in self.alternatives)
        return f"{str(self).rstrip('.')}; choose {' or '.join(choices)}."


def build_ambiguity(message: str, option: str, **choices: str) -> AmbiguousInputError:
    """Return the error whose alternatives are values of one `option`, given with their descriptions."""
    return AmbiguousInputError(message, option, [({option: value}, text) for value, text in choices.items()])


def check_limit(count: int, limit: int, unit: str, subject: str = "The file") -> None:
    if count > limit:
        raise LogcastError(f"{subject} has {count:,} {unit}; the limit is {limit:,} {unit}.")


def check_series_count(key_count: int, measure_count: int = 1) -> None:
    check_limit(key_count, MAX_SERIES, "series")
    check_limit(key_count * measure_count, MAX_SERIES_MEASURES, "pairs of series and measure")


def quote_text(text: str) -> str:
    """Return `text` in quotes, on one line and truncated to 60 characters."""
    line = " ".join(text[:240].split())
    return f"'{line if len(line) <= 60 else line[:60] + '…'}'"


def format_names(names: Sequence[str]) -> str:
    return ", ".join(map(quote_text, names[:5])) + (f" and {len(names) - 5:,} more" if names[5:] else "")
