import json
from dataclasses import asdict

import numpy as np
import pytest

from tests.io.reader.tables import get_observations, read_table


def load_expectations(directory):
    return [json.loads(line) for line in (directory / "expected.jsonl").read_text().splitlines()]


def summarize_series(series):
    dates = list(get_observations(series))
    return [dates[0], dates[-1], len(dates), pytest.approx(np.nansum(series.values), rel=1e-6)]


@pytest.mark.slow
def test_publisher_files_contain_expected_series(shared, subtests):
    for case in load_expectations(shared / "data"):
        with subtests.test(case["file"]):
            content = (shared / "data" / case["file"]).read_bytes()
            result = read_table(content, count="day" if case["args"] else None)
            expected = [case[part] for part in ("first", "last", "count", "total")]
            assert expected in map(summarize_series, result.series)
            assert not result.errors
            # The import form starts from the inferred options, so sending them back must change nothing.
            again = read_table(content, **asdict(result.options))
            assert [item.key for item in again.series] == [item.key for item in result.series]
            assert expected in map(summarize_series, again.series)


def test_blank_and_absent_periods_are_equivalent(shared):
    blank, absent = (
        read_table((shared / f"data/awkward/gaps_{kind}.csv").read_bytes()).series[0]
        for kind in ("blank", "absent")
    )
    assert np.isnan(blank.values).any()
    np.testing.assert_array_equal(blank.values, absent.values)
