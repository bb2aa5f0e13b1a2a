"""Arrays of periods: the first day of each, and its stated length."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Bools, Dates, Ints
from .arrays import get_sorted_unique

UNIT_MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12}

_UNIT_WEEKS = {"week": 1, "fortnight": 2, "four-week": 4}
_FIRST_YEAR, _LAST_YEAR = 1000, 2999
_MONTH_STARTS = np.arange("1000-01", "3000-02", dtype="M8[M]").astype("M8[D]").view(np.int64)
_INVALID = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Periods:
    codes: Ints  # 16 * days + months, of magnitude below 2**23; _INVALID where a cell holds no period

    @classmethod
    def from_days(cls, days: Any, is_valid: Any = True, months: Any = 0) -> Periods:
        is_valid = is_valid & (days >= _MONTH_STARTS[0]) & (days < _MONTH_STARTS[-1])
        return cls(np.where(is_valid, 16 * days.astype(np.int64, copy=False) + months, _INVALID))

    @classmethod
    def from_fields(cls, year: Any, month: Any = 1, day: Any = 1, months: Any = 0) -> Periods:
        """Return periods from calendar fields; they are invalid where there is no such day."""
        is_valid = (year >= _FIRST_YEAR) & (year <= _LAST_YEAR) & (month >= 1) & (month <= 12) & (day >= 1)
        index = np.where(is_valid, (year - _FIRST_YEAR) * 12 + month - 1, 0).astype(np.int64, copy=False)
        days = _MONTH_STARTS.take(index) + (day - 1)
        return cls.from_days(days, is_valid & (days < _MONTH_STARTS[1:].take(index)), months)

    @classmethod
    def from_parts(cls, year: Any, number: Any, months: Any) -> Periods:
        """Return part `number` of each year, of `months` months. Month 13 is the year in US statistics."""
        months = np.where((number == 13) & (months == 1), 12, months)
        return cls.from_fields(year, np.where(months == 12, 1, (number - 1) * months + 1), 1, months)

    @classmethod
    def from_unit(cls, year: Any, number: Any, unit: str) -> Periods:
        """Return `unit` number `number` of each year. Weeks are ISO weeks, dated by their Mondays.

        If a week 53 occurs in a year where ISO has none, as in CDC and retail calendars, the weeks are
        counted consecutively from ISO week 1 of the first year that has 53.
        """
        if unit in UNIT_MONTHS:
            return cls.from_parts(year, number, UNIT_MONTHS[unit])
        first, following = cls.from_fields(year), cls.from_fields(year + 1)
        is_valid, start = first.is_valid & (number >= 1), np.where(first.is_valid, first.days, 0)
        if unit == "day":
            return cls.from_days(start + number - 1, is_valid & (start + number <= following.days))
        monday = start + 3 - get_weekdays(start + 3)
        is_last = is_valid & (number == 53) & (unit == "week")
        long_years = get_sorted_unique(np.broadcast_to(year, is_last.shape)[is_last])
        if (is_last & (monday + 367 >= following.days)).any() and (np.diff(long_years) > 1).all():
            anchor = monday[year == long_years[0]][0]
            monday = anchor + 364 * (year - long_years[0]) + 7 * np.searchsorted(long_years, year)
        weeks = _UNIT_WEEKS[unit] * (number - 1)
        return cls.from_days(monday + 7 * weeks, is_valid & (weeks < 53))

    def __getitem__(self, index: Any) -> Periods:
        return Periods(self.codes[index])

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def days(self) -> Ints:
        """The first days, counted from 1970-01-01."""
        return self.codes >> 4

    @cached_property
    def months(self) -> Ints:
        """The stated lengths; 0 for a date, whose frequency shows only in the spacing."""
        return self.codes & 15

    @property
    def dates(self) -> Dates:
        return self.days.view("M8[D]")

    @cached_property
    def is_valid(self) -> Bools:
        return np.asarray(self.codes != _INVALID)

    @cached_property
    def distinct_count(self) -> int:
        return len(get_sorted_unique(self.codes[self.is_valid]))

    @property
    def years(self) -> Ints:
        """The calendar years; 0 where a period is invalid."""
        return (_MONTH_STARTS[::12].searchsorted(self.days, "right") - 1 + _FIRST_YEAR) * self.is_valid

    @property
    def month_numbers(self) -> Ints:
        return (_MONTH_STARTS.searchsorted(self.days, "right") - 1) % 12 + 1

    def all_span(self, months: int) -> bool:
        return bool((self.months == months).all(where=self.is_valid))

    def fill_from(self, other: Periods) -> Periods:
        return Periods(np.where(self.is_valid, self.codes, other.codes))


def get_weekdays(days: Ints) -> Ints:
    """Monday is 0."""
    return (days + 3) % 7
