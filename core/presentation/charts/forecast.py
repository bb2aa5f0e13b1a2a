"""The fan chart, and the history on its own."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.series import Series
from ...models.preprocessing.shocks import LEVEL_SHIFT
from ...service.analysis import Analysis
from ...service.series_forecast import SeriesForecast
from ...service.units import convert_history
from ..text.context import METHOD_LABELS, build_footnote, describe_subject, describe_units, join_sentences
from ..text.forecast import describe_method, describe_outlier, format_value
from . import marks
from .chart import Chart, EndLabel, PlotlyDict, Subplot, build_table

MAX_WINDOW_GROWTH = 3  # the factor by which the recent history may be lengthened to show an outlier
_OUTLIER_SHADING = "rgba(31,95,139,0.1)"


def build_fan_chart(analysis: Analysis, forecast: SeriesForecast, previous: Series | None = None) -> Chart:
    """`previous` is last period's median forecast, in the units shown."""
    table, frequency, is_percent = forecast.table, forecast.history.frequency, forecast.units != "level"
    history = _select_fan_history(analysis, forecast)
    dates, actuals = np.append(history.dates[-1], table.dates), get_actuals(forecast)

    def prepend_origin(values: Floats) -> Floats:
        return np.append(history.values[-1], values)

    traces = []
    number_format, suffix = ("+.1f", "%") if is_percent else (",.5~r", "")
    for level, color in marks.INTERVAL_COLORS.items():
        low, high = (prepend_origin(table.quantiles[f"{side}{level}"]) for side in ("lo", "hi"))
        template = f"%{{customdata:{number_format}}}{suffix} to %{{y:{number_format}}}"
        hover = {"customdata": low, "hovertemplate": template, "hoverinfo": "all", "legendrank": 2000 + level}
        traces += marks.build_interval(f"{level}% interval", dates, low, high, color, **hover)
    traces += marks.build_history("History", history.dates, history.values)
    traces.append(marks.build_line("Median", dates, prepend_origin(table.median), marks.INARI_DEEP, width=3))
    # A mean far above the whole fan would flatten everything else.
    mean = np.where(table.mean <= np.fmax.reduce(table.quantiles["hi95"]), table.mean, np.nan)
    traces.append(marks.build_line("Mean", dates, prepend_origin(mean), marks.INARI_DARK, "dot"))
    if not np.isnan(actuals).all():
        line = marks.build_line("What happened", dates, prepend_origin(actuals), marks.BLACK, "dash", 1.5)
        traces.append(line | {"mode": "lines+markers", "marker": {"size": 5 if len(actuals) < 60 else 2}})
    if previous:
        label = f"Median from {frequency.format_label(previous.dates[0])}"
        traces.append(marks.build_line(label, previous.dates, previous.values, marks.BLUE, "dash"))
    traces += _mark_outliers(forecast, history)

    y_axis = marks.build_value_axis(is_percent)
    # On a linear scale, a fan this wide would flatten the history.
    if is_log := not is_percent and forecast.horizon - 1 in forecast.wide_steps:
        y_axis["type"] = "log"
    center = ("Mean", table.mean) if forecast.details.is_intermittent else ("Median", table.median)
    end_labels = [
        EndLabel(f"{label}: {format_value(forecast, values[-1])}", values[-1], color)
        for label, values, color in [
            ("80% low", table.quantiles["lo80"], marks.GRAY),
            (*center, marks.INARI_DEEP),
            ("80% high", table.quantiles["hi80"], marks.GRAY),
        ]
    ]
    recessions = marks.build_recession_shading(
        analysis.dataset, history.dates[0], dates[len(forecast.holdout.dates)]
    )
    shapes = recessions + _shade_outliers(forecast, history) + [marks.build_rule(0)] * is_percent
    basis = join_sentences(forecast.scenario_label, describe_units(analysis, forecast.units))
    notes = [*forecast.notes, "The scale is logarithmic." * is_log, marks.RECESSION_KEY * bool(recessions)]
    origin = frequency.format_label(history.dates[-1])
    columns = {**table.to_table(history.key), **table.quantiles}
    return Chart(
        f"{describe_subject(analysis)}: forecast to {frequency.format_label(table.dates[-1])}",
        f"{basis} {METHOD_LABELS[forecast.method]} forecast from {origin}.",
        build_footnote(analysis, describe_method(forecast), *notes),
        [Subplot(traces, marks.build_date_axis(frequency), y_axis, shapes=shapes, end_labels=end_labels)],
        build_table(**columns, actual=actuals, method=forecast.method, units=forecast.units, basis=basis),
        file_suffix=f"{forecast.method} {forecast.units * is_percent}"
        + " hypothetical" * bool(forecast.scenario),
    )


def build_history_chart(analysis: Analysis) -> Chart:
    analysis = analysis.without_adjustments()
    history, units = analysis.training_series, analysis.settings.units
    history = replace(history, values=convert_history(history, units))
    first, last = map(history.frequency.format_label, history.dates[[0, -1]])
    traces = marks.build_history(history.name, history.dates, history.values, showlegend=False)
    recessions = marks.build_recession_shading(analysis.dataset, *history.dates[[0, -1]])
    return Chart(
        f"{describe_subject(analysis)}, {first} to {last}",
        describe_units(analysis, units),
        build_footnote(analysis, marks.RECESSION_KEY * bool(recessions)),
        [marks.build_date_subplot(traces, history.frequency, units != "level", shapes=recessions)],
        build_table(series=history.key, date=history.dates, value=history.values),
        subplot_height=270,
    )


def get_actuals(forecast: SeriesForecast) -> Floats:
    """Return the actual value at each step in the units shown, or NaN."""
    values = forecast.shown_holdout.values
    return np.append(values, np.full(forecast.horizon - len(values), np.nan))


def _select_fan_history(analysis: Analysis, forecast: SeriesForecast) -> Series:
    """Return the history by the `history` setting, lengthened to include the latest outlier if it is near."""
    history = forecast.shown_history
    shown = marks.select_shown_history(history, analysis)
    for outlier in forecast.details.outliers[-1:]:
        length = int((history.dates >= outlier.first_date).sum()) + history.frequency.period
        if len(shown.dates) < length <= MAX_WINDOW_GROWTH * len(shown.dates):
            return history.slice_indices(-length, len(history.dates))
    return shown


def _shade_outliers(forecast: SeriesForecast, history: Series) -> list[PlotlyDict]:
    """Return a vertical rule for each level shift, and a shading for each outlier of several periods."""
    return [
        marks.build_vertical_rule(outlier.first_date, marks.BLUE)
        if outlier.kind == LEVEL_SHIFT
        else marks.build_shading(
            max(outlier.first_date, history.dates[0]), outlier.last_date, _OUTLIER_SHADING
        )
        for outlier in forecast.details.outliers
        if outlier.last_date >= history.dates[0]
        and (outlier.kind == LEVEL_SHIFT or outlier.first_date < outlier.last_date)
    ]


def _mark_outliers(forecast: SeriesForecast, history: Series) -> list[PlotlyDict]:
    names = np.full(len(history.dates), "", dtype=object)
    for outlier in forecast.details.outliers:
        is_affected = (outlier.first_date <= history.dates) & (history.dates <= outlier.last_date)
        names[is_affected] = describe_outlier(outlier, history.frequency)
    if not len(rows := np.flatnonzero(names)):
        return []
    dates, values = history.dates[rows], history.values[rows]
    hover = {"hovertext": names[rows], "hoverinfo": "text"}
    return [marks.build_markers("Outlier", dates, values, marks.BLUE, 9, "circle-open", **hover)]
