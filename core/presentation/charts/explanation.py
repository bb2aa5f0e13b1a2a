"""How a forecast is made: the contributions to its change, and its calendar components."""

import numpy as np

from ...base.series import Series
from ...base.text import capitalize_first
from ...service.analysis import Analysis
from ...service.explanation import Explanation
from ...service.series_forecast import SeriesForecast
from ..text.context import build_footnote, describe_subject, describe_units
from ..text.numbers import format_number, format_percent
from . import marks
from .chart import Chart, EndLabel, PlotlyDict, Subplot, stack_tables

_CONTRIBUTION_COLORS = (marks.LIGHT_GRAY, marks.INARI, marks.BLUE, marks.INARI_DARK, "#ffcab0")
_DAYS_SHOWN = {"weekday": 7, "day of month": 92}  # other effects are shown over a year


def build_contribution_chart(analysis: Analysis, forecast: SeriesForecast, explanation: Explanation) -> Chart:
    frequency, dates, contributions = forecast.history.frequency, forecast.dates, explanation.contributions
    totals, traces = np.zeros((2, len(dates))), []  # of the positive and of the negative contributions
    for (name, values), color in zip(contributions.items(), _CONTRIBUTION_COLORS, strict=False):
        hover = {"customdata": values, "hovertemplate": "%{customdata:+.1f}"}
        base = np.where(values < 0, totals[1], totals[0])
        traces.append(
            marks.build_bars(name.capitalize(), dates, values, color, base=base, showlegend=True, **hover)
        )
        totals += [values.clip(min=0), values.clip(max=0)]
    total = totals.sum(axis=0)
    traces.append(marks.build_line("Median forecast", dates, total, marks.BLACK, mode="lines+markers"))
    figure = format_percent(total[-1]) if explanation.is_percent else format_number(total[-1], is_signed=True)
    half_period = np.timedelta64(round(frequency.days_per_period * 0.6), "D")
    x_range = [str(dates[0] - half_period), str(dates[-1] + half_period)]
    axes = (
        marks.build_date_axis(frequency) | {"range": x_range},
        marks.build_value_axis(explanation.is_percent),
    )
    origin = frequency.format_label(forecast.history.dates[-1])
    units = describe_units(analysis, "change") if explanation.is_percent else f"Change since {origin}"
    end_labels = [EndLabel(figure, total[-1], marks.BLACK)]
    return Chart(
        f"{describe_subject(analysis)}: what moves the forecast",
        f"{units}. The bars add up to the line.",
        build_footnote(analysis),
        [Subplot(traces, *axes, shapes=[marks.build_rule(0)], end_labels=end_labels)],
        {"date": dates, **contributions, "total": total},
        subplot_height=260,
    )


def build_component_chart(analysis: Analysis, forecast: SeriesForecast, explanation: Explanation) -> Chart:
    subplots, tables = [], []
    for name, component in explanation.components.items():
        series = _select_shown_periods(name, component, analysis, forecast)
        y_axis = marks.build_value_axis(explanation.is_percent and name != "trend")
        subplots.append(
            _build_weekday_subplot(series, y_axis)
            if name == "weekday"
            else _build_component_subplot(name, series, y_axis, forecast.history.dates[-1])
        )
        tables.append({"component": name, "date": series.dates, "value": series.values})
    units = "percent of it" if explanation.is_percent else "the same units"
    return Chart(
        f"{describe_subject(analysis)}: trend and calendar effects",
        f"The trend is in the data's units, and the effects in {units}. The tinted part is the forecast.",
        build_footnote(analysis),
        subplots,
        stack_tables(tables),
        column_count=2,
        subplot_height=170,
    )


def _select_shown_periods(name: str, series: Series, analysis: Analysis, forecast: SeriesForecast) -> Series:
    if name != "trend":
        day_count = _DAYS_SHOWN.get(name, 366)
        return series.slice_dates(series.dates[-1] - np.timedelta64(day_count - 1, "D"), None)
    history = marks.select_shown_history(forecast.history, analysis, 3 * series.frequency.periods_per_year)
    first_fitted = series.dates[np.isfinite(series.values).argmax()]
    return series.slice_dates(max(history.dates[0], first_fitted), None)


def _build_weekday_subplot(week: Series, y_axis: PlotlyDict) -> Subplot:
    days = sorted(zip(week.dates.tolist(), week.values, strict=True), key=lambda day: day[0].weekday())
    names, effects = np.array([f"{date:%a}" for date, _ in days]), np.array([effect for _, effect in days])
    bars = marks.build_bars("Weekday", names, effects, marks.INARI)
    return Subplot([bars], {"type": "category", "dtick": 1}, y_axis, "Weekday", [marks.build_rule(0)])


def _build_component_subplot(name: str, series: Series, y_axis: PlotlyDict, origin: np.datetime64) -> Subplot:
    title, is_trend = capitalize_first(name), name == "trend"
    color = marks.BLACK if is_trend else marks.INARI_DEEP
    trace = marks.build_line(title, series.dates, series.values, color, width=1.5, showlegend=False)
    shading = marks.build_shading(max(origin, series.dates[0]), series.dates[-1], marks.FORECAST_TINT)
    shapes = [shading] + [marks.build_rule(0)] * (not is_trend)
    return Subplot([trace], marks.build_date_axis(series.frequency), y_axis, title, shapes)
