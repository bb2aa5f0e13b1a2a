"""Every data set that the setting `data` can name. Opening one never uses the network."""

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.frequency import Frequency
from ..base.series import Dataset, Series
from ..base.text import capitalize_first
from ..io.reader import ReadOptions, ReadResult, read_path
from . import releases, uploads
from .built_in import load_columns
from .downloads import (
    can_download,
    describe_download_status,
    download,
    get_download_terms,
    submit_download,
    watch_for_releases,
)
from .examples import EXAMPLE_TITLES, load_example
from .sources import SOURCES, find_source, find_source_by_stem
from .sources.base import DataSource
from .sources.fhfa import MEASURE_NAMES, HousePriceIndex, get_due_release
from .sources.fred import INDICATOR_IDS, INDICATORS
from .states import assign_state_names, has_state_keys
from .storage import get_home_directory, is_offline, list_file_names

__all__ = [
    "INDICATORS_KEY", "MEASURE_NAMES", "DatasetEntry", "DatasetNotDownloadedError", "build_dataset",
    "can_download", "download", "get_download_terms", "get_overdue_warning", "has_publisher", "list_datasets",
    "list_releases", "open_dataset", "open_fed_scenarios", "open_file", "open_indicators",
    "read_indicators", "submit_download", "watch_for_releases",
]  # fmt: skip

INDICATORS_KEY = INDICATORS.key

_LOCAL_FILE_PATTERN = re.compile(r"(?!\.|~\$).*\.(csv|tsv|txt|xlsx?)", re.I)  # `~$` is Excel's lock file
_INDEX_PATTERN = re.compile(r"(?<![a-z])(inde?x|hpi|cpi)(?![a-z])", re.I)
_MAX_LISTED_RELEASES = 12
_CACHE_CAPACITY_BYTES = 300_000_000
_OBJECT_OVERHEAD_BYTES = 1_000


class DatasetNotDownloadedError(LogcastError):
    """A publisher's data set has no release on this server."""


@dataclass(frozen=True)
class DatasetEntry:
    key: str
    title: str


def list_datasets() -> tuple[DatasetEntry, ...]:
    """Return the data sets listed to every user, which excludes uploads and downloaded FRED series."""
    titles = {key: source.metadata.title for key, source in SOURCES.items()} | EXAMPLE_TITLES
    for path in _list_local_files():
        source = find_source_by_stem(path.stem)
        titles |= {source.key: source.metadata.title} if source else {path.name: path.name}
    return tuple(DatasetEntry(key, title) for key, title in titles.items())


def has_publisher(data: str) -> bool:
    return find_source(data) is not None


def list_releases(data: str) -> tuple[str, ...]:
    """Return the valid values of `vintage`, newest first."""
    source = find_source(data)
    with suppress(LogcastError):  # `open_dataset` reports the error
        if source:
            _open_local_release(source)  # stores it as a release
        elif (upload := uploads.load_upload(data)).previous_versions:
            return upload.release, *upload.list_existing_versions()
    return releases.list_releases(source) if source else ()


def open_dataset(data: str, vintage: str | None = None) -> Dataset:
    """Return a data set in release `vintage`. Repeated calls return the same object until its file changes.

    The default release is the file in `datasets/` that replaces a download, if any, or else the newest.
    """
    if source := find_source(data):
        return _open_release(source, vintage)
    if uploads.is_upload_key(data):
        return _open_upload(data, vintage)
    if data in EXAMPLE_TITLES:
        dataset = _load_cached(data, partial(load_example, data))
    elif paths := [
        path for path in _list_local_files() if path.name == data and not find_source_by_stem(path.stem)
    ]:
        dataset = _load_cached_file(
            paths[0], lambda: replace(open_file(paths[0], ReadOptions())[0], key=data)
        )
    else:
        raise LogcastError(f"There is no data set '{data[:100]}'. A FRED id is in capitals, such as UNRATE.")
    if vintage:
        raise _build_release_error(vintage, dataset.title, ())
    return dataset


def open_file(path: Path | str, options: ReadOptions) -> tuple[Dataset, ReadResult]:
    result = read_path(Path(path), options)
    return build_dataset(Path(path).name, result), result


def build_dataset(name: str, read_result: ReadResult) -> Dataset:
    """Wrap the series read from a user's file called `name`."""
    return _build_user_dataset(name, read_result.series, read_result.errors)


def open_indicators(release: str | None = None) -> Dataset:
    """Return the monthly US housing indicators: one series per column, with the column name as `measure`."""
    return open_dataset(INDICATORS_KEY, release)


def read_indicators(path: Path | str) -> Dataset:
    """Read a user's file that has some or all of the columns of `open_indicators`."""
    name, series = Path(path).name, INDICATORS.normalize_series(read_path(Path(path)).series)
    if not series or any(item.frequency != Frequency.MONTHLY for item in series):
        raise LogcastError(
            f"Invalid indicators file '{name}'. "
            f"Expected monthly dates and columns from: {', '.join(INDICATOR_IDS)}."
        )
    return Dataset(series, name, source=name, is_us=True)


def open_fed_scenarios() -> dict[str, Series]:
    """Return the national house price index of the Federal Reserve's 2026 scenarios, from 2025 Q4."""
    scenarios = load_columns("fed_2026_house_price_scenarios.csv", Frequency.QUARTERLY)
    note = "A hypothetical supervisory scenario, not a forecast by the Federal Reserve."
    return {f"fed-2026-{series.key.replace('_', '-')}": replace(series, note=note) for series in scenarios}


def get_overdue_warning(data: str, today: date | None = None) -> str | None:
    """If the default release of `data` is out of date, say which one is in use, why, and what to do."""
    source = find_source(data)
    if source is None or not (names := list_releases(data)):
        return None
    with suppress(LogcastError):  # `open_dataset` reports a rejected file
        if (local := _open_local_release(source)) and local.release not in ("", names[0]):
            return (
                f"Using release {local.release} from the file datasets/{source.file_stem}, "
                f"although {names[0]} is stored. Remove the file to use the newest release."
            )
    if isinstance(source, HousePriceIndex) and names[0] < (due := get_due_release(today or date.today())):
        return f"Release {due} should be out; {names[0]} is in use. {describe_download_status(source)}"
    return None


def _open_release(source: DataSource, vintage: str | None) -> Dataset:
    if not vintage and (local := _open_local_release(source)):
        return local
    names, title = list_releases(source.key), source.metadata.title
    if not names:
        hint = f", and Logcast is offline. {source.manual_download_hint}" if is_offline() else "."
        raise DatasetNotDownloadedError(f"{title} has not been downloaded yet{hint}")
    release = vintage.upper() if vintage else names[0]
    if release not in names:
        raise _build_release_error(release, title, names)
    load = partial(releases.load_release, source, release)
    path = releases.find_release_path(source, release)
    return _load_cached_file(path, load) if path else _load_cached((source.key, release), load)


def _open_local_release(source: DataSource) -> Dataset | None:
    paths = [path for path in _list_local_files() if path.stem == source.file_stem]
    if len(paths) > 1:
        raise LogcastError(f"datasets/ has both {paths[0].name} and {paths[1].name}. Remove one of them.")
    return (
        _load_cached_file(paths[0], partial(releases.import_local_release, source, paths[0]))
        if paths
        else None
    )


def _list_local_files() -> list[Path]:
    """Return the files in `datasets/`. Only these are opened, so `data` cannot name a path outside it."""
    directory = get_home_directory() / "datasets"
    return [directory / name for name in list_file_names(directory) if _LOCAL_FILE_PATTERN.fullmatch(name)]


def _open_upload(key: str, vintage: str | None) -> Dataset:
    """Open an upload or its earlier version `vintage`. A sole version has no `release` unless requested."""
    upload = uploads.load_upload(key)
    release = (vintage or "").upper() or (upload.release if upload.previous_versions else "")
    if release in upload.previous_versions:
        upload = uploads.load_upload(upload.previous_versions[release])
    path = uploads.find_upload_path(upload.key)
    dataset = _load_cached_file(path, partial(_load_upload, upload, release), release)
    if release and release != (upload.release or releases.build_release_name(dataset.series)):
        raise _build_release_error(release, upload.name, list_releases(key))
    return dataset


def _load_upload(upload: uploads.Upload, release: str) -> Dataset:
    dataset, captions = _build_user_dataset(upload.name, *uploads.load_upload_series(upload)), upload.captions
    is_index = dataset.is_index or bool(_INDEX_PATTERN.search(captions.units))
    dataset = replace(
        dataset,
        key=upload.key,
        release=release,
        units=captions.units,
        source=captions.source or upload.name,
        is_index=is_index,
    )
    if captions.subject and len({series.key for series in dataset.series}) == 1:
        # A single series is titled by its caption, not by a column name such as `Amount`.
        title = capitalize_first(captions.subject)
        return replace(dataset, series=tuple(replace(series, title=title) for series in dataset.series))
    return replace(dataset, subject=captions.subject)


def _build_user_dataset(name: str, series: tuple[Series, ...], notices: tuple[str, ...]) -> Dataset:
    # If a file has annual, quarterly and monthly rows of one measure, the default is the monthly series.
    candidates = (item for item in series if item.measure == series[0].measure)
    default = min(candidates, key=lambda item: item.frequency.days_per_period)
    return Dataset(
        assign_state_names(series),
        name,
        source=name,
        notices=notices,
        default_key=default.key,
        is_index=all(_INDEX_PATTERN.search(f"{item.key} {item.measure}") for item in series),
        is_us=has_state_keys(series),
    )


def _build_release_error(vintage: str, title: str, names: tuple[str, ...]) -> LogcastError:
    listing = ", ".join(names[:_MAX_LISTED_RELEASES]) + (" and older" if names[_MAX_LISTED_RELEASES:] else "")
    hint = f"Stored releases: {listing}" if names else "It has no releases"
    return LogcastError(f"There is no release '{vintage[:100]}' of {title}. {hint}.")


def _estimate_size(result: Dataset | str) -> int:
    series = () if isinstance(result, str) else result.series
    return _OBJECT_OVERHEAD_BYTES + sum(_OBJECT_OVERHEAD_BYTES + 2 * item.values.nbytes for item in series)


@memoize(_CACHE_CAPACITY_BYTES, _estimate_size, key=lambda key, load: key)
def _load_dataset_or_error(key: Hashable, load: Callable[[], Dataset]) -> Dataset | str:
    try:
        return load()
    except LogcastError as error:
        if isinstance(error.__cause__, OSError):
            raise  # may be transient, unlike a parse error
        return str(error)


def _load_cached(key: Hashable, load: Callable[[], Dataset]) -> Dataset:
    """Return the result of `load`, or raise its error, from the in-memory cache."""
    if isinstance(result := _load_dataset_or_error(key, load), str):
        raise LogcastError(result)
    return result


def _load_cached_file(path: Path, load: Callable[[], Dataset], *key_parts: str) -> Dataset:
    """Like `_load_cached`, but call `load` again when the file at `path` changes."""
    try:
        status = path.stat()
    except OSError as error:
        raise LogcastError(f"The data set cannot be read from disk ({error.strerror}).") from error
    return _load_cached(
        (path, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns, *key_parts), load
    )
