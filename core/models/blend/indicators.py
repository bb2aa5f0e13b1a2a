"""The macroeconomic inputs of the pooled regression, derived from the monthly indicators."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Dates, Floats, Ints
from ...base.frequency import Frequency
from ...base.series import Series
from ...evaluation.expanding import compute_moving_mean

COLUMNS = ("cpi", "real_personal_income", "labor_force", "months_supply", "building_permits")
TREND, INCOME, SUPPLY = 0, 1, slice(2, 4)  # the columns of `MacroInputs.get_values`
REAL_GROWTH = 0.01  # a year
WINDOW_MONTHS = 120


@dataclass(frozen=True, eq=False)
class MacroInputs:
    """Each row uses the indicators up to its month. NaN where an indicator is absent or has not started."""

    frequency: Frequency
    first_month: int  # months since January 1970
    values: Floats  # (month_count, 4)
    last_dates: Mapping[str, np.datetime64]

    @classmethod
    def from_indicators(cls, indicators: Mapping[str, Series], frequency: Frequency) -> MacroInputs:
        used = {
            name: indicators[name] for name in COLUMNS if name in indicators and indicators[name].dates.size
        }
        if not used:
            return cls(frequency, 0, np.full((1, 4), np.nan), {})
        ends = Frequency.MONTHLY.to_ordinals(np.concatenate([item.dates[[0, -1]] for item in used.values()]))
        # The first row is NaN. The last rows let every window fill with the values that are carried forward.
        months = np.arange(ends.min() - 1, ends.max() + WINDOW_MONTHS + 13)
        cpi, income, workers, supply, permits = (_get_logs(used.get(name), months) for name in COLUMNS)
        permit_rate = permits - workers
        values = np.column_stack(
            [
                12 * compute_moving_mean(np.diff(cpi, prepend=np.nan), WINDOW_MONTHS) + REAL_GROWTH,
                compute_moving_mean(income + cpi - workers, 12),
                compute_moving_mean(supply, 3) - compute_moving_mean(supply, WINDOW_MONTHS),
                compute_moving_mean(permit_rate, 3) - compute_moving_mean(permit_rate, WINDOW_MONTHS),
            ]
        )
        return cls(frequency, int(months[0]), values, {name: item.dates[-1] for name, item in used.items()})

    def get_values(self, dates: Dates) -> Floats:
        """Return the inputs in the last month of each period, shape (date_count, 4).

        The columns are the yearly trend, log income per worker, and the log gaps of months' supply and
        of permits per worker from their ten-year means.
        """
        return self.values.take(self._get_last_months(dates) - self.first_month, axis=0, mode="clip")

    def get_warnings(self, origin: np.datetime64) -> tuple[str, ...]:
        """Name the indicators that end before the last month of the period `origin`."""
        month = Frequency.MONTHLY.to_dates(self._get_last_months(np.array([origin])))[0]
        ends = [
            f"{name} ({Frequency.MONTHLY.format_label(date)})"
            for name, date in self.last_dates.items()
            if date < month
        ]
        message = f"Indicators that end before {Frequency.MONTHLY.format_label(month)} are carried forward"
        return (f"{message} from their last values: {', '.join(ends)}.",) if ends else ()

    def _get_last_months(self, dates: Dates) -> Ints:
        return Frequency.MONTHLY.to_ordinals(dates) + max(self.frequency.months - 1, 0)


def _get_logs(series: Series | None, months: Ints) -> Floats:
    """Return the log of the last positive value up to each month."""
    if series is None:
        return np.full(len(months), np.nan)
    is_valid = series.values > 0
    indices = np.searchsorted(Frequency.MONTHLY.to_ordinals(series.dates[is_valid]), months, "right")
    return np.append(np.nan, np.log(series.values[is_valid]))[indices]
