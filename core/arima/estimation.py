"""Maximum likelihood estimation of one order, and the statistics of the fitted model."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import LogcastError
from .budget import MAX_DENIALS, MAX_OPERATIONS, Budget, BudgetExceededError, create_budget
from .likelihood import (
    CSS,
    EXACT,
    INTERPOLATED,
    REFERENCE_CSS,
    REFERENCE_EXACT,
    WHITTLE,
    compute_log_likelihood,
    compute_observed_information,
    has_diffuse_start,
)
from .optimizer import TOLERANCE, maximize_likelihood
from .order import Order
from .prediction import FilteredState, Prediction, filter_sample
from .sample import Sample, build_design

MIN_IMPROVEMENT = 0.01  # in log likelihood; less may be the same maximum again
MAX_RESTART_OPERATIONS = 2e8  # about 0.1 seconds


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model. Undefined statistics, as of a deterministic series, are NaN."""

    order: Order
    sample: Sample
    parameters: Floats  # the ARMA coefficients, then the weights of the sample's regression basis
    loglik: float
    has_admissible_roots: bool = True  # no root is within 1% of the unit circle
    has_stationary_start: bool = True  # false if the CSS estimate could not be the starting point

    @property
    def is_deterministic(self) -> bool:
        return math.isnan(self.loglik)

    @property
    def observation_count(self) -> int:
        """The number of observations in the likelihood: n − d − Dm without missing values."""
        return self.sample.filter_input.observation_count

    @property
    def aic(self) -> float:
        return 2 * (len(self.parameters) + 1 - self.loglik)

    @property
    def aicc(self) -> float:
        n, k = self.sample.filter_input.observation_count, len(self.parameters) + 1
        return 2 * k * n / (n - k - 1) - 2 * self.loglik if n > k + 1 else math.nan

    @property
    def bic(self) -> float:
        return (len(self.parameters) + 1) * math.log(self.observation_count) - 2 * self.loglik

    @property
    def coefficient_names(self) -> list[str]:
        return [*self.order.coefficient_names, *self.sample.regressor_names]

    @cached_property
    def coefficients(self) -> Floats:
        """ARMA terms, the constant, then regressors, in the units of the data. A drift is per period."""
        count = self.order.arma_term_count
        regression = self.sample.least_squares + self.sample.basis_change @ self.parameters[count:]
        return np.concatenate([self.parameters[:count], regression])

    @cached_property
    def _covariance(self) -> Floats | None:
        """The inverse of the observed information; None unless all its variances are positive."""
        data = self.sample.filter_input
        # The smaller steps are for a maximum so near the stationarity boundary that the larger ones cross it.
        is_diffuse = has_diffuse_start(data, self.order)
        step_sizes = [(1e-3, 1e-4), (1e-4, 1e-5)] if is_diffuse else [(1e-4, 1e-6), (2e-6, 1e-7)]
        for steps in () if self.is_deterministic else step_sizes:
            information = compute_observed_information(
                data, self.order, self.parameters, *steps, create_budget()
            )
            with suppress(np.linalg.LinAlgError):
                covariance: Floats = 2 * np.linalg.inv(information + information.T)
                if covariance.diagonal().min(initial=1) > 0:
                    return covariance
        return None

    @property
    def rejection(self) -> str:
        """Why an automatic search may not select this fit; empty if it may."""
        if not self.has_admissible_roots:
            return "a root too near the unit circle"
        return "no valid standard errors" if self._covariance is None else ""

    @property
    def standard_errors(self) -> Floats:
        """Of `coefficients`; NaN where undefined."""
        if self._covariance is None:
            return np.full(len(self.parameters), np.nan)
        change, count = np.eye(len(self.parameters)), self.order.arma_term_count
        change[count:, count:] = self.sample.basis_change
        units = np.abs(change).sum(axis=1, keepdims=True)  # keeps the squares from overflowing
        variances = (change / units @ self._covariance * change / units).sum(axis=1)
        errors: Floats = units[:, 0] * np.sqrt(np.where(variances > 0, variances, np.nan))
        return errors

    @cached_property
    def _state(self) -> FilteredState:
        return filter_sample(self.sample.filter_input, self.order, self.parameters)

    @property
    def residuals(self) -> Floats:
        """One-step errors scaled to a common variance; NaN at missing and at initial, differenced values."""
        residuals = self._state.residuals * (0.0 if self.is_deterministic else self.sample.scale)
        return np.concatenate([np.full(self.sample.start_index, np.nan), residuals])

    @cached_property
    def sigma(self) -> float:
        """The innovation standard deviation, with one degree of freedom removed per coefficient."""
        if self.is_deterministic:
            return 0.0
        errors = self._state.residuals[self.sample.filter_input.is_counted]
        return math.sqrt(errors @ errors / (len(errors) - len(self.parameters))) * self.sample.scale

    def predict(self, horizon: int, future_regressors: Floats | None = None) -> Prediction:
        """Forecast `horizon` periods. `future_regressors` has shape (at least horizon, regressor_count)."""
        sample, names = self.sample, self.sample.regressor_names
        future = np.empty((0, horizon))
        if names:
            future = np.empty((len(names), 0)) if future_regressors is None else future_regressors[:horizon].T
            for name, values in zip(names, future, strict=True):
                if (count := np.isfinite(values).sum()) < horizon:
                    raise LogcastError(
                        f"Regressor {name!r} has {count} of the {horizon} future values needed."
                    )
        design = build_design(self.order, future, len(sample.filter_input.levels)) - sample.origin[:-1, None]
        regression = sample.origin[-1] + self.coefficients[self.order.arma_term_count :] @ design
        mean, standard_deviation, impulse_response = self._state.predict(horizon)
        return Prediction(regression + sample.scale * mean, self.sigma * standard_deviation, impulse_response)

    def compute_inverse_roots(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the complex inverse roots of the expanded AR and MA polynomials."""
        order = self.order
        ar, ma, sar, sma, _ = np.split(self.parameters, np.cumsum([order.p, order.q, order.P, order.Q]))
        roots_of_unity = np.exp(2j * np.pi * np.arange(order.period) / order.period)

        def combine_roots(ordinary: Floats, seasonal: Floats) -> np.ndarray:
            seasonal_roots = np.roots([1, *seasonal]).astype(complex) ** (1 / order.period)
            return np.concatenate(
                [np.roots([1, *ordinary]), np.outer(seasonal_roots, roots_of_unity).ravel()]
            )

        return combine_roots(-ar, -sar), combine_roots(ma, sma)


@cache
def _list_objectives(*objectives: int) -> Ints:
    """Return the distinct `objectives` in order, with a final likelihood twice.

    It is maximized again if MA roots were reflected: the gradient at a huge MA term only appears to be zero.
    """
    last = objectives[-1]
    return np.array([*dict.fromkeys(objectives), *[last] * (last in (INTERPOLATED, EXACT))])


def estimate(
    sample: Sample,
    order: Order,
    budget: Budget,
    start: Floats | None = None,
    tolerance: float = TOLERANCE,
    objective: int = EXACT,
) -> Fit:
    """Return the local maximum of `objective` reached from `start`, or from the CSS or Whittle estimate."""
    data, count = sample.filter_input, order.parameter_count + len(sample.regressor_names)
    if data.observation_count <= count + 2:
        raise LogcastError(
            f"{order} needs at least {count + 3} observations after differencing,"
            f" and the series has {data.observation_count}."
        )
    parameters = np.zeros(count) if start is None else start.copy()
    likelihood = min(INTERPOLATED, objective) if len(data.missing_indices) else objective
    first = likelihood if start is not None else WHITTLE if sample.is_long else CSS
    objectives = _list_objectives(first, likelihood, objective)
    budget.denial_count[0] = 0
    loss, has_admissible_roots = maximize_likelihood(data, order, parameters, objectives, budget, tolerance)
    if loss == math.inf and start is None:  # the first estimate is not stationary
        fit = estimate(sample, order, budget, np.zeros(count), tolerance, objective)
        return replace(fit, has_stationary_start=False)
    if budget.denial_count[0] >= (MAX_DENIALS if loss < math.inf else 1):
        raise BudgetExceededError(order, len(data.levels))
    if loss == math.inf:
        raise LogcastError(f"{order} has no finite likelihood on this series. Use a smaller order.")
    return Fit(order, sample, parameters, compute_log_likelihood(sample, loss), has_admissible_roots)


def has_reference_path(fit: Fit) -> bool:
    """Return whether to repeat `fit` with `estimate_like_reference`.

    The path matters with MA terms, which can have a second maximum at a unit root or nearly cancel AR terms,
    and where CSS ends outside the stationary region. It is reproduced for short, complete series without
    regressors.
    """
    order, data = fit.order, fit.sample.filter_input
    if fit.has_stationary_start and not (order.q or order.Q):
        return False
    is_plain = not (len(data.missing_indices) or fit.sample.regressor_names)
    return is_plain and not fit.sample.is_long and order.period <= 12


def estimate_like_reference(sample: Sample, order: Order) -> Fit | None:
    """Return the maximum that R's `arima` reaches, or None where it fails on a nonstationary CSS estimate."""
    data, parameters, unit = sample.filter_input, np.zeros(order.parameter_count), 1.0
    if order.constant:  # R measures the constant in units of ten standard errors
        errors = data.differences[:, 0]
        unit = 10 * math.sqrt(errors @ errors / (len(errors) * (len(errors) - 1)))
        data = data._replace(differences=data.differences * (1, unit))
    loss, has_admissible_roots = maximize_likelihood(
        data, order, parameters, _list_objectives(REFERENCE_CSS, REFERENCE_EXACT), create_budget(), TOLERANCE
    )
    if loss == math.inf:
        return None
    parameters[order.arma_term_count :] *= unit
    return Fit(order, sample, parameters, compute_log_likelihood(sample, loss), has_admissible_roots)


def estimate_multistart(
    sample: Sample, order: Order, default: Fit | None = None, reference: Fit | None = None
) -> Fit:
    """Return the one fit that is reported for `order`: the highest maximum from several starts.

    A maximum that a search would reject is often spurious, so it never replaces one that a search would
    accept. `default` and `reference` are the results of `estimate` and `estimate_like_reference`, if known.
    """
    best = default = default or estimate(sample, order, create_budget(MAX_OPERATIONS))
    is_simple = order.q + order.Q == 0 or (order.p + order.P == 0 and max(order.q, order.Q) == 1)
    if is_simple and best.has_admissible_roots:  # any other maximum would be near the unit circle
        return best

    def is_better(fit: Fit) -> bool:
        return fit.loglik > best.loglik + MIN_IMPROVEMENT and not (fit.rejection and not best.rejection)

    if has_reference_path(default):
        reference = reference or estimate_like_reference(sample, order)
        if reference and (is_better(reference) or (best.rejection and not reference.rejection)):
            best = reference
    budget = create_budget(MAX_RESTART_OPERATIONS)
    for start in _generate_starts(default):
        with suppress(LogcastError):
            if is_better(fit := estimate(sample, order, budget, start)):
                best = fit
    return best


def _generate_starts(fit: Fit) -> Iterator[Floats]:
    """Yield white noise, `fit` with its roots moved outwards, and AR terms near one or two unit roots."""
    order, count = fit.order, len(fit.parameters)
    yield np.zeros(count)
    lags = [lag for degree in (order.p, order.q, order.P, order.Q) for lag in range(1, degree + 1)]
    yield fit.parameters * np.append(0.9 ** np.array(lags), np.zeros(count - len(lags)))
    for ar in ([0.95], [1.8, -0.81]):
        for first, degree in ((0, order.p), (order.p + order.q, order.P)):
            if len(ar) <= degree:
                start = np.zeros(count)
                start[first : first + len(ar)] = ar
                yield start
