"""The text of the Data page."""

from contextlib import suppress

import numpy as np

from ...base.errors import LogcastError
from ...datasets.uploads import Upload
from ...service.analysis import Analysis
from ...service.units import convert_history, validate_units
from .context import describe_subject, list_series_notes, shorten_name
from .numbers import format_number, format_percent

MAX_NOTES = 20
UPLOAD_HELP = (
    "CSV, TSV or Excel, in the layout it came in. You see a preview first. "
    "The file is then stored on this server, and only people with its link can open or delete it."
)
VERSION_HELP = (
    "A new version keeps the import options and captions, and gets a new link, which also opens the earlier "
    "versions. Old links keep their numbers."
)


def build_headline(analysis: Analysis) -> str:
    history, growth = analysis.training_series, ""
    with suppress(LogcastError):
        validate_units("yoy", history)
        if np.isfinite(percent := convert_history(history, "yoy")[-1]):
            growth = f", {format_percent(percent)} on a year earlier"
    period = history.frequency.format_with_preposition(history.dates[-1])
    return f"{describe_subject(analysis)}: {format_number(history.values[-1])} {period}{growth}."


def list_dataset_notes(analysis: Analysis) -> list[str]:
    dataset, series, frequency = analysis.dataset, analysis.series, analysis.series.frequency
    first, last = map(frequency.format_label, series.dates[[0, -1]])
    missing_count = int(np.isnan(series.values).sum())
    missing = f"{missing_count:,} of them missing" if missing_count else "none missing"
    measures = f" in {len(dataset.measures):,} measures" if len(dataset.measures) > 1 else ""
    release = f"Release {dataset.release}" if dataset.release else "It"
    return [
        f"{release} has {len(analysis.panel_series):,} {frequency.adjective} series{measures}.",
        f"{shorten_name(series.name)} runs from {first} to {last}: "
        f"{frequency.format_count(len(series.values))}, {missing}.",
        *list_series_notes(analysis.panel_series)[:MAX_NOTES],
        *dataset.notices[:MAX_NOTES],
    ]


def describe_upload(upload: Upload) -> str:
    return f"{shorten_name(upload.name)}, uploaded {format_upload_time(upload)}"


def format_upload_time(upload: Upload) -> str:
    return f"{upload.stored[:16].replace('T', ' ')} UTC"
