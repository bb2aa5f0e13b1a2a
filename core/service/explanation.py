"""The parts of a forecast, converted from the modeled scale to percent or to the data's units."""

from dataclasses import dataclass, replace

import numpy as np

from ..arima.search import Candidate
from ..base.arrays import Floats
from ..base.forecast import RegressorEffect
from ..base.series import Series
from ..base.transforms import Transform
from .analysis import Analysis
from .fitting import fit_arima
from .forecasts import compute_forecast
from .series_forecast import SeriesForecast


@dataclass(frozen=True, eq=False)
class Explanation:
    is_percent: bool  # effects are in percent on logs, and otherwise in the data's units
    contributions: dict[str, Floats]  # shape (horizon,); they add up to the median's change from the origin
    components: dict[str, Series]  # over history and horizon; the trend is a level, the others are effects
    unit_effects: list[tuple[RegressorEffect, float, float, float]]  # of one more unit, with its 95% interval


@dataclass(frozen=True)
class ArimaGrowth:
    """Changes over one year: in percent on logs, and otherwise in the data's units. NaN if undefined."""

    is_percent: bool
    drift: float
    first_year: float
    last_year: float  # the year that ends at the horizon


def explain_forecast(forecast: SeriesForecast) -> Explanation:
    details, history = forecast.details, forecast.history
    transform = forecast.forecast.distribution.transforms[0]
    last = history.values[-1:]
    total = sum(details.contributions.values(), np.zeros(forecast.horizon))
    total = np.where(np.abs(total) < 1e-9, 1e-9, total)
    scale = _convert_effects(total, last, transform) / total
    dates = np.append(history.dates, history.get_future_dates(forecast.horizon))
    components = {
        name: transform.invert(values) if name == "trend" else _convert_effects(values, last, transform)
        for name, values in details.components.items()
    }
    unit_effects = []
    for effect in details.regressor_effects:
        coefficients = effect.coefficient + np.array([0, -1.96, 1.96]) * effect.standard_error
        change, low, high = _convert_effects(coefficients, last, transform).tolist()
        unit_effects.append((effect, change, low, high))
    return Explanation(
        transform.power == 0,
        {name: scale * values for name, values in details.contributions.items()},
        {name: replace(history, dates=dates, values=values) for name, values in components.items()},
        unit_effects,
    )


def compute_arima_growth(analysis: Analysis) -> ArimaGrowth:
    model = fit_arima(analysis)
    forecast = compute_forecast(analysis.with_settings(method="arima", units="level"))
    order, transform, history = model.fit.order, model.data.transform, forecast.history
    year = history.frequency.periods_per_year
    path = np.concatenate([np.full(year, np.nan), history.values, forecast.table.median])
    with np.errstate(all="ignore"):
        changes = (
            100 * (path[year:] / path[:-year] - 1) if transform.power == 0 else path[year:] - path[:-year]
        )
    drift = (
        model.fit.coefficients[order.parameter_count - 1] if order.constant and order.d + order.D else np.nan
    )
    return ArimaGrowth(
        transform.power == 0,
        float(_convert_effects(np.array([drift * year]), history.values[-1:], transform)[0]),
        changes[len(history.values) + year - 1] if forecast.horizon > year else np.nan,
        changes[-1],
    )


def list_candidates(analysis: Analysis) -> tuple[Candidate, ...]:
    """Refit every order that the search evaluated, which takes seconds on a long series."""
    return fit_arima(analysis).selection.candidates


def _convert_effects(effects: Floats, level: Floats, transform: Transform) -> Floats:
    """Convert additive `effects` on the modeled scale to percent on logs, or else to changes from `level`."""
    if transform.power == 0:
        return 100 * (transform.invert(effects) - 1)
    return effects if transform.power == 1 else transform.invert(transform.apply(level) + effects) - level
