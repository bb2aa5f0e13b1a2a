"""Scenarios and portfolios in words."""

from collections.abc import Sequence

from ...service.analysis import Analysis
from ...service.figures import ForecastSummary, Trough
from ...service.overview import Overview
from .context import Card, describe_subject, get_panel_noun, shorten_name
from .forecast import build_change_card, build_headline, format_change_dates
from .numbers import format_percent, format_probability

MIN_HEADLINE_FALL = 2  # percent; noise alone gives most paths a shallower trough
TROUGH_DEFINITION = (
    "A trough is the lowest seasonally adjusted level within the horizon, relative to the last observation:"
    " the median over the simulated paths."
)


def build_scenario_headline(summary: ForecastSummary) -> str:
    """Give the trough if the scenario brings a fall, and else the change at the horizon."""
    forecast, trough = summary.forecast, summary.trough
    if forecast.scenario is None or trough is None or trough.median > -MIN_HEADLINE_FALL:
        return build_headline(summary.analysis, summary.figures)
    frequency, is_real = forecast.history.frequency, summary.analysis.settings.prices == "real"
    timing = f"to a trough {frequency.format_with_preposition(trough.date)}"
    if trough.date == forecast.dates[-1]:  # the fall may continue after the horizon
        timing = f"by {frequency.format_label(trough.date)}"
    return (
        f"{describe_subject(summary.analysis)}: a fall of {format_percent(-trough.median, is_signed=False)}"
        f"{' in real terms' * is_real} {timing}, under the hypothetical scenario “{forecast.scenario.name}”."
    )


def describe_choices(summaries: Sequence[ForecastSummary]) -> str:
    """Summarize one series' forecasts under the built-in scenarios."""
    subject = describe_subject(summaries[0].analysis)
    troughs = [summary.trough.median for summary in summaries if summary.trough and summary.forecast.scenario]
    return (
        f"{subject}: the trough is between {format_percent(max(troughs))} and {format_percent(min(troughs))}"
        f" under {len(troughs)} hypothetical scenarios. Choose one to see it."
    )


def build_scenario_cards(conditional: ForecastSummary, unconditional: ForecastSummary) -> list[Card]:
    trough, final = conditional.trough, conditional.figures.final_change
    frequency = conditional.forecast.history.frequency
    cards = [
        *([("Trough", format_percent(trough.median), format_trough_interval(trough))] if trough else []),
        build_change_card(format_change_dates(frequency, final), final),
        build_change_card("Without the scenario", unconditional.figures.final_change),
    ]
    chance, other = (summary.risk.p_ever_below_threshold for summary in (conditional, unconditional))
    if chance is not None and other is not None:
        label = f"Chance of a {conditional.risk.threshold:g}% fall"
        detail = f"by {frequency.format_label(final.date)}; {format_probability(other)} without the scenario"
        cards.append((label, format_probability(chance), detail))
    return cards


def format_trough_interval(trough: Trough) -> str:
    return f"80% interval {format_percent(trough.low)} to {format_percent(trough.high)}"


def describe_national_path(summary: ForecastSummary) -> str:
    """Say what the scenario assumes for the nation, and how strongly the series responds."""
    if (scenario := summary.forecast.scenario) is None:
        return ""
    analysis = summary.analysis
    assumed, expected = scenario.compute_national_changes(analysis.horizon)
    history, lowest = analysis.training_series, int(assumed.argmin())
    labels = list(map(history.frequency.format_label, history.get_future_dates(analysis.horizon)))
    has_recovery = bool(assumed[lowest] < min(assumed[-1], 0) - 0.05)
    dip = f" {format_percent(assumed[lowest])} by {labels[lowest]} and" * has_recovery
    text = (
        f"The scenario has nominal US prices change by{dip} {format_percent(assumed[-1])} by {labels[-1]},"
        f" against {format_percent(expected[-1])} in the unconditional forecast."
    )
    if analysis.is_portfolio:
        return text
    name, beta = shorten_name(history.name), scenario.get_beta(history)
    return f"{text} {name} moves by {beta:.2f}% for each 1% of that difference (its beta)."


def build_ranking_headline(analysis: Analysis, overview: Overview) -> str:
    ranked = overview.rank_troughs()
    first, last = (
        f"{shorten_name(entry.history.name, 40)} ({format_percent(trough.median)})"
        for entry, trough in (ranked[0], ranked[-1])
    )
    count = f"{len(ranked):,} {get_panel_noun(analysis)}"
    return f"Of {count}, the trough is deepest in {first} and shallowest in {last}."
