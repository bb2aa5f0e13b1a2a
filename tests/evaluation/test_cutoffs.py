import numpy as np

from core.base.frequency import Frequency
from core.base.panel import Panel
from core.evaluation.cutoffs import MAX_COST_PER_SERIES, MIN_CUTOFF_DENSITY, estimate_fit_cost, sample_cutoffs
from tests.factories import build_panel_series, build_series


def test_sample_cost_is_bounded():
    series = build_series(np.ones(100_000), frequency=Frequency.DAILY)
    costs = estimate_fit_cost(series, 7)
    # The integrals of cost × probability, under the budget and under the minimum density.
    bound = (
        MAX_COST_PER_SERIES * (1 + np.log(costs.sum() / MAX_COST_PER_SERIES)) + MIN_CUTOFF_DENSITY * costs[-1]
    )
    assert costs[sample_cutoffs(Panel((series,)), 7)[0].time_index].sum() < bound


def test_sample_of_costly_series_includes_recent_origins():
    series = build_series(np.where(np.arange(3000) == 5, np.nan, 1), frequency=Frequency.WEEKLY)
    assert np.sum(sample_cutoffs(Panel((series,)), 52)[0].time_index > 1500) >= 6


def test_sample_ignores_later_data():
    panel = Panel(tuple(build_panel_series(20, 80)))
    cutoffs, probability = sample_cutoffs(panel, 4, budget_multiplier=0.01)
    truncated, _ = sample_cutoffs(panel.truncate(panel.series[0].dates[50]), 4, budget_multiplier=0.01)
    assert probability.min() < 0.5
    np.testing.assert_array_equal(truncated, cutoffs.select_rows(cutoffs.time_index <= 50))
