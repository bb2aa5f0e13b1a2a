"""Validation and storage of publishers' releases. A stored release is immutable.

A release is named for its last period, such as `2026Q2`. Its revisions are `2026Q2.2`, `2026Q2.3` and so on.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.errors import LogcastError
from ..base.limits import MAX_FILE_BYTES
from ..base.series import Dataset, Series
from ..io.reader import ReadOptions
from .archive import pack_archive, parse_format_1, read_archive
from .sources.base import DataSource
from .sources.fred import FredSeries
from .storage import (
    acquire_lock,
    check_quota,
    delete_temporary_files,
    get_home_directory,
    list_file_names,
    write_atomically,
)

_DEFAULT_FRED_QUOTA_MEGABYTES = 200
_FILE_NAME_PATTERN = re.compile(r"(\d{4}[-\dQH]*(?:\.\d+)?)\.zip")


def list_releases(source: DataSource) -> tuple[str, ...]:
    """Return the names of the built-in and stored releases, newest first."""
    matches = map(_FILE_NAME_PATTERN.fullmatch, list_file_names(_get_directory(source)))
    names = {*source.built_in_releases, *(match[1] for match in matches if match)}
    return tuple(sorted(names, key=parse_release_name, reverse=True))


def parse_release_name(release: str) -> tuple[str, int]:
    """Return the period and the revision number, which is 1 for the first release of a period."""
    period, _, revision = release.partition(".")
    return period, int(revision or 1)


def build_release_name(series: tuple[Series, ...], existing_names: Iterable[str] = ()) -> str:
    """Return the last period of `series`, with a revision number if `existing_names` has that period."""
    latest = max(series, key=lambda item: item.dates[-1].item())
    period = latest.frequency.format_code(latest.dates[-1])
    revisions = [revision for other, revision in map(parse_release_name, existing_names) if other == period]
    return f"{period}.{max(revisions) + 1}" if revisions else period


def find_release_path(source: DataSource, release: str) -> Path | None:
    """Return the archive of `release`, or None if that release is only built in."""
    directory, name = _get_directory(source), f"{release}.zip"
    return directory / name if name in list_file_names(directory) else None


def load_release(source: DataSource, release: str) -> Dataset:
    # A stored release has priority, so an upgrade that ships one of the same name changes no link.
    if path := find_release_path(source, release):
        archive = read_archive(path, f"Release {release} of {source.metadata.title}")
        series = archive.series or source.normalize_series(
            parse_format_1(archive.content, ReadOptions()).series
        )
    else:
        series = source.normalize_series(source.built_in_releases[release]())
    return replace(source.metadata, series=series, release=release)


def download_release(source: DataSource) -> str:
    """Fetch, validate and store the publisher's current file, and return its release name."""
    try:
        content = source.fetch_content()
        dataset = _parse_release(source, content, "The download", check_history=True)
    except LogcastError as error:
        raise LogcastError(f"{error} {source.manual_download_hint}") from error
    return _save_release(source, content, dataset)


def import_local_release(source: DataSource, path: Path) -> Dataset:
    """Validate and store a file that replaces a download. `release` is empty if it cannot be stored."""
    label = f"The file datasets/{path.name}"
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)  # enough for the reader to reject it
    except OSError as error:
        raise LogcastError(f"{label} cannot be read ({error.strerror}).") from error
    try:
        dataset = _parse_release(source, content, label)
    except LogcastError as error:
        raise LogcastError(f"{error} Replace or remove it.") from error
    with suppress(LogcastError):  # a read-only data directory still serves the file
        return replace(dataset, release=_save_release(source, content, dataset))
    return dataset


def _parse_release(source: DataSource, content: bytes, label: str, check_history: bool = False) -> Dataset:
    try:
        dataset = replace(source.metadata, series=source.parse_series(content))
        problem = source.validate_dataset(dataset) or (check_history and _find_lost_history(source, dataset))
    except LogcastError as error:
        problem = f"it cannot be read ({str(error).rstrip('.')})"
    if problem:
        raise LogcastError(f"{label} was rejected as {source.metadata.title}: {problem}.")
    return dataset


def _find_lost_history(source: DataSource, dataset: Dataset) -> str | None:
    """Return a clause that says what `dataset` lacks compared with the newest release, or None."""
    for newest in list_releases(source)[:1]:
        if build_release_name(dataset.series) < parse_release_name(newest)[0]:
            # Many series that end together are an older release. A single one may be truncated.
            return f"it ends before release {newest}" if len(dataset.series) == 1 else None
        with suppress(LogcastError):  # a corrupt release must not block its successor
            previous_count = _count_observations(load_release(source, newest))
            if _count_observations(dataset) < source.min_retained_share * previous_count:
                return f"it lacks much of the history in release {newest}"
    return None


def _count_observations(dataset: Dataset) -> int:
    return sum(int(np.isfinite(series.values).sum()) for series in dataset.series)


def _save_release(source: DataSource, content: bytes, dataset: Dataset) -> str:
    """Store `dataset` unless a release has the same observations, and return the release name."""
    period, root = build_release_name(dataset.series), get_home_directory() / "releases"

    def find_duplicate() -> str | None:
        for release in list_releases(source):
            with suppress(LogcastError):  # a corrupt release is superseded by a new revision
                if parse_release_name(release)[0] == period and _have_equal_observations(
                    load_release(source, release), dataset
                ):
                    return release
        return None

    if release := find_duplicate():  # needs no lock, so it also works in a read-only data directory
        return release
    with acquire_lock("releases"):
        if release := find_duplicate():
            return release
        release = build_release_name(dataset.series, list_releases(source))
        archive = pack_archive({"data": source.key, "release": release}, content, dataset.series)
        delete_temporary_files(root)
        if isinstance(source, FredSeries):  # users can request any id
            check_quota(root / "fred", len(archive), "LOGCAST_FRED_QUOTA_MB", _DEFAULT_FRED_QUOTA_MEGABYTES)
        write_atomically(_get_directory(source) / f"{release}.zip", archive)
    return release


def _have_equal_observations(first: Dataset, second: Dataset) -> bool:
    counterparts = {(series.key, series.measure): series for series in second.series}
    return len(first.series) == len(counterparts) and all(
        (counterpart := counterparts.get((series.key, series.measure))) is not None
        and np.array_equal(series.dates, counterpart.dates)
        and np.array_equal(series.values, counterpart.values, equal_nan=True)
        for series in first.series
    )


def _get_directory(source: DataSource) -> Path:
    return get_home_directory() / "releases" / source.storage_directory
