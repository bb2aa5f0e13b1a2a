"""Every setting, declared once. Links, command-line options and Python keywords are derived from it."""

# ruff: noqa: RUF009 (`_declare` returns a `dataclasses.field`)

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ..base.errors import LogcastError
from ..base.limits import MAX_HORIZON, MAX_LAGS, MAX_PATHS, MAX_PERIOD
from ..models.registry import MODELS
from . import parameter_types as types
from .parameter_types import ParameterType, build_choice_type, build_integer_type, build_number_type

DEFAULT_HORIZON = 12
MAX_TEXT_LENGTH = 20_000


@dataclass(frozen=True)
class Parameter:
    type: ParameterType
    label: str  # on pages
    description: str
    default: Any
    is_display_only: bool = False  # it changes no forecast
    command: str = ""  # the one command that takes a display-only setting
    accepts_file: bool = False  # never in a link, which must not name the server's files


def _declare(type: ParameterType, label: str, description: str, default: Any = None, **flags: Any) -> Any:
    parameter = Parameter(type, label, description, default, **flags)
    return field(default=default, metadata={"parameter": parameter})


_declare_display = partial(_declare, is_display_only=True)


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the method and the data."""

    data: str = _declare(types.TEXT, "Data set", "A data set, a FRED id or an upload's key", "fhfa")
    vintage: str | None = _declare(types.TEXT, "Release", "The data release; by default the newest")
    series: str | None = _declare(types.TEXT, "Series", "A name or a postal code")
    measure: str | None = _declare(types.TEXT, "Measure", "A measure of the data; by default the first")
    start: str | None = _declare(types.PERIOD, "Start", "The first period used")
    asof: str | None = _declare(types.PERIOD, "As of", "The last period used")
    horizon: int | None = _declare(
        build_integer_type(1, MAX_HORIZON),
        "Horizon",
        "Periods ahead; by default 12, or as far as the regressors go",
    )
    method: str | None = _declare(
        build_choice_type(*MODELS), "Method", "By default blend, or calibrated if an order is given"
    )

    transform: str | None = _declare(
        build_choice_type("log", "none", "boxcox"), "Transform", "The scale on which the series is modeled"
    )
    period: int | None = _declare(
        build_integer_type(1, MAX_PERIOD),
        "Seasonal period",
        "The seasonal period; by default the frequency's",
    )
    order: tuple[int, ...] | None = _declare(types.ORDER, "Order", "The ARIMA order; by default automatic")
    constant: bool | None = _declare(types.BOOLEAN, "Constant", "Whether ARIMA has a mean or a drift")
    search: str = _declare(
        build_choice_type("stepwise", "exhaustive"), "Search", "How the ARIMA order is selected", "stepwise"
    )
    outliers: str | None = _declare(
        build_choice_type("auto", "none"), "Outliers", "Outlier treatment; by default auto for blend only"
    )
    exclude: tuple[tuple[str, str], ...] = _declare(
        types.RANGES, "Excluded periods", "Periods treated as missing", ()
    )
    keep: tuple[tuple[str, str], ...] = _declare(
        types.RANGES, "Kept outliers", "Periods never treated as outliers", ()
    )
    bounds: tuple[float, float] | Literal["auto", "none"] | None = _declare(
        types.BOUNDS, "Bounds", "auto, none or LOW..HIGH; by default auto for blend and calibrated"
    )
    holidays: str | None = _declare(types.COUNTRY, "Holidays", "A country code, for daily and weekly data")
    regressors: tuple[str, ...] = _declare(types.NAMES, "Regressors", "Other columns of the same file", ())
    future: tuple[tuple[str, str, float], ...] = _declare(
        types.FUTURE_VALUES, "Future values", "Regressors' future values, such as price:2027-01=4.5", ()
    )
    indicators: str | Path | None = _declare(
        build_choice_type("us-housing", "none"),
        "Indicators",
        "Macroeconomic inputs of blend; by default us-housing for FHFA data",
        accepts_file=True,
    )
    indicators_vintage: str | None = _declare(
        types.TEXT, "Indicators' release", "The release of the indicators"
    )

    scenario: str | tuple[float, ...] | Path | None = _declare(
        types.SCENARIO, "Scenario", f"A national path: {types.SCENARIO.expected}", accepts_file=True
    )
    national_vintage: str | None = _declare(
        types.TEXT, "National release", "The release of the national index"
    )
    weights: tuple[tuple[str, float], ...] = _declare(
        types.WEIGHTS, "Portfolio weights", "Adds the series Portfolio, such as CA:40,TX:35,FL:25", ()
    )
    prices: str = _declare(
        build_choice_type("nominal", "real"), "Prices", "real deflates by the US CPI", "nominal"
    )
    inflation: float | None = _declare(
        build_number_type(-20, 100),
        "Inflation",
        "Percent a year for real prices; by default the last ten years'",
    )
    purchase_price: float | None = _declare(
        build_number_type(1, 10**12),
        "Purchase price",
        "Show an index as the value of a home bought at this price",
    )
    purchase_date: str | None = _declare(types.PERIOD, "Purchase date", "The period of that purchase")
    threshold: float = _declare(
        build_number_type(0.1, 99), "Threshold", "The percent fall in risk figures", 10.0
    )
    units: str = _declare(
        build_choice_type("level", "yoy", "change"), "Units", "Levels or percent changes", "level"
    )
    paths: int = _declare(build_integer_type(100, MAX_PATHS), "Paths", "The number of simulated paths", 5000)
    seed: int = _declare(build_integer_type(0, 2**32 - 1), "Seed", "The seed of the simulation", 2019)
    shocks: str = _declare(
        build_choice_type("normal", "bootstrap"), "Shocks", "The source of simulated shocks", "normal"
    )
    compare: tuple[str, ...] = _declare(types.COMPARED, "Compare", "Series to compare", ())

    history: str = _declare_display(
        build_choice_type("recent", "all"), "History", "History in charts", "recent"
    )
    previous: bool = _declare_display(types.BOOLEAN, "Last period's forecast", "Overlay that forecast", False)
    lags: int | None = _declare_display(
        build_integer_type(1, MAX_LAGS),
        "Lags",
        "Lags in the variogram and correlograms",
        command="stationarity",
    )
    rival: tuple[int, ...] | None = _declare_display(types.ORDER, "Your own order", "An order to compare")
    pmdarima: bool = _declare_display(types.BOOLEAN, "pmdarima", "Compare with pmdarima's selection", False)
    from_: str | None = _declare_display(
        types.PERIOD, "First origin", "The first origin shown", command="backtest"
    )

    @property
    def effective_method(self) -> str:
        return self.method or ("calibrated" if self.order else "blend")

    def get_value(self, name: str) -> Any:
        """Return the value of the setting with the external `name`."""
        return getattr(self, FIELD_NAMES[name])

    def with_values(self, values: Mapping[str, Any]) -> Settings:
        """Return a copy with the parsed `values`, by external name."""
        return replace(self, **{FIELD_NAMES[name]: value for name, value in values.items()})

    def reset_display(self) -> Settings:
        """Return a copy without the settings that change no forecast, for use in cache keys."""
        return replace(self, series=None, compare=(), **_DISPLAY_DEFAULTS)


FIELD_NAMES = {setting.name.rstrip("_"): setting.name for setting in fields(Settings)}
PARAMETERS: dict[str, Parameter] = {
    setting.name.rstrip("_"): setting.metadata["parameter"] for setting in fields(Settings)
}
_DISPLAY_DEFAULTS = {
    FIELD_NAMES[name]: parameter.default
    for name, parameter in PARAMETERS.items()
    if parameter.is_display_only
}


def parse_setting(name: str, text: str, display_name: str = "", allow_file: bool = False) -> Any:
    """Parse `text`. An empty text is the default, and so is `auto` where the default is automatic."""
    parameter, text = PARAMETERS[name], text.strip()
    try:
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(name)
        return parameter.type.parse(text) if text else parameter.default
    except ValueError, csv.Error:
        if text.lower() == "auto" and parameter.default is None:
            return None
        is_file_allowed = allow_file and parameter.accepts_file
        if is_file_allowed and Path(text).exists():
            return Path(text)
        raise LogcastError(
            f"Invalid value for {display_name or name}: “{text[:60]}”."
            f" Expected {parameter.type.expected}{', or a file' * is_file_allowed}."
        ) from None


def format_setting(name: str, value: Any) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, Path) else PARAMETERS[name].type.format(value)


def parse_query_parameters(query: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """Return the settings of a link, and a warning for each parameter that was ignored."""
    values, warnings = {}, []
    for name, text in query.items():
        if name not in PARAMETERS:
            warnings.append(f"The link's “{name[:60]}” is not a setting, and was ignored.")
            continue
        try:
            values[name] = parse_setting(name, text, PARAMETERS[name].label)
        except LogcastError as error:
            warnings.append(f"{error} The default is used.")
    return Settings().with_values(values), warnings


def format_query_parameters(settings: Settings) -> dict[str, str]:
    """Return the settings that differ from their defaults, as text."""
    return {
        name: format_setting(name, value)
        for name, parameter in PARAMETERS.items()
        if (value := settings.get_value(name)) != parameter.default
    }
