"""The pages' charts as native, editable PowerPoint charts."""

import re
from collections.abc import Sequence
from html import unescape
from typing import Any

import numpy as np
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from ...base.arrays import Dates, Floats, interpolate_missing
from ..charts.chart import EndLabel, PlotlyDict, Subplot
from ..charts.marks import GRAY, LIGHT_GRAY
from .document import FIRST_OFFICE_DATE, clean_text

GRID_COLOR = "#e6e2df"
_MAX_TICK_COUNT = 7
_DATE_UNITS = (("years", 365, "yyyy"), ("months", 30, "mmm yyyy"), ("days", 1, "d mmm yyyy"))
_DASHES = {
    "solid": MSO_LINE.SOLID,
    "dash": MSO_LINE.DASH,
    "dot": MSO_LINE.SQUARE_DOT,
    "dashdot": MSO_LINE.DASH_DOT,
}


def parse_color(color: str) -> Any:
    return RGBColor(*bytes.fromhex(color.removeprefix("#")))  # type: ignore[no-untyped-call]


def fill_solid(fill: Any, color: str) -> None:
    fill.solid()
    fill.fore_color.rgb = parse_color(color)


def add_chart(shapes: Any, box: Sequence[int], subplot: Subplot) -> None:
    """Add `subplot` at `box` (left, top, width, height)."""
    is_bar = subplot.traces[0]["type"] == "bar"
    chart = (_add_bar_chart if is_bar else _add_line_chart)(shapes, box, subplot)
    chart.has_title, chart.font.size, chart.font.color.rgb = False, Pt(12), parse_color(GRAY)
    x, y = chart.category_axis, chart.value_axis
    x.major_tick_mark = y.major_tick_mark = XL_TICK_MARK.NONE
    x.tick_label_position, x.format.line.color.rgb = XL_TICK_LABEL_POSITION.LOW, parse_color(LIGHT_GRAY)
    y.format.line.fill.background()
    y.major_gridlines.format.line.color.rgb = parse_color(GRID_COLOR)
    # Office would start the axis at zero, which flattens an index.
    values = np.concatenate(
        [trace["y"] for trace in subplot.traces if trace["y"].dtype.kind == "f"] + [[0.0]] * is_bar
    )
    low, high = np.nanmin(values), np.nanmax(values)
    rough_step = (high - low or abs(high) or 1) / 7
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough_step))
    step = float(steps[np.argmax(steps >= rough_step)])
    y.minimum_scale, y.major_unit = np.floor(low / step) * step, step
    y.maximum_scale = max(np.ceil(high / step), np.floor(low / step) + 1) * step
    decimals = "0" * max(0, -int(np.floor(np.log10(step))))
    suffix = f".{decimals}" * bool(decimals) + '"%"' * ("ticksuffix" in subplot.y)
    y.tick_labels.number_format = f"#,##0{suffix}"
    y.tick_labels.number_format_is_linked = False


def _add_bar_chart(shapes: Any, box: Sequence[int], subplot: Subplot) -> Any:
    trace = subplot.traces[0]
    chart = _insert_chart(
        shapes, box, XL_CHART_TYPE.COLUMN_CLUSTERED, trace["x"].tolist(), [(trace["name"], trace["y"])]
    )
    chart.has_legend, chart.plots[0].gap_width, chart.plots[0].vary_by_categories = False, 30, False
    series = chart.plots[0].series[0]
    series.invert_if_negative = False
    for point, color in zip(series.points, trace["marker"]["color"], strict=True):
        fill_solid(point.format.fill, color)
    for element in series._element.findall(qn("c:dPt")):  # each point would default to inverted
        element.insert(1, _create_element("invertIfNegative", 0))
    chart.category_axis.tick_labels.font.size = Pt(8)
    chart.category_axis._element.find(qn("c:noMultiLvlLbl")).addprevious(_create_element("tickLblSkip", 1))
    return chart


def _add_line_chart(shapes: Any, box: Sequence[int], subplot: Subplot) -> Any:
    """Nested intervals become stacked areas on a transparent base, under the lines."""
    traces = [
        trace
        for trace in subplot.traces
        if "lines" in trace.get("mode", "") and trace["x"].dtype.kind == "M" and len(trace["x"])
    ]
    dates = np.unique(np.concatenate([trace["x"] for trace in traces]))

    def align(trace: PlotlyDict) -> Floats:
        values = np.full(len(dates), np.nan)
        values[dates.searchsorted(trace["x"])] = trace["y"]
        return values

    uppers = [index for index, trace in enumerate(traces) if trace.get("fill") == "tonexty"]  # widest first
    bounds = [traces[index - 1] for index in uppers] + [traces[index] for index in uppers[::-1]]
    lines = [trace for trace in traces if trace["line"]["width"]]
    layers = [traces[index] for index in uppers + uppers[-2::-1]]
    columns = [(trace["name"], align(trace)) for trace in lines]
    if bounds:
        edges = np.array([align(trace) for trace in bounds])
        # An area takes a blank for zero, so before the forecast the base follows the first line.
        base = interpolate_missing(np.where(np.isnan(edges[0]), columns[0][1], edges[0]))
        heights = np.nan_to_num(np.diff(edges, axis=0))
        columns = [
            (f"Low end of the {layers[0]['name']}", base),
            *zip((layer["name"] for layer in layers), heights, strict=True),
            *columns,
        ]
    # A data label needs a point, which the edge of an area lacks, so each end label is a series of one point.
    labels = _select_end_labels(subplot)
    columns += [(text, np.where(dates == dates[-1], height, np.nan)) for text, height, _ in labels]
    # Office has no dates before 1900.
    categories = dates.tolist() if dates[0] >= FIRST_OFFICE_DATE else dates.astype(str).tolist()
    chart = _insert_chart(shapes, box, XL_CHART_TYPE.LINE, categories, columns)
    if dates[0] >= FIRST_OFFICE_DATE:
        _format_date_axis(chart.category_axis, dates, is_monthly=bool(subplot.x.get("meta")))

    all_series, area_count = list(chart.plots[0].series), len(bounds)
    first_label = area_count + len(lines)
    for series, trace in zip(all_series[area_count:first_label], lines, strict=True):
        line, style = series.format.line, trace["line"]
        series.smooth, line.color.rgb = False, parse_color(style["color"])
        line.width = Pt(0.85 * style["width"])
        line.dash_style = _DASHES.get(style["dash"], MSO_LINE.LONG_DASH)
    _add_end_labels(chart, all_series[first_label:], labels)
    if bounds:
        _convert_to_areas(chart, all_series[:area_count], [layer["fillcolor"] for layer in layers])
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    hidden = [index for index in range(area_count) if not 1 <= index <= len(uppers)]
    hidden += [index for index, trace in enumerate(lines, area_count) if trace.get("showlegend") is False]
    for index in reversed([*hidden, *range(first_label, len(all_series))]):
        chart.legend._element.insert(1, entry := _create_element("legendEntry"))
        entry.extend([_create_element("idx", index), _create_element("delete", 1)])
    return chart


def _insert_chart(
    shapes: Any, box: Sequence[int], kind: Any, categories: list[Any], columns: list[tuple[str, Floats]]
) -> Any:
    def convert_text(text: str) -> str:
        """A leading space keeps the chart's embedded workbook from making a formula or a hyperlink of it."""
        text = clean_text(unescape(text))
        return " " * bool(re.match(r"=|\{|\w+:", text)) + text

    data: Any = CategoryChartData()  # type: ignore[no-untyped-call]
    data.categories = [convert_text(item) if isinstance(item, str) else item for item in categories]
    for name, values in columns:
        data.add_series(convert_text(name), np.where(np.isfinite(values), values, np.array(None)).tolist())
    return shapes.add_chart(kind, *box, data).chart


def _select_end_labels(subplot: Subplot) -> list[EndLabel]:
    """Return end labels that do not overlap. Gray ones, which mark an interval, are dropped first."""
    spread = np.nanmax(values := np.concatenate([trace["y"] for trace in subplot.traces])) - np.nanmin(values)
    selected: list[EndLabel] = []
    for label in sorted(subplot.end_labels, key=lambda label: label.color == GRAY):
        if np.isfinite(label.y) and all(abs(label.y - other.y) > spread / 25 for other in selected):
            selected.append(label)
    return selected


def _add_end_labels(chart: Any, all_series: Sequence[Any], labels: Sequence[EndLabel]) -> None:
    for series, (text, _, color) in zip(all_series, labels, strict=True):
        label = series.points[len(series.values) - 1].data_label
        run = label.text_frame.paragraphs[0].add_run()
        run.text, run.font.size, run.font.bold = clean_text(text), Pt(11), True
        run.font.color.rgb, label.text_frame.word_wrap = parse_color(color), False
        label.position = XL_LABEL_POSITION.RIGHT
    # A manual layout leaves room for the labels.
    layout = _create_element("manualLayout")
    modes = {"layoutTarget": "inner", "xMode": "edge", "yMode": "edge"}
    box = {"x": 0.09, "y": 0.13, "w": 0.74 if labels else 0.87, "h": 0.79}
    layout.extend(_create_element(*item) for item in (modes | box).items())
    chart._chartSpace.chart.plotArea.insert(0, container := _create_element("layout"))
    container.append(layout)


def _convert_to_areas(chart: Any, all_series: Sequence[Any], colors: Sequence[str]) -> None:
    """Move `all_series` to an area chart on the same axes; python-pptx cannot create a combination chart."""
    line_chart = chart.plots[0]._element
    area_chart = _create_element("areaChart")
    area_chart.extend([_create_element("grouping", "stacked"), _create_element("varyColors", 0)])
    all_series[0].format.fill.background()
    for series, color in zip(all_series[1:], colors, strict=True):
        fill_solid(series.format.fill, color)
    for series in all_series:
        series.format.line.fill.background()
        for element in series._element.xpath("c:marker | c:smooth"):
            series._element.remove(element)
        area_chart.append(series._element)
    area_chart.extend(_create_element("axId", axis.get("val")) for axis in line_chart.findall(qn("c:axId")))
    line_chart.addprevious(area_chart)


def _format_date_axis(axis: Any, dates: Dates, is_monthly: bool) -> None:
    day_count = int((dates[-1] - dates[0]).astype(int))
    unit, unit_days, number_format = next(
        row for row in _DATE_UNITS if day_count > 4 * row[1] or row[0] == "days"
    )
    axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = number_format, False
    if unit == "years":  # ticks start at the minimum, so this puts them on 1 January
        axis.minimum_scale = int((dates[0].astype("M8[Y]") - np.datetime64("1899-12-30")).astype(int))
    base_unit = axis._element.find(qn("c:baseTimeUnit"))
    base_unit.set("val", "months" if is_monthly else "days")
    base_unit.addnext(_create_element("majorTimeUnit", unit))
    base_unit.addnext(_create_element("majorUnit", 1 + day_count // (unit_days * _MAX_TICK_COUNT)))


def _create_element(tag: str, value: object = None) -> Any:
    return parse_xml(f"<c:{tag} {nsdecls('c')}" + ("/>" if value is None else f' val="{value}"/>'))
