"""Resolving the `regressors` and `future` settings to series."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.frequency import parse_period
from ..base.limits import MAX_HORIZON
from ..base.series import Dataset, Series
from .settings import Settings


def is_regressor(series: Series, names: tuple[str, ...]) -> bool:
    return any(name.casefold() in (series.key.casefold(), series.measure.casefold()) for name in names)


def list_regressor_candidates(dataset: Dataset, target: Series) -> dict[str, Series]:
    """Return the file's other columns by name: the target's other measures, or else the other series."""
    measures = {
        series.measure: series for series in _group_by_key(dataset)[target.key] if series is not target
    }
    candidates = measures or {series.key: series for series in dataset.series if series is not target}
    return {name: series for name, series in candidates.items() if series.frequency == target.frequency}


def find_regressors(dataset: Dataset, target: Series, settings: Settings) -> dict[str, Series]:
    """Return the target's regressors by column name, with the edits of the `future` setting."""
    names = settings.regressors
    for name, _, _ in settings.future:
        if name.casefold() not in map(str.casefold, names):
            raise LogcastError(
                f"There is a future value for “{name[:100]}”, which is not among the regressors."
            )
    if not names:
        return {}
    if is_regressor(target, names):
        raise LogcastError(f"{target.name} is among the regressors, so it cannot be forecast.")
    candidates = list_regressor_candidates(dataset, target)
    columns = {name.casefold(): name for name in candidates}
    origin = min(target.dates[-1], parse_period(settings.asof)[1]) if settings.asof else target.dates[-1]
    regressors = {}
    for name in names:
        if (column := name if name in candidates else columns.get(name.casefold())) is None:
            available = ", ".join(list(candidates)[:10]) or "none"
            raise LogcastError(
                f"There is no regressor “{name[:100]}” for {target.name}. Other columns: {available}."
            )
        edits = [
            (code, value) for edited, code, value in settings.future if edited.casefold() == name.casefold()
        ]
        regressors[column] = _apply_edits(candidates[column], edits, origin) if edits else candidates[column]
    return regressors


def prepare_regressors(dataset: Dataset, target: Series, settings: Settings) -> dict[str, Series]:
    """Return the regressors for a panel. If they are invalid they are missing, so only `target` fails.

    After the target's end the last value is repeated, so that a backtest can forecast a full horizon from its
    last cutoffs. Those steps are never scored, and `validate_future_values` guards real forecasts.
    """
    try:
        regressors = find_regressors(dataset, target, settings)
    except LogcastError:
        return dict.fromkeys(settings.regressors, replace(target, values=target.values * np.nan))
    return {
        name: _extend(regressor, regressor.values[-1] if regressor.dates[-1] >= target.dates[-1] else np.nan)
        for name, regressor in regressors.items()
    }


def count_future_periods(history: Series, regressors: Mapping[str, Series]) -> int:
    """Return the number of periods after `history` that every regressor reaches."""
    counts = (int((regressor.dates > history.dates[-1]).sum()) for regressor in regressors.values())
    return min(MAX_HORIZON, *counts)


def validate_future_values(history: Series, regressors: Mapping[str, Series], horizon: int) -> None:
    for name, regressor in regressors.items():
        dates = history.get_future_dates(horizon)
        if (missing := np.flatnonzero(np.isnan(regressor.get_values_at(dates)))).size:
            period = history.frequency.format_label(dates[missing[0]])
            shorter = f", or reduce horizon to {missing[0]}" * bool(missing[0])
            raise LogcastError(
                f"Regressor “{name}” has no future value for {period}."
                f" Add its future values to the file{shorter}."
            )


def _apply_edits(regressor: Series, edits: list[tuple[str, float]], origin: np.datetime64) -> Series:
    extended = _extend(regressor, np.nan)
    for period_code, value in edits:
        first, last = parse_period(period_code)
        dates = extended.dates
        extended.values[(first <= dates) & (dates <= last) & (dates > origin)] = value
    return extended.slice_dates(None, None)


def _extend(series: Series, value: float) -> Series:
    dates = np.append(series.dates, series.get_future_dates(MAX_HORIZON))
    return replace(series, dates=dates, values=np.append(series.values, np.full(MAX_HORIZON, value)))


@memoize(4)
def _group_by_key(dataset: Dataset) -> dict[str, list[Series]]:
    groups: dict[str, list[Series]] = {}
    for series in dataset.series:
        groups.setdefault(series.key, []).append(series)
    return groups
