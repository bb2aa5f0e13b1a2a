"""Many series at once: the tile map of the states, and a few series side by side."""

from collections.abc import Callable, Sequence

import numpy as np

from ...base.series import Series
from ...service.analysis import Analysis
from ...service.overview import Overview, OverviewEntry, join_forecast
from ..text import context
from ..text.forecast import format_interval
from ..text.numbers import format_percent
from . import marks
from .chart import Chart, EndLabel, build_table, stack_tables
from .tile_map import COLOR_KEY, TILES, build_tile_subplot

_MAX_LABEL_LENGTH = 24


def build_tile_map(analysis: Analysis, overview: Overview, get_url: Callable[[Series], str]) -> Chart:
    entries = [entry for entry in overview.entries if entry.history.title in TILES]
    entries = [entry for entry in entries if entry.figures.final_change.is_percent]
    tiles, rows = [], []
    for entry in entries:
        history, change = entry.history, entry.figures.final_change
        tiles.append(
            (history.title, change.median, f"80% interval {format_interval(change)}", get_url(history))
        )
        rows.append((history.key, change.date, change.median, change.low, change.high))
    keys, dates, medians, lows, highs = map(list, zip(*rows, strict=True))
    change = entries[0].figures.final_change
    first, last = map(analysis.series.frequency.format_label, (change.base_date, change.date))
    units = context.join_phrases(f"Median percent change since {first}", context.describe_measure(analysis))
    basis = context.join_sentences(overview.scenario_label, units)
    return Chart(
        f"{context.describe_panel_subject(analysis.dataset)}: forecast change to {last}",
        f"{basis} {COLOR_KEY}",
        _build_footnote(analysis, overview, entries),
        [build_tile_subplot(tiles)],
        build_table(series=keys, date=np.array(dates), change=medians, lo80=lows, hi80=highs, basis=basis),
        subplot_height=400,
        hover_mode="closest",
        file_suffix=overview.method + " hypothetical" * bool(overview.scenario_label),
    )


def build_side_by_side_chart(
    analysis: Analysis, overview: Overview, entries: Sequence[OverviewEntry]
) -> Chart:
    """Draw each history and median forecast, rebased unless a series has values of zero or less."""
    is_rebased = all(entry.figures.final_change.is_percent for entry in entries)
    lines = [join_forecast(entry, is_rebased) for entry in entries]
    labels = context.disambiguate_names([line.name for line in lines], _MAX_LABEL_LENGTH)
    styles = [(*style, 2.5) for style in marks.LINE_STYLES[: len(lines)]]
    origin, last = entries[0].history.dates[-1], max(line.dates[-1] for line in lines)
    is_aligned = all(entry.history.dates[-1] == origin for entry in entries)
    if is_rebased and (reference := overview.reference):
        label = f"Median {'state' if context.is_state_panel(analysis) else 'series'}"
        lines.insert(0, reference)
        labels.insert(0, reference.title or label)
        styles.insert(0, ("#c4c4c4", "solid", 5))
    first = min(marks.select_shown_history(entry.history, analysis).dates[0] for entry in entries)
    lines = [line.slice_dates(first, None) for line in lines]
    # Unless the horizon is whole seasons, the tables measure change from an earlier period than the origin.
    has_figures = is_rebased and all(entry.figures.final_change.base_date == origin for entry in entries)
    traces, end_labels = [], []
    for line, label, style in zip(lines, labels, styles, strict=True):
        traces.append(marks.build_line(label, line.dates, line.values, *style))
        figure = f" {format_percent(line.values[-1] - 100)}" * has_figures
        color = marks.GRAY if style[2] > 3 else style[0]
        text = context.shorten_name(label, _MAX_LABEL_LENGTH) + figure
        end_labels.append(EndLabel(text, line.values[-1], color))

    frequency, leading = analysis.series.frequency, analysis.find_series(entries[0].history.key)
    units = context.describe_units(analysis.with_series(leading), "rebased" if is_rebased else "level")
    shapes = marks.build_recession_shading(analysis.dataset, first, origin)
    notes = [marks.RECESSION_KEY] * bool(shapes)
    if is_aligned:
        shapes.append(marks.build_shading(origin, last, marks.FORECAST_TINT))
        explanation = "The tinted part is the median forecast."
    else:
        units = "Each series' last observation = 100" if is_rebased else units
        explanation = f"Each line ends with {frequency.format_count(analysis.horizon)} of median forecast."
    basis = context.join_sentences(overview.scenario_label, units)
    return Chart(
        f"{context.describe_panel_subject(analysis.dataset)}: side by side,"
        f" to {frequency.format_label(last)}",
        f"{basis} {explanation}",
        " ".join([*notes, _build_footnote(analysis, overview, entries)]),
        [marks.build_date_subplot(traces, frequency, shapes=shapes, end_labels=end_labels * is_aligned)],
        stack_tables(
            {"series": line.name, "date": line.dates, "value": line.values, "basis": basis} for line in lines
        ),
        file_suffix=" ".join(entry.history.key for entry in entries)
        + " hypothetical" * bool(overview.scenario_label),
    )


def _build_footnote(analysis: Analysis, overview: Overview, entries: Sequence[OverviewEntry]) -> str:
    notes = context.list_series_notes(entry.history for entry in entries)[:2]
    method = context.METHOD_LABELS[overview.method]
    return " ".join([f"Method: {method}.", context.format_credit(analysis.dataset), *notes])
