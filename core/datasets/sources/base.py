"""The interface of a data set that a publisher updates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from ...base.series import Dataset, Series
from ...io.reader import ReadOptions, read
from ..storage import get_home_directory

# No user can resolve an ambiguity in a download. These publishers mark a missing value by text or a blank.
PUBLISHER_OPTIONS = ReadOptions(sentinels="values", irregular="gaps")


@dataclass(frozen=True)
class DataSource(ABC):
    metadata: Dataset  # every field but `series` and `release`
    # Links pin these, so a later Logcast may add a release but never remove one.
    built_in_releases: Mapping[str, Callable[[], tuple[Series, ...]]] = field(
        default_factory=dict, kw_only=True
    )

    # A download with a smaller share of the previous release's observations is rejected as truncated.
    min_retained_share: ClassVar[float] = 0.9
    download_terms: ClassVar[str] = ""  # shown beside the button that starts a download

    @property
    def key(self) -> str:
        return self.metadata.key

    @property
    def file_stem(self) -> str:
        """The name, without extension, of a file in `datasets/` that replaces a download."""
        return self.key

    @property
    def storage_directory(self) -> str:
        """The directory of its releases, relative to `releases/`."""
        return self.key

    @property
    def manual_download_hint(self) -> str:
        path = get_home_directory().absolute() / "datasets" / f"{self.file_stem}.csv"
        return f"To add it by hand, save {self.manual_download_url} as {path}"

    def parse_series(self, content: bytes) -> tuple[Series, ...]:
        return self.normalize_series(read(content, PUBLISHER_OPTIONS).series)

    @property
    @abstractmethod
    def manual_download_url(self) -> str:
        """The URL at which a browser gets the same data."""

    @abstractmethod
    def fetch_content(self) -> bytes:
        """Download the publisher's current file."""

    @abstractmethod
    def normalize_series(self, series: tuple[Series, ...]) -> tuple[Series, ...]:
        """Assign keys, measures and titles that are stable across releases."""

    @abstractmethod
    def validate_dataset(self, dataset: Dataset) -> str | None:
        """Return a clause that says why a new file is not this data set in full, or None if it is."""
