"""Frequencies: the spacing of observations, and the labels and codes of their periods."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar

import numpy as np

from .arrays import Dates, Ints

DAYS_PER_YEAR = 365.25
MONTH_ABBREVIATIONS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_WEEKDAYS = ("thu", "fri", "sat", "sun", "mon", "tue", "wed")  # day 0, 1970-01-01, is a Thursday


@dataclass(frozen=True, eq=False, repr=False)
class Frequency:
    """A calendar. Use the constants or `from_name`: both return shared instances, so `is` compares them.

    Besides the constants' names, `from_name` takes four families:

    - `every:N`: a date every N days.
    - `daily:mon,tue,sat`: the weekdays on which a business is open.
    - `half-monthly:15,31`: two days of each month; 31 is the month's last day.
    - `4-4-5:N`: fiscal months of 4, 4 and 5 weeks from each date that is N days (mod 91) after 1970-01-01.
    """

    name: str  # stable, for stored files and cache keys
    noun: str
    adjective: str
    period: int  # the default seasonal period
    periods_per_year: int
    months: int = 0  # per period; 0 unless periods are whole calendar months
    cycle_days: int = 0  # the dates repeat after this many days; 0 where they follow the months
    offsets: tuple[int, ...] = (0,)  # of the dates within a cycle or a month, in days, ascending

    YEARLY: ClassVar[Frequency]
    HALF_YEARLY: ClassVar[Frequency]
    QUARTERLY: ClassVar[Frequency]
    MONTHLY: ClassVar[Frequency]
    FOUR_WEEKLY: ClassVar[Frequency]
    FORTNIGHTLY: ClassVar[Frequency]
    WEEKLY: ClassVar[Frequency]
    BUSINESS_DAILY: ClassVar[Frequency]
    DAILY: ClassVar[Frequency]

    @staticmethod
    def from_name(name: str) -> Frequency:
        """Return the frequency with this `name`, or raise ValueError."""
        frequency = _parse_frequency(name)
        return _INSTANCES.setdefault(frequency.name, frequency)

    @staticmethod
    def from_weekdays(weekdays: Ints) -> Frequency:
        """Return the daily frequency that has only these `weekdays`, where Monday is 0."""
        return Frequency.from_name("daily:" + ",".join(_WEEKDAYS[day - 3] for day in weekdays))

    def __reduce__(self) -> tuple[Any, ...]:
        return Frequency.from_name, (self.name,)

    def __repr__(self) -> str:
        return f"Frequency.from_name({self.name!r})"

    @property
    def days_per_period(self) -> float:
        """The mean number of days from one date to the next."""
        return self.cycle_days / len(self.offsets) or DAYS_PER_YEAR / self.periods_per_year

    @property
    def is_daily(self) -> bool:
        """Whether each period is one day, with or without closed weekdays."""
        return self.noun.endswith("day")

    @property
    def weeks(self) -> int:
        """Weeks per period; 0 unless all periods have the same whole number of weeks."""
        return self.cycle_days // 7 if len(self.offsets) == 1 and not self.cycle_days % 7 else 0

    def to_ordinals(self, dates: Any) -> Ints:
        """Number the periods: return the ordinal of the last period that starts on or before each date."""
        if self.cycle_days and len(self.offsets) == 1:
            return np.asarray((dates.astype("M8[D]").view(np.int64) - self.offsets[0]) // self.cycle_days)
        if self.cycle_days:
            cycles, days = np.divmod(dates.astype("M8[D]").astype(np.int64), self.cycle_days)
            return np.asarray(cycles * len(self.offsets) + np.searchsorted(self.offsets, days, "right") - 1)
        months = dates.astype("M8[M]").astype(np.int64)
        if self.months:
            return np.asarray(months // self.months)
        return np.asarray(2 * months - 1 + sum(dates >= self.to_dates(2 * months + half) for half in (0, 1)))

    def to_dates(self, ordinals: Ints) -> Dates:
        """Return the date of each period ordinal; the inverse of `to_ordinals`."""
        if self.months:
            return np.asarray(ordinals * self.months).astype("M8[M]").astype("M8[D]")
        cycles, phases = np.divmod(ordinals, len(self.offsets))
        days = np.take(self.offsets, phases)
        if self.cycle_days:
            return np.asarray(cycles * self.cycle_days + days).astype("M8[D]")
        first, following = (Frequency.MONTHLY.to_dates(cycles + step).astype(np.int64) for step in (0, 1))
        return np.asarray(np.minimum(first + days, following - 1)).astype("M8[D]")

    def shift(self, date: np.datetime64, steps: Ints) -> Dates:
        """Return the dates that lie `steps` periods after `date`."""
        if self.months:
            return np.asarray(date.astype("M8[M]") + steps * np.timedelta64(self.months, "M"), "M8[D]")
        if len(self.offsets) == 1:
            return date + steps * np.timedelta64(self.cycle_days, "D")
        return self.to_dates(self.to_ordinals(date) + steps)

    def extend_dates(self, dates: Dates, count: int) -> Dates:
        """Return the `count` dates after `dates`, on the usual weekday even if a holiday moved the last."""
        last = dates[-1]
        if self.weeks:
            offsets = (dates[-5:] - last).astype(np.int64) % 7
            last += np.timedelta64((int(np.bincount(offsets).argmax()) + 3) % 7 - 3, "D")
        return self.shift(last, np.arange(1, count + 1))

    def floor_date(self, date: np.datetime64) -> np.datetime64:
        """Return the first day of the month, quarter, half or year; other frequencies keep `date`."""
        first: np.datetime64 = self.to_dates(self.to_ordinals(np.array([date])))[0]
        return first if self.months else date

    def format_count(self, periods: int) -> str:
        """Return a number of periods in words, such as `12 quarters`."""
        return f"{periods:,} {self.noun}{'' if periods == 1 else 's'}"

    def format_label(self, date: np.datetime64) -> str:
        """Return a period as people read it, such as `2019 Q3`."""
        day = date.astype("M8[D]").item()
        if self.months > 1:
            part = (day.month - 1) // self.months + 1
            return f"{day.year}" + {12: "", 6: f" H{part}", 3: f" Q{part}"}[self.months]
        month = f"{MONTH_ABBREVIATIONS[day.month - 1]} {day.year}"
        return month if self.months else f"{day.day} {month}"

    def format_with_preposition(self, date: np.datetime64) -> str:
        """Return a phrase such as `in 2019 Q3` or `on 9 Mar 2018`."""
        return f"{'in' if self.months else 'on'} {self.format_label(date)}"

    def format_code(self, date: np.datetime64) -> str:
        """Return a period as links and commands write it, such as `2019Q3`."""
        if self.months > 1:
            return self.format_label(date).replace(" ", "")
        return str(date.astype("M8[M]" if self.months else "M8[D]"))


_INSTANCES = {
    name: Frequency(name, noun, name, period, periods_per_year, **spacing)
    for name, noun, period, periods_per_year, spacing in list[tuple[str, str, int, int, dict[str, Any]]](
        [
            ("yearly", "year", 1, 1, {"months": 12}),
            ("half-yearly", "half-year", 2, 2, {"months": 6}),
            ("quarterly", "quarter", 4, 4, {"months": 3}),
            ("monthly", "month", 12, 12, {"months": 1}),
            ("four-weekly", "four-week period", 13, 13, {"cycle_days": 28}),
            ("fortnightly", "fortnight", 26, 26, {"cycle_days": 14}),
            ("weekly", "week", 52, 52, {"cycle_days": 7, "offsets": (4,)}),
            ("business-daily", "business day", 5, 261, {"cycle_days": 7, "offsets": (0, 1, 4, 5, 6)}),
            ("daily", "day", 7, 365, {"cycle_days": 1}),
        ]
    )
}
for _name, _frequency in _INSTANCES.items():
    setattr(Frequency, _name.upper().replace("-", "_"), _frequency)


@cache
def _parse_frequency(name: str) -> Frequency:
    family, _, arguments = name.partition(":")
    if name in _INSTANCES:
        return _INSTANCES[name]
    if family == "daily" and len(days := set(arguments.split(","))) > 1 and days <= set(_WEEKDAYS):
        offsets = tuple(sorted(map(_WEEKDAYS.index, days)))
        if len(days) == 7 or offsets == Frequency.BUSINESS_DAILY.offsets:
            return Frequency.DAILY if len(days) == 7 else Frequency.BUSINESS_DAILY
        return replace(
            Frequency.BUSINESS_DAILY,
            name="daily:" + ",".join(day for day in _WEEKDAYS[4:] + _WEEKDAYS[:4] if day in days),
            adjective=f"{len(days)}-days-a-week",
            period=len(days),
            periods_per_year=round(DAYS_PER_YEAR * len(days) / 7),
            offsets=offsets,
        )
    if re.fullmatch(r"every:[1-9][0-9]{0,5}", name):
        length = int(arguments)
        count = max(round(DAYS_PER_YEAR / length), 1)
        custom = Frequency(name, f"{length}-day period", f"{length}-daily", count, count, cycle_days=length)
        custom = replace(custom, period=7) if length < 7 else custom  # the weekdays recur after 7 steps
        named = (Frequency.DAILY, Frequency.WEEKLY, Frequency.FORTNIGHTLY, Frequency.FOUR_WEEKLY)
        return next((frequency for frequency in named if frequency.cycle_days == length), custom)
    if match := re.fullmatch(r"half-monthly:([1-9]|1[0-6]),(1[5-9]|2[0-9]|3[01])", name):
        offsets = (int(match[1]) - 1, int(match[2]) - 1)
        return Frequency(name, "half-month", family, 24, 24, offsets=offsets)
    if re.fullmatch(r"4-4-5:([1-8]?[0-9]|90)", name):
        offsets = tuple(sorted((int(arguments) + days) % 91 for days in (0, 28, 56)))
        return Frequency(name, "fiscal month", family, 12, 12, cycle_days=91, offsets=offsets)
    raise ValueError(f"Unknown frequency name: {name!r}.")


def parse_period(code: str) -> tuple[np.datetime64, np.datetime64]:
    """Return the first and last day of `2019`, `2019H2`, `2019Q3`, `2019-07` or `2019-07-15`.

    Raises ValueError for any other `code`.
    """
    if part := re.fullmatch(r"([0-9]{4})(Q[1-4]|H[12])", code):
        length = np.timedelta64(3 if part[2][0] == "Q" else 6, "M")
        first = np.datetime64(part[1], "M") + length * (int(part[2][1]) - 1)
    elif re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", code):
        first = np.datetime64(code)
        length = np.ones(1, first.dtype.str.replace("M8", "m8"))[0]  # one year, month or day
    else:
        raise ValueError(f"Invalid period: {code!r}. Expected a form such as 2019, 2019Q3 or 2019-07-15.")
    return first.astype("M8[D]"), (first + length).astype("M8[D]") - np.timedelta64(1, "D")


def normalize_period(text: str) -> str:
    """Return the `parse_period` code of a typed period, such as `Q3 2019` or `9 Mar 2018`.

    Raises ValueError for other text, including `01/02/2019`, whose order of day and month is ambiguous.
    """
    month_names = "january february march april may june july august september october november december"
    typed = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text.lower())
    typed = re.sub(r"\b([1-4])([qh]) ?(?=\d{4})", r"\2\1 ", typed)
    tokens = re.findall(
        r"[qh] ?[0-9](?![0-9])|[a-z]+|[0-9]+|[^\s,./:-]", re.sub(r"(?<=\d)m(?=\d)", "-", typed)
    )
    years = [token for token in tokens if re.fullmatch("[0-9]{4}", token)]
    parts = sorted((token for token in tokens if token not in years), key=str.isdigit)
    code = text
    if len(years) == 1 and parts and re.fullmatch("[qh] ?[0-9]", parts[0]):
        code = years[0] + "".join(parts).upper().replace(" ", "")
    elif len(years) == 1 and (tokens[0] == years[0] or len(parts) < 2 or not parts[0].isdigit()):
        for number, name in enumerate(month_names.split(), 1):
            if parts and len(parts[0]) >= 3 and name.startswith(parts[0]):
                parts[0] = str(number)
        code = "-".join([*years, *(part.zfill(2) for part in parts)])
    try:
        parse_period(code)
    except ValueError:
        message = f"Invalid period: {text!r}. Expected a form such as 2019, 2019 Q3, Jul 2019 or 2019-07-15."
        raise ValueError(message) from None
    return code
