"""The choice of the transform and of the bounds, and the tests of a series' noise behind it."""

from typing import Literal

import numpy as np

from ...base.arrays import Floats
from ...base.distributions import UNBOUNDED
from ...base.errors import LogcastError
from ...base.series import Series
from ...base.transforms import IDENTITY, LOG, BoxCox, Transform

type BoundsSetting = tuple[float, float] | Literal["auto", "none"] | None

MIN_POWER_WITH_ZEROS = 0.25  # a lower power would put 0 far below every other value


def select_transform(setting: str | None, series: Series, values: Floats, has_zeros: bool) -> Transform:
    """Return logs or levels for `values`, the part of `series` that is not treated as missing."""
    is_positive = not (has_zeros or (values <= 0).any())
    if setting == "log" and not is_positive:
        name, requirement, is_invalid = "Logs need", "positive", series.values <= 0
    elif setting == "boxcox" and (values < 0).any():
        name, requirement, is_invalid = "Box-Cox needs", "non-negative", values < 0
    else:
        return LOG if setting != "none" and is_positive else IDENTITY
    index = is_invalid.argmax()
    raise LogcastError(
        f"{name} {requirement} values, but {series.name} is {series.values[index]:g} on"
        f" {series.dates[index]}; set transform to none."
    )


def has_additive_noise(values: Floats, period: int) -> bool:
    """Whether the seasonal changes of positive `values` are clearly more even on levels than on logs."""
    values = values[values == values]
    logs, lag = np.log(values), min(period, len(values) // 2)
    changes = np.array([values / np.exp(logs.mean()), logs])
    changes = changes[:, lag:] - changes[:, :-lag]
    on_levels, on_logs = np.abs(changes - changes.mean(axis=1, keepdims=True)).mean(axis=1)
    return bool(on_levels < 0.8 * on_logs)


def is_mostly_noise(y: Floats) -> bool:
    """Whether changes over 8 observations vary under 4 times as much as single ones; a random walk has 8."""
    y = y[y == y]
    y = y / (np.abs(y).max() or 1)
    return bool((y[8:] - y[:-8]).var() < 4 * np.diff(y).var())


def select_boxcox_lambda(values: Floats, period: int, has_zeros: bool) -> Transform:
    """Return the power within 0 to 1 under which the cycles' spreads vary least (Guerrero 1993)."""
    size = period if 1 < period <= len(values) // 3 else 2
    cycles = values[len(values) % size :].reshape(-1, size) / (np.nanmax(values) or 1)
    cycles = cycles[(cycles == cycles).sum(axis=1) > size / 2]
    cycles = cycles[np.nanmean(cycles, axis=1) > 0]
    spreads = np.nanstd(cycles, axis=1, ddof=1)
    if len(cycles) < 2 or not spreads.any():
        return BoxCox(1.0)
    powers = np.arange(round(100 * MIN_POWER_WITH_ZEROS) if has_zeros else 0, 101) / 100
    ratios = spreads / np.nanmean(cycles, axis=1) ** (1 - powers[:, None])
    power = float(powers[(ratios.std(axis=1) / ratios.mean(axis=1)).argmin()])
    return BoxCox(power) if power else LOG


def select_bounds(setting: BoundsSetting, values: Floats, is_percentage: bool) -> tuple[float, float]:
    if setting == "auto":
        return (
            -np.inf if (values < 0).any() else 0.0,
            100.0 if is_percentage and not (values > 100).any() else np.inf,
        )
    return setting if isinstance(setting, tuple) else UNBOUNDED


def describe_bound_violation(series: Series, values: Floats, bounds: tuple[float, float]) -> tuple[str, ...]:
    """Return a warning if one of the `values` lies outside the `bounds`."""
    format_date = series.frequency.format_with_preposition
    return tuple(
        f"{series.name} is {values[index]:,g} {format_date(series.dates[index])}, outside the forecast's"
        f" bounds of {bounds[0]:g} to {bounds[1]:g}."
        for index in np.flatnonzero((values < bounds[0]) | (values > bounds[1]))[-1:]
    )
