import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def sales_file(command):
    """Sales whose log falls by 0.1 per unit of price; the price is known for six more months."""
    rng = np.random.default_rng(0)
    price = rng.uniform(3, 7, 66).round(2)
    sales = np.exp(6 - 0.1 * price + rng.normal(0, 0.005, 66))
    sales[60:] = np.nan
    frame = pd.DataFrame(
        {"date": pd.date_range("2020-01", periods=66, freq="MS"), "sales": sales, "price": price}
    )
    return command.write_file(frame.to_csv(index=False).encode()), price[60:]


@pytest.mark.parametrize("method", ["arima", "calibrated", "blend", "drift"])
def test_future_values_set_horizon_and_can_be_edited(command, sales_file, method):
    path, future_price = sales_file
    arguments = "forecast", path, "--regressors", "Price", "--method", method
    np.testing.assert_allclose(
        command.read_table(*arguments)["median"], np.exp(6 - 0.1 * future_price), rtol=0.03
    )
    edited = command.read_table(*arguments, "--future", "price:2025-02=8,price:2025-07=4")
    np.testing.assert_allclose(edited["median"].iloc[[1, 6]], np.exp([5.2, 5.6]), rtol=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--regressors price --horizon 7", "“price” has no future value for Jul 2025"),
        ("--regressors cost --series sales", "no regressor “cost” for sales. Other columns: price"),
        ("--regressors price --future prise:2025-02=1", "“prise”, which is not among the regressors"),
        ("--regressors price --series price", "price is among the regressors"),
    ],
)
def test_invalid_regressor_error_names_column(command, sales_file, options, message):
    status, _, stderr = command.run("forecast", sales_file[0], *options.split())
    assert status and message in stderr


def test_backtest_reports_use_of_actual_regressor_values(command, sales_file):
    _, stdout, stderr = command.run(
        "backtest", sales_file[0], "--regressors", "price", "--from", "2024", "--method", "arima"
    )
    assert (
        "actual future values" in stderr
        and "no fit failed" in stderr
        and "\nsales,2024-11-01,2024-12-01" in stdout
    )


def test_future_values_do_not_change_history(command, sales_file):
    arguments = "fit", sales_file[0], "--regressors", "price"
    assert command.run(*arguments, "--future", "price:2024=9")[1] == command.run(*arguments)[1]


def test_series_without_regressor_does_not_stop_others(command, sales_file):
    frame = pd.read_csv(sales_file[0])
    path = command.write_file(
        pd.concat([frame.assign(shop="A"), frame.assign(shop="B", price=np.nan)]).to_csv(index=False).encode()
    )
    _, stdout, stderr = command.run("forecast", path, "--regressors", "price", "--method", "drift")
    assert stdout.count("\nA,") == 6 and "no regressor “price” for B" in stderr
