"""The view. The URL is its only state: every run reads it, and only a user's change writes it."""

from dataclasses import dataclass, field, replace
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st

from core.base.errors import LogcastError
from core.base.series import Dataset, Series
from core.datasets import catalog
from core.service.analysis import Analysis
from core.service.settings import PARAMETERS, Settings, format_query_parameters, parse_query_parameters
from core.service.units import validate_units


@dataclass(frozen=True)
class View:
    page: str  # the URL path; empty for Forecast
    settings: Settings
    ignored: list[str]  # a message for each query parameter that is invalid
    warnings: list[str]
    dataset: Dataset | None = None
    analysis: Analysis | None = None
    error: LogcastError | None = None  # why `analysis` is None
    widget_keys: set[str] = field(default_factory=set)  # of the widgets bound so far in this run


def read_settings() -> tuple[Settings, list[str]]:
    """Return the URL's settings, and a message for each value that is ignored. Repeated lists are joined."""
    query, messages = {}, []
    for name in st.query_params:
        values = st.query_params.get_all(name)
        is_list = name in PARAMETERS and PARAMETERS[name].default == ()
        query[name] = ",".join(filter(None, values)) if is_list else values[-1]
        if name in PARAMETERS and not is_list and len(set(values)) > 1:
            messages.append(f"The link has several values for {PARAMETERS[name].label}. The last is used.")
    settings, ignored = parse_query_parameters(query)
    return settings, messages + ignored


def read_view(page: str) -> View:
    settings, ignored = read_settings()
    view = View(page, settings, ignored, [])
    try:
        dataset = catalog.open_dataset(settings.data, settings.vintage)
        view = replace(view, dataset=dataset)
        view = replace(view, analysis=(analysis := Analysis.from_settings(dataset, settings)))
        view.warnings.extend(analysis.get_warnings())
        history = analysis.training_series if settings.units != "level" else analysis.series
        try:
            validate_units(settings.units, history)
        except LogcastError as error:
            view.warnings.append(f"{error} It is shown in levels.")
            view = replace(view, analysis=analysis.with_settings(units="level"))
    except LogcastError as error:
        view = replace(view, error=error)
    st.session_state["view"] = view
    return view


def get_view() -> View:
    view: View = st.session_state["view"]
    return view


def get_analysis() -> Analysis:
    """Return the analysis on view, or raise the error that prevented it."""
    view = get_view()
    if view.error:
        raise view.error
    assert view.analysis
    return view.analysis


def build_url(page: str, settings: Settings, **changes: Any) -> str:
    """Return a relative URL, which works under any path prefix. `page` is empty for Forecast."""
    return f"./{page}?{format_query(replace(settings, **changes))}".rstrip("?")


def build_view_url(**changes: Any) -> str:
    """Return the URL of the current page with `changes` to its settings."""
    view = get_view()
    return build_url(view.page, view.settings, **changes)


def build_forecast_url(series: Series) -> str:
    return build_url("", get_view().settings, series=series.key)


def navigate_to(url: str) -> NoReturn:
    """Have the browser open `url`, so that Back undoes it in one step."""
    st.session_state["redirect_url"] = url
    st.rerun()


def format_query(settings: Settings) -> str:
    return urlencode(format_query_parameters(settings), safe=",:")
