"""The pooled regression's regressors and priors. docs/blend.md gives the equations and their origin."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from . import filters
from .indicators import SUPPLY, TREND
from .panel_statistics import PanelStatistics, compute_momentum_strength
from .states import States

TREND_COLUMN, VALUATION_COLUMN, SUPPLY_COLUMNS = 0, 2, slice(3, 5)  # of `Design.features`

MOMENTUM_DECAY = 0.5  # a year
VALUATION_YEARS = 7.0  # the time constant of the return to the mean ratio of price to income
SUPPLY_YEARS = 2.0
SUPPLY_EFFECTS = (-0.15, 0.07)  # the long-run log price change per log gap in months' supply and in permits
INDICATOR_UNCERTAINTY = 0.3  # the prior standard deviation of those effects, relative to their size
SCALE_EFFECTS = (0.75, 0.2, 1.5)  # at three years, of a calm history, of momentum and of overvaluation
SCALE_UNCERTAINTY = 0.2  # the prior standard deviation of each coefficient of the log scale


class Design(NamedTuple):
    """A row for each cutoff."""

    features: Floats  # (row_count, 10): the regressors of the seasonally adjusted change
    scale_features: Floats  # (row_count, 8): the regressors of the log of the error's scale
    prior_scale: Floats  # (row_count, step_count): that scale before any error is known

    @classmethod
    def from_states(cls, states: States, statistics: PanelStatistics, steps: Ints, year: int) -> Design:
        summary = states.summary.T
        sharing = statistics.similarity * states.is_log  # growth and noise in levels have units of their own
        drift, valuation = summary[filters.DRIFT], summary[filters.VALUATION]
        trend = states.macro[:, TREND] / year
        trend = np.where(np.isnan(trend), drift + sharing * (statistics.drift - drift), trend)
        persistence = summary[filters.PERSISTENCE]
        persistence = persistence + statistics.similarity * (statistics.persistence - persistence)
        strength = compute_momentum_strength(persistence)
        last, half_year, full_year, smoothed = summary[filters.LAST_GROWTH : filters.PERSISTENCE] - trend
        momentum = strength * (0.4 * half_year + 0.6 * full_year)
        supply = np.nan_to_num(states.macro[:, SUPPLY])
        features = [trend, momentum, valuation, supply, last, half_year, full_year, smoothed, drift - trend]

        noise = np.hypot(summary[filters.NOISE], summary[filters.RECENT_NOISE]) / np.sqrt(2)
        amplitude = summary[filters.CYCLE_AMPLITUDE]
        scale_features = [
            sharing * (statistics.log_volatility - np.log(noise + amplitude)),
            np.log1p(np.abs(full_year) / noise),
            valuation.clip(0),
            np.log(0.2 + summary[filters.LATEST_NOISE] / noise),
            np.log(0.1 + summary[filters.RECENT_NOISE] / noise),
            np.log(0.1 + amplitude / noise),
            persistence,
            np.ones(len(noise)),
        ]
        # One-step errors accumulate as a random walk, and an error in the growth rate accumulates linearly.
        growth_error = 0.8 * strength * amplitude
        prior_scale = np.hypot(np.outer(noise, np.sqrt(steps)), np.outer(growth_error, steps - 1))
        return cls(np.column_stack(features), np.column_stack(scale_features), prior_scale)


def build_coefficient_priors(steps: Ints, year: int) -> tuple[Floats, Floats]:
    """Return the prior means and standard deviations for `Design.features`, each shape (step_count, 10)."""
    years, decay = steps / year, MOMENTUM_DECAY ** (1 / year)
    momentum = decay * (1 - decay**steps) / (1 - decay)
    valuation = np.expm1(-((years / VALUATION_YEARS) ** 1.5))
    indicators = np.column_stack([valuation, np.outer(-np.expm1(-years / SUPPLY_YEARS), SUPPLY_EFFECTS)])
    zero, growth = np.zeros(len(steps)), 0.1 * steps**0.75
    means = [steps, momentum, indicators, zero, zero, zero, zero, zero]
    uncertainty = INDICATOR_UNCERTAINTY * np.abs(indicators)
    deviations = [0.1 * steps, zero, uncertainty, zero + 0.2, growth, growth, growth, 0.2 * steps]
    return np.column_stack(means), np.column_stack(deviations)


def build_scale_priors(steps: Ints, year: int) -> Floats:
    """Return the prior means for `Design.scale_features`, shape (step_count, 8)."""
    ramp = np.log1p(3.5 * steps / year) / np.log1p(10.5)
    means = np.zeros((len(steps), 8))
    means[:, :3] = np.outer(ramp.clip(max=1), SCALE_EFFECTS)
    means[:, 3] = 0.15 + 0.4 * (1 - ramp).clip(0)
    return means
