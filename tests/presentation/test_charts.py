import json
from dataclasses import replace

import numpy as np

from core.presentation.charts.forecast import build_fan_chart
from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_series, simulate_arima


def build_chart(values, **settings):
    analysis = build_analysis(build_series(values), **settings)
    return build_fan_chart(analysis, compute_forecast(analysis))


def test_json_has_no_angle_brackets_and_keeps_text():
    chart = replace(build_chart(simulate_arima(0, 40), method="drift"), title="a</script> --> ]>")
    text = chart.to_json()
    assert not set("<>") & set(text) and json.loads(text)["title"] == chart.title


def test_figure_holds_median_of_table():
    chart = build_chart(simulate_arima(0, 40), method="drift")
    (median,) = chart.to_figure().select_traces({"name": "Median"})
    np.testing.assert_array_equal(median.y[1:], chart.table["median"])


def test_recent_history_extends_to_marked_level_shift():
    values = 100 + np.random.default_rng(0).normal(size=100) + 40 * (np.arange(100) >= 48)
    (subplot,) = build_chart(values, method="drift", outliers="auto").subplots
    (history,) = (trace for trace in subplot.traces if trace["name"] == "History")
    assert [shape["x0"] for shape in subplot.shapes] == ["2002-01-01"]
    assert history["x"][0] < np.datetime64("2002-01-01")
