"""Regressors' future values: the offer to use them, and a table whose edits the `future` setting keeps."""

import streamlit as st
from markupsafe import Markup

from core.base.series import Series
from core.datasets import catalog
from core.presentation.html import markup
from core.presentation.text.context import join_words, shorten_name
from core.service.analysis import Analysis
from core.service.regressors import list_regressor_candidates
from core.service.settings import format_setting
from pages.shared.binding import write_setting
from pages.shared.components import display_html
from pages.shared.view import build_view_url, format_query

MAX_OFFERED_COUNT = 5  # more columns that end later are a panel with one short series


def list_own_columns(analysis: Analysis) -> dict[str, Series]:
    """Return the columns of a user's file that can be regressors."""
    is_own_column = not catalog.has_publisher(analysis.dataset.key) and not analysis.is_portfolio
    return list_regressor_candidates(analysis.dataset, analysis.series) if is_own_column else {}


def render_regressor_offer(analysis: Analysis) -> Markup:
    end = analysis.series.dates[-1]
    names = tuple(name for name, column in list_own_columns(analysis).items() if column.dates[-1] > end)
    if analysis.settings.regressors or not 0 < len(names) <= MAX_OFFERED_COUNT:
        return Markup()
    return markup.render_paragraph(
        f"The file has future values of {join_words([shorten_name(name, 30) for name in names])}.",
        markup.Link("Use them as regressors", build_view_url(series=analysis.series.key, regressors=names)),
    )


def display_future_values(analysis: Analysis) -> None:
    import pandas as pd

    history, regressors = analysis.training_series, analysis.regressors
    dates = history.get_future_dates(analysis.horizon)
    key = f"future-{format_query(analysis.settings)}"  # a new view discards the widget's own record of edits

    def write_edits() -> None:
        edits = {(name, period): value for name, period, value in analysis.settings.future}
        for row, values in st.session_state[key]["edited_rows"].items():
            edits |= {
                (name, history.frequency.format_code(dates[int(row)])): value
                for name, value in values.items()
            }
        future = [(*cell, value) for cell, value in edits.items() if value is not None]
        write_setting("future", format_setting("future", future))

    display_html(
        markup.render_heading("Future values of the regressors"),
        markup.render_paragraph(
            "They come from the file. Edit or paste cells to try others; the link keeps your edits.",
            is_muted=True,
        ),
    )
    frame = pd.DataFrame(
        {name: regressor.get_values_at(dates) for name, regressor in regressors.items()},
        index=list(map(history.frequency.format_label, dates)),
    )
    st.data_editor(frame, width="content", disabled=["_index"], key=key, on_change=write_edits)
