"""Separate calendar effects, shocks and regressors' effects from a series, on the modeled scale."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.forecast import RegressorEffect
from ...base.transforms import Transform
from ...evaluation.expanding import compute_moving_mean
from .calendar import Calendar
from .regressors import estimate_preliminary_effects, estimate_regressor_effects
from .shock_search import detect_shocks
from .shocks import LEVEL_SHIFT, SPIKE, Shock, compute_shock_effects, remove_shocks

MAX_SMALL_COUNT = 20


@dataclass(frozen=True, eq=False)
class Decomposition:
    adjusted: Floats  # (length,)
    effects: Floats  # (length + horizon,): the sum of those that continue into the future
    shocks: list[Shock]
    components: Mapping[str, Floats]
    regressor_effects: tuple[RegressorEffect, ...] = ()

    def remove_regressors(self, regressors: Mapping[str, Floats], period: int) -> Decomposition:
        effects, estimates = estimate_regressor_effects(self.adjusted, regressors, period)
        adjusted = self.adjusted - effects[: len(self.adjusted)]
        return replace(self, adjusted=adjusted, effects=self.effects + effects, regressor_effects=estimates)


@dataclass(frozen=True, eq=False)
class Decomposer:
    period: int
    periods_per_year: int
    horizon: int
    calendar: Calendar | None
    regressors: Mapping[str, Floats]  # each (length + horizon,); their effects stay in the adjusted series
    is_kept: Bools | None  # (length,): periods that are never shocks; None turns detection off

    def decompose(self, values: Floats, transform: Transform) -> Decomposition:
        """Alternate between the calendar effects and the shocks, since each can hide or mimic the other."""
        y, length = transform.apply(values), len(values)
        net = y
        if self.regressors and (self.calendar or self.is_kept is not None):
            net = y - estimate_preliminary_effects(y, self.regressors, self.period)
        shocks: list[Shock] = []
        components: dict[str, Floats] = {}
        effects = np.zeros(length + self.horizon)
        if self.calendar:
            components = self.calendar.estimate_components(net, is_robust=True)
            effects = sum(components.values(), effects)
        if self.is_kept is not None:
            shocks = self._detect_shocks(net - effects[:length], values, transform, self.is_kept)
        if self.calendar:
            components = self.calendar.estimate_components(remove_shocks(net, shocks), is_robust=False)
            effects = sum(components.values(), np.zeros(len(effects)))
            if shocks and self.is_kept is not None:
                shocks = self._detect_shocks(net - effects[:length], values, transform, self.is_kept)
            trend = self._compute_trend(y - effects[:length], shocks, self.calendar)
            components = {"trend": trend} | components
        adjusted = remove_shocks(y - effects[:length], shocks)
        effects[length:] += compute_shock_effects(shocks, length, self.horizon, self.periods_per_year)
        return Decomposition(adjusted, effects, shocks, components)

    def _compute_trend(self, y: Floats, shocks: list[Shock], calendar: Calendar) -> Floats:
        """Return a moving mean that steps at each level shift."""
        shifts = remove_shocks(np.zeros(len(y)), (shock for shock in shocks if shock.kind == LEVEL_SHIFT))
        return compute_moving_mean(remove_shocks(y, shocks), calendar.trend_window, is_centered=True) - shifts

    def _detect_shocks(self, y: Floats, values: Floats, transform: Transform, is_kept: Bools) -> list[Shock]:
        period = 1 if self.calendar else self.period
        shocks = detect_shocks(y, period, self.periods_per_year, transform)
        return [
            shock
            for shock in shocks
            if not is_kept[shock.start : shock.stop].any() and not _is_count_noise(shock, values, transform)
        ]


def _is_count_noise(shock: Shock, values: Floats, transform: Transform) -> bool:
    """Whether a spike among small counts is within 5 standard deviations on the Anscombe scale.

    Counts are skewed, so on logs and on levels their tails look like outliers.
    """
    observed = values[shock.peak]
    expected = observed - shock.compute_effect(observed, transform)
    is_count = expected < MAX_SMALL_COUNT and not ((values % 1 > 0) | (values < 0)).any()
    score = 2 * np.ptp(np.sqrt(np.fmax([observed, expected], 0) + 3 / 8))
    return shock.kind == SPIKE and is_count and score < 5
