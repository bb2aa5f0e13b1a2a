"""The cutoffs from which the blend learns. Whether one is selected depends on nothing later."""

from dataclasses import replace
from itertools import compress

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.panel import Cutoffs, Panel
from ...base.transforms import LOG
from ...evaluation.cutoffs import estimate_fit_cost, rank_series, sample_cutoffs
from ..preprocessing import Preprocessing, mark_periods
from .indicators import MacroInputs
from .states import States

MAX_TRAINING_SERIES = 100  # of those that start on one date; of n that start in turn, about this × ln(n)
LOCAL_FIT_DENSITY = 1.5  # n training rows give at most twice this times √n fits of the local ensemble
LOCAL_FIT_BUDGET = 10_000  # the cost of those fits grows by at most this much each time the data grows e-fold


def select_training_series(panel: Panel) -> Panel:
    """Keep each series with probability MAX_TRAINING_SERIES over the number that had started when it did."""
    ranks, starts = rank_series(panel)
    counts = np.sort(starts).searchsorted(starts, "right")
    is_selected = (counts * (ranks * np.sqrt(2) % 1) < MAX_TRAINING_SERIES) & ~np.isnat(starts)
    return replace(panel, series=tuple(compress(panel.series, is_selected)) or panel.series[:1])


def build_training_states(
    panel: Panel, preprocessing: Preprocessing, steps: Ints, macro: MacroInputs
) -> tuple[Cutoffs, States] | None:
    """Return the pooled regression's training rows, by series and then by date, or None if there are none."""
    cutoffs, _ = sample_cutoffs(panel, period=1)
    period, parts, indices = preprocessing.get_period(panel.frequency), [], []
    for series_index, rows in _group_rows(cutoffs):
        series, time_index = panel.series[series_index], cutoffs.time_index[rows]
        values = np.where(mark_periods(series, preprocessing.exclude), np.nan, series.values)
        # A series is modeled on logs until its first value that is not positive.
        is_log = ~np.logical_or.accumulate(values <= 0) & (preprocessing.transform != "none")
        for uses_logs in (True, False):
            is_selected = (is_log[time_index] == uses_logs) & ~np.isnan(values[time_index])
            if is_selected.any():
                y, selected = LOG.apply(values[is_log]) if uses_logs else values, time_index[is_selected]
                parts.append(States.from_values(y, series.dates, uses_logs, selected, steps, period, macro))
                indices.append(rows[is_selected])
    if not parts or not (states := States.concatenate(parts)).is_usable.any():
        return None
    is_usable = states.is_usable
    return cutoffs.select_rows(np.concatenate(indices)[is_usable]), states.select_rows(is_usable)


def select_local_fits(panel: Panel, cutoffs: Cutoffs, period: int, relative_cost: float) -> Bools:
    """Mark the few `cutoffs` at which the local ensemble is backtested."""
    costs, phases = (
        np.zeros(len(cutoffs.time_index)),
        rank_series(panel)[0][cutoffs.series_index] * np.sqrt(3),
    )
    for series_index, rows in _group_rows(cutoffs):
        series = panel.series[series_index]
        costs[rows] = relative_cost * estimate_fit_cost(series, period)[cutoffs.time_index[rows]]
    _, date_index = np.unique(panel.get_origins(cutoffs), return_inverse=True)
    row_count, cost = np.bincount(date_index).cumsum(), np.bincount(date_index, costs).cumsum()
    probability: Floats = np.minimum(LOCAL_FIT_DENSITY / np.sqrt(row_count), LOCAL_FIT_BUDGET / cost)
    # Multiples of √2 modulo 1 are evenly spread, and independent of those that selected `cutoffs`.
    is_selected: Bools = (cutoffs.time_index * np.sqrt(2) + phases) % 1 < probability[date_index]
    return is_selected


def _group_rows(cutoffs: Cutoffs) -> list[tuple[int, Ints]]:
    """Return each series' index with its rows. `cutoffs` are ordered by series."""
    indices, starts = np.unique(cutoffs.series_index, return_index=True)
    return list(zip(indices, np.split(np.arange(len(cutoffs.series_index)), starts)[1:], strict=True))
