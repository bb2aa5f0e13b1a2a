"""Shocks, their removal from a series, and what they leave in its forecast."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log

import numpy as np

from ...base.arrays import Floats
from ...base.transforms import Transform

SPIKE, LEVEL_SHIFT = "spike", "level shift"
COLLAPSE, SURGE = "temporary collapse", "temporary surge"
RECOVERY_HALF_LIFE_YEARS = 0.5


@dataclass(frozen=True)
class Shock:
    """The periods from `start` to before `stop`. Sizes are observed less expected, on the modeled scale."""

    kind: str
    start: int
    stop: int
    peak: int  # the index at which `size` was measured
    size: float
    last_size: float = 0.0  # of an episode that has not recovered by the end of the series

    def compute_effect(self, observed: float, transform: Transform) -> float:
        """Return the size in the data's units, given the `observed` value at the peak."""
        return float(observed - transform.invert(transform.apply(np.array([observed])) - self.size)[0])


def remove_shocks(y: Floats, shocks: Iterable[Shock]) -> Floats:
    """Return `y` with temporary shocks missing, and the history before each shift moved to the new level."""
    y = y.copy()
    for shock in shocks:
        if shock.kind == LEVEL_SHIFT:
            y[: shock.start] += shock.size
        else:
            y[shock.start : shock.stop] = np.nan
    return y


def compute_shock_effects(shocks: list[Shock], length: int, horizon: int, periods_per_year: int) -> Floats:
    """Return what remains, at each step after `length` periods, of an episode that has not recovered."""
    if not shocks:
        return np.zeros(horizon)
    years = (np.arange(1, horizon + 1) + length - shocks[-1].stop) / periods_per_year
    return np.asarray(shocks[-1].last_size * 0.5 ** (years / RECOVERY_HALF_LIFE_YEARS))


def compute_pending_shifts(
    shocks: list[Shock], y: Floats, horizon: int, periods_per_year: int, transform: Transform
) -> Floats:
    """Return the changes in the forecast, shape (2, horizon), if the last shock stays and if it reverses.

    A level shift may reverse for half a year, and by less and less until it is a year old.
    """
    shifts, max_factor = np.zeros((2, horizon)), 20
    if not shocks:
        return shifts
    shock, stop = shocks[-1], np.flatnonzero(y == y)[-1] + 1
    if shock.kind == LEVEL_SHIFT:
        shifts[1] = -shock.size * np.clip(2 - 2 * (stop - shock.start) / max(4, periods_per_year), 0, 1)
    elif shock.stop == stop:
        shifts[0], max_factor = shock.last_size or shock.size, 3 if shock.size > 0 else max_factor
        shifts -= compute_shock_effects(shocks, len(y), horizon, periods_per_year)
    # On logs, an unlimited upper tail would make the mean explode.
    return np.minimum(shifts, log(max_factor)) if transform.power == 0 else shifts
