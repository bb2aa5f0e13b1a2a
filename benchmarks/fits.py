"""Times automatic ARIMA fits on logs beside statsforecast, pmdarima and R, and prints Markdown tables.

    python -m benchmarks.fits [short] [long] [growth] [agreement] [--stride N] [--peers NAME ...]

Times are CPU times of warm, single-threaded fits, including the choice of differences and the standard
errors. The series come from ../shared. `peers.py` says how to install the peers; absent ones are skipped.
"""

import argparse
import json
import sys
import time
import tracemalloc
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.inputs import LONG_FILES, SHARED, print_row
from benchmarks.peers import COMMANDS, Job, PeerUnavailableError, time_peer
from core.arima.order import Order
from core.arima.search import Selection, auto_arima, fit_order
from core.base.arrays import interpolate_missing
from core.base.limits import MAX_OBSERVATIONS
from core.base.series import Series
from core.datasets.catalog import open_dataset
from core.diagnostics.residuals import check_residuals
from core.io.reader import read_path

SHORT_SETS = {
    "States": "fhfa-2026q2",
    "M3 yearly": "m3-yearly",
    "M3 quarterly": "m3-quarterly",
    "M3 monthly": "m3-monthly",
}
LONG_TITLES = {
    "daily": "Chicago, daily",
    "weekly": "Mortgage rate, weekly",
    "business": "Treasury yield, business days",
}
BATCH_SIZE = 10  # Logcast and a peer alternate on batches, so that a change in machine load affects both
type Rows = Iterator[Sequence[str]]


def create_job(series: Series) -> Job:
    return Job(np.log(series.values), series.frequency.period)


def load_reference_jobs(name: str) -> dict[str, Job]:
    return {
        series.key: create_job(series) for series in read_path(SHARED / "reference" / f"{name}.csv").series
    }


def load_regression_jobs() -> list[Job]:
    frames = {path: pd.read_csv(path).dropna() for path in sorted((SHARED / "data/regression").glob("*.csv"))}
    return [
        Job(
            np.log(frame["sales"].to_numpy()),
            12 if "monthly" in path.name else 4,
            frame[["price", "promotion"]].to_numpy(float),
        )
        for path, frame in frames.items()
    ]


def load_long_jobs() -> dict[str, Job]:
    jobs = {
        LONG_TITLES[key]: create_job(read_path(SHARED / "data" / file).series[0])
        for key, file in LONG_FILES.items()
    }
    return jobs | {"CO₂, weekly": create_job(open_dataset("co2").series[0])}


def select_model(job: Job, approximate: bool = False) -> Selection:
    return auto_arima(
        job.values, job.period, regressors=job.regressors, keep_mean=True, approximate=approximate
    )


def time_logcast(jobs: Sequence[Job], approximate: bool = False) -> float:
    start = time.process_time()
    for job in jobs:
        select_model(job, approximate)
    return time.process_time() - start


def format_duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def compare_with_peer(name: str, jobs: Sequence[Job], timeout_seconds: int | None = None) -> str:
    """Return the peer's time per series and its ratio to Logcast's on the same series."""
    own_seconds, timings = 0.0, []
    try:
        for start in range(0, len(jobs), BATCH_SIZE):
            own_seconds += time_logcast(jobs[start : start + BATCH_SIZE])
            timings.append(time_peer(name, jobs[start : start + BATCH_SIZE], timeout_seconds))
    except PeerUnavailableError as error:
        print(f"Skipping {name}: {error}", file=sys.stderr)
        return "not run"
    seconds, failure_count, timeout_count = map(sum, zip(*timings, strict=True))
    prefix, suffix = "over " * bool(timeout_count), f", {failure_count} failed" * bool(failure_count)
    return f"{prefix}{format_duration(seconds / len(jobs))} ({prefix}{seconds / own_seconds:.0f}×{suffix})"


def tabulate_short(options: argparse.Namespace) -> Rows:
    """Short series: time per series. Peers other than statsforecast get a sample of each set."""
    yield "Set", "Series", "Logcast", "Approximate", *options.peers
    sets = {
        title: list(load_reference_jobs(name).values())[:: options.stride]
        for title, name in SHORT_SETS.items()
    }
    for title, jobs in (sets | {"Two regressors": load_regression_jobs()}).items():
        sample = jobs[:: max(len(jobs) // options.sample_size, 1)][: options.sample_size]
        durations = (
            format_duration(time_logcast(jobs, approximate) / len(jobs)) for approximate in (False, True)
        )
        peers = (
            compare_with_peer(name, jobs if name == "statsforecast" else sample) for name in options.peers
        )
        yield title, str(len(jobs)), *durations, *peers


def tabulate_long(options: argparse.Namespace) -> Rows:
    """Long series. statsforecast returns a random walk on missing values, so it gets them interpolated."""
    yield "Series", "Periods", "Missing", "Logcast", *options.peers
    for title, job in load_long_jobs().items():
        interpolated = job._replace(values=interpolate_missing(job.values))
        peers = (
            compare_with_peer(name, [job if name.startswith("R") else interpolated], options.timeout)
            for name in options.peers
        )
        yield (
            title,
            f"{len(job.values):,}",
            str(np.isnan(job.values).sum()),
            format_duration(time_logcast([job])),
            *peers,
        )


def extend_tenfold(job: Job) -> Job:
    """Repeat the differences and missing values of whole cycles, up to `MAX_OBSERVATIONS`."""
    y, length = job.values, min(10 * len(job.values), MAX_OBSERVATIONS)
    count = (len(y) - 1) // job.period * job.period
    extended = np.resize(np.diff(interpolate_missing(y))[:count], length).cumsum()
    extended[:-1][np.resize(np.isnan(y[1 : count + 1]), length - 1)] = np.nan
    return job._replace(values=extended)


def tabulate_growth(_: argparse.Namespace) -> Rows:
    """Growth with length. Memory is the peak of fitting the selected order and forecasting."""
    yield "Series", "Periods", "Periods used", "Model", "Candidates", "Time", "Peak memory"
    for title, original in load_long_jobs().items():
        for job in (original, extend_tenfold(original)):
            start = time.process_time()
            selection = select_model(job)
            duration, fit = format_duration(time.process_time() - start), selection.fit
            values = job.values[fit.sample.start_index :]
            tracemalloc.start()
            fit_order(values, fit.order).fit.predict(12)
            memory = f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB"
            tracemalloc.stop()
            yield (
                title,
                f"{len(job.values):,}",
                f"{len(values):,}",
                str(fit.order),
                str(len(selection.evaluated)),
                duration,
                memory,
            )


def tabulate_agreement(_: argparse.Namespace) -> Rows:
    """Absolute differences from R, wherever the order is R's and the AICc is within 0.05 of it."""
    errors, statistics, p_values = [], [], []
    for path in sorted((SHARED / "reference").glob("*.jsonl")):
        jobs = load_reference_jobs(path.stem)
        for expected in map(json.loads, path.read_text().splitlines()):
            fit = select_model(jobs[expected["series"]]).fit
            order = Order._make([*expected["order"], expected["period"], expected["constant"]])
            if fit.order == order and abs(fit.aicc - expected["aicc"]) <= 0.05:
                errors += list(
                    fit.standard_errors / [expected["se"][name] for name in fit.coefficient_names] - 1
                )
                if test := check_residuals(fit).ljung_box:
                    statistics.append(test.statistic / expected["ljung_box"]["statistic"] - 1)
                    p_values.append(test.p_value - expected["ljung_box"]["p"])
    yield "Statistic", "Count", "Median", "95th percentile", "Maximum"
    for title, differences, style in (
        ("Standard errors", errors, ".3%"),
        ("Ljung-Box statistic", statistics, ".3%"),
        ("Ljung-Box p-value", p_values, ".5f"),
    ):
        yield (
            title,
            str(len(differences)),
            *(format(value, style) for value in np.quantile(np.abs(differences), [0.5, 0.95, 1])),
        )


def main() -> None:
    tables = {
        "short": tabulate_short,
        "long": tabulate_long,
        "growth": tabulate_growth,
        "agreement": tabulate_agreement,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="*", choices=tables, help="all by default")
    parser.add_argument("--peers", nargs="*", choices=COMMANDS, default=["statsforecast", "R, exact"])
    parser.add_argument("--stride", type=int, default=1, help="take every Nth series of the short sets")
    parser.add_argument("--sample-size", type=int, default=5, help="series per set for pmdarima and R")
    parser.add_argument("--timeout", type=int, default=60, help="CPU seconds for a peer on a long series")
    options = parser.parse_args()
    if not SHARED.is_dir():
        parser.error("the series are read from ../shared, which is absent")
    with threadpool_limits(1):
        select_model(create_job(open_dataset("fhfa").series[0])).fit.predict(1)
        for name in options.tables or tables:
            print(f"\n{tables[name].__doc__}\n")
            for index, row in enumerate(tables[name](options)):
                print_row(*row, is_heading=index == 0)


if __name__ == "__main__":
    main()
