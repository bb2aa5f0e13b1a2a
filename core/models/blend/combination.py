"""The members' weights and the intervals' multipliers, from the backtest errors known at an origin."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Dates, Floats, Ints
from ...base.distributions import KNOT_SCORES, QUANTILE_LEVELS
from ...base.series import Series
from .intervals import ROBUSTNESS_THRESHOLD, convert_to_relative, count_independent_errors, shrink_multipliers
from .members import Candidates, MemberForecasts
from .panel_statistics import PanelStatistics, compute_momentum_strength

MAX_PRIOR_WEIGHT = 0.8  # of the pooled member
OWN_PERSISTENCE_RANGE = (0.1, 0.6)  # over which a series' own momentum raises that weight from 0
WEIGHT_UNCERTAINTY = np.array([0.08, 0.08, 0.08, 0.15])  # prior standard deviations, by member
MULTIPLIER_TOLERANCE = 0.3  # a log multiplier of this size is halved, and a smaller one almost ignored


class BacktestSample(NamedTuple):
    """Out-of-sample forecasts of the members at the learned steps, with their errors."""

    keys: np.ndarray[tuple[int], np.dtype[np.str_]]  # (row_count,): of the series
    lengths: Ints  # (row_count,): of the histories
    ordinals: Ints  # (row_count,): of the origins
    is_log: Bools  # (row_count,)
    target_dates: Dates  # (row_count, step_count)
    errors: Floats  # (row_count, step_count): the actual value less the local ensemble's median, or NaN
    offsets: Floats  # these three are stacked `Candidates`
    deviations: Floats
    deviation_offsets: Floats


class Evidence(NamedTuple):
    """The errors that are known at one origin, weighted by their relevance to one series."""

    candidates: Candidates
    errors: Floats  # (row_count, step_count)
    is_log: Bools
    relevance: Floats  # (row_count, step_count); 0 for an unknown error
    independent_count: Floats  # (step_count,)

    @classmethod
    def from_sample(
        cls, sample: BacktestSample, steps: Ints, history: Series, statistics: PanelStatistics
    ) -> Evidence | None:
        """Return None if no error is known at the end of `history`."""
        is_known = (sample.target_dates <= history.dates[-1]) & ~np.isnan(sample.errors)
        rows = np.flatnonzero(is_known.any(axis=1))
        if not rows.size:
            return None
        sample, is_known = BacktestSample._make(column[rows] for column in sample), is_known[rows]
        sharing = np.maximum(statistics.similarity, statistics.population_weight**2)
        # A forecast from a much shorter history has errors of another kind.
        relevance = np.square((sample.lengths / len(history.dates)).clip(max=1))
        relevance = is_known * (relevance * np.where(sample.keys == history.key, 1, sharing))[:, None]
        span = np.where(is_known, sample.ordinals[:, None] - sample.ordinals.min() + 1, 0).max(axis=0)
        series_count = 1 + sharing * (statistics.series_count - 1)
        count = count_independent_errors(
            relevance.sum(axis=0), span / steps, series_count, statistics.correlation
        )
        candidates = Candidates(sample.offsets, sample.deviations, sample.deviation_offsets)
        return cls(candidates, np.where(is_known, sample.errors, 0), sample.is_log, relevance, count)

    def estimate_shifts(self, prior: Floats) -> Floats:
        """Return the weights of `candidates.offsets`, shape (4,), by Bayesian ridge regression."""
        offsets, deviations, _ = self.candidates
        errors = self.errors - offsets @ prior
        scale = (deviations[..., -2] - deviations[..., 1]) / (2 * KNOT_SCORES[-2])
        # The rows of a step count as its independent errors, and all steps together as one.
        weights = self.relevance * self.independent_count / self.relevance.sum(axis=0).clip(1e-9)
        factor = np.sqrt(weights / weights.shape[1]) / np.hypot(scale, errors / ROBUSTNESS_THRESHOLD)
        x = (offsets * factor[..., None]).reshape(-1, 4)
        precision = x.T @ x + np.diag(WEIGHT_UNCERTAINTY**-2)
        shifts: Floats = prior + np.linalg.solve(precision, x.T @ (errors * factor).ravel())
        return shifts

    def estimate_multipliers(self, weights: Floats) -> Floats:
        """Return the multipliers of the deviations that `Candidates.combine` gives, shape (step_count, 7)."""
        median, deviations = self.candidates.combine(weights)
        is_log = self.is_log[:, None, None]
        errors = convert_to_relative((self.errors - median)[..., None], is_log)
        # A knot is calibrated if its level's quantile of the errors, in units of its own deviation, is ±1.
        scores = errors / np.where(deviations, np.abs(convert_to_relative(deviations, is_log)), np.inf)
        ratios = _compute_weighted_quantiles(scores, self.relevance) * np.sign(KNOT_SCORES)
        logs = np.log(shrink_multipliers(ratios, self.independent_count))
        multipliers: Floats = np.exp(logs**3 / (logs**2 + MULTIPLIER_TOLERANCE**2))
        return multipliers


def convert_to_weights(shifts: Floats, local_weights: Floats) -> Floats:
    """Return the weights of the local ensemble plus `shifts`, clipped at 0 and summing to 1."""
    shifts = np.append(shifts[:-1] * (local_weights[:-1] > 0), shifts[-1])  # a rejected member stays out
    weights: Floats = (local_weights * (1 - shifts.sum()) + shifts).clip(0)
    return weights / weights.sum()


def compute_prior_weight(statistics: PanelStatistics, members: MemberForecasts) -> float:
    """Return the pooled member's weight before any error is known.

    It knows more than the local models if there are indicators, similar series, or lasting momentum.
    """
    panel_momentum = statistics.population_weight * compute_momentum_strength(statistics.persistence)
    own_momentum = np.interp(members.persistence, OWN_PERSISTENCE_RANGE, (0, 1))
    advantage = float(np.max([statistics.similarity, panel_momentum, own_momentum]))
    return MAX_PRIOR_WEIGHT * (1 if members.terms else advantage)


def _compute_weighted_quantiles(values: Floats, weights: Floats) -> Floats:
    """Return the quantile of `values[:, step, k]` at QUANTILE_LEVELS[k], shape (step_count, 7)."""
    order = values.argsort(axis=0)
    cumulative = np.take_along_axis(weights[..., None], order, axis=0).cumsum(axis=0)
    rank = (cumulative < cumulative[-1] * QUANTILE_LEVELS).sum(axis=0, keepdims=True)
    quantiles: Floats = np.take_along_axis(values, np.take_along_axis(order, rank, axis=0), axis=0)[0]
    return quantiles
