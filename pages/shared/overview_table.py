"""The table of every forecast. It is memoized, because picking another series does not change it."""

from dataclasses import replace

from markupsafe import Markup

from core.base.cache import memoize
from core.presentation.html import markup
from core.presentation.tables.forecast import tabulate_overview
from core.service.overview import Overview
from pages.shared.view import build_forecast_url, get_view


@memoize(8, key=lambda overview: (overview, replace(get_view().settings, series=None)))
def render_overview_table(overview: Overview) -> Markup:
    return markup.render_table(tabulate_overview(overview.entries, build_forecast_url), is_sortable=True)
