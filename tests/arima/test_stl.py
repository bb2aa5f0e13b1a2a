"""STL and KPSS against statsmodels."""

import math

import numpy as np
import pytest
from statsmodels.tsa.seasonal import STL
from statsmodels.tsa.stattools import kpss

from core.arima.differencing import compute_kpss_statistic
from core.arima.stl import decompose_stl


@pytest.mark.parametrize(("period", "length"), [(2, 5), (4, 9), (4, 142), (7, 400), (12, 25), (52, 700)])
def test_stl_matches_statsmodels(period, length):
    rng = np.random.default_rng(length)
    y = (
        rng.normal(size=length).cumsum()
        + np.resize(rng.normal(0, 3, period), length)
        + rng.standard_t(3, length)
    )
    windows = {
        "seasonal": 11,
        "trend": math.ceil(1.5 * period / (1 - 1.5 / 11)) | 1,
        "low_pass": (period + 1) | 1,
    }
    jumps = {f"{name}_jump": math.ceil(window / 10) for name, window in windows.items()}
    expected = STL(y, period, seasonal_deg=0, **windows, **jumps).fit(2, 0)
    np.testing.assert_allclose(decompose_stl(y, period), [expected.trend, expected.seasonal], atol=1e-9)


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.InterpolationWarning")
@pytest.mark.parametrize("length", [8, 19, 142, 3000])
def test_kpss_matches_statsmodels(length):
    y = np.random.default_rng(length).normal(size=length).cumsum()
    expected = kpss(y, nlags=int(3 * math.sqrt(length) / 13), result_object=True).statistic
    assert compute_kpss_statistic(y) == pytest.approx(expected)
