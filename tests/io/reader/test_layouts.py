import json

import pytest

from core.base.errors import LogcastError
from core.io.reader import Sample, TableSpec, read
from tests.io.reader.tables import (
    MONTH_NAMES,
    get_observations,
    list_values,
    read_single_series,
    read_table,
    read_values_by_key,
)

NORTH_AND_SOUTH = {
    "long": "area,year,v // North,2020,1 // North,2021,2 // South,2020,3 // South,2021,4",
    "long by date": "year,area,v // 2020,North,1 // 2020,South,3 // 2021,North,2 // 2021,South,4",
    "no header": "North,2020,1 // North,2021,2 // South,2020,3 // South,2021,4",
    "keys written once": "area,year,v // North,2020,1 // ,2021,2 // South,2020,3 // ,2021,4",
    "a column a series": "year,North,South // 2020,1,3 // 2021,2,4",
    "newest first": "year,North,South // 2021,2,4 // 2020,1,3",
    "saved index": ",year,North,South // 0,2020,1,3 // 1,2021,2,4",
    "index saved twice": ",Unnamed: 0,year,North,South // 0,0,2020,1,3 // 1,1,2021,2,4",
    "row names from R": '"North","South" // "2020",1,3 // "2021",2,4',
    "years with thousands points": "North;2.020;1 // North;2.021;2 // South;2.020;3 // South;2.021;4",
    "spaces": " year  North South //  2020   1   3 //  2021   2   4",
    "titles and footer": "Sales, by area //  // year,North,South // 2020,1,3 // 2021,2,4 // Total,3,7",
    "units row": "year,North,South // ,kg,kg // 2020,1,3 // 2021,2,4",
    "rows about the series": (
        "Title,North,South // Note,, // Unit,%,% // Release date,17-08-2022,17-08-2022 // "
        "2020,1,3 // 2021,2,4"
    ),
    "angle brackets": "<DATE>,North,South // 2020,1,3 // 2021,2,4",
    "year given twice": "Time,Time Code,North,South // 2020,YR2020,1,3 // 2021,YR2021,2,4",
    "side by side": "date,North,,date,South // 2020-01-01,1,,2020-01-01,3 // 2021-01-01,2,,2021-01-01,4",
    "one below another": "year,North // 2020,1 // 2021,2 //  // year,South // 2020,3 // 2021,4",
    "continued in another order": "year,North,South // 2020,1,3 // year,South,North // 2021,4,2",
    "header repeated": "year,North,South // 2020,1,3 // year,North,South // 2021,2,4",
    "a note within": "year,North,South // 2020,1,3 // Date of the break,see below,and above // 2021,2,4",
    "sections": "year,v // North // 2020,1 // 2021,2 // South // 2020,3 // 2021,4",
    "titled tables": "North // year,v // 2020,1 // 2021,2 //  // South: // year,v // 2020,3 // 2021,4",
    "across": "area,2020,2021 // North,1,2 // South,3,4",
    "across, under a code": (
        "Updated,01/02/2024, //  // Name,Indicator Code,2020,2021, // North,GDP,1,2, // South,GDP,3,4,"
    ),
    "across, with flags": "area,2020,,2021, // North,1,e,2,p // South,3,,4,p",
    "across, joined keys": "unit,geo\t2020\t2021 // NR,North\t1 \t2 p // NR,South\t3 e\t4 ",
    "across, header repeated": "area,2020,2021 // North,1,2 // area,2020,2021 // South,3,4",
    "labels and flags": (
        "FLOW,LAST UPDATE,unit,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG,DECIMALS // "
        "X,12/03/24,PC,North,2020,1,,2 // X,12/03/24,PC,North,2021,2,p,2 // "
        "X,12/03/24,PC,South,2020,3,,2 // X,12/03/24,PC,South,2021,4,p,2"
    ),
}


@pytest.mark.parametrize("layout", NORTH_AND_SOUTH)
def test_layouts_give_the_same_series(layout):
    series = read_table(NORTH_AND_SOUTH[layout]).series
    assert [(item.key, get_observations(item)) for item in series] == [
        ("North", {"2020-01-01": 1, "2021-01-01": 2}),
        ("South", {"2020-01-01": 3, "2021-01-01": 4}),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "yr,qtr,v // 2020,3,1 // 2020,4,2 // 2021,1,3",
        "year,period,v // 2020,Q03,1 // 2020,Q04,2 // 2021,Q01,3",
        "Year;Quarter;v // 2020;III;1 // ;IV;2 // 2021;I;3",
        "Period,v // 2020, // Q3,1 // Q4,2 // 2021, // Q1,3",
        "Year,Q1,Q2,Q3,Q4,Annual // 2020,,,1,2,9 // 2021,3,,,,9",
        "Quarter,2020,2021 // Q1,,3 // Q2,NA,NA // Q3,1, // Q4,2,",
        ",2020,,2021 // ,Q3,Q4,Q1 // sales,1,2,3",
        'yr,qtr,v // "2,020",3,1 // "2,020",4,2 // "2,021",1,3',
    ],
)
def test_years_are_joined_with_their_quarters(table):
    assert get_observations(read_single_series(table)) == {"2020-07-01": 1, "2020-10-01": 2, "2021-01-01": 3}


@pytest.mark.parametrize(
    "table",
    ["Year,Month,Day,v // 2020,2,29,1 // 2020,3,1,2", "YEAR,DOY,v // 2020,60,1 // 2020,61,2"],
)
def test_years_are_joined_with_their_days(table):
    assert get_observations(read_single_series(table)) == {"2020-02-29": 1, "2020-03-01": 2}


@pytest.mark.parametrize(
    "table", ["year,quarter,v // 2020,Q9,1 // 2021,Q8,2", "year,doy,v // 2020,900,1 // 2021,800,2"]
)
def test_invalid_year_parts_are_ignored(table):
    assert get_observations(read_single_series(table, value_columns=("v",))) == {
        "2020-01-01": 1,
        "2021-01-01": 2,
    }


def test_month_numbers_beside_years_need_no_known_name():
    rows = [f"{2020 + index // 12};{index % 12 + 1};{index}" for index in range(18)]
    assert read_values_by_key(" // ".join(["Rok;Miesiąc;v", *rows])) == {"v": list(range(18))}


def test_years_by_months_are_one_series():
    rows = [["Year", *MONTH_NAMES, "HALF1"], [2020, *range(1, 13), 99], [2021, *range(13, 25), 99]]
    assert list_values(read_single_series("\n".join(",".join(map(str, row)) for row in rows))) == list(
        range(1, 25)
    )


def test_years_that_start_in_july_are_rejected():
    header = ",".join(["Year", *MONTH_NAMES[6:], *MONTH_NAMES[:6]])
    with pytest.raises(LogcastError, match="starts with 'Jul'"):
        read_table(f"{header} // 2020{',1' * 12} // 2021{',2' * 12}")


def test_keys_name_the_series_and_value_columns_are_measures():
    table = (
        "state,kind,year,price,sold // CA,flat,2020,1,2 // CA,flat,2021,3,4 // CA,house,2020,5,6 // "
        "CA,house,2021,7,8 // TX,flat,2020,9,10 // TX,flat,2021,11,12"
    )
    assert [(item.key, item.measure, list_values(item)) for item in read_table(table).series] == [
        ("CA / flat", "price", [1, 3]),
        ("CA / house", "price", [5, 7]),
        ("TX / flat", "price", [9, 11]),
        ("CA / flat", "sold", [2, 4]),
        ("CA / house", "sold", [6, 8]),
        ("TX / flat", "sold", [10, 12]),
    ]


@pytest.mark.parametrize("keys", [("01001", "01003"), ("NA", "EU"), ("Q1", "Q2"), ("Y2001", "Y2002")])
def test_keys_stay_text(keys):
    rows = [f"{key},{year}-01-01,{year - 2019}" for key in keys for year in (2020, 2021)]
    assert read_values_by_key("\n".join(["series,date,value", *rows])) == {key: [1, 2] for key in keys}


def test_postal_code_names_a_row_before_its_rank_does():
    table = "RegionID,SizeRank,RegionName,2020-01,2020-02 // 71,0,08701,1,2 // 72,1,77494,3,4"
    assert read_values_by_key(table) == {"08701": [1, 2], "77494": [3, 4]}


def test_group_name_joins_the_names_below_it():
    table = "date,East,,West, // ,low,high,low,high // 2020,1,2,3,4 // 2021,5,6,7,8"
    assert read_values_by_key(table) == {
        "East low": [1, 5],
        "East high": [2, 6],
        "West low": [3, 7],
        "West high": [4, 8],
    }


SALES_AND_COSTS = {
    "joined": "area,sales2020,sales2021,sales2022,costs2020,costs2021,costs2022,base2019",
    "joined, year first": "area,2020 sales,2021 sales,2022 sales,2020 costs,2021 costs,2022 costs",
    "above, merged": ",sales,,,costs,, // area,2020,2021,2022,2020,2021,2022",
    "below": "area,2020,2021,2022,2020,2021,2022 // ,sales,sales,sales,costs,costs,costs",
}


@pytest.mark.parametrize(
    "table",
    [
        *(f"{top} // North,1,2,3,4,5,6 // South,7,8,9,10,11,12" for top in SALES_AND_COSTS.values()),
        "area,2020,,2021,,2022, // ,sales,costs,sales,costs,sales,costs // "
        "North,1,4,2,5,3,6 // South,7,10,8,11,9,12",
    ],
)
def test_wide_table_with_several_measures(table):
    assert [
        (item.key, item.measure, str(item.dates[0]), list_values(item)) for item in read_table(table).series
    ] == [
        ("North", "sales", "2020-01-01", [1, 2, 3]),
        ("South", "sales", "2020-01-01", [7, 8, 9]),
        ("North", "costs", "2020-01-01", [4, 5, 6]),
        ("South", "costs", "2020-01-01", [10, 11, 12]),
    ]


@pytest.mark.parametrize("heading", ["Sales {} 2020", "{} 2020 sales (USD)", "sales_{}_2020"])
def test_date_joined_to_a_name_is_taken_whole(heading):
    top = ",".join(heading.format(month) for month in MONTH_NAMES[:3])
    assert get_observations(read_single_series(f"area,{top} // North,1,2,3")) == {
        "2020-01-01": 1,
        "2020-02-01": 2,
        "2020-03-01": 3,
    }


def test_years_in_the_names_of_dated_columns_are_no_axis():
    table = "date,Plan 2020,Plan 2021,Plan 2022 // 2023-01,1,2,3 // 2023-02,4,5,6"
    assert read_values_by_key(table) == {"Plan 2020": [1, 4], "Plan 2021": [2, 5], "Plan 2022": [3, 6]}


@pytest.mark.parametrize(
    "east",
    [",2020,2021 // East // a,1,2 // West // a,3,4", "East,2020,2021 // a,1,2 // West,2020,2021 // a,3,4"],
)
def test_section_titles_separate_wide_rows(east):
    result = read_table(east)
    assert {item.key: list_values(item) for item in result.series} == {"East": [1, 2], "West": [3, 4]}
    assert not any("row" in sentence for sentence in result.warnings)


def test_tables_side_by_side_are_joined_only_if_they_continue_one_another():
    table = "date,v,,date,v // 2020-01,1,,{0}-03,3 // 2020-02,2,,{0}-04,4 // 2020-03,9,,,"
    assert read_values_by_key(table.format(2020)) == {"v (table 1)": [1, 2, 9], "v (table 2)": [3, 4]}
    assert read_values_by_key(table.format(2020).removesuffix(" // 2020-03,9,,,")) == {"v": [1, 2, 3, 4]}


def test_unquoted_comma_is_caught_in_a_table_below_another():
    table = "year,a // 2020,1 // 2021,2 // year,b // 2020,999 // 2021,1,234 // year,c // 2020,5 // 2021,6"
    result = read_table(table)
    assert [item.key for item in result.series] == ["a", "c"]
    assert "Row 6 has more cells than the header" in " ".join(result.warnings)
    with pytest.raises(LogcastError, match="Row 6 has more cells than the header"):
        read_table(table, header_row=4)


def test_header_row_picks_one_of_the_tables_below_one_another():
    table = "year,a // 2020,1 // 2021,2 // year,b // 2020,3 // 2021,4 // year,c // 2020,5 // 2021,6"
    assert [read_values_by_key(table, header_row=row) for row in (1, 4, 7)] == [
        {"a": [1, 2]},
        {"b": [3, 4]},
        {"c": [5, 6]},
    ]
    assert "The column names are in row 7." in read_table(table).notes


@pytest.mark.parametrize("date_format", ["FY21 Q{}", "Q{} FY2021"])
def test_fiscal_quarters_keep_their_labels(date_format):
    result = read_table(f"period,v // {date_format.format(1)},1 // {date_format.format(2)},2")
    assert get_observations(result.series[0]) == {"2021-01-01": 1, "2021-04-01": 2}
    assert "is read as 2021 Q1" in " ".join(result.notes)


def test_values_under_dates_are_not_taken_for_years():
    table = "area,2020-01,2020-02 // North,1200,1210 // South,1300,1310 // West,1400,1410"
    assert read_values_by_key(table) == {"North": [1200, 1210], "South": [1300, 1310], "West": [1400, 1410]}


def test_stacked_wide_tables_have_own_dates():
    table = "area,2019,2020,2021 // North,1,2,3 //  // area,{},{} // North,4,5"
    assert read_values_by_key(table.format(2022, 2023)) == {"North": [1, 2, 3, 4, 5]}
    assert read_values_by_key(table.format(2021, 2022)) == {
        "North (table 1)": [1, 2, 3],
        "North (table 2)": [4, 5],
    }


@pytest.mark.parametrize(
    ("header", "interruption"),
    [
        (",Sales,Cost", " // ,Break in series,"),
        (",Sales,Cost", " // ,,Page 1 of 2"),
        ("Date,Sales,Cost // ,USD,USD", " // ,Old basis,New basis"),
        ("ACME,Report,Page 1 // Date,Sales,Cost", "ACME,Report,Page 2"),
        ("Date,Sales,Cost", "Date,Sales (cont.),Cost*"),
        ("Date,Sales,Cost", "Month,closed,closed"),
        ("Date,Sales,Cost", "Source changed // 2020-03,3,9"),
        ("Page 1 // Date,Sales,Cost", "Page 2 // Date,Sales,Cost // 2020-03,3,9"),
    ],
)
def test_interruption_does_not_split_consecutive_dates(header, interruption):
    rows = [f"2020-0{month},{month},9" for month in range(1, 7)]
    table = " // ".join([header, *rows[:3], interruption, *rows[3:]])
    assert read_values_by_key(table) == {"Sales": [1, 2, 3, 4, 5, 6], "Cost": [9] * 6}


@pytest.mark.parametrize(
    "aside", ["Date,Comment // 2020-03,Restated", "Date,Prepared by // 2023-01-05,Accounts"]
)
def test_small_text_table_is_skipped(aside):
    table = "Date,Sales // 2020-01,1 // 2020-02,2 // 2020-03,3 // 2020-04,4"
    assert (
        read_values_by_key(f"{table} //  // {aside}")
        == read_values_by_key(f"{aside} //  // {table}")
        == {"Sales": [1, 2, 3, 4]}
    )


def test_repeated_header_and_page_number_start_no_section():
    north, south = "North // 2020,1 // 2021,2", "South // 2020,3 // Page 2 // year,v // 2021,4"
    found = read_values_by_key(f"Report // year,v // {north} // {south} // West // 2020,5 // 2021,6")
    assert found == {"North": [1, 2], "South": [3, 4], "West": [5, 6]}
    pages = "Page 1 // year,branch,v // 2020,11,1 // 2021,11,2 // Page 2 // 2020,12,3 // 2021,12,4"
    assert read_values_by_key(pages) == {"11": [1, 2], "12": [3, 4]}


def test_item_without_values_is_no_title():
    income = "Income // Sales,1,2 // Other,3,4 // Grants,, // Total,4,6"
    result = read_table(
        f"Item,2020,2021 // {income} // Costs // Wages,5,6 // Other,1,1 // Rent,, // Total,6,7"
    )
    assert [item.key for item in result.series] == ["Sales", "Wages"]
    assert "'Total' has two different values" in result.errors[-1]


@pytest.mark.parametrize("pair", ["Y{0},Y{0}F", "Jan {0},Var Jan {0}"])
def test_bare_dates_come_before_those_joined_to_a_name(pair):
    top = ",".join(pair.format(year) for year in (2020, 2021, 2022))
    assert read_values_by_key(f"Area,{top} // Chad,100,1,110,2,120,3") == {"Chad": [100, 110, 120]}


def test_calendar_dates_come_before_fiscal_labels():
    table = "Period,Date,v // FY20 Q1,2019-12-31,1 // FY20 Q2,2020-03-31,2 // FY20 Q3,2020-06-30,3"
    assert get_observations(read_single_series(table)) == {"2019-10-01": 1, "2020-01-01": 2, "2020-04-01": 3}


def test_frequencies_in_one_column_are_a_series_each():
    table = "date,v // 2020,1 // 2021,2 // 2020 Q1,3 // 2020 Q2,4 // 2020 JAN,5 // 2020 FEB,6"
    assert read_values_by_key(table) == {"v (yearly)": [1, 2], "v (quarterly)": [3, 4], "v (monthly)": [5, 6]}


def test_result_reports_used_and_skipped_cells():
    result = read_table("Report // year,unit,v // 2020,kg,1 // 2021,kg,2 // Source: us")
    assert (result.options.header_row, result.options.time_columns) == (2, ("year",))
    assert result.columns == ("year", "unit", "v")
    assert all(text in " ".join(result.warnings) for text in ("'Report'", "'Source: us'", "'unit'"))
    assert result.notes[-1] == "Found 1 yearly series, from 2020 to 2021."


def test_value_like_a_year_under_the_last_date_across_is_a_value():
    (ohio,) = read_table(
        "Region,2000Q1,2000Q2,2000Q3,2000Q4,2001Q1\nOhio,1.00,2.00,3.00,4.00,1000.00\n"
    ).series
    assert (ohio.key, ohio.values.tolist()) == ("Ohio", [1, 2, 3, 4, 1000])


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (
            ",Gross,,Net // ,Retail,,Retail // ,Sales,Unit,Sales // Date,Value,Price,Value",
            ["Gross Retail Sales Value", "Unit Price", "Net Retail Sales Value"],
        ),
        (",Gross,,Net // Date,Sales,Price,Sales", ["Gross Sales", "Price", "Net Sales"]),
        (",Units,Unit,Total // Date,Sold,Price,Cost", ["Units Sold", "Unit Price", "Total Cost"]),
        ("Date,Gross,Unit,Net // ,Sales,Price,Sales", ["Gross Sales", "Unit Price", "Net Sales"]),
        ("Week,Gross,Unit,Net // Ending,Sales,Price,Sales", ["Gross Sales", "Unit Price", "Net Sales"]),
        (",Gross,Unit, // Date,Sales,Price,Orders", ["Gross Sales", "Unit Price", "Orders"]),
        (",,Unit, // Date,Sales,Price,Orders", ["Sales", "Unit Price", "Orders"]),
        ("Date,Gross,Unit,Orders // ,Sales,Price,", ["Gross Sales", "Unit Price", "Orders"]),
        (",,Index of all states, // Date,a,b,c", ["a", "b", "c"]),
        ("Date,a,b,c // ,kg,USD,kg", ["a", "b", "c"]),
        (",Report,, // Date,a,b,c", ["a", "b", "c"]),
    ],
)
def test_stacked_header_is_joined_by_column(header, expected):
    assert list(read_values_by_key(f"{header} // 2020-01,1,2,3 // 2020-02,4,5,6")) == expected


@pytest.mark.parametrize("keys", [("North", "South"), ("11", "12")])
def test_blank_dates_repeat_date_above(keys):
    rows = [
        f"2020-0{month},{keys[0]},{month} // {' // ' * (month == 1)},{keys[1]},{month}0"
        for month in (1, 2, 3)
    ]
    table = " // ".join(["Month,Branch,Sales", *rows, ",Total,66"])
    assert read_values_by_key(table) == {keys[0]: [1, 2, 3], keys[1]: [10, 20, 30]}


@pytest.mark.parametrize(
    ("title", "name", "first", "dates"),
    [
        (
            "# Start date: 20250301 // # End date: 20250328",
            "Nth day",
            0,
            ["2025-03-01", "2025-03-02", "2025-03-03"],
        ),
        ("Start date,2024-02-28", "Day", 1, ["2024-02-28", "2024-02-29", "2024-03-01"]),
        ("# 20250302-20250322", "Nth week", 0, ["2025-03-02", "2025-03-09", "2025-03-16"]),
        ("# Startdatum: 20250301", "N. Tag", 3, ["2025-03-04", "2025-03-05", "2025-03-06"]),
        ("Period: 2025-03-01 to 2025-03-03", "day_index", 0, ["2025-03-01", "2025-03-02", "2025-03-03"]),
        ("Report", "Days since 2025-03-01", 1, ["2025-03-02", "2025-03-03", "2025-03-04"]),
        ("Starting 1 Nov 2024", "Month", 1, ["2024-11-01", "2024-12-01", "2025-01-01"]),
    ],
)
def test_offsets_count_from_stated_start(title, name, first, dates):
    table = " // ".join([title, f"{name},Users", *(f"{first + index:04},{40 + index}" for index in range(3))])
    assert get_observations(read_single_series(table)) == dict(zip(dates, [40, 41, 42], strict=True))


def test_unpadded_first_day_is_start_date():
    series = read_single_series("Start date: 2025-03-01 // Nth day,Users // 1,40 // 2,41")
    assert get_observations(series) == {"2025-03-01": 40, "2025-03-02": 41}


@pytest.mark.parametrize("name", ["Total", "All regions"])
@pytest.mark.parametrize("is_wide", [False, True])
def test_formula_zeros_after_last_observation_are_dropped(name, is_wide):
    rows = [
        ["Month", "a", "b", name],
        *([f"2020-0{n}", n, n, 2 * n] for n in range(1, 6)),
        ["2020-06", "", "", 0],
        ["2020-07", "", "", 0],
    ]
    table = " // ".join(",".join(map(str, row)) for row in (zip(*rows, strict=True) if is_wide else rows))
    assert read_values_by_key(table)[name] == [2, 4, 6, 8, 10]


def test_sum_of_ended_series_is_cut_beside_longer_series():
    rows = [f"2020-0{n},{n},{n},{2 * n},9,9" for n in range(1, 6)]
    table = " // ".join(["Month,a,b,Company,Budget,Target", *rows, "2020-06,,,0,9,9"])
    assert read_values_by_key(table)["Company"] == [2, 4, 6, 8, 10]


@pytest.mark.parametrize("first", [2000, 20_211, 44_000])
def test_evenly_growing_values_under_years_are_no_axis(first):
    rows = [[f"Area {row}", *range(first + 8 * row, first + 8 * row + 42, 7)] for row in range(20)]
    table = " // ".join(",".join(map(str, row)) for row in [["Region", *range(2005, 2011)], *rows])
    assert read_values_by_key(table) == {row[0]: row[1:] for row in rows}


@pytest.mark.parametrize("key", ["", "shop,"])
def test_regressors_keep_future_rows_and_constant_values(key):
    rows = ["2020-01,5,0,1,0", "2020-02,6,1,1,0", "2020-03,7,1,1,0", "2020-04,,0,1,0", "2020-05,,0,1,0"]
    result = read_table(" // ".join(key + row for row in ["date,sales,promotion,price,strike", *rows]))
    assert [list_values(series) for series in result.series] == [[5, 6, 7], [0, 1, 1, 0, 0], [1] * 5, [0] * 5]


@pytest.mark.parametrize("layout", NORTH_AND_SOUTH)
def test_stored_specs_reproduce_result_without_inference(layout, monkeypatch):
    content = NORTH_AND_SOUTH[layout].replace(" // ", "\n").encode()
    stored = json.dumps([spec.to_dict() for spec in read(content).specs])
    monkeypatch.delattr("core.io.reader.reader.infer_spec")
    result = read(content, specs=[TableSpec.from_dict(fields) for fields in json.loads(stored)])
    assert {series.key: list_values(series) for series in result.series} == {"North": [1, 2], "South": [3, 4]}


def test_samples_show_values_beside_cells():
    result = read_table("Datum;Umsatz // 13.01.2020; // 14.01.2020;1.234,5 // 15.01.2020;7")
    assert result.samples[0] == Sample("Umsatz", "14.01.2020", "14 Jan 2020", "1.234,5", 1234.5)
