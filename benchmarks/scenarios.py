"""Scores portfolios' 80% intervals on the states, without a scenario and given the true national path.

python -m benchmarks.scenarios
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from core.datasets.catalog import open_dataset
from core.service.analysis import Analysis
from core.service.forecasts import batch_forecasts
from core.service.settings import Settings

HORIZON = 12
ORIGINS = pd.period_range("2006Q2", "2023Q2", freq="Q")[::2]
GROUPS = ("AZ CA FL NV", "CT MA NH NJ NY RI", "ID OR UT WA", "IL IN MI OH")


def compute_coverage(paths: np.ndarray, actuals: np.ndarray) -> float:
    low, high = np.quantile(paths, (0.1, 0.9), axis=-1)
    return float(np.mean((low <= actuals) & (actuals <= high)))


def main() -> None:
    states, nation = open_dataset("fhfa"), open_dataset("fhfa-us-po").find_series("USA")
    panel, rng = states.select_measure(None), np.random.default_rng(0)
    keys = [series.key for series in panel]
    portfolios = {
        "3 random states": [rng.choice(len(keys), 3, replace=False).tolist() for _ in range(30)],
        "10 random states": [rng.choice(len(keys), 10, replace=False).tolist() for _ in range(30)],
        "All states": [list(range(len(keys)))],
        **{group: [list(map(keys.index, group.split()))] for group in GROUPS},
    }
    coverage: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "nation.csv")
        for origin in ORIGINS:
            future = nation.slice_dates(np.datetime64(origin.start_time.date()), None)
            pd.DataFrame({"date": future.dates, "value": future.values}).to_csv(path, index=False)
            for scenario in (None, path):
                settings = Settings(asof=str(origin), horizon=HORIZON, scenario=scenario, paths=1000)
                analyses = [Analysis(states, series, settings) for series in panel]
                forecasts = list(map(batch_forecasts(analyses), analyses))
                paths = np.array([forecast.paths / forecast.history.values[-1] for forecast in forecasts])
                actuals = np.array(
                    [forecast.holdout.values / forecast.history.values[-1] for forecast in forecasts]
                )
                cases = (
                    {"Given the nation": paths}
                    if scenario
                    else {"Joint": paths, "Independent": rng.permuted(paths, axis=-1)}
                )
                for case, case_paths in cases.items():
                    for name, selections in portfolios.items():
                        coverage[name, case] += [
                            compute_coverage(case_paths[rows].sum(axis=0), actuals[rows].sum(axis=0))
                            for rows in selections
                        ]
    print((100 * pd.Series(coverage).map(np.mean)).unstack().round())


if __name__ == "__main__":
    main()
