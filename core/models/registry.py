"""The registry of forecasting methods. `--method`, links, widgets and Comparison are derived from it."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..base.forecast import Forecaster
    from .options import ModelOptions


@dataclass(frozen=True)
class ModelEntry:
    module: str  # in this package; it defines `build_forecaster(options)` and is imported on first use
    label: str
    summary: str
    is_featured: bool = False  # the Forecast page's switch shows it
    uses_arima: bool = False  # the settings order, constant and search apply
    has_arima_median: bool = False  # the ARIMA that Model diagnoses is the forecast's own
    uses_indicators: bool = False
    is_reconciled: bool = True  # a total's forecast is the sum of its parts'; R's is not

    def build_forecaster(self, options: ModelOptions) -> Forecaster:
        forecaster: Forecaster = import_module(f".{self.module}", __package__).build_forecaster(options)
        return forecaster


MODELS = {
    "blend": ModelEntry(
        "blend",
        "Blend",
        "An ensemble with intervals learned from its backtest",
        is_featured=True,
        uses_arima=True,
        uses_indicators=True,
    ),
    "calibrated": ModelEntry(
        "calibrated",
        "Calibrated",
        "ARIMA with intervals learned from its backtest",
        is_featured=True,
        uses_arima=True,
        has_arima_median=True,
    ),
    "arima": ModelEntry(
        "arima",
        "ARIMA",
        "Automatic ARIMA with the model's own intervals",
        is_featured=True,
        uses_arima=True,
        has_arima_median=True,
        is_reconciled=False,
    ),
    "ets": ModelEntry("ets", "ETS", "Exponential smoothing with its form chosen by AICc"),
    "theta": ModelEntry("theta", "Theta", "Exponential smoothing with a share of the linear trend"),
    "drift": ModelEntry("drift", "Drift", "A random walk with the average historical change"),
    "seasonal-naive": ModelEntry("seasonal_naive", "Seasonal naive", "The last value of the same season"),
}
