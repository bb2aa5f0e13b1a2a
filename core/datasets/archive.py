"""The stored form of an upload or a release: one ZIP file of a manifest, the original file and its series.

Format 1 has no series, so its original file is parsed each time it is opened. docs/data.md lists the members.
"""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

from ..base.errors import LogcastError
from ..base.frequency import Frequency
from ..base.series import Series
from ..io.reader import AmbiguousInputError, ReadOptions, ReadResult, read

FORMAT_VERSION = 2
_SERIES_FIELDS = ("key", "measure", "title", "code", "note", "is_percentage")
_FORMAT_1_DEFAULTS = {"decimal": "point", "sentinels": "missing", "irregular": "gaps"}
_ARRAY_DTYPES = {"dates": "<M8[D]", "values": "<f8"}


@dataclass(frozen=True)
class Archive:
    manifest: dict[str, Any]
    content: bytes
    series: tuple[Series, ...]  # empty in format 1


def pack_archive(manifest: dict[str, Any], content: bytes, series: tuple[Series, ...]) -> bytes:
    header = {"format": FORMAT_VERSION, "stored": datetime.now(UTC).isoformat(timespec="seconds")}
    records = [
        {field: getattr(item, field) for field in _SERIES_FIELDS}
        | {"frequency": item.frequency.name, "length": len(item.values)}
        for item in series
    ]
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("manifest.json", json.dumps(header | manifest), ZIP_STORED)
        file.writestr("content", content, ZIP_STORED)
        file.writestr("series.json", json.dumps(records, default=np.generic.item))
        for name, dtype in _ARRAY_DTYPES.items():
            file.writestr(
                name, np.concatenate([getattr(item, name) for item in series], dtype=dtype).tobytes()
            )
    return buffer.getvalue()


def read_manifest(path: Path, label: str) -> dict[str, Any]:
    """Return the manifest alone. `label` is the subject of error messages."""
    with _open_archive(path, label) as (_, manifest):
        return manifest


def read_archive(path: Path, label: str) -> Archive:
    """Read every member, and verify its CRC. `label` is the subject of error messages."""
    with _open_archive(path, label) as (file, manifest):
        return Archive(manifest, file.read("content"), _read_series(file) if manifest["format"] > 1 else ())


def parse_format_1(content: bytes, options: ReadOptions) -> ReadResult:
    """Read the file of a format 1 archive, resolving each ambiguity as the reader that stored it did."""
    try:
        return read(content, options)
    except AmbiguousInputError as error:
        if error.option not in _FORMAT_1_DEFAULTS or getattr(options, error.option):
            raise
        default: dict[str, Any] = {error.option: _FORMAT_1_DEFAULTS[error.option]}
        return parse_format_1(content, replace(options, **default))


def _read_series(file: ZipFile) -> tuple[Series, ...]:
    records = json.loads(file.read("series.json"))
    offsets = np.cumsum([record["length"] for record in records[:-1]], dtype=int)
    dates, values = (
        np.split(np.frombuffer(bytearray(file.read(name)), dtype), offsets)
        for name, dtype in _ARRAY_DTYPES.items()
    )
    return tuple(
        Series(
            frequency=Frequency.from_name(record["frequency"]),
            dates=dates[index],
            values=values[index],
            **{field: record[field] for field in _SERIES_FIELDS},
        )
        for index, record in enumerate(records)
    )


@contextmanager
def _open_archive(path: Path, label: str) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise LogcastError(f"{label} cannot be read from disk ({error.strerror}).") from error
    try:
        with stream, ZipFile(stream) as file:
            manifest = json.loads(file.read("manifest.json"))
            if manifest["format"] <= FORMAT_VERSION:
                yield file, manifest
                return
    except Exception as error:  # zipfile and its decompressors raise a dozen types for corrupt input
        raise LogcastError(
            f"{label} is corrupt on disk; restore it from a backup or add the file again."
        ) from error
    raise LogcastError(f"{label} is in format {manifest['format']}, which needs a later version of Logcast.")
