"""A report as one HTML file that opens offline."""

from markupsafe import Markup

from ..html import PLOTLY_JS_PATH, markup, read_asset, read_chart_scripts
from .document import Report, Section

_TEMPLATE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">
<title>{{ report.title }}</title><style>
body { font-family: "Helvetica Neue", Helvetica, Arial, sans-serif; line-height: 1.45; color: #1a1a1a; }
main { max-width: 64rem; margin: 2rem auto; padding: 0 0.5rem; }
section { border-top: 2px solid #fe5305; margin-top: 2rem; }
main .lc-table:not(:has(tr:nth-child(31))) { max-height: none; }
main .lc-figure { margin: 0.8rem 0; }
dl { display: grid; grid-template-columns: auto 1fr; gap: 0.4rem 1rem; overflow-wrap: anywhere; }
dt { font-weight: 600; overflow-wrap: normal; }
dd { margin: 0; }
{{ style }}</style></head><body><main>
<h1 class="lc-heading">{{ report.title }}</h1><p class="lc-muted">{{ report.subtitle }}</p>
{% if report.scenario_label %}<div class="lc-notice">{{ report.scenario_label }}</div>{% endif %}
{% for section in sections %}<section>{{ section }}</section>{% endfor %}
<section><h2 class="lc-heading">Assumptions and sources</h2><dl>
{% for topic, text in report.assumptions %}<dt>{{ topic }}</dt><dd>{{ text }}</dd>{% endfor %}
{% if report.link %}<dt>Link</dt><dd><a class="lc-link" href="{{ report.link }}">{{ report.link }}</a></dd>
{% endif %}</dl></section></main>
<script>{{ plotly }}</script>
<script>{{ scripts }}
document.onclick = sortTable;
drawCharts();
</script></body></html>"""


def write_report(report: Report) -> bytes:
    sections = [*report.sections, *report.appendix]
    return markup.render_template(
        _TEMPLATE,
        report=report,
        sections=[_render_section(section, f"chart-{index}") for index, section in enumerate(sections)],
        style=Markup(read_asset("style.css")),
        plotly=Markup(PLOTLY_JS_PATH.read_text(encoding="utf-8")),
        scripts=Markup(read_chart_scripts()),
    ).encode(errors="replace")


def _render_section(section: Section, key: str) -> Markup:
    """A chart carries its own subtitle and footnote."""
    chart = section.chart
    parts = [
        markup.render_heading(section.name),
        markup.render_paragraph(section.finding),
        markup.render_cards(section.cards) if section.cards else "",
        markup.render_chart(chart, key)
        if chart
        else markup.render_paragraph(section.subtitle, is_muted=True),
        section.table and markup.render_table(section.table, is_sortable=True),
        section.r_script
        and markup.render_details("The same model in R", markup.render_code(section.r_script)),
        markup.render_paragraph(section.comment if chart else section.footnote, is_muted=True),
    ]
    return Markup().join(filter(None, parts))
