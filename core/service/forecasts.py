"""Computing forecasts: the model's, then the scenario, the portfolio and the prices."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from ..base.arrays import Floats
from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.forecast import Forecast
from ..base.frequency import Frequency
from ..base.panel import Panel
from ..base.series import Series
from ..base.transforms import MAX_MAGNITUDE
from ..models.paths.factor import align_series, condition_loadings, estimate_loadings
from ..models.paths.seasonality import get_cycle_length, round_up
from ..models.paths.simulation import Simulation, sample_paths
from .analysis import Analysis
from .fitting import build_model_options, predict_analyses
from .portfolio import sum_forecasts
from .prices import build_price_basis
from .regressors import validate_future_values
from .scenario import Scenario, get_settings_key, resolve_scenario, validate_national_factor
from .series_forecast import SeriesForecast

_CACHE_CAPACITY, _ROW_CACHE_CAPACITY = 60_000_000, 30_000_000  # bytes


@memoize(
    _CACHE_CAPACITY,
    size=lambda forecast: 20_000 + 8 * forecast.horizon * forecast.simulation.path_count,
    key=lambda analysis: (analysis.series, get_settings_key(analysis)),
)
def compute_forecast(analysis: Analysis) -> SeriesForecast:
    return batch_forecasts([analysis])(analysis)


def batch_forecasts(analyses: Sequence[Analysis]) -> Callable[[Analysis], SeriesForecast]:
    """Return a function that forecasts one of `analyses`, which differ only in their series.

    The first call that needs the model predicts every valid series of that frequency and horizon.
    """

    @cache
    def predict_batch(
        frequency: Frequency, batch_horizon: int, horizon: int
    ) -> tuple[dict[Series, int], Forecast]:
        batch = []
        for analysis in analyses:
            with suppress(LogcastError):  # raised again when that series is forecast
                if (analysis.series.frequency, analysis.horizon) == (frequency, batch_horizon):
                    validate_future_values(analysis.training_series, analysis.regressors, batch_horizon)
                    batch += [analysis] * (not analysis.is_portfolio)
        return {analysis.series: row for row, analysis in enumerate(batch)}, predict_analyses(batch, horizon)

    def predict_row(analysis: Analysis, horizon: int) -> Forecast:
        def select_row() -> Forecast:
            rows, forecast = predict_batch(analysis.series.frequency, analysis.horizon, horizon)
            return forecast.select_rows(np.array([rows[analysis.series]]))

        history, model = analysis.training_series, (analysis.method, build_model_options(analysis))
        return _load_row((analysis.panel.digest, model, horizon, history.key, history.dates[-1]), select_row)

    def forecast_analysis(analysis: Analysis) -> SeriesForecast:
        if analysis.settings.scenario:  # invalid input is rejected before the panel is fitted
            validate_national_factor(analysis.dataset)
        if analysis.is_portfolio:
            return _forecast_portfolio(analysis)
        validate_future_values(analysis.training_series, analysis.regressors, analysis.horizon)
        return _forecast_series(analysis, partial(predict_row, analysis))

    return forecast_analysis


def build_simulation(analysis: Analysis) -> Simulation:
    settings = analysis.settings
    return Simulation(settings.paths, settings.seed, settings.shocks == "bootstrap", analysis.series.key)


def _forecast_series(analysis: Analysis, predict_row: Callable[[int], Forecast]) -> SeriesForecast:
    forecast = predict_row(analysis.horizon)
    if forecast.details[0].error:
        raise LogcastError(forecast.details[0].error)
    if scenario := resolve_scenario(analysis) if analysis.settings.scenario else None:
        forecast = scenario.condition(analysis.series, forecast)
    is_finite = (np.abs(forecast.distribution.compute_quantiles()[0]) < MAX_MAGNITUDE / 2).all(axis=1)
    if not is_finite.all():
        raise LogcastError(
            f"The prediction interval of {analysis.series.name} overflows at step {is_finite.argmin() + 1}"
            f" (horizon={analysis.horizon}). Reduce horizon or set transform to none."
        )
    simulation = build_simulation(analysis)

    def draw_paths() -> Floats:
        origin = analysis.training_series.dates[-1]
        loadings = _estimate_loadings(analysis.panel, origin, analysis.period)[analysis.series.key]
        is_given = np.arange(analysis.horizon) < (len(scenario.log_deviations) if scenario else 0)
        return sample_paths(forecast, simulation, condition_loadings(loadings, is_given))

    def predict_cycles() -> Floats:
        horizon = round_up(analysis.horizon, get_cycle_length(analysis.series.frequency, analysis.period))
        return np.asarray(predict_row(horizon).distribution.compute_median()[0])

    is_sampled = simulation.keeps_residual_shape(forecast)
    return _apply_prices(analysis, forecast, draw_paths, predict_cycles, is_sampled, scenario)


def _forecast_portfolio(analysis: Analysis) -> SeriesForecast:
    holdings = analysis.holdings
    base = analysis.with_origin(analysis.training_series.dates[-1]).with_settings(horizon=analysis.horizon)
    analyses, parts = [base.with_series(part) for part in holdings.parts], []
    forecast_part = batch_forecasts(analyses)
    for part in analyses:
        try:
            parts.append(forecast_part(part))
        except LogcastError as error:
            raise LogcastError(error.format_for_series(part.series.name)) from None
    forecast, paths = sum_forecasts(holdings.quantities, parts)

    def predict_cycles() -> Floats:
        return np.asarray(holdings.quantities @ [part.predict_cycles() for part in parts])

    return _apply_prices(analysis, forecast, lambda: paths, predict_cycles, True, parts[0].scenario)


def _apply_prices(
    analysis: Analysis,
    forecast: Forecast,
    draw_paths: Callable[[], Floats],
    predict_cycles: Callable[[], Floats],
    is_sampled: bool,
    scenario: Scenario | None,
) -> SeriesForecast:
    basis, observed, dataset = build_price_basis(analysis), analysis.training_series, analysis.dataset
    is_stock = dataset.is_index or analysis.is_portfolio or observed.is_percentage
    return SeriesForecast(
        analysis.method,
        analysis.settings.units,
        basis.convert_observations(observed),
        basis.convert_observations(analysis.holdout_series),
        forecast,
        basis.compute_factors(observed.get_future_dates(analysis.horizon)),
        build_simulation(analysis),
        draw_paths,
        predict_cycles,
        observed,
        get_cycle_length(observed.frequency, analysis.period),
        is_sampled,
        has_total=not (is_stock or analysis.settings.purchase_price),
        is_house_price_index=bool(dataset.national_data),
        scenario=scenario,
        notes=(*(scenario.notes if scenario else ()), *basis.notes),
    )


def _estimate_row_size(row: Forecast) -> int:
    details = row.details[0]
    arrays = [*details.components.values(), details.residuals]
    return 5000 + 200 * row.impulse_response.size + sum(array.nbytes for array in arrays if array is not None)


@memoize(_ROW_CACHE_CAPACITY, _estimate_row_size, key=lambda key, predict: key)
def _load_row(key: Hashable, predict: Callable[[], Forecast]) -> Forecast:
    """Once a panel is forecast, picking one of its series or a scenario fits no model."""
    return predict()


@memoize(64, key=lambda panel, origin, period: (panel.digest, origin, period))
def _estimate_loadings(panel: Panel, origin: np.datetime64, period: int) -> dict[str, Floats]:
    loadings = estimate_loadings(align_series(panel.series, origin), period)
    return dict(zip((series.key for series in panel.series), loadings, strict=True))
