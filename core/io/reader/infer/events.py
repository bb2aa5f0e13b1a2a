"""Tables in which each row is one event, such as ledgers and meter readings."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ....base.arrays import Bools, Floats
from ....base.errors import LogcastError
from ....base.limits import MIN_OBSERVATIONS
from .. import column_patterns as patterns
from ..formats import NUMBER
from ..options import Alternative, AmbiguousInputError, format_names, quote_text
from ..spec import compress_ranges
from .grouping import Grouping

if TYPE_CHECKING:
    from .long import LongTable


def check_not_events(long: LongTable, grouping: Grouping, values: Floats) -> None:
    """Raise AmbiguousInputError unless the rows form series. `values` has shape (column_count, row_count)."""
    row_count, group_count = len(long.rows), len(grouping.first_rows)
    # A street or a customer separates events too, but into fragments that share few dates.
    if grouping.keys and not (long.table.options.key_columns or any(key.is_id for key in grouping.keys)):
        names = format_names([key.name for key in grouping.keys])
        if row_count < group_count * min(MIN_OBSERVATIONS, long.periods.distinct_count / 5):
            raise build_event_ambiguity(long, f"The dates under each {names} are scattered")
    if duplicate_count := grouping.duplicate_count:
        order = np.argsort(codes := (grouping.groups << 26) + grouping.period_codes, kind="stable")
        is_conflict = (np.diff(codes[order]) == 0) & np.nan_to_num(np.diff(values[:, order])).any(axis=0)
        # A table pasted twice repeats its values; two tables that disagree are reported by date.
        is_events = is_conflict.sum() > 2 and 2 * duplicate_count != row_count
        is_events |= duplicate_count > 0.6 * row_count
        is_events &= duplicate_count > max(row_count // 5 if group_count > 1 else 0, 2)
        if is_events or (is_conflict.any() and any(map(patterns.EVENT.matches, long.titles))):
            cause = "Several rows share a date and no column separates them"
            raise build_event_ambiguity(long, cause, _are_readings(long, grouping))
    alternatives = build_event_ambiguity(long, "").alternatives[:2]
    long.table.check_regularity(long.periods, grouping.groups, alternatives)


def build_event_ambiguity(long: LongTable, cause: str, has_readings: bool = False) -> AmbiguousInputError:
    """Offer totals of the column that an analyst would sum, if one stands out, and counts."""
    names = [long.names[column] for column in np.flatnonzero(long.is_numeric)[:100]]
    names = [name for name in names if not (patterns.CODE.matches(name) or patterns.ROW_NUMBER.matches(name))]
    alternatives: list[Alternative] = []
    for name in [name for name in names if patterns.AMOUNT.matches(name) or len(names) == 1][-1:]:
        for how, unit in [("sum", "month"), ("sum", "day"), ("mean", "day")]:
            noun = "Total" if how == "sum" else "Average"
            options = {"count": unit, "value_columns": (name,), "aggregate": how}
            alternatives.append((options, f"{noun} of {quote_text(name)} in each {unit}"))
    alternatives += [({"count": unit}, f"Count the rows in each {unit}") for unit in ("day", "week", "month")]
    readings = "The rows are regular readings within each day, and the shortest period is a day."
    message = readings if has_readings else f"{cause}, so each row may be one event."
    return AmbiguousInputError(message, "count", alternatives)


def infer_event_fields(
    long: LongTable, grouping: Grouping, columns: list[int], values: Floats
) -> dict[str, Any]:
    """Return the fields of TableSpec for rows that are counted or, given value `columns`, aggregated."""
    grid, options, rows, months = long.table.grid, long.table.options, long.rows, long.periods.months
    if not columns and options.aggregate and not options.per:
        raise LogcastError("To sum or average the rows instead of counting them, choose the value columns.")
    if not columns:
        return {}
    if (is_empty := np.isnan(values).all(axis=1)).any():
        name = quote_text(long.names[columns[is_empty.argmax()]])
        raise LogcastError(f"The column {name} has no numbers to sum or average.")
    # A single blank date may mean the one above or a subtotal; either guess could corrupt the sums.
    is_total = grid.match_shapes(patterns.TOTAL.matches).any(axis=1)
    is_undated = ~grid.kinds[:, long.axis.spec.columns].any(axis=1) & ~is_total
    is_undated[rows] = is_undated[: rows[0]] = is_undated[rows[-1] :] = False
    if (is_undated := is_undated & (grid.kinds[:, columns] == NUMBER).any(axis=1)).any():
        row = long.table.top + is_undated.argmax() + 1
        raise LogcastError(f"Row {row} has a value but no date. Fill in the date, or mark it as a total.")
    rows = rows[~_find_totals(values[0], is_total[rows], months > np.median(months))]
    return {"rows": compress_ranges(rows), "has_readings": _are_readings(long, grouping)}


def _find_totals(values: Floats, is_marked: Bools, is_longer: Bools) -> Bools:
    """Return the rows for a longer period than the rest, and those marked `Total` if they mostly add up."""
    if not (is_marked := is_marked & ~is_longer).any():
        return is_longer
    running = np.nancumsum(np.where(is_marked | is_longer, 0, values))
    at_marks = running[is_marked]
    sums = [np.diff(at_marks, prepend=0), np.diff(at_marks, append=running[-1]), at_marks, running[-1]]
    adds_up = np.any([np.isclose(values[is_marked], total, rtol=1e-3) for total in sums], axis=0)
    return is_longer | is_marked if adds_up.mean() >= 0.5 and not is_marked.all() else is_longer


def _are_readings(long: LongTable, grouping: Grouping) -> bool:
    """Whether the rows have times of day, and nearly every day has the same number of them."""
    counts = np.unique((grouping.groups << 26) + grouping.period_codes, return_counts=True)[1]
    day_count = long.periods.distinct_count
    is_regular = np.bincount(counts).max() >= 0.75 * len(counts)
    is_regular &= day_count >= 0.9 * np.ptp(long.periods.days)
    return bool(is_regular and len(long.body[:, long.axis.spec.column].deduplicate()[0]) >= 2 * day_count)
