"""The variogram and the correlograms. Pairs that include a missing value are left out."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..arima.differencing import is_constant
from ..base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Correlations:
    """Arrays have shape (lag_count,) and start at lag 1. Statistics are NaN for a constant series."""

    lags: Ints
    variogram: Floats  # var(z[t+k] − z[t]) / var(z[t+1] − z[t])
    acf: Floats
    pacf: Floats  # Durbin-Levinson on the biased ACF
    threshold: float  # the two-sided 5% critical value under white noise


def get_default_lag_count(length: int, period: int) -> int:
    return min(max(60, 2 * period + 4), max(length // 4, 6))


def has_variation(z: Floats, scale: float) -> bool:
    observed = z[~np.isnan(z)]
    return len(observed) > 2 and not is_constant(observed, scale)


def compute_correlations(z: Floats, lag_count: int, scale: float) -> Correlations:
    """Compute up to `lag_count` lags. Variation under 1e-8 of `scale` is treated as rounding error."""
    from statsmodels.tsa.stattools import acovf, levinson_durbin

    lags = np.arange(1, min(lag_count, len(z) - 2) + 1)
    threshold = NormalDist().inv_cdf(0.975) / max(int(np.count_nonzero(~np.isnan(z))), 1) ** 0.5
    undefined = np.full(len(lags), np.nan)
    if not has_variation(z, scale):
        return Correlations(lags, undefined, undefined, undefined, threshold)
    z = z / scale
    covariances = acovf(z, missing="conservative", fft=True, nlag=None)[: len(lags) + 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        pacf = levinson_durbin(covariances, len(lags), isacov=True)[2][1:]
        variances = np.array([_compute_variance(z[lag:] - z[:-lag]) for lag in lags])
        # The differences of an exact line vary only by rounding error, so their ratios are meaningless.
        variogram = variances / variances[0] if variances[0] > 1e-16 else undefined
    return Correlations(lags, variogram, covariances[1:] / covariances[0], pacf, threshold)


def _compute_variance(values: Floats) -> float:
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return np.nan
    values -= values.sum() / len(values)
    return float(values @ values) / (len(values) - 1)
