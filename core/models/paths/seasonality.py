"""The seasonal pattern of a forecast, so that a swing is taken for neither growth nor a fall."""

import numpy as np

from ...base.arrays import Floats
from ...base.frequency import Frequency

TESTED_CYCLE_COUNT = 10
MIN_T_STATISTIC = 3


def get_cycle_length(frequency: Frequency, period: int) -> int:
    """Return the number of periods between like periods: for daily data, 52 whole weeks."""
    return 52 * period if frequency.is_daily and period == frequency.period else period


def round_up(horizon: int, cycle_length: int) -> int:
    return -(-horizon // cycle_length) * cycle_length


def estimate_season(history: Floats, median: Floats, cycle_length: int) -> Floats:
    """Return the seasonal part of the median's change since the origin, shape (horizon,).

    Both arrays are on one additive scale, and `median` covers whole cycles. The pattern is the median's mean
    change at each phase of the cycle. It is all zeros unless the history's changes repeat it.
    """
    with np.errstate(all="ignore"):
        steps = np.diff(median, prepend=history[-1]).reshape(-1, cycle_length).mean(axis=0)
        pattern = np.append((steps - steps.mean())[:-1].cumsum(), 0)
        past = history[-TESTED_CYCLE_COUNT * cycle_length :]
        expected = pattern[np.arange(-len(past), 0) % cycle_length]
        # Noise hides a smooth season in one-period changes, but not in those over a quarter of a cycle.
        is_seasonal = np.abs(pattern).max() > 1e-9 * np.abs(median).max() and any(
            _compute_t_statistic(past, expected, lag) > MIN_T_STATISTIC for lag in {1, cycle_length // 4 or 1}
        )
    return np.resize(pattern, len(median)) if is_seasonal else np.zeros(len(median))


def _compute_t_statistic(past: Floats, expected: Floats, lag: int) -> float:
    """Return the t statistic of the correlation between the two arrays' changes over `lag` periods."""
    changes = np.array([values[lag:] - values[:-lag] for values in (past, expected)])
    changes = changes[:, ~np.isnan(changes[0])]
    if (degrees_of_freedom := changes.shape[1] / lag - 2) <= 0:
        return 0.0
    changes[0] -= np.median(changes[0])
    # Clipping keeps a past shock from hiding the season.
    correlation = np.corrcoef((changes / np.abs(changes[1]).max()).clip(-2, 2))[0, 1]
    return float(correlation * np.sqrt(degrees_of_freedom / max(1 - correlation**2, 1e-12)))
