"""Which periods are treated as outliers or excluded."""

from dataclasses import replace

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.base.limits import MIN_OBSERVATIONS
from core.base.transforms import IDENTITY, LOG
from core.datasets.catalog import open_dataset
from core.models.preprocessing import Preprocessing
from tests.factories import build_series
from tests.models.preprocessing.generators import (
    AUTOMATIC,
    CLEAN_KINDS,
    SHAPES,
    build_daily,
    build_monthly,
    simulate_daily,
    simulate_monthly,
)


def list_outliers(series, preprocessing=AUTOMATIC):
    """Return the kind and the first and last index of each outlier."""
    outliers = preprocessing.prepare_series(series, {}, 1).details.outliers
    return [(item.kind, *series.dates.searchsorted([item.first_date, item.last_date])) for item in outliers]


@pytest.mark.parametrize("kind", CLEAN_KINDS)
def test_clean_series_rarely_have_outliers(kind):
    rng = np.random.default_rng(0)
    has_outliers = [
        bool(
            list_outliers(build_series(CLEAN_KINDS[kind](rng, length, frequency.period), frequency=frequency))
        )
        for frequency, length in SHAPES * 15
    ]
    assert np.mean(has_outliers) < 0.05


def test_house_price_cycles_are_not_outliers():
    histories = [
        series.slice_indices(0, length)
        for series in open_dataset("fhfa").select_measure(None)
        for length in (60, 68, 72, 76, 119, 122, 126, 142)
    ]
    assert [list_outliers(history) for history in histories].count([]) >= 0.99 * len(histories)


@pytest.mark.parametrize(
    ("kind", "duration", "factor"),
    [
        ("spike", 1, 2.5),
        ("spike", 1, 0.3),
        ("temporary collapse", 6, 0.1),
        ("temporary surge", 4, 2.5),
        ("level shift", 999, 0.5),
        ("level shift", 999, 1.8),
        ("zero for a missing value", 2, 0),
    ],
)
def test_shock_is_classified_and_dated(kind, duration, factor):
    rng, match_count = np.random.default_rng(1), 0
    for _ in range(50):
        values, _ = simulate_monthly(rng, rng.integers(48, 130))
        start = rng.integers(4, len(values) - 9)
        values[start : start + duration] *= factor
        last = start if kind == "level shift" else start + duration - 1
        match_count += list_outliers(build_monthly(values)) == [(kind, start, last)]
    assert match_count >= 45


@pytest.mark.parametrize(("kind", "stop"), [("temporary collapse", 660), ("level shift", 1100)])
def test_daily_shock_is_not_absorbed_by_the_yearly_season(kind, stop):
    for seed in range(5):
        values, expected = simulate_daily(np.random.default_rng(seed), 1100)
        values[600:stop] *= 0.3
        data = AUTOMATIC.prepare_series(build_daily(values), {}, 365)
        assert [(item.kind, item.first_date) for item in data.details.outliers] == [
            (kind, data.series.dates[600])
        ]
        assert np.std(data.future_effects - np.log(expected[1100:])) < 0.03


def test_outliers_are_named_and_measured_in_data_units():
    values, _ = simulate_monthly(np.random.default_rng(2), 72)
    values[14] += 3000
    values[40] = 0
    data = AUTOMATIC.prepare_series(build_monthly(values), {}, 1)
    assert data.details.outliers[0].effect == pytest.approx(3000, rel=0.05)
    assert np.flatnonzero(np.isnan(data.values)).tolist() == [14, 40]
    assert data.transform == LOG
    spike_warning, zero_warning = data.details.warnings
    assert "spike (Mar 2016)" in spike_warning and "zero for a missing value (May 2018)" in zero_warning


def test_kept_periods_stay_in_the_fit():
    values, _ = simulate_monthly(np.random.default_rng(3), 96)
    values[20:26] *= 0.1
    values[[50, 70]] *= [3, 0]
    keep = (("2016-09", "2017-02"), ("2020-11", "2020-11"))
    assert list_outliers(build_monthly(values), replace(AUTOMATIC, keep=keep[:1]))[0] == ("spike", 50, 50)
    data = replace(AUTOMATIC, keep=keep).prepare_series(build_monthly(values), {}, 1)
    assert data.transform == IDENTITY and data.values[70] == 0
    assert np.array_equal(data.values[20:26], values[20:26])


def test_nothing_is_treated_without_settings():
    values, _ = simulate_monthly(np.random.default_rng(4), 60)
    values[30] *= 5
    data = Preprocessing().prepare_series(build_monthly(values), {}, 3)
    assert np.array_equal(data.values, np.log(values))
    assert not data.future_effects.any() and data.bounds == (-np.inf, np.inf)


def test_recurring_jumps_and_peaks_are_not_shocks():
    rng = np.random.default_rng(5)
    sawtooth = np.concatenate([rng.uniform(7, 9) - 0.4 * np.arange(rng.integers(11, 14)) for _ in range(10)])
    promotions = rng.normal(100, 3, 120) * np.where(rng.random(120) < 0.15, 2, 1)
    two_decembers = rng.normal(100, 3, 18) * np.where(np.arange(18) % 12 == 4, 2, 1)
    for values in (sawtooth + rng.normal(0, 0.05, len(sawtooth)), promotions, two_decembers):
        assert list_outliers(build_monthly(values)) == []


def test_real_zeros_are_not_missing_values():
    rng = np.random.default_rng(6)
    seasonal = rng.normal(100, 5, 60) * (np.arange(60) % 12 > 1)
    discontinued = rng.normal(100, 5, 60) * (np.arange(60) < 52)
    for values in (seasonal, discontinued, np.maximum(0, 90 - 4 * np.arange(25)), rng.poisson(3, 60)):
        assert all(kind != "zero for a missing value" for kind, *_ in list_outliers(build_monthly(values)))


def test_excluded_ranges_cover_overlapping_periods():
    series = build_series(np.arange(1, 21), first="2019-01-01")
    exclude = (("2019", "2019Q2"), ("2020-03", "2020-08"), ("2023Q4", "2030"))
    data = Preprocessing(exclude=exclude).prepare_series(series, {}, 1)
    assert data.start == 2
    assert (np.flatnonzero(np.isnan(data.values)) + data.start).tolist() == [4, 5, 6, 19]
    with pytest.raises(LogcastError, match="4 observations that are not excluded"):
        Preprocessing(exclude=(("2020", "2030"),)).prepare_series(series, {}, 1)


@pytest.mark.slow
def test_irregular_series_keep_enough_finite_observations():
    rng = np.random.default_rng(7)
    for frequency, length in SHAPES * 40:
        values = (
            rng.choice([0, 0, 1, 5])
            + rng.choice([1e-9, 1, 1e12])
            * [
                rng.poisson(rng.choice([0, 0.05, 0.5]), length),
                (rng.random(length) < 4 / length).cumsum(),
                rng.standard_cauchy(length).cumsum(),
                np.exp(rng.standard_t(2, length).clip(-30, 30)),
            ][rng.integers(4)]
        )
        values[4:-4][rng.random(length - 8) < rng.choice([0, 0.5])] = np.nan
        preprocessing = replace(
            AUTOMATIC, transform=rng.choice([None, "boxcox"]) if np.nanmin(values) >= 0 else None
        )
        data = preprocessing.prepare_series(build_series(values, frequency=frequency), {}, 12)
        assert np.isfinite(data.values).sum() >= MIN_OBSERVATIONS and np.isfinite(data.values[0])
        assert not np.isinf(data.values).any() and np.isfinite(data.future_effects).all()


def test_level_shift_in_short_noisy_seasonal_series_is_usually_found():
    found_count = 0
    for seed in range(50):
        rng = np.random.default_rng(seed)
        values = np.exp(0.35 * np.sin(np.arange(48) * np.pi / 6) + rng.normal(0, 0.06, 48))
        values[(start := rng.integers(14, 36)) :] *= rng.choice([0.6, 1.7])
        found_count += ("level shift", start, start) in list_outliers(build_monthly(values))
    assert found_count >= 40


@pytest.mark.parametrize(("kind", "length"), [("linear growth", 24), ("linear decline", 36)])
def test_straight_line_has_no_level_shift(kind, length):
    rng = np.random.default_rng(1)
    counts = [len(list_outliers(build_monthly(CLEAN_KINDS[kind](rng, length, 12)))) for _ in range(150)]
    assert np.count_nonzero(counts) <= 4
