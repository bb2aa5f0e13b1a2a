"""The test statistics of Chen and Liu (1993) for a spike and for a level shift at every observation."""

from dataclasses import dataclass
from functools import lru_cache
from math import sqrt

import numpy as np

from ...base.arrays import Floats, Ints
from .robust import INLIER_LIMIT, compute_median, compute_robust_scale, compute_row_medians

SEASONAL_WINDOW = 9  # cycles
LOCAL_SCALE_RADIUS = 10  # observations
MIN_SHIFT_POSITION = 3  # fewer observations define no level
FILTER_LENGTH = 24
# (AR, MA) coefficients of the ARIMA(1,1,1) null models, from a noisy level to a trend with momentum.
NULL_MODELS = np.array([(0, 0.85), (0, 0.65), (0, 0.35), (0, 0), (0.5, 0), (0.9, 0.6), (0.9, 0.2)])
_AR, _MA = NULL_MODELS.T[..., None]
_FILTERS = np.hstack([np.ones_like(_AR), (_MA - _AR) * _MA ** np.arange(FILTER_LENGTH - 1)])
_SHIFT_NORMS = np.sqrt(np.cumsum(_FILTERS**2, axis=1))
_SPIKE_NORMS = np.sqrt(np.cumsum(np.diff(_FILTERS, prepend=0) ** 2, axis=1))


@dataclass(frozen=True, eq=False)
class ShockScores:
    """Arrays have one element per observation. A score is an estimated effect over its standard error."""

    indices: Ints  # of the observations in the series
    adjusted: Floats  # the observations, net of season and drift
    changes: Floats  # of `adjusted` from the previous observation, scaled to one period
    change_scale: float
    innovation_scale: float
    persistence: float  # the share of an innovation that is permanent, at most 1
    spike_scores: Floats
    shift_scores: Floats
    shift_sizes: Floats

    def compute_sizes(self) -> Floats:
        """Return the larger of the two absolute scores."""
        return np.maximum(np.abs(self.spike_scores), np.abs(self.shift_scores))

    def is_spike(self, position: int) -> bool:
        return bool(abs(self.spike_scores[position]) > abs(self.shift_scores[position]))

    def compute_local_scale(self, position: int) -> float:
        """Return the volatility around `position` relative to that of the whole series.

        A steep recovery is no evidence of volatility, so what follows raises it by half at most.
        """
        start = max(0, min(position - LOCAL_SCALE_RADIUS, len(self.changes) - 2 * LOCAL_SCALE_RADIUS - 1))
        scale = compute_robust_scale(self.changes[start : start + 2 * LOCAL_SCALE_RADIUS + 1])
        if position > LOCAL_SCALE_RADIUS:
            earlier = self.changes[max(0, position - 2 * LOCAL_SCALE_RADIUS) : position]
            scale = min(scale, 1.5 * compute_robust_scale(earlier))
        return scale / self.change_scale

    def compute_forecast_scale(self, steps: int) -> float:
        """Return the null model's standard deviation `steps` periods ahead."""
        return self.innovation_scale * sqrt(1 + (steps - 1) * self.persistence**2)


def compute_shock_scores(y: Floats, period: int) -> ShockScores | None:
    """Score `y` (NaN is missing) under the null model that fits it best. None if `y` has no noise."""
    indices = np.flatnonzero(y == y)
    adjusted = (y - _estimate_season(y, period))[indices]
    spacing, differences = indices[1:] - indices[:-1], adjusted[1:] - adjusted[:-1]
    slopes = differences / spacing
    deviations = slopes - compute_median(slopes)
    change_scale = compute_robust_scale(deviations)
    if change_scale <= 1e-9 * np.abs(adjusted).max():
        return None
    is_inlier = np.abs(deviations) <= INLIER_LIMIT * change_scale
    drift = differences[is_inlier].sum() / spacing[is_inlier].sum()
    changes = differences - drift * spacing
    # The drift may have paused during a gap.
    is_paused = (spacing > 1) & (np.abs(differences) < np.abs(changes))
    changes = np.where(is_paused, differences, changes) / change_scale
    count = len(changes)

    clipped = np.concatenate([np.zeros(FILTER_LENGTH - 1), changes.clip(-INLIER_LIMIT, INLIER_LIMIT)])
    errors = _FILTERS @ np.ndarray((FILTER_LENGTH, count), float, clipped, 8 * (FILTER_LENGTH - 1), (-8, 8))
    model = int(np.abs(errors).sum(axis=1).argmin())
    innovation_scale = compute_robust_scale(errors[model])
    persistence = min(1.0, (1 - _MA[model, 0]) / (1 - _AR[model, 0]))
    spacing_factors = np.sqrt(1 + (spacing - 1) * persistence**2)
    changes /= spacing_factors

    # The correlation of the innovations with the pattern that each kind of shock leaves in them.
    weights = _FILTERS[model]
    shift_sums = np.zeros(count + 2)
    innovations = np.convolve(changes, weights)[:count]
    shift_sums[1:-1] = np.convolve(innovations[::-1], weights)[:count][::-1]
    remaining = np.arange(count, -1, -1).clip(max=FILTER_LENGTH - 1)  # the series' end truncates a pattern
    spike_norms, shift_norms = _SPIKE_NORMS[model, remaining], _SHIFT_NORMS[model, remaining]
    shift_scores = shift_sums[:-1] / (shift_norms * innovation_scale)
    shift_scores[:MIN_SHIFT_POSITION] = 0
    # A spike must reverse; the observation next to a large shift has a high score too.
    is_reversed = np.zeros(count + 1, bool)
    is_reversed[1:-1] = np.abs(changes[1:] + changes[:-1]) < np.abs(changes[1:] - changes[:-1]) / 2
    return ShockScores(
        indices,
        adjusted - drift * indices,
        np.concatenate([[0], changes * change_scale]),
        change_scale,
        innovation_scale * change_scale,
        persistence,
        is_reversed * (shift_sums[:-1] - shift_sums[1:]) / (spike_norms * innovation_scale),
        shift_scores,
        shift_sums[:-1] / shift_norms**2 * change_scale * np.concatenate([[1], spacing_factors]),
    )


def _estimate_season(y: Floats, period: int) -> Floats | float:
    """Accumulate the mean change in the same season of the nearest other cycles, without outlying changes.

    Among changes, a level shift is one outlier and a collapse a few, so neither distorts the season.
    """
    if period < 2 or len(y) < 2 * period:
        return 0.0
    cycle_count = -(-len(y) // period)
    changes = np.full((cycle_count, period), np.nan)
    changes.ravel()[1 : len(y)] = y[1:] - y[:-1]
    windows = _get_cycle_windows(cycle_count)
    medians = compute_row_medians(changes[windows].transpose(0, 2, 1))
    errors = np.abs(changes - medians)
    is_inlier = errors <= INLIER_LIMIT * compute_robust_scale(errors)
    cleaned = np.where(is_inlier, changes, medians)
    expected = (cleaned[windows].sum(axis=1) - cleaned) / (windows.shape[1] - 1)
    season: Floats = (expected - expected.sum(axis=1, keepdims=True) / period).cumsum()
    return season[: len(y)]


@lru_cache(256)
def _get_cycle_windows(cycle_count: int) -> Ints:
    """Return the indices of the cycles nearest to each, itself included, shape (cycle_count, window)."""
    window = min(SEASONAL_WINDOW, cycle_count)
    starts: Ints = (np.arange(cycle_count) - window // 2).clip(0, cycle_count - window)
    return starts[:, None] + np.arange(window)
