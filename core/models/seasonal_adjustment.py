"""A wrapper that fits a local model to the seasonally adjusted series."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import interpolate_missing
from ..smoothing.decomposition import estimate_seasonal_indices
from .local import LocalModel, NormalPrediction
from .preprocessing import PreparedSeries

CYCLE_DISCOUNT = 0.7  # the weight of a seasonal cycle relative to the next


@dataclass(frozen=True)
class SeasonallyAdjusted:
    """The season is multiplicative for positive levels and otherwise additive. It needs two full cycles."""

    model: LocalModel

    def predict(self, data: PreparedSeries, horizon: int) -> NormalPrediction:
        y, period, length = data.values, data.period, len(data.values)
        if not 1 < period <= length / 2:
            return self.model.predict(replace(data, period=1), horizon)
        scale = float(np.fmax.reduce(np.abs(y))) or 1.0
        is_multiplicative = data.transform.power == 1 and bool(np.fmin.reduce(y) > 0)
        seasons = np.arange(length + horizon) % period
        factor, offset = np.ones(length + horizon), np.zeros(length + horizon)
        # A second pass fills missing values with the season of the first, which keeps the trend unbiased.
        for _ in range(2 if np.isnan(y).any() else 1):
            filled = interpolate_missing((y - offset[:length]) / factor[:length])
            filled = filled * factor[:length] + offset[:length]
            indices, share = estimate_seasonal_indices(
                y / scale, filled / scale, period, is_multiplicative, CYCLE_DISCOUNT
            )
            if is_multiplicative:
                factor = indices[seasons]
            else:
                offset = scale * indices[seasons]
        adjusted = replace(data, values=(y - offset[:length]) / factor[:length], period=1)
        prediction = self.model.predict(adjusted, horizon)
        # Estimated indices shrink the residuals and add to the forecast errors (Akaike's FPE).
        parameter_share = min(share * (period - 1) / np.count_nonzero(~np.isnan(y)), 0.5)
        inflation = ((1 + parameter_share) / (1 - parameter_share)) ** 0.5
        return replace(
            prediction,
            description=prediction.description + ", seasonally adjusted," * (share > 0),
            mean=prediction.mean * factor[length:] + offset[length:],
            standard_deviation=prediction.standard_deviation * factor[length:] * inflation,
            residuals=prediction.residuals * factor[:length],
        )
