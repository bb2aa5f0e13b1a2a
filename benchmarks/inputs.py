"""The data sets on which pages and commands are timed, and the timing of a process."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.base.series import Series
from core.datasets.catalog import open_dataset
from core.io.reader import read_path
from tests.factories import format_tidy_csv

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
TITLES = {
    "states": "51 states",
    "metros": "410 metros",
    "daily": "7,713 days",
    "weekly": "2,800 weeks",
    "business": "16,000 business days",
    "tenfold": "510 series",
    "hundredfold": "4,998 series",
}
LONG_FILES = {
    "daily": "chicago/chicago_daily_2001-01-01_2022-02-12.csv",
    "weekly": "files/fred_new_MORTGAGE30US_weekly.csv",
    "business": "files/fred_new_DGS10_blank_missing.csv",
}


class Timing(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def perturb_series(all_series: Sequence[Series], copy_count: int) -> list[Series]:
    """Return copies with a little noise, so that each needs its own fit."""
    rng = np.random.default_rng(0)
    return [
        replace(
            series,
            key=f"{series.key}x{copy}",
            values=series.values * rng.lognormal(0, 0.001, len(series.values)),
        )
        for series in all_series
        for copy in range(copy_count)
    ]


def write_dataset(name: str, home: Path, copy_count: int = 1) -> str:
    """Write a data set into the data directory `home`, and return its `data` value.

    A long series is written `copy_count` times.
    """
    if name == "states":
        return "fhfa"
    if name == "metros":
        content = (SHARED / "data/fhfa/hpi_at_metro_2024Q3.csv").read_bytes()
    elif name in LONG_FILES:
        content = format_tidy_csv(
            perturb_series(read_path(SHARED / "data" / LONG_FILES[name]).series[:1], copy_count)
        )
    else:
        states = open_dataset("fhfa").select_measure(None)
        content = format_tidy_csv(perturb_series(states, 10 if name == "tenfold" else 98))
    (home / "datasets").mkdir(parents=True, exist_ok=True)
    (home / "datasets" / f"{name}.csv").write_bytes(content)
    return f"{name}.csv"


def time_python(home: Path, *arguments: str) -> Timing:
    """Time a Python process, imports included, with the data directory `home`."""
    environment = os.environ | {"LOGCAST_HOME": str(home), "LOGCAST_OFFLINE": "1"}
    start_time = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=ROOT,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return Timing(time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def time_command(home: Path, *arguments: str) -> Timing:
    return time_python(home, "-m", "core", *arguments)


def print_row(*cells: str, is_heading: bool = False) -> None:
    """Print a row of a Markdown table."""
    rule = "\n|---" + "|--:" * (len(cells) - 1) + "|"
    print("| " + " | ".join(cells) + " |" + rule * is_heading, flush=True)
