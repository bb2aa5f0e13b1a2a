import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import core as logcast
from tests.factories import build_panel_series, simulate_arima

pytestmark = pytest.mark.filterwarnings("ignore::core.LogcastWarning")
DATES = pd.date_range("2010-01-01", periods=40, freq="QS")
WIDE = pd.DataFrame({"a": simulate_arima(0, 40), "b": simulate_arima(1, 40)}, DATES)


@pytest.mark.parametrize(
    ("name", "keywords", "options"),
    [
        ("forecast", {"horizon": 3, "series": ["s1"]}, "--horizon 3 --series s1"),
        (
            "forecast",
            {"order": (1, 1, 0), "constant": True, "units": "yoy"},
            "--order 1,1,0 --constant --units yoy",
        ),
        (
            "forecast",
            {"bounds": (0, None), "exclude": ["1991Q1..1991Q3"]},
            "--bounds 0.. --exclude 1991Q1..1991Q3",
        ),
        ("risk", {"threshold": 2, "method": "drift"}, "--threshold 2 --method drift"),
        ("stationarity", {"lags": 4}, "--lags 4"),
        (
            "backtest",
            {"method": ["drift", "arima"], "from_": 1996},
            "--method drift --method arima --from 1996",
        ),
        ("backtest", {"method": "drift", "summary": True}, "--method drift --summary"),
    ],
)
def test_result_equals_command_output(command, name, keywords, options):
    path = command.write_file(build_panel_series(2, 30))
    expected = command.read_table(name, path, *options.split())
    frame = pickle.loads(pickle.dumps(getattr(logcast, name)(logcast.read(path), **keywords))).to_frame()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), str))
    pd.testing.assert_frame_equal(frame, expected, check_dtype=False, check_exact=True)


def test_pandas_layouts_give_equal_forecasts():
    long = (
        WIDE.rename_axis(index="ds")
        .melt(ignore_index=False, var_name="unique_id", value_name="y")
        .reset_index()
    )
    expected = logcast.forecast(WIDE, "a", method="arima").to_frame()
    for data in (long, WIDE["a"], WIDE.to_period("Q"), WIDE.reset_index(names="date")):
        pd.testing.assert_frame_equal(logcast.forecast(data, "a", method="arima").to_frame(), expected)


def test_fit_returns_row_per_series():
    result = logcast.fit(WIDE, order="1,1,0")
    assert result.to_frame()["order"].tolist() == [[1, 1, 0, 0, 0, 0]] * 2
    assert "<table" in result._repr_html_()


@pytest.mark.parametrize("name", ["forecast", "fit", "stationarity", "backtest"])
def test_plot_draws_requested_series(name):
    figure = getattr(logcast, name)(WIDE.rename(columns={"b": "Boise"}), method="drift").plot("Boise")
    assert "Boise" in figure.layout.title.text and len(figure.data) > 1


def test_invalid_series_warns_while_others_succeed():
    with pytest.warns(logcast.LogcastWarning, match="b has 3 observations") as caught:
        result = logcast.forecast(WIDE.assign(b=WIDE["b"][:3]), method="drift")
    assert set(result.to_frame()["series"]) == {"a"} and caught[0].filename == __file__


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        (WIDE, {"horizn": 3}, "Expected one of: horizon"),
        (WIDE, {"horizon": 0}, "Invalid value for horizon"),
        (WIDE, {"order": 3}, "Invalid value for order"),
        (WIDE, {"series": "c"}, "no series “c”"),
        (WIDE[:5], {}, "at least 8"),
        (np.ones(20), {}, "type ndarray"),
    ],
)
def test_invalid_input_raises_logcast_error(data, keywords, message):
    with pytest.raises(logcast.LogcastError, match=message):
        logcast.forecast(data, **keywords)


def test_import_has_no_side_effects(request):
    script = """
import os, sys, threading
environment = dict(os.environ)
import core
core.forecast
assert "streamlit" not in sys.modules and threading.active_count() == 1 and os.environ == environment
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=request.config.rootpath).returncode == 0


@pytest.mark.slow
def test_documented_examples_run(request, monkeypatch, tmp_path):
    text = (request.config.rootpath / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.setitem(sys.modules, "logcast", logcast)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, namespace)
    assert len(namespace["result"].to_frame()) == 8
    assert "Texas" in namespace["figure"].layout.title.text


def test_read_applies_import_options_to_pandas_object():
    readings = pd.Series(np.arange(240.0), pd.date_range("2024-01-01", periods=240, freq="h"), name="kwh")
    with pytest.raises(
        logcast.LogcastError, match=r"regular readings.*count='day', value_columns=\('kwh',\)"
    ):
        logcast.forecast(readings)
    (series,) = logcast.read(readings, count="day", value_columns="kwh", aggregate="mean").series
    assert series.values.tolist() == [11.5 + 24 * day for day in range(10)]


@pytest.mark.parametrize(
    ("source", "keywords", "cause"),
    [(b"date,v", {}, "type bytes"), (WIDE, {"header_row": "x"}, "header_row"), (WIDE, {"sheet": 0}, "sheet")],
)
def test_read_rejects_invalid_types(source, keywords, cause):
    with pytest.raises(logcast.LogcastError, match=cause):
        logcast.read(source, **keywords)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_missing_period_is_warned_of(value):
    series = pd.Series([1, 2, value, 4], pd.date_range("2020-01-01", periods=4, freq="MS"))
    with pytest.warns(logcast.LogcastWarning, match="no value .* Mar 2020"):
        logcast.read(series)
