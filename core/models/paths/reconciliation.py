"""Bottom-up reconciliation: the forecast of a total is the sum of its parts' forecasts."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.distributions import KNOT_SCORES
from ...base.forecast import FittedForecaster, Forecast
from ...base.limits import MIN_OBSERVATIONS
from ...base.panel import Cutoffs, Panel
from .factor import align_series

# A sum may differ from its total by rounding: this share of the total's size, and of its typical change.
SIZE_TOLERANCE, CHANGE_TOLERANCE = 0.01, 0.1
MAX_SKEW = 0.5
MAX_NESTED_SERIES = 100  # a larger panel is searched only for the total of all its other series


@dataclass(frozen=True, eq=False)
class ReconciledForecaster:
    """A total keeps its prediction intervals, moved so that its median and mean are the parts' sums."""

    panel: Panel
    fitted: FittedForecaster
    _totals_by_origin: dict[np.datetime64, dict[int, Ints]] = field(default_factory=dict)

    def predict(self, cutoffs: Cutoffs, horizon: int) -> Forecast:
        forecast = self.fitted.predict(cutoffs, horizon)
        if len(self.panel.series) < 3:
            return forecast
        reconciled = {}
        for row, origin in enumerate(self.panel.get_origins(cutoffs)):
            if origin not in self._totals_by_origin:
                self._totals_by_origin[origin] = find_totals(align_series(self.panel.series, origin))
            parts = self._totals_by_origin[origin].get(cutoffs.series_index[row])
            if parts is not None:
                stops = [self.panel.series[part].dates.searchsorted(origin, "right") for part in parts]
                part_forecasts = self.fitted.predict(Cutoffs(parts, np.array(stops) - 1), horizon)
                reconciled[row] = _match_sums(forecast.select_rows(slice(row, row + 1)), part_forecasts)
        if not reconciled:
            return forecast
        rows = range(len(forecast.details))
        return Forecast.concatenate(
            [reconciled.get(row) or forecast.select_rows(slice(row, row + 1)) for row in rows]
        )


def find_totals(values: Floats) -> dict[int, Ints]:
    """Return the rows of `values`, shape (series_count, period_count), that are sums, each with its parts."""
    values = values[:, ~np.isnan(values).all(axis=0)]  # excluded periods
    rows = np.flatnonzero(~np.isnan(values[:, -1:]).any(axis=1) & np.nan_to_num(values).any(axis=1))
    values = values[rows][:, ~np.isnan(values[rows]).any(axis=0)]
    if len(rows) < 3 or values.shape[1] < MIN_OBSERVATIONS:
        return {}
    values = values / np.abs(values).max().clip(1e-300)
    sizes = np.abs(values).mean(axis=1)
    tolerances = np.minimum(SIZE_TOLERANCE * sizes, CHANGE_TOLERANCE * np.abs(np.diff(values)).mean(axis=1))
    for total in np.flatnonzero(np.abs(values.sum(axis=0) - 2 * values).max(axis=1) < tolerances):
        return {int(rows[total]): np.delete(rows, total)}
    if len(rows) > min(MAX_NESTED_SERIES, values.shape[1] - 2):
        return {}
    # One QR decomposition regresses each series on all smaller ones, which rules out most candidates.
    order = np.argsort(sizes)
    residual_norms = np.abs(np.linalg.qr(values[order].T, mode="r").diagonal())
    totals: dict[int, Ints] = {}
    for rank in np.flatnonzero(residual_norms < tolerances[order] * np.sqrt(values.shape[1]) / 2):
        total, leaves = order[rank], np.array([row for row in order[:rank] if rows[row] not in totals], int)
        parts = leaves[np.linalg.lstsq(values[leaves].T, values[total])[0].round() == 1]
        if len(parts) > 1 and np.abs(values[parts].sum(axis=0) - values[total]).max() < tolerances[total]:
            totals[int(rows[total])] = rows[parts]
    return totals


def _match_sums(total: Forecast, parts: Forecast) -> Forecast:
    distribution, details = total.distribution, total.details[0]
    medians, means = parts.distribution.compute_median(), parts.distribution.compute_mean()
    # The median of an intermittent part is 0, but its demand still adds to the total's median.
    is_intermittent = (medians == 0) & (means > 0)
    location = distribution.apply_transform(np.where(is_intermittent, means, medians).sum(axis=0)[None])
    if details.error or not np.isfinite(location).all():
        return total
    deviations = distribution.knots - distribution.location[..., None]
    # The skew that matches the mean, by bisection.
    skew, mean = np.zeros(location.shape), means.sum(axis=0)
    for step in MAX_SKEW / 2.0 ** np.arange(1, 41):
        knots = location[..., None] + deviations * (1 + skew[..., None] * np.sign(KNOT_SCORES))
        distribution = replace(distribution, knots=knots)
        skew += step * np.sign(mean - distribution.compute_mean())
    warning = f"It is the total of {len(medians)} other series, so its forecast is the sum of theirs."
    details = replace(details, description=f"sum of {len(medians)} series", members=(), contributions={})
    details = replace(details, warnings=(*details.warnings, warning))
    return Forecast(distribution, total.impulse_response, (details,))
