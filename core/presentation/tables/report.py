"""The tables of a report. Each has rows for every series, without and under the scenario."""

from collections.abc import Sequence

import numpy as np

from ...service.figures import STATISTIC_LABELS, AnnualFigure, Change, Demand, ForecastSummary
from ..charts.forecast import get_actuals
from ..text.forecast import format_demand, format_interval
from . import EMPTY_CELL, Cell, Row, TextTable, build_date_cell, build_percent_cell, join_interval
from .forecast import (
    build_annual_cells,
    build_change_cell,
    build_risk_cells,
    build_value_cell,
    tabulate_annual,
    tabulate_forecast,
)

SCENARIO_CASE = "Hypothetical scenario"
MAX_EXCERPT_PERIODS = 12
MAX_EXCERPT_YEARS = 4
MAX_EXCERPT_COLUMNS = 3  # periods, when each forecast is a row

type AnnualRows = Sequence[tuple[ForecastSummary, Sequence[AnnualFigure]]]

_BOUND_HEADINGS = {
    f"{side[:2]}{level}": f"{level}% {side}" for level in (50, 80, 95) for side in ("low", "high")
}


def label_rows(
    headings: Sequence[str], rows: Sequence[tuple[ForecastSummary, Sequence[str | Cell]]]
) -> TextTable:
    """Prepend the series' name and, if any row is under a scenario, the case. Drop empty columns."""
    has_cases = any(summary.forecast.scenario for summary, _ in rows)
    labeled: list[Row] = [
        [
            summary.forecast.history.name,
            *[SCENARIO_CASE if summary.forecast.scenario else "Forecast"] * has_cases,
            *cells,
        ]
        for summary, cells in rows
    ]
    headings = ["Series", *["Case"] * has_cases, *headings]
    kept = [index for index in range(len(headings)) if any(row[index] is not EMPTY_CELL for row in labeled)]
    labeled = [[row[index] for index in kept] for row in labeled]
    text_columns = [index for index, cell in enumerate(labeled[0]) if isinstance(cell, str)]
    return TextTable([headings[index] for index in kept], labeled, text_columns)


def thin_rows(table: TextTable) -> TextTable:
    """Return evenly spaced rows that end with the last."""
    return table._replace(rows=table.rows[:: -(1 + (len(table.rows) - 1) // MAX_EXCERPT_PERIODS)][::-1])


def build_demand_cells(demand: Demand) -> list[Cell]:
    values = demand.mean, demand.total, demand.low, demand.high, demand.p_zero
    return list(map(Cell, format_demand(demand), values, strict=True))


def tabulate_changes(summaries: Sequence[ForecastSummary]) -> TextTable:
    rows = []
    for summary in summaries:
        frequency = summary.forecast.history.frequency
        for change in _list_changes(summary):
            cells = [build_date_cell(frequency, date) for date in (change.base_date, change.date)]
            cells += [build_change_cell(change, value) for value in (change.median, change.low, change.high)]
            rows.append((summary, [*cells, build_percent_cell(change.annual_rate)]))
    return label_rows(["From", "To", "Median change", "80% low", "80% high", "Annual rate"], rows)


def excerpt_changes(summaries: Sequence[ForecastSummary]) -> TextTable | None:
    """Return None unless all series compare the same periods."""
    spans = {
        tuple((change.base_date, change.date) for change in _list_changes(summary)) for summary in summaries
    }
    if len(spans) > 1:
        return None
    headings = ["Last year, observed"]
    for dates in spans.pop():
        headings += [
            " to ".join(map(summaries[0].forecast.history.frequency.format_label, dates)),
            "80% interval",
        ]
    rows = []
    for summary in summaries:
        last_year = summary.figures.last_year_change
        cells = [
            EMPTY_CELL if last_year is None else build_change_cell(summary.figures.final_change, last_year)
        ]
        for change in _list_changes(summary):
            cells += [build_change_cell(change, change.median), Cell(format_interval(change))]
        rows.append((summary, cells))
    return label_rows(headings, rows)


def tabulate_risks(summaries: Sequence[ForecastSummary]) -> TextTable:
    threshold = summaries[0].risk.threshold
    headings = [
        "Chance of ending lower",
        f"Chance of ending {threshold:g}% lower",
        f"Chance of a {threshold:g}% fall at any time",
        "Peak-to-trough fall, median",
        "Peak-to-trough fall, 1 in 20",
    ]
    return label_rows(headings, [(summary, build_risk_cells(summary.risk)) for summary in summaries])


def tabulate_years(annual: AnnualRows) -> TextTable:
    rows: list[tuple[ForecastSummary, Row]] = [
        (summary, [STATISTIC_LABELS[row.statistic], Cell(str(row.year), row.year), *build_annual_cells(row)])
        for summary, figures in annual
        for row in figures
    ]
    return label_rows(["Statistic", "Year", "Median", "80% low", "80% high", "95% low", "95% high"], rows)


def excerpt_years(annual: AnnualRows, statistic: str) -> TextTable:
    if len(annual) == 1:
        table = tabulate_annual(annual[0][1])
        return table._replace(headings=["Median (80% interval)", *table.headings[1:]])
    years = sorted({figure.year for _, figures in annual for figure in figures})[:MAX_EXCERPT_YEARS]
    rows = []
    for summary, figures in annual:
        cells = {figure[:2]: join_interval(*build_annual_cells(figure)[:3]) for figure in figures}
        rows.append((summary, [cells.get((year, statistic), EMPTY_CELL) for year in years]))
    return label_rows([f"{year} (80% interval)" for year in years], rows)


def tabulate_periods(summaries: Sequence[ForecastSummary]) -> TextTable:
    rows = []
    for summary in summaries:
        forecast, table = summary.forecast, summary.forecast.table
        columns = [table.median, table.mean, *map(table.quantiles.__getitem__, _BOUND_HEADINGS)]
        for date, *values in zip(table.dates, *columns, get_actuals(forecast), strict=True):
            cells = [EMPTY_CELL if np.isnan(value) else build_value_cell(forecast, value) for value in values]
            rows.append((summary, [build_date_cell(forecast.history.frequency, date), *cells]))
    return label_rows(["Period", "Median", "Mean", *_BOUND_HEADINGS.values(), "What happened"], rows)


def excerpt_periods(summaries: Sequence[ForecastSummary]) -> TextTable:
    """Return a few evenly spaced periods of each forecast, or the page's table if there is only one."""
    if len(summaries) == 1:
        return thin_rows(tabulate_forecast(summaries[0].forecast))
    dates = np.unique(np.concatenate([summary.forecast.dates for summary in summaries]))
    dates = dates[:: -(1 + (len(dates) - 1) // MAX_EXCERPT_COLUMNS)][::-1]
    rows = []
    for summary in summaries:
        forecast, cells = summary.forecast, {}
        for step in np.flatnonzero(np.isin(forecast.dates, dates)):
            values = (forecast.table.quantiles[name][step] for name in ("median", "lo80", "hi80"))
            cells[forecast.dates[step]] = join_interval(
                *(build_value_cell(forecast, value) for value in values)
            )
        rows.append((summary, [cells.get(date, EMPTY_CELL) for date in dates]))
    format_label = summaries[0].forecast.history.frequency.format_label
    return label_rows([f"{format_label(date)} (80% interval)" for date in dates], rows)


def _list_changes(summary: ForecastSummary) -> list[Change]:
    return list(dict.fromkeys([summary.figures.near_change, summary.figures.final_change]))
