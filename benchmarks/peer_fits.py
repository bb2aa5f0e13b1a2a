"""The Python side of `peers.py`. It runs in the peer's environment, so it imports nothing of Logcast."""

import json
import sys
import time
import warnings

import numpy as np


def fit_statsforecast(values: np.ndarray, period: int, regressors: np.ndarray | None) -> None:
    from statsforecast.models import AutoARIMA

    AutoARIMA(season_length=period, approximation=False).fit(values, regressors)


def fit_pmdarima(values: np.ndarray, period: int, regressors: np.ndarray | None) -> None:
    from pmdarima import auto_arima

    auto_arima(
        values, regressors, m=period, seasonal=period > 1, information_criterion="aicc", error_action="ignore"
    )


def main() -> None:
    warnings.simplefilter("ignore")
    fit_model = {"statsforecast": fit_statsforecast, "pmdarima": fit_pmdarima}[sys.argv[1]]
    jobs = [
        (np.array(job["values"], float), job["period"], job["regressors"] and np.array(job["regressors"]))
        for job in json.load(sys.stdin)
    ]
    fit_model(np.random.default_rng(1).normal(size=24).cumsum(), 4, None)
    print("fitted", time.process_time(), flush=True)
    for job in jobs:
        status = "fitted"
        try:
            fit_model(*job)
        except Exception:
            status = "failed"
        print(status, time.process_time(), flush=True)


if __name__ == "__main__":
    main()
