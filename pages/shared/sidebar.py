"""The data set, series and horizon. All other settings are in collapsed sections."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.base.limits import MAX_HORIZON
from core.base.series import Dataset, Series
from core.datasets import catalog, uploads
from core.models.registry import MODELS
from core.presentation.html import markup
from core.presentation.text.context import build_option_labels, has_own_measures, is_state_panel
from core.presentation.text.settings import get_value_label
from core.service.analysis import Analysis
from core.service.prices import can_deflate
from core.service.regressors import is_regressor
from core.service.settings import DEFAULT_HORIZON, Settings
from pages.shared.binding import bind_widget
from pages.shared.components import display_html
from pages.shared.future_values import list_own_columns
from pages.shared.upload_history import list_own_uploads
from pages.shared.view import View, build_url
from pages.shared.widgets import display_setting, get_series_labels

EXAMPLES = (
    markup.Link(
        "California as of 2019 Q3", build_url("", Settings(series="CA", asof="2019Q3", method="arima"))
    ),
    markup.Link(
        "Chicago's daily crimes: stationary?",
        build_url("stationarity", Settings(data="chicago-example", transform="none")),
    ),
)


def display_sidebar(view: View) -> None:
    st.html('<div class="lc-brand">Logcast</div>')
    titles = _get_dataset_titles(view)
    st.selectbox(
        "Data set", list(titles), format_func=titles.__getitem__, **bind_widget("data", view.settings.data)
    )
    if view.dataset:
        _display_series_selector(view.dataset, view.analysis)
    if analysis := view.analysis:
        _display_horizon(analysis)
        sections = {
            "Period and release": _display_period_settings,
            "Model": _display_model_settings,
            "Prices and risk" if can_deflate(analysis.dataset) else "Risk": _display_risk_settings,
        }
        for title, display_section in sections.items():
            # Collapsed controls are not sent, because each would add to the time of every redraw.
            if (section := st.expander(title, key=f"section-{title}", on_change="rerun")).open:
                with section:
                    display_section(analysis)
    display_html(
        markup.render_paragraph(markup.Link("Use your own file", build_url("data", view.settings))),
        markup.render_heading("Worked examples", 3),
        *map(markup.render_paragraph, EXAMPLES),
    )


def _get_dataset_titles(view: View) -> dict[str, str]:
    data, titles = view.settings.data, {entry.key: entry.title for entry in catalog.list_datasets()}
    titles |= {upload.key: f"Upload: {upload.name}" for upload in list_own_uploads()}
    title = view.dataset.title if view.dataset else data
    titles.setdefault(data, f"Upload: {title}" if uploads.is_upload_key(data) else title)
    return build_option_labels(titles)


def _display_series_selector(dataset: Dataset, analysis: Analysis | None) -> None:
    series = analysis.series if analysis else None
    is_states = bool(analysis and is_state_panel(analysis))
    labels = get_series_labels(analysis or Analysis(dataset, dataset.series[0], Settings()))
    st.selectbox(
        "State" if is_states else "Series",
        list(labels),
        format_func=labels.__getitem__,
        **bind_widget("series", series and series.key),
    )
    if has_own_measures(dataset):
        _display_measure_selector(dataset, series)


def _display_measure_selector(dataset: Dataset, series: Series | None) -> None:
    labels = build_option_labels(
        {measure: get_value_label("measure", measure) for measure in dataset.measures}
    )
    st.selectbox(
        "Measure",
        dataset.measures,
        format_func=labels.__getitem__,
        **bind_widget("measure", series and series.measure),
    )


def _display_horizon(analysis: Analysis) -> None:
    # With regressors, the default horizon is where their future values end.
    value = analysis.settings.horizon or (None if analysis.settings.regressors else DEFAULT_HORIZON)
    label = f"Horizon, in {analysis.series.frequency.noun}s"
    options: dict[str, Any] = (
        {"value": None, "placeholder": "As far as the regressors"} if analysis.settings.regressors else {}
    )
    st.number_input(
        label, 1, MAX_HORIZON, **options, **bind_widget("horizon", value, "-optional" * bool(options))
    )


def _display_period_settings(analysis: Analysis) -> None:
    dataset, series = analysis.dataset, analysis.series
    first, last = map(series.frequency.format_label, series.dates[[0, -1]])
    display_setting("asof", last)
    display_setting("start", first)
    display_setting("exclude", "None")
    if len(dataset.measures) > 1 and not has_own_measures(dataset):
        _display_measure_selector(dataset, series)
    if dataset.release:
        releases = catalog.list_releases(analysis.settings.data) or [dataset.release]
        st.selectbox("Release", releases, **bind_widget("vintage", dataset.release))


def _display_model_settings(analysis: Analysis) -> None:
    dataset, frequency, settings = analysis.dataset, analysis.series.frequency, analysis.settings
    display_setting("method", f"Default ({MODELS[replace(settings, method=None).effective_method].label})")
    if candidates := list_own_columns(analysis):
        selected = [name for name, series in candidates.items() if is_regressor(series, settings.regressors)]
        labels = build_option_labels({name: name for name in candidates})
        st.multiselect(
            "Regressors",
            list(labels),
            format_func=labels.__getitem__,
            placeholder="Other columns",
            select_all=False,
            **bind_widget("regressors", selected),
        )
    display_setting("transform")
    display_setting("outliers")
    display_setting("bounds", "Automatic")
    if frequency.is_daily or frequency.weeks == 1:
        display_setting("holidays", dataset.default_holidays or "Country code, such as US")
    if MODELS[analysis.method].uses_indicators and dataset.is_us:
        display_setting("indicators")
    display_setting("period", str(frequency.period))
    if MODELS[analysis.method].uses_arima:
        display_setting("order", "Automatic")
        display_setting("constant", options=("true", "false"))
        if not settings.order:
            display_setting("search")


def _display_risk_settings(analysis: Analysis) -> None:
    if can_deflate(analysis.dataset):
        display_setting("prices")
    if analysis.settings.prices == "real":
        display_setting("inflation", "The last ten years' rate")
    if analysis.dataset.is_index:
        display_setting("purchase_price", "To value a home, such as $400,000")
    if analysis.settings.purchase_price:
        display_setting("purchase_date", "The last period")
    for name in ("threshold", "paths", "seed", "shocks"):
        display_setting(name)
