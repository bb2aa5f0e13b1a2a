"""The level of a calendar-adjusted series: noise, deviations that fade, a random walk and a damped drift.

The variances are fitted to the variogram at lags up to a year, and the forecast is the best linear predictor
under them (ordinary kriging). A likelihood sees one-step errors only, so on daily data ARIMA and ETS take a
week of bad weather for a permanent change.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base.arrays import Floats, Ints, interpolate_missing
from .local import NormalPrediction
from .preprocessing import PreparedSeries

HALF_LIVES_YEARS = np.array([2, 10, 50]) / 365  # of the deviations that fade
BLOCK_EDGES = np.array([0, 1, 2, 4, 7, 14, 28, 56, 112, 224, 364])  # observations before the last
LAG_COUNT = 16
MAX_STEADY_VARIATION = 0.25  # the standard deviation of past drifts over the current drift


@dataclass(frozen=True)
class FadingLevel:
    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        periods_per_year = data.series.frequency.periods_per_year
        times = np.flatnonzero(data.values == data.values)
        scale = float(np.abs(data.values[times]).max()) or 1.0
        y = data.values / scale
        max_lag = min(periods_per_year, len(times) // 3)
        years = np.arange(len(y) + horizon)[:, None] / periods_per_year
        basis = np.hstack([years > 0, 1 - 0.5 ** (years / HALF_LIVES_YEARS), years])
        variances = _fit_variogram(y[times], times, basis, max_lag)
        if "year" in data.details.components:
            # The season's estimation error lowers the variance in sample and raises it out of sample.
            year_count = max(2, len(times) / periods_per_year)
            variances[1:-1] *= (year_count + 1) / (year_count - 1)
        variogram = basis @ variances

        steps = np.arange(horizon) + len(y) - times[-1]
        filled = interpolate_missing(y[: times[-1] + 1])
        slope, slope_variance, steadiness = _estimate_drift(filled, max_lag, variogram)
        # The drift halves each year, unless it has been steady.
        damped_steps = periods_per_year / np.log(2) * (1 - 0.5 ** (steps / periods_per_year))
        growth = slope * (steadiness * steps + (1 - steadiness) * damped_steps)
        detrended = y[times] - y[times[-1]] + slope * (times[-1] - times)
        ages = times[-1] - times[::-1][: BLOCK_EDGES[-1]]
        weights, variance = _solve_kriging(variogram, ages, steps)
        variance += slope_variance * steps**2 + (slope * steps - growth) ** 2

        changes, residuals = detrended - detrended[0], np.full(len(y), np.nan)
        residuals[times[1:]] = changes[1:] - np.convolve(changes, weights[:, 0])[: len(times) - 1]
        return NormalPrediction(
            "Fading level",
            scale * (y[times[-1]] + detrended[::-1][: len(ages)] @ weights + growth),
            scale * np.sqrt(variance),
            np.append(1, weights[0, :-1]),
            scale * residuals,
            explanation="The forecast combines calendar effects with a level. The level's recent deviation"
            " from its longer-run course fades, at a rate estimated from the series.",
        )


def _fit_variogram(values: Floats, times: Ints, basis: Floats, max_lag: int) -> Floats:
    """Return the non-negative weights of the variograms in `basis`, shape (lag_count, term_count)."""
    lags = np.unique(np.geomspace(1, max_lag, LAG_COUNT).round().astype(int))
    changes = (values[lag:] - values[:-lag] for lag in lags)
    centered = (row - row.sum() / len(row) for row in changes)
    sample = np.array([row @ row / (2 * len(row)) + 1e-30 for row in centered])
    spans = [np.sort(times[lag:] - times[:-lag])[(len(times) - lag) // 2] for lag in lags]
    weights = lags**-0.25  # on relative errors; a long lag rests on fewer independent pairs
    design = basis[spans] * (weights / sample)[:, None]
    variances, is_free = np.zeros(basis.shape[1]), np.ones(basis.shape[1], bool)
    while (solution := np.linalg.lstsq(design[:, is_free], weights)[0]).min() < 0:
        is_free[np.flatnonzero(is_free)[solution.argmin()]] = False
    variances[is_free] = solution
    return variances


def _estimate_drift(y: Floats, lag: int, variogram: Floats) -> tuple[float, float, float]:
    """Return the recent mean change per period, shrunk by its noise; its variance; its steadiness, 0 to 1."""
    slopes = (y[lag:] - y[:-lag]) / lag
    weights = 0.25 ** (np.arange(len(slopes))[::-1] / lag)
    slope = float(np.average(slopes, weights=weights))
    window_count = 1 + weights.sum() ** 2 / (weights @ weights) / lag
    # The average removes what fades within a small part of `lag`.
    variance = 2 * (variogram[lag] - variogram[lag // 16 + 1]) / lag**2 / window_count + 1e-300
    spread = np.std([part.mean() for part in np.array_split(slopes, max(2, 2 * len(slopes) // lag))])
    steadiness = max(0.0, 1 - float(spread) / (MAX_STEADY_VARIATION * abs(slope) + 1e-300))
    return slope**3 / (slope**2 + 2 * variance), variance, steadiness


def _solve_kriging(variogram: Floats, ages: Ints, steps: Ints) -> tuple[Floats, Floats]:
    """Return the weights of the observations, shape (age_count, horizon), and the error variances.

    Observations share a weight in blocks that lengthen with age, which keeps the system small.
    """
    sizes = np.diff(BLOCK_EDGES[len(ages) > BLOCK_EDGES], append=len(ages))
    blocks = np.repeat(np.diag(1 / sizes), sizes, axis=1)
    unit = variogram[ages[-1]]
    # Row i of this view is the variogram at the distances from age i to every age.
    toeplitz = sliding_window_view(np.append(variogram[ages[-1] : 0 : -1], variogram), ages[-1] + 1)
    system = 1 - np.eye(len(sizes) + 1)
    system[:-1, :-1] = blocks @ toeplitz[ages[-1] - ages][:, ages] @ blocks.T / unit
    targets = np.vstack([blocks @ variogram[ages[:, None] + steps] / unit, np.ones(len(steps))])
    solution = np.linalg.solve(system, targets)
    return blocks.T @ solution[:-1], unit * (solution * targets).sum(axis=0)
