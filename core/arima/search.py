"""The entry points: fit a given order, or select one automatically."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.errors import LogcastError
from .budget import BudgetExceededError
from .deterministic import find_deterministic_fit, fit_deterministic
from .differencing import Differencing, choose_differences
from .estimation import Fit, estimate_multistart
from .order import Order
from .sample import Observations, Sample, prepare_sample, validate_observations
from .stepwise import APPROXIMATE, EXHAUSTIVE, STEPWISE, OrderSearch

FALLBACK_LENGTH = 1000


class Candidate(NamedTuple):
    order: Order
    aicc: float
    rejection: str = ""  # why it could not be selected


@dataclass(frozen=True, eq=False)
class Selection:
    """The selected model, with the evidence for it."""

    fit: Fit
    differencing: Differencing | None = None  # None if no test chose the differences
    evaluated: tuple[tuple[Sample, Order], ...] = ()

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """Every order evaluated, as `fit_order` fits it. This costs several times as much as the search."""
        return tuple(self._refit(sample, order) for sample, order in self.evaluated)

    def _refit(self, sample: Sample, order: Order) -> Candidate:
        try:
            fit = self.fit if order == self.fit.order else estimate_multistart(sample, order)
        except LogcastError:
            return Candidate(order, math.nan, "could not be fitted")
        if fit.aicc < self.fit.aicc:
            return Candidate(
                order, fit.aicc, fit.rejection or "a worse fit from the search's starting values"
            )
        return Candidate(order, fit.aicc, "" if fit.has_admissible_roots else fit.rejection)


def fit_order(
    y: Floats, order: Order, *, regressors: Floats | None = None, regressor_names: Sequence[str] = ()
) -> Selection:
    """Fit a given order. The other arguments are those of `auto_arima`."""
    observations = validate_observations(y, order.period, regressors, regressor_names)
    order.validate(len(y))

    def select(observations: Observations) -> Selection:
        fit = fit_deterministic(observations, order)
        return Selection(fit or estimate_multistart(prepare_sample(observations, order), order))

    return _select_within_budget(select, observations)


def auto_arima(
    y: Floats,
    period: int,
    *,
    regressors: Floats | None = None,
    regressor_names: Sequence[str] = (),
    exhaustive: bool = False,
    approximate: bool = False,
    constant: bool | None = None,
    keep_mean: bool = False,
) -> Selection:
    """Select differences and order for `y`, shape (length,), in which NaN is a missing value.

    `regressors` has shape (length, regressor_count). `constant` forces a mean or drift in or out where the
    differences allow one. With `keep_mean`, an undifferenced model always has a mean. `approximate`
    searches fewer orders with a looser tolerance, so its fit may differ from that of `fit_order`.
    """
    observations = validate_observations(y, period, regressors, regressor_names)

    def select(observations: Observations) -> Selection:
        if fit := find_deterministic_fit(observations, period):
            return Selection(fit)
        differencing = _choose_error_differences(observations, period)
        d, D = differencing.d, differencing.D
        constants = (True, False) if constant is None else (constant,)
        if d + D > 1:
            constants = (False,)
        elif d + D == 0 and keep_mean:
            constants = (True,)

        base = Order(0, d, 0, 0, D, 0, period)
        strategy = EXHAUSTIVE if exhaustive else APPROXIMATE if approximate else STEPWISE
        search = OrderSearch(observations, base, constants, strategy)
        fit = search.select_fit()
        evaluated = tuple((search.samples[terms[-1]], search.get_order(terms)) for terms in search.evaluated)
        return Selection(fit, differencing, evaluated)

    return _select_within_budget(select, observations)


def _select_within_budget(
    select: Callable[[Observations], Selection], observations: Observations
) -> Selection:
    """Fall back to the last `FALLBACK_LENGTH` periods if the whole series exceeds the operation limit."""
    try:
        return select(observations)
    except BudgetExceededError:
        recent = observations.keep_last(FALLBACK_LENGTH)
        if not recent.start_index or np.isnan(recent.y).all():
            raise
        return select(recent)


def _choose_error_differences(observations: Observations, period: int) -> Differencing:
    """Test the least squares residuals, and take no difference that would eliminate a regressor."""
    if not observations.regressor_names:
        return choose_differences(observations.y, period)

    def is_identifiable(d: int, D: int) -> bool:
        try:
            return bool(prepare_sample(observations, Order(0, d, 0, 0, D, 0, period, d + D < 2)))
        except LogcastError:
            return False

    data = prepare_sample(observations, Order(0, 0, 0, constant=True)).filter_input
    return choose_differences(np.where(data.is_observed, data.levels[:, 0], np.nan), period, is_identifiable)
