"""The commands. Each takes its numbers from the service layer."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..base.errors import LogcastError
from ..base.jit import is_cache_cold
from ..base.series import Dataset
from ..datasets import catalog
from ..io.csv import Table
from ..io.reader import AmbiguousInputError, ReadOptions
from ..service import tables
from ..service.analysis import Analysis
from ..service.settings import PARAMETERS, Settings, parse_setting
from ..service.tables import MessageLog
from ..service.warm_up import COMPILING_MESSAGE
from . import options
from .output import print_tables, print_warning, show_progress, write_output

COMMANDS = click.Group(
    help="Forecasts of house prices and of your own series. Commands read FILE (CSV, TSV or a workbook), or"
    " else --data. With no command, the dashboard is served, and options such as --server.port go to"
    " Streamlit."
)


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    settings: Settings
    values: Mapping[str, Any]  # as click parsed them
    log: MessageLog

    def select_analyses(self) -> list[Analysis]:
        return tables.select_analyses(self.dataset, self.settings, self.values["series"], self.log)


def register_command(
    name: str, *extra_options: click.Option, settings: Sequence[str] = (), description: str = ""
) -> Callable[[Callable[[Request], None]], None]:
    """Register a command, with `description` or its docstring as help. Display settings are left out."""
    settings = settings or [
        key
        for key, parameter in PARAMETERS.items()
        if not parameter.is_display_only or parameter.command == name
    ]
    parameters = [
        click.Argument(["file"], required=False),
        *extra_options,
        *options.build_setting_options(
            settings, ("series", "regressors", *["method"] * (name == "backtest"))
        ),
        *options.build_read_options(),
    ]

    def register(function: Callable[[Request], None]) -> None:
        def run(**values: Any) -> int:
            log, parsed = MessageLog(print_warning), options.parse_settings(values)
            if name != "read" and is_cache_cold():
                log.add_warnings(COMPILING_MESSAGE)
            with show_progress():
                dataset = _open_dataset(values, parsed, log, is_verbose=name == "read")
                function(Request(dataset, parsed, values, log))
            return int(bool(log.errors))

        help_text = description or function.__doc__
        COMMANDS.add_command(click.Command(name, callback=run, params=parameters, help=help_text))

    return register


def _print_output(tabulate: tables.Command[Table], request: Request) -> None:
    print_tables(tabulate(request.select_analyses(), request.log))


@register_command("read", settings=("data", "vintage", "series", "measure"))
def print_observations(request: Request) -> None:
    """Print everything that is read from a file, as CSV."""
    dataset, measure = request.dataset, request.settings.measure
    selected = dataset.series if measure is None else dataset.select_measure(measure)
    if request.values["series"]:
        keys = dict.fromkeys(analysis.series.key for analysis in request.select_analyses())
        selected = tuple(series for key in keys for series in selected if series.key == key)
    print_tables(series.to_table() for series in selected)


@register_command("fit")
def print_fits(request: Request) -> None:
    """Print the fitted ARIMA, as a JSON line per series."""
    records = tables.describe_fits(request.select_analyses(), request.log)
    write_output("".join(f"{json.dumps(record)}\n" for record in records).encode())


for _name, _tabulate, _subject in (
    ("forecast", tables.tabulate_forecasts, "the median, mean and prediction intervals"),
    ("risk", tables.tabulate_risk, "the probability and depth of a fall"),
    ("annual", tables.tabulate_annual, "growth and totals by calendar year"),
    ("revision", tables.tabulate_revisions, "what changed since last period's forecast"),
    ("stationarity", tables.tabulate_stationarity, "the variogram, ACF and PACF"),
):
    register_command(_name, description=f"Print {_subject}, as CSV.")(partial(_print_output, _tabulate))


@register_command(
    "report", click.Option(["--output"], required=True, metavar="NAME", help="A .html, .xlsx or .pptx file")
)
def write_report(request: Request) -> None:
    """Write a report on up to six series, as a web page, a workbook or slides."""
    from ..presentation.export.files import save_report, validate_output

    values, settings, output = request.values, request.settings, Path(request.values["output"])
    validate_output(output, values["file"], settings.scenario, settings.indicators)
    if analyses := request.select_analyses():
        save_report(analyses, bool(values["series"] or settings.compare), output, request.log)


@register_command(
    "backtest",
    click.Option(["--summary"], is_flag=True, help="Print scores by method and horizon instead of rows"),
)
def print_backtest(request: Request) -> None:
    """Print past forecasts beside the actual values, as CSV."""
    methods = [parse_setting("method", text, "--method") for text in request.values["method"]]
    print_tables(
        tables.tabulate_backtest(request.select_analyses(), request.log, methods, request.values["summary"])
    )


def _open_dataset(
    values: Mapping[str, Any], settings: Settings, log: MessageLog, is_verbose: bool
) -> Dataset:
    read_options = options.parse_read_options(values)
    if values["file"] is None:
        if read_options != ReadOptions():
            raise LogcastError("Import options need a FILE to read.")
        dataset = tables.open_or_download(settings.data, settings.vintage, log)
        if dataset.release:
            log.add_warnings(f"{dataset.title}, release {dataset.release}.")
        return dataset
    if values["data"] or values["vintage"]:
        raise LogcastError("Give either a FILE, or --data and --vintage.")
    try:
        dataset, result = catalog.open_file(values["file"], read_options)
    except AmbiguousInputError as error:
        raise LogcastError(error.format_with_choices(options.format_read_options)) from None
    log.add_warnings(*result.notes * is_verbose, *result.warnings)
    for message in result.errors:
        (log.add_warnings if values["series"] or settings.compare else log.add_error)(message)
    return dataset
