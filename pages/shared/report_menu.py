"""The Download report menu. A report is built only when its button is clicked."""

from functools import partial

import streamlit as st

from core.presentation import export
from core.presentation.html import markup
from core.presentation.text.context import join_words, shorten_name
from core.service.settings import Settings
from pages.shared.components import display_html
from pages.shared.view import View, format_query


def display_report_menu(view: View, pinned: Settings) -> None:
    """`pinned` holds the settings of the link that the report cites."""
    with st.popover("Download report", disabled=view.analysis is None, key="report"):
        if not (analysis := view.analysis):
            return
        if view.page != "all":  # the only page that shows the compared series
            analysis, pinned = analysis.with_settings(compare=()), pinned.with_values({"compare": ()})
        names = [shorten_name(series.name, 30) for series in export.select_report_series(analysis)[0]]
        display_html(markup.render_paragraph(f"Covers {join_words(names)}.", is_muted=True))
        link = f"{st.context.url or ''}?{format_query(pinned)}"
        for extension, report_format in export.REPORT_FORMATS.items():
            st.download_button(
                report_format.label,
                partial(export.render_report, analysis, extension, link),
                export.get_report_file_name(analysis, extension),
                report_format.mime_type,
                on_click="ignore",
                width="stretch",
                key=f"report-{extension}",
            )
