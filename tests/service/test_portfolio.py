from dataclasses import replace

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.service.forecasts import batch_forecasts, compute_forecast
from core.service.settings import format_setting, parse_setting
from tests.factories import build_analysis, build_panel_series, open_analysis

WEIGHTS = (("CA", 40.0), ("TX", 35.0), ("FL", 25.0))


@pytest.mark.parametrize(
    "text",
    [
        "CA:40,TX:35,FL:25",
        "CA: 40%; TX = 35 %; FL:25%,",
        "CA 40, TX 35, FL 25",
        "CA\t40\tTX\t35 FL\t25",
        "State\tShare\r\nCA\t40.0%\r\nTX\t35.0%\r\nFL\t25.0%\r\nTotal\t100.0%\r\n",
        "State,Balance 2026 Q2\nCA,40\nTX,35\nFL,25",
        "CA\t $40.00 \n\nTX\t$ 35\nFL\t$25",
        "CA\tTX\tFL\n40%\t35%\t25%",
    ],
)
def test_typed_and_pasted_weights_parse_alike(text):
    assert parse_setting("weights", text) == WEIGHTS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Austin, TX\t$1,200,000\nStore 12\t$300,500", (("Austin, TX", 1_200_000), ("Store 12", 300_500))),
        ('CA,"1,200"\nNew York,"2,400"', (("CA", 1200), ("New York", 2400))),
        ("CA:$1,200,000,TX:800,000", (("CA", 1_200_000), ("TX", 800_000))),
        ("101:40,102:60", (("101", 40), ("102", 60))),
        ('5" pipe:1e-05,a:b:2', (('5" pipe', 1e-5), ("a:b", 2))),
    ],
)
def test_weights_survive_round_trip_through_link(text, expected):
    assert (
        parse_setting("weights", text)
        == expected
        == parse_setting("weights", format_setting("weights", expected))
    )


@pytest.mark.parametrize("text", ["CA", "CA:-1,TX:2", "CA:0", "CA\t40\nTX\t", "CA:40,TX", "CA\t40,5\nTX\t3"])
def test_invalid_weights_are_rejected(text):
    with pytest.raises(LogcastError, match="Invalid value for weights"):
        parse_setting("weights", text)


@pytest.mark.parametrize("shocks", ["normal", "bootstrap"])
def test_portfolio_interval_lies_between_independent_and_comonotonic(shocks):
    analysis = open_analysis(series="portfolio", weights=WEIGHTS, shocks=shocks)
    portfolio = compute_forecast(analysis)
    parts = [compute_forecast(analysis.with_series(analysis.find_series(key))) for key, _ in WEIGHTS]
    paths = [
        weight * part.paths / part.history.values[-1]
        for (_, weight), part in zip(WEIGHTS, parts, strict=True)
    ]
    assert portfolio.history.values[-1] == 100
    np.testing.assert_allclose(portfolio.paths, sum(paths))
    spreads = np.std(paths, axis=2)
    assert (1.2 * np.hypot.reduce(spreads) < portfolio.paths.std(axis=1)).all()
    assert (portfolio.paths.std(axis=1) < 0.98 * spreads.sum(axis=0)).all()


def test_paths_of_unrelated_series_are_independent_and_do_not_depend_on_selection():
    analysis = build_analysis(*(panel := build_panel_series(3, 80)), method="drift")
    analyses = [analysis.with_series(series) for series in panel]
    together = list(map(batch_forecasts(analyses), analyses))
    np.testing.assert_array_equal(compute_forecast(analysis.with_series(panel[2])).paths, together[2].paths)
    assert np.abs(np.corrcoef([forecast.paths[-1] for forecast in together]) - np.eye(3)).max() < 0.06


def test_portfolio_starts_from_last_common_period(command):
    first, second = build_panel_series(2, 40)
    path = command.write_file([first, second.slice_indices(4, 38)])
    rows = command.read_table("forecast", path, "--method", "drift", "--weights", "s0:1,s1:3")
    assert list(rows.series.unique()) == ["s0", "s1", "Portfolio"]
    assert list(rows[rows.series == "Portfolio"].date) == list(rows[rows.series == "s1"].date)


@pytest.mark.parametrize(
    ("key", "message"), [("other", "no series “s1”"), ("portfolio", "already has a series")]
)
def test_unusable_weights_give_cause(command, key, message):
    first, second = build_panel_series(2, 40)
    status, _, stderr = command.run(
        "forecast", command.write_file([first, replace(second, key=key)]), "--weights", "s0:1,s1:1"
    )
    assert status
    assert message in stderr
