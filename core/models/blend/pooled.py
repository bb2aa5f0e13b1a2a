"""The pooled regression: direct forecasts of the change and of its error's scale, shared by all series.

Both are Bayesian ridge regressions, one for each learned step, estimated on expanding windows.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Dates, Floats, Ints
from ...base.distributions import QUANTILE_LEVELS
from ...evaluation.expanding import (
    compute_expanding_mean,
    compute_expanding_quantiles,
    compute_expanding_sum,
    find_latest_rows,
    fit_expanding_ridge,
    select_refit_dates,
)
from .design import SCALE_UNCERTAINTY, Design, build_coefficient_priors, build_scale_priors
from .intervals import (
    ROBUSTNESS_THRESHOLD,
    build_interpolation_matrix,
    convert_from_relative,
    convert_to_relative,
    count_independent_errors,
    shrink_multipliers,
)
from .panel_statistics import PanelStatistics
from .states import States

REFIT_GROWTH = 0.01  # the regressions are estimated again each time the number of rows grows by this share
# Student's t with 5 degrees of freedom at QUANTILE_LEVELS: the standardized errors before any is known.
PRIOR_SCORES = np.array([-2.5706, -1.4759, -0.7267, 0, 0.7267, 1.4759, 2.5706])
RECENCY_POWER = 3.0  # at a horizon of one year
_SIZE_FLOOR = 0.2  # keeps the log of a small error finite; log(|z| + 0.2) has a mean of about -0.2


@dataclass(frozen=True, eq=False)
class PooledRegression:
    """Row i of each array uses only what was known on `dates[i]`. The first row is the prior."""

    year: int  # periods per year
    steps: Ints
    dates: Dates
    statistics: PanelStatistics
    corrections: Floats  # (date_count, step_count, feature_count): coefficients less their prior means
    scale_coefficients: Floats  # (date_count, step_count, scale_feature_count)
    typical_log_scale: Floats  # (date_count, step_count): the mean over the rows on logs
    scores: Floats  # (date_count, step_count, 7): the quantiles of the standardized errors

    @classmethod
    def fit(
        cls, states: States, series_index: Ints, target_dates: Dates, steps: Ints, year: int
    ) -> PooledRegression:
        """`target_dates`, shape (row_count, step_count), are the dates of `states.change`."""
        dates = np.append(np.datetime64("0001-01-01"), select_refit_dates(states.origin, REFIT_GROWTH))
        date_count, origin_rows = len(dates), find_latest_rows(dates, states.origin)
        statistics = PanelStatistics.from_states(states, series_index, dates, year)
        design = Design.from_states(states, statistics.select_rows(origin_rows), steps, year)
        means, deviations = build_coefficient_priors(steps, year)
        prior_errors = states.change - states.season - design.features @ means.T

        def fit_step(column: int) -> tuple[Floats, ...]:
            rows = np.flatnonzero(np.isfinite(prior_errors[:, column]))
            date_index, then = dates.searchsorted(target_dates[rows, column]), origin_rows[rows]
            row_count = compute_expanding_sum(date_index, np.ones(len(rows)), date_count)
            window_count = statistics.period_count / steps[column] - 1
            independent_count = count_independent_errors(
                row_count, window_count, statistics.series_count, statistics.correlation
            )
            # With regressors in prior standard deviations, the penalty is the rows per independent error.
            penalty = (row_count / independent_count).clip(1)[:, None]

            x, y = design.features[rows] * deviations[column], prior_errors[rows, column]
            scale = design.prior_scale[rows, column]
            # Neither a large error nor an almost deterministic series may dominate.
            spread = np.hypot.reduce([scale, y / ROBUSTNESS_THRESHOLD, *x.T])
            beta = fit_expanding_ridge(date_index, x / spread[:, None], y / spread, date_count, penalty)

            # Each error is that of the coefficients known at its origin, so it is out of sample.
            errors = convert_to_relative(y - np.vecdot(x, beta[then]), states.is_log[rows]) / scale
            z, prior = design.scale_features[rows], build_scale_priors(steps, year)[column]
            sizes = np.log(np.abs(errors) / np.exp(z @ prior) + _SIZE_FLOOR) + _SIZE_FLOOR
            update = fit_expanding_ridge(date_index, z, sizes, date_count, penalty / SCALE_UNCERTAINTY**2)
            gamma = prior + update
            log_factor = np.vecdot(z, gamma[then])
            errors /= np.exp(log_factor)
            log_weights = states.is_log[rows].astype(float)
            typical = compute_expanding_mean(date_index, np.log(scale) + log_factor, log_weights, date_count)
            ages, years = statistics.period_count[then], steps[column] / year
            scores = _estimate_scores(date_index, errors, ages, years, independent_count)
            return beta * deviations[column], gamma, typical, scores

        results = zip(*map(fit_step, range(len(steps))), strict=True)
        return cls(year, steps, dates, statistics, *(np.stack(arrays, axis=1) for arrays in results))

    def get_statistics(self, origins: Dates) -> PanelStatistics:
        return self.statistics.select_rows(find_latest_rows(self.dates, origins))

    def predict(self, states: States, steps: Ints) -> tuple[Floats, Floats]:
        """Return each feature's term of the change, shape (row_count, step_count, feature_count), and the
        knots less the median, shape (row_count, step_count, 7).

        After the last learned step, coefficients follow their priors. Variance then grows linearly, in a
        panel of similar series at the panel's typical rate, because today's conditions fade.
        """
        rows = find_latest_rows(self.dates, states.origin)
        interpolation = build_interpolation_matrix(self.steps, steps)
        statistics = self.statistics.select_rows(rows)
        design = Design.from_states(states, statistics, self.steps, self.year)
        coefficients = build_coefficient_priors(steps, self.year)[0] + interpolation @ self.corrections[rows]
        scale = design.prior_scale * np.exp(np.matvec(self.scale_coefficients[rows], design.scale_features))
        learned = np.sqrt(steps.clip(max=self.steps[-1]))[:, None] * (
            interpolation @ ((scale / np.sqrt(self.steps))[..., None] * self.scores[rows])
        )
        typical = self.typical_log_scale[rows, -1]  # 0 until an error is known
        sharing = statistics.similarity * states.is_log * (typical != 0)
        variance_ratio = np.exp(2 * sharing * (typical - np.log(scale[:, -1])))
        growth = np.sqrt(1 + np.outer(variance_ratio, (steps / self.steps[-1] - 1).clip(0)))
        deviations = convert_from_relative(learned * growth[..., None], states.is_log[:, None, None])
        return coefficients * design.features[:, None], deviations


def _estimate_scores(
    date_index: Ints, errors: Floats, period_counts: Floats, years: float, independent_count: Floats
) -> Floats:
    """Return the knots of standardized `errors` that are `years` ahead, shape (date_count, 7).

    An error's weight is a power of the panel's age at its origin, `period_counts`, so that neither the
    model's first errors nor a past regime fixes the widths. A shorter horizon has more independent errors,
    so its power is higher.
    """
    power = RECENCY_POWER / np.sqrt(years)
    quantiles = compute_expanding_quantiles(
        date_index, np.arcsinh(errors), (period_counts + 1) ** power, QUANTILE_LEVELS, len(independent_count)
    )
    count = independent_count * (2 * power + 1) / (power + 1) ** 2  # of such weights (Kish 1965)
    multipliers = shrink_multipliers(np.sinh(quantiles) / np.where(PRIOR_SCORES, PRIOR_SCORES, 1), count)
    # The first term of the expansion of Student's t allows for the error in these estimates.
    scores: Floats = PRIOR_SCORES * multipliers * (1 + (1 + PRIOR_SCORES**2) / (4 * (count[:, None] + 4)))
    return scores
