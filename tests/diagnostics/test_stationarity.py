import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from core.diagnostics.correlation import compute_correlations
from core.diagnostics.recommendation import recommend_differencing
from core.diagnostics.stationarity import compute_differencing_steps, run_unit_root_tests
from core.io.reader import read_path

# From R: the variogram at lags 2, 7, 30 and 60, the ACF at lag 1 and the PACF at lag 2, for d = 0, 1, 2.
CHICAGO_IN_R = [
    [1.1632, 1.3354, 1.4712, 1.6359, 0.5986, 0.2692],
    [0.7053, 0.7574, 0.8111, 0.7516, -0.4199, -0.2159],
    [0.5121, 0.6787, 0.7269, 0.6541, -0.6472, -0.4515],
]


def test_chicago_matches_r(shared):
    y = read_path(shared / "data/chicago/chicago_daily_2011-07-01_2012-03-31.csv").series[0].values
    correlations = [step.correlations for step in compute_differencing_steps(y, 7, 60)[:3]]
    actual = [[*item.variogram[[1, 6, 29, 59]], item.acf[0], item.pacf[1]] for item in correlations]
    np.testing.assert_allclose(actual, CHICAGO_IN_R, atol=5e-5)
    assert recommend_differencing(y, 7).headline == "Difference once, and expect an MA term."


@pytest.mark.parametrize("period", [1, 12])
@pytest.mark.parametrize(
    ("polynomial", "d", "terms"),
    [([1], 0, "none"), ([1, -0.5], 0, "AR"), ([1, -1], 1, "none"), ([1, -2, 1], 2, "none")],
)
def test_recommendation_usually_recovers_simulated_model(period, polynomial, d, terms):
    samples = lfilter([1], polynomial, np.random.default_rng(0).normal(size=(100, 200)))
    results = [recommend_differencing(y, period) for y in samples]
    assert np.mean([(result.d, result.D) == (d, 0) for result in results]) >= 0.85
    assert np.mean([result.terms == terms for result in results]) >= 0.8


def test_variogram_skips_pairs_with_missing_values():
    z = np.random.default_rng(0).normal(size=80).cumsum()
    z[[5, 6, 40]] = np.nan
    expected = [pd.Series(z).diff(lag).var() / pd.Series(z).diff().var() for lag in range(1, 11)]
    np.testing.assert_allclose(compute_correlations(z, 10, 1.0).variogram, expected)


def test_steps_include_the_recommended_differences():
    y = np.random.default_rng(0).normal(size=80).cumsum()
    assert [step.key for step in compute_differencing_steps(y, 4)] == ["0", "1", "2", "seasonal"]
    step = compute_differencing_steps(y, 4, 5, (1, 1))[4]
    expected = compute_correlations(np.diff(y[4:] - y[:-4]), 5, 1.0)
    np.testing.assert_allclose(step.correlations.acf, expected.acf)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [30, 300])
def test_exact_sinusoid_is_stationary_without_a_singular_regression(length):
    tests = run_unit_root_tests(1e-7 * np.sin(np.arange(length)), 0, 0, 1)
    assert tests.is_stationary
    assert tests.adf == pytest.approx((np.cos(1) - 1) / np.sin(1) * np.sqrt(length), rel=0.1)
