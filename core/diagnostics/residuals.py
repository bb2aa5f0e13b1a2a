"""Tests of whether a model's residuals are Gaussian white noise."""

from dataclasses import dataclass

import numpy as np

from ..arima.estimation import Fit
from ..base.arrays import Floats, Ints
from .correlation import Correlations, compute_correlations, get_default_lag_count

MAX_QUANTILE_COUNT = 500
SIGNIFICANCE_LEVEL = 0.05
MIN_OUTLIER_SCORE = 4.0
OUTLIER_FALSE_POSITIVE_RATE = 0.01  # per series of Gaussian residuals


@dataclass(frozen=True)
class LjungBox:
    lag: int
    statistic: float
    p_value: float


@dataclass(frozen=True, eq=False)
class ResidualCheck:
    residuals: Floats  # shape (length,), NaN where undefined
    correlations: Correlations
    ljung_box: LjungBox | None  # None if there are too few residuals
    normal_quantiles: Floats
    sample_quantiles: Floats  # in units of sigma
    outlier_indices: Ints  # into `residuals`, largest first
    outlier_scores: Floats  # signed, in standard deviations of the other residuals
    is_white_noise: bool  # the Ljung-Box test passes and there is no outlier
    ar_inverse_roots: np.ndarray  # complex
    ma_inverse_roots: np.ndarray


def check_residuals(fit: Fit) -> ResidualCheck:
    """Diagnose a fit that is not deterministic (Ljung and Box 1978)."""
    from scipy.special import chdtrc, ndtri

    residuals, period, term_count = fit.residuals, fit.order.period, fit.order.arma_term_count
    ordered = np.sort(residuals[~np.isnan(residuals)])
    count = len(ordered)
    # Hyndman and Athanasopoulos's rule of thumb, kept above the number of fitted terms.
    lag = max(min(2 * period if period > 1 else 10, round(count / 5)), term_count + 3)
    lag_count = max(lag, min(get_default_lag_count(count, period), max(24, 2 * period)))
    correlations = compute_correlations(residuals, lag_count, fit.sigma)
    ljung_box = None
    if lag < count - 1 and np.isfinite(correlations.acf).all():
        statistic = (
            count * (count + 2) * float(correlations.acf[:lag] ** 2 @ (1 / (count - correlations.lags[:lag])))
        )
        ljung_box = LjungBox(lag, statistic, float(chdtrc(lag - term_count, statistic)))

    # A long series is thinned in the middle of its distribution, and keeps its tails.
    normal = ndtri((np.arange(count) + 0.5) / count)
    thinned = np.searchsorted(normal, np.linspace(normal[0], normal[-1], MAX_QUANTILE_COUNT)).clip(
        max=count - 1
    )
    kept = np.arange(count) if count <= MAX_QUANTILE_COUNT else np.unique(thinned)
    outlier_indices, outlier_scores = _find_outliers(residuals / fit.sigma, count)
    return ResidualCheck(
        residuals,
        correlations,
        ljung_box,
        normal[kept],
        ordered[kept] / fit.sigma,
        outlier_indices,
        outlier_scores,
        ljung_box is not None and ljung_box.p_value >= SIGNIFICANCE_LEVEL and not len(outlier_indices),
        *fit.compute_inverse_roots(),
    )


def _find_outliers(residuals: Floats, count: int) -> tuple[Ints, Floats]:
    """Return indices and scores of the outliers among `count` residuals, by Rosner's (1983) stepwise test.

    Each of the largest tenth is compared with the root mean square of all smaller ones, so that several
    outliers do not mask each other. The critical value is Student's t with a Bonferroni correction.
    """
    from scipy.special import stdtrit

    indices = np.argsort(-np.abs(residuals))[:count]  # NaN sorts last
    ranks = np.arange(max(1, count // 10))
    remaining_counts = count - 1 - ranks
    scales = np.sqrt(np.cumsum(residuals[indices[::-1]] ** 2)[::-1][ranks + 1] / remaining_counts).clip(1e-8)
    critical_values = -stdtrit(remaining_counts, OUTLIER_FALSE_POSITIVE_RATE / (2 * count))
    is_outlier = np.abs(residuals[indices[ranks]]) > scales * critical_values.clip(MIN_OUTLIER_SCORE)
    last = int(ranks[is_outlier].max(initial=-1))
    return indices[: last + 1], residuals[indices[: last + 1]] / scales[last]
