"""Times commands and repeated Python calls: python -m benchmarks.commands [DATA SET ...]"""

import os
import shutil
import sys
import tempfile
import time
import warnings
from pathlib import Path

import core as logcast
from benchmarks.inputs import TITLES, print_row, time_command, time_python, write_dataset

COLUMNS = (
    "`read`",
    "One series, cold",
    "All, cold",
    "All, cached",
    "Cached / imports",
    "Peak MB",
    "Python, repeated",
)


def time_repeated_call(data: str) -> float:
    dataset = logcast.load_dataset(data)
    logcast.forecast(dataset)
    start_time = time.perf_counter()
    logcast.forecast(dataset)
    return time.perf_counter() - start_time


def main() -> None:
    warnings.simplefilter("ignore", logcast.LogcastWarning)
    print_row("Seconds", *COLUMNS, is_heading=True)
    for name in sys.argv[1:] or TITLES:
        with tempfile.TemporaryDirectory() as directory:
            home = Path(directory)
            os.environ |= {"LOGCAST_HOME": directory, "LOGCAST_OFFLINE": "1"}
            data = write_dataset(name, home)
            forecast = "forecast", "--data", data
            time_command(home, "forecast", "--data", "nile")  # compiles the kernels if needed
            read = time_command(home, "read", "--data", data)
            single = time_command(home, *forecast, "--series", logcast.load_dataset(data).series[0].key)
            shutil.rmtree(home / "cache", ignore_errors=True)
            cold = time_command(home, *forecast)
            cached = min(time_command(home, *forecast).wall_seconds for _ in range(3))
            imports = min(time_python(home, "-c", "import pandas, numba").wall_seconds for _ in range(3))
            print_row(
                TITLES[name],
                *(
                    f"{seconds:.1f}"
                    for seconds in (read.wall_seconds, single.wall_seconds, cold.wall_seconds, cached)
                ),
                f"{cached / imports:.1f}×",
                f"{cold.peak_megabytes:.0f}",
                f"{time_repeated_call(data):.3f}",
            )


if __name__ == "__main__":
    main()
