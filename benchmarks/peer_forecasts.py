"""Forecasts of a peer, run in the peer's own environment by accuracy.py and cold_forecast.py.

Usage: PEER_PYTHON peer_forecasts.py {statsforecast,chronos} INPUT.npz OUTPUT.npz

INPUT has `values` (the histories, concatenated), `lengths`, `batches` (the histories with the same number
share an origin), `period` and `horizon`. OUTPUT has `quantiles`, shape (history_count, horizon, 5), and
`cpu_seconds`, which excludes imports.
"""

import sys
import time
import warnings

import numpy as np

LEVELS = [0.025, 0.1, 0.5, 0.9, 0.975]


def load_statsforecast(period, horizon):
    """Return a function that averages the quantiles of AutoARIMA, AutoETS and AutoTheta."""
    from statsforecast.models import AutoARIMA, AutoETS, AutoTheta

    models = [model(season_length=period) for model in (AutoARIMA, AutoETS, AutoTheta)]

    def forecast_history(y):
        results = [model.forecast(y, horizon, level=[80, 95]) for model in models]
        names = ("lo-95", "lo-80", "mean", "hi-80", "hi-95")
        return np.mean([[result[name] for name in names] for result in results], axis=0).T

    return lambda histories: [forecast_history(y) for y in histories]


def load_chronos(period, horizon):
    """Return a function that runs Chronos-2 as published, with cross-learning within a batch."""
    from chronos import Chronos2Pipeline

    pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")

    def forecast_batch(histories):
        quantiles, _ = pipeline.predict_quantiles(
            histories, horizon, quantile_levels=LEVELS, cross_learning=True, batch_size=100
        )
        return [item[0].numpy() for item in quantiles]

    return forecast_batch


def main(peer, input_path, output_path):
    warnings.simplefilter("ignore")
    job = np.load(input_path)
    histories, horizon = np.split(job["values"], job["lengths"].cumsum()[:-1]), int(job["horizon"])
    load_peer = {"statsforecast": load_statsforecast, "chronos": load_chronos}[peer]
    forecast_batch = load_peer(int(job["period"]), horizon)
    quantiles = np.empty((len(histories), horizon, len(LEVELS)))
    start_time = time.process_time()
    for batch in np.unique(job["batches"]):
        rows = np.flatnonzero(job["batches"] == batch)
        quantiles[rows] = forecast_batch([histories[row] for row in rows])
    np.savez(output_path, quantiles=quantiles, cpu_seconds=time.process_time() - start_time)


if __name__ == "__main__":
    main(*sys.argv[1:])
