"""Fitting the models that the settings describe, through the cache."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..base.cache import memoize
from ..base.forecast import FittedForecaster, Forecast
from ..base.panel import Cutoffs
from ..models.options import ModelOptions
from ..models.paths.reconciliation import ReconciledForecaster
from ..models.preprocessing import PreparedSeries, Preprocessing
from ..models.registry import MODELS
from .analysis import Analysis
from .cache import load_or_compute

if TYPE_CHECKING:
    from ..models.arima import FittedARIMA


def build_model_options(analysis: Analysis) -> ModelOptions:
    settings = analysis.settings
    preprocessing = Preprocessing(
        transform=settings.transform,
        period=settings.period,
        outliers=settings.outliers,
        exclude=settings.exclude,
        keep=settings.keep,
        bounds=settings.bounds,
        holidays=settings.holidays,
    )
    is_exhaustive = settings.search == "exhaustive" and settings.order is None
    default_holidays = analysis.dataset.default_holidays
    return ModelOptions(preprocessing, settings.order, settings.constant, is_exhaustive, default_holidays)


def fit_forecaster(analysis: Analysis) -> FittedForecaster:
    """Fit the analysis's method to its panel."""
    entry, options, panel = MODELS[analysis.method], build_model_options(analysis), analysis.panel

    def fit() -> FittedForecaster:
        from .shared_arima import share_arima_fits  # a cached forecast needs no engine

        fitted = share_arima_fits(entry.build_forecaster(options)).fit(panel)
        return ReconciledForecaster(panel, fitted) if entry.is_reconciled else fitted

    return load_or_compute(analysis.dataset.key, panel, ("fit", analysis.method, options), fit)


def predict_analyses(analyses: Sequence[Analysis], horizon: int) -> Forecast:
    """Return a row for each analysis, from the end of its training series. Only their series may differ."""
    first = analyses[0]
    indices = {series: index for index, series in enumerate(first.panel_series)}
    rows = [(indices[analysis.series], len(analysis.training_series.dates) - 1) for analysis in analyses]
    return load_or_compute(
        first.dataset.key,
        first.panel,
        ("predict", first.method, build_model_options(first), rows, horizon),
        lambda: fit_forecaster(first).predict(Cutoffs(*np.array(rows).T), horizon),
    )


def prepare_series(analysis: Analysis, horizon: int = 0) -> PreparedSeries:
    """Return the training series as `method=arima` models it."""
    preprocessing = replace(build_model_options(analysis).preprocessing, is_joint_regression=True)
    return preprocessing.prepare_series(analysis.training_series, analysis.regressors, horizon)


def get_series_key(analysis: Analysis) -> object:
    """Return a cache key for what depends on this series alone."""
    return analysis.series, analysis.settings.reset_display()


@memoize(30_000_000, size=lambda model: 100_000 + 200 * len(model.data.values), key=get_series_key)
def fit_arima(analysis: Analysis) -> FittedARIMA:
    """Return the fit of `method=arima` in full, for inspection."""
    from ..models.arima import AutoARIMA  # a cached forecast needs no engine
    from .shared_arima import SharedARIMA

    return SharedARIMA(AutoARIMA.from_options(build_model_options(analysis))).fit(prepare_series(analysis))
