import numpy as np
import pandas as pd
import pytest

from core.base.errors import LogcastError
from core.io.reader import read_frame

VALUES = np.random.default_rng(0).normal(size=20) * 10.0 ** np.arange(-10, 10)
MONTHS = pd.date_range("2020-01-01", periods=20, freq="MS")


@pytest.mark.parametrize(
    ("index", "frequency"),
    [
        (MONTHS, "monthly"),
        (MONTHS.to_period(), "monthly"),
        (MONTHS.strftime("%Y-%m"), "monthly"),
        (MONTHS.date, "monthly"),
        (MONTHS.tz_localize("Europe/Berlin"), "monthly"),
        (MONTHS.tz_localize("Europe/Berlin").tz_convert("UTC"), "monthly"),
        (pd.period_range("2020Q1", periods=20, freq="Q"), "quarterly"),
        (pd.date_range("2020-01-01", periods=20, freq="B"), "business-daily"),
        (pd.date_range("2020-01-01", periods=20, freq="14D"), "fortnightly"),
        (pd.RangeIndex(2020, 2040), "yearly"),
    ],
)
def test_series_keeps_exact_values(index, frequency):
    (series,) = read_frame(pd.Series(VALUES, index, name="sales")).series
    assert (series.key, series.frequency.name, str(series.dates[0])) == ("sales", frequency, "2020-01-01")
    assert series.values.tolist() == VALUES.tolist()


def test_every_numeric_column_under_date_index_is_series():
    frame = pd.DataFrame(
        {"x": range(20), "ID": 7, 0: VALUES, "sale": VALUES > 0, "n": pd.array([-999, None] * 10)}, MONTHS
    )
    result = read_frame(frame)
    assert [series.key for series in result.series] == ["x", "ID", "0", "sale", "n"]
    np.testing.assert_array_equal(result.series[-1].values[:3], [-999, np.nan, -999])


@pytest.mark.parametrize("keys", [("a", "b"), (1, 2)])
def test_long_frame_has_y_as_first_measure(keys):
    frame = pd.concat(
        pd.DataFrame({"price": 1.234, "y": VALUES, "ds": MONTHS, "unique_id": key}) for key in keys
    )
    for layout in (frame, frame.set_index(["unique_id", "ds"])):
        series = read_frame(layout).series
        expected = [(str(key), name) for name in ("y", "price") for key in keys]
        assert [(item.key, item.measure) for item in series] == expected
        assert series[-1].values.tolist() == [1.234] * 20


def test_date_column_is_found():
    frame = pd.DataFrame({"sales": VALUES, "when": MONTHS}).iloc[5:]
    assert [(series.key, len(series.values)) for series in read_frame(frame).series] == [("sales", 15)]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [(pd.Series([1.5, 2.5]), "No dates"), (pd.DataFrame(), "non-empty"), ([1, 2], "got list")],
)
def test_invalid_frame_error_names_cause(frame, cause):
    with pytest.raises(LogcastError, match=cause):
        read_frame(frame)
