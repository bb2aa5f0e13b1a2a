"""The data directory that holds releases, uploads and caches, with atomic writes, locks and quotas."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from ..base.errors import LogcastError

_TEMPORARY_SUFFIX = ".unfinished"


def get_home_directory() -> Path:
    """Return the data directory: `LOGCAST_HOME`, or the platform's default."""
    override = os.environ.get("LOGCAST_HOME")
    return Path(override).expanduser() if override else user_data_path("logcast", appauthor=False)


def is_offline() -> bool:
    return os.environ.get("LOGCAST_OFFLINE", "") not in ("", "0")


def list_file_names(directory: Path) -> list[str]:
    """Return the sorted names of the files in `directory`; none if it is absent or unreadable."""
    try:
        with os.scandir(directory) as entries:
            return sorted(entry.name for entry in entries if entry.is_file())
    except OSError:
        return []


@contextmanager
def translate_write_errors() -> Iterator[None]:
    """Convert OSError to a LogcastError that omits the path, which may contain an upload's key."""
    try:
        yield
    except OSError as error:
        raise LogcastError(
            f"Cannot write to the data directory ({error.strerror}). Set LOGCAST_HOME to a writable one."
        ) from error


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` with mode 0600. A crash leaves either the old file or the complete new one."""
    with translate_write_errors():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, temporary_name = tempfile.mkstemp(prefix=".", suffix=_TEMPORARY_SUFFIX, dir=path.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(temporary_name).replace(path)
        finally:
            Path(temporary_name).unlink(missing_ok=True)


def delete_temporary_files(directory: Path) -> None:
    """Delete the temporary files of killed writers. The caller must hold the lock for `directory`."""
    with translate_write_errors():
        for path in directory.rglob(f".*{_TEMPORARY_SUFFIX}"):
            path.unlink()


def check_quota(directory: Path, added_bytes: int, variable: str, default_megabytes: int) -> None:
    """Raise if `added_bytes` more in `directory` would exceed the megabytes in environment `variable`."""
    setting = os.environ.get(variable) or str(default_megabytes)
    try:
        quota = float(setting)
    except ValueError:
        raise LogcastError(f"Invalid {variable}: '{setting}'. Expected a number of megabytes.") from None
    with translate_write_errors():
        used_bytes = sum(path.stat().st_size for path in directory.rglob("*.zip"))
    if not used_bytes + added_bytes <= quota * 1e6:
        raise LogcastError(f"Storage quota of {quota:g} MB exceeded. Delete unused data or raise {variable}.")


@contextmanager
def acquire_lock(name: str, timeout_seconds: float = 60) -> Iterator[None]:
    """Exclude other threads and processes. The operating system releases a killed process's lock."""
    from filelock import FileLock, Timeout  # slow to import, and only writers need it

    lock = FileLock(get_home_directory() / "locks" / f"{name}.lock")
    with translate_write_errors():
        try:
            lock.acquire(timeout=timeout_seconds)
        except Timeout:
            raise LogcastError(
                f"Timed out after {timeout_seconds:g} s waiting for lock '{name}'. Retry the operation."
            ) from None
    try:
        yield
    finally:
        lock.release()
