"""The forecasts of all members from one cutoff, on a common scale."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.distributions import MEDIAN_INDEX
from ...base.forecast import Forecast
from ...base.transforms import IDENTITY, LOG
from ..ensemble import MEMBER_NAMES
from ..preprocessing import PreparedSeries
from .design import SUPPLY_COLUMNS, TREND_COLUMN, VALUATION_COLUMN
from .filters import CYCLE_AMPLITUDE, DECELERATION, PERSISTENCE
from .indicators import MacroInputs
from .pooled import PooledRegression
from .states import States

MAX_SCALE_RATIO = 3.0  # the pooled member loses weight at steps where it is this much less precise
DECELERATION_RANGE = np.array([0.5, 0.8])  # over which it loses all weight, relative to the cycle amplitude


class Candidates(NamedTuple):
    """What the weights combine, on the row's modeled scale. A backtest stacks rows on a first axis."""

    offsets: Floats  # (step_count, 4): the members' medians less the local ensemble's; the pooled one is last
    deviations: Floats  # (step_count, 7): the knots less the median, while the pooled weight is 0
    deviation_offsets: Floats  # (step_count, 7): the pooled member's deviations less those

    def combine(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return the median less the local ensemble's, and the deviations. `weights` multiply `offsets`."""
        share = compute_interval_share(weights[-1])
        return self.offsets @ weights, self.deviations + share * self.deviation_offsets


def compute_interval_share(pooled_weight: float) -> float:
    """Return the pooled member's weight in the intervals, which is larger because they are calibrated."""
    return 1 - (1 - pooled_weight) ** 2


@dataclass(frozen=True, eq=False)
class MemberForecasts:
    """Arrays have a row for each step."""

    candidates: Candidates  # the pooled member's offsets are multiplied by `reliability`
    local_weights: Floats  # (4,): the local ensemble's own weights, in the order of `candidates.offsets`
    reliability: Floats  # 0 to 1
    pooled_median: Floats  # on the modeled scale
    persistence: Floats  # (1,): of the series' own growth
    terms: dict[str, Floats]  # parts of the pooled member's change; empty unless indicators are used


def predict_members(
    data: PreparedSeries, local: Forecast, pooled: PooledRegression, macro: MacroInputs
) -> MemberForecasts | None:
    """Set the pooled member beside the ensemble's forecast `local`. Return None where it does not apply."""
    distribution, members = local.distribution, local.details[0].members
    transform, location, scale = data.transform, distribution.location[0], distribution.scale[0]
    with np.errstate(invalid="ignore"):
        adjusted = data if transform == IDENTITY else data.with_transform(LOG)
    if not members or not (scale > 0).all() or np.isinf(adjusted.values).any():  # Box-Cox admits zeros
        return None
    last = np.flatnonzero(~np.isnan(adjusted.values))[-1:]
    steps = np.arange(len(location)) + len(adjusted.values) - last
    dates, is_log = data.series.dates, adjusted.transform == LOG
    states = States.from_values(adjusted.values, dates, is_log, last, steps, data.period, macro)
    if not states.is_usable[0]:
        return None
    (terms,), (deviations,) = pooled.predict(states._replace(origin=dates[-1:]), steps)
    change = states.season[0] + terms.sum(axis=1) + adjusted.future_effects
    knots = states.level + change[:, None] + deviations
    if transform != adjusted.transform:
        knots = transform.apply(LOG.invert(knots))
    median = knots[:, MEDIAN_INDEX]

    offsets, local_weights = np.zeros((len(steps), 4)), np.zeros(4)
    for member in members:
        index = MEMBER_NAMES.index(member.name)
        offsets[:, index] = np.nan_to_num(transform.apply(member.median) - location, neginf=0)
        local_weights[index] = member.weights[0]
    local_deviations = distribution.knots[0] - location[:, None]
    # The 80% interval and the disagreement show where the local models are far more accurate.
    pooled_error = np.hypot(knots[:, -2] - knots[:, 1], median - location)
    local_error = local_deviations[:, -2] - local_deviations[:, 1]
    reliability = (MAX_SCALE_RATIO * local_error / pooled_error).clip(max=1) ** 2
    # In a panel of similar series the pooled intervals rest on many errors, whatever the median's weight.
    statistics = pooled.get_statistics(dates[-1:])
    base_share = reliability * statistics.population_weight * np.sqrt(statistics.similarity)
    pooled_deviations = knots - median[:, None]
    deviations = local_deviations + base_share[:, None] * (pooled_deviations - local_deviations)
    has_indicators = not np.isnan(states.macro).all()
    if not has_indicators:  # the drift of logs overstates growth that has always been slowing
        deceleration, amplitude = states.summary[0, [DECELERATION, CYCLE_AMPLITUDE]]
        reliability *= np.interp(deceleration, amplitude * DECELERATION_RANGE, (1, 0))
    offsets[:, -1] = reliability * (median - location)
    deviation_offsets = reliability[:, None] * (pooled_deviations - deviations)

    parts = {}
    if has_indicators:
        slope = np.exp(transform.power * states.level)  # of the modeled scale against logs
        parts = {
            "trend": slope * terms[:, TREND_COLUMN],
            "valuation": slope * terms[:, VALUATION_COLUMN],
            "supply": slope * terms[:, SUPPLY_COLUMNS].sum(axis=1),
            "season": slope * states.season[0],
        }
    candidates = Candidates(offsets, deviations, deviation_offsets)
    persistence = states.summary[:, PERSISTENCE]
    return MemberForecasts(candidates, local_weights, reliability, median, persistence, parts)
