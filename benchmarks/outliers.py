"""Measures outlier detection: false alarms on simulated series, and its effect on the competitions' scores.

python -m benchmarks.outliers
"""

import time
from dataclasses import replace

import numpy as np

from benchmarks.competitions import NAMES, load_competition
from benchmarks.inputs import print_row
from core.models.ensemble import LocalEnsemble
from core.models.options import ModelOptions
from tests.factories import build_series
from tests.models.preprocessing.generators import AUTOMATIC, CLEAN_KINDS, SHAPES

REPETITION_COUNT = 50


def print_false_alarms() -> None:
    rng = np.random.default_rng(2027)
    print_row("Clean series", "With an outlier", "Worst kind", "ms a series", is_heading=True)
    for frequency, length in SHAPES:
        all_series = [
            build_series(simulate(rng, length, frequency.period), frequency=frequency)
            for simulate in CLEAN_KINDS.values()
            for _ in range(REPETITION_COUNT)
        ]
        start_time = time.process_time()
        counts = [len(AUTOMATIC.prepare_series(series, {}, 12).details.outliers) for series in all_series]
        milliseconds = 1000 * (time.process_time() - start_time) / len(all_series)
        shares = np.reshape(counts, (-1, REPETITION_COUNT)).astype(bool).mean(axis=1)
        cells = f"{shares.mean():.1%}", f"{shares.max():.0%}", f"{milliseconds:.2f}"
        print_row(frequency.format_count(length), *cells)


def print_score_changes() -> None:
    """Only series with an outlier are forecast, since the others' scores do not change."""
    treated = LocalEnsemble.from_options(ModelOptions())
    untreated = replace(treated, preprocessing=replace(treated.preprocessing, outliers="none"))
    print_row("Data set", "With an outlier", "Change in MASE", "Change in MSIS", is_heading=True)
    for name in (*NAMES, "M1-yearly", "M1-quarterly", "M1-monthly"):
        competition = load_competition(name)
        horizon, scores = competition.actuals.shape[1], []
        has_outliers = np.array(
            [bool(AUTOMATIC.prepare_series(series, {}, 1).details.outliers) for series in competition.series]
        )
        subset = competition._replace(
            actuals=competition.actuals[has_outliers], scales=competition.scales[has_outliers]
        )
        for ensemble in (treated, untreated):
            forecasts = (
                ensemble.predict_series(competition.series[index], {}, horizon)
                for index in np.flatnonzero(has_outliers)
            )
            lower, median, upper = np.vstack([item.distribution.compute_quantiles() for item in forecasts])[
                ..., ::3
            ].transpose(2, 0, 1)
            scores.append([subset.compute_mase(median), subset.compute_msis(lower, upper)])
        mase, msis = np.subtract(*scores) * has_outliers.mean()
        print_row(name, f"{has_outliers.mean():.0%}", f"{mase:+.3f}", f"{msis:+.2f}")


if __name__ == "__main__":
    print_false_alarms()
    print()
    print_score_changes()
