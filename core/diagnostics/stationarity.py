"""A series and its differences, with correlograms and unit root tests of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arima.differencing import KPSS_CRITICAL_VALUE, compute_kpss_statistic
from ..arima.sample import difference
from ..base.arrays import Floats, interpolate_missing
from .correlation import Correlations, compute_correlations, get_default_lag_count, has_variation

STEP_LABELS = {  # (d, D): key and name
    (0, 0): ("0", "Series"),
    (1, 0): ("1", "First difference"),
    (2, 0): ("2", "Second difference"),
    (0, 1): ("seasonal", "Seasonal difference"),
    (1, 1): ("seasonal+1", "Seasonal + first difference"),
    (2, 1): ("seasonal+2", "Seasonal + second difference"),
}
MIN_TEST_LENGTH = 8
MIN_ADF_POWER_LENGTH = 100  # on shorter series, ADF often fails to reject a false unit root


@dataclass(frozen=True)
class UnitRootTests:
    kpss: float  # the null hypothesis is level stationarity
    adf: float  # the null hypothesis is a unit root
    adf_p_value: float
    is_kpss_stationary: bool
    is_adf_stationary: bool
    is_stationary: bool  # KPSS decides, unless ADF contradicts it strongly


@dataclass(frozen=True, eq=False)
class DifferencingStep:
    """The series after `d` ordinary and `D` seasonal differences."""

    d: int
    D: int
    key: str
    name: str
    correlations: Correlations
    tests: UnitRootTests | None  # None if the series is too short or constant


def compute_differencing_steps(
    y: Floats, period: int, lag_count: int | None = None, recommended: tuple[int, int] | None = None
) -> tuple[DifferencingStep, ...]:
    """Analyze `y`, its first and second differences and, if it has a season, its seasonal difference.

    The `recommended` (d, D) is added if it is not one of those.
    """
    return tuple(
        DifferencingStep(
            d,
            D,
            key,
            name,
            correlate_differences(y, d, D, period, lag_count),
            run_unit_root_tests(y, d, D, period),
        )
        for (d, D), (key, name) in STEP_LABELS.items()
        if not D or (not d and 1 < period < len(y) - 2) or (d, D) == recommended
    )


def correlate_differences(
    y: Floats, d: int, D: int, period: int, lag_count: int | None = None
) -> Correlations:
    lag_count = lag_count or get_default_lag_count(len(y), period)
    return compute_correlations(difference(y, d, D, period), lag_count, float(np.nanmax(np.abs(y))) or 1.0)


def run_unit_root_tests(y: Floats, d: int, D: int, period: int) -> UnitRootTests | None:
    """Run KPSS and ADF (Said and Dickey 1984) on the differences of `y`, with missing values interpolated."""
    from statsmodels.tsa.stattools import adfuller

    z = difference(interpolate_missing(y), d, D, period) / (np.nanmax(np.abs(y)) or 1.0)
    if len(z) < MIN_TEST_LENGTH or not has_variation(z, 1):
        return None
    z = (z - z.mean()) / z.std()
    kpss, adf, p_value = compute_kpss_statistic(z), 0.0, 1.0
    if has_variation(np.diff(z), 1):  # the ADF regression is singular on an exact line
        lag_count = min(int((len(z) - 1) ** (1 / 3)), len(z) // 2 - 2)
        windows = np.lib.stride_tricks.sliding_window_view(z, lag_count + 2)
        if np.linalg.matrix_rank(windows - windows.mean(axis=0), rtol=1e-8) < lag_count + 2:
            lag_count = 0  # the lags of an exact recurrence, such as a sinusoid, are collinear
        with np.errstate(divide="ignore", invalid="ignore"):
            result = adfuller(z, maxlag=lag_count, autolag=None, result_object=True)
        adf, p_value = float(result.statistic), float(result.pvalue)
    is_kpss_stationary = kpss <= KPSS_CRITICAL_VALUE
    is_stationary = (
        (p_value < 0.25 or len(z) < MIN_ADF_POWER_LENGTH) if is_kpss_stationary else p_value < 0.005
    )
    return UnitRootTests(kpss, adf, p_value, is_kpss_stationary, p_value < 0.05, is_stationary)


def tabulate_steps(steps: Sequence[DifferencingStep], series_key: str) -> dict[str, np.ndarray]:
    """Return the columns of the `stationarity` command, with one row per step and lag."""
    keys = np.repeat(
        np.array([step.key for step in steps], object), [len(step.correlations.lags) for step in steps]
    )
    fields = {"lag": "lags", "variogram": "variogram", "acf": "acf", "pacf": "pacf"}
    return {"series": np.full(len(keys), series_key, object), "differences": keys} | {
        column: np.concatenate([getattr(step.correlations, field) for step in steps])
        for column, field in fields.items()
    }
