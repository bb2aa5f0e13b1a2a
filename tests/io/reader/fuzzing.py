"""Fuzzes the reader with mutated tables: python -m tests.io.reader.fuzzing CPU_MINUTES [SEED]"""

import csv
import faulthandler
import io
import json
import random
import sys
import time
import traceback
import warnings
from itertools import count

import numpy as np
import pandas as pd

from core.base.errors import LogcastError
from core.io.reader import ReadOptions, TableSpec, preview, read
from tests.io.reader.tables import MONTH_NAMES, write_xls, write_xlsx
from tests.io.reader.test_layouts import NORTH_AND_SOUTH

HANG_TIMEOUT_SECONDS = 300  # wall time for one case, which allows for a busy machine
OFFSETS = ["YS", "QE", "MS", "ME", "SME", "28D", "14D", "W", "B", "D", "6h"]
DATE_FORMATS = [
    *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%b-%y", "%Y%m", "%Y%m%d", "%Y.%m", "%Y", "%b", "%j"),
    *(
        "%G-W%V",
        "%Y-%m-%dT23:00:00Z",
        "%m/%d/%Y %I:%M %p",
        "Sales %b %Y",
        "%Y,%m",
        "%Y,%b",
        "%Y,%m,%d",
        "%Y,%U",
    ),
]
NUMBER_FORMATS = ["{:.0f}", "{:.3f}", "{:,.0f}", "{:g}", "{:.1f}%", "({:.2f})", "${:,.2f}", "{:.1f}k"]
TOKENS = [
    *(
        "",
        "",
        " ",
        "0",
        "1",
        "13",
        "53",
        "-99",
        "-999",
        "2020",
        "2021",
        "1.020",
        "1,5",
        "1e308",
        "1e999",
        "9" * 20,
    ),
    *(
        "NA",
        "-",
        "Q3",
        "Jan",
        "M13",
        "Total",
        "date",
        "year",
        "month",
        "week",
        "day",
        "period",
        "series",
        "id",
        "freq",
    ),
    *(
        "2020-01",
        "2999-12-31",
        "1000-01-01",
        "01/02/03",
        "2020-W53",
        "FY21 Q1",
        "Start date: 20250301",
        "Sales 2022",
    ),
    *(
        "a,b",
        '"',
        "%",
        "é",
        "１２",
        "Nth day",
        "Note",
        "44000",
        "1600000000",
        "202053",
        "5 CR",
        "2020-01-01 23:00",
    ),
]
OPTIONS = [
    *([{}] * 10),
    *({"count": unit} for unit in ("day", "week", "month")),
    {"count": "month", "value_columns": ("2",), "aggregate": "sum"},
    {"count": "day", "key_columns": ("1",), "value_columns": ("3",), "aggregate": "mean"},
    {"per": "quarter", "aggregate": "sum", "irregular": "steps"},
    {"irregular": "gaps", "sentinels": "missing", "dates": "mdy", "decimal": "point"},
    *({"header_row": row} for row in (0, 1, 3)),
    {"dates": "ymd", "decimal": "comma"},
    *({"time_columns": columns} for columns in (("1",), ("2", "3"), ("1", "2", "3"), ("1", "1"))),
    {"key_columns": ("1",), "value_columns": ("2",)},
    {"key_columns": ()},
]


def generate_rows(rng):
    if rng.random() < 0.25:
        return list(csv.reader(rng.choice(list(NORTH_AND_SOUTH.values())).split(" // ")))
    dates = pd.date_range(
        f"{rng.randint(1950, 2030)}-{rng.randint(1, 12)}",
        periods=rng.randint(1, 60),
        freq=rng.choice(OFFSETS),
    )
    dates = dates if rng.random() < 0.8 else pd.DatetimeIndex(sorted(rng.choices(dates, k=len(dates))))
    cells = [text.split(",") for text in dates.strftime(rng.choice(DATE_FORMATS))]
    time_names = (
        ["date"]
        if len(cells[0]) == 1
        else ["year", rng.choice(["month", "week", "period"]), "day"][: len(cells[0])]
    )
    keys = MONTH_NAMES if rng.random() < 0.15 else ["North", "South", "01001", "Total"][: rng.randint(1, 4)]
    number_format, scale = rng.choice(NUMBER_FORMATS), 10 ** rng.uniform(-2, 13)

    def format_value():
        return number_format.format(scale * rng.lognormvariate(0, 0.3))

    if rng.random() < 0.4:
        return [
            ["region", *time_names, "value"],
            *([key, *date, format_value()] for key in keys for date in cells),
        ]
    return [[*time_names, *keys], *([*date, *(format_value() for _ in keys)] for date in cells)]


def mutate_rows(rows, rng):
    width = max(map(len, rows)) or 1
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    row, column, token = rng.randrange(len(rows)), rng.randrange(width), rng.choice(TOKENS)
    match rng.randrange(10):
        case 0 | 1:
            return [list(line) for line in zip(*rows, strict=True)]
        case 2:
            return [*rows[:row], rng.choices(TOKENS, k=rng.randint(0, width)), *rows[row:]]
        case 3:
            return [[*line[:column], token, *line[column:]] for line in rows]
        case 4:
            return [*rows, *rng.choice([[], [[]], [[token]]]), *rng.choice([rows, generate_rows(rng)])][:2000]
        case 5:
            return rows[row:] if rng.random() < 0.5 else rows[: row + 1]
        case 6:
            return [[*line, *rng.choice([[""], [token]]), *line] for line in rows]
    for line in rng.choices(rows, k=rng.choice([1, 1, len(rows)])):
        line[column] = token
    return rows


def generate_case(seed):
    rng = random.Random(seed)
    rows = generate_rows(rng)
    for _ in range(rng.randint(0, 4)):
        rows = mutate_rows(rows, rng)
    if rng.random() < 0.02:
        rows = [[float(cell) if cell.isdecimal() else cell for cell in row[:200]] for row in rows]
        content = rng.choice([write_xlsx, write_xls])(**{"2021": rows, "2022": rng.choice([rows, []])})
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=rng.choice(",,,;\t| ")).writerows(rows)
        content = text.getvalue().encode(rng.choice(["utf-8", "utf-8", "utf-16"]))
    content = bytearray(content)
    for _ in range(rng.choice([0, 0, 0, 1, 5])):
        start = rng.randint(0, len(content))
        content[start : start + rng.choice([0, 1, 1, 50])] = rng.randbytes(rng.choice([0, 1, 1, 4]))
    return bytes(content), ReadOptions(**rng.choice(OPTIONS))


def check_case(seed):
    """Return whether the case is read. A result must be well formed, and its specs must reproduce it."""
    content, options = generate_case(seed)
    try:
        assert preview(content).rows
        result = read(content, options)
    except LogcastError as error:
        assert str(error).endswith(".")
        return False
    specs = [TableSpec.from_dict(json.loads(json.dumps(spec.to_dict()))) for spec in result.specs]
    assert tuple(specs) == result.specs
    for series, replayed in zip(result.series, read(content, options, specs).series, strict=True):
        assert len(series.dates) == len(series.values)
        assert np.isfinite(series.values[[0, -1]]).all()
        assert (np.diff([*series.dates, *series.get_future_dates(2)]).astype(int) > 0).all()
        np.testing.assert_array_equal(series.values, replayed.values)
    return True


def main():
    warnings.simplefilter("error")
    max_cpu_seconds, first_seed = 60 * float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    read_count, slowest, failures = 0, (0.0, 0), {}
    for seed in count(first_seed):
        faulthandler.dump_traceback_later(HANG_TIMEOUT_SECONDS, exit=True)
        start = time.process_time()
        try:
            read_count += check_case(seed)
        except Exception as error:
            frames = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "reader" in frame.filename
            ]
            location = f"{frames[-1].filename}:{frames[-1].lineno}"
            if failures.setdefault(location, seed) == seed:
                print(f"seed {seed}: {location}: {error!r}", flush=True)
        slowest = max(slowest, (time.process_time() - start, seed))
        if time.process_time() > max_cpu_seconds:
            break
    print(f"{seed - first_seed + 1:,} cases, {read_count:,} read, {len(failures)} distinct failures")
    print(f"slowest: {slowest[0]:.2f} s of processor time, seed {slowest[1]}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
