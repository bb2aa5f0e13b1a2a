"""The choice of the transform and of the bounds."""

from dataclasses import replace

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.base.transforms import IDENTITY, LOG
from core.models.preprocessing import Preprocessing
from tests.models.preprocessing.generators import (
    AUTOMATIC,
    build_daily,
    build_monthly,
    simulate_daily,
    simulate_season,
)

BOXCOX = Preprocessing(transform="boxcox")


@pytest.mark.parametrize("power", [0, 0.5, 1])
@pytest.mark.parametrize("unit", [1e-6, 1e9])
def test_boxcox_finds_the_power_that_stabilizes_the_variance(power, unit):
    rng = np.random.default_rng(0)
    level = np.repeat(np.geomspace(100, 5000, 20), 12)
    spread = 15 * (level / 100) ** (1 - power)
    values = unit * (level + spread * rng.normal(simulate_season(rng, 240, 12), 0.1))
    assert BOXCOX.prepare_series(build_monthly(values), {}, 1).transform.power == pytest.approx(
        power, abs=0.05
    )


def test_boxcox_accepts_zeros_and_rejects_negative_values():
    values = np.random.default_rng(1).poisson(np.linspace(0.5, 30, 48))
    assert np.isfinite(BOXCOX.prepare_series(build_monthly(values), {}, 1).values).all()
    with pytest.raises(LogcastError, match="is -1 on 2015-0"):
        BOXCOX.prepare_series(build_monthly(np.append(-1, values)), {}, 1)


def test_daily_data_with_additive_noise_is_modeled_on_levels():
    rng = np.random.default_rng(2)
    assert (
        AUTOMATIC.prepare_series(build_daily(rng.normal(np.arange(20, 900), 3)), {}, 1).transform == IDENTITY
    )
    assert AUTOMATIC.prepare_series(build_daily(simulate_daily(rng, 900)[0]), {}, 1).transform == LOG


@pytest.mark.parametrize(
    ("first", "last", "is_percentage", "expected"),
    [
        (0, 90, False, (0, np.inf)),
        (-1, 90, False, (-np.inf, np.inf)),
        (1, 100, True, (0, 100)),
        (-5, 20, True, (-np.inf, 100)),
        (1, 101, True, (0, np.inf)),
    ],
)
def test_automatic_bounds_follow_the_history(first, last, is_percentage, expected):
    series = replace(build_monthly(np.linspace(first, last, 20)), is_percentage=is_percentage)
    assert AUTOMATIC.prepare_series(series, {}, 1).bounds == expected
