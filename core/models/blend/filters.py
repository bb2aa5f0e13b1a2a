"""Compiled recursions that summarize one series at every time index, from the values up to that index."""

import numpy as np

from ...base.arrays import Floats
from ...base.jit import kernel, routine

# The columns of a summary. Growth and volatility are per period, seasonally adjusted, on the modeled scale.
DRIFT, LAST_GROWTH, HALF_YEAR_GROWTH, YEAR_GROWTH, SMOOTHED_GROWTH, PERSISTENCE = range(6)
NOISE, RECENT_NOISE, LATEST_NOISE = range(6, 9)  # mean absolute one-step errors, with shorter half-lives
CYCLE_AMPLITUDE = 9  # the mean absolute difference between YEAR_GROWTH and DRIFT
DECELERATION = 10  # the mean of DRIFT less YEAR_GROWTH; on logs, near CYCLE_AMPLITUDE for a straight line
SHOCK_COUNT, VALUATION = 11, 12

SEASON_HALF_LIFE = 4  # cycles
SHOCK_THRESHOLD = 8.0  # times NOISE
MIN_ERROR_COUNT = 4


@routine
def _update_mean(mean: float, value: float, count: int, half_life: float) -> float:
    """Return an exponentially weighted mean after its `count`th value; it starts as the plain mean."""
    return mean + (value - mean) * max(1 / count, 0.7 / (half_life + 0.35))


@kernel
def filter_season(y: Floats, period: int) -> tuple[Floats, Floats]:
    """Return `y` with its gaps filled, and the seasonal change 1 to `period` steps after each index.

    `y` starts and ends with an observation. A gap is filled from the observation that ends it, so only
    rows at observations are free of look-ahead.
    """
    filled, changes = y.copy(), np.zeros((len(y), period))
    estimates, season = np.zeros(period), np.zeros(period)
    lag, missing_end, missing_growth, variance = period // 2, 0, 0.0, 0.0
    for t in range(1, len(y)):
        if np.isnan(y[t]):
            if missing_end < t:
                missing_end, seasonal_total = t, season[t % period]
                while np.isnan(y[missing_end]):
                    missing_end += 1
                    seasonal_total += season[missing_end % period]
                missing_growth = (y[missing_end] - filled[t - 1] - seasonal_total) / (missing_end - t + 1)
            filled[t] = filled[t - 1] + season[t % period] + missing_growth
        if t <= period or period == 1:
            continue
        # The change `lag` periods ago, less the centered mean change, estimates that season's effect.
        cycle_change = filled[t] - filled[t - period]
        if period % 2 == 0:
            cycle_change = (cycle_change + filled[t - 1] - filled[t - 1 - period]) / 2
        effect = filled[t - lag] - filled[t - lag - 1] - cycle_change / period
        phase, cycle_count = (t - lag) % period, (t - 1) // period
        if cycle_count > 1:
            squared_error = (effect - estimates[phase]) ** 2
            variance = _update_mean(variance, squared_error, t - 2 * period, 1.0 * SEASON_HALF_LIFE * period)
        estimates[phase] = _update_mean(estimates[phase], effect, cycle_count, 1.0 * SEASON_HALF_LIFE)

        # James-Stein shrinkage removes a seasonal pattern that noise explains.
        total = signal = change = 0.0
        for estimate in estimates:
            total, signal = total + estimate, signal + estimate**2
        noise = period * variance / min(cycle_count + 1, 3 * SEASON_HALF_LIFE)
        shrinkage = 1 - noise / signal if signal > noise else 0.0
        for step in range(period):
            phase = (t + 1 + step) % period
            season[phase] = shrinkage * (estimates[phase] - total / period)
            change += season[phase]
            changes[t, step] = change
    return filled, changes


@kernel
def compute_summaries(y: Floats, filled: Floats, changes: Floats, income: Floats, year: int) -> Floats:
    """Return shape (length, 13), given the results of `filter_season`. `year` is the periods per year.

    `income` is log income at each index, or NaN. NOISE is 0 before MIN_ERROR_COUNT one-step errors.
    """
    summaries, period, memory = np.zeros((len(y), 13)), changes.shape[1], 1.0 * max(year, 4)
    error_count = valuation_count = shock_count = 0
    expected = smoothed = covariance = variance = mean_valuation = 0.0
    noise = recent_noise = latest_noise = amplitude = deceleration = 0.0
    for t in range(1, len(y)):
        row = summaries[t]
        for column, window in enumerate((t, 1, min(max(year // 2, 2), t), min(year, t))):
            row[column] = (filled[t] - filled[t - window] + changes[t, (-window - 1) % period]) / window
        deviation = row[YEAR_GROWTH] - row[DRIFT]
        if t >= 2 * year:
            previous = summaries[t - year, YEAR_GROWTH] - row[DRIFT]
            covariance += deviation * previous
            variance += (deviation**2 + previous**2) / 2

        if t < 2 * period:  # the season is not known yet
            expected = smoothed = row[DRIFT]
        else:
            growth = filled[t] - filled[t - 1] - changes[t - 1, 0]
            error = abs(growth - expected)
            if error_count >= MIN_ERROR_COUNT and error > SHOCK_THRESHOLD * noise > 0:
                shock_count, error = shock_count + 1, SHOCK_THRESHOLD * noise
            if not np.isnan(y[t]):
                error_count += 1
                noise = _update_mean(noise, error, error_count, np.inf)
                recent_noise = _update_mean(recent_noise, error, error_count, 2 * memory)
                latest_noise = _update_mean(latest_noise, error, error_count, memory / 2)
                amplitude = _update_mean(amplitude, abs(deviation), error_count, np.inf)
                deceleration = _update_mean(deceleration, -deviation, error_count, np.inf)
            expected = _update_mean(expected, growth, t, memory / 2)
            smoothed = _update_mean(smoothed, growth, t, 1.5 * memory)

        if not np.isnan(income[t]):
            ratio, valuation_count = filled[t] - income[t], valuation_count + 1
            for change in changes[t]:  # their mean is minus the seasonal level
                ratio += change / period
            mean_valuation = _update_mean(mean_valuation, ratio, valuation_count, np.inf)
            row[VALUATION] = ratio - mean_valuation
        row[SMOOTHED_GROWTH], row[PERSISTENCE] = smoothed, covariance / variance if variance > 0 else 0.0
        row[NOISE] = noise if error_count >= MIN_ERROR_COUNT else 0.0
        row[RECENT_NOISE], row[LATEST_NOISE] = recent_noise, latest_noise
        row[CYCLE_AMPLITUDE], row[DECELERATION], row[SHOCK_COUNT] = amplitude, deceleration, shock_count
    return summaries
