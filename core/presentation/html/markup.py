"""HTML fragments. Templates escape every value, so a series' name is never interpreted as markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from ..charts.chart import Chart
from ..tables import Cell, TextTable
from ..text.context import Card

_ENVIRONMENT = Environment(autoescape=True, undefined=StrictUndefined)


@dataclass(frozen=True)
class Link:
    text: str
    url: str

    def __html__(self) -> str:
        return render_template('<a class="lc-link" href="{{ link.url }}">{{ link.text }}</a>', link=self)


def render_template(source: str, **values: object) -> Markup:
    """Render the Jinja2 template `source`, which must be a constant. Users' text goes in `values`."""
    return Markup(_compile_template(source).render(values))


def render_lead(text: str) -> Markup:
    return render_template('<p class="lc-lead">{{ text }}</p>', text=text)


def render_heading(text: str, level: int = 2) -> Markup:
    return render_template(
        '<h{{ level }} class="lc-heading">{{ text }}</h{{ level }}>', text=text, level=level
    )


def render_paragraph(*parts: str | Link, is_muted: bool = False) -> Markup:
    """Join the non-empty `parts`. The result is empty if they all are."""
    source = '{% if parts %}<p class="lc-{{ style }}">{{ parts|join(" ") }}</p>{% endif %}'
    return render_template(source, parts=_drop_empty(parts), style="muted" if is_muted else "text")


def render_bullets(items: Iterable[str | Link]) -> Markup:
    source = '<ul class="lc-text">{% for item in items %}<li>{{ item }}</li>{% endfor %}</ul>'
    return render_template(source, items=items) if (items := _drop_empty(items)) else Markup()


def render_notice(*parts: str | Link, is_error: bool = False) -> Markup:
    return render_template(
        '<div class="lc-notice{{ " lc-error" * is_error }}" role="{{ "alert" if is_error else "status" }}">'
        '{{ parts|join(" ") }}</div>',
        parts=_drop_empty(parts),
        is_error=is_error,
    )


def render_columns(*fragments: str) -> Markup:
    """Return rendered `fragments` side by side, or stacked on a narrow screen."""
    source = (
        '<div class="lc-columns">{% for fragment in fragments %}<div>{{ fragment }}</div>{% endfor %}</div>'
    )
    return render_template(source, fragments=_drop_empty(fragments))


def render_details(summary: str, *fragments: str) -> Markup:
    """Return a collapsed section of rendered `fragments`."""
    source = '<details class="lc-details"><summary>{{ summary }}</summary>{{ fragments|join }}</details>'
    return render_template(source, summary=summary, fragments=fragments)


def render_chart(chart: Chart, key: str) -> Markup:
    """Return the element that `chart.js` draws. `key` is unique among a page's charts."""
    source = '<figure class="lc-figure" data-key="{{ key }}" data-chart="{{ json }}"></figure>'
    return render_template(source, key=key, json=chart.to_json())


def render_copy_button(label: str, text: str) -> Markup:
    source = '<button class="lc-button" data-copy="{{ text }}">{{ label }}</button>'
    return render_template(source, label=label, text=text)


def render_code(text: str) -> Markup:
    return render_template('<pre class="lc-code">{{ text }}</pre>', text=text)


def render_cards(cards: Iterable[Card]) -> Markup:
    return render_template(
        '<div class="lc-cards">{% for label, figure, detail in cards %}'
        "<div><span>{{ label }}</span><b>{{ figure }}</b><small>{{ detail }}</small></div>{% endfor %}</div>",
        cards=cards,
    )


def render_table(table: TextTable, urls: Sequence[str] = (), is_sortable: bool = False) -> Markup:
    """`urls` make links of the first column."""
    rows = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in table.rows]
    for row, url in zip(rows, urls, strict=False):
        row[0] = row[0]._replace(url=url)
    return render_template(
        '<div class="lc-table" tabindex="0"><table><thead><tr>{% for heading in headings %}'
        "<th{{ classes[loop.index0] }}>"
        "{% if is_sortable %}<button>{{ heading }}</button>{% else %}{{ heading }}{% endif %}</th>"
        "{% endfor %}</tr></thead><tbody>{% for row in rows %}<tr>{% for text, value, url in row %}"
        "<td{{ classes[loop.index0] }}"
        '{% if is_sortable and value == value %} data-value="{{ convert_value(value) }}"{% endif %}>'
        '{% if url %}<a class="lc-link" href="{{ url }}">{{ text }}</a>{% else %}{{ text }}{% endif %}'
        "</td>{% endfor %}</tr>{% endfor %}</tbody></table></div>",
        headings=table.headings,
        rows=rows,
        classes=[Markup(' class="lc-left"' * (i in table.text_columns)) for i in range(len(table.headings))],
        is_sortable=is_sortable,
        convert_value=np.float64,
    )


def render_titled_table(title: str, table: TextTable | None, level: int = 2) -> Markup:
    """The result is empty unless `table` has rows."""
    return render_heading(title, level) + render_table(table) if table and table.rows else Markup()


@cache
def _compile_template(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)


def _drop_empty[Part](parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if part]
