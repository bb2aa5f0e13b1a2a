"""Shocks and typed zeros as users see them: dated, in the data's units, and named in warnings."""

import numpy as np

from ...base.arrays import Bools
from ...base.forecast import Outlier
from ...base.series import Series
from ...base.transforms import Transform
from .shocks import LEVEL_SHIFT, Shock
from .zeros import find_runs

TYPED_ZERO = "zero for a missing value"


def list_outliers(
    series: Series, is_typed_zero: Bools, shocks: list[Shock], offset: int, transform: Transform
) -> tuple[Outlier, ...]:
    """Return all outliers, oldest first. The indices of `shocks` count from `offset` in `series`."""
    dates, values = series.dates, series.values
    outliers = []
    for shock in shocks:
        effect = shock.compute_effect(values[offset + shock.peak], transform)
        first_date, last_date = dates[offset + shock.start], dates[offset + shock.stop - 1]
        outliers.append(Outlier(shock.kind, first_date, last_date, effect))
    if is_typed_zero.any():
        positive = np.flatnonzero(values > 0)
        for start, stop in find_runs(is_typed_zero):
            expected = float(np.interp(start, positive, values[positive]))
            outliers.append(Outlier(TYPED_ZERO, dates[start], dates[stop - 1], -expected))
    return tuple(sorted(outliers, key=lambda outlier: outlier.first_date))


def describe_outliers(series: Series, outliers: tuple[Outlier, ...]) -> tuple[str, ...]:
    """Return one warning for each kind, which names every outlier of that kind."""
    periods: dict[str, list[str]] = {}
    for outlier in outliers:
        dates = dict.fromkeys((outlier.first_date, outlier.last_date))
        periods.setdefault(outlier.kind, []).append(" to ".join(map(series.frequency.format_label, dates)))
    warnings = []
    for kind, labels in periods.items():
        plural = "zeros for missing values" if kind == TYPED_ZERO else f"{kind}s"
        subject = f"a {kind}" if len(labels) == 1 else f"{len(labels)} {plural}"
        note = (
            "so the forecast continues from the new level" if kind == LEVEL_SHIFT else "left out of the fit"
        )
        warnings.append(f"{series.name} has {subject} ({', '.join(labels)}), {note}.")
    return tuple(warnings)
