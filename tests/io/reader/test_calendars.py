import numpy as np
import pandas as pd
import pytest

from core.base.errors import LogcastError
from core.base.frequency import Frequency
from core.io.reader import AmbiguousInputError
from tests.io.reader.tables import (
    format_dated_table,
    get_observations,
    list_days,
    list_values,
    read_single_series,
    read_table,
)


@pytest.mark.parametrize(
    ("dates", "frequency", "expected"),
    [
        ("2019-12-31 2020-12-31 2022-12-31", Frequency.YEARLY, [1, 2, None, 3]),
        ("2020-03-31 2020-06-30 2020-12-31", Frequency.QUARTERLY, [1, 2, None, 3]),
        ("2020-03-28 2020-06-27 2020-10-03", Frequency.QUARTERLY, [1, 2, 3]),
        ("2020-01-31 2020-02-28 2020-04-30", Frequency.MONTHLY, [1, 2, None, 3]),
        ("2020-11-12 2020-11-19 2020-11-25 2020-12-03", Frequency.WEEKLY, [1, 2, 3, 4]),
        ("2020-11-05 2020-11-12 2020-11-26", Frequency.WEEKLY, [1, 2, None, 3]),
        ("2021-01-14 2021-01-15 2021-01-19", Frequency.BUSINESS_DAILY, [1, 2, None, 3]),
        ("2021-01-15 2021-01-16 2021-01-18", Frequency.DAILY, [1, 2, None, 3]),
    ],
)
def test_frequency_and_missing_periods_are_inferred(dates, frequency, expected):
    series = read_single_series(format_dated_table(dates.split()))
    assert (series.frequency, list_values(series)) == (frequency, expected)


def test_week_moved_by_holiday_keeps_its_date():
    dates = ["2020-11-12", "2020-11-19", "2020-11-25", "2020-12-03"]
    assert list(get_observations(read_single_series(format_dated_table(dates)))) == dates


def test_sparse_series_takes_table_frequency():
    series = read_table("date,full,sparse // 2020-01,1,1 // 2020-02,2, // 2020-03,3, // 2020-04,4,4").series
    assert list_values(series[1]) == [1, None, None, 4]


@pytest.mark.parametrize(
    ("dates", "period"),
    [("1993Q1 1993Q2 1993Q2 1993Q3", "1993Q2"), ("2020-01-01 2020-02-01 2020-02-01 2020-03-01", "2020-02")],
)
def test_conflicting_duplicate_error_names_period(dates, period):
    with pytest.raises(LogcastError, match=f"two different values for {period}: 2 and 3"):
        read_table(format_dated_table(dates.split()))


def test_exact_duplicate_is_dropped_with_warning():
    result = read_table(format_dated_table(["2020", "2021", "2021"], [1, 2, 2]))
    assert list_values(result.series[0]) == [1, 2]
    assert "exact duplicate" in result.warnings[0]


def test_invalid_series_does_not_block_others():
    result = read_table("series,year,v // a,2020,1 // a,2021,2 // b,2020,1 // b,2020,2 // b,2021,3")
    assert [item.key for item in result.series] == ["a"]
    assert "'b, v'" in result.errors[0]


def test_day_without_events_counts_zero():
    table = "when // 01/13/2021 09:00 AM // 01/13/2021 11:30 PM // 01/15/2021 12:00 AM"
    assert get_observations(read_single_series(table, count="day")) == {
        "2021-01-13": 2,
        "2021-01-14": 0,
        "2021-01-15": 1,
    }


def test_events_are_counted_in_whole_weeks_from_monday():
    assert get_observations(
        read_single_series(format_dated_table(list_days("2021-01-01", 20)), count="week")
    ) == {"2021-01-04": 7, "2021-01-11": 7}


def test_events_are_counted_by_key():
    table = "date,kind // 2021-01-01,a // 2021-01-01,b // 2021-01-02,a // 2021-01-02,a"
    series = read_table(table, count="day", key_columns=("kind",)).series
    assert [(item.key, list_values(item)) for item in series] == [("a", [1, 2]), ("b", [1, 0])]


@pytest.mark.parametrize(("aggregate", "expected"), [("sum", [56, 62]), ("mean", [2, 2])])
def test_incomplete_months_are_skipped(aggregate, expected):
    result = read_table(
        format_dated_table(list_days("2021-01-20", 80), [2] * 80), per="month", aggregate=aggregate
    )
    assert get_observations(result.series[0]) == dict(
        zip(["2021-02-01", "2021-03-01"], expected, strict=True)
    )
    assert "incomplete month of Apr 2021" in result.warnings[-1]


def test_sum_over_missing_value_is_missing():
    dates = [day for day in list_days("2021-01-01", 90) if day != "2021-02-10"]
    assert list_values(
        read_single_series(format_dated_table(dates, [1] * 89), per="month", aggregate="sum")
    ) == [31, None, 31]


def test_weeks_are_summed_in_the_quarter_of_their_date():
    series = read_single_series(
        format_dated_table(list_days("2021-01-03", 30, 7), [1] * 30), per="quarter", aggregate="sum"
    )
    assert get_observations(series) == {"2021-01-01": 13, "2021-04-01": 13}


def test_upsampling_is_rejected():
    with pytest.raises(LogcastError, match="yearly, so cannot be resampled to monthly"):
        read_table(format_dated_table(["2020", "2021"]), per="month", aggregate="sum")


def list_pandas_dates(offset, count, seed):
    start = pd.Timestamp("2015-01-01") + pd.Timedelta(days=int(np.random.default_rng(seed).integers(3000)))
    return pd.date_range(start, periods=count, freq=offset).strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "offset"),
    [
        ("fortnightly", "14D"),
        ("four-weekly", "28D"),
        ("every:21", "21D"),
        ("half-monthly:1,15", "SMS"),
        ("half-monthly:1,16", "SMS-16"),
        ("half-monthly:15,31", "SME"),
        ("daily:mon,tue,wed,thu,fri,sat", pd.offsets.CDay(weekmask="1111110")),
        ("daily:wed,thu,fri,sat,sun", pd.offsets.CDay(weekmask="0011111")),
        ("daily:mon,wed,fri", pd.offsets.CDay(weekmask="1010100")),
    ],
)
def test_calendar_continues_as_in_pandas(name, offset, seed):
    dates = list_pandas_dates(offset, 48, seed)
    series = read_single_series(format_dated_table(dates[:20] + dates[21:40]))
    assert series.frequency.name == name
    assert [*series.dates.astype(str), *series.get_future_dates(8).astype(str)] == dates
    assert list_values(series).index(None) == 20


@pytest.mark.parametrize("has_week_53", [False, True])
@pytest.mark.parametrize("pattern", [(4, 4, 5), (4, 5, 4), (5, 4, 4)])
@pytest.mark.parametrize("length", [36, 37, 38])
def test_fiscal_months_continue_their_pattern(pattern, length, has_week_53):
    weeks = np.tile(pattern, 15)
    weeks[23] += has_week_53
    dates = (np.datetime64("2021-01-30") + weeks.cumsum() * np.timedelta64(7, "D")).astype(str).tolist()
    series = read_single_series(format_dated_table(dates[:length]))
    assert series.frequency.periods_per_year == 12
    assert [*series.dates.astype(str), *series.get_future_dates(4).astype(str)] == dates[: length + 4]


@pytest.mark.parametrize("offset", ["WOM-1FRI", "LWOM-SAT", "BME", "BMS"])
def test_same_week_of_each_month_is_monthly(offset):
    series = read_single_series(format_dated_table(list_pandas_dates(offset, 30, 0)))
    assert (series.frequency, len(series.values)) == (Frequency.MONTHLY, 30)


def test_paydays_moved_off_weekends_are_half_monthly():
    dates = np.busday_offset(list_pandas_dates("SME", 48, 0), 0, roll="backward").astype(str)
    series = read_single_series(format_dated_table(dates))
    assert (series.frequency.name, list_values(series)) == ("half-monthly:15,31", list(range(1, 49)))


@pytest.mark.parametrize("zone", ["Europe/London", "Europe/Helsinki", "America/New_York", "Pacific/Auckland"])
@pytest.mark.parametrize("offset", ["D", "B", "MS"])
@pytest.mark.parametrize("date_format", ["{:%Y-%m-%dT%H:%M:%SZ}", "{:%m/%d/%Y %I:%M %p}", "unix"])
def test_local_midnights_in_utc_keep_local_dates(zone, offset, date_format):
    local = pd.date_range("2023-01-01", "2024-06-01", freq=offset, tz=zone)
    cells = [
        int(time.timestamp()) if date_format == "unix" else date_format.format(time)
        for time in local.tz_convert("UTC")
    ]
    assert list(get_observations(read_single_series(format_dated_table(cells)))) == list(
        local.strftime("%Y-%m-%d")
    )


def test_market_close_in_utc_keeps_its_date():
    closes = pd.date_range("2024-01-02 16:00", periods=200, freq="B", tz="America/New_York")
    series = read_single_series(format_dated_table(closes.tz_convert("UTC")))
    assert list(get_observations(series)) == list(closes.strftime("%Y-%m-%d"))


@pytest.mark.parametrize(
    "row_format",
    ["{},{},{}", "{},W{:02},{}", "{}-W{:02},,{}", "{}{:02},,{}", "KW {1}/{0},,{2}", "Week {1} {0},,{2}"],
)
@pytest.mark.parametrize(
    ("first_year", "long_years"), [(2013, {2014, 2020}), (2016, {2017, 2023}), (2015, {2015, 2020})]
)
def test_week_53_gives_consecutive_weeks(first_year, long_years, row_format):
    weeks = [
        (year, week + 1)
        for year in range(first_year, first_year + 9)
        for week in range(52 + (year in long_years))
    ]
    rows = [row_format.format(*week, index) for index, week in enumerate(weeks)]
    series = read_single_series(" // ".join(["Report", "year,week,cases", *rows]))
    assert list_values(series) == list(range(len(weeks)))
    assert set(np.diff(series.dates).astype(int)) == {7}


@pytest.mark.parametrize("is_wide", [False, True])
def test_weeks_by_years_are_one_series(is_wide):
    rows = [["Week", 2022, 2023, 2024], *([week + 1, week, 52 + week, 105 + week] for week in range(52))]
    rows.append([53, "", 104, ""])
    rows = rows if is_wide else [["Year", *range(1, 54)], *list(zip(*rows, strict=True))[1:]]
    series = read_single_series(" // ".join(",".join(map(str, row)) for row in rows))
    assert (series.frequency, list_values(series)) == (Frequency.WEEKLY, list(range(157)))


@pytest.mark.parametrize("count", [12, 13, 26])
@pytest.mark.parametrize("row_format", ["{},{},{}", "FY{},Period {},{}", "{}-P{:02},,{}", "P{1} {0},,{2}"])
def test_numbered_periods_give_frequency(count, row_format):
    rows = [row_format.format(2021 + index // count, index % count + 1, index) for index in range(2 * count)]
    series = read_single_series(" // ".join(["year,period,sales", *rows]))
    assert (series.frequency.periods_per_year, list_values(series)) == (count, list(range(2 * count)))


@pytest.mark.parametrize("step", [14, 21, 28])
def test_holiday_in_short_series_keeps_frequency(step):
    dates = np.array(list_days("2016-06-14", 9, step), "M8[D]")
    dates[5] -= np.timedelta64(1, "D")
    series = read_single_series(format_dated_table(dates))
    assert (series.frequency.cycle_days, len(series.values)) == (step, 9)


def test_evening_readings_without_clock_change_keep_their_dates():
    days, hours = list_days("2024-01-01", 200), np.random.default_rng(0).integers(22, 24, 200)
    table = format_dated_table([f"{day} {hour}:00" for day, hour in zip(days, hours, strict=True)])
    assert list(get_observations(read_single_series(table))) == days


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("unit_days", "low", "high"), [(1, 5, 200), (1, 30, 120), (7, 4, 30)])
def test_table_of_rate_changes_is_ambiguous(unit_days, low, high, seed):
    steps = np.random.default_rng(seed).integers(low, high, 25) * unit_days
    dates = np.datetime64("2010-01-07") + steps.cumsum().astype("m8[D]")
    with pytest.raises(AmbiguousInputError, match="irregular"):
        read_table(format_dated_table(dates))
    series = read_single_series(format_dated_table(dates), irregular="steps")
    assert list_values(series) == [*np.repeat(range(1, 25), steps[1:]), 25]
    assert np.nansum(read_single_series(format_dated_table(dates), irregular="gaps").values) == 325


def test_three_dates_a_month_are_not_daily_with_gaps():
    dates = [f"2021-{month:02}-{day:02}" for month in range(1, 13) for day in (10, 20, 28)]
    with pytest.raises(AmbiguousInputError, match="irregular"):
        read_table(format_dated_table(dates))
