"""Track record: past forecasts against what happened, for the whole data set and for this series."""

import streamlit as st

from core.presentation.charts.record import build_past_forecasts_chart, build_scores_chart
from core.presentation.html import markup
from core.presentation.tables.comparison import tabulate_scores
from core.presentation.text import record as text
from core.presentation.text.context import shorten_name
from core.service.backtests import (
    TrackRecord,
    compute_track_record,
    get_panel_analysis,
    list_past_forecasts,
    rank_methods,
)
from pages.shared import widgets
from pages.shared.changed_settings import list_recovery_links
from pages.shared.components import display_chart, display_html
from pages.shared.job_progress import poll_job, wait_for_job
from pages.shared.methods import poll_methods
from pages.shared.view import build_view_url, get_analysis


def display_controls(first_origin: str = "") -> None:
    with st.container(horizontal=True, gap="medium"):
        widgets.display_method_switch(is_featured_only=False)
        widgets.display_setting("from", first_origin, width=160)


def summarize_series(record: TrackRecord | None) -> str:
    summary = text.summarize_scores(record) if record else text.NO_RECORD
    return f"{shorten_name(analysis.series.name)} alone: {summary}"


def display_past_forecasts(key: str) -> None:
    display_chart(build_past_forecasts_chart(analysis, list_past_forecasts(analysis)), key)


def display_series_first() -> None:
    """Lead with the series' own record, which is ready long before the panel's."""
    record = None
    if len(analysis.panel_series) > 1 and not analysis.is_portfolio:
        label = f"Backtesting {shorten_name(analysis.series.name)}"
        record = poll_job(label, compute_track_record, analysis, True).result
    if record:
        display_html(markup.render_lead(summarize_series(record)), widgets.render_adjustment_notice())
    display_controls()
    if record:  # a key of its own, because this chart stays on screen until the whole record replaces it
        display_past_forecasts("first-past-forecasts")


def display_series_record() -> None:
    record = None if analysis.is_portfolio else compute_track_record(analysis, is_series_only=True)
    with st.container():
        if record:
            display_past_forecasts("past-forecasts")
        if len(analysis.panel_series) > 1:
            display_html(markup.render_paragraph(summarize_series(record)))


def display_record(record: TrackRecord) -> None:
    display_html(
        markup.render_lead(text.describe_coverage(analysis, record)),
        widgets.render_adjustment_notice(),
        markup.render_paragraph(text.describe_errors(record)),
        markup.render_bullets(text.list_caveats(analysis, record)),
    )
    display_controls(analysis.series.frequency.format_label(record.origins.min()))
    display_series_record()
    records, is_complete = poll_methods("Backtesting", compute_track_record, panel_analysis)
    records = records or {record.method: record}
    ranks = rank_methods(list(records.values()))
    display_html(
        markup.render_heading("Which method to prefer"),
        markup.render_paragraph(text.recommend_method(ranks) * is_complete),
        markup.render_table(tabulate_scores(ranks)),
        markup.render_paragraph(text.METRICS_NOTE, is_muted=True),
    )
    display_chart(build_scores_chart(analysis, list(records.values())), "by-horizon")
    display_chart(build_scores_chart(analysis, list(records.values()), is_by_year=True), "by-year")


analysis = get_analysis().without_adjustments()
panel_analysis = get_panel_analysis(analysis)
if record := wait_for_job(
    "Backtesting", compute_track_record, panel_analysis, display_meanwhile=display_series_first
):
    display_record(record)
else:
    earlier = [markup.Link("Use the default first origin", build_view_url(from_=None))] * bool(
        analysis.settings.from_
    )
    display_html(
        markup.render_lead(text.NO_RECORD), markup.render_paragraph(*(earlier or list_recovery_links()))
    )
    display_controls()
