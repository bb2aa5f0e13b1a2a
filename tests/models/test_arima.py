"""The ARIMA model's regressor effects and warnings. `tests/arima` covers the engine."""

from dataclasses import replace

import numpy as np
import pytest

from core.models.arima import AutoARIMA
from core.models.preprocessing import Preprocessing
from tests.factories import build_series, simulate_arima


def prepare_values(values):
    return Preprocessing().prepare_series(build_series(values), {}, 4)


def test_future_regressor_shifts_forecast_by_its_coefficient():
    promotion = np.append(np.random.default_rng(1).integers(2, size=80), [0.0, 1, 0, 0])
    data = prepare_values(simulate_arima(0, 80) * np.exp(0.3 * promotion[:80]))
    with_promotion, without_promotion = (
        AutoARIMA().predict(replace(data, regressors={"promotion": values}), 4)
        for values in (promotion, np.append(promotion[:80], np.zeros(4)))
    )
    (effect,) = with_promotion.regressor_effects
    assert effect.coefficient == pytest.approx(0.3, abs=4 * effect.standard_error)
    assert with_promotion.mean - without_promotion.mean == pytest.approx([0, effect.coefficient, 0, 0])


def test_extreme_last_value_warns_unless_it_is_excluded():
    values = simulate_arima(0, 60)
    assert not AutoARIMA().fit(prepare_values(values)).warnings
    values[-1] /= 10
    data = prepare_values(values)
    assert "set asof to 2004Q3" in AutoARIMA((0, 1, 0)).fit(data).warnings[0]
    assert not AutoARIMA((0, 1, 0)).fit(replace(data, values=np.append(data.values[:-1], np.nan))).warnings


def test_undifferenced_logs_keep_their_mean_with_a_warning():
    model = AutoARIMA((1, 0, 0), constant=False).fit(prepare_values(simulate_arima(0, 60, d=0)))
    assert model.fit.order.constant
    assert "mean is kept" in model.warnings[0]
