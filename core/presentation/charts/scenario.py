"""A scenario against the unconditional forecast, and every series' trough under it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...base.series import Series
from ...service.analysis import Analysis
from ...service.overview import Overview
from ...service.series_forecast import SeriesForecast
from ..text import context
from ..text.forecast import format_value
from ..text.scenario import TROUGH_DEFINITION, format_trough_interval
from . import marks
from .chart import Chart, EndLabel, Subplot, build_table, escape_text, stack_tables
from .forecast import build_fan_chart
from .tile_map import build_tile_subplot


def build_scenario_chart(
    analysis: Analysis, conditional: SeriesForecast, unconditional: SeriesForecast
) -> Chart:
    """Return the conditional fan, with the unconditional median and 80% interval as lines."""
    chart, table = build_fan_chart(analysis, conditional), unconditional.table
    (subplot,) = chart.subplots
    dates = np.append(conditional.history.dates[-1], table.dates)
    origin = conditional.shown_history.values[-1]
    median, low, high = (np.append(origin, table.quantiles[name]) for name in ("median", "lo80", "hi80"))
    traces = [
        *(trace for trace in subplot.traces if trace.get("name") not in ("Mean", "50% interval")),
        marks.build_line("No scenario", dates, median, marks.BLUE, "dash", legendrank=3000),
        *(
            marks.build_line(
                "Its 80% interval", dates, bound, marks.BLUE, "dot", 1.2,
                legendgroup="unconditional", legendrank=3001, showlegend=bound is low,
            )
            for bound in (low, high)
        ),
    ]  # fmt: skip
    label = EndLabel(f"No scenario: {format_value(unconditional, median[-1])}", median[-1], marks.BLUE)
    cases = {conditional.scenario_label: conditional, "Unconditional": unconditional}
    rows = stack_tables(
        {**item.table.to_table(item.history.key), "case": case} for case, item in cases.items()
    )
    subplot = replace(subplot, traces=traces, end_labels=[*subplot.end_labels, label])
    title = chart.title.replace(": forecast to", ": scenario to")
    return replace(chart, title=title, subplots=[subplot], table=rows)


def build_trough_map(analysis: Analysis, overview: Overview, get_url: Callable[[Series], str]) -> Chart:
    tiles = [
        (entry.history.name, trough.median, format_trough_interval(trough), get_url(entry.history))
        for entry, trough in overview.rank_troughs()
    ]
    subplot = build_tile_subplot(tiles)
    return _build_trough_chart(analysis, overview, subplot)


def build_trough_bars(analysis: Analysis, overview: Overview, highlighted_keys: set[str]) -> Chart:
    entries, troughs = zip(*overview.rank_troughs(), strict=True)
    codes = [
        escape_text(entry.history.code or context.shorten_name(entry.history.key, 20)) for entry in entries
    ]
    colors = [marks.INARI if entry.history.key in highlighted_keys else marks.LIGHT_GRAY for entry in entries]
    bars = marks.build_bars(
        "Trough", np.array(codes), np.array([row.median for row in troughs]), np.array(colors)
    )
    x_axis = {"type": "category", "dtick": 1, "tickangle": -90, "tickfont": {"size": 11}}
    subplot = Subplot([bars], x_axis, marks.build_value_axis(is_percent=True))
    return _build_trough_chart(analysis, overview, subplot)


def _build_trough_chart(analysis: Analysis, overview: Overview, subplot: Subplot) -> Chart:
    entries, troughs = zip(*overview.rank_troughs(), strict=True)
    history = entries[0].history
    origin, end = map(history.frequency.format_label, (history.dates[-1], entries[0].table.dates[-1]))
    medians, lows, highs, dates = map(np.array, zip(*troughs, strict=True))
    keys = [entry.history.key for entry in entries]
    units = context.join_phrases(f"Percent change since {origin}", context.describe_price_basis(analysis))
    method, credit = context.METHOD_LABELS[overview.method], context.format_credit(analysis.dataset)
    return Chart(
        f"{context.describe_panel_subject(analysis.dataset)}: troughs up to {end}",
        context.join_sentences(overview.scenario_label, units),
        f"{TROUGH_DEFINITION} Method: {method}. {credit}",
        [subplot],
        build_table(
            series=keys, date=dates, trough=medians, lo80=lows, hi80=highs, case=overview.scenario_label
        ),
        subplot_height=400,
        hover_mode="closest",
        file_suffix=overview.scenario_label,
    )
