"""The cutoffs of a backtest: all of them while their cost is within a budget, and a sample after that.

Whether a cutoff is selected depends on nothing later, so a panel that ends there selects it too.
"""

import numpy as np

from ..base.arrays import Dates, Floats, Ints
from ..base.limits import MIN_OBSERVATIONS
from ..base.panel import Cutoffs, Panel
from ..base.series import Series

# The unit of cost is one observation in an automatic ARIMA fit of a quarterly series: about 15 microseconds.
MAX_BACKTEST_COST = 600_000
MAX_COST_PER_SERIES = 100_000
MIN_CUTOFF_DENSITY = 12  # at any cost, about 0.7 times this many cutoffs each time the history doubles
_FIT_OVERHEAD = 10  # in observations
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples modulo 1 are evenly spread and favor no season


def estimate_fit_cost(series: Series, period: int) -> Floats:
    """Return the approximate cost of an automatic ARIMA fit at each time index, shape (length,)."""
    has_missing_values = np.logical_or.accumulate(np.isnan(series.values))
    cost = (np.arange(len(series.values)) + _FIT_OVERHEAD) * (period + 8) / 12
    return np.where(has_missing_values, cost * max(4, period), cost)


def list_cutoffs(panel: Panel) -> Cutoffs:
    """Return every observed period with at least MIN_OBSERVATIONS up to it, by series and then by date."""
    time_indices = [_list_time_indices(series) for series in panel.series]
    series_index = np.repeat(np.arange(len(time_indices)), [len(indices) for indices in time_indices])
    return Cutoffs(series_index, np.concatenate(time_indices))


def sample_cutoffs(panel: Panel, period: int, budget_multiplier: float = 1) -> tuple[Cutoffs, Floats]:
    """Return a sample of cutoffs and the probability with which each was selected.

    A larger `budget_multiplier` selects a superset.
    """
    cutoffs = list_cutoffs(panel)
    series_index, time_index = cutoffs
    costs = [estimate_fit_cost(series, period)[_list_time_indices(series)] for series in panel.series]
    _, date_index = np.unique(panel.get_origins(cutoffs), return_inverse=True)
    cumulative_cost = np.bincount(date_index, np.concatenate(costs)).cumsum()
    series_count = np.bincount(date_index, np.diff(series_index, prepend=-1) > 0).cumsum()
    budget = budget_multiplier * np.minimum(MAX_BACKTEST_COST, MAX_COST_PER_SERIES * series_count)
    minimum = MIN_CUTOFF_DENSITY / (time_index * series_count[date_index])
    probability = np.maximum((budget / cumulative_cost)[date_index], minimum).clip(max=1)

    phases = rank_series(panel)[0] * 7**0.5
    is_selected = (time_index * _GOLDEN_RATIO + phases[series_index]) % 1 < probability
    return cutoffs.select_rows(is_selected), probability[is_selected]


def rank_series(panel: Panel) -> tuple[Ints, Dates]:
    """Return each series' rank and its first cutoff, which is NaT if it has none.

    Series are ranked by that date, then by the shape of the history up to it, and last by key. A sample that
    depends on ranks is thus independent of order, units and later data, and of names except among ties.
    """
    dates, values = (
        np.full(len(panel.series), "NaT", "M8[D]"),
        np.zeros((len(panel.series), MIN_OBSERVATIONS)),
    )
    for index, series in enumerate(panel.series):
        if len(observed := np.flatnonzero(series.values == series.values)) >= MIN_OBSERVATIONS:
            dates[index] = series.dates[observed[MIN_OBSERVATIONS - 1]]
            values[index] = series.values[observed[:MIN_OBSERVATIONS]]
    shapes = (
        values / np.abs(values).max(axis=1, keepdims=True).clip(1e-300) @ np.arange(1, MIN_OBSERVATIONS + 1)
    )
    keys = np.array([series.key for series in panel.series])
    return np.lexsort((keys, shapes.round(9), dates)).argsort(), dates


def _list_time_indices(series: Series) -> Ints:
    is_observed = ~np.isnan(series.values)
    return np.flatnonzero(is_observed & (is_observed.cumsum() >= MIN_OBSERVATIONS))
