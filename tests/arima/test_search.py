"""The automatic choice of differences and order, against R's `auto.arima` on the built-in data."""

import json
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from core.arima.differencing import choose_differences
from core.arima.order import Order
from core.arima.search import auto_arima, fit_order
from core.datasets.catalog import open_dataset
from core.io.reader import read_path
from tests.arima.oracle import set_missing

Z95 = 1.959964
R_RESULTS = Path(__file__).parents[1] / "reference" / "fhfa-2026q2.jsonl"


def load_logs(state, last=None):
    return np.log(
        open_dataset("fhfa").find_series(state).slice_dates(None, last and np.datetime64(last)).values
    )


@cache
def fit_states():
    """Return each state's fit with R's result."""
    results = map(json.loads, R_RESULTS.read_text().splitlines())
    return [(auto_arima(load_logs(r["series"]), 4, keep_mean=True).fit, r) for r in results]


def matches_r(fit, r):
    same_order = fit.order == Order(*r["order"], 4, r["constant"])
    return same_order and fit.aicc == pytest.approx(r["aicc"], abs=0.05)


def test_california_as_of_2019q3_matches_article():
    fit = auto_arima(load_logs("CA", "2019-07-01"), 4, keep_mean=True).fit
    assert str(fit.order) == "ARIMA(2,1,1)(2,0,0)[4]"
    assert fit.order.coefficient_names == ["ar1", "ar2", "ma1", "sar1", "sar2"]
    assert fit.coefficients == pytest.approx([1.5812, -0.6927, -0.4996, 0.3832, 0.3493], abs=0.005)
    assert fit.loglik == pytest.approx(342.38, abs=0.01)


def test_states_match_r_differences_and_aicc():
    states = fit_states()
    assert len(states) == 51
    assert all([fit.order.d, fit.order.D] == r["order"][1::3] for fit, r in states)
    assert sum(matches_r(fit, r) for fit, r in states) >= 0.9 * 51
    assert sum(fit.aicc > r["aicc"] + 0.05 for fit, r in states) <= 1


def test_matching_models_have_r_statistics_and_forecasts():
    states = fit_states()
    for fit, r in (pair for pair in states if matches_r(*pair)):
        errors = np.array([r["se"][term] for term in fit.order.coefficient_names])
        assert (
            np.abs(fit.coefficients - [r["coef"][term] for term in fit.order.coefficient_names])
            < 0.2 * errors
        ).all()
        assert fit.standard_errors == pytest.approx(errors, rel=0.1)
        assert (fit.aic, fit.bic) == pytest.approx((r["aic"], r["bic"]), abs=0.05)
        assert fit.sigma**2 == pytest.approx(r["sigma2"], rel=0.01)
        prediction, standard_deviation = fit.predict(12), np.log(np.divide(r["hi95"], r["median"])) / Z95
        assert (np.abs(prediction.mean - np.log(r["median"])) < 0.05 * standard_deviation).all()
        assert prediction.standard_deviation == pytest.approx(standard_deviation, rel=0.02)


def test_chicago_is_differenced_once_with_ma_term(shared):
    crimes = read_path(shared / "data/chicago/chicago_daily_2011-07-01_2012-03-31.csv").series[0].values
    fit = auto_arima(crimes, 1).fit
    assert fit.order == Order(1, 1, 1)
    assert fit.coefficients[1] == pytest.approx(-0.92, abs=0.01)


@pytest.mark.parametrize("factor", [1e-200, 1e-9, -3.0, 1e12, 1e200])
@pytest.mark.parametrize("missing", [[], [2, 50, 51]], ids=["complete", "missing"])
def test_forecast_is_scale_equivariant(factor, missing):
    y = set_missing(load_logs("AK"), missing)
    unscaled, scaled = auto_arima(y, 4).fit, auto_arima(factor * y, 4).fit
    assert scaled.order == unscaled.order
    assert scaled.predict(12).mean / factor == pytest.approx(unscaled.predict(12).mean, rel=1e-5)
    assert scaled.predict(12).standard_deviation / abs(factor) == pytest.approx(
        unscaled.predict(12).standard_deviation, rel=1e-3
    )


def test_keep_mean_makes_forecast_shift_equivariant():
    noise = np.random.default_rng(1).normal(size=80)
    noise -= noise.mean()
    assert not auto_arima(noise, 1).fit.order.constant
    near, far = (auto_arima(noise + shift, 1, keep_mean=True).fit for shift in (0, 1e6))
    assert near.order == far.order
    assert far.predict(5).mean - 1e6 == pytest.approx(near.predict(5).mean, abs=1e-4)


@pytest.mark.parametrize("constant", [False, True])
def test_constant_can_be_forced(constant):
    evaluated = auto_arima(load_logs("AK"), 4, constant=constant).candidates
    assert {candidate.order.constant for candidate in evaluated} == {constant}


def test_exhaustive_search_evaluates_every_small_order():
    selection = auto_arima(load_logs("CA"), 4, exhaustive=True)
    evaluated = {
        (o.p, o.q, o.P, o.Q, o.constant) for o in (candidate.order for candidate in selection.candidates)
    }
    allowed = product(range(4), range(4), range(3), range(3), (False, True))
    assert {terms for terms in allowed if sum(terms[:4]) <= 5} <= evaluated
    assert selection.fit.aicc == min(c.aicc for c in selection.candidates if not c.rejection)


def test_exhaustive_search_improves_on_stepwise(shared):
    y = np.log(
        next(s for s in read_path(shared / "reference/fhfa-2019q2.csv").series if s.key == "CA").values
    )
    assert auto_arima(y, 4).fit.aicc == pytest.approx(-662.3, abs=0.1)
    assert auto_arima(y, 4, exhaustive=True).fit.aicc < -666.4


def test_selected_roots_exceed_minimum_modulus():
    states = fit_states()
    assert (
        max(np.abs(np.concatenate(fit.compute_inverse_roots())).max(initial=0) for fit, _ in states)
        < 1 / 1.01
    )


@pytest.mark.parametrize(
    ("sum_count", "season", "d"), [(0, 0, 0), (1, 0, 1), (2, 0, 2), (3, 0, 2), (0, 1, 0)]
)
def test_choose_differences_recovers_integration_order(sum_count, season, d):
    y = np.random.default_rng(4).normal(size=400)
    for _ in range(sum_count):
        y = (y + 0.3).cumsum()
    y += season * 1000 * np.sin(np.arange(400) * np.pi / 6)
    chosen = choose_differences(y, 12)
    assert (chosen.d, chosen.D) == (d, season)


def test_search_winner_equals_fixed_order_fit():
    for fit, r in fit_states():
        np.testing.assert_array_equal(
            fit_order(load_logs(r["series"]), fit.order).fit.coefficients, fit.coefficients
        )


@pytest.mark.parametrize(("state", "missing"), [("GA", []), ("NY", []), ("LA", [20, 70])])
def test_candidates_equal_fixed_order_fits(state, missing):
    y = set_missing(load_logs(state), missing)
    selection = auto_arima(y, 4, keep_mean=True)
    for order, aicc, rejection in selection.candidates:
        assert fit_order(y, order).fit.aicc == aicc
        assert rejection or aicc >= selection.fit.aicc


@pytest.mark.parametrize("state", ["AK", "CA", "TX"])
def test_approximate_search_evaluates_fewer_orders_and_stays_near_the_maximum(state):
    y = load_logs(state)
    full, approximate = auto_arima(y, 4), auto_arima(y, 4, approximate=True)
    assert len(approximate.evaluated) < len(full.evaluated)
    assert approximate.differencing == full.differencing
    assert approximate.fit.loglik == pytest.approx(fit_order(y, approximate.fit.order).fit.loglik, abs=0.5)
