"""Forecast: the headline, the key figures, the fan chart, a summary and the tables."""

from contextlib import suppress

import streamlit as st
from markupsafe import Markup

from core.base.errors import LogcastError
from core.presentation.charts.forecast import build_fan_chart, build_history_chart
from core.presentation.html import markup
from core.presentation.tables import forecast as tables
from core.presentation.text import forecast as text
from core.presentation.text.record import describe_coverage
from core.service.backtests import get_cached_track_record
from core.service.figures import summarize_forecast
from core.service.forecasts import compute_forecast
from core.service.overview import SMALL_OVERVIEW_COST, compute_overview, estimate_overview_cost
from core.service.revision import compute_revision
from core.service.series_forecast import SeriesForecast
from pages.shared import widgets
from pages.shared.binding import bind_widget
from pages.shared.components import display_chart, display_errors, display_html
from pages.shared.future_values import display_future_values, render_regressor_offer
from pages.shared.job_progress import poll_job, wait_for_job
from pages.shared.outliers import drop_outlier_warnings, render_outliers
from pages.shared.view import build_url, get_analysis


def display_controls() -> None:
    with st.container(horizontal=True, gap="medium"):
        widgets.display_method_switch()
        widgets.display_units_switch(analysis)
        widgets.display_switch("history")


def display_history() -> None:
    display_controls()
    display_chart(build_history_chart(analysis), "history")


def render_warnings(forecast: SeriesForecast) -> Markup:
    link = markup.Link("See the model", build_url("model", analysis.settings))
    warnings = drop_outlier_warnings(forecast, forecast.model_warnings)
    return markup.render_notice(*warnings, link) if warnings else Markup()


def render_coverage() -> Markup:
    """Quote the track record only if it is already computed, because a backtest costs many forecasts."""
    record = get_cached_track_record(analysis)
    sentence = describe_coverage(analysis, record) if record else "How have such forecasts done in the past?"
    return markup.render_paragraph(
        sentence, markup.Link("See the track record", build_url("record", analysis.settings))
    )


def display_forecast(forecast: SeriesForecast) -> None:
    summary = summarize_forecast(analysis)
    top, chart = st.empty(), st.container()
    with chart:
        display_controls()
    rank = revision = None
    if analysis.settings.previous:
        revision = poll_job("Remaking the previous period's forecast", compute_revision, analysis)
    previous = revision.result.previous if revision and revision.result else None
    with chart:
        display_chart(build_fan_chart(analysis, forecast, previous), "fan")
        display_html(render_regressor_offer(analysis), render_outliers(forecast))
    if len(analysis.panel_series) > 1 and estimate_overview_cost(analysis) <= SMALL_OVERVIEW_COST:
        overview = poll_job("Ranking", compute_overview, analysis).result
        rank = overview.get_rank(analysis.series.key) if overview else None
    with top:
        display_html(
            markup.render_lead(text.build_headline(analysis, summary.figures)),
            render_warnings(forecast),
            markup.render_cards(text.build_cards(summary, rank)),
        )
    if analysis.settings.previous or not analysis.settings.scenario:  # a scenario has no previous forecast
        label = f"Compare with the previous {analysis.series.frequency.noun}'s forecast"
        st.toggle(label, **bind_widget("previous", analysis.settings.previous))
    change = revision and (
        text.describe_revision(forecast, revision.result) if revision.result else revision.error
    )
    paragraph, annual = (
        text.build_summary(summary),
        tables.tabulate_annual(tables.list_annual_figures(summary)),
    )
    risk = None if summary.figures.demand else tables.tabulate_risk(forecast, summary.risk)
    display_html(
        markup.render_paragraph(change or ""),
        markup.render_paragraph(text.describe_actuals(forecast)),
        render_coverage(),
        markup.render_heading("Summary"),
        markup.render_paragraph(paragraph),
        markup.render_copy_button("Copy summary", paragraph),
        markup.render_columns(
            markup.render_titled_table("Calendar years: median and 80% interval", annual),
            markup.render_titled_table("Risk of a fall", risk),
        ),
        markup.render_titled_table("Forecast table", tables.tabulate_forecast(forecast)),
    )


analysis = get_analysis()
with display_errors():  # the table below can still supply missing future values
    display_forecast(
        wait_for_job("Fitting the models", compute_forecast, analysis, display_meanwhile=display_history)
    )
if analysis.settings.regressors:
    with suppress(LogcastError):  # an unknown regressor is reported above
        display_future_values(analysis)
