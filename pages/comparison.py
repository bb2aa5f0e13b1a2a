"""Comparison: all methods ranked by their backtest, ARIMA's simulation check, and other ARIMA models."""

from functools import partial
from itertools import cycle

import streamlit as st

from core.presentation.charts import marks
from core.presentation.charts.comparison import MedianLine, build_medians_chart, build_simulation_chart
from core.presentation.html import markup
from core.presentation.tables import comparison as tables
from core.presentation.text import comparison as text
from core.presentation.text.context import METHOD_LABELS
from core.presentation.text.record import NO_RECORD, describe_scope, recommend_method
from core.service import comparison
from core.service.backtests import compute_track_record, get_panel_analysis, rank_methods
from core.service.fitting import fit_arima
from core.service.jobs import submit_job
from pages.shared import widgets
from pages.shared.binding import bind_widget
from pages.shared.components import display_chart, display_html
from pages.shared.job_progress import poll_job, wait_for_job
from pages.shared.methods import poll_methods
from pages.shared.view import build_url, get_analysis, get_view


def display_methods() -> None:
    headline = st.empty()
    with st.container(horizontal=True, gap="medium"):
        widgets.display_units_switch(analysis)
        widgets.display_switch("history")
    rows, _ = poll_methods("Forecasting with", comparison.compute_method_row, analysis)
    rows = {analysis.method: own_row} | rows
    with headline:
        changes = {method: row.change for method, row in rows.items()}
        display_html(
            markup.render_lead(text.build_comparison_headline(analysis, changes)),
            widgets.render_adjustment_notice(),
        )
    lines = [
        MedianLine(
            METHOD_LABELS[method],
            row.forecast.details.description,
            row.forecast.table.median,
            marks.get_method_style(method),
        )
        for method, row in rows.items()
    ]
    display_chart(build_medians_chart(analysis, own_row.forecast, lines, "every method"), "methods")

    records, is_complete = poll_methods("Backtesting", compute_track_record, get_panel_analysis(analysis))
    ranks = rank_methods(list(records.values())) if records else []
    verdict = ""
    if is_complete:
        verdict = (
            f"{recommend_method(ranks)} The past scores are for {describe_scope(analysis, ranks[0].record)}."
            if ranks
            else NO_RECORD
        )
    build_page_url = partial(build_url, settings=get_view().settings)
    display_html(
        markup.render_table(
            tables.tabulate_methods(rows, ranks, lambda name: build_page_url("", method=name))
        ),
        markup.render_paragraph(verdict, markup.Link("See the track record", build_page_url("record"))),
    )


def display_simulation_check() -> None:
    check = wait_for_job("Simulating ARIMA", comparison.check_simulation, analysis)
    model = fit_arima(analysis)
    display_html(
        markup.render_heading("ARIMA: analytic against simulated"),
        markup.render_paragraph(
            text.describe_simulation(analysis, check),
            text.describe_mean_correction(analysis, check, model.data.transform),
        ),
    )
    display_chart(build_simulation_chart(analysis, check, model.description), "simulation")
    display_html(
        markup.render_details(
            "The figures", markup.render_table(tables.tabulate_simulation(analysis, check))
        ),
        markup.render_heading("Other ARIMA models"),
    )


def display_alternatives() -> None:
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        widgets.display_setting("rival", "Such as 2,1,1", width=220)
        st.toggle("Ask pmdarima (several seconds)", **bind_widget("pmdarima", analysis.settings.pmdarima))
    rows, errors = wait_for_job("Fitting other ARIMA models", comparison.compare_arima_models, analysis)
    if analysis.settings.pmdarima:
        status = poll_job("pmdarima is searching", comparison.compare_pmdarima, analysis)
        rows, errors = [*rows, *filter(None, [status.result])], [*errors, *filter(None, [status.error])]
    display_html(
        *map(markup.render_notice, errors),
        markup.render_table(tables.tabulate_alternatives(own_row.forecast, rows)),
        markup.render_paragraph(text.AICC_NOTE, is_muted=True),
    )
    if rows and (analysis.settings.rival or analysis.settings.pmdarima):
        lines = [
            MedianLine(row.name, row.description, row.median, style)
            for row, style in zip(rows, cycle(marks.LINE_STYLES))
        ]
        display_chart(
            build_medians_chart(analysis, own_row.forecast, lines, "other ARIMA models"), "alternatives"
        )


analysis = get_analysis().without_adjustments()
if not analysis.is_portfolio:
    submit_job(fit_arima, analysis)  # the slowest fit on a long series, so it runs beside the others
own_row = wait_for_job("Fitting the models", comparison.compute_method_row, analysis)
display_methods()
if not analysis.is_portfolio:  # it is the sum of its holdings' forecasts, and has no ARIMA of its own
    display_simulation_check()
    display_alternatives()
