"""A chart as data: Plotly traces in subplots, with the text that lets it stand alone.

`html/layout.js` lays it out for the available width, which only the browser knows, and for export.
"""

import json
import re
import textwrap
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...io.csv import Table, concatenate_tables, format_csv, repeat_text

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

PlotlyDict = dict[str, Any]  # a trace, axis or shape, in Plotly's JSON schema


class EndLabel(NamedTuple):
    """Plain text in the right margin of a date axis, as close to `y` as the other labels allow."""

    text: str
    y: float
    color: str


@dataclass(frozen=True, eq=False)
class Subplot:
    traces: Sequence[PlotlyDict]
    x: PlotlyDict = field(default_factory=dict)
    y: PlotlyDict = field(default_factory=dict)
    title: str = ""
    shapes: Sequence[PlotlyDict] = ()  # an `xref` or `yref` of "domain" spans the subplot
    end_labels: Sequence[EndLabel] = ()


@dataclass(frozen=True, eq=False)
class Chart:
    """Its own texts and its subplots' titles are plain text; `marks` escapes the texts in traces."""

    title: str
    subtitle: str
    footnote: str
    subplots: Sequence[Subplot]
    table: Table  # the content of Download CSV
    column_count: int = 1
    subplot_height: int = 360  # pixels
    hover_mode: str = "x unified"
    file_suffix: str = ""  # follows the title in a download's name

    def to_json(self) -> str:
        fields = vars(self) | {
            "table": None,
            "csv": format_csv(self.table).decode(),
            "file_name": build_file_name(self.title, self.file_suffix),
        }
        text = json.dumps(fields, default=_encode_value, separators=(",", ":"), ensure_ascii=False)
        # Streamlit's sanitizer removes an attribute that contains `</script>`, `-->` or `]>`.
        return text.replace("<", r"\u003c").replace(">", r"\u003e")

    def to_figure(self) -> Figure:
        """Return a Plotly figure, for notebooks."""
        from plotly.subplots import make_subplots

        def wrap_text(text: str) -> str:
            return "<br>".join(map(escape_text, textwrap.wrap(text, 130)))

        row_count = -(-len(self.subplots) // self.column_count)
        titles = [escape_text(subplot.title) for subplot in self.subplots]
        figure = make_subplots(row_count, self.column_count, subplot_titles=titles)
        figure.update_annotations(font_size=13)
        for index, subplot in enumerate(self.subplots):
            cell = {"row": index // self.column_count + 1, "col": index % self.column_count + 1}
            x, y = (f"{letter}{index + 1 if index else ''}" for letter in "xy")
            figure.add_traces(list(subplot.traces), *cell.values())
            axis = {name: value for name, value in subplot.x.items() if name != "meta"}  # only for chart.js
            figure.update_xaxes(axis, showgrid=False, **cell)
            figure.update_yaxes(subplot.y | {"scaleanchor": subplot.y.get("scaleanchor") and x}, **cell)
            for shape in subplot.shapes:
                references = {
                    "xref": x + " domain" * ("xref" in shape),
                    "yref": y + " domain" * ("yref" in shape),
                }
                figure.add_shape(shape | references)
            for text, height, color in subplot.end_labels:
                position = np.log10(height) if subplot.y.get("type") == "log" else height
                label = {"text": escape_text(text), "x": 1, "xref": f"{x} domain", "y": position, "yref": y}
                figure.add_annotation(label, xanchor="left", showarrow=False, font_color=color)
        footnote = {"text": wrap_text(self.footnote), "x": 0, "y": 0, "xref": "paper", "yref": "paper"}
        figure.add_annotation(
            footnote, xanchor="left", yanchor="top", yshift=-35, showarrow=False, align="left", font_size=11
        )
        return figure.update_layout(
            title={"text": escape_text(self.title), "subtitle": {"text": wrap_text(self.subtitle)}},
            template="plotly_white",
            height=260 + row_count * (self.subplot_height + 60),
            margin={"t": 140, "b": 110, "r": 110},
            legend={"orientation": "h", "y": 1.03, "yanchor": "bottom", "traceorder": "normal"},
            hovermode=self.hover_mode,
            barmode="overlay",
        )


def build_table(**columns: Any) -> Table:
    """Return `columns`, with each string repeated to the length of the others."""
    length = max(len(column) for column in columns.values() if not isinstance(column, str))
    return {
        name: repeat_text(item, length) if isinstance(item, str) else item for name, item in columns.items()
    }


def stack_tables(parts: Iterable[dict[str, Any]]) -> Table:
    return concatenate_tables([build_table(**part) for part in parts])


def escape_text(text: str) -> str:
    """Plotly interprets tags in all text."""
    return escape(text, quote=False)


def build_file_name(*texts: str) -> str:
    """Return a name of letters, digits and hyphens only."""
    parts = ["-".join(re.findall(r"[^\W_]+", text.lower()))[:70].strip("-") for text in texts]
    return "-".join(filter(None, ["logcast", *parts]))


def _encode_value(value: Any) -> Any:
    """Encode floats and dates in base64, which is several times faster than text. `chart.js` decodes them."""
    if isinstance(value, Subplot):
        return vars(value) | {"end_labels": [label for label in value.end_labels if np.isfinite(label.y)]}
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return {"float64": b64encode(value.astype("<f8").tobytes()).decode()}
    if isinstance(value, np.ndarray) and value.dtype.kind == "M":
        return {"days": b64encode(value.astype("M8[D]").astype("<i4").tobytes()).decode()}
    return value.tolist()
