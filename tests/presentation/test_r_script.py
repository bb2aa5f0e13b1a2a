"""The content of the R script. `benchmarks/r_scripts.py` runs it in R."""

import re
from dataclasses import replace

import numpy as np
import pytest

from core.models.arima import AutoARIMA
from core.models.preprocessing import Preprocessing
from core.presentation.text.r_script import format_r_script
from tests.factories import build_series, simulate_arima


def parse_vector(script, prefix):
    text = re.search(rf"{re.escape(prefix)}\s*c\(([^)]*)\)", script)[1]
    return [float(item.replace("NA", "nan")) for item in text.split(",")]


def test_script_holds_data_start_method_and_estimates_but_no_user_text():
    values, regressor = simulate_arima(0, 60), np.random.default_rng(1).normal(size=64)
    values[7] = np.nan
    data = Preprocessing().prepare_series(build_series(values, "user text", first="1990-07-01"), {}, 4)
    model = AutoARIMA((1, 1, 0, 0, 0, 1), True).fit(replace(data, regressors={"user text": regressor}))
    script = " ".join(format_r_script(model).split())
    assert parse_vector(script, "ts(") == pytest.approx(values, nan_ok=True)
    assert parse_vector(script, "x1 =") == pytest.approx(regressor[:60])
    assert parse_vector(script, "estimates <-") == pytest.approx(model.fit.coefficients)
    assert "start = c(1990, 3), frequency = 4" in script
    assert "order = c(1, 1, 0), seasonal = c(0, 0, 1), include.constant = TRUE, lambda = 0" in script
    assert 'xreg = x, method = "ML", init = estimates' in script
    assert "user text" not in script
