"""Times and scores ETS and Theta beside statsforecast's AutoETS and AutoTheta.

    STATSFORECAST_PYTHON=../peers/bin/python python -m benchmarks.smoothing [NAME ...] [--stride N]

Times are CPU times of a warm fit and forecast on levels. Logcast's include the variances, and the peer's do
not. statsforecast needs an environment of its own, with `benchmarks/requirements.txt` installed.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np

from benchmarks.competitions import NAMES, Competition, load_competition
from benchmarks.inputs import print_row
from core.models.options import ModelOptions
from core.models.registry import MODELS
from core.smoothing.search import fit_ets_models

PEER_MODELS = {"ets": "AutoETS", "theta": "AutoTheta"}


def compare_with_peer(method: str, competition: Competition) -> list[str]:
    horizon, period = competition.actuals.shape[1], competition.series[0].frequency.period
    histories = [series.values.tolist() for series in competition.series]
    request = {"model": PEER_MODELS[method], "period": period, "horizon": horizon, "histories": histories}
    command = [os.environ["STATSFORECAST_PYTHON"], Path(__file__).with_name("peer_smoothing.py")]
    peer = json.loads(subprocess.check_output(command, input=json.dumps(request), text=True))

    forecaster = MODELS[method].build_forecaster(ModelOptions())
    inputs = [forecaster.preprocessing.prepare_series(series, {}, horizon) for series in competition.series]
    forecaster.model.predict(inputs[0], horizon)
    start_time = time.process_time()
    medians = [forecaster.model.predict(data, horizon).mean for data in inputs]
    seconds = time.process_time() - start_time

    cells = [f"{1000 * total / len(inputs):.3g}" for total in (seconds, peer["seconds"])]
    cells.append(f"{peer['seconds'] / seconds:.0f}×")
    cells += [f"{competition.compute_mase(np.array(values)):.3f}" for values in (medians, peer["medians"])]
    if method == "ets":
        lengths = np.array([len(values) for values in histories])
        # The peer's log likelihood omits constants and uses the sum of squares, not its mean.
        peer_aiccs = peer["aiccs"] + lengths * (1 + np.log(2 * np.pi / lengths))
        differences = [fit_ets_models(data.values, period)[0].aicc for data in inputs] - peer_aiccs
        cells += [f"{differences.mean():.1f}", f"{np.mean(differences < 0.1):.0%}"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--stride", type=int, default=1, help="use every Nth series")
    options = parser.parse_args()
    for method, peer_model in PEER_MODELS.items():
        headings = [method, "Series", "ms", f"{peer_model} ms", "Speedup", "MASE", f"{peer_model} MASE"]
        print_row(*headings, *["Mean ΔAICc", "AICc as low or lower"] * (method == "ets"), is_heading=True)
        for name in options.names:
            competition = load_competition(name, options.stride)
            print_row(name, f"{len(competition.series):,}", *compare_with_peer(method, competition))
        print()


if __name__ == "__main__":
    main()
