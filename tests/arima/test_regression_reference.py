"""Regression with ARIMA errors against R's `Arima`, with its diffuse start made nearly exact."""

import json
from pathlib import Path

import pytest

import core as logcast

CASES = list(
    map(json.loads, (Path(__file__).parents[1] / "reference/regression.jsonl").read_text().splitlines())
)


@pytest.mark.parametrize("expected", CASES, ids=lambda case: case["file"])
def test_fit_and_forecast_at_a_given_order_match_r(shared, expected):
    dataset = logcast.read(shared / "data/regression" / expected["file"])
    settings = {name: expected[name] for name in ("order", "constant")} | {"regressors": "price,promotion"}
    fit = logcast.fit(dataset, "sales", **settings).to_frame()
    forecast = logcast.forecast(dataset, "sales", method="arima", **settings).to_frame()
    assert fit["loglik"].item() == pytest.approx(expected["loglik"], abs=0.01)
    for column in ("median", "hi95"):
        assert forecast[column].tolist() == pytest.approx(expected[column], rel=0.001)
