import numpy as np
import pytest

from core.models.paths.reconciliation import find_totals
from tests.factories import build_series, simulate_arima

PARTS = np.array([(row + 1) * simulate_arima(row, 48) for row in range(5)])


def list_totals(*rows):
    return {total: sorted(parts) for total, parts in find_totals(np.vstack(rows)).items()}


def test_totals_are_found_despite_rounding_nesting_and_unrelated_columns():
    assert list_totals(PARTS.round(), PARTS.sum(axis=0).round()) == {5: [0, 1, 2, 3, 4]}
    assert list_totals(PARTS, PARTS[:2].sum(axis=0), PARTS[:4].sum(axis=0)) == {5: [0, 1], 6: [0, 1, 2, 3]}


def test_means_copies_and_constants_are_not_totals():
    assert list_totals(PARTS, PARTS.mean(axis=0), PARTS[0], np.zeros(48)) == {}
    assert list_totals(np.ones((3, 48)) * [[1], [2], [3]]) == {}


@pytest.mark.parametrize("method", ["drift", "seasonal-naive"])
def test_forecast_and_backtest_of_total_equal_sum_of_parts(command, method):
    series = [build_series(values, f"s{row}") for row, values in enumerate(PARTS[:3])]
    path = command.write_file([*series, build_series(PARTS[:3].sum(axis=0), "Total")])
    rows = command.read_table("forecast", path, "--method", method)
    sums = rows[rows.series != "Total"].groupby("date")[["median", "mean", "lo80", "hi80"]].sum()
    total = rows[rows.series == "Total"].set_index("date")
    np.testing.assert_allclose(total[["median", "mean"]], sums[["median", "mean"]], rtol=1e-9)
    assert (total.hi80 - total.lo80 < sums.hi80 - sums.lo80).all()

    past = command.read_table("forecast", path, "--method", method, "--series", "Total", "--asof", "1998Q4")
    backtest = command.read_table(
        "backtest", path, "--method", method, "--series", "Total", "--from", "1998Q4"
    )
    np.testing.assert_allclose(backtest[backtest.origin == "1998-10-01"].lo80, past.lo80)
