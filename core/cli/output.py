"""Standard output, standard error and the progress bar."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ..base.errors import LogcastError
from ..base.parallel import track_progress
from ..io.csv import Table, concatenate_tables, format_csv

_ROWS_PER_WRITE = 50_000

tqdm.set_lock(threading.RLock())  # its default lock starts a helper process


def print_warning(message: str) -> None:
    tqdm.write(message, sys.stderr)


def write_output(content: bytes) -> None:
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would flush again at exit
        if isinstance(error, BrokenPipeError):  # the reader, such as `head`, needs no more
            sys.exit(0)
        raise LogcastError(f"Cannot write to standard output: {error.strerror}.") from error


def print_tables(tables: Iterable[Table]) -> None:
    """Print tables with the same columns as one CSV."""
    batch: list[Table] = []
    row_count, needs_header = 0, True
    for table in tables:
        batch.append(table)
        row_count += len(next(iter(table.values())))
        if row_count >= _ROWS_PER_WRITE:
            write_output(format_csv(concatenate_tables(batch), needs_header))
            batch, row_count, needs_header = [], 0, False
    if batch:
        write_output(format_csv(concatenate_tables(batch), needs_header))


@contextmanager
def show_progress() -> Iterator[None]:
    """Show a progress bar on a terminal once the work has taken a second."""
    with tqdm(
        desc="Fitting",
        bar_format="{l_bar}{bar:30}| {elapsed}",
        delay=1,
        leave=False,
        disable=None,
        miniters=0,
    ) as bar:

        def update(completed_count: int, total_count: int) -> None:
            bar.total = total_count
            bar.update(completed_count - bar.n)

        with track_progress(update):
            yield
