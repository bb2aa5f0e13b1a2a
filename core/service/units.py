"""Levels as percent changes: on a year earlier (`yoy`), or since the last observation (`change`)."""

import numpy as np

from ..base.arrays import Floats
from ..base.errors import LogcastError
from ..base.series import Series
from ..base.transforms import MAX_MAGNITUDE


def validate_units(units: str, history: Series) -> None:
    if units != "level" and not history.is_positive:
        raise LogcastError(f"{history.name} has values of zero or less, so it has no percent changes.")
    if units == "yoy" and len(history.values) < history.frequency.periods_per_year:
        raise LogcastError(
            f"{history.name} has under a year of history, so it has no change on a year earlier."
        )


def convert_future(history: Series, future: Floats, units: str) -> Floats:
    """Convert the levels that follow `history`, shape (horizon,) or (horizon, path_count)."""
    validate_units(units, history)
    if units == "level":
        return future
    if units == "change":
        return compute_percent_change(future, history.values[-1])
    year = history.frequency.periods_per_year
    base = np.empty_like(future)
    base.T[..., :year], base[year:] = history.values[-year:][: len(future)], future[:-year]
    return compute_percent_change(future, base)


def convert_history(history: Series, units: str) -> Floats:
    if units == "yoy":
        year = history.frequency.periods_per_year
        return compute_percent_change(
            history.values, np.append(np.full(year, np.nan), history.values)[:-year]
        )
    return convert_future(history, history.values, units)


def compute_percent_change(values: Floats, base: Floats | float) -> Floats:
    with np.errstate(all="ignore"):
        changes: Floats = 100 * (np.minimum(values / base, MAX_MAGNITUDE) - 1)
    return changes
