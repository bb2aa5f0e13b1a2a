"""CSV, TSV and similar text as cells, with titles and footers kept in their rows."""

import csv
import re
from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ....base.errors import LogcastError
from ....base.limits import MAX_CELLS, MAX_OBSERVATIONS, MAX_RAGGED_ROWS
from .. import column_patterns as patterns
from ..arrays import to_arrow
from ..cells import Cells, Sheet
from ..formats import DATE, NUMBER, classify_text, normalize_text
from ..options import check_limit

_DELIMITERS = "\t;|,"  # the rarest within cells first
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_LENGTH, _SAMPLE_ROWS = 30_000, 4_000
_LINE_END = re.compile(r"[\r\n]")


def load_delimited(content: bytes) -> Sheet:
    text = normalize_text(_decode_text(content)).replace("\0", "").rstrip("\r\n \x1a")
    if not text:
        raise LogcastError("The file is empty.")
    if re.match(r'\s*(<[!?]|<(?i:html|head|body|table|div)\b|(\[\s*)?\{\s*"|%PDF)', text):
        raise LogcastError("The file is a web page, XML, JSON or PDF, not a CSV, TSV, XLS or XLSX table.")
    try:
        delimiter, line = _detect_delimiter(text)
        if delimiter == " ":
            text, line = (re.sub(r"(?m)^ +| +(?=[ \r\n])", "", part).rstrip() for part in (text, line))
        elif re.search(rf'[{delimiter}] +"(?![{delimiter}\r\n])', text[:_SAMPLE_LENGTH]):
            text, line = (re.sub(rf'[{delimiter}] +"(?!")', f'{delimiter}"', part) for part in (text, line))
        sheet = _split_cells(text, delimiter, len(next(csv.reader([line], delimiter=delimiter))) or 1)
    except (csv.Error, pa.ArrowInvalid) as error:
        advice = f"Check its quotation marks, and that at most {MAX_RAGGED_ROWS:,} rows are ragged."
        raise LogcastError(f"The file cannot be split into rows and cells. {advice}") from error
    if any(map(_LINE_END.search, sheet.cells[-1].to_arrow().to_pylist())) and text.count('"') % 2:
        raise LogcastError(f"A quotation mark in row {len(sheet.cells):,} is never closed.")
    return sheet


def _decode_text(content: bytes) -> str:
    if content.isascii() and b"\0" not in content:
        return content.decode()  # loading chardet takes ten times as long as reading a small file
    import chardet

    size = len(content)
    match = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=size, no_match_encoding=None)
    if not match["encoding"]:
        raise LogcastError("The file is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252.")
    return content.decode(match["encoding"], "replace")


def _detect_delimiter(text: str) -> tuple[str, str]:
    """Return the delimiter and a typical line of the table. Titles and notes would mislead csv.Sniffer."""
    end = _LINE_END.search(text, max(_SAMPLE_LENGTH, min(len(text) // 20, 10 * _SAMPLE_LENGTH)))
    lines = text[: end.start() if end else None].splitlines() or [""]
    lines = lines[:20] + lines[20 :: len(lines) // 100 + 1]
    signatures = [tuple(map(line.count, _DELIMITERS)) for line in lines]
    votes: Counter[tuple[int, ...]] = Counter()
    for line, counts in zip(lines, signatures, strict=True) if len(set(signatures)) > 1 else ():
        if not line.startswith("#"):  # a line of the table has many numbers, and a title few
            votes[counts] += len(re.findall("[0-9]+", line[:200])) * (1 + 3 * any(counts))
    index = signatures.index(max(reversed(signatures), key=votes.__getitem__))
    unquoted, above = re.sub('"[^"]*"', "", lines[index][:1000]), lines[max(index - 1, 0)]
    if present := [delimiter for delimiter in _DELIMITERS if delimiter in unquoted]:
        return max(present, key=above.__contains__), lines[index]
    line = lines[len(lines) // 2]  # a single column of dates has spaces too
    return ("," if classify_text(line) == DATE or " " not in line.strip() else " "), line


def _split_cells(text: str, delimiter: str, width: int) -> Sheet:
    """Split the rows of the usual `width` with Arrow, and the ragged ones with the csv module."""
    check_limit(width, MAX_OBSERVATIONS + 100, "columns")
    if len(text) * width > MAX_CELLS:
        check_limit(text.count("\n" if "\n" in text else "\r") * width, MAX_CELLS, "cells")
    ragged_lines: dict[int, str] = {}

    def store_ragged_row(row: Any) -> str:
        ragged_lines[row.number - 1] = row.text
        return "error" if len(ragged_lines) > MAX_RAGGED_ROWS else "skip"

    # Arrow must own the buffer: its I/O thread can deadlock at exit when it releases a Python object.
    content, names = text.encode(errors="replace"), list(map(str, range(width)))
    stream = pa.FixedSizeBufferWriter(buffer := pa.allocate_buffer(len(content) + 1))
    size = stream.write(content) + stream.write(b"\n")
    read_options = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=size)
    parse_options = arrow_csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    parse_options.delimiter, parse_options.invalid_row_handler = delimiter, store_ragged_row
    types = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    table = arrow_csv.read_csv(pa.BufferReader(buffer), read_options, parse_options, types)
    ragged = {row: next(csv.reader([line], delimiter=delimiter), []) for row, line in ragged_lines.items()}
    if text.startswith('"') and len(table) and 1 not in ragged and 0 < len(ragged.get(0, [])) == width - 1:
        # R writes no name over its row names, which leaves the header one cell short.
        first, last = (table.column(end)[0].as_py() for end in (0, -1))
        if classify_text(last) == NUMBER and (first == "1" or not patterns.TIME.matches(ragged[0][0])):
            ragged[0].insert(0, "")
    lengths = np.full(len(table) + len(ragged), width)
    lengths[list(ragged)] = list(map(len, ragged.values()))
    shape = len(lengths), max(width, int(lengths.max()))
    check_limit(shape[0] * shape[1], MAX_CELLS, "cells")
    indices, texts = np.zeros(shape, np.int32, order="F"), [to_arrow(["", *chain(*ragged.values())])]
    regular_rows, count = np.delete(np.arange(len(lengths)), list(ragged)) if ragged else slice(None), 1
    for row, cells in ragged.items():
        indices[row, : len(cells)] = np.arange(count, count := count + len(cells))
    for column, chunks in enumerate(table.columns):
        codes, distinct = _encode_column(
            chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        )
        indices[regular_rows, column], count = codes + count, count + len(distinct)
        texts.append(distinct)
    return Sheet("", Cells.from_texts(pa.concat_arrays(texts), indices), delimiter, lengths)


def _encode_column(texts: Any) -> tuple[Any, Any]:
    """Return indices into texts. Those of a long column of keys or dates are stored once, and parsed once."""
    if len(texts) < 5 * _SAMPLE_ROWS or 2 * len(pc.unique(texts[:_SAMPLE_ROWS])) > _SAMPLE_ROWS:
        return np.arange(len(texts), dtype=np.int32), texts
    encoded = pc.dictionary_encode(texts)
    return np.from_dlpack(encoded.indices), encoded.dictionary
