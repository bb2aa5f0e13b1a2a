"""Backtests of the methods on a panel: as rows for a command, and as a track record for pages."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from ..base.arrays import Bools, Dates, Floats
from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.limits import MAX_BACKTEST_ROWS, MIN_OBSERVATIONS
from ..base.panel import Cutoffs
from ..base.series import Series
from ..evaluation import metrics
from ..evaluation.backtest import SCORED_LEVELS, BacktestResult, run_backtest
from ..evaluation.cutoffs import MAX_BACKTEST_COST, estimate_fit_cost, list_cutoffs, sample_cutoffs
from ..evaluation.metrics import MetricTable, Scores
from .analysis import Analysis
from .cache import get_memoized, load_or_compute
from .fitting import build_model_options, fit_forecaster
from .settings import PARAMETERS

CLI_COST_MULTIPLIER = 20  # someone who asks for the rows will wait longer than a page's user
MIN_PAGE_HORIZON = 36  # one backtest serves every horizon up to this
MIN_SCORED_COUNT = 8
MAX_DRAWN_FORECASTS = 30


@dataclass(frozen=True, eq=False)
class TrackRecord:
    """The backtest scores of one method. `evaluation.metrics.compute_scores` defines the metrics."""

    analysis: Analysis  # a result of `get_panel_analysis`
    by_horizon: MetricTable
    by_origin_year: MetricTable  # over all horizons
    origins: Dates  # one per scored forecast
    losses: Floats  # each forecast's relative quantile loss, averaged over horizons; NaN if it failed
    series_count: int
    independent_window_count: int  # non-overlapping horizons within the scored period
    failed_count: int
    is_sample: bool  # the panel is too large to use every origin

    @property
    def method(self) -> str:
        return self.analysis.method

    @property
    def uses_actual_regressors(self) -> bool:
        return bool(self.analysis.settings.regressors)


@dataclass(frozen=True, eq=False)
class MethodRank:
    record: TrackRecord
    p_value: float  # of the Diebold-Mariano test against the best method; NaN for that one or too few windows


def backtest_series(analysis: Analysis, series_keys: Collection[str]) -> tuple[BacktestResult, bool]:
    """Backtest some series from `from` to `asof`. Also return whether the origins are a sample.

    The method still learns from the whole panel.
    """
    panel, period = analysis.panel, analysis.period
    is_requested = np.array([series.key in series_keys for series in panel.series])

    def select_requested(cutoffs: Cutoffs) -> Cutoffs:
        return cutoffs.select_rows(is_requested[cutoffs.series_index] & _is_scorable(analysis, cutoffs))

    cutoffs = select_requested(list_cutoffs(panel))
    origin_count = len(cutoffs.time_index)
    costs = [estimate_fit_cost(series, period) for series in panel.series]
    total_cost = sum(costs[series][time] for series, time in zip(*cutoffs, strict=True))
    if total_cost > CLI_COST_MULTIPLIER * MAX_BACKTEST_COST:
        cutoffs = select_requested(sample_cutoffs(panel, period, CLI_COST_MULTIPLIER)[0])
    _validate_cutoffs(analysis, cutoffs)
    if len(cutoffs.time_index) * analysis.horizon > MAX_BACKTEST_ROWS:
        raise LogcastError(
            f"A backtest is limited to {MAX_BACKTEST_ROWS:,} rows. Set a later first origin (from), a shorter"
            " horizon or fewer series."
        )
    return _run_cached_backtest(analysis, cutoffs, analysis.horizon), len(cutoffs.time_index) < origin_count


def get_actuals(analysis: Analysis, backtest: BacktestResult) -> tuple[Dates, Floats]:
    """Return the dates and values that followed each cutoff up to `asof`; NaT and NaN after that."""
    dates, values = analysis.panel.get_actuals(backtest.cutoffs, backtest.quantiles.shape[1])
    if analysis.last_date is not None:
        is_late = dates > analysis.last_date
        dates[is_late], values[is_late] = np.datetime64("NaT", "D"), np.nan
    return dates, values


def score_backtest(analysis: Analysis, backtest: BacktestResult) -> Scores:
    _, actuals = get_actuals(analysis, backtest)
    return metrics.compute_scores(analysis.panel, backtest, actuals, analysis.period)


def get_panel_analysis(analysis: Analysis) -> Analysis:
    """Return an analysis that is equal for all views that share a track record, to key jobs and caches."""
    settings = analysis.without_adjustments().settings.reset_display()
    unused = ("weights", "threshold", "units", "paths", "seed", "shocks", "future")
    values = {"from": analysis.settings.from_, "horizon": analysis.horizon, "method": analysis.method}
    values |= {name: PARAMETERS[name].default for name in unused}
    return Analysis(analysis.dataset, analysis.panel_series[0], settings.with_values(values))


def compute_track_record(analysis: Analysis, is_series_only: bool = False) -> TrackRecord | None:
    """Score the method on the panel or on the series. Return None if too few forecasts are scored."""
    series_index = _get_series_index(analysis) if is_series_only else None
    return _compute_track_record(get_panel_analysis(analysis), series_index)


def get_cached_track_record(analysis: Analysis) -> TrackRecord | None:
    """Return the panel's track record if it is in memory. It starts no backtest."""
    record: TrackRecord | None = get_memoized(_compute_track_record, (get_panel_analysis(analysis), None))
    return record


@memoize(16, key=frozenset)
def rank_methods(records: Collection[TrackRecord]) -> list[MethodRank]:
    """Sort the panel's track records by quantile loss, and test each against the best.

    All are scored on the forecasts that every method made. A method that would leave too few is not ranked.
    """
    ranked: list[TrackRecord] = []
    is_common = np.array(True)
    for record in sorted(records, key=lambda record: np.isnan(record.losses).sum()):
        if np.count_nonzero(rows := is_common & ~np.isnan(record.losses)) >= MIN_SCORED_COUNT:
            ranked, is_common = [*ranked, record], rows
    for index, record in enumerate(ranked):
        if not np.isnan(record.losses[~is_common]).all():
            ranked[index] = _score_rows(record.analysis, None, is_common) or record
    best, *others = sorted(
        ranked, key=lambda record: record.by_horizon.compute_overall("relative_quantile_loss")
    )
    _, date_index, counts = np.unique(best.origins[is_common], return_inverse=True, return_counts=True)
    ranks = [MethodRank(best, np.nan)]
    for record in others:
        by_date = np.bincount(date_index, (record.losses - best.losses)[is_common]) / counts
        _, p_value = metrics.compute_diebold_mariano(by_date, best.independent_window_count)
        ranks.append(MethodRank(record, p_value))
    return ranks


def list_past_forecasts(analysis: Analysis, backtest: BacktestResult | None = None) -> list[Series]:
    """Return evenly spaced medians of this series' `backtest`, each from the actual value at its origin."""
    backtest = backtest or _run_page_backtest(get_panel_analysis(analysis), _get_series_index(analysis))[0]
    rows, lines = range(len(backtest.has_failed)), []
    for row in rows[:: -(1 + (len(rows) - 1) // MAX_DRAWN_FORECASTS) or 1][::-1]:
        history = analysis.panel.get_history(*(indices[row] for indices in backtest.cutoffs))
        dates = np.append(history.dates[-1], history.get_future_dates(analysis.horizon))
        values = np.append(history.values[-1], backtest.get_quantile("median")[row])
        lines.append(replace(history, dates=dates, values=values))
    return lines


@memoize(10_000_000, size=lambda record: 20_000 + (16 * len(record.losses) if record else 0))
def _compute_track_record(analysis: Analysis, series_index: int | None) -> TrackRecord | None:
    return _score_rows(analysis, series_index, np.array(True))


def _score_rows(analysis: Analysis, series_index: int | None, is_selected: Bools) -> TrackRecord | None:
    backtest, is_sample = _run_page_backtest(analysis, series_index)
    scores, origins = score_backtest(analysis, backtest), analysis.panel.get_origins(backtest.cutoffs)
    is_scored = ~np.isnan(scores["mae"]) & is_selected[..., None]
    scores = {name: np.where(is_scored, values, np.nan) for name, values in scores.items()}
    if np.count_nonzero(is_scored.any(axis=1)) < MIN_SCORED_COUNT:
        return None
    by_horizon = metrics.summarize_scores(scores, np.arange(1, analysis.horizon + 1))
    years = origins.astype("datetime64[Y]").astype(np.int64) + 1970
    with np.errstate(invalid="ignore"):
        losses = np.nansum(scores["relative_quantile_loss"], axis=1) / is_scored.sum(axis=1)
    period_count = np.ptp(analysis.series.frequency.to_ordinals(origins)) + 1
    return TrackRecord(
        analysis,
        by_horizon,
        metrics.summarize_scores(scores, years[:, None]),
        origins,
        losses,
        series_count=len(np.unique(backtest.cutoffs.series_index)),
        independent_window_count=max(1, int(period_count // by_horizon.groups[-1])),
        failed_count=int(backtest.has_failed.sum()),
        is_sample=is_sample,
    )


@memoize(30_000_000, size=lambda result: result[0].quantiles.nbytes + 10_000)
def _run_page_backtest(analysis: Analysis, series_index: int | None) -> tuple[BacktestResult, bool]:
    """Return the scored rows of the panel or of one series, and whether the origins are a sample.

    By default they are the last two thirds. A series has a backtest of its own until the panel's is ready.
    """
    if series_index is not None and get_cached_track_record(analysis):
        backtest, is_sample = _run_page_backtest(analysis, None)
        return backtest.select(backtest.cutoffs.series_index == series_index, analysis.horizon), is_sample
    cutoffs, probability = sample_cutoffs(analysis.panel, analysis.period)
    _validate_cutoffs(analysis, cutoffs)
    is_scored, origins = _is_scorable(analysis, cutoffs), analysis.panel.get_origins(cutoffs)
    first, last = origins.min(), origins.max()
    if analysis.settings.from_ is None:
        end = last if analysis.last_date is None else min(analysis.last_date, last)
        is_scored &= origins >= first + (end - first) // 3
    is_sample = bool((probability[is_scored] < 1).any())
    # The first third is computed only if needed. The partition is fixed, so that no `from` repeats work.
    is_late, horizon = origins >= first + (last - first) // 3, max(MIN_PAGE_HORIZON, analysis.horizon)
    is_requested = np.full(len(origins), True) if series_index is None else cutoffs[0] == series_index
    quantiles = np.empty((len(origins), analysis.horizon, len(SCORED_LEVELS)))
    has_failed = np.empty(len(origins), bool)
    for rows in (is_requested & ~is_late, is_requested & is_late):
        if is_scored[rows].any():
            part = _run_cached_backtest(analysis, cutoffs.select_rows(rows), horizon)
            quantiles[rows], has_failed[rows] = part.quantiles[:, : analysis.horizon], part.has_failed
    backtest = BacktestResult(cutoffs, quantiles, has_failed)
    return backtest.select(is_scored & is_requested, analysis.horizon), is_sample


def _validate_cutoffs(analysis: Analysis, cutoffs: Cutoffs) -> None:
    if not len(cutoffs.time_index):
        raise LogcastError(
            f"The {analysis.series.frequency.adjective} series have no origin in the requested period with"
            f" {MIN_OBSERVATIONS} observations up to it and one after it."
        )


def _run_cached_backtest(analysis: Analysis, cutoffs: Cutoffs, horizon: int) -> BacktestResult:
    cutoffs_digest = sha256(np.array(cutoffs).tobytes()).hexdigest()
    return load_or_compute(
        analysis.dataset.key,
        analysis.panel,
        ("backtest", analysis.method, build_model_options(analysis), cutoffs_digest, horizon),
        lambda: run_backtest(fit_forecaster(analysis), cutoffs, horizon),
    )


def _get_series_index(analysis: Analysis) -> int:
    if analysis.is_portfolio:
        raise LogcastError("The portfolio has no backtest of its own. Choose one of its series or all.")
    return analysis.panel_series.index(analysis.series)


def _is_scorable(analysis: Analysis, cutoffs: Cutoffs) -> Bools:
    """Return which cutoffs are at or after `from` and are followed by a period up to `asof`."""
    next_dates = analysis.panel.get_actuals(cutoffs, 1)[0][:, 0]
    is_scorable = ~np.isnat(next_dates) if analysis.last_date is None else next_dates <= analysis.last_date
    if (first_date := analysis.get_first_date(analysis.settings.from_)) is not None:
        is_scorable &= analysis.panel.get_origins(cutoffs) >= first_date
    return is_scorable
