"""Titles, units and credits: what a series is and where it comes from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from ...base.series import Dataset, Series
from ...base.text import capitalize_first
from ...datasets.catalog import MEASURE_NAMES
from ...datasets.states import STATES
from ...models.registry import MODELS
from ...service import prices
from ...service.analysis import Analysis
from ...service.series_forecast import SeriesForecast

Card = tuple[str, str, str]  # label, figure, detail

MAX_NAME_LENGTH = 80
METHOD_LABELS = {method: entry.label for method, entry in MODELS.items()}
_STATE_NAMES = frozenset(STATES.values())


def shorten_text(text: str, max_length: int = MAX_NAME_LENGTH, suffix_length: int = 0) -> str:
    text = " ".join(text.split())
    if len(text) <= max_length:
        return text
    return f"{text[: max_length - 1 - suffix_length]}…{text[len(text) - suffix_length :]}"


def shorten_name(name: str, max_length: int = MAX_NAME_LENGTH) -> str:
    """Cut out the middle, because long names tend to differ at the end."""
    return shorten_text(name, max_length, max_length // 3)


def join_words(words: Sequence[str]) -> str:
    """Return `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def join_phrases(*phrases: str) -> str:
    return ", ".join(filter(None, phrases))


def join_sentences(*sentences: str) -> str:
    """Join the non-empty `sentences`, each ending in one full stop."""
    return " ".join(f"{sentence.removesuffix('.')}." for sentence in sentences if sentence)


def build_option_labels(names: Mapping[str, str]) -> dict[str, str]:
    """Return unique labels by key, because a dropdown identifies its options by their labels."""
    labels = dict(zip(names, map(shorten_name, disambiguate_names(list(names.values()), 30)), strict=True))
    counts = Counter(labels.values())
    return {
        key: f"{label} [{number}]" if counts[label] > 1 else label
        for number, (key, label) in enumerate(labels.items(), 1)
    }


def disambiguate_names(names: Sequence[str], max_length: int) -> list[str]:
    """Remove the leading words that all `names` share, if any is longer than `max_length`."""
    if len(names) < 2 or max(map(len, names)) <= max_length:
        return list(names)
    word_lists = [name.split() for name in names]
    columns = zip(*(words[:-1] for words in word_lists), strict=False)
    shared_count = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    return ["…" * bool(shared_count) + " ".join(words[shared_count:]) for words in word_lists]


def describe_subject(analysis: Analysis) -> str:
    """Return a title such as `California house prices`."""
    dataset, series = analysis.dataset, analysis.series
    name = shorten_name(format_file_title(dataset) if series.name.lower() == "value" else series.name)
    name = f"{capitalize_first(name) if name.islower() else name} {dataset.subject}".strip()
    return f"{name} ({shorten_text(series.measure, 40)})" if has_own_measures(dataset) else name


def describe_panel_subject(dataset: Dataset) -> str:
    return capitalize_first(dataset.subject) or shorten_text(format_file_title(dataset), 50)


def has_own_measures(dataset: Dataset) -> bool:
    """Return whether the measures are a file's columns, not a publisher's seasonal variants."""
    return len(dataset.measures) > 1 and not set(dataset.measures) <= set(MEASURE_NAMES)


def format_file_title(dataset: Dataset) -> str:
    """Return `Sales 2024` for `sales_2024.csv`."""
    return capitalize_first(re.sub(r"\.\w{3,4}$", "", dataset.title).replace("_", " "))


def describe_price_basis(analysis: Analysis) -> str:
    is_real = analysis.settings.prices == "real"
    return "real prices" if is_real else "nominal prices" * ("nominal" in analysis.dataset.units)


def describe_measure(analysis: Analysis) -> str:
    """Return a text such as `nominal prices, seasonally adjusted`."""
    return join_phrases(describe_price_basis(analysis), _describe_adjustment(analysis))


def describe_units(analysis: Analysis, units: str = "level") -> str:
    """Describe one of the `units` settings, or `rebased`."""
    frequency = analysis.series.frequency
    if units == "level":
        level = prices.describe_units(analysis) or f"{capitalize_first(frequency.adjective)} values"
        return join_phrases(level, _describe_adjustment(analysis))
    origin = frequency.format_label(analysis.training_series.dates[-1])
    labels = {
        "rebased": f"{origin} = 100",
        "yoy": "Percent change on a year earlier",
        "change": f"Percent change since {origin}",
    }
    return join_phrases(labels[units], describe_measure(analysis))


def format_span(forecast: SeriesForecast) -> tuple[str, str]:
    """Return the labels of the origin and of the last period forecast."""
    format_label = forecast.history.frequency.format_label
    return format_label(forecast.history.dates[-1]), format_label(forecast.dates[-1])


def format_credit(dataset: Dataset) -> str:
    release = f", release {dataset.release}" if dataset.release else ""
    return f"Source: {shorten_text(dataset.source or dataset.title)}{release}."


def build_footnote(analysis: Analysis, *sentences: str) -> str:
    """Join `sentences`, the credit and the publisher's note on the series."""
    note = shorten_text(analysis.series.note, 300)
    return " ".join(filter(None, [*sentences, format_credit(analysis.dataset), note]))


def list_series_notes(all_series: Iterable[Series]) -> list[str]:
    """Return each of the publisher's notes once, with the keys of the series that have it."""
    keys_by_note = defaultdict(list)
    for series in all_series:
        if series.note:
            keys_by_note[series.note].append(series.key)
    return [
        f"{shorten_text(', '.join(sorted(keys)), 200)} – {shorten_text(note, 300)}"
        for note, keys in keys_by_note.items()
    ]


def is_state_panel(analysis: Analysis) -> bool:
    panel_series = analysis.panel_series
    return len(panel_series) > 1 and all(series.title in _STATE_NAMES for series in panel_series)


def get_panel_noun(analysis: Analysis) -> str:
    return "states" if is_state_panel(analysis) else "series"


def _describe_adjustment(analysis: Analysis) -> str:
    is_published = not has_own_measures(analysis.dataset)
    return MEASURE_NAMES.get(analysis.series.measure, "").lower() * is_published
