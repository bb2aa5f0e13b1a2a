"""The keys of the uploads that this browser made. They live in its local storage, not on the server."""

from contextlib import suppress
from functools import cache
from typing import Any

import streamlit as st

from core.base.errors import LogcastError
from core.datasets import uploads

_STATE_KEY = "own_upload_keys"
_MAX_KEYS = 1_000
# Keys are never pruned, because servers under other paths of the same origin share the storage.
_SCRIPT = """
export default function ({ data: sessionKeys, setStateValue }) {
  const prefix = "logcast-";
  for (const key of sessionKeys) localStorage[prefix + key] ??= Date.now();
  const storedKeys = Object.keys(localStorage)
    .filter((name) => name.startsWith(prefix + "upload-"))
    .sort((first, second) => localStorage[second] - localStorage[first])
    .map((name) => name.slice(prefix.length))
    .slice(0, MAX_KEYS);
  if (storedKeys.some((key) => !sessionKeys.includes(key))) setStateValue("stored_keys", storedKeys);
}
""".replace("MAX_KEYS", str(_MAX_KEYS))


def sync_upload_history() -> None:
    """Exchange keys with the browser. Every page calls this once, before `list_own_uploads`."""
    stored_keys = st.session_state.get("upload_history", {}).get("stored_keys") or []
    keys = [*st.session_state.get(_STATE_KEY, []), *map(str, stored_keys[:_MAX_KEYS])]
    st.session_state[_STATE_KEY] = keys = list(dict.fromkeys(keys))
    _register_component()(data=keys, key="upload_history", on_stored_keys_change=lambda: None)


def remember_upload(key: str) -> None:
    st.session_state.setdefault(_STATE_KEY, []).insert(0, key)


def list_own_uploads() -> list[uploads.Upload]:
    """Return the latest existing version of each of this browser's uploads, newest first."""
    own_uploads = []
    for key in st.session_state.get(_STATE_KEY, []):
        with suppress(LogcastError):  # deleted, corrupt or on another server
            own_uploads.append(uploads.load_upload(key))
    superseded_keys = {key for upload in own_uploads for key in upload.previous_versions.values()}
    return [upload for upload in own_uploads if upload.key not in superseded_keys]


@cache
def _register_component() -> Any:
    return st.components.v2.component("upload_history", js=_SCRIPT, isolate_styles=False)
