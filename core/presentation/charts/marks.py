"""The inari colors, and the traces, shapes and axes from which all charts are built."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.arrays import Dates, Floats
from ...base.frequency import Frequency
from ...base.series import Dataset, Series
from ...datasets.recessions import US_RECESSIONS
from ...models.registry import MODELS
from ...service.analysis import Analysis
from ..text.context import shorten_text
from .chart import PlotlyDict, Subplot, escape_text

INARI, INARI_DEEP, INARI_DARK = "#fe5305", "#e53a00", "#a90000"
BLACK, GRAY, LIGHT_GRAY, BLUE = "#1a1a1a", "#767676", "#b5b5b5", "#1f5f8b"
INTERVAL_COLORS = {95: "#ffe7dc", 80: "#ffcab0", 50: "#ffa67c"}  # opaque, so that the legend matches
FORECAST_TINT = "rgba(254,83,5,0.07)"
RECESSION_KEY = "Grey bars are US recessions."

# Color and dash: lines differ in both, so that they can be told apart in grayscale.
LINE_STYLES = (
    (INARI, "solid"),
    (INARI_DARK, "dash"),
    (BLACK, "dot"),
    (BLUE, "dashdot"),
    (GRAY, "12px,4px"),
    ("#c98a00", "10px,3px,2px,3px,2px,3px"),
    ("#5b9aa0", "2px,5px"),
)
_PERIOD_FORMATS = {12: "%Y", 6: "%Y H%h", 3: "%Y Q%q", 1: "%b %Y", 0: "%-d %b %Y"}


def build_line(
    name: str, x: np.ndarray, y: np.ndarray, color: str, dash: str = "solid", width: float = 2, **extra: Any
) -> PlotlyDict:
    trace = {"type": "scatter", "name": escape_text(shorten_text(name, 36)), "x": x, "y": y}
    line = {"color": color, "dash": dash, "width": width}
    return trace | {"mode": "lines" if len(y) > 1 else "markers", "line": line} | extra


def build_markers(
    name: str, x: np.ndarray, y: Floats, color: str, size: float = 6, symbol: str = "circle", **extra: Any
) -> PlotlyDict:
    marker = {"color": color, "size": size, "symbol": symbol}
    return build_line(name, x, y, color, mode="markers", marker=marker, cliponaxis=False) | extra


def build_bars(name: str, x: np.ndarray, y: np.ndarray, colors: np.ndarray | str, **extra: Any) -> PlotlyDict:
    trace = {"type": "bar", "name": escape_text(name), "x": x, "y": y, "marker": {"color": colors}}
    return trace | {"showlegend": False} | extra


def build_history(name: str, x: Dates, y: Floats, color: str = BLACK, **extra: Any) -> list[PlotlyDict]:
    """Return a line that breaks at missing values, and markers for values with no neighbor."""
    is_observed = np.pad(~np.isnan(y), 1)
    is_isolated = is_observed[1:-1] & ~is_observed[:-2] & ~is_observed[2:]
    traces = [build_line(name, x, y, color, "solid", 2 if len(y) < 600 else 1, **extra)]
    if is_isolated.any():
        traces.append(
            build_markers(name, x[is_isolated], y[is_isolated], color, 4, showlegend=False, hoverinfo="skip")
        )
    return traces


def build_interval(
    name: str, x: np.ndarray, low: Floats, high: Floats, color: str, **extra: Any
) -> list[PlotlyDict]:
    shared = {"legendgroup": name, "hoverinfo": "skip"}
    return [
        build_line(name, x, low, color, "solid", 0, showlegend=False) | shared,
        build_line(name, x, high, color, "solid", 0, fill="tonexty", fillcolor=color) | shared | extra,
    ]


def build_rule(y: float, is_dashed: bool = False) -> PlotlyDict:
    style = {"color": GRAY, "width": 1, "dash": "4px,3px" if is_dashed else "solid"}
    return {"type": "line", "xref": "domain", "x0": 0, "x1": 1, "y0": y, "y1": y, "line": style}


def build_vertical_rule(date: np.datetime64, color: str) -> PlotlyDict:
    extent = {"type": "line", "x0": str(date), "x1": str(date), "yref": "domain", "y0": 0, "y1": 1}
    return extent | {"line": {"color": color, "width": 1, "dash": "4px,3px"}}


def build_shading(first: np.datetime64, last: np.datetime64, color: str) -> PlotlyDict:
    extent = {"type": "rect", "x0": str(first), "x1": str(last), "yref": "domain", "y0": 0, "y1": 1}
    return extent | {"fillcolor": color, "line": {"width": 0}, "layer": "below"}


def build_date_axis(frequency: Frequency) -> PlotlyDict:
    return {"type": "date", "hoverformat": _PERIOD_FORMATS[frequency.months], "meta": frequency.months}


def build_value_axis(is_percent: bool = False) -> PlotlyDict:
    return {"ticksuffix": "%", "hoverformat": "+.1f"} if is_percent else {"hoverformat": ",.5~r"}


def build_date_subplot(
    traces: Sequence[PlotlyDict], frequency: Frequency, is_percent: bool = False, **fields: Any
) -> Subplot:
    return Subplot(traces, build_date_axis(frequency), build_value_axis(is_percent), **fields)


def select_shown_history(history: Series, analysis: Analysis, min_length: int = 40) -> Series:
    """Return the periods of `history` that precede a forecast in a chart, by the `history` setting."""
    length = max(min_length, 3 * history.frequency.period, min_length * analysis.horizon // 13) + 1
    is_whole = analysis.settings.history == "all"
    return history if is_whole else history.slice_indices(-length, len(history.dates))


def build_recession_shading(dataset: Dataset, first: np.datetime64, last: np.datetime64) -> list[PlotlyDict]:
    """Return a shape for each US recession between `first` and `last`, if the data is from the US."""
    spans = [(max(start, first), min(end, last)) for start, end in US_RECESSIONS if dataset.is_us]
    return [build_shading(start, end, "#e9e9e9") for start, end in spans if start < end]


def get_method_style(method: str) -> tuple[str, str]:
    """Return the color and dash of a method, which are the same in every chart."""
    return LINE_STYLES[list(MODELS).index(method) % len(LINE_STYLES)]
