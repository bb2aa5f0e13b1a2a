"""One series under one set of settings: the argument of every service function."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.frequency import Frequency, parse_period
from ..base.panel import Panel
from ..base.series import Dataset, Series
from ..datasets import catalog
from ..models.preprocessing import mark_periods
from ..models.registry import MODELS
from .portfolio import PORTFOLIO_KEY, Holdings, build_holdings
from .regressors import count_future_periods, find_regressors, is_regressor, prepare_regressors
from .settings import DEFAULT_HORIZON, Settings


@dataclass(frozen=True)
class Analysis:
    """A series of a data set with its settings. It is hashable, so it can key caches and jobs."""

    dataset: Dataset
    series: Series  # whole, whatever `start` and `asof` are
    settings: Settings

    @classmethod
    def from_settings(cls, dataset: Dataset, settings: Settings) -> Analysis:
        default = cls(dataset, dataset.find_series(None, settings.measure), settings)
        return default.with_series(default.find_series(settings.series)) if settings.series else default

    def find_series(self, name: str) -> Series:
        """Return a series of this measure by key, title or code; with `weights`, also the portfolio."""
        if self.settings.weights and name.strip().casefold() == PORTFOLIO_KEY.casefold():
            return self.holdings.series
        return self.dataset.find_series(name, self.series.measure)

    def with_series(self, series: Series) -> Analysis:
        return replace(self, series=series)

    def with_settings(self, **changes: Any) -> Analysis:
        return replace(self, settings=replace(self.settings, **changes))

    def with_origin(self, origin: np.datetime64) -> Analysis:
        return self.with_settings(asof=self.series.frequency.format_code(origin))

    def without_adjustments(self) -> Analysis:
        """Return the analysis of the unconditional forecast in nominal prices, as the model makes it."""
        cleared = dict.fromkeys(("scenario", "inflation", "purchase_price", "purchase_date"))
        return self.with_settings(prices="nominal", **cleared)

    @property
    def holdings(self) -> Holdings:
        return build_holdings(self.dataset, self.series.measure, self.settings.weights, self.last_date)

    @property
    def portfolio(self) -> Series | None:
        """None without valid `weights`; `holdings` raises the error."""
        with suppress(LogcastError):
            return self.holdings.series if self.settings.weights else None
        return None

    @property
    def is_portfolio(self) -> bool:
        return self.series.key == PORTFOLIO_KEY and self.series not in self.dataset.series

    @cached_property
    def national(self) -> Dataset | None:
        """The data set with the national index. The built-in one stands in for one that is not downloaded."""
        if not (key := self.dataset.national_data):
            return None
        vintage = self.settings.national_vintage
        return catalog.open_dataset(key if catalog.list_releases(key) else "fhfa-us-po", vintage)

    @property
    def method(self) -> str:
        return self.settings.effective_method

    @property
    def period(self) -> int:
        return self.settings.period or self.series.frequency.period

    @cached_property
    def horizon(self) -> int:
        if self.settings.horizon or not self.settings.regressors:
            return self.settings.horizon or DEFAULT_HORIZON
        if self.is_portfolio:
            return min(self.with_series(part).horizon for part in self.holdings.parts)
        return count_future_periods(self.training_series, self.regressors) or DEFAULT_HORIZON

    def get_first_date(self, period_code: str | None) -> np.datetime64 | None:
        return self.series.frequency.floor_date(parse_period(period_code)[0]) if period_code else None

    @property
    def last_date(self) -> np.datetime64 | None:
        """The last day of `asof`."""
        return parse_period(self.settings.asof)[1] if self.settings.asof else None

    @cached_property
    def training_series(self) -> Series:
        """The periods from `start` to `asof`."""
        series = self.series.slice_dates(self.get_first_date(self.settings.start), self.last_date)
        if not len(series.dates):
            span = " to ".join(map(self.series.frequency.format_label, self.series.dates[[0, -1]]))
            requested = f"{self.settings.start or 'its start'} to {self.settings.asof or 'its end'}"
            raise LogcastError(f"{series.name} runs from {span}, so it has no observation from {requested}.")
        return series

    @property
    def holdout_series(self) -> Series:
        """The actual values after the training series, up to the horizon."""
        start = int(np.searchsorted(self.series.dates, self.training_series.dates[-1], "right"))
        return self.series.slice_indices(start, start + self.horizon)

    @cached_property
    def regressors(self) -> dict[str, Series]:
        """The regressors of this series, with the edits of the `future` setting."""
        return find_regressors(self.dataset, self.series, self.settings)

    @cached_property
    def indicators(self) -> Dataset | None:
        source = self.settings.indicators or self.dataset.default_indicators
        if isinstance(source, Path):
            return catalog.read_indicators(source)
        return None if source == "none" else catalog.open_indicators(self.settings.indicators_vintage)

    @property
    def panel_series(self) -> tuple[Series, ...]:
        """The series of the same measure and frequency, except regressors and the portfolio."""
        return _select_panel_series(
            self.dataset, self.series.measure, self.series.frequency, self.settings.regressors
        )

    @cached_property
    def panel(self) -> Panel:
        """`panel_series` from `start`, with excluded periods missing. One panel serves every `asof`."""
        regressors, future, exclude = self.settings.regressors, self.settings.future, self.settings.exclude
        asof = self.settings.asof if future else None  # edits apply after it
        settings = Settings(regressors=regressors, future=future, exclude=exclude, asof=asof)
        first_date = self.get_first_date(self.settings.start)
        return _build_panel(self.dataset, self.panel_series, first_date, settings, self.indicators)

    def find_compared_series(self) -> tuple[list[Series], list[str]]:
        """Return the series that `compare` names, and an error for each name that cannot be used."""
        compared, errors = [], []
        for name in self.settings.compare:
            try:
                series = self.find_series(name)
                if series.frequency != self.series.frequency:
                    raise LogcastError(
                        f"{series.name} is {series.frequency.adjective}, so it is not compared."
                    )
                compared.append(series)
            except LogcastError as error:
                errors.append(str(error))
        return list(dict.fromkeys(compared)), errors

    def get_warnings(self) -> list[str]:
        """Return a warning for each setting that could not be followed."""
        settings, series, model, warnings = self.settings, self.series, MODELS[self.method], []
        if settings.asof and parse_period(settings.asof)[0] >= series.get_future_dates(1)[0]:
            last = series.frequency.format_label(series.dates[-1])
            warnings.append(
                f"asof is {settings.asof}, but {series.name} ends in {last}, so that is the last period used."
            )
        if not model.uses_arima and (
            settings.order or settings.constant is not None or settings.search != "stepwise"
        ):
            warnings.append(f"{model.label} ignores order, constant and search, which are settings of ARIMA.")
        return warnings

    def pin_settings(self) -> Settings:
        """Return settings that name the method and the release of every input, for a permanent link."""
        settings = self.settings
        pinned = replace(settings, method=self.method, vintage=self.dataset.release or None)
        if self.indicators or settings.prices == "real":
            release = catalog.open_indicators(settings.indicators_vintage).release
            pinned = replace(pinned, indicators_vintage=release)
        if settings.scenario and self.national:
            pinned = replace(pinned, national_vintage=self.national.release)
        return pinned


@memoize(8)
def _select_panel_series(
    dataset: Dataset, measure: str, frequency: Frequency, regressor_names: tuple[str, ...]
) -> tuple[Series, ...]:
    return tuple(
        series
        for series in dataset.select_measure(measure)
        if series.frequency == frequency and not is_regressor(series, regressor_names)
    )


@memoize(8)
def _build_panel(
    dataset: Dataset,
    panel_series: tuple[Series, ...],
    first_date: np.datetime64 | None,
    settings: Settings,
    indicators: Dataset | None,
) -> Panel:
    def prepare_series(series: Series) -> Series:
        series = series.slice_dates(first_date, None)
        return replace(series, values=np.where(mark_periods(series, settings.exclude), np.nan, series.values))

    return Panel(
        tuple(map(prepare_series, panel_series)),
        {
            series.key: prepare_regressors(dataset, series, settings)
            for series in panel_series
            if settings.regressors
        },
        {series.measure: series for series in indicators.series} if indicators else {},
    )
