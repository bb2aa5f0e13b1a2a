"""Real prices and a home's dollar value. Each multiplies the series by a known factor at every date."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Dates, Floats, interpolate_missing
from ..base.errors import LogcastError
from ..base.frequency import parse_period
from ..base.series import Dataset, Series
from ..datasets import catalog
from .analysis import Analysis

INFLATION_WINDOW_YEARS = 10


@dataclass(frozen=True, eq=False)
class PriceBasis:
    origin: np.datetime64
    scale: float = 1.0  # dollars per index point
    cpi: Series | None = None  # in the series' frequency, 1 at the origin; None for nominal prices
    inflation: float = 0.0  # percent a year after the origin
    notes: tuple[str, ...] = ()

    def convert_observations(self, series: Series) -> Series:
        """Deflate by the actual CPI. Periods before its first value are dropped."""
        if self.cpi is None:
            return series if self.scale == 1 else replace(series, values=self.scale * series.values)
        converted = replace(series, values=self.scale * series.values / self.cpi.get_values_at(series.dates))
        return converted.slice_indices(int(series.dates.searchsorted(self.cpi.dates[0])), len(series.dates))

    def compute_factors(self, dates: Dates) -> Floats:
        """Return the multiplier of a forecast at each of `dates`."""
        if self.cpi is None:
            return np.full(len(dates), self.scale)
        frequency = self.cpi.frequency
        steps = frequency.to_ordinals(dates) - frequency.to_ordinals(self.origin)
        return self.scale / (1 + self.inflation / 100) ** (steps / frequency.periods_per_year)


def can_deflate(dataset: Dataset) -> bool:
    """Whether pages offer real prices."""
    return dataset.is_us and not dataset.default_holidays  # daily counts have no prices


def describe_units(analysis: Analysis) -> str:
    """Return the label of the levels on view."""
    settings, history = analysis.settings, analysis.training_series
    format_label, units = history.frequency.format_label, analysis.dataset.units
    origin = format_label(history.dates[-1])
    if settings.purchase_price:
        purchase = format_label(_find_purchase(analysis).dates[-1])
        units = f"Value of a home bought for ${settings.purchase_price:,.0f} in {purchase}, nominal prices"
    elif analysis.is_portfolio:
        units = f"Index, {origin} = 100" + ", nominal prices" * units.endswith("nominal prices")
    elif settings.prices == "real":
        units = re.sub(r",? [^,]+= ?100", "", units)  # deflated, the base period is no longer 100
    if settings.prices == "real":
        return f"{units.removesuffix(', nominal prices')}, real ({origin} prices)".removeprefix(", ")
    return units


def build_price_basis(analysis: Analysis) -> PriceBasis:
    settings, basis = analysis.settings, PriceBasis(analysis.training_series.dates[-1])
    if settings.prices == "real":
        basis = _build_real_basis(analysis)
    elif settings.inflation is not None:
        basis = replace(basis, notes=("inflation has no effect unless prices is real.",))
    if settings.purchase_price:
        note = "The home's value follows the area's average price. It is not an appraisal."
        scale = settings.purchase_price / float(_find_purchase(analysis).values[-1])
        return replace(basis, scale=scale, notes=(*basis.notes, note))
    if settings.purchase_date:
        return replace(basis, notes=(*basis.notes, "purchase_date has no effect without purchase_price."))
    return basis


def _find_purchase(analysis: Analysis) -> Series:
    """Return the observations in the period of purchase, by default the origin; the last sets the price."""
    series, code = analysis.series.slice_dates(None, analysis.last_date), analysis.settings.purchase_date
    purchase = series.slice_dates(analysis.get_first_date(code), parse_period(code)[1]) if code else series
    if not len(purchase.dates) and not series.frequency.months and code:  # a day between two observations
        first, last = parse_period(code)
        purchase = series.slice_dates(
            first - np.timedelta64(round(series.frequency.days_per_period) + 3, "D"), last
        )
    if not len(purchase.dates) or purchase.values[-1] <= 0:
        span = " to ".join(map(series.frequency.format_label, series.dates[[0, -1]]))
        raise LogcastError(
            f"{series.name} has no positive value at the purchase date{f' {code}' * bool(code)}."
            f" Choose a period from {span}."
        )
    return purchase


def _build_real_basis(analysis: Analysis) -> PriceBasis:
    series, origin, settings = analysis.series, analysis.training_series.dates[-1], analysis.settings
    if series.is_percentage:
        raise LogcastError(f"{series.name} is a percentage, so it has no real prices. Set prices to nominal.")
    monthly = catalog.open_indicators(settings.indicators_vintage).find_series(None, "cpi")
    format_month, values = monthly.frequency.format_label, interpolate_missing(monthly.values)
    if origin < monthly.dates[0] + np.timedelta64(366, "D"):
        raise LogcastError(
            f"The CPI starts in {format_month(monthly.dates[0])}, too late for real prices here."
        )
    # Indices of the months in each period; the last month's value is carried forward.
    months = (series.dates.astype("M8[M]") - monthly.dates[0].astype("M8[M]")).astype(np.int64)[:, None]
    months = months + np.arange(series.frequency.months or 1)
    is_covered, origin_months = months[:, 0] >= 0, months[series.dates == origin][0]
    levels = values[months[is_covered].clip(max=len(values) - 1)].mean(axis=1)
    cpi = replace(
        series, dates=series.dates[is_covered], values=levels / levels[series.dates[is_covered] == origin]
    )

    inflation, source = settings.inflation, ""
    if inflation is None:
        window = values[: origin_months[-1] + 1][-12 * INFLATION_WINDOW_YEARS - 1 :]
        inflation = 100 * float((window[-1] / window[0]) ** (12 / (len(window) - 1)) - 1)
        source = f", the rate of the last {round(len(window) / 12)} years"
    notes = [
        f"Real prices of {series.frequency.format_label(origin)}: history is deflated by the US CPI, and the"
        f" forecast by {inflation:.1f}% inflation a year{source}."
    ]
    if origin_months[-1] >= len(values):
        notes.append(f"The CPI ends in {format_month(monthly.dates[-1])}; later periods use its last value.")
    if not is_covered.all():
        notes.append(f"The CPI starts in {format_month(monthly.dates[0])}; earlier periods are not shown.")
    if not analysis.dataset.is_us:
        notes.append("The US CPI is the right deflator only if the values are in US dollars.")
    return PriceBasis(origin, 1.0, cpi, inflation, tuple(notes))
