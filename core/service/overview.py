"""The forecasts of every series in a panel."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats
from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.series import Series
from ..evaluation.cutoffs import estimate_fit_cost
from ..io.csv import Table, concatenate_tables
from .analysis import Analysis
from .cache import call_shared
from .figures import KeyFigures, Risk, Trough, compute_key_figures, compute_risk, compute_trough
from .forecasts import batch_forecasts
from .prices import build_price_basis
from .scenario import estimate_national_factor, get_settings_key, resolve_scenario
from .series_forecast import ForecastTable, SeriesForecast
from .tables import MessageLog, map_analyses

MAX_OVERVIEW_COST = 3_000_000  # in the units of `estimate_fit_cost`: about a minute
SMALL_OVERVIEW_COST = 30_000


@dataclass(frozen=True, eq=False)
class OverviewEntry:
    history: Series  # in levels
    description: str
    table: ForecastTable  # in the units shown
    median: Floats  # in levels
    figures: KeyFigures
    risk: Risk
    trough: Trough | None  # under a scenario
    beta: float  # under a scenario; else NaN
    is_portfolio: bool
    scenario_label: str


@dataclass(frozen=True, eq=False)
class Overview:
    method: str
    entries: tuple[OverviewEntry, ...]  # the largest median rise first
    errors: tuple[str, ...]
    # The history and median forecast of the nation, or else of the median series; 100 at the origin.
    reference: Series | None

    @property
    def scenario_label(self) -> str:
        return self.entries[0].scenario_label if self.entries else ""

    def get_rank(self, series_key: str) -> tuple[int, int] | None:
        """Return the rank of a series and the number of ranked series."""
        keys = [
            entry.history.key
            for entry in self.entries
            if entry.figures.final_change.is_percent and not entry.is_portfolio
        ]
        return (keys.index(series_key) + 1, len(keys)) if series_key in keys and len(keys) > 1 else None

    def rank_troughs(self) -> list[tuple[OverviewEntry, Trough]]:
        """Return the troughs under the scenario, deepest first, without the portfolio's."""
        pairs = [(entry, entry.trough) for entry in self.entries if entry.trough and not entry.is_portfolio]
        return sorted(pairs, key=lambda pair: pair[1].median)

    def select_entries(self, requested: list[Series]) -> list[OverviewEntry]:
        return [entry for series in requested for entry in self.entries if entry.history.key == series.key]

    def to_table(self) -> Table:
        entries = sorted(self.entries, key=lambda entry: entry.history.key)
        return concatenate_tables([entry.table.to_table(entry.history.key) for entry in entries])


@memoize(64, key=get_settings_key)
def estimate_overview_cost(analysis: Analysis) -> float:
    """Return the cost in the units of `estimate_fit_cost`; drawing paths costs about 1 per 200 values."""
    fit_cost = sum(estimate_fit_cost(series, analysis.period)[-1] for series in analysis.panel_series)
    return float(fit_cost + len(analysis.panel_series) * analysis.settings.paths * analysis.horizon / 200)


def compute_overview(analysis: Analysis) -> Overview:
    return call_shared(_compute_overview, analysis)


@memoize(
    100_000_000,
    size=lambda overview: sum(2000 + 100 * len(entry.median) for entry in overview.entries),
    key=get_settings_key,
)
def _compute_overview(analysis: Analysis) -> Overview:
    if (cost := estimate_overview_cost(analysis)) > MAX_OVERVIEW_COST:
        raise LogcastError(
            f"Forecasting all {len(analysis.panel_series):,} series has an estimated cost of {cost:,.0f},"
            f" over the page limit of {MAX_OVERVIEW_COST:,}. Use `logcast forecast`, or reduce the horizon or"
            " the paths."
        )
    return build_overview(analysis, [*analysis.panel_series, *filter(None, [analysis.portfolio])])


def build_overview(analysis: Analysis, all_series: list[Series]) -> Overview:
    analyses, log = [analysis.with_series(series) for series in all_series], MessageLog()
    forecast_analysis = batch_forecasts(analyses)
    entries = map_analyses(lambda member: _build_entry(member, forecast_analysis(member)), analyses, log)
    changes = {entry: entry.figures.final_change for entry in entries}
    entries.sort(key=lambda entry: (not changes[entry].is_percent, -changes[entry].median))
    reference = _join_national_forecast(analysis, entries) or _compute_median_series(entries)
    return Overview(analysis.method, tuple(entries), tuple(log.errors), reference)


def join_forecast(entry: OverviewEntry, is_rebased: bool) -> Series:
    """Return the history followed by the median forecast; if rebased, 100 at the origin."""
    history = entry.history
    values = np.append(history.values, entry.median)
    # Rounded, or a chart would stretch a constant series' rounding errors to its full height.
    values = (100 * values / history.values[-1]).round(10) if is_rebased else values
    dates = np.append(history.dates, entry.table.dates)
    return Series(history.key, history.measure, history.frequency, dates, values, history.title)


def _build_entry(analysis: Analysis, forecast: SeriesForecast) -> OverviewEntry:
    scenario = forecast.scenario
    return OverviewEntry(
        forecast.history,
        forecast.details.description,
        forecast.table,
        forecast.compute_table("level").median,
        compute_key_figures(forecast),
        compute_risk(forecast, analysis.settings.threshold),
        compute_trough(forecast) if scenario else None,
        scenario.get_beta(forecast.history) if scenario and not analysis.is_portfolio else np.nan,
        analysis.is_portfolio,
        forecast.scenario_label,
    )


def _join_national_forecast(analysis: Analysis, entries: list[OverviewEntry]) -> Series | None:
    """Return None unless a national index reaches the latest origin."""
    if not analysis.national or not entries:
        return None
    latest = max((entry.history for entry in entries), key=lambda history: history.dates[-1])
    analysis = analysis.with_series(analysis.find_series(latest.key))
    try:
        factor = estimate_national_factor(analysis)
    except LogcastError:
        return None
    if not len(factor.history.dates) or factor.history.dates[-1] != latest.dates[-1]:
        return None
    basis = build_price_basis(analysis.with_settings(purchase_price=None))
    history = basis.convert_observations(factor.history.slice_dates(None, latest.dates[-1]))
    dates, changes = history.get_future_dates(analysis.horizon), factor.log_median[: analysis.horizon]
    if analysis.settings.scenario:
        changes = changes + resolve_scenario(analysis).extend_log_deviations(analysis.horizon)
    values = np.append(history.values / history.values[-1], np.exp(changes) * basis.compute_factors(dates))
    return replace(history, dates=np.append(history.dates, dates), values=100 * values)


def _compute_median_series(entries: list[OverviewEntry]) -> Series | None:
    """Return the median of the rebased series that end latest, on the dates that half of them have."""
    positive = [entry for entry in entries if entry.history.is_positive and not entry.is_portfolio]
    last_date = max((entry.history.dates[-1] for entry in positive), default=None)
    lines = [
        join_forecast(entry, is_rebased=True) for entry in positive if entry.history.dates[-1] == last_date
    ]
    if len(lines) < 3:
        return None
    longest = max(lines, key=lambda line: len(line.dates))
    values = np.array([line.get_values_at(longest.dates) for line in lines])
    is_covered = 2 * np.count_nonzero(~np.isnan(values), axis=0) >= len(lines)
    median = np.nanmedian(values[:, is_covered], axis=0)
    return Series("Median", longest.measure, longest.frequency, longest.dates[is_covered], median)
