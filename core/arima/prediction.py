"""Forecasts from the filtered state at the end of the sample."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.errors import LogcastError
from ..base.jit import kernel
from .filters import run_kalman_filter
from .order import Order
from .polynomials import broadcast_parameters
from .sample import FilterInput


class Prediction(NamedTuple):
    """Each field has shape (horizon,)."""

    mean: Floats
    standard_deviation: Floats  # includes the uncertainty of the state
    impulse_response: Floats  # the ψ weights of the MA(∞) form, with ψ₀ = 1


class FilteredState(NamedTuple):
    """The output of the Kalman filter on the regression errors, in units of `Sample.scale`."""

    order: Order
    residuals: Floats
    ar: Floats  # the AR polynomial, including the differences
    ma: Floats
    mean: Floats
    covariance: Floats

    def predict(self, horizon: int) -> Prediction:
        """Forecast the regression errors, for unit innovation variance.

        The AR polynomial maps the next values to the state plus a moving average of new innovations. That
        covariance is well conditioned, so it is factored first and the polynomial is inverted afterwards.
        """
        mean, covariance, inverse_ar = _project_state(self.ar, self.ma, self.mean, self.covariance, horizon)
        with suppress(np.linalg.LinAlgError):
            if np.isfinite(factor := np.linalg.cholesky(covariance)).all():
                impulse_response = inverse_ar[:, : len(self.ma)] @ self.ma[:horizon]
                return Prediction(
                    inverse_ar @ mean, np.linalg.norm(inverse_ar @ factor, axis=1), impulse_response
                )
        raise LogcastError(
            f"Forecast covariance is not positive definite (d={self.order.d}, D={self.order.D})."
            " Reduce d or D, or set start after the missing values."
        )


def filter_sample(data: FilterInput, order: Order, parameters: Floats) -> FilteredState:
    residuals = np.full(len(data.levels), np.nan)
    rows = _filter_single_model(data, order, parameters, residuals)
    return FilteredState(order, residuals, rows[0], rows[1], rows[2], rows[3:])


@kernel
def _filter_single_model(data: FilterInput, order: Order, parameters: Floats, residuals: Floats) -> Floats:
    """Return the AR polynomial, the MA polynomial, the state mean and the state covariance, as rows."""
    _, _, ar, ma, state, covariance = run_kalman_filter(
        data, order, broadcast_parameters(parameters), residuals
    )
    size = len(state)
    rows = np.empty((3 + size, size))
    for i in range(size):
        rows[0, i], rows[1, i], rows[2, i] = ar[i][0], ma[i][0], state[i][0]
        for j in range(size):
            rows[3 + i, j] = covariance[min(i, j) * size + max(i, j)][0]
    return rows


@kernel
def _project_state(
    ar: Floats, ma: Floats, state: Floats, state_covariance: Floats, horizon: int
) -> tuple[Floats, Floats, Floats]:
    """Return the mean and covariance of the AR-filtered next values, and the inverse of the filter."""
    size, mean = len(state), np.empty(horizon)
    covariance, inverse_ar = np.empty((horizon, horizon)), np.empty((horizon, horizon))
    for i in range(horizon):
        mean[i] = state[i] if i < size else 0.0
        for j in range(i + 1):
            total = state_covariance[i, j] if i < size else 0.0
            for lag in range(min(j, size - (i - j))):
                total += ma[lag] * ma[lag + i - j]
            covariance[i, j] = covariance[j, i] = total
            inverse_ar[j, i] = 0.0
            if j:
                inverse_ar[i, j] = inverse_ar[i - 1, j - 1]
        response = 0.0 if i else 1.0
        for lag in range(1, min(i + 1, size)):
            response -= ar[lag] * inverse_ar[i - lag, 0]
        inverse_ar[i, 0] = response
    return mean, covariance, inverse_ar
