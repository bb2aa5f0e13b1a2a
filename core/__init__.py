"""Logcast: forecasts of house prices and of your own series.

The public names load on first use, so importing the package is fast and has no side effects.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import (
        Result,
        annual,
        backtest,
        fit,
        forecast,
        load_dataset,
        read,
        report,
        revision,
        risk,
        stationarity,
    )
    from .base.series import Dataset

from .base.errors import LogcastError, LogcastWarning

__all__ = [
    "Dataset",
    "LogcastError",
    "LogcastWarning",
    "Result",
    "annual",
    "backtest",
    "fit",
    "forecast",
    "load_dataset",
    "read",
    "report",
    "revision",
    "risk",
    "stationarity",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)


def __dir__() -> list[str]:
    return __all__
