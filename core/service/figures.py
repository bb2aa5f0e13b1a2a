"""The figures that an analyst quotes from a forecast. Those that span periods are computed path by path."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, interpolate_missing
from .analysis import Analysis
from .forecasts import compute_forecast
from .series_forecast import SeriesForecast
from .units import compute_percent_change

STATISTIC_LABELS = {
    "year_end_change": "Year-end change",
    "average_change": "Change in the yearly average",
    "total": "Total",
}
MAX_AVERAGED_WEEKS = 4
_LEVELS = (0.5, 0.1, 0.9, 0.025, 0.975)  # the median, then the 80% and 95% intervals
_ROUNDING_ERROR = 1e-9  # a relative fall this small is none


@dataclass(frozen=True)
class Change:
    """A forecast change: in percent if the series is positive, else in the data's units."""

    step: int
    date: np.datetime64
    base_date: np.datetime64  # the origin, or in a seasonal series the latest observed period like `date`
    median: float
    low: float  # the 80% interval
    high: float
    is_percent: bool
    annual_rate: float | None = None  # the median in percent a year, if the dates are over a year apart
    period_count: int = 1  # the change is between the means of this many periods, up to each date


class Demand(NamedTuple):
    """Intermittent demand over the horizon. Its median is often 0, which says little."""

    mean: float  # per period
    p_zero: float  # the probability of no demand in a period
    total: float  # the mean
    low: float  # the total's 80% interval
    high: float


@dataclass(frozen=True)
class KeyFigures:
    near_change: Change  # in one year, or in one period (a week of days) if the horizon is at most a year
    final_change: Change
    last_year_change: float | None = None  # observed, in the units of the other changes
    demand: Demand | None = None  # None unless the series is intermittent


@dataclass(frozen=True)
class Risk:
    """Seasonally adjusted. Probabilities are 0 to 1; all but `p_lower` need a positive series."""

    threshold: float
    p_lower: float
    p_below_threshold: float | None = None
    p_ever_below_threshold: float | None = None
    drawdown_median: float | None = None  # the largest fall from a peak, in percent
    drawdown_95: float | None = None


class Trough(NamedTuple):
    """The lowest seasonally adjusted level from the origin on, as a percent change from the origin."""

    median: float
    low: float  # the 80% interval
    high: float
    date: np.datetime64  # the median over the paths


class AnnualFigure(NamedTuple):
    year: int
    statistic: str  # a key of STATISTIC_LABELS
    median: float
    lo80: float
    hi80: float
    lo95: float
    hi95: float


@dataclass(frozen=True, eq=False)
class ForecastSummary:
    analysis: Analysis
    forecast: SeriesForecast
    figures: KeyFigures
    risk: Risk
    trough: Trough | None  # None unless the series is positive


def summarize_forecast(analysis: Analysis) -> ForecastSummary:
    forecast = compute_forecast(analysis)
    figures, risk = compute_key_figures(forecast), compute_risk(forecast, analysis.settings.threshold)
    trough = compute_trough(forecast) if forecast.history.is_positive else None
    return ForecastSummary(analysis, forecast, figures, risk, trough)


def compute_key_figures(forecast: SeriesForecast) -> KeyFigures:
    history, frequency = forecast.history, forecast.history.frequency
    origin, year, is_percent = len(history.values) - 1, frequency.periods_per_year, history.is_positive
    # One day of a seasonal series is too noisy to show growth, so whole weeks are averaged.
    week = frequency.period if frequency.is_daily and forecast.season.any() else 0

    def subtract(values: Floats, base: float) -> Floats:
        return compute_percent_change(values, base) if is_percent else values - base

    def average_history(last_index: int, count: int) -> float:
        values = history.values[max(0, last_index + 1 - count) : last_index + 1]
        return float(np.nanmean(values)) if len(values) == count and np.isfinite(values).any() else np.nan

    def compute_change(step: int) -> Change:
        base = forecast.find_base_index(step)
        count = (week and week * min(MAX_AVERAGED_WEEKS, min(step, base + 1) // week)) or 1
        if count > 1:
            levels = np.quantile(forecast.paths[step - count : step].mean(axis=0), _LEVELS[:3])
        else:
            quantiles = forecast.compute_table("level").quantiles
            levels = np.array([quantiles[name][step - 1] for name in ("median", "lo80", "hi80")])
        median, low, high = subtract(levels, average_history(base, count)).tolist()
        years = (origin + step - base) / year
        has_rate = is_percent and years > 1.05 and median > -100
        rate = 100 * ((1 + median / 100) ** (1 / years) - 1) if has_rate else None
        return Change(
            step, forecast.dates[step - 1], history.dates[base], median, low, high, is_percent, rate, count
        )

    lag, count = (52 * week, MAX_AVERAGED_WEEKS * week) if week else (year, 1)
    base = average_history(origin - lag, count) if origin >= lag else np.nan
    last_year = float(subtract(np.array(average_history(origin, count)), base))
    near_step = year if year < forecast.horizon else week if 0 < week < forecast.horizon else 1
    return KeyFigures(
        compute_change(near_step),
        compute_change(forecast.horizon),
        None if np.isnan(last_year) else last_year,
        _compute_demand(forecast) if forecast.details.is_intermittent else None,
    )


def _compute_demand(forecast: SeriesForecast) -> Demand:
    means, paths = forecast.compute_table("level").mean, forecast.paths
    interval = np.quantile(paths.sum(axis=0), _LEVELS[1:3])
    return Demand(*map(float, (means.mean(), np.mean(paths <= 0), means.sum(), *interval)))


def compute_risk(forecast: SeriesForecast, threshold: float) -> Risk:
    last, paths = forecast.history.values[-1], forecast.adjusted_paths
    p_lower = float(np.mean(paths[-1] < last - _ROUNDING_ERROR * abs(last)))
    if not forecast.history.is_positive:
        return Risk(threshold, p_lower)
    is_below = paths <= (1 - threshold / 100) * last
    peaks = np.maximum.accumulate(paths.clip(last))
    drawdowns = (100 * (1 - (paths / peaks).min(axis=0))).clip(0, 100).round(9)
    probabilities = is_below[-1].mean(), is_below.any(axis=0).mean()
    return Risk(threshold, p_lower, *map(float, (*probabilities, *np.quantile(drawdowns, (0.5, 0.95)))))


def compute_trough(forecast: SeriesForecast) -> Trough:
    last = forecast.history.values[-1]
    paths = np.insert(forecast.adjusted_paths, 0, last, axis=0)
    median, low, high = compute_percent_change(np.quantile(paths.min(axis=0), _LEVELS[:3]), last).tolist()
    dates = np.append(forecast.history.dates[-1], forecast.dates)
    return Trough(median, low, high, dates[int(np.median(paths.argmin(axis=0)))])


def compute_annual(forecast: SeriesForecast) -> tuple[AnnualFigure, ...]:
    """Return the figures of each calendar year that ends within the horizon.

    Observed periods count as observed, and missing ones are interpolated. A figure is left out if it needs
    periods before the first observation, or is a percent change from a value that is not positive.
    """
    history = forecast.history
    observed, length = interpolate_missing(history.values), len(history.values)
    previous_date = history.frequency.shift(history.dates[0], np.array([-1]))
    dates = np.concatenate([previous_date, history.dates, history.get_future_dates(forecast.horizon + 1)])
    years = dates.astype("M8[Y]").astype(np.int64) + 1970

    def compute_sum(start: int, stop: int) -> Floats:
        """Sum the periods `start:stop` of the history followed by each path; NaN if `start` is negative."""
        future = forecast.paths[max(start - length, 0) : max(stop - length, 0)]
        total: Floats = future.sum(axis=0) + (observed[start:stop].sum() if start >= 0 else np.nan)
        return total

    def compute_growth(values: Floats, base: Floats) -> Floats:
        return compute_percent_change(values, np.where(base > 0, base, np.nan))

    figures = []
    for year in range(years[length + 1], years[-1]):
        previous, start, stop = np.searchsorted(years, [year - 1, year, year + 1]) - 1
        total = compute_sum(start, stop)
        samples = {
            "year_end_change": compute_growth(compute_sum(stop - 1, stop), compute_sum(start - 1, start)),
            "average_change": compute_growth(
                total / (stop - start), compute_sum(previous, start) / max(start - previous, 1)
            ),
        } | ({"total": total} if forecast.has_total else {})
        figures += [
            AnnualFigure(year, name, *np.quantile(values, _LEVELS, method="hazen").tolist())
            for name, values in samples.items()
            if not np.isnan(values).any()
        ]
    return tuple(figures)
