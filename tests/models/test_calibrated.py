import numpy as np
import pandas as pd
import pytest

from core.service.backtests import compute_track_record
from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_panel_series, build_series, simulate_arima


def compute_metrics(all_series, **settings):
    return [
        compute_track_record(build_analysis(*all_series, method=method, **settings)).by_horizon
        for method in ("arima", "calibrated")
    ]


@pytest.mark.slow
def test_calibration_keeps_coverage_of_true_model():
    processes = [{"ar": (0.5,)}, {"ar": (), "ma": (0.4,)}, {"ar": ()}, {"ar": (0.6,), "d": 0}]
    all_series = [
        build_series(simulate_arima(seed, 110, **processes[seed % 4]), f"s{seed}") for seed in range(32)
    ]
    arima, calibrated = compute_metrics(all_series, from_="2002", period=1)
    for level in (80, 95):
        assert 100 * calibrated.compute_overall(f"coverage{level}") == pytest.approx(level, abs=4)
    assert calibrated.compute_overall("quantile_loss") <= 1.05 * arima.compute_overall("quantile_loss")


@pytest.mark.slow
def test_calibration_restores_nominal_coverage():
    # An order that ignores strong momentum understates the long-run variance several times over.
    all_series = [build_series(simulate_arima(seed, 100, ar=(0.8,)), f"s{seed}") for seed in range(30)]
    arima, calibrated = compute_metrics(all_series, order=(0, 1, 0))
    assert arima.means["coverage95"][-1] < 0.65
    assert calibrated.means["coverage95"][-1] == pytest.approx(0.95, abs=0.04)
    np.testing.assert_allclose(calibrated.means["mae"], arima.means["mae"])


def test_short_history_keeps_model_intervals_and_warns(command):
    arguments = "forecast", command.write_file(build_panel_series(1, 20)), "--method"
    pd.testing.assert_frame_equal(
        command.read_table(*arguments, "calibrated"), command.read_table(*arguments, "arima")
    )
    assert "the intervals are the model's" in command.run(*arguments, "calibrated")[2]


def test_collapse_moves_bounds_by_at_most_tenfold():
    values = simulate_arima(0, 70)
    values[-6:] *= [0.5, 0.02, 0.02, 0.1, 0.3, 0.2]
    calibrated, arima = (
        compute_forecast(build_analysis(build_series(values), method=method)).table.quantiles["hi95"]
        for method in ("calibrated", "arima")
    )
    assert (calibrated / np.maximum.accumulate(arima)).max() == pytest.approx(10, rel=0.5)
