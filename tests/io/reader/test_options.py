import json
import pickle
from dataclasses import asdict

import pytest

from core.base.errors import LogcastError
from core.io.reader import AmbiguousInputError, ReadOptions, preview
from tests.io.reader.tables import (
    format_dated_table,
    get_observations,
    list_days,
    list_values,
    read_single_series,
    read_table,
    read_values_by_key,
)

DAY_OR_MONTH = format_dated_table(["01/01/2021", "01/02/2021", "01/03/2021"])
INCIDENTS = "date,street,ward\n" + "".join(f"2021-01-{1 + n // 3:02},Road {n % 40},{n}\n" for n in range(90))
THOUSANDS_OR_DECIMALS = format_dated_table(["2020", "2021"], ["1,234", "2,345"])


@pytest.mark.parametrize(
    ("table", "options", "option", "choices"),
    [
        (DAY_OR_MONTH, {}, "dates", ["dmy", "mdy"]),
        ("area,01/01/2021,01/02/2021 // North,1,2", {}, "dates", ["dmy", "mdy"]),
        (THOUSANDS_OR_DECIMALS, {}, "decimal", ["point", "comma"]),
        ("year;v // 2020;1.234 // 2021;2.345", {}, "decimal", ["point", "comma"]),
        (format_dated_table(["2021-01-01"] * 5 + ["2021-01-02"] * 5), {}, "count", ["day", "week", "month"]),
        ("Datum\tUmsatz // 2020\t1.020 // 2021\t1.100", {}, "decimal", ["point", "comma"]),
        (
            format_dated_table(["2020", "2021", "2022"], ["30", "1.020", "45"]),
            {},
            "decimal",
            ["point", "comma"],
        ),
        (
            format_dated_table(["2020", "2021", "2022"], [40, -99, 300]),
            {},
            "sentinels",
            ["values", "missing"],
        ),
        ("year\tsales // 2020\t12.100 // 2021\t12.450", {}, "decimal", ["point", "comma"]),
        ('Fecha,Ventas // 2020,"25,104" // 2021,"26,311"', {}, "decimal", ["point", "comma"]),
        ("Maand,Aantal // 2020,25.104 // 2021,26.311", {}, "decimal", ["point", "comma"]),
        ("year,v // 2020,R$ 5.104 // 2021,R$ 6.311", {}, "decimal", ["point", "comma"]),
        ("year,sales,price // 2020,950,4.1 // 2021,1.020,4.2", {}, "decimal", ["point", "comma"]),
        ("year,profit // 2020,50 // 2021,-999 // 2022,60", {}, "sentinels", ["values", "missing"]),
        (
            "Invoice,Date,v // 1,2024-01-01,5 // 2,2024-01-01,7 // 3,2024-01-02,6",
            {},
            "count",
            ["day", "week", "month"],
        ),
        (INCIDENTS, {}, "count", ["day", "week", "month"]),
        (format_dated_table(list_days("2021-01-01", 60)), {"per": "month"}, "aggregate", ["sum", "mean"]),
    ],
)
def test_ambiguous_input_error_lists_alternatives(table, options, option, choices):
    with pytest.raises(AmbiguousInputError) as raised:
        read_table(table, **options)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.option == option
    assert [fields[option] for fields, _ in error.alternatives if list(fields) == [option]] == choices
    assert all(
        read_table(table, **options, **fields).series
        for fields, _ in error.alternatives[-2:]
        if option != "count"
    )


@pytest.mark.parametrize(("order", "last"), [("dmy", "2021-03-01"), ("mdy", "2021-01-03")])
def test_dates_option_selects_order(order, last):
    assert get_observations(read_single_series(DAY_OR_MONTH, dates=order))[last] == 3


@pytest.mark.parametrize(("mark", "expected"), [("point", [1234, 2345]), ("comma", [1.234, 2.345])])
def test_decimal_option_selects_mark(mark, expected):
    assert list_values(read_single_series(THOUSANDS_OR_DECIMALS, decimal=mark)) == expected


def test_date_order_is_inferred_from_frequency():
    table = format_dated_table([f"01/{month:02}/{year}" for year in (2020, 2021) for month in range(1, 13)])
    assert read_table(table).options.dates == "dmy"


@pytest.mark.parametrize(("other", "expected"), [("2.5", [1234, 2.5]), ("2,5", [1.234, 2.5])])
def test_decimal_mark_is_inferred_from_other_cells(other, expected):
    assert list_values(read_single_series(format_dated_table(["2020", "2021"], ["1,234", other]))) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"value_columns": ("B",)}, {"b": [3, 4]}),
        ({"value_columns": ("column 3",), "header_row": 2}, {"kg": [1, 2]}),
        ({"key_columns": ("a",)}, {"1": [3], "2": [4]}),
    ],
)
def test_columns_and_header_can_be_chosen(options, expected):
    table = "start,end,a,b // ,,kg,m // 2020-01,2020-06,1,3 // 2020-02,2020-07,2,4"
    assert read_values_by_key(table, **options) == expected


def test_time_column_can_be_chosen():
    table = "start,end,v // 2020-01,2020-06,1 // 2020-02,2020-07,2"
    assert get_observations(read_single_series(table, time_columns=("end",))) == {
        "2020-06-01": 1,
        "2020-07-01": 2,
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"value_columns": ("price",)}, "no column 'price'"),
        ({"time_columns": ("value",)}, "No dates or periods were found in 'value'"),
        ({"header_row": 9}, "header_row: 9"),
        ({"dates": "ydm"}, "dates: 'ydm'. Expected one of"),
    ],
)
def test_invalid_option_error_names_value(options, cause):
    with pytest.raises(LogcastError, match=cause):
        read_table(format_dated_table(["2020", "2021"]), **options)


def test_options_survive_json():
    options = ReadOptions(dates="dmy", header_row=0, key_columns=("a", "b"))
    assert ReadOptions(**json.loads(json.dumps(asdict(options)))) == options


def test_rejected_file_has_preview():
    assert preview(b"Title\na,b\n1,2\n").rows == (("Title", ""), ("a", "b"), ("1", "2"))
