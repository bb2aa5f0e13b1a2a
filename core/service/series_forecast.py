"""The forecast of a series as pages, commands and reports show it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Dates, Floats, Ints
from ..base.distributions import MEDIAN_INDEX, QUANTILE_NAMES, Distribution, SampleDistribution
from ..base.forecast import Forecast, ForecastDetails
from ..base.series import Series
from ..base.transforms import IDENTITY, LOG
from ..io.csv import Table, repeat_text
from ..models.paths.seasonality import estimate_season
from ..models.paths.simulation import Simulation
from .scenario import Scenario
from .units import convert_future, convert_history

INTERVAL_COLUMNS = ("lo80", "hi80", "lo95", "hi95")
WIDE_INTERVAL_RATIO = 10


@dataclass(frozen=True, eq=False)
class ForecastTable:
    """A forecast in one of the `units`. Arrays have shape (horizon,)."""

    units: str
    dates: Dates
    quantiles: dict[str, Floats]  # by QUANTILE_NAMES
    mean: Floats
    mean_taylor: Floats

    @property
    def median(self) -> Floats:
        return self.quantiles["median"]

    def to_table(self, series_key: str) -> Table:
        return {
            "series": repeat_text(series_key, len(self.dates)),
            "date": self.dates,
            "median": self.median,
            "mean": self.mean,
            "mean_taylor": self.mean_taylor,
            **{name: self.quantiles[name] for name in INTERVAL_COLUMNS},
        }


@dataclass(frozen=True, eq=False)
class SeriesForecast:
    """One distribution, from which the chart, key figures, tables and exports are all derived.

    All but `forecast` is in the prices shown. Paths are drawn only when a figure needs them.
    """

    method: str
    units: str
    history: Series  # in levels
    holdout: Series  # the actual values after `history`, in levels; empty unless `asof` is past
    forecast: Forecast  # one row, in the data's units, given the scenario
    price_factors: Floats  # (horizon,): from the data's units to the prices shown
    simulation: Simulation
    draw_paths: Callable[[], Floats]  # in the data's units
    predict_cycles: Callable[[], Floats]  # the unconditional median over whole cycles, in the data's units
    observed: Series  # `history` in the data's units
    cycle_length: int
    is_sampled: bool  # the paths define the distribution, instead of following its quantiles
    has_total: bool  # the sum over a year has a meaning
    is_house_price_index: bool
    scenario: Scenario | None
    notes: tuple[str, ...]  # on the scenario and the prices

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.notes + self.model_warnings

    @property
    def model_warnings(self) -> tuple[str, ...]:
        starts = (self.history.frequency.format_label(self.dates[step]) for step in self.wide_steps[:1])
        text = f"the 95% interval spans more than a factor of {WIDE_INTERVAL_RATIO}, so it says little."
        return self.details.warnings + tuple(f"From {start} {text}" for start in starts)

    @property
    def wide_steps(self) -> Ints:
        """The steps at which a 95% interval on logs spans more than WIDE_INTERVAL_RATIO."""
        low, high = self._levels[0][:, [0, -1]].T
        is_log = self.forecast.distribution.transforms[0].power == 0
        return np.flatnonzero((low > 0) & (high / WIDE_INTERVAL_RATIO > low) & is_log)

    @property
    def details(self) -> ForecastDetails:
        return self.forecast.details[0]

    @property
    def horizon(self) -> int:
        return len(self.price_factors)

    @property
    def scenario_label(self) -> str:
        return self.scenario.label if self.scenario else ""

    @cached_property
    def dates(self) -> Dates:
        return self.history.get_future_dates(self.horizon)

    @cached_property
    def paths(self) -> Floats:
        """Levels, shape (horizon, path_count). A path's index is the same future for all series."""
        return self.draw_paths() * self.price_factors[:, None]

    @cached_property
    def season(self) -> Floats:
        """The seasonal part of the change since the origin, shape (horizon,); in logs if positive."""
        if self.cycle_length == 1:
            return np.zeros(self.horizon)
        transform = LOG if self.observed.is_positive else IDENTITY
        history, median = transform.apply(self.observed.values), transform.apply(self.predict_cycles())
        return estimate_season(history, median, self.cycle_length)[: self.horizon]

    @property
    def adjusted_paths(self) -> Floats:
        """`paths` as they would be in the origin's season."""
        if self.observed.is_positive:
            return self.paths / np.exp(self.season)[:, None]
        return self.paths - (self.season * self.price_factors)[:, None]

    def find_base_index(self, step: int) -> int:
        """Return the index of the observation with which `step` is compared: the latest of a like season."""
        origin = len(self.history.values) - 1
        # House price indexes are compared across areas, so all use one base, however weak their season.
        if step % self.cycle_length and (self.is_house_price_index or self.season.any()):
            frequency = self.history.frequency
            for cycle in (self.cycle_length, frequency.period):  # daily data may be under a year
                # A day's season hardly changes in a week, so a year is 52 or 53 weeks.
                is_near_origin = frequency.is_daily and step > cycle and step % cycle < frequency.period
                lag = -step % (frequency.period if is_near_origin else cycle)
                for index in range(origin - lag, -1, -cycle):
                    if not np.isnan(self.history.values[index]):
                        return index
        return origin

    @cached_property
    def table(self) -> ForecastTable:
        """The forecast in the units shown."""
        return self.compute_table(self.units)

    @property
    def shown_history(self) -> Series:
        return replace(self.history, values=convert_history(self.history, self.units))

    @property
    def shown_holdout(self) -> Series:
        return replace(self.holdout, values=convert_future(self.history, self.holdout.values, self.units))

    def compute_table(self, units: str) -> ForecastTable:
        if units == "yoy":
            quantiles, *means = _summarize_paths(convert_future(self.history, self.paths, units))
        else:
            quantiles, *means = (convert_future(self.history, part, units) for part in self._levels)
        return ForecastTable(units, self.dates, dict(zip(QUANTILE_NAMES, quantiles.T, strict=True)), *means)

    @cached_property
    def _levels(self) -> tuple[Floats, Floats, Floats]:
        distribution, factors = self.forecast.distribution, self.price_factors
        if self.is_sampled:
            return _summarize_paths(self.paths, is_log=distribution.transforms[0] == LOG)
        quantiles, mean = _summarize_distribution(distribution)
        return quantiles * factors[:, None], mean * factors, distribution.compute_taylor_mean()[0] * factors


def _summarize_distribution(distribution: Distribution) -> tuple[Floats, Floats]:
    return distribution.compute_quantiles()[0], distribution.compute_mean()[0]


def _summarize_paths(paths: Floats, is_log: bool = False) -> tuple[Floats, Floats, Floats]:
    """Return the quantiles, the mean and the second-order mean."""
    quantiles, mean = _summarize_distribution(SampleDistribution(paths[None]))
    if is_log and (paths > 0).all():
        return quantiles, mean, quantiles[:, MEDIAN_INDEX] * (1 + np.log(paths).var(axis=1) / 2)
    return quantiles, mean, mean
