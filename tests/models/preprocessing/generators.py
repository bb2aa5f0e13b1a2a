"""Seeded series with a known expected value, and the default forecast of one."""

import numpy as np
from scipy.signal import lfilter

from core.base.distributions import QUANTILE_NAMES
from core.base.frequency import Frequency
from core.models.preprocessing import Preprocessing
from core.service.forecasts import compute_forecast
from tests.factories import build_analysis, build_series

AUTOMATIC = Preprocessing().with_automatic_defaults()


def build_monthly(values):
    return build_series(values, frequency=Frequency.MONTHLY, first="2015-01-01")


def build_daily(values):
    """The first day is a Monday."""
    return build_series(values, frequency=Frequency.DAILY, first="2018-01-01")


def simulate_season(rng, length, period):
    return np.sin(2 * np.pi * (np.arange(length) / period + rng.random())) * (period > 1)


def simulate_ar(rng, length, coefficient, scale):
    return lfilter([1], [1, -coefficient], rng.normal(0, scale, length + 50))[50:]


def simulate_monthly(rng, length, horizon=12):
    """Return seasonal values, shape (length,), and their expected values, shape (length + horizon,)."""
    season = rng.uniform(0.1, 0.3) * simulate_season(rng, length + horizon, 12)
    expected = 1000 * np.exp(season + rng.uniform(0, 0.003) * np.arange(length + horizon))
    return expected[:length] * np.exp(rng.normal(0, rng.uniform(0.015, 0.04), length)), expected


def simulate_daily(rng, length, horizon=365):
    """As `simulate_monthly`, with a yearly season and weekends lower by 0.3 on logs."""
    days = np.arange(length + horizon)
    expected = 1000 * np.exp(0.25 * simulate_season(rng, len(days), 365.25) - 0.3 * (days % 7 > 4))
    return expected[:length] * np.exp(rng.normal(0, 0.05, length)), expected


def compute_default_forecast(series, horizon=12, **settings):
    return compute_forecast(build_analysis(series, horizon=horizon, **settings))


def get_quantiles(forecast):
    """Return shape (horizon, 7), from lo95 to hi95."""
    return np.column_stack([forecast.table.quantiles[name] for name in QUANTILE_NAMES])


CLEAN_KINDS = {
    "white noise": lambda rng, n, period: rng.normal(100, 5, n),
    "random walk": lambda rng, n, period: np.exp(rng.normal(0.003, 0.05, n).cumsum()),
    "autoregression": lambda rng, n, period: simulate_ar(rng, n, 0.6, 1),
    "cycle": lambda rng, n, period: np.exp(simulate_ar(rng, n, 0.9, 0.008).cumsum()),
    "multiplicative season": lambda rng, n, period: np.exp(
        0.3 * simulate_season(rng, n, period) + rng.normal(0, 0.04, n)
    ),
    "additive season": lambda rng, n, period: (
        rng.normal(100 + 2 * np.arange(n), 4) + 40 * simulate_season(rng, n, period)
    ),
    "seasonal peak": lambda rng, n, period: np.exp(
        rng.normal(0.8 * (np.arange(n) % period == period - 1), 0.05)
    ),
    "linear growth": lambda rng, n, period: np.abs(rng.normal(10 + 50 * np.arange(n), 10)),
    "linear decline": lambda rng, n, period: np.abs(rng.normal(4 * np.arange(n, 0, -1), 1)),
    "lognormal": lambda rng, n, period: rng.lognormal(0, 0.6, n),
    "counts": lambda rng, n, period: rng.poisson(12, n),
    "low counts": lambda rng, n, period: rng.poisson(2, n),
}
SHAPES = [
    (Frequency.YEARLY, 15),
    (Frequency.YEARLY, 40),
    (Frequency.QUARTERLY, 16),
    (Frequency.QUARTERLY, 140),
    (Frequency.MONTHLY, 24),
    (Frequency.MONTHLY, 60),
    (Frequency.MONTHLY, 240),
    (Frequency.WEEKLY, 200),
    (Frequency.DAILY, 120),
    (Frequency.DAILY, 800),
]
