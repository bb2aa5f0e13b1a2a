"""Alternatives to the ARIMA on view, and the check of its formulas against a simulation."""

import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from ..arima.order import Order
from ..base.arrays import Floats, interpolate_missing
from ..base.cache import memoize
from ..base.errors import LogcastError
from ..models.paths.simulation import sample_model_paths
from .analysis import Analysis
from .figures import Change, compute_key_figures
from .fitting import fit_arima, prepare_series
from .forecasts import build_simulation, compute_forecast
from .series_forecast import ForecastTable, SeriesForecast
from .units import convert_future

MAX_PMDARIMA_COST = 1800  # observations × period: about half a minute
MAX_PMDARIMA_PERIOD = 12


class MethodComparisonRow(NamedTuple):
    forecast: SeriesForecast
    change: Change  # to the horizon
    holdout_error: float | None


@dataclass(frozen=True, eq=False)
class ModelComparisonRow:
    name: str
    description: str
    median: Floats  # in the units shown
    aicc: float | None = None  # only if the transform and differences are those of the model on view


@dataclass(frozen=True, eq=False)
class SimulatedStatistic:
    values: Floats
    standard_errors: Floats  # Monte Carlo
    z_scores: Floats  # of the difference from the formula


@dataclass(frozen=True, eq=False)
class SimulationCheck:
    """ARIMA's analytic forecast and a plain simulation of the same model, in levels."""

    analytic: ForecastTable
    median: SimulatedStatistic
    mean: SimulatedStatistic
    max_z_score: float
    taylor_shortfall: float  # of the second-order mean below the exact one at the horizon, as a share


def compute_holdout_error(forecast: SeriesForecast) -> float | None:
    """Return the median's mean absolute error as a share of the actual values, or None if there are none."""
    actuals = forecast.holdout.values
    if not (size := np.nansum(np.abs(actuals))):
        return None
    return float(np.nansum(np.abs(forecast.compute_table("level").median[: len(actuals)] - actuals)) / size)


def compute_method_row(analysis: Analysis) -> MethodComparisonRow:
    forecast = compute_forecast(analysis)
    change = compute_key_figures(forecast).final_change
    return MethodComparisonRow(forecast, change, compute_holdout_error(forecast))


def compare_arima_models(analysis: Analysis) -> tuple[list[ModelComparisonRow], list[str]]:
    """Return the analysis's ARIMA first, then its alternatives; and an error for each that failed."""
    analysis = _get_arima_analysis(analysis).with_settings(units=analysis.settings.units)
    own, settings = fit_arima(analysis), analysis.settings
    alternatives: dict[str, dict[str, Any]] = {f"On {own.data.transform.label}": {}}
    if analysis.training_series.is_positive:
        is_log = own.data.transform.power == 0
        alternatives[f"On {'levels' if is_log else 'logs'}"] = {"transform": "none" if is_log else "log"}
    if settings.order:
        alternatives["Automatic"] = {"order": None, "constant": None}
    if settings.rival:
        alternatives["Your order"] = {"order": settings.rival}
    rows, errors = [], []
    for name, changes in alternatives.items():
        try:
            model = fit_arima(alternative := analysis.with_settings(**changes))
            scales = {(arima.data.transform, arima.fit.order.d, arima.fit.order.D) for arima in (own, model)}
            aicc = model.fit.aicc if len(scales) == 1 else None
            median = compute_forecast(alternative).table.median
            rows.append(ModelComparisonRow(name, model.description, median, aicc))
        except LogcastError as error:
            errors.append(f"{name}: {error}")
    return rows, errors


def compare_pmdarima(analysis: Analysis) -> ModelComparisonRow:
    """Return pmdarima's own selection by AICc, on as much recent history as MAX_PMDARIMA_COST allows."""
    if not find_spec("pmdarima"):
        raise LogcastError(
            "pmdarima is not installed, because it has no build for this Python. Use Python 3.14."
        )
    data = prepare_series(analysis, analysis.horizon)
    period = data.period if data.period <= MAX_PMDARIMA_PERIOD and len(data.values) > 2 * data.period else 1
    y = interpolate_missing(data.values)[-MAX_PMDARIMA_COST // max(period, 2) :]
    model = _fit_pmdarima(tuple(y), period)
    (p, d, q), (P, D, Q, _) = model.order, model.seasonal_order
    description = f"{Order(p, d, q, P, D, Q, period, bool(model.with_intercept))} on {data.transform.label}"
    description += f", last {len(y)} observations" * (len(y) < len(data.values))
    description += ", missing values interpolated" * bool(np.isnan(data.values[-len(y) :]).any())
    levels = data.transform.invert(model.predict(analysis.horizon) + data.future_effects)
    median = convert_future(data.series, levels, analysis.settings.units)
    return ModelComparisonRow("pmdarima", description, median)


def check_simulation(analysis: Analysis) -> SimulationCheck:
    """Simulate ARIMA without coupling the paths to its quantiles, as the article does."""
    forecast = compute_forecast(_get_arima_analysis(analysis).with_settings(shocks="normal"))
    analytic, distribution = forecast.table, forecast.forecast.distribution
    path_count, is_random = analysis.settings.paths, distribution.scale[0] > 0
    paths = sample_model_paths(forecast.forecast, build_simulation(analysis))

    def compare(formula: Floats, values: Floats, standard_errors: Floats) -> SimulatedStatistic:
        with np.errstate(all="ignore"):
            z_scores = np.where(is_random, np.nan_to_num((values - formula) / standard_errors), 0)
        return SimulatedStatistic(values, standard_errors, z_scores)

    # The share of paths below the true median has a standard error of 1 / (2 √path_count).
    below, middle, above = np.quantile(paths, 0.5 + np.array([-1, 0, 1]) / np.sqrt(path_count), axis=1)
    median = compare(analytic.median, middle, (above - below) / 4)
    # The formula's spread is used, because wide lognormal paths seldom reach the tail.
    mean_errors = distribution.compute_standard_deviation()[0] / path_count**0.5
    mean = compare(analytic.mean, paths.mean(axis=1), mean_errors)
    exact, taylor = analytic.mean[-1], analytic.mean_taylor[-1]
    shortfall = 0.0 if exact in (0, taylor) else float(1 - taylor / exact)
    max_z_score = float(np.abs([median.z_scores, mean.z_scores]).max())
    return SimulationCheck(analytic, median, mean, max_z_score, shortfall)


def _get_arima_analysis(analysis: Analysis) -> Analysis:
    return analysis.with_settings(method="arima", units="level", scenario=None)


@memoize(16)
def _fit_pmdarima(y: tuple[float, ...], period: int) -> Any:
    import pmdarima  # takes over a second

    # Its candidates' optimizers warn in ways that a user can do nothing about.
    warnings.filterwarnings("ignore", module=r"pmdarima|statsmodels\.(tsa\.statespace|base)")
    try:
        return pmdarima.auto_arima(np.array(y), m=period, information_criterion="aicc", error_action="ignore")
    except (ValueError, np.linalg.LinAlgError) as error:
        raise LogcastError("pmdarima could not fit a model to this series.") from error
