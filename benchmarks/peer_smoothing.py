"""Runs in statsforecast's environment: reads a request of `benchmarks.smoothing` and writes the results."""

import json
import sys
import time

import numpy as np
from statsforecast import models


def main() -> None:
    request = json.load(sys.stdin)
    histories = [np.array(values) for values in request["histories"]]
    model = getattr(models, request["model"])(season_length=request["period"])
    model.fit(histories[0])
    medians, aiccs = [], []
    start_time = time.process_time()
    for y in histories:
        medians.append(model.fit(y).predict(request["horizon"])["mean"].tolist())
        aiccs.append(float(model.model_.get("aicc", np.nan)))
    json.dump({"seconds": time.process_time() - start_time, "medians": medians, "aiccs": aiccs}, sys.stdout)


if __name__ == "__main__":
    main()
