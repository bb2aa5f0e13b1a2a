"""Times the reader beside pandas and calamine, and at its limits: python -m benchmarks.reading [MB ...]"""

import io
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from benchmarks.inputs import print_row, time_python
from core.io.reader import ReadOptions, read

SIZES_MB = (0.25, 10.0)
BARE_READ = """
from python_calamine import CalamineWorkbook
CalamineWorkbook.from_path({path!r}).get_sheet_by_index(0, load_merged_cells=False).to_python()
"""
LOGCAST_READ = """
import contextlib, pathlib
from core.base.errors import LogcastError
from core.io.reader import read_path
with contextlib.suppress(LogcastError if {is_invalid} else ()):
    read_path(pathlib.Path({path!r}))
    assert not {is_invalid}
"""


def build_panel(series_count: int, dates: pd.DatetimeIndex) -> pd.DataFrame:
    steps = np.random.default_rng(1).normal(0.001, 0.02, (len(dates), max(series_count, 1)))
    names = pd.Index([f"Area {number}" for number in range(steps.shape[1])], name="series")
    values = np.round(2000 * np.exp(steps.cumsum(axis=0) / 10), 2)
    return pd.DataFrame(values, dates.strftime("%Y-%m-%d").rename("date"), names)


def build_long_table(series_count: int, length: int = 480) -> pd.DataFrame:
    panel = build_panel(series_count, pd.date_range("1960-01-01", periods=length, freq="MS"))
    return panel.melt(ignore_index=False).reset_index()[["series", "date", "value"]]


def write_long(size: int) -> str:
    return build_long_table(size // 29 // 480).to_csv(index=False)


def write_ragged(size: int) -> str:
    table = build_long_table(5000, max(size // 29 // 2500, 20))
    starts = np.random.default_rng(1).integers(0, len(table) // 5000 - 8, 5000).repeat(len(table) // 5000)
    return table[table.groupby("series").cumcount() >= starts].to_csv(index=False)


def write_year_and_month(size: int) -> str:
    table = build_long_table(size // 34 // 480)
    table.insert(1, "year", table["date"].str[:4])
    table.insert(2, "month", table.pop("date").str[5:7].str.lstrip("0"))
    return table.assign(adjusted=table["value"].round(1)).to_csv(index=False)


def write_decimal_commas(size: int) -> str:
    table = build_long_table(size // 29 // 480)
    table["date"] = table["date"].str.replace(r"(\d+)-(\d+)-(\d+)", r"\3.\2.\1", regex=True)
    return table.to_csv(index=False, sep=";", decimal=",")


def write_column_per_series(size: int) -> str:
    return build_panel(size // 8 // 2000, pd.bdate_range("2010-01-01", periods=2000)).to_csv()


def write_wide(size: int) -> str:
    return build_panel(size // 8 // 1300, pd.date_range("1995-01-01", periods=1300, freq="W")).T.to_csv()


def write_events(size: int) -> str:
    rng, row_count = np.random.default_rng(1), size // 39
    times = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 3 * 10**8, row_count), "s")
    table = pd.DataFrame({"Date": times.strftime("%m/%d/%Y %I:%M:%S %p")})
    return table.assign(Type=rng.choice(["THEFT", "FRAUD", "ARSON"], row_count)).rename_axis("ID").to_csv()


WRITERS = (
    write_long,
    write_ragged,
    write_year_and_month,
    write_decimal_commas,
    write_column_per_series,
    write_wide,
    write_events,
)


def write_workbook(path: Path, rows: Iterable[str]) -> None:
    """Write the XML of `rows` into an empty workbook; a spreadsheet library would take minutes."""
    template = io.BytesIO()
    pd.DataFrame().to_excel(template, engine="openpyxl")
    with ZipFile(template) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in source.namelist():
            sheet = map(str.encode, chain(["<worksheet><sheetData>"], rows, ["</sheetData></worksheet>"]))
            with archive.open(name, "w") as member:
                member.writelines(sheet if name.endswith("sheet1.xml") else [source.read(name)])


def format_rows(row_count: int, column_count: int = 1000) -> Iterator[str]:
    names = "".join(f'<c t="str"><v>Area {number}</v></c>' for number in range(1, column_count))
    numbers = np.random.default_rng(1).integers(100, 999, (7, column_count - 1)) / 10
    cells = ["".join(f"<c><v>{number}</v></c>" for number in row) for row in numbers]
    dates = pd.date_range("1980-01-01", periods=row_count - 1).strftime("%Y-%m-%d")
    yield f'<row><c t="str"><v>date</v></c>{names}</row>'
    for index, date in enumerate(dates):
        yield f'<row><c t="str"><v>{date}</v></c>{cells[index % 7]}</row>'


def measure_milliseconds(function: Callable[[], object], repeat_count: int) -> float:
    """Return the least processor time, which other processes disturb less than wall time."""
    return 1000 * min(timeit.repeat(function, timer=time.process_time, repeat=repeat_count, number=1))


def read_with_pandas(content: bytes, delimiter: str) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content), sep=delimiter)


def report_text_files(sizes_mb: list[float]) -> None:
    print_row("Layout", "MB", "Logcast, ms", "pandas.read_csv, ms", is_heading=True)
    for write in WRITERS:
        for size in sizes_mb:
            content, repeat_count = write(int(size * 1e6)).encode(), 9 if size < 1 else 3
            options = ReadOptions(count="day" if write is write_events else None)
            delimiter = ";" if write is write_decimal_commas else ","
            functions = partial(read, content, options), partial(read_with_pandas, content, delimiter)
            times = (f"{measure_milliseconds(function, repeat_count):.0f}" for function in functions)
            print_row(
                write.__name__.removeprefix("write_").replace("_", " "), f"{len(content) / 1e6:.1f}", *times
            )


def report_workbooks(path: Path) -> None:
    """Times include the child process. Peak memory is that of the larger process."""
    far_cell = '<row><c><v>1</v></c></row><row r="{0}"><c r="{1}{0}"><v>1</v></c></row>'
    last_cell = '<row r="10100"><c r="A10100"><v>1</v></c></row>'
    cases = {
        "10 million cells, bare calamine": (BARE_READ, False, lambda: format_rows(10_000)),
        "10 million cells": (LOGCAST_READ, False, lambda: format_rows(10_000)),
        "Rejected: 10.1 million cells": (LOGCAST_READ, True, lambda: format_rows(10_100)),
        "Rejected: 15 million cells": (LOGCAST_READ, True, lambda: format_rows(15_000)),
        "Rejected: 10 million cells, then blanks": (
            LOGCAST_READ,
            True,
            lambda: chain(format_rows(9_999), [last_cell]),
        ),
        "Rejected: one cell in CRD39000": (LOGCAST_READ, True, lambda: [far_cell.format(39_000, "CRD")]),
        "Rejected: one cell in XFD1048576": (LOGCAST_READ, True, lambda: [far_cell.format(2**20, "XFD")]),
        "Rejected: unpacks to 401 MB": (LOGCAST_READ, True, lambda: [" " * 1_000_000] * 401),
    }
    print_row("Workbook", "Processor time, s", "Peak memory, MB", is_heading=True)
    for name, (script, is_invalid, list_rows) in cases.items():
        write_workbook(path, list_rows())
        timing = time_python(path.parent, "-c", script.format(path=str(path), is_invalid=is_invalid))
        print_row(name, f"{timing.cpu_seconds:.1f}", f"{timing.peak_megabytes:.0f}")


def main() -> None:
    # Workbooks come first, because a new process inherits the peak memory figure of this one.
    with tempfile.TemporaryDirectory() as directory:
        report_workbooks(Path(directory) / "book.xlsx")
    print()
    report_text_files([float(size) for size in sys.argv[1:]] or list(SIZES_MB))


if __name__ == "__main__":
    main()
