"""The stationarity evidence and the residual check of an analysis."""

from dataclasses import dataclass

from ..base.cache import memoize
from ..diagnostics import recommendation, residuals, stationarity
from ..models.preprocessing import PreparedSeries
from .analysis import Analysis
from .fitting import fit_arima, get_series_key, prepare_series


@dataclass(frozen=True, eq=False)
class StationarityReport:
    data: PreparedSeries
    steps: tuple[stationarity.DifferencingStep, ...]
    recommendation: recommendation.Recommendation


@memoize(32, key=lambda analysis: (get_series_key(analysis), analysis.settings.lags))
def diagnose_stationarity(analysis: Analysis) -> StationarityReport:
    data = prepare_series(analysis)
    result = recommendation.recommend_differencing(data.values, data.period)
    steps = stationarity.compute_differencing_steps(
        data.values, data.period, analysis.settings.lags, (result.d, result.D)
    )
    return StationarityReport(data, steps, result)


def check_residuals(analysis: Analysis) -> residuals.ResidualCheck:
    return residuals.check_residuals(fit_arima(analysis).fit)
