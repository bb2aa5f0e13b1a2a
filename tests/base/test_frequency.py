import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from core.base.frequency import Frequency, normalize_period, parse_period

PANDAS_OFFSETS = {
    "yearly": "YS",
    "half-yearly": "6MS",
    "quarterly": "QS",
    "monthly": "MS",
    "four-weekly": "28D",
    "fortnightly": "14D",
    "every:10": "10D",
    "weekly": "7D",
    "business-daily": "B",
    "daily": "D",
    "daily:tue,wed,thu,fri,sat": pd.offsets.CustomBusinessDay(weekmask="Tue Wed Thu Fri Sat"),
    "half-monthly:1,15": "SMS",
    "half-monthly:15,31": "SME",
}


@pytest.mark.parametrize(("name", "offset"), PANDAS_OFFSETS.items())
def test_shift_matches_pandas(name, offset):
    frequency = Frequency.from_name(name)
    expected = pd.date_range("1969-01-01", periods=120, freq=offset).to_numpy().astype("M8[D]")
    assert (frequency.shift(expected[50], np.arange(-50, 70)) == expected).all()
    assert (np.diff(frequency.to_ordinals(expected)) == 1).all()
    assert frequency.days_per_period == pytest.approx(np.diff(expected).astype(int).mean(), rel=0.01)
    assert frequency.days_per_period * frequency.periods_per_year == pytest.approx(365, rel=0.02)


def test_fiscal_months_repeat_four_four_five_weeks():
    start = np.datetime64("2024-02-04")
    dates = Frequency.from_name(f"4-4-5:{start.astype(int) % 91}").shift(start, np.arange(-3, 4))
    assert dates[3] == start
    assert np.diff(dates).astype(int).tolist() == [28, 28, 35] * 2


@pytest.mark.parametrize("name", [*PANDAS_OFFSETS, "4-4-5:17"])
def test_name_pickle_and_copy_preserve_identity(name):
    frequency = Frequency.from_name(name)
    assert frequency.name == name
    assert pickle.loads(pickle.dumps(frequency)) is frequency
    assert copy.deepcopy(frequency) is frequency


def test_equivalent_names_give_one_frequency():
    assert Frequency.from_weekdays(np.arange(5)) is Frequency.BUSINESS_DAILY
    assert Frequency.from_weekdays(np.arange(7)) is Frequency.DAILY
    assert Frequency.from_name("daily:sat,mon") is Frequency.from_weekdays(np.array([0, 5]))


@pytest.mark.parametrize("name", ["", "hourly", "daily:", "daily:mon", "4-4-5:91", "half-monthly:20,5"])
def test_unknown_name_is_rejected(name):
    with pytest.raises(ValueError, match="Unknown frequency"):
        Frequency.from_name(name)


def test_extend_dates_returns_to_usual_weekday():
    dates = np.array(["2020-11-13", "2020-11-27", "2020-12-11", "2020-12-24"], "M8[D]")
    assert Frequency.FORTNIGHTLY.extend_dates(dates, 1)[0] == np.datetime64("2021-01-08")


@pytest.mark.parametrize("name", PANDAS_OFFSETS)
def test_label_normalizes_to_code_of_same_period(name):
    frequency, date = Frequency.from_name(name), np.datetime64("2019-08-15")
    code = normalize_period(frequency.format_label(date))
    assert code == frequency.format_code(date)
    first, last = parse_period(code)
    assert first == frequency.floor_date(date) <= date <= last


@pytest.mark.parametrize(
    ("code", "texts"),
    {
        "2019Q3": ["Q3 2019", "2019 q3", "2019-Q3", "3Q 2019", "3q2019", " 2019Q3 "],
        "2019H2": ["2019H2", "h2 2019"],
        "2019-07": ["Jul 2019", "july, 2019", "2019-07", "2019/7", "7/2019", "2019M07"],
        "2019-09-01": ["1 Sept 2019", "September 1st, 2019", "2019-9-1"],
    }.items(),
)
def test_normalize_period_accepts_typed_forms(code, texts):
    assert {normalize_period(text) for text in texts} == {code}


@pytest.mark.parametrize(
    "text", ["", "Q5 2019", "2019-13", "01/02/2019", "2019-02-30", "19", "2019 2020", "2019!"]
)
def test_normalize_period_rejects_invalid_text(text):
    with pytest.raises(ValueError, match="Invalid period"):
        normalize_period(text)
