"""The baseline for page timings: a dropdown, and the same figures drawn from memory."""

import json
import os
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def load_figures(page: str) -> dict[str, list[Any]]:
    saved = json.loads(Path(os.environ["BARE_FIGURES"], f"{page}.json").read_bytes())
    return {
        name: [go.Figure(figure, skip_invalid=True) for figure in figures] for name, figures in saved.items()
    }


figures_by_name = load_figures(st.query_params["page"])
for index, figure in enumerate(figures_by_name[st.sidebar.selectbox("Series", list(figures_by_name))]):
    st.plotly_chart(figure, theme=None, key=f"figure-{index}")
