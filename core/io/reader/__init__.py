"""Reads CSV, TSV, workbooks and DataFrames into series: load_grid → infer_spec → extract_series."""

from .describe import Sample
from .options import AmbiguousInputError, ReadOptions
from .reader import Preview, ReadResult, preview, read, read_frame, read_path
from .spec import TableSpec

__all__ = ["AmbiguousInputError", "Preview", "ReadOptions", "ReadResult", "Sample", "TableSpec"]
__all__ += ["preview", "read", "read_frame", "read_path"]
