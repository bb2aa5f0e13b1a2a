"""The report document. It holds finished figures and plain text, so a writer only lays them out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..charts.chart import Chart
from ..tables import TextTable
from ..text.context import Card

FIRST_OFFICE_DATE = np.datetime64("1901-01-01")  # its calendar is wrong in 1900, and undefined before
_INVALID_XML_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class Section:
    name: str  # a short topic; that of a section with a `table` is never users' text, since it names a sheet
    finding: str
    subtitle: str = ""  # the units, and the scenario if any figure depends on it
    cards: Sequence[Card] = ()
    chart: Chart | None = None  # one subplot of lines and nested intervals, or of bars
    table: TextTable | None = None  # every figure
    excerpt: TextTable | None = None  # what slides show instead of `table`; they show none beside a chart
    comment: str = ""  # on the chart
    footnote: str = ""  # HTML omits it under a chart, which has its own
    r_script: str = ""  # only HTML shows it


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    subtitle: str
    scenario_label: str
    sections: Sequence[Section]
    appendix: Sequence[Section]  # for a model reviewer: slides omit it, and its charts may have subplots
    assumptions: Sequence[tuple[str, str]]  # by topic, with the sources and releases
    warnings: Sequence[str]  # those that a command prints; `assumptions` has them too
    link: str


def clean_text(text: str) -> str:
    """Replace the control characters that Office files cannot hold."""
    return _INVALID_XML_CHARACTERS.sub(" ", text)
