"""What the blend learns from simulated panels whose true distribution is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from core.base.frequency import Frequency
from core.base.panel import Cutoffs, Panel
from core.models.blend import build_forecaster
from core.models.blend.filters import filter_season
from core.models.blend.intervals import count_independent_errors
from core.models.blend.sampling import MAX_TRAINING_SERIES, select_training_series
from core.models.options import ModelOptions
from core.models.preprocessing import Preprocessing
from tests.factories import build_panel_series, build_series, simulate_arima


def forecast_panel(all_series, horizon=12, series_count=None, **preprocessing):
    """Return the blend's and the local ensemble's forecasts of the first `series_count` series."""
    panel, blend = Panel(tuple(all_series)), build_forecaster(ModelOptions(Preprocessing(**preprocessing)))
    last_indices = np.array([len(series.values) - 1 for series in all_series[:series_count]])
    cutoffs = Cutoffs(np.arange(len(last_indices)), last_indices)
    return [forecaster.fit(panel).predict(cutoffs, horizon) for forecaster in (blend, blend.ensemble)]


def build_rows(values):
    return [build_series(row, f"s{index}") for index, row in enumerate(values)]


def get_pooled_weights(forecast):
    return np.array([details.members[-1].weights for details in forecast.details])


@pytest.mark.parametrize("common_share", [0, 0.5])
def test_intervals_of_random_walks_have_true_width(common_share):
    true_scale, scales = 0.02 * np.sqrt(np.arange(1, 9)), []
    for seed in range(3):  # one common factor has few independent windows
        shocks = np.random.default_rng(seed).normal(0, 0.02, (13, 120))
        logs = (np.sqrt(common_share) * shocks[0] + np.sqrt(1 - common_share) * shocks[1:]).cumsum(axis=1)
        distribution = forecast_panel(build_rows(np.exp(logs)), 8)[0].distribution
        assert (np.abs(distribution.location - logs[:, -1:]) / true_scale).mean() < 0.35
        scales.extend(distribution.scale)
    np.testing.assert_allclose(np.mean(scales, axis=0), true_scale, rtol=0.2)


def test_intervals_of_cyclical_panel_forget_the_first_errors():
    ar = (1.35, -0.44)  # the first years show no cycle, so their errors are far larger than their scale
    shocks = np.random.default_rng(0).normal(0, 0.004, (25, 200))
    logs = lfilter([1], [1, *np.negative(ar)], 0.5 * shocks[0] + 0.866 * shocks[1:]).cumsum(axis=1)[:, 40:]
    response = lfilter([1], [1, *np.negative(ar)], np.eye(12)[0]).cumsum()
    scale = forecast_panel(build_rows(np.exp(logs)))[0].distribution.scale
    assert scale[:, -1].mean() == pytest.approx(0.004 * np.linalg.norm(response), rel=0.3)


def test_intervals_are_skewed_like_past_errors():
    shocks = 1 - np.random.default_rng(0).exponential(size=(31, 120))
    shocks = shocks[1:] + 0.7 * shocks[0]
    blend, _ = forecast_panel(build_rows(np.exp(0.01 * shocks.cumsum(axis=1))), 1, outliers="none")
    lower, _, _, median, _, _, upper = blend.distribution.knots[:, 0].T
    assert ((median - lower) / (upper - median)).mean() > 1.2


def test_pooled_weight_follows_persistence_of_growth():
    for ar, (low, high) in {0.0: (0, 0.3), 0.9: (0.5, 1)}.items():
        blend, _ = forecast_panel(build_rows([simulate_arima(seed, 100, (ar,)) for seed in range(10)]))
        assert low <= get_pooled_weights(blend).mean() <= high


def test_panel_of_straight_lines_is_not_forecast_as_exponential():
    rng = np.random.default_rng(0)
    lines = rng.uniform(100, 300, (12, 1)) + rng.uniform(10, 30, (12, 1)) * np.arange(72)
    blend, _ = forecast_panel(build_rows(lines[:, :60] + rng.normal(0, 10, (12, 60))))
    np.testing.assert_allclose(blend.distribution.compute_median(), lines[:, 60:], rtol=0.04)


@pytest.mark.parametrize(
    "other_values",
    [
        np.exp(np.random.default_rng(1).standard_cauchy(80).clip(-20, 20).cumsum() / 10),
        simulate_arima(2, 80, (1.8, -0.85)),
        np.where(np.arange(80) < 50, 1000, 100) * 1.004 ** np.arange(80),
        np.random.default_rng(3).normal(0, 1e12, 80),
    ],
    ids=["heavy-tailed", "smooth", "rebased", "signed"],
)
def test_unrelated_column_changes_intervals_little(other_values):
    series = build_series(simulate_arima(0, 80, d=0))
    alone, beside = (
        forecast_panel(all_series, series_count=1)[0].distribution
        for all_series in ([series], [series, build_series(other_values, "other")])
    )
    np.testing.assert_allclose(beside.scale, alone.scale, rtol=0.2)
    assert (np.abs(beside.location - alone.location) < 0.25 * alone.scale).all()


def test_old_level_shift_does_not_inflate_intervals():
    values = simulate_arima(0, 80, d=0)
    expected, shifted = (
        forecast_panel([build_series(values * np.where(np.arange(80) < 55, factor, 1))])[0]
        for factor in (1, 3)
    )
    np.testing.assert_allclose(shifted.distribution.scale, expected.distribution.scale, rtol=0.25)


def test_excluded_values_do_not_affect_forecast():
    all_series = build_panel_series(3, 60)
    is_excluded = all_series[0].dates.astype("M8[Y]") == np.datetime64("2000")
    changed = [replace(item, values=np.where(is_excluded, 1.01, 1) * item.values) for item in all_series]
    expected, actual = (
        forecast_panel(item, exclude=(("2000", "2000"),))[0] for item in (all_series, changed)
    )
    np.testing.assert_allclose(actual.distribution.knots, expected.distribution.knots)


@pytest.mark.parametrize("tied_count", [0, 8])
def test_forecast_does_not_depend_on_order_of_series(tied_count):
    all_series = [
        replace(
            series,
            values=np.append(
                [100.0] * tied_count, 100 * series.values[tied_count:] / series.values[tied_count]
            ),
        )
        for series in build_panel_series(12, 50)
    ]
    expected, actual = (forecast_panel(item)[0].distribution.knots for item in (all_series, all_series[::-1]))
    np.testing.assert_allclose(actual[::-1], expected)


@pytest.mark.parametrize(
    "series",
    [
        build_series(simulate_arima(0, 10)),
        build_series(100 * 1.02 ** np.arange(40)),
        build_series(np.random.default_rng(0).poisson(0.3, 60), frequency=Frequency.MONTHLY),
        build_series(simulate_arima(0, 100), frequency=Frequency.DAILY),
    ],
    ids=["short", "deterministic", "intermittent", "daily"],
)
def test_local_forecast_is_kept_where_nothing_can_be_learned(series):
    blend, local = forecast_panel([series])
    np.testing.assert_array_equal(blend.distribution.knots, local.distribution.knots)
    assert not blend.details[0].is_calibrated


def test_boxcox_accepts_zeros():
    series = build_series((simulate_arima(0, 60, d=0) - 99).clip(0))
    blend, local = forecast_panel([series], transform="boxcox", outliers="none")
    np.testing.assert_array_equal(blend.distribution.knots, local.distribution.knots)


@pytest.mark.parametrize("seed", range(6))
def test_random_panel_gives_finite_ordered_forecasts(seed):
    rng = np.random.default_rng(seed)
    frequency = [Frequency.YEARLY, Frequency.QUARTERLY, Frequency.MONTHLY][seed % 3]
    all_series = []
    for index in range(5):
        values = rng.standard_t(2, rng.integers(14, 70)).cumsum()
        values = (np.exp(values / 5) if index % 2 else values) * 10.0 ** rng.integers(-100, 100)
        values[rng.integers(1, len(values) - 1, 3)] = np.nan
        all_series.append(build_series(values, f"s{index}", frequency, f"{1990 + index}-01-01"))
    blend, _ = forecast_panel(all_series, 60)
    assert np.isfinite(blend.distribution.knots).all() and np.isfinite(blend.impulse_response).all()
    assert (np.diff(blend.distribution.knots) >= 0).all()


def test_training_series_are_bounded_and_selected_without_look_ahead():
    all_series = [
        build_series(np.ones(9), f"s{index}", first=f"{1990 + index // 1000}-01-01") for index in range(3000)
    ]
    panel = Panel(tuple(all_series))
    selected = [series.key for series in select_training_series(panel).series]
    assert len(selected) == pytest.approx(MAX_TRAINING_SERIES * (1 + 1 / 2 + 1 / 3), rel=0.25)
    early = select_training_series(panel.truncate(np.datetime64("1992-10-01"))).series
    assert [series.key for series in early] == [key for key in selected if int(key[1:]) < 2000]


@pytest.mark.parametrize("period", [4, 5, 12])
def test_filter_recovers_exact_season_and_fills_missing_values(period):
    season = np.random.default_rng(0).normal(size=period)
    y = 0.3 * np.arange(8 * period) + np.tile(season, 8)
    with_missing = y.copy()
    with_missing[5 * period : 6 * period + 1] = np.nan
    filled, changes = filter_season(with_missing, period)
    np.testing.assert_allclose(filled, y)
    np.testing.assert_allclose(changes[-1], season - season[-1], atol=1e-9)


@pytest.mark.parametrize(("correlation", "expected"), [(0, 500), (1, 10), (0.5, 1 / (0.05 + 0.001))])
def test_independent_count_is_that_of_equicorrelated_mean(correlation, expected):
    count = count_independent_errors(
        np.array([6000]), np.array([10]), np.array([50]), np.array([correlation])
    )
    assert count == pytest.approx([expected])
