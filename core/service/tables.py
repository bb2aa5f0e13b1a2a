"""The outputs that the command line prints and the Python API returns. One invalid series stops no other."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields
from functools import wraps
from typing import Any

import numpy as np

from ..base.errors import LogcastError
from ..base.panel import Panel
from ..base.parallel import map_parallel
from ..base.series import Dataset, Series
from ..datasets import catalog
from ..evaluation.backtest import BacktestResult
from ..evaluation.metrics import summarize_scores
from ..io.csv import Table, concatenate_tables, repeat_text
from ..models.registry import MODELS
from . import backtests
from .analysis import Analysis
from .cache import load_or_compute
from .figures import compute_annual, compute_risk
from .fitting import fit_arima, prepare_series
from .forecasts import batch_forecasts
from .regressors import is_regressor
from .revision import compute_revision
from .scenario import read_scenario_bytes
from .series_forecast import INTERVAL_COLUMNS, SeriesForecast
from .settings import Settings

SUMMARY_METRICS = ("mae", "mase", "bias", "quantile_loss", "coverage80", "coverage95")
_BATCH_SIZE = 1000  # cutoffs per table of a backtest

type Command[Row] = Callable[[Sequence[Analysis], MessageLog], list[Row]]


@dataclass
class MessageLog:
    """Collects warnings and errors, and passes each on once."""

    emit: Callable[[str], None] = lambda message: None
    messages: dict[str, bool] = field(default_factory=dict)  # whether each is an error

    @property
    def errors(self) -> list[str]:
        return [message for message, is_error in self.messages.items() if is_error]

    def add_warnings(self, *messages: str) -> None:
        for message in messages:
            if message not in self.messages:
                self.messages[message] = False
                self.emit(message)

    def add_error(self, message: str) -> None:
        self.add_warnings(message)
        self.messages[message] = True


def open_or_download(data: str, vintage: str | None, log: MessageLog) -> Dataset:
    if not catalog.list_releases(data) and catalog.can_download(data):
        log.add_warnings(f"Downloading {data}. {catalog.get_download_terms(data)}".strip())
        catalog.download(data)
    dataset = catalog.open_dataset(data, vintage)
    if not vintage and (warning := catalog.get_overdue_warning(data)):
        log.add_warnings(warning)
    return dataset


def select_analyses(
    dataset: Dataset, settings: Settings, names: Sequence[str], log: MessageLog
) -> list[Analysis]:
    """Return an analysis for each name, or for every series but the regressors if there are no names."""
    selected: list[Series] = []
    candidates, default = dataset.select_measure(settings.measure), Analysis.from_settings(dataset, settings)
    if settings.weights:
        candidates = (*candidates, default.holdings.series)
    for name in (*names, *settings.compare):
        try:
            key = default.find_series(name).key
            selected += [series for series in candidates if series.key == key]
        except LogcastError as error:
            log.add_error(str(error))
    if not names and not settings.compare:
        selected = [series for series in candidates if not is_regressor(series, settings.regressors)]
    analyses = [Analysis(dataset, series, settings) for series in dict.fromkeys(selected)]
    log.add_warnings(*(warning for analysis in analyses for warning in analysis.get_warnings()))
    return analyses


def map_analyses[Result](
    function: Callable[[Analysis], Result],
    analyses: Sequence[Analysis],
    log: MessageLog,
    mapper: Callable[..., Iterable[Any]] = map_parallel,
) -> list[Result]:
    """Return the result of `function` for each analysis, except those whose error is logged."""

    def capture_error(analysis: Analysis) -> Result | LogcastError:
        try:
            return function(analysis)
        except LogcastError as error:
            return LogcastError(error.format_for_series(analysis.series.name))

    results = list(mapper(capture_error, analyses))
    for error in (result for result in results if isinstance(result, LogcastError)):
        log.add_error(str(error))
    return [result for result in results if not isinstance(result, LogcastError)]


def cache_output[Row](command: Command[Row]) -> Command[Row]:
    """Cache a command's output and messages by its settings and the content of every input."""

    @wraps(command)
    def load_output(analyses: Sequence[Analysis], log: MessageLog) -> list[Row]:
        if not analyses:
            return []
        first, own_log = analyses[0], MessageLog()
        settings = first.settings
        cpi = settings.prices == "real" and catalog.open_indicators(settings.indicators_vintage)
        datasets = first.dataset, first.indicators, first.national if settings.scenario else None, cpi
        inputs = tuple(series for dataset in datasets if dataset for series in dataset.series)
        key = (
            command.__name__,
            settings,
            read_scenario_bytes(settings),
            [getattr(first.dataset, item.name) for item in fields(Dataset) if item.name != "series"],
            [(series.measure, series.code) for series in inputs],
            [(analysis.series.key, analysis.series.frequency.name) for analysis in analyses],
        )
        rows, messages = load_or_compute(
            first.dataset.key, Panel(inputs), key, lambda: (command(analyses, own_log), own_log.messages)
        )
        for message, is_error in messages.items():
            (log.add_error if is_error else log.add_warnings)(message)
        return deepcopy(rows)

    return load_output


@cache_output
def tabulate_stationarity(analyses: Sequence[Analysis], log: MessageLog) -> list[Table]:
    from ..diagnostics.stationarity import compute_differencing_steps, tabulate_steps

    def tabulate(analysis: Analysis) -> Table:
        data = prepare_series(analysis)
        steps = compute_differencing_steps(data.values, data.period, analysis.settings.lags)
        return tabulate_steps(steps, analysis.series.key)

    return map_analyses(tabulate, analyses, log)


@cache_output
def describe_fits(analyses: Sequence[Analysis], log: MessageLog) -> list[dict[str, Any]]:
    """Return each series' ARIMA fit as plain data, with None for undefined figures."""
    if not (entry := MODELS[analyses[0].method]).uses_arima:
        log.add_warnings(f"fit describes ARIMA, not {entry.label}.")
    records = []
    for model in map_analyses(fit_arima, analyses, log):
        fit, series = model.fit, model.data.series
        log.add_warnings(*_name_warnings(series, model.data.details.warnings + model.warnings, len(analyses)))
        records.append(
            {
                "series": series.key,
                "period": model.data.period,
                "order": list(fit.order[:6]),
                "constant": bool(fit.order.constant),
                "coef": dict(zip(fit.coefficient_names, map(_get_finite, fit.coefficients), strict=True)),
                "se": dict(zip(fit.coefficient_names, map(_get_finite, fit.standard_errors), strict=True)),
                "sigma2": _get_finite(fit.sigma**2),
                **{name: _get_finite(getattr(fit, name)) for name in ("loglik", "aic", "aicc", "bic")},
            }
        )
    return records


@cache_output
def tabulate_forecasts(analyses: Sequence[Analysis], log: MessageLog) -> list[Table]:
    return _tabulate_each(lambda forecast: forecast.table.to_table(forecast.history.key), analyses, log)


@cache_output
def tabulate_risk(analyses: Sequence[Analysis], log: MessageLog) -> list[Table]:
    def tabulate(forecast: SeriesForecast) -> Table:
        return _build_table(forecast.history, [vars(compute_risk(forecast, analyses[0].settings.threshold))])

    return _tabulate_each(tabulate, analyses, log)


@cache_output
def tabulate_annual(analyses: Sequence[Analysis], log: MessageLog) -> list[Table]:
    def tabulate(forecast: SeriesForecast) -> Table:
        if not (figures := compute_annual(forecast)):
            horizon = forecast.history.frequency.format_count(forecast.horizon)
            raise LogcastError(f"No whole calendar year ends within {horizon}. Increase horizon.")
        return _build_table(forecast.history, [figure._asdict() for figure in figures])

    return _tabulate_each(tabulate, analyses, log)


def tabulate_revisions(analyses: Sequence[Analysis], log: MessageLog) -> list[Table]:
    def tabulate(analysis: Analysis) -> Table:
        revision = compute_revision(analysis)
        names = ("date", "previous_median", "median", "change", "new_observations", "revised_history")
        return _build_table(analysis.series, [{name: getattr(revision, name) for name in names}])

    return map_analyses(tabulate, analyses, log)


def tabulate_backtest(
    analyses: Sequence[Analysis], log: MessageLog, methods: Sequence[str] = (), is_summary: bool = False
) -> Iterator[Table]:
    """Yield every past forecast beside its actual value, or the mean scores by method and horizon."""
    if any(
        (analysis.settings.units, analysis.settings.shocks) != ("level", "normal") for analysis in analyses
    ):
        raise LogcastError("A backtest scores levels with normal shocks; leave out units and shocks.")
    if analyses and (analyses[0].without_adjustments() != analyses[0] or analyses[0].settings.weights):
        raise LogcastError(
            "A backtest scores each series' unconditional forecast in nominal prices; leave out scenario,"
            " weights, prices, inflation, purchase_price and purchase_date."
        )
    scores: dict[str, list[Any]] = {}
    for frequency in dict.fromkeys(analysis.series.frequency for analysis in analyses):
        group = [analysis for analysis in analyses if analysis.series.frequency == frequency]
        keys, results = {analysis.series.key for analysis in group}, {}
        try:
            for method in methods or [group[0].method]:
                analysis = backtests.get_panel_analysis(group[0].with_settings(method=method))
                results[analysis.method], is_sample = backtests.backtest_series(analysis, keys)
        except LogcastError as error:  # series of other frequencies are still backtested
            log.add_error(str(error))
            continue
        if is_summary:
            for method, result in results.items():
                scores.setdefault(method, []).append(backtests.score_backtest(analysis, result))
        else:
            yield from _tabulate_backtest_rows(analysis, results)
        log.add_warnings(_describe_backtest(analysis, keys, list(results.values()), is_sample))
    for method, parts in scores.items():
        merged = {name: np.concatenate([part[name] for part in parts]) for name in SUMMARY_METRICS}
        table = summarize_scores(merged, np.arange(1, merged["mae"].shape[1] + 1))
        names = repeat_text(method, len(table.groups))
        yield {"method": names, "horizon": table.groups, "count": table.counts, **table.means}


def _tabulate_backtest_rows(analysis: Analysis, results: dict[str, BacktestResult]) -> Iterator[Table]:
    keys = np.array([series.key for series in analysis.panel.series], dtype=object)
    cutoff_count = len(next(iter(results.values())).has_failed)
    for rows in np.array_split(np.arange(cutoff_count), 1 + cutoff_count // _BATCH_SIZE):
        batch = [result.select(rows, analysis.horizon) for result in results.values()]
        dates, actuals = backtests.get_actuals(analysis, batch[0])
        columns = {
            name: np.stack([result.get_quantile(name) for result in batch], -1)
            for name in ("median", *INTERVAL_COLUMNS)
        }
        row, step, method = np.nonzero(~np.isnat(dates)[..., None] & ~np.isnan(columns["median"]))
        yield {
            "series": keys[batch[0].cutoffs.series_index[row]],
            "origin": analysis.panel.get_origins(batch[0].cutoffs)[row],
            "date": dates[row, step],
            "horizon": step + 1,
            "method": np.array(list(results), dtype=object)[method],
            "actual": actuals[row, step],
            **{name: values[row, step, method] for name, values in columns.items()},
        }


def _describe_backtest(
    analysis: Analysis, keys: set[str], results: list[BacktestResult], is_sample: bool
) -> str:
    series_indices = results[0].cutoffs.series_index
    failed_count = np.count_nonzero(np.any([result.has_failed for result in results], axis=0))
    failures = f"at {failed_count:,} a fit failed (drift replaces a failed ARIMA)"
    untested = sorted(keys - {analysis.panel.series[index].key for index in np.unique(series_indices)})
    return (
        f"{len(series_indices):,} origins; {failures if failed_count else 'no fit failed'}."
        + " The data is large, so they are a sample." * is_sample
        + f" There is none for {', '.join(untested[:10])}{' and others' * (len(untested) > 10)}."
        * bool(untested)
        + " The regressors' actual future values were used." * bool(analysis.settings.regressors)
    )


def _tabulate_each(
    tabulate: Callable[[SeriesForecast], Table], analyses: Sequence[Analysis], log: MessageLog
) -> list[Table]:
    """Return the tables of all forecasts as one, if there are any. The batch is parallel, not this loop."""
    forecast_analysis = batch_forecasts(analyses)

    def tabulate_analysis(analysis: Analysis) -> Table:
        forecast = forecast_analysis(analysis)
        warnings = _name_warnings(analysis.series, forecast.model_warnings, len(analyses))
        log.add_warnings(*forecast.notes, *warnings)
        return tabulate(forecast)

    tables = map_analyses(tabulate_analysis, analyses, log, map)
    return [concatenate_tables(tables)] if tables else []


def _build_table(series: Series, rows: list[dict[str, Any]]) -> Table:
    columns = {
        name: np.array([np.nan if row[name] is None else row[name] for row in rows]) for name in rows[0]
    }
    return {"series": repeat_text(series.key, len(rows)), **columns}


def _name_warnings(series: Series, warnings: Sequence[str], series_count: int) -> list[str]:
    return [f"{series.name}: " * (series_count > 1 and series.name not in text) + text for text in warnings]


def _get_finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
