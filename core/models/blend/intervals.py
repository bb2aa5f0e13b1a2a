"""The rules by which past errors rescale prediction intervals."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints

# The numbers of independent errors at which the data and the prior have equal weight.
WIDTH_PRIOR_COUNT, SKEW_PRIOR_COUNT = 15, 100
MIN_MULTIPLIER, MAX_MULTIPLIER = 0.25, 6.0
ROBUSTNESS_THRESHOLD = 2.0  # in a regression, an error of this many times its scale has half the weight
_MAX_LOG_DEVIATION = 100.0


def count_independent_errors(
    error_count: Floats, window_count: Floats, series_count: Floats, correlation: Floats
) -> Floats:
    """Return the effective sample size of errors that span `window_count` non-overlapping horizons.

    A share `correlation` of an error's variance is common to all series, and is observed once per window.
    """
    common = np.minimum(error_count, window_count).clip(1e-9)
    specific = np.minimum(error_count, window_count * series_count).clip(1e-9)
    count: Floats = 1 / (correlation / common + (1 - correlation) / specific)
    return count


def shrink_multipliers(ratios: Floats, independent_count: Floats) -> Floats:
    """Return each knot's multiplier, shape (..., 7), from the `ratios` of error quantiles to knots.

    Widths are shrunk to 1 and, more strongly, the difference between the two sides is shrunk to 0.
    """
    ratios = ratios.clip(MIN_MULTIPLIER, MAX_MULTIPLIER)
    widths, count = (ratios + ratios[..., ::-1]) / 2, independent_count[..., None]
    skew = (ratios / widths - 1) * count / (count + SKEW_PRIOR_COUNT)
    multipliers: Floats = (1 + (widths - 1) * count / (count + WIDTH_PRIOR_COUNT)) * (1 + skew)
    return multipliers


def convert_to_relative(deviations: Floats, is_log: Bools | bool) -> Floats:
    """Express upward log `deviations` as relative changes, so that a multiplier acts linearly in data units.

    A multiplier on logs would make the upper bound of a noisy series explode. Downward deviations stay
    on logs, which keeps the lower bound positive.
    """
    return np.where(is_log & (deviations > 0), np.expm1(deviations.clip(max=_MAX_LOG_DEVIATION)), deviations)


def convert_from_relative(deviations: Floats, is_log: Bools | bool) -> Floats:
    """Invert `convert_to_relative`."""
    return np.where(is_log & (deviations > 0), np.log1p(deviations.clip(0)), deviations)


def build_interpolation_matrix(learned_steps: Ints, steps: Ints) -> Floats:
    """Return shape (step_count, learned_step_count): linear between the learned steps, constant beyond."""
    return np.array([np.interp(steps, learned_steps, row) for row in np.eye(len(learned_steps))]).T
