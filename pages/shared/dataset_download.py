"""The button that downloads a publisher's data set in the background, and the download's progress."""

from concurrent.futures import Future

import streamlit as st

from core.base.errors import LogcastError
from core.datasets import catalog
from core.presentation.html import markup


def display_download_button(data: str) -> None:
    """Offer to download `data`, and rerun the page when the download ends.

    A first download starts by itself, unless the publisher's terms require a request.
    """
    key, terms, releases = f"download-{data}", catalog.get_download_terms(data), catalog.list_releases(data)
    if key not in st.session_state and not terms and not releases:
        start_download(data)
    future = st.session_state.get(key)
    if future and not future.done():
        _display_progress(future)
        return
    if future and (error := future.exception()):
        if not isinstance(error, LogcastError):
            raise error
        st.html(markup.render_notice(str(error), is_error=True))
    elif future:
        st.html(
            markup.render_paragraph(f"The publisher's current release is {future.result()}, which is stored.")
        )
    label = "Check for a newer release" if releases else "Download"
    st.button(
        label,
        key=f"{key}-button",
        type="secondary" if releases else "primary",
        on_click=start_download,
        args=(data,),
    )
    if terms:
        st.html(markup.render_paragraph(terms, is_muted=True))


def start_download(data: str) -> None:
    try:
        future = catalog.submit_download(data)
    except LogcastError as error:
        future = Future()
        future.set_exception(error)
    st.session_state[f"download-{data}"] = future


@st.fragment(run_every=0.5)
def _display_progress(future: Future[str]) -> None:
    if future.done():
        st.rerun()
    st.status("Downloading. This can take minutes, and continues if you leave the page.")
