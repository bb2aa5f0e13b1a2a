import numpy as np
import pytest

from core.service.comparison import (
    check_simulation,
    compare_arima_models,
    compare_pmdarima,
    compute_holdout_error,
)
from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_series, simulate_arima


@pytest.mark.parametrize("seed", range(3))
def test_simulation_agrees_with_formulas_within_its_error(seed):
    check = check_simulation(build_analysis(build_series(simulate_arima(seed, 80, ma=(0.3,))), seed=seed))
    assert 0 < check.max_z_score < 4


def test_aicc_is_given_only_for_comparable_models():
    analysis = build_analysis(build_series(simulate_arima(0, 60)), order=(1, 1, 0), rival=(0, 1, 1))
    rows, errors = compare_arima_models(analysis)
    has_aicc = {row.name: row.aicc is not None for row in rows}
    assert not errors and has_aicc["On logs"] and has_aicc["Your order"] and not has_aicc["On levels"]


@pytest.mark.slow
@pytest.mark.pmdarima
def test_pmdarima_continues_steady_growth():
    expected = 100 * 1.02 ** np.arange(44)
    series = build_series(expected[:40] * np.random.default_rng(0).lognormal(0, 0.001, 40))
    np.testing.assert_allclose(
        compare_pmdarima(build_analysis(series, period=1, horizon=4)).median, expected[40:], rtol=0.01
    )


def test_holdout_error_is_share_of_actual_values():
    analysis = build_analysis(build_series([10] * 8 + [12, 8]), method="drift", asof="1991Q4")
    assert compute_holdout_error(compute_forecast(analysis)) == pytest.approx(4 / 20)
