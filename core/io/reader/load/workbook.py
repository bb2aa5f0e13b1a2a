"""Workbooks as cells, parsed in a child process with caps on memory and processor time."""

import io
import marshal
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np

from ....base.errors import LogcastError
from ....base.limits import MAX_CELLS, MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, MAX_WORKBOOK_MEMORY_BYTES
from ..cells import Cells, Sheet
from ..formats import normalize_text
from ..options import check_limit, format_names, quote_text

_BASE_CPU_SECONDS, _CPU_SECONDS_PER_BYTE = 3.0, 2e-7  # calamine takes about 2e-8 s for each unpacked byte
_REFERENCE = re.compile(rb' r="([A-Z]{0,3})([0-9]{1,7})"')  # of a cell or a row, where it has one
_INVALID_MESSAGE = "The file is a damaged, truncated or locked workbook, or is in another format."
_LIMITS = f"{MAX_WORKBOOK_MEMORY_BYTES // 1_000_000} MB of memory, or {MAX_SHEET_CELLS:,} cells in a sheet"
_MEMORY_MESSAGE = f"The workbook needs more than the limit of {_LIMITS}."


def load_workbook(content: bytes, sheet_name: str | None) -> tuple[list[Sheet], tuple[str, ...]]:
    unpacked_size = _check_archive(content) if content.startswith(b"PK") else len(content)
    request = (content, sheet_name and sheet_name.strip().casefold(), MAX_SHEET_CELLS, MAX_CELLS)
    output = _run_worker(marshal.dumps(request), _BASE_CPU_SECONDS + _CPU_SECONDS_PER_BYTE * unpacked_size)
    names, results = marshal.loads(output)
    if not results:
        subject = "visible sheet" if sheet_name is None else f"sheet {quote_text(sheet_name)}"
        raise LogcastError(f"The workbook has no {subject}. Its sheets are: {format_names(names)}.")
    sizes = [height * width for _, height, width, *_ in results]
    check_limit(sizes[-1], MAX_SHEET_CELLS, "cells", f"Sheet {quote_text(results[-1][0])}")
    check_limit(sum(sizes), MAX_CELLS, "cells")
    sheets = []
    for name, height, width, used_width, data, texts in results:
        numbers, indices = np.frombuffer(data), np.zeros((height, width), np.int32)
        entries, is_text = np.arange(len(texts), len(texts) + len(numbers), dtype=np.int32), np.isnan(numbers)
        entries[is_text] = numbers[is_text].view(np.uint64).astype(np.uint32) % len(texts)  # the payloads
        indices[height - len(entries) // used_width :, width - used_width :] = entries.reshape(-1, used_width)
        sheets.append(Sheet(name, Cells.from_texts(list(map(normalize_text, texts)), indices, numbers)))
    return sheets, tuple(names)


def _check_archive(content: bytes) -> int:
    """Return the unpacked size. A very large sheet is measured first, five times faster than parsing it."""
    try:
        archive = ZipFile(io.BytesIO(content))
        size = sum(member.file_size for member in archive.infolist())
        check_limit(size // 1_000_000, MAX_UNPACKED_BYTES // 1_000_000, "MB", "The unpacked workbook")
        for member in archive.infolist():
            if member.file_size > len("<c><v>0</v></c>") * MAX_SHEET_CELLS:
                check_limit(_count_cells(archive.open(member)), MAX_SHEET_CELLS, "cells", "A sheet")
    except LogcastError:
        raise
    except Exception as error:  # zipfile and its decompressors raise a dozen types for corrupt input
        raise LogcastError(_INVALID_MESSAGE) from error
    return size


def _count_cells(file: IO[bytes]) -> int:
    """Return a lower bound on a sheet's cells, blanks included, from the last value of each row."""
    rows = (row for chunk in iter(partial(file.read, 1 << 20), b"") for row in chunk.split(b"</row>"))
    height = width = total = 0
    for row in islice(rows, 1 << 20):  # Excel's most rows
        if count := row.count(b"</v>"):
            match = _REFERENCE.match(row, row.rfind(b' r="', 0, row.rfind(b"</v>")))
            letters, digits = match.groups() if match else (b"", b"0")
            column = reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
            height, width, total = max(height, int(digits)), max(width, column, count), total + count
    return max(total, height * width)


def _run_worker(request: bytes, max_cpu_seconds: float) -> bytes:
    """Return the worker's output. Its usage is polled, since macOS and Windows have no working rlimit."""
    # On Windows, a virtual environment's executable is a launcher, whose usage is not the interpreter's.
    interpreter = getattr(sys, "_base_executable", sys.executable)
    command = [interpreter, "-S", "-P", str(Path(__file__).with_name("workbook_worker.py"))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    pipe = subprocess.PIPE
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    with ThreadPoolExecutor(1) as executor:
        exchange = executor.submit(worker.communicate, request)
        try:
            while wait([exchange], timeout=0.03).not_done:
                _check_usage(worker.pid, max_cpu_seconds)
        finally:
            worker.kill()
    output, errors = exchange.result()
    if worker.returncode:
        is_too_large = b"memory" in errors.lower() or b"limit exceeded" in errors
        raise LogcastError(_MEMORY_MESSAGE if is_too_large else _INVALID_MESSAGE)
    return output


def _check_usage(pid: int, max_cpu_seconds: float) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if process.memory_info().rss > MAX_WORKBOOK_MEMORY_BYTES:
            raise LogcastError(_MEMORY_MESSAGE)
        if process.cpu_times().user > max_cpu_seconds:
            raise LogcastError(f"The workbook exceeds the limit of {max_cpu_seconds:.0f} s to parse.")
