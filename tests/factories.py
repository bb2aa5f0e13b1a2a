"""Seeded series with known properties, and an in-process command-line runner."""

import io

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from core.base.frequency import Frequency
from core.base.series import Dataset, Series
from core.cli import main
from core.datasets import catalog
from core.service.analysis import Analysis
from core.service.settings import Settings


def build_series(values, key="s", frequency=Frequency.QUARTERLY, first="1990-01-01"):
    dates = frequency.shift(np.datetime64(first), np.arange(len(values)))
    return Series(key, "value", frequency, dates, np.array(values, dtype=float))


def simulate_arima(seed, length, ar=(0.5,), ma=(), d=1):
    """Return positive values whose logs follow an ARIMA, with a drift if d=1."""
    rng = np.random.default_rng(seed)
    shocks = rng.normal(0, rng.uniform(0.005, 0.03), length + 100)
    steps = lfilter([1, *ma], [1, *np.negative(ar)], shocks)[100:]
    return 100 * np.exp(np.cumsum(steps + 0.005) if d else steps)


def build_panel_series(series_count, length, seed=0):
    return [
        build_series(simulate_arima(1000 * seed + index, length), f"s{index}")
        for index in range(series_count)
    ]


def build_analysis(*series, **settings):
    return Analysis(Dataset(tuple(series), "Simulated"), series[0], Settings(**settings))


def open_analysis(data="fhfa", method="drift", **settings):
    return Analysis.from_settings(catalog.open_dataset(data), Settings(data=data, method=method, **settings))


def format_tidy_csv(all_series):
    frames = (pd.DataFrame(series.to_table()).drop(columns="measure") for series in all_series)
    return pd.concat(frames).to_csv(index=False).encode()


class CommandRunner:
    def __init__(self, capture, directory):
        self._capture, self._directory = capture, directory

    def write_file(self, content, name="data.csv"):
        """Write bytes, or a list of series as tidy CSV."""
        path = self._directory / name
        path.write_bytes(content if isinstance(content, bytes) else format_tidy_csv(content))
        return path

    def run(self, *arguments):
        """Return the exit status, standard output and standard error."""
        status = main([str(argument) for argument in arguments])
        return status, *self._capture.readouterr()

    def read_table(self, *arguments):
        status, stdout, stderr = self.run(*arguments)
        assert status == 0, stderr
        return pd.read_csv(io.StringIO(stdout), dtype={"series": str, "differences": str})
