import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from core.base.distributions import QUANTILE_LEVELS, QuantileDistribution
from core.base.transforms import IDENTITY, LOG, BoxCox


def build_normal(mean, standard_deviation, *arguments):
    return QuantileDistribution.from_normal(np.array([mean]), np.array([standard_deviation]), *arguments)


@pytest.mark.parametrize("sigma", [0.01, 0.3, 2.0])
def test_normal_on_logs_is_lognormal(sigma):
    distribution, expected = build_normal(4.0, sigma, LOG), stats.lognorm(sigma, scale=np.exp(4))
    levels = np.array([0.001, 0.3, 0.99])
    np.testing.assert_allclose(distribution.compute_quantiles(levels)[0, 0], expected.ppf(levels))
    np.testing.assert_allclose(distribution.compute_quantiles()[0, 0], expected.ppf(QUANTILE_LEVELS))
    assert distribution.compute_mean().item() == pytest.approx(expected.mean())
    assert distribution.compute_standard_deviation().item() == pytest.approx(expected.std())
    assert distribution.compute_taylor_mean().item() == pytest.approx(np.exp(4) * (1 + sigma**2 / 2))


def test_mean_of_bounded_normal_is_censored_mean():
    distribution = build_normal(0.3, 1.0, IDENTITY, (0, np.inf))
    expected = 0.3 * stats.norm.cdf(0.3) + stats.norm.pdf(0.3)
    assert distribution.compute_mean().item() == pytest.approx(expected, rel=1e-3)
    assert distribution.compute_quantiles().min() == 0


@given(st.lists(st.floats(0, 0.3), min_size=7, max_size=7), st.sampled_from([IDENTITY, LOG, BoxCox(0.4)]))
def test_mean_of_skewed_distribution_is_integral_of_quantiles(increments, transform):
    distribution = QuantileDistribution(
        3 + np.cumsum(increments)[None, None], (transform,), np.array([[0, np.inf]])
    )
    expected = distribution.compute_quantiles((np.arange(5000) + 0.5) / 5000).mean()
    assert distribution.compute_mean().item() == pytest.approx(expected, rel=1e-3)


def test_box_cox_matches_scipy():
    values, transform = np.array([0.0, 0.5, 1, 250]), BoxCox(0.3)
    np.testing.assert_allclose(transform.apply(values), special.boxcox(values, 0.3))
    np.testing.assert_allclose(transform.invert(transform.apply(values)), values, atol=1e-12)
    # With power 0.5 the inverse is quadratic, so the second-order mean is exact.
    assert build_normal(20.0, 2.0, BoxCox(0.5)).compute_taylor_mean().item() == pytest.approx(11**2 + 1)
