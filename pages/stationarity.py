"""Stationarity: the recommendation, the grid of variograms and correlograms, and the unit root tests."""

from core.presentation.charts.diagnostics import build_stationarity_chart
from core.presentation.html import markup
from core.presentation.tables.model import tabulate_unit_root_tests
from core.presentation.text.context import describe_subject
from core.presentation.text.model import relate_to_correlograms
from core.service.diagnostics import diagnose_stationarity
from core.service.fitting import fit_arima
from pages.shared import widgets
from pages.shared.components import display_chart, display_html
from pages.shared.job_progress import poll_job, wait_for_job
from pages.shared.view import build_url, get_analysis, get_view

READING_GUIDE = (
    "A stationary series keeps returning to one level. ARIMA differences a series until it does.",
    "The variogram compares changes over k periods with changes over one. It levels off for a stationary"
    " series and keeps climbing for one with a unit root.",
    "The ACF is the correlation with the value k periods earlier; the PACF is what is left of it once the"
    " lags between are allowed for. An ACF that cuts off suggests MA terms, and a PACF that does, AR terms.",
    "An ACF near −0.5 at lag 1, with little after it, can be the sign of one difference too many.",
    "KPSS rejects stationarity above 0.463; ADF rejects a unit root below p = 0.05."
    " Both allow a level but no trend.",
)

analysis = get_analysis().without_adjustments()
report = wait_for_job("Testing the series and its differences", diagnose_stationarity, analysis)
recommendation = report.recommendation
headline = recommendation.headline[0].lower() + recommendation.headline[1:]
display_html(
    markup.render_lead(f"{describe_subject(analysis)}, on {report.data.transform.label}: {headline}"),
    markup.render_bullets(recommendation.reasons),
    markup.render_notice("The evidence disagrees.", *recommendation.conflicts)
    if recommendation.conflicts
    else "",
)
model = None if analysis.is_portfolio else poll_job("Fitting ARIMA", fit_arima, analysis).result
model_link = markup.Link("See the model", build_url("model", get_view().settings))
display_html(markup.render_paragraph(relate_to_correlograms(model), model_link) if model else "")
display_chart(build_stationarity_chart(analysis, report), "grid")
widgets.display_setting("lags", str(len(report.steps[0].correlations.lags)), width=200)
display_html(
    markup.render_titled_table("Tests", tabulate_unit_root_tests(report.steps)),
    markup.render_heading("How to read this"),
    markup.render_bullets(READING_GUIDE),
)
