from contextlib import suppress

import numpy as np
import pytest

from core.base.errors import LogcastError
from core.io.reader import read
from tests.io.reader.fuzzing import check_case


@pytest.mark.parametrize("exponent", [-300, -9, *range(-1, 20), 300])
def test_numeric_table_of_any_magnitude_raises_only_logcast_error(exponent):
    rng = np.random.default_rng(exponent + 300)
    months = np.arange("2020-01", "2021-01", dtype="M8[M]").astype(str)
    for multiplier in (1, 2.5):
        values = multiplier * 10.0**exponent * rng.lognormal(0.3, 0.7, (12, 12))
        rows = [",".join(f"{value:.8g}" for value in row) for row in values]
        with suppress(LogcastError):
            read("\n".join(rows).encode())
        lines = [",".join(["region", *months]), *(f"r{index},{row}" for index, row in enumerate(rows))]
        series = read("\n".join(lines).encode()).series
        np.testing.assert_allclose([item.values for item in series], values, rtol=1e-7)


@pytest.mark.slow
def test_mutated_table_gives_valid_result_or_logcast_error():
    assert sum(map(check_case, range(300))) > 60
