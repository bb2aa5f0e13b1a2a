"""Compiling or loading the kernels before a user waits for a fit."""

import threading
from functools import cache
from importlib import import_module

import numpy as np

from ..base.frequency import Frequency
from ..base.panel import Cutoffs, Panel
from ..base.series import Series
from ..models.options import ModelOptions
from ..models.registry import MODELS

COMPILING_MESSAGE = "Compiling the forecasting engine. This happens once, and takes under a minute."

_lock = threading.Lock()


def warm_up(*modules: str) -> None:
    """Import `modules` and run every model once, under one lock: circular imports are not thread-safe."""
    with _lock:
        for module in modules:
            import_module(module)
        _run_every_model()


@cache
def _run_every_model() -> None:
    dates = Frequency.QUARTERLY.shift(np.datetime64("2000-01-01"), np.arange(20))
    values = 100 + np.random.default_rng(0).standard_normal(len(dates)).cumsum()
    panel = Panel((Series("warm-up", "", Frequency.QUARTERLY, dates, values),))
    for entry in MODELS.values():
        entry.build_forecaster(ModelOptions()).fit(panel).predict(Cutoffs(np.array([0]), np.array([19])), 2)
