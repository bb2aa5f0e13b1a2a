"""How alike the series of a panel are, and what is typical of them, as known on each date."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Dates, Floats, Ints
from ...evaluation.expanding import compute_expanding_mean, compute_expanding_sum
from .filters import CYCLE_AMPLITUDE, DRIFT, NOISE, PERSISTENCE, YEAR_GROWTH
from .states import States

FULL_SIMILARITY_CORRELATION = 0.3
POPULATION_SIZE = 5  # with this many other series, an unrelated panel counts half as a population


class PanelStatistics(NamedTuple):
    """Expanding estimates with a row for each date."""

    correlation: Floats  # between two series, of last year's growth less the drift
    series_count: Floats
    period_count: Floats  # the number of dates with a cutoff
    drift: Floats  # of the series on logs
    log_volatility: Floats  # of the series on logs
    persistence: Floats

    @classmethod
    def from_states(cls, states: States, series_index: Ints, dates: Dates, year: int) -> PanelStatistics:
        """`states` are ordered by series and then by date."""
        summary, date_count = states.summary.T, len(dates)
        origins, origin_index, counts = np.unique(states.origin, return_inverse=True, return_counts=True)
        signs, origin_date_index = np.sign(summary[YEAR_GROWTH] - summary[DRIFT]), dates.searchsorted(origins)
        products = np.bincount(origin_index, signs) ** 2 - np.bincount(origin_index, signs**2)
        product_sum, pair_count, period_count = compute_expanding_sum(
            origin_date_index, np.column_stack([products, counts * (counts - 1), counts > 0]), date_count
        ).T
        pair_count = pair_count.clip(1)
        standard_error = np.sqrt(2 * year / pair_count)  # yearly growth rates overlap
        date_index, is_first = origin_date_index[origin_index], np.diff(series_index, prepend=-1) != 0
        log_weights = states.is_log.astype(float)
        return cls(
            # The correlation of normal variables, from that of their signs.
            np.sin(np.pi / 2 * (product_sum / pair_count - 2 * standard_error).clip(0)),
            compute_expanding_sum(date_index, 1.0 * is_first, date_count).clip(1),
            period_count,
            compute_expanding_mean(date_index, summary[YEAR_GROWTH], log_weights, date_count),
            compute_expanding_mean(
                date_index, np.log(summary[NOISE] + summary[CYCLE_AMPLITUDE]), log_weights, date_count
            ),
            compute_expanding_mean(date_index, summary[PERSISTENCE], np.ones(len(signs)), date_count),
        )

    def select_rows(self, rows: Ints) -> PanelStatistics:
        return PanelStatistics._make(column[rows] for column in self)

    @property
    def similarity(self) -> Floats:
        """From 0 for series that move independently to 1 for series that share their cycles."""
        return np.square((self.correlation / FULL_SIMILARITY_CORRELATION).clip(max=1))

    @property
    def population_weight(self) -> Floats:
        """From 0 for one series to 1 for so many that their mean is informative, related or not."""
        other_count = self.series_count - 1
        return other_count / (other_count + POPULATION_SIZE)


def compute_momentum_strength(persistence: Floats) -> Floats:
    """Map the autocorrelation of yearly growth, which is biased down in short series, to 0 to 1."""
    return np.interp(persistence, (-0.2, 0.3), (0, 1))
