import numpy as np

from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_series

Y = np.array([3.0, 5, 4, 8, 6, 9, 7, 12, 10, 11])
Z_95 = 1.959963984540054


def compute_table(method):
    return compute_forecast(build_analysis(build_series(Y), method=method, transform="none", horizon=6)).table


def test_drift_matches_textbook_formulas():
    table, steps = compute_table("drift"), np.arange(1, 7)
    np.testing.assert_allclose(table.median, 11 + steps * 8 / 9)
    standard_deviation = np.diff(Y).std(ddof=1) * np.sqrt(steps * (1 + steps / 9))
    np.testing.assert_allclose(table.quantiles["hi95"] - table.median, Z_95 * standard_deviation)


def test_seasonal_naive_matches_textbook_formulas():
    table = compute_table("seasonal-naive")
    np.testing.assert_allclose(table.median, [7, 12, 10, 11, 7, 12])
    standard_deviation = np.sqrt(np.mean((Y[4:] - Y[:-4]) ** 2) * np.array([1, 1, 1, 1, 2, 2]))
    np.testing.assert_allclose(table.quantiles["hi95"] - table.median, Z_95 * standard_deviation)


def test_seasonal_naive_uses_last_observation_of_season_with_missing_value():
    series = build_series([1, 2, 3, 30, 1, 2, 3, np.nan, 1, 2])
    table = compute_forecast(build_analysis(series, method="seasonal-naive", horizon=4)).table
    np.testing.assert_allclose(table.median, [3, 30, 1, 2])
