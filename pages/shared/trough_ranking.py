"""The map and table of every series' trough. Picking another series changes neither, so they are cached."""

from dataclasses import replace

from markupsafe import Markup

from core.base.cache import memoize
from core.base.series import Series
from core.presentation.charts.scenario import build_trough_map
from core.presentation.html import markup
from core.presentation.tables.scenario import tabulate_troughs
from core.presentation.text import scenario as text
from core.presentation.text.context import is_state_panel
from core.service.analysis import Analysis
from core.service.overview import Overview
from pages.shared.view import build_url


@memoize(32, key=lambda analysis, overview: (overview, replace(analysis.settings, series=None)))
def render_trough_ranking(analysis: Analysis, overview: Overview) -> list[Markup]:
    def get_url(series: Series) -> str:
        return build_url("scenarios", analysis.settings, series=series.key)

    if not (ranked := overview.rank_troughs()):
        return []
    urls = [get_url(entry.history) for entry, _ in ranked]
    return [
        markup.render_heading("Troughs")
        + markup.render_paragraph(text.build_ranking_headline(analysis, overview)),
        markup.render_chart(build_trough_map(analysis, overview, get_url), "troughs")
        if is_state_panel(analysis)
        else markup.render_paragraph(text.TROUGH_DEFINITION, is_muted=True),
        markup.render_table(tabulate_troughs(overview), urls, is_sortable=True),
    ]
