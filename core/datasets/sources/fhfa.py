"""FHFA's quarterly house price indexes, and their release calendar."""

import re
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from ...base.frequency import Frequency
from ...base.series import Dataset, Series
from ...base.text import capitalize_first
from ..built_in import load_quarterly_indexes
from ..states import STATES, assign_state_names
from .base import DataSource
from .fred import INDICATORS
from .session import DownloadSession

MEASURE_NAMES = {"nsa": "Not seasonally adjusted", "sa": "Seasonally adjusted"}

_HOST = "www.fhfa.gov"
_DIRECTORY = "/hpi/download/quarterly_datasets/"
_MEASURE_PATTERNS = {"nsa": r"(?i)_nsa$|not_seasonally", "sa": r"(?i)_sa$|(?<!not)_seasonally"}
_REGIONS = {
    "USA": "United States",
    "DV_ENC": "East North Central",
    "DV_ESC": "East South Central",
    "DV_MA": "Middle Atlantic",
    "DV_MT": "Mountain",
    "DV_NE": "New England",
    "DV_PAC": "Pacific",
    "DV_SA": "South Atlantic",
    "DV_WNC": "West North Central",
    "DV_WSC": "West South Central",
}
_TERMS = "This product uses FHFA data but is neither endorsed nor certified by FHFA."


@dataclass(frozen=True)
class HousePriceIndex(DataSource):
    file_name: str
    first_year: int
    required_keys: tuple[str, ...]  # includes the file's last key, so that truncation is detected
    measures: tuple[str, ...] = ("nsa",)
    min_series_count: int = 0

    @property
    def manual_download_url(self) -> str:
        return f"https://{_HOST}{_DIRECTORY}{self.file_name}"

    def fetch_content(self) -> bytes:
        return DownloadSession(_HOST).fetch(_DIRECTORY + self.file_name)

    def normalize_series(self, series: tuple[Series, ...]) -> tuple[Series, ...]:
        def has_measure(item: Series, measure: str) -> bool:
            if len(self.measures) == 1:  # no header, and any second column is the standard error
                return item.measure == series[0].measure
            return re.search(_MEASURE_PATTERNS[measure], item.measure) is not None

        return assign_state_names(
            tuple(
                replace(item, measure=measure, title=_REGIONS.get(item.key, ""), note=_format_note(item.note))
                for measure in self.measures
                for item in series
                if has_measure(item, measure)
            )
        )

    def validate_dataset(self, dataset: Dataset) -> str | None:
        if dataset.measures != self.measures:
            return "it lacks the columns of the index"
        if any(series.frequency != Frequency.QUARTERLY for series in dataset.series):
            return "it is not quarterly"
        for measure in self.measures:
            keys = {series.key for series in dataset.select_measure(measure)}
            if missing_keys := [key for key in self.required_keys if key not in keys]:
                return f"it lacks {missing_keys[0]}"
            if len(keys) < self.min_series_count:
                return f"it has only {len(keys)} series"
        last_date = max(series.dates[-1] for series in dataset.series)
        for series in dataset.series:
            if series.key in self.required_keys and series.dates[-1] < last_date:
                return f"{series.name} ends before the other series"
        if min(series.dates[0] for series in dataset.series) >= np.datetime64(str(self.first_year + 1)):
            return f"it does not go back to {self.first_year}"
        return None


def get_due_release(today: date) -> str:
    """Return the latest release due by `today`. Each comes late in the second month after its quarter."""
    year, quarter_index = divmod((12 * today.year + today.month - 6) // 3, 4)
    return f"{year}Q{quarter_index + 1}"


def _format_note(footnote: str) -> str:
    """Convert FHFA's footnote, `* Note that this state has fewer than 15,000 …`, to a sentence."""
    text = re.sub(r"^\W*(Note that )?", "", footnote).rstrip('. "')
    return f"Thin sample: {text}." if "fewer than" in text else text and f"{capitalize_first(text)}."


def _build_metadata(key: str, title: str, base_year: int, default_key: str, *notices: str) -> Dataset:
    return Dataset(
        (),
        title,
        source="FHFA HPI",
        subject="house prices",
        units=f"Index, {base_year} Q1 = 100, nominal prices",
        notices=(*notices, "FHFA revises all history with each quarterly release."),
        terms=_TERMS,
        default_key=default_key,
        key=key,
        is_index=True,
        is_us=True,
        default_indicators=INDICATORS.key,
        national_data="fhfa-us" if _ALL_TRANSACTIONS in notices else "fhfa-us-po",
    )


_ALL_TRANSACTIONS = "The all-transactions index uses refinancing appraisals as well as sales."
_LATER_BASE = "An area whose index starts after 1995 Q1 has a later base."
INDEXES = (
    HousePriceIndex(
        _build_metadata("fhfa", "FHFA states, purchase-only", 1991, "CA"),
        "hpi_po_state.txt",
        first_year=1991,
        required_keys=tuple(STATES),
        measures=tuple(MEASURE_NAMES),
        built_in_releases={"2026Q2": lambda: load_quarterly_indexes("hpi_po_state_2026Q2.txt")},
    ),
    HousePriceIndex(
        _build_metadata("fhfa-us-po", "FHFA US, purchase-only", 1991, "USA"),
        "hpi_po_us_and_census.txt",
        first_year=1991,
        required_keys=("USA",),
        measures=tuple(MEASURE_NAMES),
        built_in_releases={"2026Q2": lambda: load_quarterly_indexes("hpi_po_usa_2026Q2.txt")},
    ),
    HousePriceIndex(
        _build_metadata("fhfa-states", "FHFA states, all transactions", 1980, "CA", _ALL_TRANSACTIONS),
        "hpi_at_state.csv",
        first_year=1975,
        required_keys=tuple(STATES),
    ),
    HousePriceIndex(
        _build_metadata(
            "fhfa-metros", "FHFA metros, all transactions", 1995, "", _ALL_TRANSACTIONS, _LATER_BASE
        ),
        "hpi_at_metro.csv",
        first_year=1975,
        required_keys=("Abilene, TX", "Yuma, AZ"),  # the first and last only: other areas get redefined
        min_series_count=380,
    ),
    HousePriceIndex(
        _build_metadata("fhfa-us", "FHFA US and divisions", 1980, "USA", _ALL_TRANSACTIONS),
        "hpi_at_us_and_census.csv",
        first_year=1975,
        required_keys=tuple(_REGIONS),
    ),
)
