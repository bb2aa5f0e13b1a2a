import pytest

from core.base.errors import LogcastError
from tests.io.reader.tables import (
    format_dated_table,
    get_observations,
    list_values,
    read_single_series,
    read_table,
    read_values_by_key,
)

YEARS = ["2020", "2021", "2022"]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("1,23,456.5", 123456.5),
        ("0,125", 0.125),
        ("-.25", -0.25),
        ("−3", -3),
        ("3-", -3),
        ("1.5E+3", 1500),
        ("$1,234", 1234),
        ("12,5 €", 12.5),
        ("$ (1,200.50)", -1200.5),
        ("4.5%", 4.5),
        ("$328K", 328_000),
        ("7.5 p", 7.5),
        ("7.5(P)", 7.5),
        ("7.5*", 7.5),
        ("１２．５", 12.5),
    ],
)
def test_number_formats_are_parsed(cell, number):
    assert list_values(read_single_series(format_dated_table(YEARS, [1, cell, 2]))) == [1, number, 2]


@pytest.mark.parametrize(
    "cell",
    ["", ".", "..", "-", ":", ": c", "NA", "n/a", "NaN", "inf", "1e308", "#DIV/0!", "(D)", "$ -", "-999"],
)
def test_missing_markers_become_nan(cell):
    assert list_values(read_single_series(format_dated_table(YEARS, [1, cell, 2]))) == [1, None, 2]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("v", [-80, -99, 40], [-80, -99, 40]),
        ("Net profit", [410, 450, 430, -99], [410, 450, 430, -99]),
        ("rain", [0, -99, 300, -99, -99, 12], [0, None, 300, None, None, 12]),
        ("temperature", [-3, -9999, 20], [-3, None, 20]),
    ],
)
def test_sentinel_is_missing_only_with_evidence(name, cells, expected):
    table = format_dated_table(range(2001, 2001 + len(cells)), cells).replace("value", name)
    assert list_values(read_single_series(table)) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["950", "1.020", "990"], [950, 1020, 990]),
        (["950", "1,020", "990"], [950, 1020, 990]),
        (["99.125", "100", "101.250"], [99.125, 100, 101.25]),
        (["1.085", "1.091", "1.102"], [1.085, 1.091, 1.102]),
    ],
)
def test_integers_show_whether_separator_groups_thousands(cells, expected):
    assert list_values(read_single_series(format_dated_table(YEARS, cells))) == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("year,a,b,c (%),d_pct // 2020,4%,1,1,1 // 2021,5%,2,2,2", [True, False, True, True]),
        ("year,a,b // ,%,USD // 2020,4,1 // 2021,5,2", [True, False]),
        ("key,year,v // a,2020,4% // a,2021,5% // b,2020,1 // b,2021,2", [True, False]),
        ("item,2020,2021 // Margin (%),4,5 // Sales,1,2 // Share,1%,2%", [True, False, True]),
    ],
)
def test_percentages_are_marked(table, expected):
    assert [series.is_percentage for series in read_table(table).series] == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('Date,v // 01/31/2020,"25,104" // 02/29/2020,"26,311"', [25104, 26311]),
        ("Periodo;Total // 2020;25,104 // 2021;26,311", [25.104, 26.311]),
    ],
)
def test_locale_shows_meaning_of_comma(table, expected):
    assert list_values(read_single_series(table)) == expected


def test_non_numeric_cell_is_reported():
    result = read_table(format_dated_table(YEARS, [1, "about 5", 2]))
    assert list_values(result.series[0]) == [1, None, 2]
    assert "'about 5'" in result.warnings[0]


@pytest.mark.parametrize(
    ("first", "second", "cells"),
    [
        (first, second, cells)
        for (first, second), formats in {
            ("2021-03-14", "2021-03-15"): [
                "2021/03/14|2021/03/15",
                "20210314|20210315",
                "3/14/21|3/15/21",
                "14.03.2021|15.03.2021",
                "14-Mar-21|15-Mar-21",
                "14MAR2021|15MAR2021",
                "March 14th, 2021|March 15th, 2021",
                "Sun, 14 Mar 2021|Mon, 15 Mar 2021",
                "dimanche 14 mars 2021|lundi 15 mars 2021",
                "So, 14.03.2021|Mo, 15.03.2021",
                "2021-03-14 Sun|2021-03-15 Mon",
                "2021. 03. 14.|2021. 03. 15.",
                "2021-03-14T23:30:00-05:00|2021-03-15T23:30:00-04:00",
                "2021-03-13T19:00:00-05:00|2021-03-14T20:00:00-04:00",
                "3/14/2021 9:05 PM|3/15/2021 11:05 AM",
                "44269|44270",
                "1615680000|1615766400",
            ],
            ("2021-04-05", "2021-04-12"): [
                "2021-W14|2021-W15",
                "2021-14|2021-15",
                "202114|202115",
                "2021-04-05/2021-04-11|2021-04-12/2021-04-18",
                "w/c 5 Apr 2021|w/c 12 Apr 2021",
                "FY21 W14|FY21 W15",
                "05.04.2021-11.04.2021|12.04.2021-18.04.2021",
                "5 Apr 2021 to 11 Apr 2021|12 Apr 2021 to 18 Apr 2021",
                "Week ending 5 Apr 2021|Week ending 12 Apr 2021",
            ],
            ("2021-09-01", "2021-10-01"): [
                "2021-09|2021-10",
                "2021M09|2021M10",
                "2021 09|2021 10",
                "202109|202110",
                "2021.09|2021.1",
                "2021.667|2021.75",
                "Sep-21|Oct-21",
                "September 2021|Oktober 2021",
                "2021年9月|2021年10月",
                "Jul-Sep 2021|Aug-Oct 2021",
                "2021-09-30|2021-10-29",
            ],
            ("2020-10-01", "2021-01-01"): [
                "2020Q4|2021Q1",
                "Q4 2020|Q1 2021",
                "4Q20|1Q21",
                "2020:Q4|2021:Q1",
                "2020KW04|2021KW01",
                "2020 4e kwartaal|2021 1e kwartaal",
                "4º trimestre 2020|1º trimestre 2021",
                "2020-IV|2021-I",
                "2020.75|2021",
                "2020 Quarter 4 (Oct to Dec)|2021 Quarter 1 (Jan to Mar)",
                "Dec-2020|Mar-2021",
                "December quarter 2020|March quarter 2021",
            ],
            ("2020-07-01", "2021-01-01"): ["2020-S2|2021-S1"],
            ("2010-01-01", "2011-01-01"): ["FY2010|FY2011", "2010-11|2011-12", "201012|201112"],
        }.items()
        for cells in formats
    ],
)
def test_date_formats_are_parsed(first, second, cells):
    assert get_observations(read_single_series(format_dated_table(cells.split("|")))) == {first: 1, second: 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_dialects_give_same_result(encoding, separator, line_end):
    rows = [("year", "São Paulo €"), ("2020", "1.5"), ("2021", "2.5")]
    content = line_end.join(separator.join(row) for row in rows).encode(encoding)
    assert read_values_by_key(content) == {"São Paulo €": [1.5, 2.5]}


def test_names_keep_their_markup():
    table = 'year,<b>x</b>,=SUM(A1),"a ""b"", c" // 2020,1,2,3 // 2021,1,2,3'
    assert list(read_values_by_key(table)) == ["<b>x</b>", "=SUM(A1)", 'a "b", c']


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html>403</html>", "web page"),
        ('[{"day": "2020-01-01"}]', "JSON"),
        ("name,size // a,1 // b,2", "No dates"),
        ('date,v // 2020,1 // 2021,"2 // 2022,3', "row 3 is never closed"),
        ("date,v // 2020,950 // 2021,1,250 // 2022,990", "Row 3 has more cells than the header"),
        ("date,v // Jan-01,1 // Jan-02,2 // Jan-03,3 // Feb-01,4", "have no year"),
        ("date,v // 13/01/2020,1 // 01/14/2020,2 // 15/01/2020,3", "'01/14/2020' is not a valid date"),
    ],
)
def test_error_names_cause(table, cause):
    with pytest.raises(LogcastError, match=cause):
        read_table(table)
