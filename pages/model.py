"""Model: how the forecast on view is made, and then the automatic ARIMA in full."""

import streamlit as st

from core.arima.order import Order
from core.models.registry import MODELS
from core.presentation.charts.diagnostics import build_residual_chart
from core.presentation.charts.explanation import build_component_chart, build_contribution_chart
from core.presentation.html import markup
from core.presentation.tables import model as tables
from core.presentation.text import model as text
from core.presentation.text.context import describe_subject, shorten_name
from core.presentation.text.forecast import describe_method
from core.presentation.text.r_script import format_r_script
from core.service.diagnostics import check_residuals
from core.service.explanation import compute_arima_growth, explain_forecast, list_candidates
from core.service.fitting import fit_arima
from core.service.forecasts import compute_forecast
from core.service.series_forecast import SeriesForecast
from pages.shared import widgets
from pages.shared.components import display_chart, display_errors, display_html
from pages.shared.job_progress import poll_job, wait_for_job
from pages.shared.outliers import drop_outlier_warnings, render_outliers
from pages.shared.view import build_url, build_view_url, get_analysis, get_view


def build_adoption_url(order: Order) -> str:
    """Set `constant` only where the order alone would give another model."""
    constant = None if order.constant == (order.d + order.D == 0) else bool(order.constant)
    return build_view_url(order=order[: 6 if order.is_seasonal else 3], constant=constant)


def display_explanation(forecast: SeriesForecast) -> None:
    explanation = explain_forecast(forecast)
    display_html(
        markup.render_lead(f"{describe_subject(analysis)}: {describe_method(forecast)}"),
        markup.render_paragraph(forecast.details.explanation),
        widgets.render_adjustment_notice(),
        *map(markup.render_notice, drop_outlier_warnings(forecast, forecast.warnings)),
    )
    widgets.display_method_switch()
    contributions = text.describe_contributions(forecast, explanation)
    display_html(
        markup.render_titled_table("Members and weights", tables.tabulate_members(forecast)),
        markup.render_titled_table("Regressors", tables.tabulate_regressors(explanation)),
        render_outliers(forecast),
        contributions
        and markup.render_heading("Contributions")
        + markup.render_paragraph(contributions, text.CONTRIBUTIONS_NOTE),
    )
    with st.container():
        if explanation.contributions:
            display_chart(build_contribution_chart(analysis, forecast, explanation), "contributions")
        if explanation.components:
            display_chart(build_component_chart(analysis, forecast, explanation), "components")


def display_holdings() -> None:
    links = [
        markup.Link(shorten_name(part.name), build_view_url(series=part.key))
        for part in analysis.holdings.parts
    ]
    display_html(
        markup.render_paragraph("Each holding has a model of its own:"), markup.render_bullets(links)
    )


def display_arima() -> None:
    growth = wait_for_job("Fitting ARIMA", compute_arima_growth, analysis)
    model, is_on_view = fit_arima(analysis), MODELS[analysis.method].has_arima_median
    link = markup.Link("Show its forecast", build_url("", get_view().settings, method="arima"))
    display_html(
        markup.render_heading(model.description if is_on_view else f"ARIMA on its own: {model.description}"),
        markup.render_paragraph(text.describe_arima(analysis, model, growth), "" if is_on_view else link),
        markup.render_cards(text.build_fit_cards(model)),
        markup.render_columns(
            markup.render_titled_table("Coefficients", tables.tabulate_coefficients(model), 3),
            markup.render_heading("Why these differences", 3)
            + markup.render_bullets(text.explain_differences(model))
            + markup.render_paragraph(
                markup.Link("See the variogram, ACF and PACF", build_url("stationarity", get_view().settings))
            ),
        ),
    )
    if not model.fit.is_deterministic:
        display_chart(build_residual_chart(analysis, model, check_residuals(analysis)), "residuals")
        # These two are slow on a long series, so they are computed only when expanded.
        if (section := st.expander("The same model in R", key="r-script", on_change="rerun")).open:
            with section:
                script = format_r_script(model)
                display_html(markup.render_code(script), markup.render_copy_button("Copy R code", script))
    if (
        model.selection.evaluated
        and (section := st.expander("The models tried", key="candidates", on_change="rerun")).open
    ):
        with section:
            if candidates := poll_job("Refitting the models", list_candidates, analysis).result:
                display_html(
                    markup.render_table(tables.tabulate_candidates(model, candidates, build_adoption_url))
                )


analysis = get_analysis().without_adjustments().with_settings(units="level")
with display_errors():  # the controls below can still correct an invalid order
    display_explanation(wait_for_job("Fitting the models", compute_forecast, analysis))
    (display_holdings if analysis.is_portfolio else display_arima)()
with st.container(horizontal=True, gap="medium"):
    widgets.display_setting("order", "Automatic, or such as 2,1,1", suffix="-page", width=260)
    if not analysis.settings.order:
        widgets.display_setting("search", suffix="-page", width=180)
