"""The stationarity grid, and a model's residuals and roots."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats
from ...diagnostics.correlation import Correlations
from ...diagnostics.residuals import ResidualCheck
from ...diagnostics.stationarity import tabulate_steps
from ...service.analysis import Analysis
from ...service.diagnostics import StationarityReport
from ..text.context import build_footnote, describe_subject
from ..text.model import describe_residuals
from . import marks
from .chart import Chart, PlotlyDict, Subplot, stack_tables

if TYPE_CHECKING:
    from ...models.arima import FittedARIMA

_CORRELATION_AXIS = {"hoverformat": ".4f"}
_THRESHOLD_NOTE = "White noise stays between the dashed lines 95% of the time."


def build_stationarity_chart(analysis: Analysis, report: StationarityReport) -> Chart:
    subplots = []
    for step in report.steps:
        correlations = step.correlations
        variogram = marks.build_line(
            "Variogram", correlations.lags, correlations.variogram, marks.INARI_DARK, showlegend=False
        )
        y_axis = {"rangemode": "tozero", **_CORRELATION_AXIS}
        subplots += [
            Subplot([variogram], _build_lag_axis(correlations), y_axis, f"{step.name}: variogram"),
            _build_correlogram(f"{step.name}: ACF", correlations, correlations.acf),
            _build_correlogram(f"{step.name}: PACF", correlations, correlations.pacf),
        ]
    series = report.data.series
    first, last = map(series.frequency.format_label, series.dates[[0, -1]])
    return Chart(
        f"{describe_subject(analysis)}: variogram, ACF and PACF",
        f"On {report.data.transform.label}, {first} to {last}, by lag in {series.frequency.noun}s."
        f" {report.recommendation.headline}",
        build_footnote(analysis, "A variogram that levels off suggests stationarity.", _THRESHOLD_NOTE),
        subplots,
        tabulate_steps(report.steps, series.key),
        column_count=3,
        subplot_height=120,
    )


def build_residual_chart(analysis: Analysis, model: FittedARIMA, check: ResidualCheck) -> Chart:
    series, correlations = model.data.series, check.correlations
    residuals = marks.build_history(
        "Residual", series.dates, check.residuals, marks.INARI_DARK, showlegend=False
    )
    residuals[0]["line"]["width"] = 1.2
    ends = check.normal_quantiles[[0, -1]]
    quantiles = [
        marks.build_line("Normal", ends, ends, marks.GRAY, "dash", 1, showlegend=False, hoverinfo="skip"),
        marks.build_markers(
            "Residual", check.normal_quantiles, check.sample_quantiles, marks.INARI, 5, showlegend=False
        ),
    ]
    ar, ma = check.ar_inverse_roots, check.ma_inverse_roots
    points = [
        ("residual", series.dates, check.residuals),
        ("acf", correlations.lags, correlations.acf),
        ("qq", check.normal_quantiles, check.sample_quantiles),
        ("ar_inverse_root", ar.real, ar.imag),
        ("ma_inverse_root", ma.real, ma.imag),
    ]
    date_axis, quantile_axis = marks.build_date_axis(series.frequency), {"hoverformat": ".2f"}
    return Chart(
        f"{describe_subject(analysis)}: residuals and roots",
        f"{model.description}. {describe_residuals(check, series)}",
        build_footnote(
            analysis, _THRESHOLD_NOTE, "Roots inside the circle mean a stationary and invertible model."
        ),
        [
            Subplot(residuals, date_axis, marks.build_value_axis(), "Residuals", [marks.build_rule(0)]),
            _build_correlogram("ACF of the residuals, by lag", correlations, correlations.acf),
            Subplot(quantiles, quantile_axis, quantile_axis, "Q-Q: standardised residuals against normal"),
            _build_root_subplot(ar, ma),
        ],
        stack_tables({"panel": name, "x": x.astype(str).astype(object), "y": y} for name, x, y in points),
        column_count=2,
        subplot_height=220,
        hover_mode="closest",
    )


def _build_lag_axis(correlations: Correlations) -> PlotlyDict:
    lag_count = len(correlations.lags)
    return {"range": [0, lag_count + 1], "nticks": min(8, lag_count + 1), "tickformat": "d"}


def _build_correlogram(title: str, correlations: Correlations, values: Floats) -> Subplot:
    threshold = correlations.threshold
    colors = np.where(np.abs(values) > threshold, marks.INARI, marks.LIGHT_GRAY)
    rules = [marks.build_rule(y, is_dashed=bool(y)) for y in (threshold, -threshold, 0)]
    bars = marks.build_bars("Correlation", correlations.lags, values, colors)
    return Subplot([bars], _build_lag_axis(correlations), _CORRELATION_AXIS, title, rules)


def _build_root_subplot(ar: np.ndarray, ma: np.ndarray) -> Subplot:
    outline = {"color": marks.GRAY, "width": 1}
    circle = {"type": "circle", "x0": -1, "x1": 1, "y0": -1, "y1": 1, "line": outline}
    traces = [
        marks.build_markers("AR root", ar.real, ar.imag, marks.INARI, 8, showlegend=False),
        marks.build_markers("MA root", ma.real, ma.imag, marks.BLACK, 8, "x", showlegend=False),
    ]
    axis = {"range": [-1.15, 1.15], "hoverformat": ".3f", "zeroline": True}
    return Subplot(traces, axis, {**axis, "scaleanchor": True}, "Inverse roots: AR ●, MA ×", [circle])
