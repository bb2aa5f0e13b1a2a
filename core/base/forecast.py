"""The forecaster protocols and the forecast that they return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from .arrays import Bools, Floats, Ints
from .distributions import QuantileDistribution
from .panel import Cutoffs, Panel


@dataclass(frozen=True)
class Outlier:
    kind: str  # `spike`, `level shift`, `temporary collapse` or `zero for a missing value`
    first_date: np.datetime64
    last_date: np.datetime64
    effect: float  # observed less expected, in the data's units


@dataclass(frozen=True, eq=False)
class Member:
    """One model of an ensemble."""

    name: str
    description: str
    weights: Floats  # (horizon,)
    median: Floats  # (horizon,), in the data's units


@dataclass(frozen=True)
class RegressorEffect:
    name: str
    coefficient: float  # on the modeled scale, per unit of the regressor
    standard_error: float


@dataclass(frozen=True, eq=False)
class ForecastDetails:
    """How one row of a forecast was made."""

    description: str = ""  # `ARIMA(2,1,1)(2,0,0)[4] on logs`
    explanation: str = ""  # how an unfamiliar model works, in a sentence or two
    residuals: Floats | None = None  # one-step errors on the modeled scale, one per period of the history
    members: tuple[Member, ...] = ()
    # Additive parts of the median's change from the last observation, shape (horizon,), on the modeled scale.
    contributions: Mapping[str, Floats] = field(default_factory=dict)
    # Trend and calendar effects over the history and the horizon, on the modeled scale.
    components: Mapping[str, Floats] = field(default_factory=dict)
    regressor_effects: tuple[RegressorEffect, ...] = ()
    outliers: tuple[Outlier, ...] = ()
    is_calibrated: bool = False  # the prediction intervals were learned from backtest errors
    is_intermittent: bool = False  # most periods are zero, so the mean says more than the median
    warnings: tuple[str, ...] = ()
    error: str = ""  # why the model failed; the row then holds a drift forecast, or NaN if that failed too


@dataclass(frozen=True, eq=False)
class Forecast:
    """Forecast distributions with a row for each cutoff. It holds no model."""

    distribution: QuantileDistribution
    impulse_response: Floats  # (row_count, horizon): the effect of a unit shock, which shapes simulated paths
    details: tuple[ForecastDetails, ...]

    @classmethod
    def concatenate(cls, parts: Sequence[Forecast]) -> Forecast:
        return cls(
            QuantileDistribution.concatenate([part.distribution for part in parts]),
            np.concatenate([part.impulse_response for part in parts]),
            tuple(details for part in parts for details in part.details),
        )

    def select_rows(self, rows: Bools | Ints | slice) -> Forecast:
        details = tuple(self.details[index] for index in np.arange(len(self.details))[rows])
        return Forecast(self.distribution.select_rows(rows), self.impulse_response[rows], details)


class Forecaster(Protocol):
    """A model specification. It is a frozen dataclass, so its `repr` is its cache key."""

    def fit(self, panel: Panel) -> FittedForecaster:
        """Learn what the series share, with one estimate for each date from the data up to that date."""


class FittedForecaster(Protocol):
    """It is pickled to the disk cache, except for the panel."""

    def predict(self, cutoffs: Cutoffs, horizon: int) -> Forecast:
        """Forecast from each cutoff. A row equals the forecast from the panel truncated at that cutoff.

        A forecast and a backtest differ only in their cutoffs. A row that fails sets `details.error`.
        """
