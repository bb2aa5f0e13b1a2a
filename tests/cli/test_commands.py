import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.factories import build_panel_series, build_series, simulate_arima

QUANTILES = ["median", "lo80", "hi80", "lo95", "hi95"]


def test_california_fit_matches_article(command):
    fit = json.loads(command.run("fit", "--series", "california", "--asof", "2019Q3")[1])
    assert (fit["series"], fit["period"], fit["order"], fit["constant"]) == (
        "CA",
        4,
        [2, 1, 1, 2, 0, 0],
        False,
    )
    expected = {"ar1": 1.5812, "ar2": -0.6927, "ma1": -0.4996, "sar1": 0.3832, "sar2": 0.3493}
    assert fit["coef"] == pytest.approx(expected, abs=0.005)
    assert fit["loglik"] == pytest.approx(342.38, abs=0.01)


def test_forecast_matches_r_reference(command, request):
    lines = (request.config.rootpath / "tests/reference/fhfa-2026q2.jsonl").read_text().splitlines()
    alaska = json.loads(lines[0])
    rows = command.read_table("forecast", "--series", "AK", "--method", "arima")
    assert ",".join(rows.columns) == "series,date,median,mean,mean_taylor,lo80,hi80,lo95,hi95"
    assert rows["date"].iloc[[0, -1]].tolist() == ["2026-07-01", "2029-04-01"]
    for column in [*QUANTILES, "mean_taylor"]:
        np.testing.assert_allclose(rows[column], alaska[column], rtol=2e-4)


@pytest.mark.parametrize(
    ("options", "constant"),
    [
        ("--order 1,1,0", False),
        ("--order 1,1,0 --constant", True),
        ("--order 1,0,0", True),
        ("--order 1,0,0 --no-constant --transform none", False),
        ("--order 1,0,0 --no-constant", True),
    ],
)
def test_constant_of_given_order(command, options, constant):
    assert (
        json.loads(command.run("fit", command.write_file(build_panel_series(1, 60)), *options.split())[1])[
            "constant"
        ]
        is constant
    )


def test_deterministic_series_has_null_statistics_and_zero_width(command):
    file = command.write_file([build_series(100 * 1.02 ** np.arange(20))])
    assert json.loads(command.run("fit", file)[1])["aicc"] is None
    for method in ("calibrated", "blend"):
        rows = command.read_table("forecast", file, "--method", method)
        np.testing.assert_allclose(rows[QUANTILES].T, np.tile(100 * 1.02 ** np.arange(20, 32), (5, 1)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("forecast --series Texs", "did you mean Texas"),
        ("forecast --series TX --asof 1991Q3", "at least 8"),
        ("forecast --series TX --asof 1980", "runs from 1991 Q1"),
        ("forecast --horizon 401", "--horizon: “401”. Expected a whole number from 1 to 400"),
        ("forecast --series TX --method arima --units yoy --horizon 400 --paths 100000", "2,000,000"),
        ("fit --series TX --order 1,2,1 --constant", "d + D = 2"),
        ("fit --series TX --order 1,1,1,1,0,0 --period 1", "seasonal period of at least 2"),
        ("fit --series TX --order 900,1,1", "p must be from 0 to 24"),
        ("fit --measure adjusted", "it has nsa, sa"),
        ("fit absent.csv", "No such file"),
        ("fit --data UNRATE", "offline"),
        ("backtest --from 2030", "no origin"),
        ("predict", "No such command"),
        ("--no-such-option", "No such option"),
    ],
)
def test_error_is_one_line_with_nonzero_status(command, arguments, message):
    status, stdout, stderr = command.run(*arguments.split())
    assert status and not stdout and message in stderr.splitlines()[-1]


def test_invalid_series_does_not_stop_others(command):
    zero = simulate_arima(1, 30)
    zero[4] = 0
    file = command.write_file(
        [build_series([1, 2], "short"), build_series(zero, "zero"), *build_panel_series(1, 30)]
    )
    status, stdout, stderr = command.run("forecast", file, "--transform", "log", "--method", "arima")
    assert status and stdout.count("\ns0,") == 12
    assert "short has 2 observations" in stderr and "zero is 0 on 1991-01-01" in stderr


def test_incomplete_last_period_warns(command):
    values = simulate_arima(0, 40)
    assert "incomplete" not in command.run("forecast", command.write_file([build_series(values)]))[2]
    truncated = command.write_file([build_series([*values[:-1], values[-1] / 3])])
    assert (
        "If that quarter is incomplete, set asof to 1999Q3"
        in command.run("forecast", truncated, "--method", "arima")[2]
    )


def test_postal_code_matches_state_name(command):
    file = command.write_file([build_series(simulate_arima(0, 9), name) for name in ("Texas", "Ohio")])
    assert set(command.read_table("read", file, "--series", "tx")["series"]) == {"Texas"}


def test_ambiguous_decimal_error_lists_options(command):
    file = command.write_file(
        b"date,value\n" + b"".join(b'%d,"1,23%d"\n' % (2000 + year, year) for year in range(9))
    )
    status, _, stderr = command.run("read", file)
    assert status and "--decimal point" in stderr and "--decimal comma" in stderr
    assert command.read_table("read", file, "--decimal", "comma")["value"][1] == 1.231


def test_formula_like_names_are_escaped(command):
    keys = ["=cmd()", "@sum", "+a", "-1", 'a "b", c']
    file = command.write_file([build_series(simulate_arima(0, 9), key) for key in keys])
    assert command.read_table("read", file)["series"].unique().tolist() == [
        "'=cmd()",
        "'@sum",
        "'+a",
        "-1",
        keys[-1],
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full is a Linux device")
def test_full_output_device_is_one_line_error(request):
    with Path("/dev/full").open("wb") as device:
        process = subprocess.run(
            [sys.executable, "-m", "core", "read"],
            stdout=device,
            stderr=subprocess.PIPE,
            cwd=request.config.rootpath,
        )
    assert process.returncode == 1 and b"Traceback" not in process.stderr
    assert process.stderr.splitlines()[-1].startswith(b"Cannot write to standard output")
