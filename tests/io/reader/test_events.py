import numpy as np
import pytest

from core.base.errors import LogcastError
from core.io.reader import AmbiguousInputError
from tests.io.reader.tables import (
    format_dated_table,
    list_days,
    list_values,
    read_single_series,
    read_table,
    read_values_by_key,
)

MONTHLY_TOTALS = {"count": "month", "value_columns": ("amount",), "aggregate": "sum"}
LEDGER = (
    "date,shop,amount // 2024-03-01,A,$5.00 // 2024-03-01,B,7 // 2024-03-01,A,1 // "
    "2024-03-03,A,4 // 2024-03-03,B,"
)


def test_ledger_is_summed_or_averaged_by_period():
    chosen = {"count": "day", "value_columns": ("amount",)}
    with pytest.raises(AmbiguousInputError, match="summed or averaged"):
        read_table(LEDGER, **chosen)
    assert read_values_by_key(LEDGER, **chosen, aggregate="sum") == {"amount": [13, 0, 4]}
    assert read_values_by_key(LEDGER, **chosen, aggregate="mean", key_columns=("shop",)) == {
        "A": [3, None, 4],
        "B": [7],
    }
    with pytest.raises(LogcastError, match="Row 2 has more cells than the header"):
        read_table(LEDGER.replace("$5.00", "$5,000.00"), **chosen, aggregate="sum")


def test_hourly_readings_are_not_summed_over_part_of_a_day():
    hours = np.arange("2024-03-01T00", "2024-03-13T06", dtype="datetime64[h]")
    table = format_dated_table(
        [f"{hour}:00" for hour in np.delete(hours, [26, *range(50, 60)])], [2] * (len(hours) - 11)
    )
    chosen = {"count": "day", "value_columns": ("value",)}
    assert list_values(read_single_series(table, **chosen, aggregate="sum")) == [48, 46, None, *[48] * 9]
    assert list_values(read_single_series(table, **chosen, aggregate="mean")) == [2] * 13


def format_ledger(*rows):
    """Ten a day through January and February 2022, and the rows given between the two months."""
    january, february = (
        [f"{day},Sale,10" for day in list_days(first, n)]
        for first, n in (("2022-01-01", 31), ("2022-02-01", 28))
    )
    return " // ".join(["date,item,amount", *january, *rows, *february])


@pytest.mark.parametrize(
    ("row", "january"),
    [
        ("Jan 2022,,310", 310),
        ("2022-01-31,Subtotal,310", 310),
        (",Total January,310", 310),
        ("2022-01-31,Total,55", 365),  # a filling station
        ("2022-01-31,Refund,-999", -689),
    ],
)
def test_totals_in_a_ledger_are_not_added_again(row, january):
    assert list_values(read_single_series(format_ledger(row), **MONTHLY_TOTALS)) == [january, 280]


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        (",Sale,5", {}, "Row 33 has a value but no date"),
        ("2022-01-31,Refund,40.00 CR", {}, "may be positive or negative"),
        ("", {"value_columns": ("item",)}, "'item' has no numbers"),
        ("", {"value_columns": None}, "choose the value columns"),
    ],
)
def test_unreliable_sum_is_rejected(row, options, cause):
    with pytest.raises(LogcastError, match=cause):
        read_table(format_ledger(row), **MONTHLY_TOTALS | options)


def test_closed_day_in_ledger_is_not_missing():
    rows = [f"{day},1" for day in list_days("2022-01-01", 59) if day != "2022-01-17" for _ in range(3)]
    assert list_values(read_single_series(" // ".join(["date,amount", *rows]), **MONTHLY_TOTALS)) == [90, 84]


def test_meter_series_ends_with_its_readings():
    hours = np.arange("2022-01-01", "2022-05-01", dtype="datetime64[h]")
    rows = [f"{hour}:00,{meter},1" for meter, count in (("A", None), ("B", 744)) for hour in hours[:count]]
    found = read_values_by_key(
        " // ".join(["time,meter,amount", *rows]), **MONTHLY_TOTALS, key_columns=("meter",)
    )
    assert found == {"A": [744, 672, 744, 720], "B": [744]}


def test_customer_column_does_not_turn_ledger_into_series():
    random = np.random.default_rng(0)
    rows = [
        f"{day},Customer {random.integers(100)},2" for day in list_days("2021-01-01", 730) for _ in range(3)
    ]
    table = " // ".join(["date,customer,amount", *rows])
    with pytest.raises(AmbiguousInputError, match="one event") as error:
        read_table(table)
    options = {text: fields for fields, text in error.value.alternatives}["Total of 'amount' in each month"]
    assert list_values(read_single_series(table, **options))[:2] == [6 * 31, 6 * 28]


def test_sentinel_is_value_in_ledger_and_missing_in_readings():
    def read_first_total(counts):
        dates = list_days("2022-01-01", len(counts))
        rows = [f"{day} {hour:02}:00,1" for day, n in zip(dates, counts, strict=True) for hour in range(n)]
        rows[1] = rows[1].replace(",1", ",-999")
        return list_values(
            read_single_series(" // ".join(["time,amount", *rows]), **MONTHLY_TOTALS | {"count": "day"})
        )[0]

    assert (read_first_total([24, 3, 7, 5, 9]), read_first_total([24] * 5)) == (23 - 999, 23)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("row_count", [25, 120, 340, 900])
@pytest.mark.parametrize("customer_count", [1, 4])
def test_small_ledger_is_not_read_as_series(row_count, customer_count, seed):
    rng = np.random.default_rng(seed)
    dates = np.sort(rng.choice(list_days("2024-01-01", 730), row_count))
    rows = [
        f"{1001 + index},{date},Client {rng.integers(customer_count)},{rng.uniform(50, 2000):.2f}"
        for index, date in enumerate(dates)
    ]
    with pytest.raises(AmbiguousInputError) as error:
        read_table(" // ".join(["Invoice,Date,Customer,Amount", *rows]))
    assert {"count": "month", "value_columns": ("Amount",), "aggregate": "sum"} in [
        fields for fields, _ in error.value.alternatives
    ]
