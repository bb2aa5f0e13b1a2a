"""Runs the Model page's R script for all 51 states, and compares R's fit and forecast with Logcast's.

    python -m benchmarks.r_scripts

It needs `Rscript` on the path, with the forecast package. The exit status is 1 if any script fails to
reproduce its fit.
"""

import subprocess
import sys

import numpy as np

from benchmarks.inputs import print_row
from core.datasets.catalog import open_dataset
from core.models.arima import AutoARIMA, FittedARIMA
from core.models.preprocessing import Preprocessing
from core.presentation.text.r_script import format_r_script

HORIZON = 12
TOLERANCES = {
    "Log likelihood": 0.05,
    "Coefficients, in standard errors": 0.1,
    "Median, in standard deviations": 0.1,
}


def compare_with_r(models: dict[str, FittedARIMA]) -> dict[str, np.ndarray]:
    """Return each model's largest absolute differences from R, in the order of `TOLERANCES`."""
    program = "\n".join(
        f"try(local({{\n{format_r_script(model)}\n"
        f"values <- c(fit$loglik, coef(fit), forecast(fit, {HORIZON})$mean)\n"
        f'cat("RESULT", {index}, sprintf("%.10g", values), "\\n")}}))'
        for index, model in enumerate(models.values())
    )
    output = subprocess.run(
        ["Rscript", "-"], input=program, capture_output=True, text=True, check=True
    ).stdout
    differences = dict.fromkeys(models, np.full(3, np.inf))
    for index, *values in (line.split()[1:] for line in output.splitlines() if line.startswith("RESULT")):
        key = list(models)[int(index)]
        fit, prediction = models[key].fit, models[key].predict(HORIZON)
        loglik, coefficients, median = np.split(np.array(values, float), [1, -HORIZON])
        scaled = (
            loglik - fit.loglik,
            (coefficients - fit.coefficients) / fit.standard_errors,
            (models[key].data.transform.apply(median) - prediction.mean) / prediction.standard_deviation,
        )
        differences[key] = np.array([np.abs(values).max(initial=0) for values in scaled])
    return differences


def main() -> None:
    states = open_dataset("fhfa").select_measure(None)
    differences = compare_with_r(
        {
            series.key: AutoARIMA().fit(Preprocessing().prepare_series(series, {}, HORIZON))
            for series in states
        }
    )
    print_row("Difference", "Median", "Maximum", "Tolerance", is_heading=True)
    for (title, tolerance), column in zip(
        TOLERANCES.items(), np.transpose([*differences.values()]), strict=True
    ):
        print_row(title, f"{np.median(column):.4f}", f"{column.max():.4f}", str(tolerance))
    failures = [key for key, row in differences.items() if not (row <= [*TOLERANCES.values()]).all()]
    print(f"\nReproduced: {len(states) - len(failures)} of {len(states)}.", *failures)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
