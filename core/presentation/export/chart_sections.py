"""The sections of a report that lead with a chart."""

from collections.abc import Iterator, Sequence

from ...base.series import Series
from ...service.analysis import Analysis
from ...service.figures import ForecastSummary
from ...service.overview import SMALL_OVERVIEW_COST, build_overview, compute_overview, estimate_overview_cost
from ..charts.forecast import build_fan_chart
from ..charts.overview import build_side_by_side_chart
from ..charts.scenario import build_scenario_chart, build_trough_bars
from ..tables.scenario import tabulate_troughs
from ..text import forecast as forecast_text
from ..text import scenario as scenario_text
from ..text.context import build_footnote, describe_subject, format_credit, shorten_name
from .document import Section
from .table_sections import build_change_finding

_MAX_BAR_COUNT = 60


def build_side_by_side_sections(summaries: Sequence[ForecastSummary]) -> Iterator[Section]:
    changes = [(summary, summary.figures.final_change) for summary in summaries if not summary.figures.demand]
    if len(changes) < 2:
        return
    analysis, all_series = changes[0][0].analysis, [summary.analysis.series for summary, _ in changes]
    overview = build_overview(analysis, all_series)
    chart = build_side_by_side_chart(analysis, overview, overview.select_entries(all_series))
    horizon = analysis.series.frequency.format_count(analysis.horizon)
    yield Section(
        "Side by side",
        build_change_finding(changes),
        f"{chart.table['basis'][0]} Each line ends with {horizon} of median forecast.",
        [
            forecast_text.build_change_card(shorten_name(summary.analysis.series.name, 30), change)
            for summary, change in changes
        ],
        chart,
        footnote=format_credit(analysis.dataset),
    )


def build_fan_section(summary: ForecastSummary, unconditional: ForecastSummary) -> Section:
    analysis, forecast = summary.analysis, summary.forecast
    if forecast.scenario:
        chart = build_scenario_chart(analysis, forecast, unconditional.forecast)
        cards = scenario_text.build_scenario_cards(summary, unconditional)
    else:
        is_ranked = _can_rank(analysis) and estimate_overview_cost(analysis) <= SMALL_OVERVIEW_COST
        rank = compute_overview(analysis).get_rank(analysis.series.key) if is_ranked else None
        chart, cards = build_fan_chart(analysis, forecast), forecast_text.build_cards(summary, rank)
    return Section(
        describe_subject(analysis) + " under the scenario" * bool(forecast.scenario),
        scenario_text.build_scenario_headline(summary),
        chart.subtitle,
        cards,
        chart,
        comment=scenario_text.describe_national_path(summary) or forecast_text.describe_actuals(forecast),
        footnote=build_footnote(analysis, *() if forecast.scenario else forecast.notes),
    )


def build_ranking_sections(analysis: Analysis, all_series: Sequence[Series]) -> Iterator[Section]:
    if analysis.settings.scenario and _can_rank(analysis):
        overview = compute_overview(analysis)
        table = tabulate_troughs(overview)
        chart = build_trough_bars(analysis, overview, {series.key for series in all_series})
        yield Section(
            "Troughs",
            scenario_text.build_ranking_headline(analysis, overview),
            chart.subtitle,
            chart=chart if len(table.rows) <= _MAX_BAR_COUNT else None,
            table=table,
            excerpt=table._replace(rows=table.rows[:10]),
            footnote=chart.footnote,
        )


def _can_rank(analysis: Analysis) -> bool:
    """Only a publisher's data is ranked: a report must not disclose the other series of a user's file."""
    return bool(analysis.dataset.national_data) and len(analysis.panel_series) > 1
