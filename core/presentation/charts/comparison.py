"""Several medians of one series, and ARIMA's formulas against its simulation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...service.analysis import Analysis
from ...service.comparison import SimulationCheck
from ...service.series_forecast import SeriesForecast
from ..text.context import build_footnote, describe_subject, describe_units, format_span
from ..text.forecast import format_value
from . import marks
from .chart import Chart, EndLabel, Subplot, stack_tables
from .forecast import get_actuals


class MedianLine(NamedTuple):
    name: str
    description: str
    median: Floats  # in the units shown
    style: tuple[str, str]  # color and dash


def build_medians_chart(
    analysis: Analysis, forecast: SeriesForecast, lines: Sequence[MedianLine], title: str
) -> Chart:
    """Draw `lines` after the history of `forecast`, with its actual values. The first line is emphasized."""
    history = marks.select_shown_history(forecast.shown_history, analysis, 16)
    future_dates, units = forecast.dates, forecast.units
    dates = np.append(history.dates[-1], future_dates)
    traces = marks.build_history("History", history.dates, history.values)
    for index, line in enumerate(lines):
        values = np.append(history.values[-1], line.median)
        traces.append(marks.build_line(line.name, dates, values, *line.style, 2 if index else 3.5))
    if not np.isnan(actuals := get_actuals(forecast)).all():
        traces.append(marks.build_markers("What happened", future_dates, actuals, marks.BLACK, 6))
    end_labels = [
        EndLabel(f"{line.name}: {format_value(forecast, line.median[-1])}", line.median[-1], line.style[0])
        for line in lines
    ]
    return Chart(
        f"{describe_subject(analysis)}: {title}",
        f"{describe_units(analysis, units)}. Medians from {format_span(forecast)[0]}.",
        build_footnote(analysis),
        [marks.build_date_subplot(traces, history.frequency, units != "level", end_labels=end_labels)],
        stack_tables(
            {"forecast": name, "model": description, "date": future_dates, "median": median, "units": units}
            for name, description, median, _ in lines
        ),
        subplot_height=320,
    )


def build_simulation_chart(analysis: Analysis, check: SimulationCheck, description: str) -> Chart:
    table, dates, settings = check.analytic, check.analytic.dates, analysis.settings
    values = [
        marks.build_line("Analytic median", dates, table.median, marks.BLACK),
        marks.build_line("Analytic mean", dates, table.mean, marks.INARI),
        marks.build_line("Second-order mean", dates, table.mean_taylor, marks.INARI_DARK, "dash", 1.5),
        marks.build_line("Simulated median", dates, check.median.values, marks.GRAY, "dot", 3),
        marks.build_line("Simulated mean", dates, check.mean.values, marks.INARI_DARK, "dot", 3),
    ]
    z_scores = [
        marks.build_line("Median", dates, check.median.z_scores, marks.GRAY, "dot", 3, showlegend=False),
        marks.build_line("Mean", dates, check.mean.z_scores, marks.INARI_DARK, "dot", 3, showlegend=False),
    ]
    x_axis, limit = marks.build_date_axis(analysis.series.frequency), max(3.0, 1.1 * check.max_z_score)
    z_axis = {"range": [-limit, limit], "hoverformat": "+.2f"}
    rules = [marks.build_rule(y, is_dashed=bool(y)) for y in (0, 2, -2)]
    return Chart(
        f"{describe_subject(analysis)}: analytic against simulated",
        describe_units(analysis),
        build_footnote(analysis, f"{description}; {settings.paths:,} paths with {settings.shocks} shocks."),
        [
            Subplot(values, x_axis, marks.build_value_axis(), "Median and mean"),
            Subplot(z_scores, x_axis, z_axis, "Difference, in Monte Carlo standard errors", rules),
        ],
        {
            "date": dates,
            "median": table.median,
            "simulated_median": check.median.values,
            "median_z_score": check.median.z_scores,
            "mean": table.mean,
            "mean_taylor": table.mean_taylor,
            "simulated_mean": check.mean.values,
            "mean_z_score": check.mean.z_scores,
        },
        column_count=2,
        subplot_height=280,
    )
