import numpy as np
import pandas as pd
import pytest

import core as logcast
from core.service import tables
from tests.factories import build_series, simulate_arima


def build_frame(seed):
    return pd.Series(simulate_arima(seed, 30), pd.period_range("2000Q1", periods=30, freq="Q"))


@pytest.mark.parametrize("command", [logcast.forecast, logcast.risk, logcast.fit, logcast.stationarity])
def test_repeated_call_recomputes_nothing_until_data_or_settings_change(monkeypatch, command):
    expected = command(build_frame(0), method="arima").to_frame()
    monkeypatch.setattr(tables, "map_analyses", lambda *arguments: 1 / 0)
    pd.testing.assert_frame_equal(command(build_frame(0), method="arima").to_frame(), expected)
    for frame, settings in ((build_frame(1), {}), (build_frame(0), {"seed": 1})):
        with pytest.raises(ZeroDivisionError):
            command(frame, method="arima", **settings)


def test_command_warns_of_interval_wider_than_factor_of_ten(command):
    values = np.exp(np.tile([0, 0.5], 10).cumsum() - 0.25 * np.arange(20))  # log steps of ±0.25
    arguments = "forecast", command.write_file([build_series(values)]), "--method", "drift", "--horizon"
    assert "factor of 10" not in command.run(*arguments, 4)[2]  # exp(3.92 × 0.256 × √(4 + 16 / 19)) = 9.1
    assert "From 1996 Q1 the 95% interval spans" in command.run(*arguments, 5)[2]


def test_cached_output_repeats_warnings_and_errors(command):
    arguments = "annual", "--series", "TX", "--method", "drift", "--horizon", 1, "--inflation", 2
    status, _, stderr = first = command.run(*arguments)
    assert status and "no effect" in stderr and "No whole calendar year" in stderr
    assert command.run(*arguments) == first
