import io
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from core.base.errors import LogcastError
from core.io.reader import read_path
from tests.io.reader.tables import (
    format_dated_table,
    list_days,
    read_single_series,
    read_table,
    write_xls,
    write_xlsx,
)

ROOT = Path(__file__).resolve().parents[3]
CAPPED_READ = """
import pathlib, resource, sys
from core.io.reader import read_path
resource.setrlimit(resource.RLIMIT_DATA, (1 << 31, 1 << 31))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
read_path(pathlib.Path(sys.argv[1]))
"""


def run_python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], cwd=ROOT, capture_output=True, text=True)


def format_panel(series, dates):
    return "series,date,v\n" + "".join(f"S{n},{date},1\n" for n in range(series) for date in dates)


def write_raw_xlsx(rows, strings="<sst></sst>"):
    """A workbook with this markup for its rows and its shared strings."""
    parts = {
        "xl/worksheets/sheet1.xml": ["<worksheet><sheetData>", *rows, "</sheetData></worksheet>"],
        "xl/sharedStrings.xml": [strings],
    }
    content = io.BytesIO()
    with (
        ZipFile(io.BytesIO(write_xlsx(Data=[]))) as plain,
        ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, pieces in (
            {name: [plain.read(name).decode()] for name in plain.namelist()} | parts
        ).items():
            with archive.open(name, "w") as part:
                part.writelines(piece.encode() for piece in pieces)
    return content.getvalue()


PAST_LIMITS = {
    "A sheet has 10,100,000 cells": lambda: write_raw_xlsx(
        [f"<row>{'<c><v>1.5</v></c>' * 1000}</row>"] * 9_000 + ['<row><c r="A10100"><v>1</v></c></row>']
    ),
    "50 MB": lambda: b"1" * 50_000_001,
    "5,000": lambda: format_panel(200_000, ["2020", "2021"]).encode(),
    "100,000 periods": lambda: format_dated_table(list_days("1700-01-01", 100_001)).encode(),
    "25,000,000 cells": lambda: b"date,v\n" + b"\n" * 30_000_000 + b"2020,1",
    "500,000 rows": lambda: b"date,v\n" + b"2020,1\n2020,1,2\n" * 600_000,
    "20,000,000 periods": lambda: format_panel(5000, [*list_days("1800-01-01", 7), "2020-01-01"]).encode(),
    "the limit is 400 MB": lambda: write_raw_xlsx([" " * 1_000_000] * 401),
    "850 MB": lambda: write_raw_xlsx(
        ['<row><c t="s"><v>0</v></c></row>' * 200_000], f"<sst><si><t>{'a' * 32_000}</t></si></sst>"
    ),
    "10,000,000 cells": lambda: write_raw_xlsx(
        ['<row><c><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>']
    ),
    "limit of 850 MB": lambda: write_xls(Data=[["a" * 32_000] * 10] * 10_000),
    "10,000,000 cells in a sheet": lambda: write_xls(
        **{f"S{n}": {(0, 0): 1, (65535, 255): 1} for n in range(30)}
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_limit_is_reported_within_memory_and_time_caps(limit, tmp_path):
    path = tmp_path / "file"
    path.write_bytes(PAST_LIMITS[limit]())
    error = run_python(CAPPED_READ, path).stderr.splitlines()[-1]
    path.unlink()
    assert "LogcastError" in error
    assert limit in error


def test_maximum_series_count_is_read():
    assert len(read_table(format_panel(5000, ["2020", "2021"])).series) == 5000


def test_maximum_length_is_read():
    assert len(read_single_series(format_dated_table(list_days("1700-01-01", 100_000))).values) == 100_000


@pytest.mark.parametrize(("name", "cause"), [("absent.csv", "No such file"), ("", "Is a directory")])
def test_unreadable_path_error_names_cause(name, cause, tmp_path):
    with pytest.raises(LogcastError, match=cause):
        read_path(tmp_path / name)


def test_ascii_csv_imports_no_unneeded_library():
    code = "import sys; from core.io.reader import read; read(sys.argv[1].encode()); print(*sys.modules)"
    modules = run_python(code, format_panel(2, list_days("2020-01-01", 9))).stdout.split()
    assert "core.io.reader" in modules
    assert not {"pandas", "python_calamine", "psutil", "chardet"} & set(modules)


def test_thousands_of_text_columns_are_read():
    header = "year,v" + "".join(f",c{index}" for index in range(3000))
    rows = [f"{year},1" + f",{key}" * 3000 for year in (2020, 2021) for key in ("North", "South")]
    assert [series.key for series in read_table(" // ".join([header, *rows])).series] == ["North", "South"]
