import numpy as np
import pandas as pd
import pytest

from core.base.errors import LogcastError
from core.base.frequency import Frequency
from core.models.arima import AutoARIMA
from core.models.drift import Drift
from core.service.backtests import (
    compute_track_record,
    get_cached_track_record,
    list_past_forecasts,
    rank_methods,
)
from core.service.fitting import fit_arima
from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_panel_series, build_series, simulate_arima

QUANTILES = ["median", "lo80", "hi80", "lo95", "hi95"]


def test_backtest_row_equals_forecast_from_truncated_file(command):
    all_series, origin = build_panel_series(3, 40), "1997-01-01"
    rows = command.read_table("backtest", command.write_file(all_series), "--from", origin)
    assert ",".join(rows.columns) == "series,origin,date,horizon,method,actual,median,lo80,hi80,lo95,hi95"
    assert rows["origin"].min() == origin and rows["origin"].nunique() == 11
    truncated = [series.slice_dates(None, np.datetime64(origin)) for series in all_series]
    expected = command.read_table("forecast", command.write_file(truncated, "cut.csv"), "--horizon", 11)
    np.testing.assert_allclose(rows[rows["origin"] == origin][QUANTILES], expected[QUANTILES], rtol=1e-6)
    selected = command.read_table(
        "forecast", command.write_file(all_series), "--series", "s1", "--asof", "1997Q1", "--horizon", 11
    )
    np.testing.assert_allclose(selected[QUANTILES], expected.query("series == 's1'")[QUANTILES], rtol=1e-6)


def test_track_record_and_summary_match_backtest_rows(command):
    all_series = build_panel_series(4, 40)
    arguments = (
        "backtest",
        command.write_file(all_series),
        "--from",
        "1995",
        "--asof",
        "1998Q4",
        "--method",
        "drift",
    )
    rows, summary = command.read_table(*arguments), command.read_table(*arguments, "--summary")
    assert rows["date"].max() == "1998-10-01"
    errors = rows["median"] - rows["actual"]
    scores = {
        "coverage80": rows["actual"].between(rows["lo80"], rows["hi80"]),
        "mae": errors.abs(),
        "bias": errors,
    }
    expected = pd.DataFrame(scores).groupby(rows["horizon"]).mean()
    record = compute_track_record(build_analysis(*all_series, from_="1995", asof="1998Q4", method="drift"))
    for name in scores:
        np.testing.assert_allclose([summary[name], record.by_horizon.means[name]], [expected[name]] * 2)
    assert record.by_origin_year.groups.tolist() == [1995, 1996, 1997, 1998]
    assert (record.series_count, record.independent_window_count) == (4, 1)


def test_logs_and_levels_are_scored_by_one_measure():
    # The seasonal naive median is the same on both scales, so its error must be too.
    series = build_series(simulate_arima(0, 60) ** 5)
    logs, levels = (
        compute_track_record(build_analysis(series, method="seasonal-naive", transform=transform)).by_horizon
        for transform in ("log", "none")
    )
    np.testing.assert_allclose(logs.means["relative_mae"], levels.means["relative_mae"])


def test_ranking_prefers_true_model():
    season = np.tile([1, 1.3, 0.8, 1.1], 20)
    series = build_series(simulate_arima(0, 80, ar=(), d=0) * season)
    records = [
        compute_track_record(build_analysis(series, method=method, horizon=2))
        for method in ("drift", "seasonal-naive")
    ]
    best, other = rank_methods(records)
    assert best.record.method == "seasonal-naive" and other.p_value < 0.01


def test_ranking_scores_methods_on_common_rows(monkeypatch):
    series, predict = build_series(simulate_arima(1, 60)), Drift.predict

    def fail_after_40(model, data, horizon):
        if len(data.values) > 40:
            raise LogcastError("No fit.")
        return predict(model, data, horizon)

    monkeypatch.setattr(Drift, "predict", fail_after_40)
    drift, naive = (
        compute_track_record(build_analysis(series, method=method, horizon=1, from_="1995"))
        for method in ("drift", "seasonal-naive")
    )
    assert (drift.by_horizon.counts[0], naive.by_horizon.counts[0]) == (20, 39)
    ranked = {rank.record.method: rank.record.by_horizon for rank in rank_methods([drift, naive])}
    expected = np.abs(series.values[21:41] - series.values[17:37]).mean()
    assert ranked["seasonal-naive"].compute_overall("mae") == pytest.approx(expected)
    assert ranked["drift"].means["mae"] == drift.by_horizon.means["mae"]


def test_series_record_is_same_before_and_after_panel_backtest():
    analysis = build_analysis(*build_panel_series(3, 41), method="drift")
    analysis = analysis.with_series(analysis.find_series("s1"))
    before = compute_track_record(analysis, is_series_only=True)
    assert get_cached_track_record(analysis) is None
    rows = slice(len(before.losses), 2 * len(before.losses))
    np.testing.assert_array_equal(compute_track_record(analysis).losses[rows], before.losses)


def test_arima_and_calibrated_share_each_search(monkeypatch):
    lengths, fit = [], AutoARIMA.fit
    monkeypatch.setattr(
        AutoARIMA, "fit", lambda model, data: lengths.append(len(data.values)) or fit(model, data)
    )
    for method in ("calibrated", "arima"):
        analysis = build_analysis(build_series(simulate_arima(7, 23)), method=method, horizon=5)
        compute_track_record(analysis), compute_forecast(analysis), fit_arima(analysis)
    assert sorted(lengths) == list(range(8, 24))


def test_past_forecasts_start_at_actual_values():
    series = build_series(simulate_arima(0, 80))
    lines = list_past_forecasts(build_analysis(series, method="drift", horizon=4))
    assert 20 <= len(lines) <= 30
    assert all(
        len(line.dates) == 5 and line.values[0] == series.get_values_at(line.dates)[0] for line in lines
    )


def test_failed_fits_fall_back_to_drift_and_are_counted(command):
    # Six coefficients need nine observations after differencing, which the first two origins lack.
    file = command.write_file(build_panel_series(1, 14))
    arguments = "backtest", file, "--order", "3,1,3", "--method", "arima", "--method", "drift"
    assert "6 origins; at 2 a fit failed" in command.run(*arguments)[2]
    first = command.read_table(*arguments).query("origin == '1991-10-01'").set_index("method")[QUANTILES]
    np.testing.assert_allclose(first.loc["arima"], first.loc["drift"])


def test_frequency_without_origins_does_not_stop_others(command):
    monthly = build_series(simulate_arima(0, 20), "monthly", Frequency.MONTHLY)
    file = command.write_file([monthly, build_series(range(1, 9), "short")])
    status, stdout, stderr = command.run("backtest", file, "--method", "drift")
    assert status and "\nmonthly," in stdout and "quarterly series have no origin" in stderr


@pytest.mark.parametrize("settings", [{"asof": "1992Q1"}, {"from_": "2030"}])
def test_track_record_without_scored_forecasts_is_none(settings):
    assert (
        compute_track_record(build_analysis(*build_panel_series(2, 30), method="drift", **settings)) is None
    )


@pytest.mark.parametrize("method", ["drift", "calibrated", "blend"])
def test_excluded_values_affect_neither_forecasts_nor_scores(command, method):
    values, outputs = simulate_arima(0, 60), []
    for factor in (1, 3):
        values[20:28] *= factor
        options = command.write_file([build_series(values)]), "--method", method, "--exclude", "1995..1996"
        outputs.append(
            [command.read_table("backtest", *options, "--summary"), command.read_table("annual", *options)]
        )
    for first, second in zip(*outputs, strict=True):
        pd.testing.assert_frame_equal(first, second)
