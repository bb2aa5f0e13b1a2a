"""Users' files, stored with their parsed series under random keys that are never listed.

An upload is immutable. A new version gets a key of its own, and refers to the earlier versions' keys.
"""

import re
import secrets
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from ..base.errors import LogcastError
from ..base.series import Series
from ..io.reader import ReadOptions, ReadResult, read
from .archive import pack_archive, parse_format_1, read_archive, read_manifest
from .releases import build_release_name
from .storage import (
    acquire_lock,
    check_quota,
    delete_temporary_files,
    get_home_directory,
    translate_write_errors,
    write_atomically,
)

MAX_CAPTION_LENGTH = 80
_MAX_NAME_LENGTH = 200
_DEFAULT_QUOTA_MEGABYTES = 1_000
_KEY_PATTERN = re.compile(r"upload-[0-9a-f]{32}")
_LABEL = "This upload"


@dataclass(frozen=True)
class Captions:
    """The user's text for the `Dataset` fields of the same names."""

    subject: str = ""
    units: str = ""
    source: str = ""


_NO_CAPTIONS = Captions()


@dataclass(frozen=True)
class Upload:
    """The manifest of an upload."""

    key: str
    name: str  # the user's file name: displayed, but never used as a path
    stored: str  # an ISO 8601 time in UTC
    options: ReadOptions
    captions: Captions
    specs: list[dict[str, Any]]  # `TableSpec.to_dict()` of each table; empty in format 1
    release: str  # empty in format 1
    previous_versions: dict[str, str]  # release name to key, newest first, including deleted versions

    def list_existing_versions(self) -> dict[str, str]:
        """Return `previous_versions` without the deleted ones."""
        return {release: key for release, key in self.previous_versions.items() if upload_exists(key)}


def is_upload_key(text: str) -> bool:
    return _KEY_PATTERN.fullmatch(text) is not None


def upload_exists(key: str) -> bool:
    return is_upload_key(key) and _get_path(key).is_file()


def save_upload(
    name: str,
    content: bytes,
    options: ReadOptions,
    captions: Captions = _NO_CAPTIONS,
    previous_key: str = "",
    read_result: ReadResult | None = None,
) -> str:
    """Store a file and its series, as a new version of `previous_key` if given, and return the new key.

    `read_result` is `read(content, options)`, for a caller that already has it.
    """
    result = read_result or read(content, options)
    previous_versions = {}
    if previous_key:
        previous = load_upload(previous_key)
        try:
            release = previous.release or build_release_name(load_upload_series(previous)[0])
        except LogcastError:  # a format 1 file that needs an import option
            release = previous.stored[:10]
        previous_versions = {release: previous_key} | previous.previous_versions
    manifest = {
        "name": name[:_MAX_NAME_LENGTH],
        "options": {option: value for option, value in asdict(options).items() if value is not None},
        "captions": {
            field: " ".join(text.split())[:MAX_CAPTION_LENGTH] for field, text in asdict(captions).items()
        },
        "specs": [spec.to_dict() for spec in result.specs],
        "errors": result.errors,
        "release": build_release_name(result.series, previous_versions),
        "previous_versions": previous_versions,
    }
    archive = pack_archive(manifest, content, result.series)
    key = f"upload-{secrets.token_hex(16)}"
    path = _get_path(key)
    with acquire_lock("uploads"):
        delete_temporary_files(path.parent)
        check_quota(path.parent, len(archive), "LOGCAST_UPLOAD_QUOTA_MB", _DEFAULT_QUOTA_MEGABYTES)
        write_atomically(path, archive)
    return key


def load_upload(key: str) -> Upload:
    manifest = read_manifest(find_upload_path(key), _LABEL)
    return Upload(
        key,
        manifest["name"],
        manifest["stored"],
        ReadOptions(**{field.name: manifest["options"].get(field.name) for field in fields(ReadOptions)}),
        Captions(**manifest.get("captions", {})),
        manifest.get("specs", []),
        manifest.get("release", ""),
        manifest.get("previous_versions", {}),
    )


def load_upload_content(upload: Upload) -> bytes:
    return read_archive(find_upload_path(upload.key), _LABEL).content


def load_upload_series(upload: Upload) -> tuple[tuple[Series, ...], tuple[str, ...]]:
    """Return the series, and an error message for each series in the file that could not be built."""
    archive = read_archive(find_upload_path(upload.key), _LABEL)
    if archive.series:
        return archive.series, tuple(archive.manifest["errors"])
    result = parse_format_1(archive.content, upload.options)
    return result.series, result.errors


def delete_upload(key: str) -> None:
    """Delete one version permanently. Deleting it again is not an error."""
    path = _get_path(key)
    with acquire_lock("uploads"), translate_write_errors():
        path.unlink(missing_ok=True)


def find_upload_path(key: str) -> Path:
    """Return the archive of an upload, or raise if it does not exist."""
    if not (path := _get_path(key)).is_file():
        raise LogcastError("This upload has been deleted, or the link is for another server.")
    return path


def _get_path(key: str) -> Path:
    if not is_upload_key(key):
        raise LogcastError(f"Invalid upload key: '{key[:100]}'.")
    return get_home_directory() / "uploads" / f"{key}.zip"
