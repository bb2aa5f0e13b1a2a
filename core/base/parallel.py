"""A parallel map that reports its progress to whoever started the computation."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

ProgressCallback = Callable[[int, int], None]  # completed and total counts; it may raise to cancel the map


def _ignore_progress(completed_count: int, total_count: int) -> None:
    pass


_CONTEXT: ContextVar[tuple[ProgressCallback, int | None]] = ContextVar(
    "progress", default=(_ignore_progress, None)
)


@contextmanager
def track_progress(callback: ProgressCallback, thread_count: int | None = None) -> Iterator[None]:
    """Report the progress of every `map_parallel` in this block, and limit its threads."""
    with _CONTEXT.set((callback, thread_count)):
        yield


def map_parallel[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function` to `items` in order. Threads suffice, because compiled kernels release the GIL."""
    callback, thread_count = _CONTEXT.get()
    thread_count = min(thread_count or os.process_cpu_count() or 1, len(items))

    def run_item(item: Item) -> Result:
        with track_progress(_ignore_progress, thread_count=1):  # a nested map is serial and silent
            return function(item)

    results: list[Result] = []
    with ThreadPoolExecutor(max(thread_count, 1)) as executor:
        outputs = executor.map(run_item, items, buffersize=32) if thread_count > 1 else map(run_item, items)
        for output in outputs:
            results.append(output)
            callback(len(results), len(items))
    return results
