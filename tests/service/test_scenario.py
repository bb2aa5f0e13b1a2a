import numpy as np
import pandas as pd
import pytest

import core as logcast
from core.base.errors import LogcastError
from core.datasets import catalog
from core.service.forecasts import compute_forecast
from core.service.overview import compute_overview
from tests.factories import build_analysis, build_panel_series, open_analysis

ADVERSE = "fed-2026-severely-adverse"


def test_national_series_follows_fed_path_exactly():
    forecast = compute_forecast(open_analysis("fhfa-us-po", measure="sa", scenario=ADVERSE, units="change"))
    path = catalog.open_fed_scenarios()[ADVERSE].values
    for name in ("lo95", "median", "hi95"):
        np.testing.assert_allclose(forecast.table.quantiles[name], 100 * (path[1:13] / path[0] - 1))


def test_seasonally_adjusted_scenario_gains_season_and_file_does_not(tmp_path):
    analysis = open_analysis("fhfa-us-po", "arima", asof="2019Q4", scenario=(0.0, 0.0, 0.0), units="change")
    median = compute_forecast(analysis).table.median
    np.testing.assert_allclose(median[3::4], 0, atol=1e-9)
    assert (median[1::4] > 0.5).all()  # the second quarter is the peak

    path = tmp_path / "path.csv"
    for last_level in (90, 80):  # a changed file is read again
        path.write_text(f"date,value\n2019-10-01,100\n2020-01-01,99\n2020-04-01,{last_level}\n")
        median = compute_forecast(analysis.with_settings(scenario=path, horizon=2)).table.median
        np.testing.assert_allclose(median, [-1, last_level - 100])


def test_growth_and_national_risk_resume_after_scenario_ends():
    analysis = open_analysis(series="CA", scenario=(-10.0,))
    conditional, unconditional = compute_forecast(analysis), compute_forecast(analysis.without_adjustments())
    np.testing.assert_allclose(
        *(np.diff(np.log(forecast.table.median[3:])) for forecast in (conditional, unconditional))
    )
    shares = (conditional.forecast.distribution.scale / unconditional.forecast.distribution.scale)[0]
    assert shares[0] < shares[-1] < 1.2
    assert "The scenario ends in 2027 Q2" in conditional.warnings[1]


def test_volatile_states_fall_further_and_reference_is_the_scenario():
    overview = compute_overview(open_analysis(scenario=ADVERSE, measure="sa", paths=200))
    troughs = {entry.history.key: entry.trough.median for entry in overview.entries}
    assert (
        max(troughs[key] for key in ("NV", "AZ", "FL", "CA")) < -35 < -25 < min(troughs["IA"], troughs["ND"])
    )
    assert overview.reference.key == "USA"
    assert overview.reference.values[-12:].min() == pytest.approx(100 * 227.3 / 323.4)


def test_scenario_uses_no_data_after_origin(command):
    states = catalog.open_dataset("fhfa").select_measure("nsa")[:12]
    options = ("--method", "drift", "--scenario", "replay-2007", "--series", "CA", "--asof", "2010Q1")
    cut = [series.slice_dates(None, np.datetime64("2010-01-01")) for series in states]
    pd.testing.assert_frame_equal(
        *(command.read_table("forecast", command.write_file(panel), *options) for panel in (states, cut))
    )


def test_scenario_applies_when_origin_is_excluded():
    analysis = open_analysis(scenario=ADVERSE, exclude=(("2026Q2", "2026Q2"),), units="change")
    assert compute_forecast(analysis).table.median[7] < -30


def test_command_labels_scenario_as_hypothetical(command):
    assert (
        "Hypothetical scenario: US prices −5%, 0%"
        in command.run("risk", "--method", "drift", "--series", "TX", "--scenario", "-5,0")[2]
    )


@pytest.mark.parametrize("scenario", [-5, [-5.0], "−5%"])
def test_python_accepts_number_list_or_text(scenario):
    with pytest.warns(logcast.LogcastWarning, match="US prices −5% by year"):
        logcast.forecast(catalog.open_dataset("fhfa-us-po"), method="drift", horizon=4, scenario=scenario)


def test_data_without_national_factor_gives_reason():
    with pytest.raises(LogcastError, match="no national factor"):
        compute_forecast(build_analysis(*build_panel_series(3, 40), method="drift", scenario=ADVERSE))


@pytest.mark.parametrize(
    "rows", ["2020-01-01,100\n2020-04-01,90\n2020-07-01,90", "2026-04-01,100\n2026-07-01,-9\n2026-10-01,5"]
)
def test_invalid_scenario_file_names_origin(tmp_path, rows):
    (path := tmp_path / "path.csv").write_text(f"date,value\n{rows}\n")
    with pytest.raises(LogcastError, match="from the origin, 2026 Q2"):
        compute_forecast(open_analysis(scenario=path))
