"""The list of detected outliers, each with a link that keeps it."""

from collections.abc import Sequence

from markupsafe import Markup

from core.models.preprocessing.outliers import describe_outliers
from core.presentation.html import markup
from core.presentation.text.forecast import describe_outlier
from core.service.series_forecast import SeriesForecast
from pages.shared.view import build_view_url, get_view

MAX_EXPANDED_COUNT = 4


def drop_outlier_warnings(forecast: SeriesForecast, warnings: Sequence[str]) -> list[str]:
    """Return the `warnings` that `render_outliers` does not repeat."""
    repeated = describe_outliers(forecast.history, forecast.details.outliers)
    return [warning for warning in warnings if warning not in repeated]


def render_outliers(forecast: SeriesForecast) -> Markup:
    frequency, outliers, rows = forecast.history.frequency, forecast.details.outliers[::-1], []
    for outlier in outliers:
        period = frequency.format_code(outlier.first_date), frequency.format_code(outlier.last_date)
        link = markup.Link("Keep it", build_view_url(keep=(*get_view().settings.keep, period)))
        rows.append(markup.render_paragraph(f"{describe_outlier(outlier, frequency)}.", link))
    if len(rows) > MAX_EXPANDED_COUNT:
        keep_all = markup.render_paragraph(markup.Link("Keep them all", build_view_url(outliers="none")))
        return markup.render_details(f"{len(rows):,} outliers were adjusted before fitting", keep_all, *rows)
    return Markup().join(
        [markup.render_heading("Outliers adjusted before fitting", 3), *rows] if rows else []
    )
