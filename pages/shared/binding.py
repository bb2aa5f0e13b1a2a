"""Widgets that show the URL's settings, and write a user's changes back to it."""

from collections import Counter
from dataclasses import replace
from typing import Any

import streamlit as st

from core.service.portfolio import PORTFOLIO_KEY
from core.service.settings import PARAMETERS, Settings, format_query_parameters, format_setting
from pages.shared.view import get_view, read_settings

# These have no meaning without the setting that is their key, so they are reset with it.
_DEPENDENT_SETTINGS = {
    "order": ("constant",),
    "regressors": ("future",),
    "prices": ("inflation",),
    "purchase_price": ("purchase_date",),
}


def bind_widget(name: str, value: object, suffix: str = "") -> dict[str, Any]:
    """Return a widget's arguments, which make it show `value` and write setting `name` to the URL.

    `suffix` distinguishes two widgets of one setting.
    """
    base_key, versions = f"setting-{name}{suffix}", st.session_state.setdefault("widget_versions", Counter())
    get_view().widget_keys.add(base_key)
    # A value that the widget did not submit gets a new widget. Otherwise a rerun request that crosses the
    # update would report the old value, which Streamlit takes for a change by the user.
    versions[base_key] += st.session_state.get(f"{base_key}-{versions[base_key]}", value) != value
    key = f"{base_key}-{versions[base_key]}"
    # On every run, because a run's messages are dropped if another starts before the browser has them.
    st.session_state[key] = value

    def write_change() -> None:
        if (entered := st.session_state[key]) != value:
            write_setting(
                name, (entered if isinstance(entered, str) else format_setting(name, entered)).strip()
            )

    return {"key": key, "on_change": write_change}


def is_widget_bound(name: str, suffix: str = "") -> bool:
    return f"setting-{name}{suffix}" in get_view().widget_keys


def get_setting_text(name: str) -> str:
    """Return a setting as text: empty if it is the default, and as typed if it is invalid."""
    return format_query_parameters(get_view().settings).get(name) or st.query_params.get(name, "")


def reset_settings(settings: Settings, *names: str) -> Settings:
    dependents = [dependent for name in names for dependent in _DEPENDENT_SETTINGS.get(name, ())]
    if "weights" in names and settings.series == PORTFOLIO_KEY:
        dependents.append("series")
    return settings.with_values({name: PARAMETERS[name].default for name in (*names, *dependents)})


def write_setting(name: str, text: str) -> None:
    """Write the user's change of a setting to the URL. Call it from a widget's callback."""
    settings = get_view().settings
    # After Back, a browser can still report a widget's earlier value, which is not a change by the user.
    if read_settings()[0] != settings:
        return
    default = (
        replace(settings, method=None).effective_method if name == "method" else PARAMETERS[name].default
    )
    is_default = text in ("", format_setting(name, default))
    if name == "data":  # no other setting means the same in another data set
        settings = Settings()
    elif is_default or (name == "order" and settings.order):
        settings = reset_settings(settings, name)
    st.query_params.from_dict(format_query_parameters(settings) | ({} if is_default else {name: text}))
