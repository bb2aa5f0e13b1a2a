"""The default forecast of intermittent demand."""

import numpy as np
import pytest

from core.models.intermittent import IntermittentDemand
from tests.models.preprocessing.generators import (
    AUTOMATIC,
    build_daily,
    build_monthly,
    compute_default_forecast,
    get_quantiles,
)


@pytest.mark.parametrize(("probability", "size"), [(0.1, 20), (0.3, 4), (0.5, 1)])
def test_mean_is_the_demand_rate_and_upper_quantiles_hold(probability, size):
    rng = np.random.default_rng(0)
    demand = (rng.random((60, 160)) < probability) * rng.geometric(1 / (1 + size), (60, 160))
    means, exceedances = [], []
    for row in demand:
        data = AUTOMATIC.prepare_series(build_monthly(row[:60]), {}, 1)
        distribution = IntermittentDemand().predict(data, 1).to_forecast(data).distribution
        means.append(distribution.compute_mean()[0, 0])
        exceedances.append((row[60:, None] > distribution.compute_quantiles()[0, 0, -2:]).mean(axis=0))
    assert np.mean(means) == pytest.approx(probability * (1 + size), rel=0.15)
    assert np.mean(exceedances, axis=0) == pytest.approx([0.1, 0.025], rel=0.8)


@pytest.mark.parametrize("build", [build_monthly, build_daily])
@pytest.mark.parametrize("settings", [{}, {"bounds": "none"}])
def test_default_forecast_of_sparse_counts_is_non_negative(build, settings):
    rng = np.random.default_rng(1)
    demand = (rng.random(200) < 0.15) * rng.integers(1, 9, 200)
    forecast = compute_default_forecast(build(demand), **settings)
    assert get_quantiles(forecast).min() == forecast.paths.min() == 0 == forecast.table.median.max()
    assert forecast.table.mean == pytest.approx(demand.mean(), rel=0.5)
    assert not forecast.details.outliers


def test_off_season_zeros_are_not_intermittent_demand():
    values = np.random.default_rng(2).poisson(np.tile([0, 0, 0, 1, 20, 80, 150, 140, 50, 5, 0, 0], 4))
    assert compute_default_forecast(build_monthly(values)).table.median[[0, 6]] == pytest.approx(
        [0, 150], abs=20
    )
