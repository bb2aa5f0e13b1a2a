"""Displaying rendered HTML, with the styles and scripts that it needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup

from core.base.errors import LogcastError
from core.presentation.charts.chart import Chart
from core.presentation.html import PLOTLY_JS_URL, markup, read_asset, read_chart_scripts
from pages.shared.changed_settings import list_recovery_links


def display_html(*fragments: str) -> None:
    """Display results of `markup.render_*` as one element; any other string is escaped.

    An empty element is still sent, so that later elements keep their index and are not redrawn.
    """
    if html := Markup().join(fragments):
        st.html(html)
    else:
        st.empty()


def display_chart(chart: Chart, key: str) -> None:
    """Display `chart` as an element of its own, so that a change beside it does not redraw it."""
    display_html(markup.render_chart(chart, key))


@contextmanager
def display_errors(*links: markup.Link) -> Iterator[None]:
    """Display a LogcastError as a notice, by default with recovery links, and continue after the block."""
    try:
        yield
    except LogcastError as error:
        display_html(markup.render_notice(str(error), *(links or list_recovery_links()), is_error=True))


def mount_script() -> None:
    _register_component()(data=PLOTLY_JS_URL, key="script")


@cache
def _register_component() -> Any:
    script, style = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.js", "page.css"))
    return st.components.v2.component(
        "logcast", js=read_chart_scripts() + script, css=read_asset("style.css") + style, isolate_styles=False
    )
