"""A forecast in words."""

import numpy as np

from ...base.forecast import Outlier
from ...base.frequency import Frequency
from ...service.analysis import Analysis
from ...service.figures import Change, Demand, ForecastSummary, KeyFigures
from ...service.revision import Revision
from ...service.series_forecast import SeriesForecast
from .context import (
    METHOD_LABELS,
    Card,
    build_footnote,
    describe_measure,
    describe_subject,
    format_span,
    get_panel_noun,
    join_sentences,
    join_words,
    shorten_name,
)
from .numbers import format_fixed, format_number, format_ordinal, format_percent, format_probability

MIN_RANKED_COUNT = 5  # fewer columns of a file are seldom comparable


def format_change(change: Change, value: float | None = None) -> str:
    """Format `value`, by default the median, in the units of `change`."""
    value = change.median if value is None else value
    if change.is_percent:
        return format_percent(value)
    return format_number(value, change.high - change.low, 3, is_signed=True)


def format_interval(change: Change) -> str:
    return f"{format_change(change, change.low)} to {format_change(change, change.high)}"


def format_total(value: float, high: float) -> str:
    """Format a sum over periods, with the decimals of its 80% interval's upper bound `high`."""
    return format_number(value, high, 3)


def format_demand(demand: Demand) -> list[str]:
    """Return the mean per period, the total with the bounds of its 80% interval, and the chance of zero."""
    totals = (format_total(value, demand.high) for value in (demand.total, demand.low, demand.high))
    return [format_number(demand.mean, digits=2), *totals, format_probability(demand.p_zero)]


def format_lead_time(frequency: Frequency, step: int) -> str:
    """Return `In 3 years` or `In 5 quarters`."""
    years, remainder = divmod(step, frequency.periods_per_year)
    return "In " + (
        frequency.format_count(step) if remainder else f"{years} years" if years > 1 else "one year"
    )


def format_change_dates(frequency: Frequency, change: Change) -> str:
    """Return `2025 Q4 to 2027 Q4`. The first date is the origin only if it is of the last one's season."""
    return " to ".join(map(frequency.format_label, (change.base_date, change.date)))


def build_headline(analysis: Analysis, figures: KeyFigures) -> str:
    if demand := figures.demand:  # a change from one period, often zero, says nothing about such a series
        frequency = analysis.series.frequency
        mean, total, low, high, _ = format_demand(demand)
        end = frequency.format_label(figures.final_change.date)
        return (
            f"{describe_subject(analysis)}: the mean forecast is {mean} a {frequency.noun}, or {total} in"
            f" total by {end}, with an 80% interval of {low} to {high}."
        )
    change = figures.final_change
    size = format_change(change, abs(change.median)).lstrip("+")
    movement = f"a {'rise' if change.median > 0 else 'fall'} of {size}" if size.strip("0.%") else "no change"
    interval = f", with an 80% interval of {format_interval(change)}" * (change.high > change.low)
    condition = "under the scenario, " * bool(analysis.settings.scenario)
    basis = " in real terms" * (analysis.settings.prices == "real")
    basis += f" in the {change.period_count}-day average" * (change.period_count > 1)
    return (
        f"{describe_subject(analysis)}: {condition}the median forecast is {movement}{basis}"
        f" from {format_change_dates(analysis.series.frequency, change)}{interval}."
    )


def build_summary(summary: ForecastSummary) -> str:
    """Return a paragraph to paste into a brief. It names the method, the measure and the source."""
    analysis, forecast, figures = summary.analysis, summary.forecast, summary.figures
    final, rate, growth = figures.final_change, figures.final_change.annual_rate, figures.last_year_change
    measure, adjustment = (
        describe_measure(analysis),
        ", seasonally adjusted," * _ends_in_other_season(forecast),
    )
    changes = [
        "" if rate is None else f"The median amounts to {format_percent(rate)} a year",
        "" if growth is None else f"The change over the last year was {format_change(final, growth)}",
        f"The chance of ending lower{adjustment} is {format_probability(summary.risk.p_lower)}",
    ]
    if demand := figures.demand:
        noun = forecast.history.frequency.noun
        changes = [f"The chance of zero in any one {noun} is {format_probability(demand.p_zero)}"]
    if analysis.settings.purchase_price:
        median, low, high = (
            f"${forecast.compute_table('level').quantiles[name][-1]:,.0f}"
            for name in ("median", "lo80", "hi80")
        )
        changes.append(f"The home's median value at the horizon is {median} (80% interval {low} to {high})")
    sentences = join_sentences(
        build_headline(analysis, figures),
        *changes,
        measure and f"Measure: {measure}",
        *forecast.notes,
        f"Method: {describe_method(forecast)}",
    )
    return build_footnote(analysis, sentences)


def describe_revision(forecast: SeriesForecast, revision: Revision) -> str:
    frequency = forecast.history.frequency

    def format_difference(value: float) -> str:
        if forecast.units == "level":
            return format_number(value, forecast.table.median[-1], is_signed=True)
        return f"{format_fixed(value, 1, is_signed=True)} points"

    origin, end = map(frequency.format_label, (revision.previous.dates[0], revision.date))
    before, now = (format_value(forecast, value) for value in (revision.previous_median, revision.median))
    cause = "That comes from the new observation; the earlier forecast is remade on today's revised history"
    if revision.revised_history is not None:
        cause = (
            f"New observations account for {format_difference(revision.new_observations)}, and revisions to"
            f" history since release {revision.previous_release}"
            f" for {format_difference(revision.revised_history)}"
        )
    return (
        f"From {origin}, the median for {end} was {before}."
        f" It is now {now}, a change of {format_difference(revision.change)}. {cause}."
    )


def describe_method(forecast: SeriesForecast) -> str:
    details = forecast.details
    intervals = "intervals learned from its backtest" if details.is_calibrated else "model-based intervals"
    shocks = " and resampled shocks" * forecast.simulation.is_bootstrap
    label = METHOD_LABELS[forecast.method]
    is_named = label.lower() in details.description.lower()
    model = details.description if is_named else f"{label} ({details.description})"
    regressors = join_words([shorten_name(effect.name, 30) for effect in details.regressor_effects])
    return join_sentences(f"{model}, with {intervals}{shocks}", regressors and f"Regressors: {regressors}")


def build_change_card(label: str, change: Change) -> Card:
    average = f"{change.period_count}-day average; " * (change.period_count > 1)
    return label, format_change(change), f"{average}80% interval {format_interval(change)}"


def build_cards(summary: ForecastSummary, rank: tuple[int, int] | None = None) -> list[Card]:
    forecast, figures, risk = summary.forecast, summary.figures, summary.risk
    frequency, (origin, end) = forecast.history.frequency, format_span(forecast)
    if demand := figures.demand:
        mean, total, low, high, chance = format_demand(demand)
        return [
            (f"Mean per {frequency.noun}", mean, "demand is intermittent"),
            (f"Total by {end}", total, f"80% interval {low} to {high}"),
            ("Chance of zero", chance, f"in any one {frequency.noun}"),
        ]
    cards = []
    for change in dict.fromkeys([figures.near_change, figures.final_change]):
        # A change from an earlier period of the same season is not a change from today.
        label = " on ".join(map(frequency.format_label, (change.date, change.base_date)))
        is_from_origin = change.base_date == forecast.history.dates[-1]
        cards.append(
            build_change_card(format_lead_time(frequency, change.step) if is_from_origin else label, change)
        )
    detail = f"than {origin}, " + (
        "seasonally adjusted"
        if _ends_in_other_season(forecast)
        else frequency.format_with_preposition(forecast.dates[-1])
    )
    cards.append(("Chance of ending lower", format_probability(risk.p_lower), detail))
    if risk.p_ever_below_threshold is not None:
        probability = format_probability(risk.p_ever_below_threshold)
        cards.append((f"Chance of a {risk.threshold:g}% fall", probability, f"at any time by {end}"))
    if rank and rank[1] >= MIN_RANKED_COUNT:
        detail = f"of {rank[1]:,} {get_panel_noun(summary.analysis)}"
        cards.append(("Rank by growth", format_ordinal(rank[0]), detail))
    return cards


def describe_outlier(outlier: Outlier, frequency: Frequency) -> str:
    """Return a phrase such as `Spike in Mar 2020 (+1,200)`."""
    first, last = map(frequency.format_label, (outlier.first_date, outlier.last_date))
    dates = (
        f"from {first} to {last}" if first != last else frequency.format_with_preposition(outlier.last_date)
    )
    effect = format_number(outlier.effect, digits=3, is_signed=True) + " at its peak" * (first != last)
    return f"{outlier.kind.capitalize()} {dates} ({effect})"


def describe_actuals(forecast: SeriesForecast) -> str:
    """Describe the last actual value within the horizon, in the units shown. Empty if there is none."""
    holdout, quantiles = forecast.shown_holdout, forecast.table.quantiles
    if not len(steps := np.flatnonzero(~np.isnan(holdout.values))):
        return ""
    step, actual = steps[-1], holdout.values[steps[-1]]
    levels = [
        level
        for level in (50, 80, 95)
        if quantiles[f"lo{level}"][step] <= actual <= quantiles[f"hi{level}"][step]
    ]
    value, median = (format_value(forecast, number) for number in (actual, quantiles["median"][step]))
    origin = format_span(forecast)[0]
    basis = {"level": "", "yoy": " on a year earlier", "change": f" since {origin}"}[forecast.units]
    position = f"inside the {levels[0]}% interval" if levels else "outside even the 95% interval"
    date = holdout.frequency.format_with_preposition(holdout.dates[step])
    return f"What happened: {value}{basis} {date}, against a median forecast of {median}. That is {position}."


def format_value(forecast: SeriesForecast, value: float) -> str:
    """Format a `value` in the units shown, with the decimals of the forecast's table."""
    if forecast.units != "level":
        return format_percent(value)
    peak = np.abs(forecast.table.median).max()
    # The last observation counts, so that the scenarios of one series have the same decimals.
    last = min(abs(forecast.history.values[-1]), 2 * peak)
    reference = max(peak, last, abs(forecast.table.quantiles["hi80"][0]))
    is_small_count = reference < 100 and not (forecast.history.values[-50:] % 1 > 0).any()
    return format_fixed(value, 1 + (reference < 1)) if is_small_count else format_number(value, reference)


def _ends_in_other_season(forecast: SeriesForecast) -> bool:
    return forecast.find_base_index(forecast.horizon) < len(forecast.history.dates) - 1
