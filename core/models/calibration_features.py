"""The features from which `calibrated` predicts the size of an error. All are on the modeled scale."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Dates, Floats, Ints, interpolate_missing
from ..base.distributions import QuantileDistribution
from ..base.panel import Cutoffs, Panel
from ..evaluation.expanding import compute_expanding_mean, find_latest_rows

SEASON_HALF_LIFE = 4  # cycles
MAX_SEASON_CYCLES = 24  # older cycles would weigh under 2%
MIN_PANEL_SIZE = 3  # for a median that no single series can move far


class CutoffFeatures(NamedTuple):
    """A row for each cutoff."""

    origin: Dates
    length: Ints
    is_log: Bools  # only series on logs are comparable with each other
    location: Floats  # (row_count, horizon)
    scale: Floats  # (row_count, horizon)
    seasonal_baseline: Floats  # (row_count, horizon): the last value, moved by the season alone
    growth_rates: Floats  # (row_count, 3), per period: the last cycle, the last period, all history

    @classmethod
    def compute(
        cls, panel: Panel, cutoffs: Cutoffs, forecast: QuantileDistribution, period: int
    ) -> CutoffFeatures:
        horizon, histories = forecast.knots.shape[1], map(panel.get_history, *cutoffs, strict=True)
        rows = [
            _describe_history(transform.apply(history.values), period, horizon)
            for history, transform in zip(histories, forecast.transforms, strict=True)
        ]
        is_log = np.array([transform.power == 0 for transform in forecast.transforms])
        origins, (baselines, rates) = panel.get_origins(cutoffs), map(np.array, zip(*rows, strict=True))
        lengths = cutoffs.time_index + 1
        return cls(origins, lengths, is_log, forecast.location, forecast.scale, baselines, rates)


class PanelStatistics(NamedTuple):
    """What is typical of the series on logs, using only the cutoffs up to each date."""

    dates: Dates
    mean_growth: Floats  # (date_count,)
    typical_scale: Floats  # (date_count, horizon)
    rate_dates: Dates  # growth changes too fast to carry forward, so the medians have dates of their own
    median_rates: Floats  # (rate_date_count, 2): over the last cycle and the last period

    @classmethod
    def estimate(cls, features: CutoffFeatures, dates: Dates, weights: Floats) -> PanelStatistics:
        rows = features.is_log & (features.scale[:, 0] > 0)
        origins, rates, weights = features.origin[rows], features.growth_rates[rows], weights[rows]
        date_index = np.searchsorted(dates, origins)
        mean_growth = compute_expanding_mean(date_index, rates[:, 0], weights, len(dates))
        log_scales = np.log(features.scale[rows])
        typical_scale = np.exp(compute_expanding_mean(date_index, log_scales, weights[:, None], len(dates)))
        rate_dates, counts = np.unique(origins, return_counts=True)
        rate_dates = rate_dates[counts >= MIN_PANEL_SIZE]
        medians = [np.median(rates[origins == date, :2], axis=0) for date in rate_dates]
        return cls(dates, mean_growth, typical_scale, rate_dates, np.reshape(medians, (-1, 2)))


def build_scale_features(features: CutoffFeatures, statistics: PanelStatistics) -> Floats:
    """Return the regressors of the log absolute error, shape (row_count, horizon, 5).

    Columns: intercept, relative scale, distance from the baseline, growth deviation, 10 / length.
    """
    steps = np.arange(1, features.location.shape[1] + 1)
    date = find_latest_rows(statistics.dates, features.origin)
    growth = np.where(features.is_log, statistics.mean_growth[date], features.growth_rates[:, 2])
    panel_rates = features.growth_rates[:, :2].copy()
    has_panel = features.is_log & np.isin(features.origin, statistics.rate_dates)
    rate_rows = statistics.rate_dates.searchsorted(features.origin[has_panel])
    panel_rates[has_panel] = statistics.median_rates[rate_rows]

    is_deterministic = features.scale == 0
    scale = np.where(is_deterministic, 1, features.scale)
    typical_scale = statistics.typical_scale[date].take(steps - 1, axis=1, mode="clip")
    relative_scale = np.where(features.is_log[:, None] & ~is_deterministic, scale / typical_scale, 1)
    distance = np.abs(features.location - features.seasonal_baseline - growth[:, None] * steps) / scale
    excess_rates = np.hstack([features.growth_rates, panel_rates]) - growth[:, None]
    excess_growth = np.hypot.reduce(excess_rates, axis=1)[:, None] * steps / scale
    deviation = np.hypot(distance, excess_growth) / np.sqrt(1 + excess_rates.shape[1])
    columns = np.log(relative_scale), np.log1p(distance), np.log1p(deviation), 10 / features.length[:, None]
    x: Floats = np.stack(np.broadcast_arrays(1, *columns), -1)
    return np.nan_to_num(x)


def _describe_history(y: Floats, period: int, horizon: int) -> tuple[Floats, Floats]:
    """Return the seasonal baseline and the growth rates of one series."""
    if np.count_nonzero(np.isfinite(y)) < 2:
        return np.zeros(horizon), np.zeros(3)
    y = interpolate_missing(np.where(np.isfinite(y), y, np.nan))
    period = period if len(y) > period else 1
    cycle_growth = (y[period:] - y[:-period]) / period
    season = np.zeros(period)  # what each season, from the next one on, adds to growth
    if cycle_count := min(len(cycle_growth) // period, MAX_SEASON_CYCLES):
        length = cycle_count * period
        weights = 0.5 ** (np.arange(cycle_count)[::-1] / SEASON_HALF_LIFE)
        excess = (np.diff(y[-length - 1 :]) - cycle_growth[-length:]).reshape(-1, period)
        season = weights @ excess / weights.sum()
        season -= season.mean()
    baseline = y[-1] + season[np.arange(horizon) % period].cumsum()
    return baseline, np.array([cycle_growth[-1], y[-1] - y[-2] - season[-1], cycle_growth.mean()])
