"""All states: the tile map, a few series side by side, and the table of every forecast."""

import streamlit as st

from core.base.errors import LogcastError
from core.base.limits import MAX_COMPARED
from core.io.csv import format_csv
from core.presentation.charts.chart import build_file_name, build_table
from core.presentation.charts.overview import build_side_by_side_chart, build_tile_map
from core.presentation.html import markup
from core.presentation.text.context import describe_units, get_panel_noun, is_state_panel, join_sentences
from core.presentation.text.overview import build_overview_headline
from core.service.overview import compute_overview
from pages.shared import widgets
from pages.shared.binding import bind_widget
from pages.shared.components import display_chart, display_html
from pages.shared.job_progress import wait_for_job
from pages.shared.overview_table import render_overview_table
from pages.shared.view import build_forecast_url, get_analysis

MAX_LISTED_ERRORS = 50

analysis = get_analysis()
overview = wait_for_job("Forecasting every series", compute_overview, analysis)
if not overview.entries:
    raise LogcastError(overview.errors[0])
compared, errors = analysis.find_compared_series()

display_html(
    markup.render_lead(build_overview_headline(analysis, overview)), *map(markup.render_notice, errors)
)
with st.container(horizontal=True, gap="medium"):
    widgets.display_method_switch()
    widgets.display_switch("history")
if is_state_panel(analysis) and overview.entries[0].figures.final_change.is_percent:
    display_chart(build_tile_map(analysis, overview, build_forecast_url), "map")

labels = widgets.get_series_labels(analysis)
st.multiselect(
    f"Compare up to {MAX_COMPARED} {get_panel_noun(analysis)}. This page's report covers them all.",
    list(labels),
    format_func=labels.__getitem__,
    max_selections=MAX_COMPARED,
    placeholder=f"Choose {get_panel_noun(analysis)}",
    select_all=False,
    **bind_widget("compare", [series.key for series in compared]),
)
if entries := overview.select_entries(compared or [analysis.series]):
    display_chart(build_side_by_side_chart(analysis, overview, entries), "side-by-side")
display_html(markup.render_heading("Every forecast"), render_overview_table(overview))


def format_all_forecasts() -> bytes:
    table, units = overview.to_table(), analysis.settings.units
    basis = join_sentences(overview.scenario_label, describe_units(analysis, units))
    return format_csv(build_table(**table, method=overview.method, units=units, basis=basis))


file_name = build_file_name(
    analysis.dataset.title,
    f"all forecasts {overview.method} {analysis.settings.units}",
    "hypothetical" * bool(overview.scenario_label),
)
st.download_button(
    "Download all forecasts",
    format_all_forecasts,
    f"{file_name}.csv",
    "text/csv",
    on_click="ignore",
    key="all-forecasts",
)
if overview.errors:
    display_html(
        markup.render_heading(f"Not forecast: {len(overview.errors):,}", 3),
        markup.render_bullets(overview.errors[:MAX_LISTED_ERRORS]),
    )
