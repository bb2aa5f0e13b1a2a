"""The series `Portfolio`: its history from the `weights` setting, and its forecast from joint paths."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Floats
from ..base.cache import memoize
from ..base.distributions import UNBOUNDED, QuantileDistribution, SampleDistribution
from ..base.errors import LogcastError
from ..base.forecast import Forecast, ForecastDetails
from ..base.series import Dataset, Series
from ..base.transforms import IDENTITY

if TYPE_CHECKING:
    from .series_forecast import SeriesForecast

PORTFOLIO_KEY = "Portfolio"


@dataclass(frozen=True, eq=False)
class Holdings:
    """Fixed quantities of some series, which have the given shares of a value of 100 at the origin."""

    series: Series  # their value
    parts: tuple[Series, ...]
    shares: Floats  # (part_count,); they sum to 1
    quantities: Floats  # (part_count,)


@memoize(64)
def build_holdings(
    dataset: Dataset, measure: str, weights: tuple[tuple[str, float], ...], last_date: np.datetime64 | None
) -> Holdings:
    """The origin is the last period up to `last_date` that every part has."""
    if any(series.key.casefold() == PORTFOLIO_KEY.casefold() for series in dataset.select_measure(measure)):
        raise LogcastError(f"{dataset.title} already has a series {PORTFOLIO_KEY}. Rename it to use weights.")
    amounts: dict[Series, float] = {}
    for name, weight in weights:
        try:
            part = dataset.find_series(name, measure)
        except LogcastError as error:
            raise LogcastError(f"Invalid portfolio weights. {error}") from None
        if weight:
            amounts[part] = amounts.get(part, 0) + weight
    first, *others = parts = tuple(amounts)
    for part in others:
        if part.frequency != first.frequency:
            raise LogcastError(
                f"A portfolio needs one frequency, but {first.name} is {first.frequency.adjective} and"
                f" {part.name} is {part.frequency.adjective}."
            )
    dates = reduce(np.intersect1d, (part.slice_dates(None, last_date).dates for part in parts))
    dates = dates[~np.isnan(sum(part.get_values_at(dates) for part in parts))]
    if not len(dates):
        raise LogcastError("The portfolio's series have no period in common. Change weights or asof.")
    levels = np.array([part.get_values_at(dates[-1:])[0] for part in parts])
    if (levels <= 0).any():
        raise LogcastError(
            f"{parts[levels.argmin()].name} is not positive at the origin, so it has no weight."
        )
    shares = np.array(list(amounts.values())) / max(amounts.values())
    shares /= shares.sum()
    values = shares @ (np.array([part.get_values_at(first.dates) for part in parts]) / levels[:, None])
    values = 100 * (values / values[first.dates == dates[-1]])  # exactly 100, despite rounding
    series = Series(PORTFOLIO_KEY, first.measure, first.frequency, first.dates, values)
    return Holdings(series.slice_dates(None, None), parts, shares, 100 * shares / levels)


def sum_forecasts(quantities: Floats, parts: Sequence[SeriesForecast]) -> tuple[Forecast, Floats]:
    """Return the forecast of the weighted sum, and its paths. One part's paths are in memory at a time."""
    paths = reduce(
        np.add, (quantity * part.draw_paths() for quantity, part in zip(quantities, parts, strict=True))
    )
    details = ForecastDetails(
        description=f"weighted sum of {len(parts)} series",
        is_calibrated=all(part.details.is_calibrated for part in parts),
        warnings=tuple(f"{part.history.name}: {text}" for part in parts for text in part.details.warnings),
    )
    knots = SampleDistribution(paths[None]).compute_quantiles()
    distribution = QuantileDistribution(knots, (IDENTITY,), np.array([UNBOUNDED]))
    return Forecast(distribution, np.ones((1, len(paths))), (details,)), paths
