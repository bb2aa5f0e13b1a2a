"""FRED, the St. Louis Fed's database: any one series by its id, and the housing indicators."""

import re
from dataclasses import replace

import numpy as np

from ...base.frequency import Frequency
from ...base.series import Dataset, Series
from ...io.reader import read
from ..built_in import load_columns
from .base import PUBLISHER_OPTIONS, DataSource
from .session import DownloadSession

FILE_PREFIX = "fred-"
FRED_TERMS = (
    "FRED's terms of use (fred.stlouisfed.org/legal) restrict scripted access, and storing or passing on its "
    "content, whoever owns the series. Logcast downloads from FRED only on request, and stores the result on "
    "this server: check that the terms allow your use."
)
INDICATOR_IDS = {
    "cpi": "CPIAUCSL",
    "real_personal_income": "RPI",
    "labor_force": "CLF16OV",
    "unemployment_rate": "UNRATE",
    "treasury_10y": "GS10",
    "building_permits": "PERMIT",
    "months_supply": "MSACSR",
}
_HOST = "fred.stlouisfed.org"
_PATH = "/graph/fredgraph.csv"
_ID_PATTERN = re.compile(r"[A-Z0-9][A-Z0-9_]{1,49}")
_FIRST_INDICATOR_MONTH = np.datetime64("1963-01-01")


class FredSeries(DataSource):
    min_retained_share = 0  # owners sometimes shorten a series' history
    download_terms = FRED_TERMS

    @property
    def file_stem(self) -> str:
        return FILE_PREFIX + self.key

    @property
    def storage_directory(self) -> str:
        return f"fred/{self.key}"

    @property
    def manual_download_url(self) -> str:
        return f"https://{_HOST}{_PATH}?id={self.key}"

    def fetch_content(self) -> bytes:
        return DownloadSession(_HOST).fetch(_PATH, {"id": self.key})

    def normalize_series(self, series: tuple[Series, ...]) -> tuple[Series, ...]:
        return tuple(replace(item, measure="value") for item in series)

    def validate_dataset(self, dataset: Dataset) -> str | None:
        if [series.key for series in dataset.series] != [self.key]:
            return f"it does not contain exactly the series {self.key}"
        return None


class HousingIndicators(DataSource):
    """Monthly US series, each a measure of the key `USA`."""

    download_terms = FRED_TERMS

    @property
    def manual_download_url(self) -> str:
        return f"https://{_HOST}{_PATH}?id={','.join(INDICATOR_IDS.values())}"

    def fetch_content(self) -> bytes:
        """Return the series as one CSV file, laid out like the built-in one."""
        import pandas as pd

        session, columns = DownloadSession(_HOST), {}
        for name, series_id in INDICATOR_IDS.items():
            series = read(session.fetch(_PATH, {"id": series_id}), PUBLISHER_OPTIONS).series[0]
            if series.key != series_id:
                raise session.build_error(f"sent another series instead of {series_id}")
            columns[name] = pd.Series(series.values, series.dates)[series.dates >= _FIRST_INDICATOR_MONTH]
        return pd.DataFrame(columns).sort_index().to_csv(index_label="date").encode()

    def normalize_series(self, series: tuple[Series, ...]) -> tuple[Series, ...]:
        names = {
            text.lower(): name for name, series_id in INDICATOR_IDS.items() for text in (name, series_id)
        }
        return tuple(
            replace(item, key="USA", title="United States", measure=name)
            for item in series
            if (name := names.get(item.key.lower()) or names.get(item.measure.lower()))
        )

    def validate_dataset(self, dataset: Dataset) -> str | None:
        if missing_names := [name for name in INDICATOR_IDS if name not in dataset.measures]:
            return f"it lacks the column {missing_names[0]}"
        if any(series.frequency != Frequency.MONTHLY for series in dataset.series):
            return "it is not monthly"
        return None


def find_fred_series(series_id: str) -> FredSeries | None:
    if not _ID_PATTERN.fullmatch(series_id):
        return None
    notice = "Some series on FRED belong to third parties: see the series' page there before you publish it."
    source = "FRED, Federal Reserve Bank of St. Louis"
    return FredSeries(
        Dataset((), f"FRED series {series_id}", source=source, notices=(notice,), key=series_id)
    )


INDICATORS = HousingIndicators(
    Dataset(
        (),
        "US housing indicators",
        source="BLS, BEA, Federal Reserve Board, Census Bureau and HUD",
        notices=(
            "US government series, in the public domain, as last revised. Refreshed only on request.",
            "BLS published no CPI or labor figures for October 2025.",
        ),
        key="us-housing",
        is_us=True,
    ),
    built_in_releases={"2026-09": lambda: load_columns("us_housing_indicators.csv", Frequency.MONTHLY)},
)
