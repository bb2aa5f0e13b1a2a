"""The tables that compare methods and models, and score their backtests."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...diagnostics.recommendation import format_p_value
from ...service.analysis import Analysis
from ...service.backtests import MethodRank, TrackRecord
from ...service.comparison import MethodComparisonRow, ModelComparisonRow, SimulationCheck
from ...service.series_forecast import SeriesForecast
from ..charts.forecast import get_actuals
from ..text.context import METHOD_LABELS, format_span
from ..text.forecast import format_change, format_interval, format_value
from ..text.numbers import UNDEFINED, format_fixed, format_number
from . import EMPTY_CELL, Cell, Row, TextTable

_MAX_SHOWN_SCORE = 10  # the digits of an exploding interval's loss say nothing
_METRICS = {  # the heading and the decimals
    "relative_quantile_loss": ("Quantile loss", 2),
    "relative_mae": ("Error", 1),
    "relative_bias": ("Bias", 1),
    "coverage80": ("80% coverage", 0),
    "coverage95": ("95% coverage", 0),
}
_SCORE_HEADINGS = [heading for heading, _ in _METRICS.values()]


def tabulate_methods(
    rows: Mapping[str, MethodComparisonRow], ranks: Sequence[MethodRank], get_url: Callable[[str], str]
) -> TextTable:
    """List the methods in the order of `ranks`, followed by those that have no track record yet."""
    records = {rank.record.method: rank.record for rank in ranks if rank.record.method in rows}
    first, metrics = next(iter(rows.values())), ("relative_quantile_loss", "relative_mae", "coverage80")
    body: list[Row] = []
    for number, method in enumerate(dict.fromkeys([*records, *rows]), 1):
        forecast, change, error = rows[method]
        body.append(
            [
                str(number) if method in records else UNDEFINED,
                Cell(METHOD_LABELS[method], url=get_url(method)),
                format_value(forecast, forecast.table.median[-1]),
                format_change(change),
                format_interval(change),
                *([] if error is None else [_build_score_cell("relative_mae", error)]),
                *(_build_overall_cell(records.get(method), metric) for metric in metrics),
            ]
        )
    if not np.isnan(actual := get_actuals(first.forecast)[-1]):
        body.append(["", "What happened", format_value(first.forecast, actual), *[""] * (len(body[0]) - 3)])
    headings = ["Rank", "Method", format_span(first.forecast)[1], "Change", "80% interval"]
    headings += ["This forecast's mean error"] * (first.holdout_error is not None)
    return TextTable([*headings, "Past quantile loss", "Past error", "Past 80% coverage"], body, (0, 1))


def tabulate_scores(ranks: Sequence[MethodRank]) -> TextTable:
    tests = [UNDEFINED if np.isnan(rank.p_value) else format_p_value(rank.p_value) for rank in ranks[1:]]
    rows: list[Row] = [
        [
            METHOD_LABELS[rank.record.method],
            *(_build_overall_cell(rank.record, name) for name in _METRICS),
            test,
        ]
        for rank, test in zip(ranks, ["best", *tests], strict=False)
    ]
    return TextTable(["Method", *_SCORE_HEADINGS, "Against the best"], rows)


def tabulate_scores_by_horizon(analysis: Analysis, record: TrackRecord) -> TextTable:
    scores = record.by_horizon
    rows = [
        [Cell(str(step), step), *(_build_score_cell(name, scores.means[name][index]) for name in _METRICS)]
        for index, step in enumerate(scores.groups.tolist())
    ]
    return TextTable([f"{analysis.series.frequency.noun.capitalize()}s ahead", *_SCORE_HEADINGS], rows, ())


def tabulate_alternatives(forecast: SeriesForecast, rows: Sequence[ModelComparisonRow]) -> TextTable:
    body = [
        (row.name, format_value(forecast, row.median[-1]), format_fixed(row.aicc, 2), row.description)
        for row in rows
    ]
    return TextTable(["Forecast", format_span(forecast)[1], "AICc", "Model"], body, (0, 3))


def tabulate_simulation(analysis: Analysis, check: SimulationCheck) -> TextTable:
    table, size = check.analytic, np.abs(check.analytic.median).max()
    means = table.mean, table.mean_taylor, check.mean.values
    rows = [
        (
            analysis.series.frequency.format_label(date),
            *(format_number(values[step], size, 5) for values in (table.median, check.median.values)),
            format_fixed(check.median.z_scores[step], 1, is_signed=True),
            *(format_number(values[step], size, 5) for values in means),
            format_fixed(check.mean.z_scores[step], 1, is_signed=True),
        )
        for step, date in enumerate(table.dates)
    ]
    headings = ["Period", "Median", "Simulated", "z", "Exact mean", "Second-order", "Simulated", "z"]
    return TextTable(headings, rows)


def _build_overall_cell(record: TrackRecord | None, metric: str) -> Cell:
    return _build_score_cell(metric, record.by_horizon.compute_overall(metric)) if record else EMPTY_CELL


def _build_score_cell(metric: str, score: float) -> Cell:
    if score > _MAX_SHOWN_SCORE:
        return Cell(f"over {_MAX_SHOWN_SCORE:,.0%}", score)
    return Cell(format_fixed(100 * score, _METRICS[metric][1], metric == "relative_bias") + "%", score)
