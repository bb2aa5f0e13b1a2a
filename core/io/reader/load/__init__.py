"""Stage 1: bytes or a DataFrame to cells."""

from ....base.errors import LogcastError
from ....base.limits import MAX_FILE_BYTES
from ..cells import Sheet


def load_grid(content: bytes, sheet_name: str | None = None) -> tuple[list[Sheet], tuple[str, ...]]:
    """Return the sheet `sheet_name` or else all visible sheets, and the names of a workbook's sheets."""
    if len(content) > MAX_FILE_BYTES:
        raise LogcastError(f"The file is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
    # Each loader imports libraries that the other does not need.
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from .workbook import load_workbook

        return load_workbook(content, sheet_name)
    from .delimited import load_delimited

    return [load_delimited(content)], ()
