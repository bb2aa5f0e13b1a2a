"""The tables that describe a model and its diagnostics."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...arima.order import Order
from ...diagnostics.recommendation import format_p_value
from ...diagnostics.stationarity import DifferencingStep
from ...service.explanation import Explanation
from ...service.series_forecast import SeriesForecast
from ..text.context import shorten_name
from ..text.model import format_effect
from ..text.numbers import UNDEFINED, format_fixed, format_number
from . import Cell, Row, TextTable, build_percent_cell
from .forecast import build_value_cell

if TYPE_CHECKING:
    from ...arima.search import Candidate
    from ...models.arima import FittedARIMA


def tabulate_members(forecast: SeriesForecast) -> TextTable:
    """List an ensemble's members, and then the ensemble. `forecast` is in levels."""
    members = [
        (row.name, row.weights[-1], row.median[-1], row.description) for row in forecast.details.members
    ]
    members += [("Combined", 1, forecast.table.median[-1], "")] * bool(members)
    rows: list[Row] = [
        [name, build_percent_cell(100 * weight, is_signed=False), build_value_cell(forecast, median), model]
        for name, weight, median, model in members
    ]
    return TextTable(["Member", "Weight at the horizon", "Median at the horizon", "Model"], rows, (0, 3))


def tabulate_regressors(explanation: Explanation) -> TextTable:
    is_percent = explanation.is_percent
    rows: list[Row] = [
        [
            shorten_name(effect.name),
            *map(_build_coefficient_cell, (effect.coefficient, effect.standard_error)),
            *(Cell(format_effect(value, is_percent), value / 100**is_percent) for value in values),
        ]
        for effect, *values in explanation.unit_effects
    ]
    headings = [
        "Regressor",
        "Coefficient",
        "Standard error",
        "Effect of one more unit",
        "95% low",
        "95% high",
    ]
    return TextTable(headings, rows)


def tabulate_coefficients(model: FittedARIMA) -> TextTable:
    fit = model.fit
    with np.errstate(all="ignore"):
        z_scores = fit.coefficients / fit.standard_errors
    columns = fit.coefficient_names, z_scores, fit.coefficients, fit.standard_errors
    rows: list[Row] = [
        [shorten_name(term), *map(_build_coefficient_cell, values), Cell(format_fixed(z_score, 1), z_score)]
        for term, z_score, *values in zip(*columns, strict=True)
    ]
    return TextTable(["Term", "Estimate", "Standard error", "z"], rows)


def tabulate_candidates(
    model: FittedARIMA, candidates: Sequence[Candidate], get_url: Callable[[Order], str]
) -> TextTable:
    ordered = sorted(candidates, key=lambda row: (bool(row.rejection), np.nan_to_num(row.aicc, nan=np.inf)))
    rows: list[Row] = [
        [
            str(order),
            format_fixed(aicc, 2),
            format_fixed(aicc - model.fit.aicc, 2, is_signed=True),
            "In use"
            if order == model.fit.order
            else ""
            if np.isnan(aicc)
            else Cell("Adopt", url=get_url(order)),
            rejection and f"Rejected: {rejection}",
        ]
        for order, aicc, rejection in ordered
    ]
    return TextTable(["Model", "AICc", "Against the best", "", ""], rows, (0, 3, 4))


def tabulate_unit_root_tests(steps: Sequence[DifferencingStep]) -> TextTable:
    findings = ("not stationary", "stationary")
    rows = [
        (
            step.name,
            format_fixed(tests.kpss, 3),
            findings[tests.is_kpss_stationary],
            format_fixed(tests.adf, 2),
            f"{findings[tests.is_adf_stationary]} ({format_p_value(tests.adf_p_value)})",
        )
        if (tests := step.tests)
        else (step.name, *[UNDEFINED] * 4)
        for step in steps
    ]
    return TextTable(["", "KPSS", "KPSS finds it", "ADF", "ADF finds it"], rows, (0, 2, 4))


def _build_coefficient_cell(value: float) -> Cell:
    return Cell(format_fixed(value, 4) if 0.001 <= abs(value) < 1000 else format_number(value), value)
