"""Calendar effects of daily and weekly data: weekday, holidays, day of month and the yearly season."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...base.arrays import Bools, Dates, Floats, Ints
from ...base.errors import LogcastError
from ...base.frequency import Frequency
from ...base.series import Series
from ...evaluation.expanding import compute_moving_mean
from .robust import INLIER_LIMIT, compute_median, compute_robust_scale, compute_row_medians

MAX_HISTORY_YEARS = 8
MIN_YEARS = 1.95  # for a yearly season
MIN_DAYS = 28  # for any calendar term
WEEKDAY_HALF_LIFE_DAYS = 365
LOCAL_LEVEL_DAYS = 29
BACKFIT_COUNT = 3
CLOSED_WEEK_COUNT = 12
MAX_PEAK_WEEK_COUNT = 6
# A term is left out unless one of its levels, or bands of harmonics, exceeds these standard scores.
MIN_FACTOR_SCORE, MIN_SEASON_SCORE = 3.5, 2.2
HARMONIC_BAND_EDGES = np.array([1, 2, 3, 5, 9, 17, 33, 65])


def has_calendar(frequency: Frequency) -> bool:
    return frequency.is_daily or frequency.weeks == 1


def build_calendar(series: Series, values: Floats, horizon: int, country: str) -> Calendar | None:
    """Return the calendar terms of `series`, or None if it has too few `values`."""
    frequency = series.frequency
    if not has_calendar(frequency):
        raise LogcastError(
            f"Holidays need daily or weekly data, and {series.name} is {frequency.adjective}."
            " Set holidays to none."
        )
    dates = np.append(series.dates, series.get_future_dates(horizon))
    calendar = Calendar(dates, len(values), frequency, country)
    return calendar if np.count_nonzero(values == values) * frequency.days_per_period >= MIN_DAYS else None


@lru_cache(256)
def list_holidays(country: str, year: int) -> tuple[tuple[int, str], ...]:
    """Return the day (since 1970-01-01) and name of each public holiday. `country` may be `US` or `US-CA`."""
    import holidays.registry

    code, _, region = country.strip().upper().partition("-")
    if code not in holidays.registry.EntityLoader.get_country_codes():
        expected = "none, or an ISO 3166 country code such as US, GB or DE, with an optional region: US-CA"
    elif region and region not in (regions := holidays.country_holidays(code).subdivisions):
        expected = f"one of: {', '.join([code, *(f'{code}-{name}' for name in regions)])}"
    else:
        days = holidays.country_holidays(code, region or None, year, language="en_US")
        return tuple((int(np.datetime64(day).astype(np.int64)), days.get_list(day)[0]) for day in days)
    raise LogcastError(f"Invalid value for holidays: {country[:40]!r}. Expected {expected}.")


@dataclass(frozen=True, eq=False)
class _Factor:
    """A categorical term. A level's effect is kept if it exceeds `threshold` standard errors."""

    component: str
    levels: Ints  # (length + horizon,); level 0 has no effect
    threshold: float
    weights: Floats | float = 1.0  # (length,)


class _FactorEstimator:
    """Estimates one factor's effects. Its observations are arranged once, with a row for each level."""

    def __init__(self, factor: _Factor, is_observed: Bools) -> None:
        self.factor, self.effects = factor, np.zeros(factor.levels.max() + 1)
        indices = np.flatnonzero(is_observed & (factor.levels[: len(is_observed)] > 0))
        levels = factor.levels[indices].astype(np.int16)  # which NumPy sorts in linear time
        counts = np.bincount(levels, minlength=len(self.effects))
        is_filled = np.arange(counts.max(initial=1)) < counts[:, None]
        self._indices = np.full(is_filled.shape, is_observed.argmax())
        self._indices[is_filled] = indices[levels.argsort(kind="stable")]
        self._padding = np.where(is_filled, 0, np.nan)
        weights = is_filled * np.broadcast_to(factor.weights, is_observed.shape)[self._indices]
        self._weights = weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
        self._standard_errors = np.linalg.norm(self._weights, axis=1)

    def update_effects(self, residuals: Floats, is_robust: bool) -> None:
        """Move the levels' means from `residuals` to `effects`, shrunk by the non-negative garrote."""
        scale = compute_robust_scale(residuals)
        values = residuals[self._indices] + self.effects[:, None]
        if is_robust or self.factor.threshold > 1:  # one shock is no calendar effect
            medians = compute_row_medians(values + self._padding)[:, None]
            values = values.clip(medians - INLIER_LIMIT * scale, medians + INLIER_LIMIT * scale)
        means = np.vecdot(values, self._weights)
        with np.errstate(all="ignore"):
            scores = np.abs(means) / (scale * self._standard_errors)
            means *= np.fmax(0, 1 - (self.factor.threshold / scores) ** 2) * (scores > MIN_FACTOR_SCORE).any()
        residuals += (self.effects - means)[self.factor.levels[: len(residuals)]]
        self.effects = means


class Calendar:
    """The calendar terms of `dates`, the first `length` of which are history."""

    def __init__(self, dates: Dates, length: int, frequency: Frequency, country: str) -> None:
        self.length, self.frequency = length, frequency
        days = dates.astype(np.int64)
        years, months = dates.astype("M8[Y]"), dates.astype("M8[M]")
        day_of_month = (dates - months).astype(np.int64)
        self.has_year = length >= MIN_YEARS * frequency.periods_per_year
        self.trend_window = frequency.periods_per_year if self.has_year else length // 4 + 1
        # Years since 1970, in which a calendar date always has the same fraction.
        day_of_year = (dates - years).astype(np.int64).astype(float)
        is_leap = (years.astype(np.int64) + 2) % 4 == 0
        day_of_year -= is_leap * (day_of_year - 58).clip(0, 2) / 2
        self.times = years.astype(np.int64) + day_of_year / 365
        self.factors = _build_holiday_factors(dates, frequency, country) if country else []
        if frequency.is_daily:
            weights = 0.5 ** ((days[length - 1] - days[:length]) / WEEKDAY_HALF_LIFE_DAYS)
            self.factors.insert(0, _Factor("weekday", days % 7 + 1, 1, weights))
            # The first and last open days of a month count as its 1st and 31st.
            is_first = np.diff(months, prepend=months[0]).astype(bool)
            is_last = frequency.to_dates(frequency.to_ordinals(dates) + 1).astype("M8[M]") != months
            day_of_month = np.select([is_first, is_last], [0, 30], day_of_month)
            self.factors.append(_Factor("day of month", day_of_month + 1, 3))
            if self.has_year:
                self.factors.append(_Factor("year", (2 * day_of_year).astype(np.int64) + 1, 4))
        else:
            self.factors.append(_Factor("day of month", day_of_month // 4 + 1, 3))

    def find_closed_periods(self, y: Floats, is_isolated_zero: Bools) -> Bools:
        """Mark the weekdays, holidays and dates of the year on which `y` is nearly always 0."""
        is_closed = np.zeros(len(self.times), bool)
        for factor in self.factors:
            is_weekday = factor.component == "weekday"
            is_counted = (y == y) & ~is_closed[: self.length]
            if is_weekday:
                is_counted[: -CLOSED_WEEK_COUNT * self.frequency.period] = False
            levels, size = factor.levels[: self.length][is_counted], factor.levels.max() + 1
            counts = np.bincount(levels, minlength=size)
            is_zero = y == 0 if is_weekday else is_isolated_zero
            zero_shares = np.bincount(levels, is_zero[is_counted], size) / counts.clip(1)
            # In intermittent demand, no weekday is clearly open.
            if (zero_shares[counts > 0] < 0.3).any():
                is_closed |= ((counts > 1) & (zero_shares >= 0.9))[factor.levels] & (factor.levels > 0)
        return is_closed

    def estimate_components(self, y: Floats, is_robust: bool) -> dict[str, Floats]:
        """Backfit the terms to `y` (NaN is missing). Each component has shape (length + horizon,).

        With `is_robust`, shocks that are still in `y` have little influence.
        """
        length, frequency = self.length, self.frequency
        factors = self.factors
        if self.has_year and not frequency.is_daily:
            factors = [*factors, self._find_peak_weeks(y)]
        estimators = [_FactorEstimator(factor, y == y) for factor in factors]
        effects = np.zeros((len(factors) + 1, len(self.times)))
        local_window = max(9, round(LOCAL_LEVEL_DAYS / frequency.days_per_period))
        for _ in range(BACKFIT_COUNT):
            adjusted = y - effects[:, :length].sum(axis=0)
            residuals = adjusted - compute_moving_mean(adjusted, local_window, is_centered=True)
            for effect, estimator in zip(effects, estimators, strict=False):
                estimator.update_effects(residuals, is_robust)
                effect[:] = estimator.effects[estimator.factor.levels]
            if self.has_year:
                adjusted = y - effects[:-1, :length].sum(axis=0)
                effects[-1] = self._estimate_year(adjusted, effects[-1], is_robust)
        components: dict[str, Floats] = {}
        for effect, name in zip(effects, [*(factor.component for factor in factors), "year"], strict=True):
            if effect.any():
                components[name] = components.get(name, 0) + effect
        return components

    def _find_peak_weeks(self, y: Floats) -> _Factor:
        """Return a level for each date whose week stands out in most years. Harmonics would blur it."""
        padded = np.pad(y, 2, constant_values=np.nan)
        residuals = y - compute_row_medians(np.lib.stride_tricks.sliding_window_view(padded, 5))
        limit = INLIER_LIMIT * compute_robust_scale(np.diff(y))
        # The week that contains each date of each year, shape (365, year_count); -1 is out of range.
        days = np.arange(int(self.times[0]), self.times[-1] + 1) + (np.arange(365)[:, None] + 0.01) / 365
        weeks = np.append(self.times, self.times[-1] + 7 / 365).searchsorted(days) - 1
        weeks[weeks == len(self.times)] = -1
        residuals = np.append(residuals, np.full(len(self.times) + 1 - len(y), np.nan))
        levels = np.zeros(len(residuals), np.int64)
        for level in range(1, MAX_PEAK_WEEK_COUNT + 1):
            table = residuals[weeks]
            counts = (table == table).sum(axis=1)
            is_peak = (np.abs(compute_row_medians(table)) > limit) & (counts > 1)
            if not is_peak.any():
                break
            sizes = is_peak * np.abs(np.nansum(table, axis=1)) / counts.clip(1)
            dates = np.flatnonzero(sizes == sizes.max())  # neighboring dates can have shared all past weeks
            selected = weeks[dates[len(dates) // 2]]
            levels[selected], residuals[selected] = level, np.nan
        return _Factor("year", levels[:-1], 1)

    def _estimate_year(self, y: Floats, previous: Floats, is_robust: bool) -> Floats:
        """Return the yearly season of `y`. The trend is estimated net of the `previous` estimate."""
        length, periods_per_year = self.length, self.frequency.periods_per_year
        adjusted, times = y - previous[:length], self.times[:length]
        changes = y[periods_per_year:] - y[:-periods_per_year]
        adjusted -= compute_median(np.append(changes[changes == changes], 0)) * (times - times[-1])
        adjusted += previous[:length] - compute_moving_mean(adjusted, periods_per_year, is_centered=True)
        size = 365 if self.frequency.is_daily else 52
        year_count = int(np.ceil(times[-1] - times[0]))
        grid = times[-1] - np.arange(year_count * size)[::-1] / size
        is_observed = y == y
        profiles = np.interp(grid, times[is_observed], adjusted[is_observed])
        coverage = compute_moving_mean(np.where(is_observed, 1, np.nan), 5, is_centered=True)  # 1 or NaN
        profiles = (profiles * np.interp(grid, times, coverage, np.nan)).reshape(year_count, size)
        if is_robust:
            medians = compute_row_medians(profiles.T)
            limit = 2 * compute_robust_scale(profiles - medians)
            profiles = profiles.clip(medians - limit, medians + limit)
        return np.asarray(np.interp(self.times, grid[-size:], _average_profiles(profiles), period=1))


def _average_profiles(profiles: Floats) -> Floats:
    """Average the years, shape (year_count, size), and shrink each band of harmonics by its noise."""
    counts = (profiles == profiles).sum(axis=0)
    mean = np.nansum(profiles, axis=0) / counts.clip(1)
    year_count = max(2, counts.mean())
    spectrum = np.fft.rfft(mean)
    noise = (np.abs(np.fft.rfft(np.nan_to_num(profiles - mean))) ** 2).sum(axis=0)
    noise /= year_count * (year_count - 1)
    edges = HARMONIC_BAND_EDGES[len(spectrum) > HARMONIC_BAND_EDGES]
    widths = np.diff(edges, append=len(spectrum))
    signal = np.add.reduceat(np.abs(spectrum) ** 2, edges) + 1e-300
    ratios = signal / (np.add.reduceat(noise, edges) + 1e-100)
    # Without a season, each ratio has an F distribution, whose log is nearly normal.
    scores = np.log(ratios) * np.sqrt(widths * (year_count - 1) / year_count)
    factors = (1 - 1 / ratios.clip(1)) * (scores > 1) * (scores.max() > MIN_SEASON_SCORE)
    return np.fft.irfft(spectrum * np.append(0, np.repeat(factors, widths)), len(mean))


def _build_holiday_factors(dates: Dates, frequency: Frequency, country: str) -> list[_Factor]:
    """Return three factors with a level per holiday: its own period, the one before and the one after."""
    first_year, last_year = dates[[0, -1]].astype("M8[Y]").astype(int) + 1970
    holidays = [item for year in range(first_year, last_year + 2) for item in list_holidays(country, year)]
    names = {name: level for level, name in enumerate(dict.fromkeys(name for _, name in holidays), 1)}
    holiday_days = np.array([day for day, _ in holidays], np.int64)
    holiday_levels = np.array([names[name] for _, name in holidays], np.int64)
    days, step = dates.astype(np.int64), 1 if frequency.is_daily else 7
    factors = []
    for offset in (0, -step, step):
        indices = np.searchsorted(days, holiday_days + offset, "right") - 1
        is_covered = (indices >= 0) & (holiday_days + offset - days[indices] < step)
        levels = np.zeros(len(days), np.int64)
        levels[indices[is_covered]] = holiday_levels[is_covered]
        factors.append(_Factor("holidays", levels, 1))
    return factors
