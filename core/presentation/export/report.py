"""Which series a report covers, and the order of its sections."""

from dataclasses import replace
from datetime import date

from ...base.errors import LogcastError
from ...base.limits import MAX_COMPARED
from ...base.series import Series
from ...datasets import uploads
from ...service.analysis import Analysis
from ...service.figures import summarize_forecast
from ..text import context
from . import chart_sections, model_sections, table_sections
from .assumptions import list_assumptions, list_warnings
from .document import Report


def select_report_series(analysis: Analysis) -> tuple[list[Series], list[str]]:
    """Return the series compared, else that on view and the holdings, then the portfolio; and errors."""
    selected, errors = analysis.find_compared_series()
    if not analysis.settings.weights:
        return selected or [analysis.series], errors
    try:
        holdings = analysis.holdings
    except LogcastError as error:
        return selected or [analysis.series], [*errors, str(error)]
    is_chosen = bool(analysis.settings.series) and not analysis.is_portfolio
    covered = dict.fromkeys([*[analysis.series] * is_chosen, *holdings.parts])
    selected = selected or (list(covered) if len(covered) <= MAX_COMPARED else [analysis.series])
    return list(dict.fromkeys([*selected, holdings.series])), errors


def build_report(analysis: Analysis, link: str = "") -> Report:
    """A series that cannot be forecast is named among the warnings, unless none can."""
    all_series, errors = select_report_series(analysis)
    cases = []  # for each series: the unconditional forecast, then any conditional one
    variants = dict.fromkeys([analysis.with_settings(scenario=None), analysis])
    for series in all_series:
        try:
            cases.append([summarize_forecast(replace(variant, series=series)) for variant in variants])
        except LogcastError as error:
            errors.append(error.format_for_series(series.name))
    if not cases:
        raise LogcastError(errors[-1])
    summaries, shown = [summary for pair in cases for summary in pair], [pair[-1] for pair in cases]
    analysis, forecast = shown[0].analysis, shown[0].forecast
    names = [
        "the portfolio"
        if summary.analysis.is_portfolio
        else context.shorten_name(summary.analysis.series.name, 40)
        for summary in shown
    ]
    title = f"{context.describe_panel_subject(analysis.dataset)}: {context.join_words(names)}"
    origin, end = context.format_span(forecast)
    warnings = list(dict.fromkeys([*errors, *list_warnings(shown)]))
    return Report(
        title if len(cases) > 1 else context.describe_subject(analysis),
        f"{context.METHOD_LABELS[forecast.method]} forecast from {origin} to {end}"
        f"{', in real prices' * (analysis.settings.prices == 'real')}. Made with Logcast on {date.today()}.",
        forecast.scenario_label,
        [
            *table_sections.build_summary_sections(summaries),
            *chart_sections.build_side_by_side_sections([pair[0] for pair in cases]),
            *(chart_sections.build_fan_section(summary, pair[0]) for pair in cases for summary in pair),
            *chart_sections.build_ranking_sections(analysis, all_series),
            *table_sections.build_holdings_sections(shown[-1]),
            *table_sections.build_annual_sections(summaries),
            *table_sections.build_risk_sections(summaries),
            table_sections.build_period_section(summaries),
            *model_sections.build_record_sections(analysis),
        ],
        list(model_sections.build_appendix([summary.analysis for summary in shown])),
        list(list_assumptions(shown, warnings)),
        warnings,
        # An upload's key opens the whole file, not only what the report shows.
        "" if uploads.is_upload_key(analysis.dataset.key) else link,
    )
