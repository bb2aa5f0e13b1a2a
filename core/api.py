"""The Python API. Each function is named for a command and returns the same numbers.

`data` is a Dataset, a file path, a pandas Series, a wide DataFrame, or one with unique_id, ds and y columns.
`series` selects one or more series; by default all are used. Other keywords are the settings of links.
"""

import csv
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from .base.errors import LogcastError, LogcastWarning
from .base.series import Dataset
from .datasets import catalog
from .io.csv import Table, concatenate_tables
from .io.reader import AmbiguousInputError, ReadOptions, read_frame, read_path
from .service import tables
from .service.analysis import Analysis
from .service.backtests import backtest_series, list_past_forecasts
from .service.diagnostics import check_residuals, diagnose_stationarity
from .service.fitting import fit_arima
from .service.forecasts import compute_forecast
from .service.settings import FIELD_NAMES, PARAMETERS, Settings, format_setting, parse_setting
from .service.tables import MessageLog

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from .presentation.charts.chart import Chart

type Data = Dataset | pd.DataFrame | pd.Series[Any] | str | PathLike[str]
type Names = str | Sequence[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The output of one function. It displays as a table in Jupyter and can be pickled."""

    command: str
    warnings: tuple[str, ...]
    _frame: pd.DataFrame
    _analyses: tuple[Analysis, ...]

    def to_frame(self) -> pd.DataFrame:
        """Return the columns that the command prints."""
        return self._frame.copy()

    def plot(self, series: str | None = None) -> Figure:
        """Return the page's chart of one series, by default the first."""
        first = self._analyses[0]
        selected = first.find_series(series) if series else first.series
        return _build_chart(self.command, first.with_series(selected)).to_figure()

    def __repr__(self) -> str:
        return repr(self._frame)

    def _repr_html_(self) -> str:
        return self._frame.to_html(max_rows=pd.get_option("display.max_rows"), index=False)


def load_dataset(data: str = "fhfa", vintage: str | None = None) -> Dataset:
    """Open a built-in data set, a FRED id or an upload. One that is not stored yet is downloaded."""
    return tables.open_or_download(data, vintage, MessageLog(_emit_warning))


def read(source: str | PathLike[str] | pd.DataFrame | pd.Series[Any], **import_options: Any) -> Dataset:
    """Read a CSV, TSV or Excel file, or a pandas object. Keywords are the import options, such as `sheet`."""
    _validate_keywords(import_options, [option.name for option in fields(ReadOptions)])
    options = ReadOptions(**import_options)
    try:
        match source:
            case str() | PathLike():
                name, result = Path(source).name, read_path(Path(source), options)
            case pd.DataFrame() | pd.Series():
                name, result = "DataFrame", read_frame(source, options)
            case _:
                kind = type(source).__name__
                raise LogcastError(f"Invalid data of type {kind}. Expected a path or a pandas object.")
    except AmbiguousInputError as error:
        message = error.format_with_choices(_format_keywords)
        raise LogcastError(f"{message} These are keywords of logcast.read.") from None
    for message in (*result.warnings, *result.errors):
        _emit_warning(message)
    return catalog.build_dataset(name, result)


def forecast(data: Data, series: Names = None, **settings: Any) -> Result:
    """Return the median, mean and prediction intervals of each series."""
    return _run_command("forecast", tables.tabulate_forecasts, data, series, settings)


def risk(data: Data, series: Names = None, **settings: Any) -> Result:
    """Return the probability and depth of a fall within the horizon."""
    return _run_command("risk", tables.tabulate_risk, data, series, settings)


def annual(data: Data, series: Names = None, **settings: Any) -> Result:
    """Return growth and totals for each calendar year that ends within the horizon."""
    return _run_command("annual", tables.tabulate_annual, data, series, settings)


def revision(data: Data, series: Names = None, **settings: Any) -> Result:
    """Return what changed in the median at the horizon since last period's forecast."""
    return _run_command("revision", tables.tabulate_revisions, data, series, settings)


def stationarity(data: Data, series: Names = None, **settings: Any) -> Result:
    """Return the variogram, ACF and PACF of each series and of its differences."""
    return _run_command("stationarity", tables.tabulate_stationarity, data, series, settings)


def fit(data: Data, series: Names = None, **settings: Any) -> Result:
    """Return the fitted ARIMA, a row per series. `coef` and `se` hold dictionaries by term."""

    def tabulate(analyses: Sequence[Analysis], log: MessageLog) -> list[Table]:
        records = tables.describe_fits(analyses, log)
        return [{name: [record[name] for record in records] for name in records[0]}] if records else []

    return _run_command("fit", tabulate, data, series, settings)


def backtest(
    data: Data, series: Names = None, *, method: Names = None, summary: bool = False, **settings: Any
) -> Result:
    """Return past forecasts beside the actual values, or with `summary` the scores by method and horizon."""
    methods = [parse_setting("method", name) for name in _list_names(method)]

    def tabulate(analyses: Sequence[Analysis], log: MessageLog) -> Iterable[Table]:
        return tables.tabulate_backtest(analyses, log, methods, summary)

    return _run_command("backtest", tabulate, data, series, settings | {"method": next(iter(methods), None)})


def report(data: Data, series: Names = None, *, output: str | PathLike[str], **settings: Any) -> Path:
    """Write a report on up to six series to `output`, a .html, .xlsx or .pptx file, and return its path."""
    from .presentation.export.files import save_report, validate_output

    parsed, log, path = _parse_keywords(settings), MessageLog(_emit_warning), Path(output)
    validate_output(path, data, parsed.scenario, parsed.indicators)
    analyses = tables.select_analyses(_open_data(data), parsed, names := _list_names(series), log)
    if log.errors:
        raise LogcastError(" ".join(log.errors[:3]))
    save_report(analyses, bool(names or parsed.compare), path, log)
    return path


def _run_command(
    command: str,
    tabulate: Callable[[Sequence[Analysis], MessageLog], Iterable[Table]],
    data: Data,
    series: Names,
    keywords: Mapping[str, Any],
) -> Result:
    """An invalid series is a warning while others have results, and otherwise an error."""
    settings, log = _parse_keywords(keywords), MessageLog()
    analyses = tables.select_analyses(_open_data(data), settings, _list_names(series), log)
    parts = list(tabulate(analyses, log)) if analyses else []
    if not parts:
        raise LogcastError(" ".join(log.errors[:3]) or "There is no series to use.")
    for message in log.messages:
        _emit_warning(message)
    frame = pd.DataFrame(dict(parts[0] if len(parts) == 1 else concatenate_tables(parts)))
    return Result(command, tuple(log.messages), frame, tuple(analyses))


def _build_chart(command: str, analysis: Analysis) -> Chart:
    from .presentation.charts.diagnostics import build_residual_chart, build_stationarity_chart
    from .presentation.charts.forecast import build_fan_chart
    from .presentation.charts.record import build_past_forecasts_chart

    match command:
        case "stationarity":
            return build_stationarity_chart(analysis, diagnose_stationarity(analysis))
        case "fit":
            return build_residual_chart(analysis, fit_arima(analysis), check_residuals(analysis))
        case "backtest":
            result, _ = backtest_series(analysis, [analysis.series.key])
            return build_past_forecasts_chart(analysis, list_past_forecasts(analysis, result))
    return build_fan_chart(analysis, compute_forecast(analysis))


def _open_data(data: Data) -> Dataset:
    return data if isinstance(data, Dataset) else read(data)


def _format_keywords(keywords: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in keywords.items())


def _parse_keywords(keywords: Mapping[str, Any]) -> Settings:
    """Validate each value through its text form, which is the one definition of a valid setting."""
    names = {field_name: name for name, field_name in FIELD_NAMES.items() if name not in ("data", "vintage")}
    _validate_keywords(keywords, list(names))
    values = {}
    for keyword, value in keywords.items():
        name = names[keyword]
        try:
            text = fspath(value) if isinstance(value, str | PathLike) else format_setting(name, value)
        except TypeError, ValueError, csv.Error:
            expected = PARAMETERS[name].type.expected
            raise LogcastError(f"Invalid value for {keyword}: {value!r:.60}. Expected {expected}.") from None
        values[name] = parse_setting(name, text, keyword, allow_file=True)
    return Settings().with_values(values)


def _validate_keywords(keywords: Iterable[str], expected: list[str]) -> None:
    for keyword in keywords:
        if keyword not in expected:
            suggestions = get_close_matches(keyword, expected) or expected
            raise LogcastError(f"Unknown keyword “{keyword}”. Expected one of: {', '.join(suggestions)}.")


def _list_names(names: Names) -> list[str]:
    return (
        [] if names is None else list(map(str, names)) if pd.api.types.is_list_like(names) else [str(names)]
    )


def _emit_warning(message: str) -> None:
    warnings.warn(message, LogcastWarning, skip_file_prefixes=(str(Path(__file__).parent),))
