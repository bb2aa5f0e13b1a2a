"""The CPU time of a cold `logcast forecast FILE`, beside one statsforecast pass over the same series.

    python -m benchmarks.cold_forecast STATSFORECAST_PYTHON [--peer-series 25]

Logcast's time is that of the whole process, with compiled kernels and an empty result cache. The peer's is
that of AutoARIMA, AutoETS and AutoTheta without imports, on evenly spaced series, scaled to all series.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.accuracy import PANELS, load_competition, read_first_measure, run_peer
from benchmarks.inputs import SHARED, print_row, time_command, write_dataset
from core.base.panel import Cutoffs, Panel
from tests.factories import format_tidy_csv

HORIZON = 12


def time_cold_forecast(*arguments):
    with tempfile.TemporaryDirectory() as home:
        return time_command(
            Path(home), "forecast", *map(str, arguments), "--horizon", str(HORIZON)
        ).cpu_seconds


def time_peer(python, panel, series_count, directory):
    indices = np.unique(np.linspace(0, len(panel.series) - 1, series_count).astype(int))
    cutoffs = Cutoffs(indices, np.array([len(panel.series[index].values) - 1 for index in indices]))
    seconds = run_peer("statsforecast", python, panel, cutoffs, HORIZON, directory)[1]
    return seconds * len(panel.series) / len(indices)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", help="the interpreter of an environment with statsforecast")
    parser.add_argument("--peer-series", type=int, default=25, help="how many series the peer fits")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        m3_path = Path(directory, "m3.csv")
        m3_path.write_bytes(format_tidy_csv(load_competition("M3-quarterly")[0].series))
        indicators = ("--indicators", "us-housing")
        files = {
            "States": (SHARED / PANELS["states"][0], *indicators),
            "Metro areas": (SHARED / PANELS["metros"][0], *indicators),
            "M3 quarterly": (m3_path,),
        }
        time_cold_forecast("--series", "CA")  # compiles the kernels
        print_row("File", "Series", "Logcast, s", "statsforecast, s", "Ratio", is_heading=True)
        for title, (path, *options) in files.items():
            panel = Panel(read_first_measure(path))
            seconds = time_cold_forecast(path, *options)
            peer_seconds = time_peer(arguments.python, panel, arguments.peer_series, directory)
            cells = (
                len(panel.series),
                f"{seconds:.1f}",
                f"{peer_seconds:.0f}",
                f"{seconds / peer_seconds:.3f}",
            )
            print_row(title, *map(str, cells))

        large_path = Path(directory, "datasets", write_dataset("hundredfold", Path(directory)))
        state_seconds = time_cold_forecast(*files["States"], "--series", "CA")
        large_seconds = time_cold_forecast(large_path, *indicators, "--series", "CAx0")
        print(f"\nOne of 51 series: {state_seconds:.1f} s. One of 4,998: {large_seconds:.1f} s.")


if __name__ == "__main__":
    main()
