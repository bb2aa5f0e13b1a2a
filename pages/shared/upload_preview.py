"""The preview of a file before it is stored: how it was read, its import options and its captions."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import streamlit as st

from core.base.errors import LogcastError
from core.datasets.uploads import MAX_CAPTION_LENGTH, Captions, Upload, save_upload
from core.io.reader import AmbiguousInputError, Preview, ReadOptions, ReadResult, TableSpec, preview, read
from core.presentation.html import markup
from core.presentation.html.previews import render_file_cells, render_read_result
from core.service.settings import Settings
from pages.shared.components import display_html
from pages.shared.upload_history import remember_upload
from pages.shared.view import build_url, navigate_to

_CACHE_KEY = "upload_preview"
_CAPTION_FIELDS = {
    "subject": ("What the values are", "Optional, such as home sales"),
    "units": ("Their units", "Optional, such as Thousands a month"),
    "source": ("Source", "Optional; else the file's name"),
}


@dataclass(frozen=True)
class Draft:
    file_id: str  # the uploader's id, or the key of `previous` if this is its own file
    name: str
    content: bytes
    previous: Upload | None  # the version that supplies the options and captions


def display_preview(draft: Draft, submit_label: str) -> None:
    previous = draft.previous
    prefix = f"{draft.file_id}-{previous and previous.key}-"
    # The options outlive their widgets, which change with the columns and ambiguities found.
    values = st.session_state.setdefault(prefix, asdict(previous.options if previous else ReadOptions()))
    options = ReadOptions(**values)
    outcome, cells = _read_draft(draft, options)
    result = outcome if isinstance(outcome, ReadResult) else None

    with st.container():  # one element for any outcome, so that the form below keeps its index
        _display_outcome(outcome, values, prefix)
    is_failure = not isinstance(outcome, ReadResult | AmbiguousInputError)
    with st.expander("File contents and import options", expanded=is_failure):
        display_html(render_file_cells(cells.rows))
        _display_options(values, prefix, result, cells)
    # A form submits text that was typed but not confirmed. It stays through errors, so that the text does.
    with st.form(f"{prefix}captions", border=False, enter_to_submit=False):
        captions = _display_captions(previous.captions if previous else Captions(), prefix)
        if st.form_submit_button(submit_label, type="primary", disabled=result is None):
            previous_key = previous.key if previous else ""
            key = save_upload(draft.name, draft.content, options, captions, previous_key, result)
            remember_upload(key)
            clear_preview()
            navigate_to(build_url("", Settings(data=key)))


def clear_preview() -> None:
    st.session_state.pop(_CACHE_KEY, None)


def _read_draft(draft: Draft, options: ReadOptions) -> tuple[ReadResult | LogcastError, Preview]:
    """Only the latest outcome is cached, because a file can be large."""
    if st.session_state.get(_CACHE_KEY, [None])[0] != (draft.file_id, options):
        stored, specs = draft.previous, []
        if stored and (stored.key, stored.options) == (draft.file_id, options):
            specs = [TableSpec.from_dict(spec) for spec in stored.specs]
        outcome: ReadResult | LogcastError
        with st.spinner("Reading the file…"):
            try:
                outcome = read(draft.content, options, specs)
                cells = Preview(outcome.sheets, outcome.rows)
            except LogcastError as error:
                outcome, cells = error.with_traceback(None), _read_cells(draft.content, options.sheet)
        st.session_state[_CACHE_KEY] = (draft.file_id, options), outcome, cells
    _, outcome, cells = st.session_state[_CACHE_KEY]
    return outcome, cells


def _read_cells(content: bytes, sheet: str | None) -> Preview:
    try:
        return preview(content, sheet)
    except LogcastError:  # the sheet of the previous version may be absent
        return _read_cells(content, None) if sheet else Preview((), ())


def _display_outcome(outcome: ReadResult | LogcastError, values: dict[str, Any], prefix: str) -> None:
    if isinstance(outcome, ReadResult):
        display_html(render_read_result(outcome))
        return
    display_html(markup.render_notice(str(outcome), is_error=not isinstance(outcome, AmbiguousInputError)))
    if isinstance(outcome, AmbiguousInputError):
        alternatives = {description: changes for changes, description in outcome.alternatives}
        st.session_state[key := f"{prefix}alternative"] = None
        st.selectbox(
            "How should it be read?",
            list(alternatives),
            None,
            key=key,
            on_change=lambda: values.update(alternatives.get(st.session_state[key], {})),
        )


def _display_captions(defaults: Captions, prefix: str) -> Captions:
    display_html(markup.render_heading("What the charts should say", 3))
    texts = {
        name: column.text_input(
            label, getattr(defaults, name), MAX_CAPTION_LENGTH, prefix + name, placeholder=hint
        )
        for column, (name, (label, hint)) in zip(st.columns(3), _CAPTION_FIELDS.items(), strict=True)
    }
    return Captions(**texts)


def _display_options(values: dict[str, Any], prefix: str, result: ReadResult | None, cells: Preview) -> None:
    column_count = len(cells.rows[0]) if cells.rows else 0
    column_names = result.columns if result else [f"column {index + 1}" for index in range(column_count)]
    options = [
        field for field in fields(ReadOptions) if field.name != "sheet" or cells.sheets or values["sheet"]
    ]
    with st.container(horizontal=True):
        for option in options:
            name, label = option.name, option.metadata["label"]
            inferred = getattr(result.options, name) if result else None
            inferred = ", ".join(inferred) if isinstance(inferred, tuple) else inferred
            arguments: dict[str, Any] = _bind_option(values, name, prefix + name) | {
                "help": option.metadata["help"],
                "placeholder": "Automatic" if inferred in (None, "") else f"Found: {inferred}",
                "width": 300,
            }
            if name == "header_row":
                st.number_input(label, 0, 10_000, None, **arguments)
            elif name.endswith("columns"):
                st.multiselect(
                    label, list(dict.fromkeys([*column_names, *(values[name] or ())])), **arguments
                )
            else:
                choices = dict.fromkeys([*option.metadata.get("choices", cells.sheets), values[name]])
                st.selectbox(label, list(filter(None, choices)), None, **arguments)


def _bind_option(values: dict[str, Any], name: str, key: str) -> dict[str, Any]:
    """Return the arguments of a widget that shows `values[name]` and writes changes back to it."""

    def store_value() -> None:
        value = st.session_state[key]
        values[name] = (tuple(value) or None) if isinstance(value, list) else value

    st.session_state[key] = list(values[name] or ()) if name.endswith("columns") else values[name]
    return {"key": key, "on_change": store_value}
