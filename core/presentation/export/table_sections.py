"""The sections of a report that tabulate every series, without and under the scenario."""

from collections.abc import Iterator, Sequence

from ...service.figures import STATISTIC_LABELS, Change, ForecastSummary, summarize_forecast
from ..tables import Cell, build_probability_cell
from ..tables import report as tables
from ..tables.forecast import build_annual_cells, build_change_cell, build_value_cell, list_annual_figures
from ..tables.scenario import tabulate_holdings
from ..text.context import (
    describe_measure,
    describe_units,
    format_credit,
    format_span,
    join_phrases,
    join_sentences,
    shorten_name,
)
from ..text.forecast import format_change, format_change_dates, format_lead_time
from ..text.scenario import TROUGH_DEFINITION
from .document import Section

_INTERVAL_NOTE = "An 80% interval should contain the outcome 4 times in 5."
_AVERAGE_NOTE = "Changes are between averages of up to four whole weeks."


def build_change_finding(changes: Sequence[tuple[ForecastSummary, Change]]) -> str:
    first, change = changes[0]
    dates = f"from {format_change_dates(first.analysis.series.frequency, change)}"
    if len({(other.base_date, other.date) for _, other in changes}) > 1:
        dates = format_lead_time(first.analysis.series.frequency, change.step).lower()
    average = f" in the {change.period_count}-day average" * (change.period_count > 1)
    cells = [(summary, build_change_cell(other, other.median)) for summary, other in changes]
    return _build_finding(f"The median{_describe_basis(first)} change{average} {dates}", cells)


def build_summary_sections(summaries: Sequence[ForecastSummary]) -> Iterator[Section]:
    """Intermittent series get a section of their own, because their changes say nothing."""
    first, frequency = summaries[0], summaries[0].forecast.history.frequency
    footnote = f"{_INTERVAL_NOTE} {format_credit(first.analysis.dataset)}"
    if regular := [summary for summary in summaries if not summary.figures.demand]:
        is_near = regular[0].figures.near_change.step == frequency.periods_per_year
        changes = [
            (summary, summary.figures.near_change if is_near else summary.figures.final_change)
            for summary in regular
        ]
        yield Section(
            "Summary",
            build_change_finding(changes),
            _build_subtitle(summaries, "Median forecast change", describe_measure(first.analysis)),
            table=tables.tabulate_changes(regular),
            excerpt=tables.excerpt_changes(regular),
            footnote=join_sentences(_AVERAGE_NOTE * (changes[0][1].period_count > 1), footnote),
        )
    if demands := [
        (summary, tables.build_demand_cells(summary.figures.demand))
        for summary in summaries
        if summary.figures.demand
    ]:
        subject = f"The mean total over the next {frequency.format_count(first.forecast.horizon)}"
        headings = [f"Mean per {frequency.noun}", "Mean total", "80% low", "80% high", "Chance of zero"]
        yield Section(
            "Intermittent demand",
            _build_finding(subject, [(summary, row[1]) for summary, row in demands]),
            _build_subtitle(
                summaries, f"The interval is the total's, and the chance is per {frequency.noun}"
            ),
            table=tables.label_rows(headings, demands),
            footnote=footnote,
        )


def build_holdings_sections(portfolio: ForecastSummary) -> Iterator[Section]:
    if (analysis := portfolio.analysis).is_portfolio:
        parts = [summarize_forecast(analysis.with_series(part)) for part in analysis.holdings.parts]
        share, largest = max(zip(analysis.holdings.shares, parts, strict=True), key=lambda pair: pair[0])
        change = portfolio.figures.final_change
        condition = " under the scenario" * bool(analysis.settings.scenario)
        yield Section(
            "Holdings",
            f"The portfolio changes by {format_change(change)} from"
            f" {format_change_dates(analysis.series.frequency, change)}{condition};"
            f" its largest holding is {shorten_name(largest.forecast.history.name, 40)}, at {share:.1%}.",
            _build_subtitle([portfolio], "Medians", describe_measure(analysis)),
            table=tabulate_holdings(portfolio, parts),
            footnote="The portfolio is summed path by path, so its interval reflects how its series move"
            f" together. {TROUGH_DEFINITION}",
        )


def build_annual_sections(summaries: Sequence[ForecastSummary]) -> Iterator[Section]:
    annual = [(summary, list_annual_figures(summary)) for summary in summaries]
    if not (rows := [(summary, figure) for summary, figures in annual for figure in figures]):
        return
    has_totals = any(figure.statistic == "total" for _, figure in rows)
    statistic, first = "total" if has_totals else rows[0][1].statistic, summaries[0]
    rows = [(summary, figure) for summary, figure in rows if figure.statistic == statistic]
    # The year after the origin's, if it ends within the horizon.
    next_year = first.forecast.history.dates[-1].item().year + 1
    year = min((figure.year for _, figure in rows), key=lambda year: abs(year - next_year))
    cells = [(summary, build_annual_cells(figure)[0]) for summary, figure in rows if figure.year == year]
    label = STATISTIC_LABELS[statistic].lower()
    yield Section(
        "Calendar years",
        _build_finding(f"The median{_describe_basis(first)} {label} for {year}", cells),
        _build_subtitle(
            summaries, "Medians and intervals by calendar year", describe_measure(first.analysis)
        ),
        table=tables.tabulate_years(annual),
        excerpt=tables.excerpt_years(annual, statistic),
        footnote="Computed path by path. Periods already observed count as observed.",
    )


def build_risk_sections(summaries: Sequence[ForecastSummary]) -> Iterator[Section]:
    if not (summaries := [summary for summary in summaries if not summary.figures.demand]):
        return
    first = summaries[0]
    horizon = first.forecast.history.frequency.format_count(first.forecast.horizon)
    event = f"a {first.risk.threshold:g}%{_describe_basis(first)} fall within {horizon}"
    chances = [summary.risk.p_ever_below_threshold for summary in summaries]
    if None in chances:
        event, chances = "ending lower", [summary.risk.p_lower for summary in summaries]
    cells = list(zip(summaries, map(build_probability_cell, chances), strict=True))
    yield Section(
        "Risk",
        _build_finding(f"The chance of {event}", cells),
        _build_subtitle(summaries, f"Seasonally adjusted{_describe_basis(first)} falls within the horizon"),
        table=tables.tabulate_risks(summaries),
        footnote="Chances are of falls from the last observation.",
    )


def build_period_section(summaries: Sequence[ForecastSummary]) -> Section:
    """The finding is on the last series, which is the portfolio if there is one."""
    analysis, forecast = summaries[-1].analysis, summaries[-1].forecast
    units = describe_units(summaries[0].analysis, forecast.units)
    if analysis.is_portfolio and describe_units(analysis, forecast.units) != units:
        units += f". Portfolio: {format_span(forecast)[0]} = 100"
    statistic = "mean" if summaries[-1].figures.demand else "median"
    cells = [
        (summary, build_value_cell(summary.forecast, getattr(summary.forecast.table, statistic)[-1]))
        for summary in summaries
        if summary.analysis.series is analysis.series
    ]
    date = forecast.history.frequency.format_with_preposition(forecast.dates[-1])
    return Section(
        "Forecast",
        _build_finding(f"The {statistic} for {shorten_name(forecast.history.name, 50)} {date}", cells),
        _build_subtitle(summaries, units),
        table=tables.tabulate_periods(summaries),
        excerpt=tables.excerpt_periods(summaries),
        footnote=format_credit(analysis.dataset),
    )


def _build_finding(subject: str, cells: Sequence[tuple[ForecastSummary, Cell]]) -> str:
    """Give the lowest and the highest of `cells`, without and under the scenario."""
    phrases = []
    for is_conditional in (False, True):
        rows = [
            (cell, summary.forecast.history.name)
            for summary, cell in cells
            if bool(summary.forecast.scenario) == is_conditional
        ]
        rows.sort(key=lambda row: row[0].value)
        if len({cell.text for cell, _ in rows}) > 1:
            low, high = (f"{cell.text} ({shorten_name(name, 30)})" for cell, name in (rows[0], rows[-1]))
            phrases.append(f"between {low} and {high}")
        elif rows:
            phrases.append(rows[0][0].text)
    return f"{subject} is {'; under the scenario, '.join(phrases)}."


def _describe_basis(summary: ForecastSummary) -> str:
    return " real" * (summary.analysis.settings.prices == "real")


def _build_subtitle(summaries: Sequence[ForecastSummary], *phrases: str) -> str:
    return join_sentences(join_phrases(*phrases), summaries[-1].forecast.scenario_label)
