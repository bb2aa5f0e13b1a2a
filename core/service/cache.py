"""The cache of fitted models, forecasts and backtests, in memory and on disk."""

import io
import pickle
import time
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from ..base.cache import memoize
from ..base.errors import LogcastError
from ..base.panel import Panel
from ..datasets import uploads
from ..datasets.storage import get_home_directory, write_atomically
from .jobs import share_job

MAX_MEMORY_BYTES = 120_000_000
MAX_DISK_BYTES = 1_000_000_000
MIN_SECONDS_TO_STORE = 0.1  # a faster computation is not worth a file
_NUMERICAL_PACKAGES = ("base", "arima", "smoothing", "evaluation", "models", "diagnostics", "service")
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "holidays")


def load_or_compute[Result](data: str, panel: Panel, key: object, compute: Callable[[], Result]) -> Result:
    """Return the result of `compute`, which must depend only on `panel` and on `repr(key)`.

    `data` is the data set's key, by which `delete_cached_results` finds the files.
    """
    name = f"{_hash(data.encode())}-{_hash(repr((panel.digest, key, _get_code_version())).encode())}"
    path = _get_cache_directory() / name
    return cast(Result, call_shared(_load_or_compute, path, data, panel, compute)[0])


def call_shared[Result](memoized: Callable[..., Result], *arguments: object) -> Result:
    """Call a memoized function in a shared job, which stores the result even if its callers are cancelled."""
    key = cast(Any, memoized).cache_key(*arguments)
    return get_memoized(memoized, key) or share_job((memoized, key), lambda: memoized(*arguments))


def get_memoized(function: Any, key: Hashable) -> Any:
    """Return what the memoized `function` holds under `key`, or None. It computes and waits for nothing."""
    with function.cache_lock:
        return function.cache.get(key)


def delete_cached_results(data: str) -> None:
    for path in _get_cache_directory().glob(f"{_hash(data.encode())}-*"):
        path.unlink(missing_ok=True)


@memoize(MAX_MEMORY_BYTES, size=lambda entry: entry[1] + 10_000, key=lambda path, *arguments: path)
def _load_or_compute(path: Path, data: str, panel: Panel, compute: Callable[[], Any]) -> tuple[Any, int]:
    """Return the result and its size in bytes."""
    with suppress(OSError):
        content = path.read_bytes()
        if content[:4] == _compute_checksum(content[4:]):
            unpickler: Any = pickle.Unpickler(io.BytesIO(content[4:]))
            unpickler.persistent_load = lambda key: panel
            return unpickler.load(), len(content)
    start_time = time.monotonic()
    result = compute()
    is_slow = time.monotonic() - start_time > MIN_SECONDS_TO_STORE
    content = _serialize(result, panel)
    if is_slow:
        with suppress(LogcastError, OSError):  # a read-only data directory only costs time
            write_atomically(path, _compute_checksum(content) + content)
            _evict_oldest_files()
            if uploads.is_upload_key(data) and not uploads.upload_exists(data):  # deleted in the meantime
                delete_cached_results(data)
    return result, len(content)


def _serialize(result: object, panel: Panel) -> bytes:
    """The panel is left out, because whoever loads the result has an equal one."""
    pickler: Any = pickle.Pickler(buffer := io.BytesIO())
    pickler.persistent_id = lambda value: (isinstance(value, Panel) and value.digest == panel.digest) or None
    pickler.dump(result)
    return buffer.getvalue()


def _evict_oldest_files() -> None:
    total_bytes = 0
    for path in sorted(_get_cache_directory().iterdir(), key=lambda path: -path.stat().st_mtime):
        total_bytes += path.stat().st_size
        if total_bytes > MAX_DISK_BYTES:
            path.unlink()


def _get_cache_directory() -> Path:
    return get_home_directory() / "cache"


@cache
def _get_code_version() -> str:
    """Hash the numerical source. The package name is included because pickles record it."""
    root = Path(__file__).parents[1]
    sources = sorted(path for package in _NUMERICAL_PACKAGES for path in (root / package).rglob("*.py"))
    environment = repr((__package__, *map(version, _NUMERICAL_LIBRARIES)))
    return _hash(b"".join(path.read_bytes() for path in sources) + environment.encode())


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:24]


def _compute_checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
