"""The frame around every page: navigation, sharing, notices and the sidebar."""

from contextlib import suppress
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from core.base.errors import LogcastError
from core.datasets import catalog
from core.presentation.html import markup
from core.presentation.text.context import format_credit, is_state_panel
from core.service.settings import Settings
from pages.shared.changed_settings import list_recovery_links, render_changed_settings
from pages.shared.components import display_errors, display_html, mount_script
from pages.shared.dataset_download import display_download_button
from pages.shared.job_progress import JobPendingError
from pages.shared.report_menu import display_report_menu
from pages.shared.sidebar import display_sidebar
from pages.shared.upload_history import sync_upload_history
from pages.shared.view import View, build_url, build_view_url, format_query, read_view

PAGE_TITLES = {
    "": "Forecast",
    "all": "All states",
    "scenarios": "Scenarios",
    "data": "Data",
    "stationarity": "Stationarity",
    "model": "Model",
    "comparison": "Comparison",
    "record": "Track record",
}
# Plain links, because each of Streamlit's own would add to the time of every redraw. The browser completes
# the copied link, because behind a proxy the server does not know its public URL.
_HEADER_TEMPLATE = (
    '<nav class="lc-menu">{% for path, link in links.items() %}'
    "{% if path == page %}<strong>{{ link }}</strong>{% else %}{{ link }}{% endif %}{% endfor %}</nav>"
    '<button class="lc-button" data-copy-link="{{ pinned_query }}">Copy link</button>'
    '<span data-query="{{ query }}" data-run="{{ run_count }}" data-redirect="{{ redirect_url }}"></span>'
)


def run_page() -> None:
    pages = [
        st.Page(f"{path or 'forecast'}.py", title=f"{title} · Logcast", default=not path)
        for path, title in PAGE_TITLES.items()
    ]
    page = st.navigation(pages, position="hidden")
    header = st.container(key="header", horizontal=True, vertical_alignment="center")
    with header:
        mount_script()
        sync_upload_history()
    view, redirect_url = read_view(page.url_path), st.session_state.pop("redirect_url", "")
    display_html(_render_notices(view))
    try:
        with suppress(JobPendingError), display_errors():
            needs_download = isinstance(
                view.error, catalog.DatasetNotDownloadedError
            ) and catalog.can_download(view.settings.data)
            if needs_download:
                display_html(markup.render_lead(str(view.error)))
                display_download_button(view.settings.data)
            if not needs_download or view.page == "data":  # where other data can still be uploaded
                page.run()
    finally:  # after the page, because the browser draws a chart sooner if nothing precedes it
        pinned = view.settings
        with suppress(LogcastError):  # the page displays it
            pinned = view.analysis.pin_settings() if view.analysis else pinned
        with header:
            display_html(_render_header(view, pinned, redirect_url))
            display_report_menu(view, pinned)
            display_html(render_changed_settings(view))
        with st.sidebar:
            display_sidebar(view)
    if view.dataset and not st.session_state.get("file"):  # the preview of a dropped file has no source
        overdue = not view.settings.vintage and catalog.get_overdue_warning(view.settings.data)
        display_html(
            markup.render_paragraph(
                format_credit(view.dataset), overdue or "", view.dataset.terms, is_muted=True
            )
        )


def _render_header(view: View, pinned: Settings, redirect_url: str) -> Markup:
    """Return the menu, Copy link, and the marker from which `page.js` reads the state of the run."""
    titles = PAGE_TITLES | (
        {"all": "All series"} if view.analysis and not is_state_panel(view.analysis) else {}
    )
    st.session_state["run_count"] = st.session_state.get("run_count", 0) + 1
    return markup.render_template(
        _HEADER_TEMPLATE,
        links={path: markup.Link(title, build_url(path, view.settings)) for path, title in titles.items()},
        page=view.page,
        pinned_query=format_query(pinned),
        query=urlencode(st.query_params.to_dict()),
        run_count=st.session_state["run_count"],
        redirect_url=redirect_url,
    )


def _render_notices(view: View) -> Markup:
    notices = [markup.render_notice(text, markup.Link("Dismiss", build_view_url())) for text in view.ignored]
    notices += [markup.render_notice(text, *list_recovery_links()) for text in view.warnings]
    if view.dataset and view.settings.vintage:
        for newest in catalog.list_releases(view.settings.data)[:1]:
            if view.dataset.release not in ("", newest):
                link = markup.Link(f"Show release {newest}", build_view_url(vintage=None))
                notices.append(
                    markup.render_notice(f"This link is pinned to release {view.dataset.release}.", link)
                )
    return Markup().join(notices)
