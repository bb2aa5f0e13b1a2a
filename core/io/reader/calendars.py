"""Infers the frequency of dates, and assigns them to its periods. Dates are ascending day numbers."""

from itertools import product

import numpy as np

from ...base.arrays import Dates, Ints
from ...base.frequency import Frequency
from .arrays import get_sorted_unique
from .periods import Periods, get_weekdays

FREQUENCY_BY_MONTHS = {12: Frequency.YEARLY, 6: Frequency.HALF_YEARLY, 3: Frequency.QUARTERLY}
FREQUENCY_BY_MONTHS |= {1: Frequency.MONTHLY, 0: Frequency.DAILY}

_SHORTEST_MONTH_DAYS = 25  # between month ends that weekends and holidays have moved
_MIN_IRREGULAR_COUNT = 6  # fewer dates cannot be told from a series with gaps
_FISCAL_SLACK_DAYS = 10  # a quarter of 13 weeks may end a few days into the next month


def infer_frequency(days: Ints) -> Frequency:
    """Return the coarsest frequency that holds these distinct dates."""
    steps, months = np.diff(days), _get_months(days)
    month_days = days - Frequency.MONTHLY.to_dates(months).view(np.int64)
    if not steps.size:
        return Frequency.DAILY if month_days[0] else Frequency.MONTHLY
    step, shared_months = int(np.sort(steps)[(steps.size - 1) // 2]), np.count_nonzero(np.diff(months) == 0)
    if step >= _SHORTEST_MONTH_DAYS:
        for length in (12, 6, 3):
            if step >= 28 * length and not np.ptp(_get_months(days, length) % length):
                return FREQUENCY_BY_MONTHS[length]
        days_left = Frequency.MONTHLY.to_dates(months + 1).view(np.int64) - days - 1
        if not shared_months and not (np.ptp(month_days // 7) and np.ptp(days_left // 7)):
            return Frequency.MONTHLY  # the same week of every month
    if 13 <= step <= 17 and steps.size >= 4 and (half_monthly := _match_half_months(days)):
        return half_monthly
    if step > 1 and steps.size >= 4 and 2 * steps.min() > step:
        # A holiday moves one date off the grid, and so changes two steps; a new weekday changes one.
        share = max(np.mean(steps % step == 0), np.bincount(days % step).max() / len(days))
        if share >= 0.8:
            return Frequency.from_name(f"every:{step}")
    if step >= _SHORTEST_MONTH_DAYS:
        if fiscal := _match_fiscal_months(days):
            return fiscal
        if not shared_months or (shared_months <= 1 + steps.size // 20 and (steps % 7).any() and step <= 31):
            return Frequency.MONTHLY
    weekdays, span = get_weekdays(days), days[-1] - days[0]
    open_days = np.flatnonzero(np.bincount(weekdays))
    if span >= 21 and len(open_days) > 1 and len(days) >= 0.7 * len(open_days) * span / 7:
        return Frequency.from_weekdays(open_days)
    is_near_weekly = np.isin(steps % 7, (0, 1, 2, 5, 6)).all() and steps.max() <= 9
    if step >= 6 and (np.mean(steps % 7 == 0) >= 0.6 or is_near_weekly):
        return Frequency.WEEKLY
    skips_weekend = open_days[-1] < 5 and span > weekdays[-1] - weekdays[0]
    return Frequency.BUSINESS_DAILY if skips_weekend else Frequency.DAILY


def _get_months(days: Ints, length: int = 1) -> Ints:
    """Return month ordinals, counting early days to the month before if that aligns periods of `length`."""
    months = Frequency.MONTHLY.to_ordinals(days.view("M8[D]"))
    if length > 1 and np.ptp(months % length):
        earlier = _get_months(days - _FISCAL_SLACK_DAYS)
        return months if np.ptp(earlier % length) else earlier
    return months


def _match_fiscal_months(days: Ints) -> Frequency | None:
    """Match 4-4-5, 4-5-4 and 5-4-4 calendars, whose 53-week years lengthen one month."""
    steps, slots = np.diff(days), assign_slots(days, Frequency.from_name("4-4-5:0"))
    for phase in range(3 if steps.size >= 5 else 0):
        if np.mean(steps == np.where((slots[:-1] + phase) % 3 == 2, 35, 28)) >= 0.8:
            return Frequency.from_name(f"4-4-5:{(days[-1] - 28 * ((slots[-1] + phase) % 3)) % 91}")
    return None


def _match_half_months(days: Ints) -> Frequency | None:
    """Match two days of each month, which weekends may move; fortnights drift through the month instead."""
    errors = {}
    for first, distance in product(range(1, 17), range(14, 17)):
        frequency = Frequency.from_name(f"half-monthly:{first},{min(first + distance, 31)}")
        errors[frequency] = np.abs(frequency.to_dates(_get_ordinals(days, frequency)).view(np.int64) - days)
    best = max(errors, key=lambda frequency: np.mean(errors[frequency] == 0))
    min_count = max(len(days) / 2, np.bincount(days % 14).max())
    is_match = errors[best].max() <= 4 and np.sum(errors[best] == 0) >= min_count and np.diff(days).min() > 7
    return best if is_match else None


def _get_ordinals(days: Ints, frequency: Frequency) -> Ints:
    if frequency.months:
        return _get_months(days, frequency.months) // frequency.months
    return frequency.to_ordinals((days + (0 if frequency.is_daily else 6)).view("M8[D]"))


def _follows_file_dates(frequency: Frequency) -> bool:
    """Weeks and their multiples keep the file's dates, which a holiday or a new weekday may move."""
    return frequency.cycle_days > 0 and not frequency.is_daily


def assign_slots(days: Ints, frequency: Frequency) -> Ints:
    """Return each date's number of periods since the first."""
    if _follows_file_dates(frequency):
        return np.cumsum(np.rint(np.diff(days, prepend=days[0]) / frequency.days_per_period), dtype=np.int64)
    ordinals = _get_ordinals(days, frequency)
    return np.asarray(ordinals - ordinals[0])


def build_dates(days: Ints, frequency: Frequency, slots: Ints) -> Dates:
    """Return the date of every period from the first to the last."""
    dates = frequency.to_dates(_get_ordinals(days, frequency)[-1] + np.arange(-slots[-1], 1))
    if _follows_file_dates(frequency):
        previous = slots.searchsorted(np.arange(len(dates)), "right") - 1
        dates += (days.view("M8[D]") - dates[slots])[previous]
    return dates


def choose_frequency(days: Ints, table_frequency: Frequency) -> tuple[Frequency, Ints]:
    """Return a series' frequency and slots. It has the table's frequency unless it clearly has its own."""
    slots, distinct = assign_slots(days, table_frequency), get_sorted_unique(days)
    fits_table = np.count_nonzero(np.diff(slots)) == len(distinct) - 1
    if (fits_table and slots[-1] < len(distinct)) or (own := infer_frequency(distinct)) is table_frequency:
        return table_frequency, slots
    own_slots, minimum = assign_slots(days, own), 15 if own.is_daily else 4  # two absent weekends may be gaps
    is_steady = len(distinct) >= minimum and np.sum(np.diff(own_slots) == 1) >= 0.75 * (len(distinct) - 1)
    return (own, own_slots) if is_steady or not fits_table else (table_frequency, slots)


def is_irregular(periods: Periods, groups: Ints) -> bool:
    """Whether the dates within `groups` mostly follow no calendar, like those of events or rate changes."""
    if periods.months.any() or len(days := get_sorted_unique(periods.days)) < _MIN_IRREGULAR_COUNT:
        return False
    frequency = infer_frequency(days)
    slots, slot_by_day = assign_slots(days, frequency), np.zeros(days[-1] - days[0] + 1, np.int64)
    if len(periods) >= 0.9 * (groups.max() + 1) * (slots[-1] + 1):
        return False
    if frequency.is_daily and np.median(np.diff(days)) > 7:  # no calendar fits, as with three dates a month
        return True
    slot_by_day[days - days[0]] = slots
    steps = np.diff(get_sorted_unique((groups << 22) + slot_by_day[periods.days - days[0]]))
    steps = steps[steps < 1 << 21]
    is_regular = (steps[1:] == 1) | (np.abs(np.diff(steps)) <= 0.15 * steps[1:])
    is_adrift = np.median(np.abs(np.diff(days) - np.diff(slots) * frequency.days_per_period)) > 3.5
    return bool(np.count_nonzero(is_regular) < (0.85 if is_adrift else 0.55) * len(is_regular))
