"""Scores and times year-ahead default forecasts of Chicago's daily crimes, beside Prophet's.

    PROPHET_PYTHON=../peers/prophet/bin/python python -m benchmarks.daily

Both use logs and US holidays. Times are CPU times of one warm forecast with nothing cached. Prophet needs an
environment of its own: `pip install prophet`.
"""

import json
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import core
from benchmarks.inputs import LONG_FILES, SHARED, print_row
from core.base.arrays import Floats

HORIZON = 365
ORIGINS = {
    "2013 to 2018": pd.date_range("2013-01-31", "2018-12-31", freq="5ME"),
    "2004 to 2012": pd.date_range("2004-01-31", "2012-12-31", freq="7ME"),
    "2019 to 2021": pd.date_range("2019-01-31", "2021-01-31", freq="4ME"),
}


def print_scores(label: str, actuals: Floats, quantiles: Floats, seconds: float) -> None:
    """`quantiles` has shape (origin_count, HORIZON, 3): lo80, median and hi80."""
    errors = 100 * np.abs(np.log(actuals / quantiles[..., 1]))
    coverage = np.mean((quantiles[..., 0] <= actuals) & (actuals <= quantiles[..., 2]))
    scores = f"{errors.mean():.2f}", f"{errors[:, :28].mean():.2f}", f"{coverage:.0%}"
    print_row(label, str(len(actuals)), *scores, f"{seconds / len(actuals):.3f}")


def main() -> None:
    warnings.simplefilter("ignore", core.LogcastWarning)
    dataset = core.read(SHARED / "data" / LONG_FILES["daily"])
    series = dataset.series[0]

    def forecast(length: int) -> Floats:
        result = core.forecast(dataset, asof=str(series.dates[length - 1]), horizon=HORIZON, holidays="US")
        return result.to_frame()[["lo80", "median", "hi80"]].to_numpy()

    forecast(800)
    print_row("Method", "Origins", "Error", "First 28 days", "80% coverage", "CPU seconds", is_heading=True)
    for label, origins in ORIGINS.items():
        lengths = (series.dates.searchsorted(origins.to_numpy("M8[D]")) + 1).tolist()
        actuals = np.array([series.values[length : length + HORIZON] for length in lengths])
        start_time = time.process_time()
        quantiles = np.array([forecast(length) for length in lengths])
        print_scores(f"Logcast, {label}", actuals, quantiles, time.process_time() - start_time)

        request = {"dates": series.dates.astype(str).tolist(), "values": series.values.tolist()}
        request |= {"lengths": lengths, "horizon": HORIZON}
        command = [os.environ["PROPHET_PYTHON"], Path(__file__).with_name("peer_daily.py")]
        peer = json.loads(subprocess.check_output(command, input=json.dumps(request), text=True))
        print_scores(f"Prophet, {label}", actuals, np.array(peer["quantiles"]), peer["seconds"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOGCAST_HOME"] = home
        main()
