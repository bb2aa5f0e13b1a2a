"""The tables of scenarios and portfolios."""

from collections.abc import Sequence

from ...service.figures import ForecastSummary
from ...service.overview import Overview
from ..text.forecast import format_change_dates
from ..text.numbers import format_fixed
from . import Cell, Row, TextTable, build_date_cell, build_percent_cell
from .forecast import build_change_cell


def tabulate_scenarios(summaries: Sequence[ForecastSummary]) -> TextTable:
    """Compare one series' forecasts under different scenarios."""
    names = [
        summary.forecast.scenario.name if summary.forecast.scenario else "None: the unconditional forecast"
        for summary in summaries
    ]
    return _tabulate_outcomes(["Hypothetical scenario"], [[name] for name in names], summaries)


def tabulate_holdings(portfolio: ForecastSummary, parts: Sequence[ForecastSummary]) -> TextTable:
    """`parts` follows the order of the portfolio's holdings."""
    summaries, shares = [*parts, portfolio], [*portfolio.analysis.holdings.shares, 1]
    labels: list[Row] = [
        [summary.forecast.history.name, build_percent_cell(100 * share, is_signed=False)]
        for summary, share in zip(summaries, shares, strict=True)
    ]
    return _tabulate_outcomes(["Series", "Weight"], labels, summaries)


def tabulate_troughs(overview: Overview) -> TextTable:
    rows: list[Row] = [
        [
            entry.history.name,
            Cell(str(rank), rank),
            *map(build_percent_cell, trough[:3]),
            build_date_cell(entry.history.frequency, trough.date),
            build_percent_cell(entry.figures.final_change.median),
            Cell(format_fixed(entry.beta, 2), entry.beta),
        ]
        for rank, (entry, trough) in enumerate(overview.rank_troughs(), 1)
    ]
    headings = ["Series", "Rank", "Trough", "80% low", "80% high", "Trough in", "Final change", "Beta"]
    return TextTable(headings, rows)


def _tabulate_outcomes(
    headings: list[str], labels: list[Row], summaries: Sequence[ForecastSummary]
) -> TextTable:
    """Append each summary's final change and trough to its row of `labels`."""
    rows = []
    for row, summary in zip(labels, summaries, strict=True):
        change = summary.figures.final_change
        cells = [build_change_cell(change, value) for value in (change.median, change.low, change.high)]
        rows.append([*row, *cells, build_percent_cell(summary.trough.median if summary.trough else None)])
    dates = format_change_dates(summaries[-1].analysis.series.frequency, summaries[-1].figures.final_change)
    return TextTable([*headings, dates, "80% low", "80% high", "Trough"], rows)
