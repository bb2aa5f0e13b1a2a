"""The dashboard's application and its background warm-up: `streamlit run app.py`."""

import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from core.presentation.html import PLOTLY_JS_PATH, PLOTLY_JS_URL
from core.service.jobs import STOPPING


def run_background_tasks() -> None:
    from core.service.warm_up import warm_up

    warm_up("pages.shared.layout")
    from core.datasets.catalog import watch_for_releases
    from pages.shared.methods import precompute_default_view

    if os.environ.get("LOGCAST_PRECOMPUTE") != "0":
        threading.Thread(target=precompute_default_view, daemon=True).start()
    watch_for_releases(STOPPING)


@asynccontextmanager
async def manage_lifespan(app: object) -> AsyncIterator[None]:
    # In a thread, so that the engine loads while the browser loads the page.
    threading.Thread(target=run_background_tasks, daemon=True).start()
    yield
    STOPPING.set()


async def serve_plotly_js(request: Request) -> FileResponse:
    # Compressing 5 MB for each new user would block the event loop.
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(PLOTLY_JS_PATH, headers=headers, media_type="text/javascript; charset=utf-8")


def show_internal_error(error: Exception) -> bool:
    st.error("An internal error stopped this page. The server's log has the details.")
    return True


app = st.App(
    "pages/_shell.py",
    lifespan=manage_lifespan,
    on_script_error=show_internal_error,
    routes=[Route(f"/{{prefix:path}}{PLOTLY_JS_URL}", serve_plotly_js)],
)
