from datetime import datetime

import pytest

from core.base.errors import LogcastError
from core.io.reader import AmbiguousInputError, preview
from tests.io.reader import tables
from tests.io.reader.tables import get_observations, read_single_series, read_table, read_values_by_key


@pytest.fixture(params=[tables.write_xlsx, tables.write_xls], ids=["xlsx", "xls"])
def write_workbook(request):
    return request.param


def list_sales_rows(*years):
    return [["year", "sales"], *([year, year - 2019] for year in years)]


def test_typed_cells_are_unambiguous(write_workbook):
    rows = [["date", "v"], [datetime(2021, 1, 1), 1.234], [datetime(2021, 2, 1), 2.345]]
    assert get_observations(read_single_series(write_workbook(Data=rows))) == {
        "2021-01-01": 1.234,
        "2021-02-01": 2.345,
    }


def test_covers_and_hidden_sheets_are_skipped(write_workbook):
    cover = [["Last update", "12/03/2024"]]
    result = read_table(
        write_workbook(
            Cover=cover, Data=list_sales_rows(2020, 2021), Old=list_sales_rows(2020, 2021), hidden=["Old"]
        )
    )
    assert [item.key for item in result.series] == ["sales"]
    assert result.sheets == ("Cover", "Data", "Old")
    assert all(name in " ".join(result.warnings) for name in ("'Cover'", "'Old'"))


def test_ambiguity_in_any_sheet_is_raised(write_workbook):
    rows = [["date", "v"], *([f"01/{month:02}/2021", month] for month in range(1, 13))]
    with pytest.raises(AmbiguousInputError, match="month first"):
        read_table(write_workbook(Sure=list_sales_rows(2020, 2021), Unsure=rows))


def test_equal_keys_are_prefixed_by_sheet(write_workbook):
    content = write_workbook(East=list_sales_rows(2020, 2021), West=list_sales_rows(2021, 2022))
    assert read_values_by_key(content) == {"East / sales": [1, 2], "West / sales": [2, 3]}
    assert read_values_by_key(content, sheet="west") == {"sales": [2, 3]}


def test_sheets_that_continue_one_another_are_joined(write_workbook):
    assert read_values_by_key(
        write_workbook(Late=list_sales_rows(2023, 2024), Early=list_sales_rows(2020, 2021))
    ) == {"sales": [1, 2, None, 4, 5]}


def test_unknown_sheet_is_named(write_workbook):
    with pytest.raises(LogcastError, match=r"no sheet 'North'\. Its sheets are: 'East'"):
        read_table(write_workbook(East=list_sales_rows(2020, 2021)), sheet="North")


def test_truncated_workbook_is_rejected(write_workbook):
    with pytest.raises(LogcastError, match="damaged, truncated"):
        read_table(write_workbook(East=list_sales_rows(2020, 2021))[:1200])


def test_preview_shows_the_chosen_sheet(write_workbook):
    shown = preview(write_workbook(Empty=[], Data=list_sales_rows(2020)), "Data")
    assert (shown.sheets, shown.rows) == (("Empty", "Data"), (("year", "sales"), ("2020", "1")))


def test_sheets_count_together_against_the_limit_on_cells(write_workbook, monkeypatch):
    monkeypatch.setattr("core.io.reader.load.workbook.MAX_CELLS", 10)
    content = write_workbook(East=list_sales_rows(2020, 2021), West=list_sales_rows(2021, 2022))
    with pytest.raises(LogcastError, match="12 cells; the limit is 10 cells"):
        read_table(content)
    assert read_values_by_key(content, sheet="West") == {"sales": [2, 3]}


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize(
    ("sheet_name", "title"), [("{}", "Sales"), ("Sales {}", ""), ("Sheet{}x", "Sales {}")]
)
def test_sheet_for_each_year_is_concatenated(sheet_name, title, is_wide):
    sheets = {}
    for index, year in enumerate((2022, 2023)):
        rows = [
            ["Region", "North", "South"],
            *([name, 12 * index + n, 30_000 + 50 * n] for n, name in enumerate(tables.MONTH_NAMES)),
        ]
        name = sheet_name.format(index if "x" in sheet_name else year)
        sheets[name] = [[title.format(year)], *(zip(*rows, strict=True) if is_wide else rows)]
    north, _ = read_table(tables.write_xlsx(**sheets)).series
    assert (north.key, str(north.dates[0]), north.values.tolist()) == ("North", "2022-01-01", list(range(24)))


def test_summary_sheet_does_not_separate_yearly_sheets():
    sheets = {
        str(year): [["Region", *tables.MONTH_NAMES], ["North", *[year % 10] * 12]] for year in (2022, 2023)
    }
    content = tables.write_xlsx(Summary=[["Region", 2022, 2023], ["North", 24, 36]], **sheets)
    assert read_values_by_key(content) == {"North (yearly)": [24, 36], "North (monthly)": [2] * 12 + [3] * 12}


def test_table_away_from_first_cell_keeps_row_numbers():
    cells = {
        (3 + row, 2 + column): cell
        for row, line in enumerate(list_sales_rows(2020, 2021))
        for column, cell in enumerate(line)
    }
    result = read_table(tables.write_xls(Data=cells))
    assert (result.options.header_row, result.columns[2:], result.series[0].values.tolist()) == (
        4,
        ("year", "sales"),
        [1, 2],
    )


def test_booleans_and_integers_stay_distinct(write_workbook):
    content = write_workbook(Data=[["year", "checked", "v"], [2020, True, 1], [2021, False, 0]])
    assert preview(content).rows[1:] == (("2020", "True", "1"), ("2021", "False", "0"))
