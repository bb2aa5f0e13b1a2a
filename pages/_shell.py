"""The entry point of every script run."""

from contextlib import nullcontext
from pathlib import Path

import streamlit as st

from core.base.jit import is_cache_cold
from core.service.warm_up import COMPILING_MESSAGE, warm_up

st.set_page_config(
    page_title="Logcast", page_icon=Path(__file__).parent / "shared" / "icon.svg", layout="wide"
)

with st.spinner(COMPILING_MESSAGE, show_time=True) if is_cache_cold() else nullcontext():
    warm_up("pages.shared.layout")

from pages.shared.layout import run_page  # noqa: E402  (the first import must hold the lock of `warm_up`)

run_page()
