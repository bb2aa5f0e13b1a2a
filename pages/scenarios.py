"""Scenarios: the series under a national path, every series' trough, and the portfolio."""

import streamlit as st

from core.presentation.charts.forecast import build_fan_chart
from core.presentation.charts.scenario import build_scenario_chart
from core.presentation.html import markup
from core.presentation.tables.scenario import tabulate_holdings, tabulate_scenarios
from core.presentation.text import scenario as text
from core.presentation.text.context import shorten_name
from core.service.analysis import Analysis
from core.service.figures import summarize_forecast
from core.service.forecasts import compute_forecast
from core.service.overview import compute_overview
from core.service.portfolio import PORTFOLIO_KEY
from core.service.scenario import SCENARIO_LABELS, SCENARIO_REQUIREMENT, has_national_factor
from core.service.settings import Settings, format_setting
from pages.shared import widgets
from pages.shared.binding import bind_widget, get_setting_text
from pages.shared.components import display_chart, display_errors, display_html
from pages.shared.job_progress import wait_for_job
from pages.shared.trough_ranking import render_trough_ranking
from pages.shared.view import build_url, build_view_url, get_analysis

PROGRESS_LABEL = "Fitting the models"


def display_scenario_controls(analysis: Analysis) -> None:
    selected = format_setting("scenario", analysis.settings.scenario)
    labels = {"": "None"} | SCENARIO_LABELS
    with st.container(horizontal=True, gap="medium"):
        st.selectbox(
            "Scenario",
            list(dict.fromkeys([*labels, selected])),
            format_func=lambda name: labels.get(name, "Your own path"),
            width=240,
            **bind_widget("scenario", selected, "-page"),
        )
        typed = get_setting_text("scenario")
        st.text_input(
            "Or your own US path, % each year",
            placeholder="-5, -10, 0",
            width=240,
            **bind_widget("scenario", "" if typed in labels else typed, "-own"),
        )
        widgets.display_switch("prices")
        if selected:
            widgets.display_units_switch(analysis)


def display_scenario_choices(analysis: Analysis) -> None:
    summaries = {
        name: wait_for_job(PROGRESS_LABEL, summarize_forecast, analysis.with_settings(scenario=name))
        for name in (None, *SCENARIO_LABELS)
    }
    display_html(markup.render_lead(text.describe_choices(list(summaries.values()))))
    display_scenario_controls(analysis)
    table = tabulate_scenarios(list(summaries.values()))
    display_html(
        markup.render_table(table, [build_view_url(scenario=name) for name in summaries]),
        markup.render_paragraph(text.TROUGH_DEFINITION, is_muted=True),
    )


def display_scenario(analysis: Analysis) -> None:
    cases = analysis, analysis.with_settings(scenario=None)
    forecast, baseline = (wait_for_job(PROGRESS_LABEL, compute_forecast, case) for case in cases)
    top = st.empty()  # filled after the chart, which needs no paths, so that the browser draws meanwhile
    display_scenario_controls(analysis)
    display_chart(build_scenario_chart(analysis, forecast, baseline), "scenario")
    conditional, unconditional = map(summarize_forecast, cases)
    with top:
        display_html(
            markup.render_lead(text.build_scenario_headline(conditional)),
            *map(markup.render_notice, forecast.model_warnings),
            markup.render_cards(text.build_scenario_cards(conditional, unconditional)),
        )
    display_html(markup.render_paragraph(text.describe_national_path(conditional)))
    if len(analysis.panel_series) > 1:
        overview = wait_for_job("Forecasting every series", compute_overview, analysis)
        for fragment in render_trough_ranking(analysis, overview):
            display_html(fragment)


def display_portfolio(analysis: Analysis) -> None:
    display_html(markup.render_heading("Portfolio"))
    example = "{}:60, {}:40".format(*(shorten_name(series.key, 30) for series in analysis.panel_series[:2]))
    st.text_area(
        "Weights: type them, or paste names and amounts from a spreadsheet",
        placeholder=example,
        height=68,
        width=500,
        **bind_widget("weights", get_setting_text("weights"), "-page"),
    )
    if not analysis.settings.weights:
        return
    holdings = analysis.holdings
    portfolio = wait_for_job(PROGRESS_LABEL, summarize_forecast, analysis.with_series(holdings.series))
    parts = [summarize_forecast(analysis.with_series(part)) for part in holdings.parts]
    urls = [build_view_url(series=series.key) for series in (*holdings.parts, holdings.series)]
    link = markup.Link("Open its forecast", build_url("", analysis.settings, series=PORTFOLIO_KEY))
    display_html(
        markup.render_paragraph(text.build_scenario_headline(portfolio), link),
        markup.render_table(tabulate_holdings(portfolio, parts), urls),
    )
    if not analysis.settings.scenario:
        display_chart(build_fan_chart(portfolio.analysis, portfolio.forecast), "portfolio")
    elif not analysis.is_portfolio:
        unconditional = summarize_forecast(portfolio.analysis.with_settings(scenario=None)).forecast
        display_chart(
            build_scenario_chart(portfolio.analysis, portfolio.forecast, unconditional), "portfolio"
        )


analysis = get_analysis()
if has_national_factor(analysis.dataset):
    with display_errors():
        (display_scenario if analysis.settings.scenario else display_scenario_choices)(analysis)
else:
    link = markup.Link("Stress-test the FHFA states", build_url("scenarios", Settings()))
    display_html(
        markup.render_lead("This data has no scenarios."), markup.render_paragraph(SCENARIO_REQUIREMENT, link)
    )
if len(analysis.panel_series) > 1:
    with display_errors():
        display_portfolio(analysis)
