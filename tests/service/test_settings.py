import math
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.frequency import Frequency
from core.datasets.catalog import open_dataset, open_indicators
from core.service.analysis import Analysis
from core.service.settings import PARAMETERS, Settings, format_query_parameters, parse_query_parameters
from tests.factories import build_analysis, build_series

names = (
    st.text(st.characters(exclude_categories=("C", "Zl", "Zp")), min_size=1, max_size=20)
    .map(str.strip)
    .filter(bool)
)
orders = st.none() | st.tuples(*[st.integers(0, 9)] * 3) | st.tuples(*[st.integers(0, 9)] * 6)


@given(
    st.builds(
        Settings,
        series=st.none() | names,
        compare=st.lists(names, max_size=6, unique=True).map(tuple),
        regressors=st.lists(names, max_size=3, unique=True).map(tuple),
        future=st.lists(st.tuples(names, st.just("2027-01"), st.floats(-1e20, 1e20)), max_size=3).map(tuple),
        asof=st.sampled_from([None, "2019", "2019Q3", "2019H1", "2019-07", "2012-03-31"]),
        horizon=st.integers(1, 400),
        order=orders,
        constant=st.none() | st.booleans(),
        exclude=st.sampled_from([(), (("2020-03", "2022-03"), ("2023-07", "2023-07"))]),
        bounds=st.sampled_from([None, "auto", "none", (0.0, math.inf), (-1.5, 100.0)]),
        scenario=st.sampled_from([None, "replay-2007", (-5.0, -10.0, 0.0), (2.0, 100.0)]),
        weights=st.sampled_from([(), (("CA", 40.0), ("Austin, TX", 0.5))]),
        from_=st.sampled_from([None, "2005Q4"]),
    )
)
def test_settings_round_trip_through_url(settings):
    query = dict(parse_qsl(urlencode(format_query_parameters(settings))))
    assert parse_query_parameters(query) == (settings, [])


@given(st.sampled_from(list(PARAMETERS)), st.text() | st.text("0123456789-.,:=Q "))
def test_any_text_is_parsed_or_reported(name, text):
    settings, warnings = parse_query_parameters({name: text})
    assert not warnings or (settings == Settings() and PARAMETERS[name].label in warnings[0])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("asof", "Q3 2019", "2019Q3"),
        ("asof", "2019-q3", "2019Q3"),
        ("order", "ARIMA(2,1,1)(2,0,0)[4]", (2, 1, 1, 2, 0, 0)),
        ("order", " 1, 1, 0 ", (1, 1, 0)),
        ("order", "auto", None),
        ("method", "ARIMA", "arima"),
        ("compare", 'tx, FL,"Austin, TX",', ("tx", "FL", "Austin, TX")),
        ("purchase_price", "$450,000", 450_000),
        ("scenario", "−5%, -10, 0", (-5, -10, 0)),
        ("bounds", "0..", (0, math.inf)),
    ],
)
def test_values_parse_as_people_type_them(name, text, expected):
    assert parse_query_parameters({name: text}) == (Settings(**{name: expected}), [])


@pytest.mark.parametrize(
    "pair",
    [
        "asof=2019Q5",
        "asof=2019-02-30",
        "order=-1,1,1",
        "period=54",
        "compare=a,b,c,d,e,f,g",
        "bounds=5..1",
        "exclude=2021..2020",
        "inflation=nan",
        "indicators=README.md",  # a link must never open the server's files
        "scenario=README.md",
    ],
)
def test_invalid_value_is_reported(pair):
    name, text = pair.split("=")
    settings, (warning,) = parse_query_parameters({name: text})
    assert settings == Settings() and f"{PARAMETERS[name].label}: “{text}”" in warning


def test_start_and_asof_include_periods_that_they_overlap():
    series = build_series(np.ones(60), frequency=Frequency.MONTHLY)
    analysis = build_analysis(series, start="1990-02-15", asof="1992Q3")
    assert analysis.training_series.dates[[0, -1]].astype(str).tolist() == ["1990-02-01", "1992-09-01"]
    assert not analysis.get_warnings()
    assert "ends in Dec 1994" in analysis.with_settings(asof="1995").get_warnings()[0]


def test_permanent_link_pins_method_and_releases():
    pinned = Analysis.from_settings(open_dataset("fhfa"), Settings(scenario="replay-2007")).pin_settings()
    assert (pinned.method, pinned.vintage, pinned.national_vintage) == ("blend", "2026Q2", "2026Q2")
    assert pinned.indicators_vintage == open_indicators().release
    assert Settings(order=(1, 1, 0)).effective_method == "calibrated"


def test_manual_lists_every_setting(request):
    manual = (request.config.rootpath / "docs/links-and-commands.md").read_text(encoding="utf-8")
    assert [name for name in PARAMETERS if f"`{name}`" not in manual] == []
