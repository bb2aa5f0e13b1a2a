"""Background downloads, and the daily check for new FHFA releases."""

import json
import logging
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from ..base.errors import LogcastError
from .releases import download_release, list_releases
from .sources import fhfa, find_source
from .sources.base import DataSource
from .storage import get_home_directory, is_offline, write_atomically

_CHECK_INTERVAL_SECONDS = 24 * 60 * 60
_POLL_INTERVAL_SECONDS = 15 * 60
_MAX_CONCURRENT_DOWNLOADS = 16

_logger = logging.getLogger(__name__)
_running_downloads: dict[str, Future[str]] = {}
_running_downloads_lock = threading.Lock()


@dataclass(frozen=True)
class _DownloadRecord:
    """The last download of an FHFA data set. With neither `release` nor `failure`, it has not finished."""

    data: str
    time: float
    release: str = ""
    failure: str = ""


def can_download(data: str) -> bool:
    """Return whether `data` has a publisher and the network may be used."""
    return find_source(data) is not None and not is_offline()


def get_download_terms(data: str) -> str:
    """Return the terms to show beside a button that downloads `data`, if its publisher has any."""
    return source.download_terms if (source := find_source(data)) else ""


def download(data: str) -> str:
    """Fetch and store the current release of `data`, and return its name. A failure changes no release."""
    return submit_download(data).result()


def submit_download(data: str) -> Future[str]:
    """Start `download(data)` in a thread of its own, or return the future of the one that is running."""
    source = find_source(data)
    if source is None:
        raise LogcastError(f"Data set '{data[:100]}' has no publisher to download it from.")
    if is_offline():
        raise LogcastError(
            f"{source.metadata.title} cannot be downloaded: Logcast is offline. {source.manual_download_hint}"
        )
    with _running_downloads_lock:
        if source.key not in _running_downloads:
            if len(_running_downloads) >= _MAX_CONCURRENT_DOWNLOADS:
                raise LogcastError(f"{_MAX_CONCURRENT_DOWNLOADS} downloads are already running. Retry later.")
            future = _running_downloads[source.key] = Future()
            # Not an executor: its threads would delay the process's exit until a hanging request times out.
            threading.Thread(target=_run_download, args=(source, future), daemon=True).start()
        return _running_downloads[source.key]


def _run_download(source: DataSource, future: Future[str]) -> None:
    try:
        try:
            _write_record(source)  # first, so that a server in a restart loop does not repeat the request
            release = download_release(source)
            _write_record(source, release=release)
        finally:
            with _running_downloads_lock:
                del _running_downloads[source.key]
    except Exception as error:
        with suppress(LogcastError):
            _write_record(source, failure=str(error).removesuffix(source.manual_download_hint).strip())
        future.set_exception(error)
    else:
        future.set_result(release)


def watch_for_releases(stop_event: threading.Event) -> None:
    """Check for new FHFA releases until `stop_event` is set. Never raises."""
    while not stop_event.is_set():
        try:
            submit_due_downloads()
        except Exception:  # nothing would restart this thread
            _logger.exception("The check for new releases failed.")
        stop_event.wait(_POLL_INTERVAL_SECONDS)


def submit_due_downloads() -> list[Future[str]]:
    """Start a download of each FHFA data set that has a release and was not requested in the last day."""
    return [
        submit_download(source.key)
        for source in fhfa.INDEXES
        if not is_offline()
        and list_releases(source)
        and not (
            (record := _read_record(source)) and 0 <= time.time() - record.time < _CHECK_INTERVAL_SECONDS
        )
    ]


def describe_download_status(source: DataSource) -> str:
    """Say why a due release is not stored, and what the user can do."""
    record = _read_record(source)
    remedy = (
        f"save FHFA's file as datasets/{source.file_stem}.csv in the data directory (the Data page says how)."
    )
    if is_offline():
        return f"Logcast is offline: to update, {remedy}"
    if record and record.failure:
        return f"The last download failed: {record.failure} Retry on the Data page, or {remedy}"
    if record and record.release:
        return (
            f"FHFA still offered {record.release} on {date.fromtimestamp(record.time)}; Logcast checks daily."
        )
    return "Check for it on the Data page."


def _write_record(source: DataSource, release: str = "", failure: str = "") -> None:
    if isinstance(source, fhfa.HousePriceIndex):
        record = _DownloadRecord(source.key, time.time(), release, failure)
        write_atomically(_get_record_path(source), json.dumps(asdict(record)).encode())


def _read_record(source: DataSource) -> _DownloadRecord | None:
    try:
        return _DownloadRecord(**json.loads(_get_record_path(source).read_bytes()))
    except OSError, TypeError, ValueError:
        return None


def _get_record_path(source: DataSource) -> Path:
    return get_home_directory() / "attempts" / f"{source.key}.json"
