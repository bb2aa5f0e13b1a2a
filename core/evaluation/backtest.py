"""Rolling-origin cross-validation (Tashman 2000) of any fitted forecaster."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.distributions import QUANTILE_LEVELS, QUANTILE_NAMES
from ..base.forecast import FittedForecaster
from ..base.panel import Cutoffs
from ..base.parallel import map_parallel

SCORED_NAMES = ("lo95", "lo80", "median", "hi80", "hi95")
_SCORED_INDICES = [QUANTILE_NAMES.index(name) for name in SCORED_NAMES]
SCORED_LEVELS = QUANTILE_LEVELS[_SCORED_INDICES]
MAX_BATCH_SIZE = 64


@dataclass(frozen=True, eq=False)
class BacktestResult:
    cutoffs: Cutoffs
    quantiles: Floats  # (cutoff_count, horizon, 5), at SCORED_LEVELS, in the data's units
    has_failed: Bools  # (cutoff_count,): the row is a fallback forecast, or NaN

    def get_quantile(self, name: str) -> Floats:
        return self.quantiles[..., SCORED_NAMES.index(name)]

    def select(self, rows: Bools | Ints, horizon: int) -> BacktestResult:
        return BacktestResult(
            self.cutoffs.select_rows(rows), self.quantiles[rows, :horizon], self.has_failed[rows]
        )


def run_backtest(forecaster: FittedForecaster, cutoffs: Cutoffs, horizon: int) -> BacktestResult:
    """Forecast from every cutoff, in batches that bound memory and report progress.

    This is `cross_validation` in statsforecast, and `stretch_tsibble` with `accuracy` in fable.
    """

    def predict_batch(rows: slice) -> tuple[Floats, list[bool]]:
        forecast = forecaster.predict(cutoffs.select_rows(rows), horizon)
        quantiles = forecast.distribution.compute_quantiles()[..., _SCORED_INDICES]
        return quantiles, [bool(details.error) for details in forecast.details]

    cutoff_count = len(cutoffs.time_index)
    batch_size = min(MAX_BATCH_SIZE, 1 + cutoff_count // 100)
    batches = [slice(start, start + batch_size) for start in range(0, cutoff_count, batch_size)]
    quantiles, has_failed = zip(*map_parallel(predict_batch, batches), strict=True)
    return BacktestResult(cutoffs, np.concatenate(quantiles), np.concatenate(has_failed))
