"""Times other automatic ARIMA implementations, each in its own process, in CPU time after a warm-up fit.

statsforecast pins older libraries, so it needs its own environment:

    python -m venv ../peers && ../peers/bin/pip install -r benchmarks/requirements.txt
    export STATSFORECAST_PYTHON=../peers/bin/python

R needs `Rscript` on the path, with the forecast and jsonlite packages. Timeouts need a POSIX system.
"""

import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.base.arrays import Floats

DIRECTORY = Path(__file__).parent
SINGLE_THREADED = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
STARTUP_SECONDS = 6  # added to a timeout, for imports and the warm-up fit
COMMANDS = {
    "statsforecast": [
        os.environ.get("STATSFORECAST_PYTHON", sys.executable),
        DIRECTORY / "peer_fits.py",
        "statsforecast",
    ],
    "pmdarima": [sys.executable, DIRECTORY / "peer_fits.py", "pmdarima"],
    "R, exact": ["Rscript", DIRECTORY / "peer_fits.R", "exact"],
    "R, default": ["Rscript", DIRECTORY / "peer_fits.R", "default"],
}


class Job(NamedTuple):
    values: Floats  # already transformed; NaN is missing
    period: int
    regressors: Floats | None = None  # shape (length, regressor_count)


class PeerUnavailableError(Exception):
    """The peer is not installed, or exited with an error."""


class PeerTiming(NamedTuple):
    cpu_seconds: float  # for all jobs
    failure_count: int
    has_timed_out: bool  # then `cpu_seconds` is a lower bound


def time_peer(name: str, jobs: Sequence[Job], timeout_seconds: int | None = None) -> PeerTiming:
    """A peer reads the jobs as JSON, and prints its CPU time after the warm-up and after each job."""
    request = [
        {
            "values": np.where(np.isnan(job.values), None, job.values).tolist(),
            "period": job.period,
            "regressors": None if job.regressors is None else job.regressors.tolist(),
        }
        for job in jobs
    ]
    limit = (timeout_seconds or 0) + STARTUP_SECONDS
    try:
        process = subprocess.run(
            COMMANDS[name],
            input=json.dumps(request),
            capture_output=True,
            text=True,
            env=os.environ | SINGLE_THREADED,
            preexec_fn=(lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)))
            if timeout_seconds
            else None,
        )
    except FileNotFoundError as error:
        raise PeerUnavailableError(str(error)) from None
    has_timed_out = bool(timeout_seconds) and -process.returncode in (signal.SIGKILL, signal.SIGXCPU)
    records = [
        line.split() for line in process.stdout.splitlines() if line.startswith(("fitted ", "failed "))
    ]
    if not records or (process.returncode and not has_timed_out):
        raise PeerUnavailableError(process.stderr.strip().rpartition("\n")[2] or f"{name} exited early")
    end = limit if has_timed_out else float(records[-1][1])
    return PeerTiming(
        end - float(records[0][1]), sum(status == "failed" for status, _ in records), has_timed_out
    )
