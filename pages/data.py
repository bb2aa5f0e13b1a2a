"""Data: the upload box, the history on view and its source, and FRED."""

import streamlit as st

from core.datasets import catalog
from core.datasets.sources import find_source
from core.datasets.sources.fred import FRED_TERMS
from core.datasets.storage import is_offline
from core.presentation.charts.forecast import build_history_chart
from core.presentation.html import markup
from core.presentation.text.context import shorten_name
from core.presentation.text.data import build_headline, list_dataset_notes
from core.service.analysis import Analysis
from core.service.settings import Settings
from pages.shared.components import display_chart, display_errors, display_html
from pages.shared.dataset_download import display_download_button, start_download
from pages.shared.upload import display_own_uploads, display_upload_actions, display_upload_box
from pages.shared.upload_preview import display_preview
from pages.shared.view import build_url, get_analysis, get_view, navigate_to
from pages.shared.widgets import display_units_switch


def display_history(analysis: Analysis) -> None:
    display_html(markup.render_lead(build_headline(analysis)))
    display_units_switch(analysis)
    display_chart(build_history_chart(analysis), "history")


def display_source(analysis: Analysis) -> None:
    data = analysis.settings.data
    heading = markup.render_heading(f"About {shorten_name(analysis.dataset.title)}")
    display_html(heading, markup.render_bullets(list_dataset_notes(analysis)))
    if catalog.can_download(data):
        display_download_button(data)
    elif source := find_source(data):
        hint = (
            f"This server is offline, so it cannot check for a newer release. {source.manual_download_hint}"
        )
        display_html(markup.render_paragraph(hint, is_muted=True))


def display_fred_form() -> None:
    display_html(markup.render_heading("A series from FRED"))
    with (
        st.form("fred", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        series_id = (
            st.text_input("FRED series id", placeholder="Such as MORTGAGE30US", width=240).strip().upper()
        )
        if st.form_submit_button("Open" if is_offline() else "Download and open") and series_id:
            if catalog.can_download(series_id) and not catalog.list_releases(series_id):
                start_download(series_id)
            navigate_to(build_url("data", Settings(data=series_id)))
    display_html(markup.render_paragraph(FRED_TERMS, is_muted=True))


view = get_view()
if draft := display_upload_box(view.settings.data):
    display_html(markup.render_lead(f"Check how {shorten_name(draft.name)} was read"))
    display_preview(draft, "Add this version" if draft.previous else "Use this data")
else:
    display_own_uploads()
    with display_errors():
        display_upload_actions(view.settings.data)
    # The layout has already offered the download of a data set that is not stored.
    if is_offline() or not isinstance(view.error, catalog.DatasetNotDownloadedError):
        with display_errors():
            display_history(get_analysis())
    if view.analysis:
        display_source(view.analysis)
    display_fred_form()
