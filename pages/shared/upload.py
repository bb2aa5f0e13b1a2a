"""The upload box, the list of this browser's uploads, and the actions on a stored upload."""

from contextlib import suppress

import streamlit as st

from core.base.errors import LogcastError
from core.datasets import uploads
from core.presentation.html import markup
from core.presentation.tables import Cell, TextTable
from core.presentation.text.context import shorten_name
from core.presentation.text.data import UPLOAD_HELP, VERSION_HELP, describe_upload, format_upload_time
from core.service.cache import delete_cached_results
from core.service.settings import Settings
from pages.shared.components import display_html
from pages.shared.upload_history import list_own_uploads
from pages.shared.upload_preview import Draft, clear_preview, display_preview
from pages.shared.view import build_url


def display_upload_box(data: str) -> Draft | None:
    """Return the dropped file, if any. If `data` is an upload, the file can become its next version."""
    file = st.file_uploader("Your own file", key="file")
    current = _find_upload(data)
    choices = ["A separate upload", "A new version of the upload on view"]
    is_new_version = (
        current and st.radio("Add the file as", choices, horizontal=True, help=VERSION_HELP) == choices[1]
    )
    if file:
        return Draft(file.file_id, file.name, file.getvalue(), current if is_new_version else None)
    display_html(markup.render_paragraph(UPLOAD_HELP, is_muted=True))
    return None


def display_own_uploads() -> None:
    rows = [
        (
            Cell(shorten_name(upload.name, 50), url=build_url("", Settings(data=upload.key))),
            Cell("Update or delete", url=build_url("data", Settings(data=upload.key))),
            format_upload_time(upload),
            str(1 + len(upload.list_existing_versions())),
        )
        for upload in list_own_uploads()
    ]
    table = TextTable(["Uploads from this browser", "", "Uploaded", "Versions"], rows, (0, 1, 2))
    display_html(markup.render_table(table) if rows else "")


def display_upload_actions(data: str) -> None:
    """Offer to review or delete `data`, if it is an upload."""
    is_reviewing, upload = False, _find_upload(data)
    if uploads.upload_exists(data):
        with st.container(horizontal=True, vertical_alignment="center"):
            is_reviewing = st.toggle("Show how this file was read", disabled=upload is None)
            with st.popover("Delete this upload…"):
                _confirm_deletion(data, upload)
    if upload and is_reviewing:
        draft = Draft(data, upload.name, uploads.load_upload_content(upload), upload)
        display_preview(draft, "Save as a new version")
    else:
        clear_preview()


def _confirm_deletion(key: str, upload: uploads.Upload | None) -> None:
    keys, earlier_keys = [key], list(upload.list_existing_versions().values()) if upload else []
    if earlier_keys and st.checkbox("Include the earlier versions", value=True):
        keys += earlier_keys
    display_html(
        markup.render_paragraph("This deletes from the server, for everyone:"),
        markup.render_bullets(
            describe_upload(item) if item else "A corrupt upload" for item in map(_find_upload, keys)
        ),
        markup.render_paragraph("Stored forecasts go too, and links stop working. This cannot be undone."),
    )
    if st.button("Delete permanently", type="primary"):
        for deleted_key in keys:
            uploads.delete_upload(deleted_key)
            delete_cached_results(deleted_key)
        st.rerun()


def _find_upload(data: str) -> uploads.Upload | None:
    with suppress(LogcastError):  # not an upload, deleted or corrupt
        return uploads.load_upload(data)
    return None
