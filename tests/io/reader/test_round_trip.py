import csv
import io
from dataclasses import dataclass

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base.frequency import Frequency
from core.io.reader import AmbiguousInputError
from tests.io.reader.tables import get_observations, read_table, write_xls, write_xlsx

DAY_FORMATS = ["{:%Y-%m-%d}", "{:%d/%m/%Y}", "{:%m/%d/%Y}", "{:%d.%m.%Y}", "{:%d %b %Y}", "{:%B %d, %Y}"]
CALENDARS = {
    Frequency.YEARLY: ("YS", ["{:%Y}", "FY{:%Y}"]),
    Frequency.QUARTERLY: ("QS", ["{0:%Y}Q{0.quarter}", "Q{0.quarter} {0:%Y}", "{:%b %Y}"]),
    Frequency.MONTHLY: ("MS", ["{:%Y-%m}", "{:%YM%m}", "{:%b-%Y}", "{:%Y%m}"]),
    Frequency.FORTNIGHTLY: ("2W-FRI", []),
    Frequency.FOUR_WEEKLY: ("4W-SAT", []),
    Frequency.WEEKLY: ("W-THU", ["{:%Y%m%d}"]),
    Frequency.BUSINESS_DAILY: ("B", ["{:%Y%m%d}"]),
    Frequency.DAILY: ("D", ["{:%Y-%m-%d 17:30:00}"]),
}
NUMBER_FORMATS = [
    "{:.2f}".format,
    "{:,.2f}".format,
    "{:.2f}%".format,
    "{:.2f} p".format,
    lambda number: f"{number:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda number: f"{number:,.2f} €".translate(str.maketrans(",.", " ,")),
]
KEYS = ["Ohio", "São Paulo", "Boston, MA", "A&B <c>", 'The "Loop"', "x1"]


@dataclass
class Panel:
    frequency: Frequency
    dates: list[pd.Timestamp]
    values: dict[str, list[float | None]]

    def get_observations(self):
        return {
            key: {
                f"{day:%Y-%m-%d}": value
                for day, value in zip(self.dates, line, strict=True)
                if value is not None
            }
            for key, line in self.values.items()
        }


@st.composite
def generate_panel(draw):
    frequency = draw(st.sampled_from(list(CALENDARS)))
    start = draw(st.dates(pd.Timestamp("1950").date(), pd.Timestamp("2020").date()))
    dates = list(pd.date_range(start, periods=draw(st.integers(16, 30)), freq=CALENDARS[frequency][0]))
    cents = st.lists(st.integers(-9000, 9_000_000), min_size=len(dates), max_size=len(dates))
    values = {}
    for key in draw(st.lists(st.sampled_from(KEYS), min_size=1, max_size=3, unique=True)):
        gaps = draw(st.sets(st.integers(10, len(dates) - 2), max_size=2))
        values[key] = [None if index in gaps else value / 100 for index, value in enumerate(draw(cents))]
    return Panel(frequency, dates, values)


@st.composite
def encode_panel(draw, panel):
    """The panel in some layout, date_format and format, and the order of its dates."""
    date_format = draw(st.sampled_from(CALENDARS[panel.frequency][1] + DAY_FORMATS))
    number, missing = draw(st.sampled_from(NUMBER_FORMATS)), draw(st.sampled_from(["", "NA", "..", "-"]))
    step = draw(st.sampled_from([1, -1]))
    dates = [date_format.format(day) for day in panel.dates][::step]
    lines = {
        key: [missing if value is None else number(value) for value in line][::step]
        for key, line in panel.values.items()
    }
    long = [(key, *pair) for key, line in lines.items() for pair in zip(dates, line, strict=True)]
    layouts = [
        [("series", "date", "value"), *long],
        [("", "Region", "Period", "Sales"), *((str(index), *row) for index, row in enumerate(long))],
        [("Date", *lines), *zip(dates, *lines.values(), strict=True)],
        [("Region", *dates), *((key, *line) for key, line in lines.items())],
        [("Region", *(f"Sales {day}" for day in dates)), *((key, *line) for key, line in lines.items())],
        [row for key, line in lines.items() for row in [("Date", key), *zip(dates, line, strict=True), ()]],
    ]
    titles = draw(st.sampled_from([[], [["Sales by region"], ["Updated 3 May 2024"], []]]))
    footer = draw(st.sampled_from([[], [[], ["Source: our survey, 2024"]]]))
    rows = titles + draw(st.sampled_from(layouts)) + footer
    order = "mdy" if date_format.startswith("{:%m") else "dmy"
    separator = draw(st.sampled_from([*",;\t|" * 3, None]))
    if separator is None:
        return draw(st.sampled_from([write_xlsx, write_xls]))(Data=rows), order
    text = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))), order


@pytest.mark.slow
@settings(max_examples=200)
@given(generate_panel(), st.data())
def test_panel_round_trips_in_any_layout_and_format(panel, data):
    content, order = data.draw(encode_panel(panel))
    try:
        series = read_table(content).series
    except AmbiguousInputError:
        series = read_table(content, dates=order).series
    assert {item.key: get_observations(item) for item in series} == panel.get_observations()
    assert {item.frequency for item in series} == {panel.frequency}


@given(generate_panel(), st.integers(8, 16))
def test_truncated_long_file_keeps_keys_and_frequency(panel, length):
    last = f"{panel.dates[length - 1]:%Y-%m-%d}"
    rows = [
        (key, *pair)
        for key, line in panel.get_observations().items()
        for pair in line.items()
        if pair[0] <= last
    ]
    series = read_table(pd.DataFrame(rows, columns=["series", "date", "value"]).to_csv(index=False)).series
    assert [(item.key, item.frequency) for item in series] == [(key, panel.frequency) for key in panel.values]
