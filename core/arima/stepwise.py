"""Selection of the ARMA orders by AICc: the stepwise search of Hyndman and Khandakar (2008)."""

import math
from collections.abc import Iterator
from itertools import product
from operator import le
from typing import NamedTuple

import numpy as np

from ..base.errors import LogcastError
from .budget import MAX_OPERATIONS, BudgetExceededError, create_budget
from .estimation import (
    MIN_IMPROVEMENT,
    Fit,
    estimate,
    estimate_like_reference,
    estimate_multistart,
    has_reference_path,
)
from .likelihood import EXACT, INTERPOLATED, WHITTLE
from .optimizer import TOLERANCE
from .order import Order
from .sample import Observations, prepare_sample

MOVES = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
MAX_EXHAUSTIVE_TERMS = 5
REFERENCE_MARGIN = 10.0  # in AICc: an order this near the best may have a higher maximum that wins
SCREENING_MARGIN = 1.0  # in AICc: the error of a difference between two Whittle fits
MAX_RETRY_OPERATIONS = 1e9  # about a second; a search that has used more is not repeated

type Terms = tuple[int, int, int, int, bool]  # p, q, P, Q, constant


class Strategy(NamedTuple):
    max_order: int = 5
    max_seasonal_order: int = 2
    moves: tuple[tuple[int, int], ...] = MOVES
    tolerance: float = TOLERANCE
    is_exhaustive: bool = False


STEPWISE, EXHAUSTIVE, APPROXIMATE = Strategy(), Strategy(is_exhaustive=True), Strategy(3, 1, MOVES[:4], 0.01)


def _get_terms(order: Order) -> Terms:
    return order.p, order.q, order.P, order.Q, order.constant


class OrderSearch:
    """A search among the orders that have the differences and period of `base`.

    On a long series, the Whittle likelihood screens the candidates. Those that could win are compared by
    the likelihood of the interpolated series, and only the winner gets the correction for missing values and
    standard errors. If it has none, the search is repeated without it.
    """

    def __init__(
        self, observations: Observations, base: Order, constants: tuple[bool, ...], strategy: Strategy
    ) -> None:
        self.base, self.constants, self.strategy = base, constants, strategy
        self.samples = {
            item: prepare_sample(observations, base._replace(constant=item)) for item in constants
        }
        self.budget, self.is_long = create_budget(MAX_OPERATIONS), self.samples[constants[0]].is_long
        period = base.period
        length = self.samples[constants[0]].filter_input.observation_count + base.d + base.D * period
        self.max_seasonal_order = min(strategy.max_seasonal_order, length // (3 * period)) * (period > 1)
        self.max_order = min(strategy.max_order, length // 3, period - 1 if self.max_seasonal_order else 5)
        self.evaluated: dict[Terms, Fit | None] = {}
        self.reference_fits: dict[Order, Fit | None] = {}

    def select_fit(self) -> Fit:
        """Search with the default optimizer, then as R would, and estimate the better order in full."""
        is_approximate = self.strategy is APPROXIMATE
        best = self._run_search(is_reference=False)
        if not (is_approximate or self.is_long):
            reference = self._run_search(is_reference=True)
            if reference and (not best or reference.aicc < best.aicc - 2 * MIN_IMPROVEMENT):
                best = reference
        if best is None:
            raise LogcastError(f"No ARIMA model with d={self.base.d} and D={self.base.D} fits this series.")
        if self.is_long:
            fit = estimate_multistart(best.sample, best.order, estimate(best.sample, best.order, self.budget))
            is_expensive = MAX_OPERATIONS - self.budget.remaining[0] > MAX_RETRY_OPERATIONS
            if is_expensive or not np.isnan(fit.standard_errors).any():
                return fit
            self.evaluated[_get_terms(best.order)] = None
            return self.select_fit()
        if is_approximate:
            return best
        default = self._fit_default(_get_terms(best.order))
        return estimate_multistart(best.sample, best.order, default, self.reference_fits.get(best.order))

    def _run_search(self, is_reference: bool) -> Fit | None:
        """Take the best initial model, then move to the first better neighbor until there is none."""
        visited: set[Terms] = set()
        best: Fit | None = None
        best_aicc, needs_standard_errors = math.inf, not (self.strategy is APPROXIMATE or self.is_long)

        def is_improvement(terms: Terms) -> bool:
            nonlocal best, best_aicc
            if terms in visited:
                return False
            visited.add(terms)
            fit = self._fit_default(terms)
            if fit and is_reference:
                fit = self._refit_like_reference(fit, best)
            elif fit and self.is_long:
                fit = self._refit_screened(fit, best)
            if not (fit and fit.has_admissible_roots and fit.aicc < best_aicc):
                return False
            if needs_standard_errors and fit.rejection:  # last, as it is expensive
                return False
            best, best_aicc = fit, fit.aicc
            return True

        constant, p, P = self.constants[0], min(2, self.max_order), min(1, self.max_seasonal_order)
        starts = [(p, p, P, P), (0, 0, 0, 0), (1, 0, P, 0), (0, 1, 0, P)][self.strategy is APPROXIMATE :]
        initial = [*((*terms, constant) for terms in starts), (0, 0, 0, 0, self.constants[-1])]
        # In order of AICc, so that only the best needs the expensive checks.
        for terms in sorted(
            initial, key=lambda terms: fit.aicc if (fit := self._fit_default(terms)) else math.inf
        ):
            is_improvement(terms)
        while best and any(map(is_improvement, self._generate_neighbors(best.order, constant))):
            constant = best.order.constant
        if self.strategy.is_exhaustive:
            ordinary, seasonal = range(self.max_order + 1), range(self.max_seasonal_order + 1)
            for terms in product(ordinary, ordinary, seasonal, seasonal, self.constants):
                if sum(terms[:4]) <= MAX_EXHAUSTIVE_TERMS:
                    is_improvement(terms)
        return best

    def _generate_neighbors(self, order: Order, constant: bool) -> Iterator[Terms]:
        p, _, q, P, _, Q, _, _ = order
        for ar, ma in self.strategy.moves:
            if 0 <= P + ar <= self.max_seasonal_order and 0 <= Q + ma <= self.max_seasonal_order:
                yield p, q, P + ar, Q + ma, constant
        for ar, ma in self.strategy.moves:
            if 0 <= p + ar <= self.max_order and 0 <= q + ma <= self.max_order:
                yield p + ar, q + ma, P, Q, constant
        if len(self.constants) > 1:
            yield p, q, P, Q, not constant

    def get_order(self, terms: Terms) -> Order:
        p, q, P, Q, constant = terms
        return Order(p, self.base.d, q, P, self.base.D, Q, self.base.period, constant)

    def _estimate(self, order: Order, objective: int) -> Fit | None:
        try:
            sample = self.samples[order.constant]
            return estimate(sample, order, self.budget, None, self.strategy.tolerance, objective)
        except BudgetExceededError:
            raise
        except LogcastError:
            return None

    def _fit_default(self, terms: Terms) -> Fit | None:
        """Return the first fit of `terms`, computed once; None if it fails."""
        if terms not in self.evaluated:
            self.evaluated[terms] = self._estimate(self.get_order(terms), WHITTLE if self.is_long else EXACT)
        return self.evaluated[terms]

    def _refit_screened(self, fit: Fit, best: Fit | None) -> Fit | None:
        """Repeat the estimate in the time domain, unless the Whittle `fit` is too poor to beat `best`."""
        incumbent = best and self.evaluated[_get_terms(best.order)]
        if not fit.has_admissible_roots or (incumbent and fit.aicc > incumbent.aicc + SCREENING_MARGIN):
            return None
        return self._estimate(fit.order, INTERPOLATED)

    def _refit_like_reference(self, fit: Fit, best: Fit | None) -> Fit | None:
        """Repeat the estimate on R's path, unless `fit` shows that its order cannot beat `best`."""
        if not has_reference_path(fit):
            return fit
        # The paths differ most for seasonal models with p = q = 2, whose complex roots can nearly cancel.
        p, q, P, Q, _ = _get_terms(fit.order)
        is_near = not best or fit.aicc <= best.aicc + (REFERENCE_MARGIN if p == q == 2 and P + Q else 0)
        # A lower likelihood than that of a nested model proves that `fit` is only a local maximum.
        if not is_near and not any(
            other
            and other.loglik > fit.loglik + MIN_IMPROVEMENT
            and all(map(le, other.order, fit.order, strict=True))
            for other in (best, *self.evaluated.values())
        ):
            return fit
        reference = self.reference_fits[fit.order] = estimate_like_reference(fit.sample, fit.order)
        if reference and reference.has_admissible_roots == fit.has_admissible_roots:
            return fit if abs(reference.loglik - fit.loglik) < 1e-3 else reference  # reuses standard errors
        return reference
