"""Forecast distributions. Arrays have a row for each cutoff and a column for each step of the horizon."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import NormalDist
from typing import Protocol

import numpy as np

from .arrays import Bools, Floats, Ints
from .transforms import Transform

QUANTILE_NAMES = ("lo95", "lo80", "lo50", "median", "hi50", "hi80", "hi95")
QUANTILE_LEVELS = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
MEDIAN_INDEX = 3
UNBOUNDED = (-np.inf, np.inf)
_MAX_SCORE = 12.0  # the tails end here, which keeps every mean finite


def compute_normal_scores(levels: Floats) -> Floats:
    """Return the standard normal quantiles at the probabilities `levels`, shape (level_count,)."""
    return np.fromiter(map(NormalDist().inv_cdf, levels.tolist()), float)


KNOT_SCORES = compute_normal_scores(QUANTILE_LEVELS)
_SCORES_WITH_TAILS = np.array([-_MAX_SCORE, *KNOT_SCORES, _MAX_SCORE])


class Distribution(Protocol):
    """Marginal distributions, in the data's units."""

    def compute_quantiles(self, levels: Floats = QUANTILE_LEVELS) -> Floats:
        """Return shape (row_count, horizon, level_count)."""

    def compute_mean(self) -> Floats:
        """Return shape (row_count, horizon)."""


@dataclass(frozen=True, eq=False)
class SampleDistribution:
    """The empirical distribution of simulated paths."""

    paths: Floats  # (row_count, horizon, path_count)

    def compute_quantiles(self, levels: Floats = QUANTILE_LEVELS) -> Floats:
        return np.moveaxis(np.quantile(self.paths, levels, axis=-1, method="hazen"), 0, -1)

    def compute_mean(self) -> Floats:
        mean: Floats = self.paths.mean(axis=-1)
        return mean


@dataclass(frozen=True, eq=False)
class QuantileDistribution:
    """A distribution that is piecewise linear in the normal score on the modeled scale, so it may be skewed.

    Each tail is that of the normal distribution with the same median and outermost knot.
    Values are back-transformed and then clipped to the bounds.
    """

    knots: Floats  # (row_count, horizon, 7): the quantiles at QUANTILE_LEVELS, on the modeled scale
    transforms: tuple[Transform, ...]  # (row_count,)
    bounds: Floats  # (row_count, 2), in the data's units

    @classmethod
    def from_normal(
        cls,
        mean: Floats,
        standard_deviation: Floats,
        transform: Transform,
        bounds: tuple[float, float] = UNBOUNDED,
    ) -> QuantileDistribution:
        """Return one row from `mean` and `standard_deviation`, shape (horizon,), on the modeled scale."""
        knots = mean[:, None] + standard_deviation[:, None] * KNOT_SCORES
        return cls(knots[None], (transform,), np.array([bounds]))

    @classmethod
    def concatenate(cls, parts: Sequence[QuantileDistribution]) -> QuantileDistribution:
        return cls(
            np.concatenate([part.knots for part in parts]),
            tuple(transform for part in parts for transform in part.transforms),
            np.concatenate([part.bounds for part in parts]),
        )

    def select_rows(self, rows: Bools | Ints | slice) -> QuantileDistribution:
        indices = np.arange(len(self.transforms))[rows]
        return QuantileDistribution(
            self.knots[rows], tuple(self.transforms[index] for index in indices), self.bounds[rows]
        )

    @property
    def location(self) -> Floats:
        """The median on the modeled scale, shape (row_count, horizon)."""
        return self.knots[..., MEDIAN_INDEX]

    @property
    def scale(self) -> Floats:
        """The standard deviation of the normal distribution with the same 80% width, on the modeled scale."""
        return (self.knots[..., -2] - self.knots[..., 1]) / (2 * float(KNOT_SCORES[-2]))

    def apply_transform(self, values: Floats) -> Floats:
        """Map `values`, shape (row_count, ...), from the data's units to each row's modeled scale."""
        modeled = np.empty(values.shape)
        for transform, rows in self._group_rows().items():
            modeled[rows] = transform.apply(values[rows])
        return modeled

    def invert_transform(self, modeled: Floats) -> Floats:
        """Map `modeled`, shape (row_count, ...), to the data's units, within each row's bounds."""
        values = np.empty(modeled.shape)
        for transform, rows in self._group_rows().items():
            values[rows] = transform.invert(modeled[rows])
        return self._clip_to_bounds(values)

    def compute_quantiles(self, levels: Floats = QUANTILE_LEVELS) -> Floats:
        if levels is QUANTILE_LEVELS:
            return self.invert_transform(self.knots)
        return self.evaluate_scores(compute_normal_scores(levels))

    def evaluate_scores(self, scores: Floats) -> Floats:
        """Return the values at the normal `scores`, shape (row_count, horizon, score_count)."""
        return self.invert_transform(self.location[..., None] + self._compute_deviations(scores))

    def compute_median(self) -> Floats:
        return self.invert_transform(self.location)

    def compute_mean(self) -> Floats:
        """Integrate numerically; for a normal distribution on logs this is exp(location + variance / 2)."""
        scores, weights = _get_quadrature_rule()
        median = self.compute_median()
        return self._clip_to_bounds(median + (self.evaluate_scores(scores) - median[..., None]) @ weights)

    def compute_standard_deviation(self) -> Floats:
        scores, weights = _get_quadrature_rule()
        deviations = self.evaluate_scores(scores) - self.compute_mean()[..., None]
        standard_deviation: Floats = np.hypot.reduce(deviations * np.sqrt(weights), axis=-1)
        return standard_deviation

    def compute_taylor_mean(self) -> Floats:
        """Return the second-order mean (R's `biasadj`), which is median × (1 + variance / 2) on logs."""
        scores, weights = _get_quadrature_rule()
        median, deviations = self.compute_median(), self._compute_deviations(scores)
        power = np.array([transform.power for transform in self.transforms])[:, None]
        with np.errstate(all="ignore"):
            relative = deviations / (np.abs(median) ** power)[..., None]
            correction = np.abs(median) * ((relative + (1 - power[..., None]) * relative**2 / 2) @ weights)
        return self._clip_to_bounds(median + np.nan_to_num(correction, posinf=0, neginf=0))

    def _compute_deviations(self, scores: Floats) -> Floats:
        """Return the distances from the median at `scores`, on the modeled scale."""
        deviations = self.knots - self.location[..., None]
        tails = deviations[..., [0, -1]] * _MAX_SCORE / KNOT_SCORES[-1]
        extended = np.concatenate([tails[..., :1], deviations, tails[..., 1:]], axis=-1)
        result: Floats = extended @ _get_interpolation_matrix(scores.tobytes())
        return result

    def _clip_to_bounds(self, values: Floats) -> Floats:
        clipped: Floats = values.T.clip(*self.bounds.T).T
        return clipped

    def _group_rows(self) -> dict[Transform, list[int]]:
        groups: dict[Transform, list[int]] = {}
        for row, transform in enumerate(self.transforms):
            groups.setdefault(transform, []).append(row)
        return groups


@lru_cache(4)
def _get_interpolation_matrix(scores: bytes) -> Floats:
    """Return the weights of the knots and tails at the float64 `scores`, shape (9, score_count)."""
    rows = np.eye(len(_SCORES_WITH_TAILS))
    return np.array([np.interp(np.frombuffer(scores), _SCORES_WITH_TAILS, row) for row in rows])


@cache
def _get_quadrature_rule() -> tuple[Floats, Floats]:
    """Return Gauss-Legendre nodes between the knots, and their weights under the standard normal density."""
    edges = np.sort([*_SCORES_WITH_TAILS, -7, -4, 4, 7])
    nodes, weights = np.polynomial.legendre.leggauss(12)
    half_widths = np.diff(edges)[:, None] / 2
    scores = (edges[:-1, None] + half_widths * (nodes + 1)).ravel()
    weights = (half_widths * weights).ravel() * np.exp(-(scores**2) / 2)
    return scores, weights / weights.sum()
