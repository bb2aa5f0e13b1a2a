from dataclasses import replace

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.datasets import catalog
from core.service.forecasts import compute_forecast
from core.service.prices import describe_units
from core.service.revision import compute_revision
from tests.factories import open_analysis


def get_mean_cpi(first, last):
    return (
        catalog.open_indicators()
        .find_series(None, "cpi")
        .slice_dates(np.datetime64(first), np.datetime64(last))
        .values.mean()
    )


def test_real_prices_are_in_origin_dollars():
    analysis = open_analysis(asof="2019Q3", prices="real")
    real, nominal = compute_forecast(analysis), compute_forecast(analysis.without_adjustments())
    origin_cpi = get_mean_cpi("2019-07-01", "2019-09-01")
    assert real.history.values[[0, -1]] == pytest.approx(
        [100 * origin_cpi / get_mean_cpi("1991-01-01", "1991-03-01"), nominal.history.values[-1]]
    )
    assert real.holdout.values[0] == pytest.approx(
        nominal.holdout.values[0] * origin_cpi / get_mean_cpi("2019-10-01", "2019-12-01")
    )
    decade = get_mean_cpi("2019-09-01", "2019-09-01") / get_mean_cpi("2009-09-01", "2009-09-01")
    np.testing.assert_allclose(real.paths[-1], nominal.paths[-1] / decade**0.3)
    assumed = compute_forecast(analysis.with_settings(inflation=5.0))
    assert assumed.table.median[3] == pytest.approx(nominal.table.median[3] / 1.05)
    assert describe_units(analysis).endswith("real (2019 Q3 prices)")


def test_home_value_equals_price_at_purchase():
    analysis = open_analysis(purchase_price=400_000.0, purchase_date="1991-02")
    home, index = compute_forecast(analysis), compute_forecast(analysis.without_adjustments())
    assert home.history.values[0] == 400_000
    np.testing.assert_allclose(home.table.mean, 4000 * index.table.mean)
    assert "not an appraisal" in home.warnings[0]
    with pytest.raises(LogcastError, match="from 1991 Q1 to 2026 Q2"):
        compute_forecast(analysis.with_settings(purchase_date="1980"))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"units": "change"},
        {"prices": "real", "purchase_price": 1e5},
        {"series": "Portfolio", "weights": (("CA", 1.0),)},
    ],
)
def test_revision_is_same_percentage_in_all_terms(settings):
    earlier = compute_forecast(open_analysis(asof="2026Q1", horizon=13)).table.median[-1]
    expected = compute_forecast(open_analysis()).table.median[-1] / earlier
    revision, offset = compute_revision(open_analysis(**settings)), 100 * ("units" in settings)
    assert (revision.median + offset) / (revision.previous_median + offset) == pytest.approx(
        expected, abs=1e-4
    )
    assert (revision.new_observations, revision.revised_history) == (revision.change, None)


def test_revision_separates_revised_history(monkeypatch):
    analysis = open_analysis()
    current = analysis.dataset
    series = tuple(replace(item, values=0.99 * item.values).slice_indices(0, 141) for item in current.series)
    monkeypatch.setattr(catalog, "list_releases", lambda data: ("2026Q2", "2026Q1"))
    monkeypatch.setattr(
        catalog, "open_dataset", lambda data, vintage: replace(current, series=series, release=vintage)
    )
    revision = compute_revision(analysis.with_settings(indicators="none"))
    assert revision.previous_release == "2026Q1"
    assert revision.revised_history == pytest.approx(revision.previous_median / 99)
    assert revision.change == pytest.approx(revision.new_observations + revision.revised_history)
