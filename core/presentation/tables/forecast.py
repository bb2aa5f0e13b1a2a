"""The tables of one forecast, and of every forecast in a panel."""

from collections.abc import Callable, Sequence

import numpy as np

from ...base.series import Series
from ...service.figures import STATISTIC_LABELS, AnnualFigure, Change, ForecastSummary, Risk, compute_annual
from ...service.overview import OverviewEntry
from ...service.series_forecast import SeriesForecast
from ..charts.forecast import get_actuals
from ..text.context import format_span, shorten_name
from ..text.forecast import format_change, format_interval, format_lead_time, format_total, format_value
from ..text.numbers import format_number
from . import (
    EMPTY_CELL,
    Cell,
    Row,
    TextTable,
    build_date_cell,
    build_percent_cell,
    build_probability_cell,
    join_interval,
)


def build_value_cell(forecast: SeriesForecast, value: float) -> Cell:
    return Cell(format_value(forecast, value), value if forecast.units == "level" else value / 100)


def build_change_cell(change: Change, value: float) -> Cell:
    return Cell(format_change(change, value), value / 100 if change.is_percent else value)


def build_annual_cells(figure: AnnualFigure) -> list[Cell]:
    """Return the median, and the bounds of the 80% and 95% intervals."""
    if figure.statistic == "total":
        return [Cell(format_total(value, figure.hi80), value) for value in figure[2:]]
    return list(map(build_percent_cell, figure[2:]))


def build_risk_cells(risk: Risk) -> list[Cell]:
    """Return the three probabilities and the two drawdowns."""
    return [
        *map(build_probability_cell, (risk.p_lower, risk.p_below_threshold, risk.p_ever_below_threshold)),
        *(build_percent_cell(value, is_signed=False) for value in (risk.drawdown_median, risk.drawdown_95)),
    ]


def tabulate_forecast(forecast: SeriesForecast) -> TextTable:
    table, actuals = forecast.table, get_actuals(forecast)
    values = table.quantiles | {"mean": table.mean, "actual": actuals}
    texts = {name: [format_value(forecast, value) for value in column] for name, column in values.items()}
    columns = {
        "Period": list(map(forecast.history.frequency.format_label, table.dates)),
        "Median": texts["median"],
        "Mean": texts["mean"],
    }
    for level in (50, 80, 95):
        bounds = texts[f"lo{level}"], texts[f"hi{level}"]
        columns[f"{level}% interval"] = list(map("{} to {}".format, *bounds, strict=True))
    if not np.isnan(actuals).all():
        columns["What happened"] = texts["actual"]
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)))


def list_annual_figures(summary: ForecastSummary) -> list[AnnualFigure]:
    """Of intermittent demand, only the total has a meaning."""
    figures = compute_annual(summary.forecast)
    return [figure for figure in figures if not summary.figures.demand or figure.statistic == "total"]


def tabulate_annual(figures: Sequence[AnnualFigure]) -> TextTable:
    """Return a row for each year, with the median and the 80% interval of each statistic."""
    cells = {figure[:2]: join_interval(*build_annual_cells(figure)[:3]) for figure in figures}
    years = dict.fromkeys(year for year, _ in cells)
    statistics = [name for name in STATISTIC_LABELS if any((year, name) in cells for year in years)]
    rows: list[Row] = [
        [str(year), *(cells.get((year, name), EMPTY_CELL) for name in statistics)] for year in years
    ]
    return TextTable(["Year", *(STATISTIC_LABELS[name] for name in statistics)], rows)


def tabulate_risk(forecast: SeriesForecast, risk: Risk) -> TextTable:
    origin, end = format_span(forecast)
    labels = [
        f"Chance that {end} is below {origin}",
        f"Chance that {end} is {risk.threshold:g}% or more below",
        f"Chance of being {risk.threshold:g}% or more below at any time",
        "Largest fall from a peak, median",
        "Largest fall from a peak, 1 in 20",
    ]
    rows = [row for row in zip(labels, build_risk_cells(risk), strict=True) if row[1] is not EMPTY_CELL]
    return TextTable(["Seasonally adjusted", ""], rows)


def tabulate_overview(entries: Sequence[OverviewEntry], get_url: Callable[[Series], str]) -> TextTable:
    first, frequency = entries[0], entries[0].history.frequency
    has_demand = any(entry.figures.demand for entry in entries)
    rows: list[Row] = []
    for entry in entries:
        history, demand = entry.history, entry.figures.demand
        near, final = entry.figures.near_change, entry.figures.final_change
        changes = [
            *(build_change_cell(change, change.median) for change in (near, final)),
            Cell(format_interval(final), final.high - final.low),
            *build_risk_cells(entry.risk)[::2],
        ]
        total = Cell(format_total(demand.total, demand.high), demand.total) if demand else EMPTY_CELL
        rows.append(
            [
                Cell(shorten_name(history.name), url=get_url(history)),
                *[total] * has_demand,
                *([EMPTY_CELL] * len(changes) if demand else changes),
                Cell(format_number(history.values[-1]), history.values[-1]),
                build_date_cell(frequency, history.dates[-1]),
            ]
        )
    headings = [
        "Series",
        *["Intermittent demand: mean total"] * has_demand,
        *(
            format_lead_time(frequency, change.step)
            + ", on the same season" * bool(change.base_date < first.history.dates[-1])
            for change in (first.figures.near_change, first.figures.final_change)
        ),
        "80% interval",
        "Chance of ending lower",
        f"Chance of a {first.risk.threshold:g}% fall",
        "1-in-20 fall from peak",
        "Last value",
        "As of",
    ]
    return TextTable(headings, rows)
