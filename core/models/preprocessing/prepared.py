"""The result of preprocessing, and its inverse for a forecast."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.distributions import UNBOUNDED, QuantileDistribution
from ...base.forecast import ForecastDetails
from ...base.series import Series
from ...base.transforms import Transform

SHOCK_SCORE = 5  # in the tails, a removed shock counts as an error of this many standard deviations
MAX_LOG_WIDENING = 0.1


@dataclass(frozen=True, eq=False)
class PreparedSeries:
    """A series on the modeled scale, net of the effects that preprocessing estimated."""

    series: Series  # as observed, from the first period that the model uses
    values: Floats  # (length,); NaN is missing, also at the end
    period: int
    transform: Transform
    future_effects: Floats  # (horizon,): added to the model's forecast on the modeled scale
    regressors: Mapping[str, Floats]  # each (length + horizon,), for the model to estimate jointly
    bounds: tuple[float, float] = UNBOUNDED
    details: ForecastDetails = field(default_factory=ForecastDetails)
    start: int = 0  # the number of periods of the history that precede `series`
    is_intermittent: bool = False
    is_noisy_daily: bool = False  # calendar-adjusted daily data that is unlike a random walk
    shock_rate: float = 0.0  # removed shocks per period
    pending_shifts: Floats | float = 0.0  # (2, horizon): added if the last shock stays, or if it reverses
    is_closed: Bools | None = None  # (horizon,): periods that are always 0, such as Sundays

    def with_transform(self, transform: Transform) -> PreparedSeries:
        """Return the same adjusted series on another scale. Effects are converted at the recent level."""

        def convert(values: Floats) -> Floats:
            return transform.apply(self.transform.invert(values))

        if transform == self.transform:
            return self
        level = self.values[~np.isnan(self.values)][-self.period :].mean(keepdims=True)
        return replace(
            self,
            values=convert(self.values),
            transform=transform,
            future_effects=convert(level + self.future_effects) - convert(level),
            pending_shifts=convert(level + self.pending_shifts) - convert(level),
        )

    def build_details(self, mean: Floats, residuals: Floats) -> ForecastDetails:
        """Add a model's forecast `mean` to the trend, and align all arrays with the whole history."""
        padding = np.full(self.start, np.nan)
        components = {
            name: np.concatenate([padding, values, mean if name == "trend" else []])
            for name, values in self.details.components.items()
        }
        return replace(self.details, components=components, residuals=np.append(padding, residuals))

    def build_distribution(self, mean: Floats, standard_deviation: Floats) -> QuantileDistribution:
        """Restore the effects, transform and bounds to a normal forecast of `values`, shape (horizon,).

        The risk of a new shock widens the 95% interval, which also reaches the pending shifts.
        """
        mean = mean + self.future_effects
        distribution = QuantileDistribution.from_normal(mean, standard_deviation, self.transform, self.bounds)
        knots = distribution.knots[0]
        if self.shock_rate:
            widening = (knots[:, -1] - mean) * (np.sqrt(1 + self.shock_rate * SHOCK_SCORE**2) - 1)
            if self.transform.power == 0:
                widening = np.minimum(widening, MAX_LOG_WIDENING)
            lowest, highest = np.sort(self.pending_shifts, axis=0)
            knots[:, 0] = np.minimum(knots[:, 0] - widening, mean + lowest)
            knots[:, 1] = np.minimum(knots[:, 1], mean + lowest / 2)
            knots[:, -2] = np.maximum(knots[:, -2], mean + highest / 2)
            knots[:, -1] = np.maximum(knots[:, -1] + widening, mean + highest)
        if self.is_closed is not None:
            knots[self.is_closed] = self.transform.apply(np.zeros(1))
        return distribution
