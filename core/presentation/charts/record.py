"""Past forecasts against the actual values, and their scores by horizon and by origin year."""

from collections.abc import Sequence

import numpy as np

from ...base.series import Series
from ...service.analysis import Analysis
from ...service.backtests import TrackRecord
from ..text import context
from ..text.record import describe_refitting, describe_scope
from . import marks
from .chart import Chart, Subplot, stack_tables

# By metric: the subplot's title, and the percentage at which a rule is drawn.
_METRICS = {
    "relative_mae": ("Mean absolute error", 0),
    "relative_bias": ("Bias: forecast less actual", 0),
    "coverage80": ("Coverage of the 80% interval", 80),
    "coverage95": ("Coverage of the 95% interval", 95),
}


def build_past_forecasts_chart(analysis: Analysis, medians: Sequence[Series]) -> Chart:
    frequency = analysis.series.frequency
    first_date = frequency.shift(medians[0].dates[0], np.array([-8]))[0]
    actual, label = (
        analysis.training_series.slice_dates(first_date, None),
        context.METHOD_LABELS[analysis.method],
    )
    # One trace holds all the forecasts, with a missing value after each.
    dates = np.concatenate([np.append(median.dates, median.dates[-1]) for median in medians])
    values = np.concatenate([np.append(median.values, np.nan) for median in medians])
    traces = [
        marks.build_line(f"{label} median", dates, values, marks.INARI, "solid", 1.5),
        *marks.build_history("What happened", actual.dates, actual.values),
    ]
    if len(actual.dates) > 40 * len(medians[0].dates):  # too short to see without markers, in front
        traces = [*traces[1:], traces[0] | {"mode": "lines+markers", "marker": {"size": 5}}]
    return Chart(
        f"{context.describe_subject(analysis)}: past forecasts",
        f"{context.describe_units(analysis)}."
        " Each orange line is a forecast, from where it leaves the black one.",
        context.build_footnote(analysis, describe_refitting(analysis)),
        [marks.build_date_subplot(traces, frequency)],
        stack_tables(
            {"series": line.key, "origin": line.dates[:1].repeat(len(line.dates) - 1)}
            | {"date": line.dates[1:], "median": line.values[1:]}
            for line in medians
        ),
        subplot_height=320,
        hover_mode="closest",
        file_suffix=analysis.method,
    )


def build_scores_chart(analysis: Analysis, records: Sequence[TrackRecord], is_by_year: bool = False) -> Chart:
    """Draw the scores of `records`, which have one scope, by horizon or by origin year."""
    frequency, scope = analysis.series.frequency, describe_scope(analysis, records[0])
    tables = {record.method: record.by_origin_year if is_by_year else record.by_horizon for record in records}
    groups = tables[records[0].method].groups
    x_axis = {"tickformat": "d"} | ({"dtick": 1} if len(groups) < 6 else {"nticks": min(8, len(groups) + 1)})
    y_axis = {"ticksuffix": "%", "hoverformat": ".1f"}
    subplots: list[Subplot] = []
    for metric, (title, reference) in _METRICS.items():
        traces = [
            marks.build_line(
                context.METHOD_LABELS[method],
                table.groups,
                100 * table.means[metric],
                *marks.get_method_style(method),
                3.5 if method == analysis.method else 1.5,
                showlegend=not subplots,
                legendgroup=method,
            )
            for method, table in tables.items()
        ]
        subplots.append(Subplot(traces, x_axis, y_axis, title, [marks.build_rule(reference)]))
    first, last = map(frequency.format_label, (records[0].origins.min(), records[0].origins.max()))
    grouping = "origin year" if is_by_year else "horizon"
    axis_text = (
        "By the year of the forecast, over all horizons" if is_by_year else f"By {frequency.noun}s ahead"
    )
    return Chart(
        f"{context.describe_panel_subject(analysis.dataset)}: track record by {grouping}",
        f"{axis_text}, for {scope}, with origins from {first} to {last}.",
        "Error and bias are shares of the series' mean over the year to the origin."
        f" {context.format_credit(analysis.dataset)}",
        subplots,
        stack_tables(
            {"method": method, grouping.replace(" ", "_"): table.groups, "count": table.counts} | table.means
            for method, table in tables.items()
        ),
        column_count=2,
        subplot_height=170,
    )
