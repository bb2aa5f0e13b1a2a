"""Reports: one document, and a writer for each format."""

from importlib import import_module
from typing import NamedTuple

from ...service.analysis import Analysis
from ..charts.chart import build_file_name
from .document import Report
from .report import build_report, select_report_series

__all__ = ["REPORT_FORMATS", "build_report", "render_report", "select_report_series", "write_report"]

_OFFICE = "application/vnd.openxmlformats-officedocument"


class ReportFormat(NamedTuple):
    label: str
    mime_type: str
    module: str  # in this package; it defines `write_report(report)` and is imported on first use


REPORT_FORMATS = {
    "html": ReportFormat("HTML", "text/html", "web_page"),
    "xlsx": ReportFormat("Excel", f"{_OFFICE}.spreadsheetml.sheet", "workbook"),
    "pptx": ReportFormat("PowerPoint", f"{_OFFICE}.presentationml.presentation", "slides"),
}


def write_report(report: Report, extension: str) -> bytes:
    content: bytes = import_module(f".{REPORT_FORMATS[extension].module}", __name__).write_report(report)
    return content


def render_report(analysis: Analysis, extension: str, link: str = "") -> bytes:
    return write_report(build_report(analysis, link), extension)


def get_report_file_name(analysis: Analysis, extension: str) -> str:
    names = " ".join(series.name for series in select_report_series(analysis)[0])
    suffix = "hypothetical" * bool(analysis.settings.scenario)
    return f"{build_file_name('report', names, suffix)}.{extension}"
