"""Runs in Prophet's environment: reads a request of `benchmarks.daily` and writes the results."""

import json
import logging
import os
import sys

import numpy as np
import pandas as pd
from prophet import Prophet


def forecast(history: pd.DataFrame, horizon: int) -> list[list[float]]:
    """Return the lower 80% bound, the median and the upper bound, shape (horizon, 3)."""
    model = Prophet().add_country_holidays("US").fit(history)
    future = model.make_future_dataframe(horizon, include_history=False)
    return np.exp(model.predict(future)[["yhat_lower", "yhat", "yhat_upper"]].to_numpy()).tolist()


def main() -> None:
    logging.disable(logging.INFO)
    request = json.load(sys.stdin)
    frame = pd.DataFrame({"ds": pd.to_datetime(request["dates"]), "y": np.log(request["values"])})
    forecast(frame[:800], request["horizon"])
    start_time = sum(os.times()[:4])  # Stan runs in a child process
    quantiles = [forecast(frame[:length], request["horizon"]) for length in request["lengths"]]
    json.dump({"seconds": sum(os.times()[:4]) - start_time, "quantiles": quantiles}, sys.stdout)


if __name__ == "__main__":
    main()
