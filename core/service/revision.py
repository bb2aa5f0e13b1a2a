"""What changed since the forecast made one period earlier."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats
from ..base.errors import LogcastError
from ..base.limits import MIN_OBSERVATIONS
from ..base.series import Series
from ..datasets import catalog
from .analysis import Analysis
from .forecasts import compute_forecast
from .prices import build_price_basis
from .units import convert_future

_SEARCHED_RELEASE_COUNT = 3


@dataclass(frozen=True, eq=False)
class Revision:
    """Figures are at `date`, in the units shown. The two parts add up to `change`."""

    previous: Series  # the earlier median forecast, starting with the observation at its origin
    date: np.datetime64
    previous_median: float
    median: float
    change: float
    new_observations: float
    revised_history: float | None  # None unless the earlier release is stored
    previous_release: str


def compute_revision(analysis: Analysis) -> Revision:
    history = analysis.training_series
    if analysis.settings.scenario:
        raise LogcastError("Last period's forecast had no scenario. Remove the scenario to compare with it.")
    if np.count_nonzero(~np.isnan(history.values)) <= MIN_OBSERVATIONS:
        raise LogcastError(f"{history.name} is too short to have had a forecast one period earlier.")
    table, origin = compute_forecast(analysis).table, history.slice_dates(None, history.dates[-2]).dates[-1]
    previous = restated = _forecast_from(analysis, analysis, origin)
    if earlier := _find_earlier_release(analysis, origin):
        previous = _forecast_from(analysis, earlier, origin)
    median, previous_median = float(table.median[-1]), float(previous.values[-1])
    restated_median = float(restated.values[-1])
    return Revision(
        previous,
        table.dates[-1],
        previous_median,
        median,
        median - previous_median,
        median - restated_median,
        restated_median - previous_median if earlier else None,
        earlier.dataset.release if earlier else "",
    )


def _forecast_from(current: Analysis, source: Analysis, origin: np.datetime64) -> Series:
    """Return the median of `source` from `origin`, in the units and to the horizon of `current`."""
    horizon = current.horizon + int(np.count_nonzero(current.training_series.dates > origin))
    basis, units = build_price_basis(current), current.settings.units
    settings = replace(current.settings, horizon=horizon, purchase_price=None, purchase_date=None)
    past, scale = replace(source, settings=settings).with_origin(origin), 1.0
    if current.is_portfolio:  # the same quantities, at their earlier values
        holdings = current.holdings
        values = [part.get_values_at(np.array([origin]))[0] for part in holdings.parts] * holdings.quantities
        past = past.with_settings(
            weights=tuple(zip((part.key for part in holdings.parts), values.tolist(), strict=True))
        )
        past, scale = past.with_series(past.holdings.series), values.sum() / 100
    forecast = compute_forecast(past.with_settings(inflation=basis.inflation if basis.cpi else None))
    line: Floats = np.append(forecast.shown_history.values[-1], forecast.table.median)
    dates = np.append(origin, forecast.dates)
    if units != "yoy":
        nominal = compute_forecast(past.with_settings(prices="nominal", inflation=None, units="level"))
        line = (
            scale * np.append(nominal.history.values[-1], nominal.table.median) * basis.compute_factors(dates)
        )
        line = convert_future(compute_forecast(current).history, line, units)
    return replace(forecast.history, dates=dates, values=line)


def _find_earlier_release(analysis: Analysis, origin: np.datetime64) -> Analysis | None:
    """Return the analysis in the stored release whose last period is `origin`."""
    dataset = analysis.dataset
    releases = catalog.list_releases(dataset.key) if dataset.release else ()
    older = releases[releases.index(dataset.release) + 1 :] if dataset.release in releases else ()
    # A release that ends in `origin` is named for it, unless it replaced another of the same name.
    code = analysis.series.frequency.format_code(origin)
    for release in sorted(older, key=lambda name: not name.startswith(code))[:_SEARCHED_RELEASE_COUNT]:
        try:
            settings = replace(analysis.settings, series=analysis.series.key, vintage=release)
            earlier = Analysis.from_settings(catalog.open_dataset(dataset.key, release), settings)
        except LogcastError:
            continue
        if earlier.series.dates[-1] == origin:
            return earlier
    return None
