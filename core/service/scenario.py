"""Resolving the `scenario` setting to a national path, and finding the national factor that it conditions."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.forecast import Forecast
from ..base.series import Dataset, Series
from ..datasets import catalog
from ..io.reader import read_path
from ..models.paths.conditioning import Exposures, condition_forecast, estimate_exposures
from ..models.paths.factor import align_series
from ..models.paths.seasonality import estimate_season, round_up
from .analysis import Analysis
from .fitting import predict_analyses
from .settings import Settings

SCENARIO_LABELS = {
    "fed-2026-baseline": "Fed 2026 baseline",
    "fed-2026-severely-adverse": "Fed 2026 severely adverse",
    "replay-2007": "Replay of 2007",
}
MIN_STATE_COUNT = 10  # for a user's file, whose nation is the mean of its states
MIN_HISTORY_YEARS = 3
SCENARIO_REQUIREMENT = (
    "A scenario is a path of US house prices, which reaches a series through its past response to the"
    f" national index. That needs an FHFA data set, or a file with at least {MIN_STATE_COUNT} US states by"
    " month, quarter or year."
)
_REPLAY_SPAN = (np.datetime64("2007-01-01"), np.datetime64("2013-01-01"))
_REPLAY_NOTE = "It repeats FHFA's national index from 2007 Q1 to 2013 Q1, and is not a forecast."
_OWN_NOTE = "It is an assumption, not a forecast."


class ScenarioError(LogcastError):
    """An error that all series share, so a command reports it once."""

    def format_for_series(self, name: str) -> str:
        return str(self)


@dataclass(frozen=True, eq=False)
class NationalFactor:
    """The nation at one origin, under one method. Its median forecast is the weighted mean of the series'."""

    history: Series
    rows: dict[str, int]  # of `exposures`, by series key
    exposures: Exposures
    log_median: Floats  # the change since the origin, over whole years
    season: Floats  # the seasonal part of `log_median`


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    notes: tuple[str, ...]
    factor: NationalFactor
    log_deviations: Floats  # of the nation from its median forecast, while the scenario lasts

    @property
    def label(self) -> str:
        return f"Hypothetical scenario: {self.name}"

    def get_beta(self, series: Series) -> float:
        return float(self.factor.exposures.betas[self.factor.rows[series.key]])

    def condition(self, series: Series, forecast: Forecast) -> Forecast:
        if series.key not in self.factor.rows:
            raise LogcastError(f"{series.name} has values of zero or less, so a scenario cannot scale it.")
        correlation = float(self.factor.exposures.correlations[self.factor.rows[series.key]])
        return condition_forecast(forecast, self.log_deviations, self.get_beta(series), correlation)

    def extend_log_deviations(self, horizon: int) -> Floats:
        return np.pad(self.log_deviations, (0, horizon - len(self.log_deviations)), "edge")

    def compute_national_changes(self, horizon: int) -> tuple[Floats, Floats]:
        """Return the nation's seasonally adjusted percent changes: under the scenario, and without it."""
        median = (self.factor.log_median - self.factor.season)[:horizon]
        return 100 * np.expm1(median + self.extend_log_deviations(horizon)), 100 * np.expm1(median)


def has_national_factor(dataset: Dataset) -> bool:
    return bool(dataset.national_data) or (
        dataset.is_us
        and len(dataset.select_measure(None)) >= MIN_STATE_COUNT
        and dataset.series[0].frequency.months > 0
    )


def validate_national_factor(dataset: Dataset) -> None:
    if not has_national_factor(dataset):
        raise ScenarioError(
            f"{dataset.title} has no national factor, so it has no scenarios. {SCENARIO_REQUIREMENT}"
        )


def read_scenario_bytes(settings: Settings) -> bytes:
    """Return the content of a scenario file for cache keys, because it may change between calls."""
    path = settings.scenario
    return path.read_bytes() if isinstance(path, Path) and path.is_file() else b""


def get_settings_key(analysis: Analysis) -> object:
    """Return a cache key for what the forecasts of a panel depend on."""
    settings, releases = analysis.settings, (analysis.national, analysis.pin_settings().indicators_vintage)
    data = analysis.panel_series[0], analysis.panel.digest
    return data, settings.reset_display(), read_scenario_bytes(settings), releases


def _get_origin_key(analysis: Analysis) -> object:
    return get_settings_key(analysis), analysis.training_series.dates[-1], analysis.horizon


@memoize(64, key=_get_origin_key)
def resolve_scenario(analysis: Analysis) -> Scenario:
    validate_national_factor(analysis.dataset)
    setting, history = analysis.settings.scenario, analysis.training_series
    if isinstance(setting, Path):
        name, note, (months, levels) = setting.name, _OWN_NOTE, _read_scenario_file(setting, history)
    elif isinstance(setting, tuple):
        changes = ", ".join(f"{change:+g}%" if change else "0%" for change in setting[:10]).replace("-", "−")
        name, note = f"US prices {changes}{', …' * (len(setting) > 10)} by year", _OWN_NOTE
        months, levels = 12 * np.arange(len(setting) + 1), np.cumprod([1, *(1 + np.array(setting) / 100)])
    else:
        path = _open_replay() if setting == "replay-2007" else catalog.open_fed_scenarios()[str(setting)]
        name, months, levels = SCENARIO_LABELS[str(setting)], 3 * np.arange(len(path.values)), path.values
        note = path.note.replace("A hypothetical", "It is a")
    frequency, horizon = history.frequency, analysis.horizon
    steps = np.arange(1, min(horizon, months[-1] // frequency.months) + 1)
    if not len(steps):
        raise ScenarioError(f"The scenario {name} ends before the first {frequency.noun} of the forecast.")
    factor = estimate_national_factor(analysis)
    median = factor.log_median - factor.season * (not isinstance(setting, Path))
    log_deviations = (
        np.interp(steps * frequency.months, months, np.log(levels / levels[0])) - median[: len(steps)]
    )
    notes = [f"Hypothetical scenario: {name}. {note}"]
    if len(steps) < horizon:
        notes.append(
            f"The scenario ends in {frequency.format_label(history.get_future_dates(len(steps))[-1])}. After"
            " that, prices grow as in the unconditional forecast, from the level reached, and national risk"
            " returns."
        )
    if analysis.national is None:
        notes.append("The file's series are taken to be house prices, and the nation to be their mean.")
    return Scenario(name, tuple(notes), factor, log_deviations)


def estimate_national_factor(analysis: Analysis) -> NationalFactor:
    return _estimate_national_factor(analysis.without_adjustments().with_settings(weights=(), units="level"))


@memoize(64, key=_get_origin_key)
def _estimate_national_factor(analysis: Analysis) -> NationalFactor:
    history = analysis.training_series
    origin, year = history.dates[-1], history.frequency.periods_per_year
    base = analysis.with_origin(origin).with_settings(horizon=round_up(analysis.horizon, year))
    members = [
        base.with_series(series)
        for series in analysis.panel_series
        if series.get_values_at(history.dates[-1:])[0] > 0
        and base.with_series(series).training_series.is_positive
    ]
    histories = [member.training_series for member in members]
    if max((len(series.dates) for series in histories), default=0) < MIN_HISTORY_YEARS * year:
        raise ScenarioError(
            f"A scenario needs {MIN_HISTORY_YEARS} years of positive values up to the origin."
        )
    nation = _find_nation(analysis, histories)
    logs = np.log(align_series([nation, *histories], origin))
    exposures = estimate_exposures(logs[1:], logs[0], year)
    with np.errstate(invalid="ignore", divide="ignore"):
        changes = (
            np.log(predict_analyses(members, base.horizon).distribution.compute_median()) - logs[1:, -1:]
        )
    is_valid = np.isfinite(changes).all(axis=1)
    if not exposures.weights[is_valid].any():
        raise ScenarioError("No series has a positive median forecast, so there is no national forecast.")
    log_median = np.average(changes[is_valid], axis=0, weights=exposures.weights[is_valid])
    past = (
        exposures.weights @ np.nan_to_num(logs[1:] - logs[1:, -1:])
        if np.isnan(logs[0, -1])
        else logs[0] - logs[0, -1]
    )
    rows = {series.key: row for row, series in enumerate(histories)}
    return NationalFactor(nation, rows, exposures, log_median, estimate_season(past, log_median, year))


def _find_nation(analysis: Analysis, histories: list[Series]) -> Series:
    """Return the national index up to the origin: the panel's own, the publisher's, or the series' mean."""
    longest = max(histories, key=lambda series: len(series.dates))
    for series in histories:
        if series.key.casefold() in ("us", "usa", "united states"):
            return series
    if national := analysis.national:
        measure = longest.measure if longest.measure in national.measures else None
        return national.find_series("USA", measure).slice_dates(longest.dates[0], longest.dates[-1])
    changes = np.diff(np.log([series.get_values_at(longest.dates) for series in histories]))
    mean_changes = np.nansum(changes, axis=0) / np.isfinite(changes).sum(axis=0).clip(1)
    return replace(
        longest, key="Mean", title="Mean of all series", values=np.exp(np.append(0, mean_changes.cumsum()))
    )


def _open_replay() -> Series:
    """The oldest stored release is used, so that a new download does not change the scenario."""
    dataset = catalog.open_dataset("fhfa-us-po", catalog.list_releases("fhfa-us-po")[-1])
    return replace(dataset.find_series("USA", "sa").slice_dates(*_REPLAY_SPAN), note=_REPLAY_NOTE)


def _read_scenario_file(path: Path, history: Series) -> tuple[Ints, Floats]:
    """Return the months since the origin, and the national index then."""
    try:
        series, *others = read_path(path).series
    except LogcastError as error:
        raise ScenarioError(f"Invalid scenario file {path.name}. {error}") from None
    origin = history.dates[-1]
    series = series.slice_dates(first := series.frequency.floor_date(origin), None)
    if others or first not in series.dates[:1] or not series.is_positive:
        raise ScenarioError(
            f"Invalid scenario file {path.name}. Expected the columns date and value, with positive levels of"
            f" the national index from the origin, {history.frequency.format_label(origin)} ({origin})."
        )
    is_observed = ~np.isnan(series.values)
    months = series.dates[is_observed].astype("M8[M]") - first.astype("M8[M]")
    return months.astype(np.int64), series.values[is_observed]
