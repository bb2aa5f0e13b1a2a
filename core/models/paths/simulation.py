"""Joint paths that agree with a forecast's quantiles. Arrays have shape (horizon, path_count)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...base.arrays import Floats
from ...base.distributions import compute_normal_scores
from ...base.errors import LogcastError
from ...base.forecast import Forecast
from ...base.limits import MAX_PATH_STEPS


@dataclass(frozen=True)
class Simulation:
    """The random numbers of one series. All series with the same `seed` share the factors' shocks."""

    path_count: int
    seed: int
    is_bootstrap: bool
    series_key: str

    def draw_shocks(self, horizon: int, residuals: Floats | None, loadings: Floats | float) -> Floats:
        """Return shocks with unit variance: normal, or resampled from `residuals` through a normal copula.

        `loadings`, 0 or shape (horizon, factor_count), are their correlations with the factors' shocks.
        """
        if horizon * self.path_count > MAX_PATH_STEPS:
            raise LogcastError(
                f"paths × horizon is limited to {MAX_PATH_STEPS:,};"
                f" use at most {MAX_PATH_STEPS // horizon:,} paths at horizon={horizon}."
            )
        shape, weights = (horizon, self.path_count), np.atleast_2d(loadings)
        sequence = np.random.SeedSequence(self.seed, spawn_key=(0, *self.series_key.encode()))
        shocks = np.random.default_rng(sequence).standard_normal(shape)
        if weights.any():
            shocks *= np.sqrt(1 - np.square(weights).sum(axis=1, keepdims=True))
            shocks += np.vecmat(
                weights, _draw_common_shocks(self.seed, (horizon, weights.shape[1], shape[1]))
            )
        if not self.is_bootstrap or residuals is None:
            return shocks
        centered = np.sort(residuals[~np.isnan(residuals)] - np.nanmean(residuals))
        edges = compute_normal_scores(np.arange(1, len(centered)) / len(centered))
        resampled: Floats = (centered / (centered.std() or 1))[np.searchsorted(edges, shocks)]
        return resampled

    def keeps_residual_shape(self, forecast: Forecast) -> bool:
        """Whether the residuals, not the forecast's quantiles, give the paths their distribution."""
        return self.is_bootstrap and not forecast.details[0].is_calibrated


def sample_paths(forecast: Forecast, simulation: Simulation, loadings: Floats | float = 0.0) -> Floats:
    """Return paths of a one-row forecast, in the data's units.

    Each value is the quantile of the simulated value's rank (Schefzik, Thorarinsdottir and Gneiting 2013).
    The paths keep their dependence over time and across series, and their quantiles have no simulation error.
    """
    if simulation.keeps_residual_shape(forecast):
        return sample_model_paths(forecast, simulation, loadings)
    ranking = _simulate_scores(forecast, simulation, loadings).argsort(axis=1)
    paths = np.empty(ranking.shape)
    quantiles = forecast.distribution.evaluate_scores(_get_stratified_scores(simulation.path_count))[0]
    np.put_along_axis(paths, ranking, quantiles, 1)
    return paths


def sample_model_paths(forecast: Forecast, simulation: Simulation, loadings: Floats | float = 0.0) -> Floats:
    """Return a plain simulation: shocks passed through the impulse response, with the forecast's scale."""
    distribution = forecast.distribution
    deviations = distribution.scale[..., None] * _simulate_scores(forecast, simulation, loadings)
    paths: Floats = distribution.invert_transform(distribution.location[..., None] + deviations)[0]
    return paths


def _simulate_scores(forecast: Forecast, simulation: Simulation, loadings: Floats | float) -> Floats:
    """Return the accumulated shocks, with unit variance at each step."""
    response = forecast.impulse_response[0]
    weights = np.tril(response[np.subtract.outer(*[np.arange(len(response))] * 2)])
    weights /= np.hypot.reduce(weights, axis=1, keepdims=True).clip(1e-300)
    scores: Floats = weights @ simulation.draw_shocks(len(response), forecast.details[0].residuals, loadings)
    return scores


@lru_cache(1)
def _draw_common_shocks(seed: int, shape: tuple[int, ...]) -> Floats:
    return np.random.default_rng(seed).standard_normal(shape)


@lru_cache(4)
def _get_stratified_scores(path_count: int) -> Floats:
    return compute_normal_scores((np.arange(path_count) + 0.5) / path_count)
