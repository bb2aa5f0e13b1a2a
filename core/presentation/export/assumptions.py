"""What a report's figures rest on: data, releases, methods, settings and warnings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...datasets import catalog
from ...models.registry import MODELS
from ...service.backtests import get_cached_track_record
from ...service.figures import ForecastSummary
from ...service.settings import PARAMETERS, format_query_parameters
from ..text import forecast as forecast_text
from ..text.context import describe_units, format_credit, join_words, list_series_notes, shorten_name
from ..text.scenario import describe_national_path
from ..text.settings import describe_setting

_STATED_SETTINGS = {"data", "series", "compare", "method", "horizon", "scenario", "weights", "prices"}


def list_warnings(summaries: Sequence[ForecastSummary]) -> Iterator[str]:
    for summary in summaries:
        forecast, is_named = summary.forecast, len(summaries) > 1 and not summary.analysis.is_portfolio
        yield from (*summary.analysis.get_warnings(), *forecast.notes)
        yield from (f"{forecast.history.name}: " * is_named + text for text in forecast.model_warnings)


def list_assumptions(
    summaries: Sequence[ForecastSummary], warnings: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Yield topics and texts. `summaries` has one forecast for each series."""
    analysis = summaries[0].analysis
    dataset, settings = analysis.dataset, analysis.pin_settings()
    yield "Data", f"{dataset.title}. {describe_units(analysis)}. {format_credit(dataset)}"
    if MODELS[analysis.method].uses_indicators and (indicators := analysis.indicators):
        yield "Indicators", f"{indicators.title}. {format_credit(indicators)}"
    if settings.prices == "real":
        yield "Deflator", f"US CPI. {format_credit(catalog.open_indicators(settings.indicators_vintage))}"
    if settings.scenario and analysis.national:
        yield "National index", f"{analysis.national.title}. {format_credit(analysis.national)}"
    if settings.scenario:
        yield "Scenario", describe_national_path(summaries[-1])
    names_by_method = defaultdict(list)
    for summary in summaries:
        name = shorten_name(summary.forecast.history.name, 40)
        names_by_method[forecast_text.describe_method(summary.forecast)].append(name)
    for method, names in names_by_method.items():
        yield "Method", f"{join_words(names)}: " * (len(names_by_method) > 1) + method
    if not get_cached_track_record(analysis):
        yield "Track record", "Not included. The Track record page and logcast backtest --summary compute it."
    changed = [
        f"{PARAMETERS[name].label}: {value.name}"
        if isinstance(value := settings.get_value(name), Path)
        else describe_setting(name, settings)
        for name in format_query_parameters(analysis.settings.reset_display())
        if name not in _STATED_SETTINGS and not name.endswith("vintage")
    ]
    if changed:
        yield "Settings", "; ".join(changed) + "."
    yield "Simulation", f"{settings.paths:,} joint paths, with seed {settings.seed}."
    for text in (*warnings, *list_series_notes(summary.forecast.history for summary in summaries)):
        yield "Note", text
    if dataset.terms:
        yield "Terms", " ".join([*dataset.notices, dataset.terms])
