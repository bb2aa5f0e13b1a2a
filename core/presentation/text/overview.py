"""The forecasts of many series in words."""

from ...service.analysis import Analysis
from ...service.overview import Overview
from .context import get_panel_noun, shorten_name
from .forecast import build_headline, format_change, format_lead_time, format_total


def build_overview_headline(analysis: Analysis, overview: Overview) -> str:
    entries = [entry for entry in overview.entries if not entry.is_portfolio] or list(overview.entries)
    if len(entries) == 1:
        series = analysis.find_series(entries[0].history.key)
        return build_headline(analysis.with_series(series), entries[0].figures)
    totals = {entry.history.name: demand for entry in entries if (demand := entry.figures.demand)}
    if len(totals) == len(entries):
        name, demand = max(totals.items(), key=lambda item: item[1].total)
        span = analysis.series.frequency.format_count(analysis.horizon)
        return (
            f"All {len(totals):,} series are intermittent. The largest mean total over the next {span}"
            f" is {format_total(demand.total, demand.high)}, for {shorten_name(name)}."
        )
    entries = [entry for entry in entries if not entry.figures.demand]
    ranked = [entry for entry in entries if entry.figures.final_change.is_percent] or entries
    highest, lowest = (
        f"{format_change(entry.figures.final_change)} for {shorten_name(entry.history.name)}"
        for entry in (ranked[0], ranked[-1])
    )
    rising_count = sum(entry.figures.final_change.median > 0 for entry in entries)
    lead_time = format_lead_time(analysis.series.frequency, ranked[0].figures.final_change.step)
    share = f"{rising_count:,} of" if rising_count < len(entries) else "all"
    is_like = any(entry.figures.final_change.base_date < entry.history.dates[-1] for entry in entries)
    base = " than in the same season last observed" * is_like
    condition = ", under the scenario" * bool(overview.scenario_label)
    return (
        f"{lead_time}{condition}, {share} {len(entries):,} {get_panel_noun(analysis)}"
        f" {'is' if rising_count == 1 else 'are'} forecast to be higher{base}."
        + f" Median changes run from {highest} to {lowest}." * (len(ranked) > 1)
        + f" That leaves out {len(totals):,} intermittent series." * bool(totals)
    )
