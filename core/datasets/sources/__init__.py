"""The data sets that can be downloaded: where each comes from, and how a file of it is validated."""

from . import chicago, fhfa, fred
from .base import DataSource

SOURCES: dict[str, DataSource] = {
    source.key: source for source in (*fhfa.INDEXES, fred.INDICATORS, chicago.CRIMES)
}


def find_source(data: str) -> DataSource | None:
    return SOURCES.get(data.lower()) or fred.find_fred_series(data)


def find_source_by_stem(stem: str) -> DataSource | None:
    """Return the source whose download a file named `stem` in `datasets/` replaces."""
    source = find_source(stem.removeprefix(fred.FILE_PREFIX))
    return source if source and source.file_stem == stem else None
