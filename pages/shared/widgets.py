"""Controls derived from the declarations of the settings."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import streamlit as st
from markupsafe import Markup

from core.base.cache import memoize
from core.models.registry import MODELS
from core.presentation.html import markup
from core.presentation.text.context import build_option_labels, is_state_panel
from core.presentation.text.settings import get_value_label
from core.service.analysis import Analysis
from core.service.settings import PARAMETERS, format_setting
from pages.shared.binding import bind_widget, get_setting_text
from pages.shared.view import build_url, get_view


def display_setting(
    name: str,
    placeholder: str = "",
    options: Sequence[str] = (),
    suffix: str = "",
    width: int | Literal["stretch"] = "stretch",
) -> None:
    """Display a dropdown if the setting has choices or `options`, and else a text field.

    `placeholder` describes the default. `suffix` distinguishes two widgets of one setting.
    """
    parameter = PARAMETERS[name]
    default = format_setting(name, parameter.default)
    if options := options or parameter.type.choices:
        st.selectbox(
            parameter.label,
            list(options) if default else ["", *options],
            format_func=lambda text: get_value_label(name, text) or placeholder or "Automatic",
            width=width,
            **bind_widget(name, format_setting(name, get_view().settings.get_value(name)), suffix),
        )
    else:
        st.text_input(
            parameter.label,
            placeholder=placeholder or default,
            help=f"{parameter.description}. Enter {parameter.type.expected}.",
            width=width,
            **bind_widget(name, get_setting_text(name), suffix),
        )


def display_switch(
    name: str, label: str = "", options: Sequence[str] = (), tooltip: str | None = None
) -> None:
    settings = get_view().settings
    value = settings.effective_method if name == "method" else settings.get_value(name)
    st.segmented_control(
        label or PARAMETERS[name].label,
        list(dict.fromkeys([*(options or PARAMETERS[name].type.choices), value])),
        format_func=partial(get_value_label, name),
        required=True,
        wrap=True,
        help=tooltip,
        **bind_widget(name, value, "-switch"),
    )


def display_method_switch(is_featured_only: bool = True) -> None:
    entries = {method: entry for method, entry in MODELS.items() if entry.is_featured or not is_featured_only}
    tooltip = "  \n".join(f"**{entry.label}**: {entry.summary}." for entry in entries.values())
    display_switch("method", options=list(entries), tooltip=tooltip)


def display_units_switch(analysis: Analysis) -> None:
    if analysis.training_series.is_positive:
        display_switch("units", "Show")


@memoize(16, key=lambda analysis: (analysis.dataset, analysis.series.measure, analysis.portfolio is None))
def get_series_labels(analysis: Analysis) -> dict[str, str]:
    """Return a dropdown's labels by series key, with the portfolio first and states sorted by name."""
    all_series = analysis.dataset.select_measure(analysis.series.measure)
    ordered = sorted(all_series, key=lambda series: series.name) if is_state_panel(analysis) else all_series
    return build_option_labels(
        {series.key: series.name for series in [analysis.portfolio, *ordered] if series}
    )


def render_adjustment_notice() -> Markup:
    """Tell the user of a page about the model that the scenario and the price basis do not apply to it."""
    settings = get_view().settings
    if not (settings.scenario or settings.prices == "real" or settings.purchase_price):
        return Markup()
    text = "This page is about the model's own forecast: the nominal series, with no scenario."
    return markup.render_notice(text, markup.Link("See the adjusted forecast", build_url("", settings)))
