"""Background jobs for the server. Users who need the same result share one job.

Every job starts at once. At each progress report, it pauses while enough others have a higher priority, as in
a multilevel feedback queue.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, cast

from cachetools import TTLCache

from ..base.errors import LogcastError
from ..base.parallel import track_progress

MAX_RUNNING_JOBS = 1024  # nearly all are paused, or waiting for a shared job
CONCURRENT_JOB_COUNT = 2  # kernels release the GIL for about half of a job's time, so more would gain nothing
POLL_TIMEOUT_SECONDS = 3  # pages poll twice a second, so a job without a poll for this long is off screen
IDLE_TIMEOUT_SECONDS = 15  # after this long without a poll, a job is cancelled instead of paused
LARGE_JOB_SECONDS = 2  # of CPU time
TIME_SLICE_SECONDS = 0.1
MAX_PAUSE_SECONDS = 1  # then the next job of a lower level gets a time slice, so that it does not starve
_STALL_SECONDS = 1  # a job without a progress report for this long cannot be paused, so none waits for it

STOPPING = threading.Event()  # set when the server shuts down


@dataclass(frozen=True)
class JobStatus[Result]:
    result: Result | None = None
    error: str = ""
    is_pending: bool = False
    progress: float = 0.0  # of the current stage, 0 to 1
    elapsed_seconds: float = 0.0


class JobCancelledError(Exception):
    pass


@dataclass(eq=False)
class _Job:
    """Times are those of `time.monotonic`."""

    future: Future[Any] = field(init=False)
    progress: float = 0.0
    cpu_seconds: float = 0.0
    start_time: float = field(default_factory=time.monotonic)
    slice_time: float = field(default_factory=time.monotonic)  # when its last time slice began
    poll_time: float = field(default_factory=time.monotonic)
    view_time: float = -math.inf  # of the last poll by a page
    runnable_until: float = -math.inf

    def get_priority(self, now: float) -> tuple[int, int, float]:
        """Return the queue level, from 0 (small and on screen) to 3, and the order within that level."""
        is_large = self.cpu_seconds > LARGE_JOB_SECONDS
        level = 2 * (now - self.view_time > POLL_TIMEOUT_SECONDS) + is_large
        # Small jobs of one size run in order of arrival, because in turns they would all finish late.
        return (level, 0, self.slice_time) if is_large else (level, int(self.cpu_seconds), self.start_time)


_CURRENT_JOB: ContextVar[_Job | None] = ContextVar("job", default=None)


class JobQueue:
    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._executor = ThreadPoolExecutor(MAX_RUNNING_JOBS, "job")
        self._running: dict[Hashable, _Job] = {}
        self._polled: TTLCache[Hashable, _Job] = TTLCache(256, IDLE_TIMEOUT_SECONDS)  # results to collect

    def submit_job[Result](
        self,
        function: Callable[..., Result],
        *arguments: Hashable,
        timeout_seconds: float = 0.0,
        is_on_screen: bool = True,
    ) -> JobStatus[Result]:
        """Start `function(*arguments)` unless it is running, and wait until it is `timeout_seconds` old."""
        key, poll_time = (function, arguments), time.monotonic() + timeout_seconds  # waiting is polling
        view_time = poll_time if is_on_screen else -math.inf
        job = self._get_or_start_job(key, lambda: _capture_status(function, arguments), view_time)
        if wait([job.future], job.start_time + timeout_seconds - time.monotonic()).done:
            with suppress(JobCancelledError):
                return cast(JobStatus[Result], job.future.result())
        with self._condition:
            self._polled[key] = job
        elapsed_seconds = time.monotonic() - job.start_time
        return JobStatus(is_pending=True, progress=job.progress, elapsed_seconds=elapsed_seconds)

    def share_job[Result](self, key: Hashable, function: Callable[[], Result]) -> Result:
        """Return `function()`, run once for all callers with this `key`, at the highest of their priorities.

        It is a job of its own, so its work outlives a cancelled caller. Outside jobs it is a plain call.
        """
        if (caller := _CURRENT_JOB.get()) is None and key not in self._running:
            return function()
        job = None
        while not STOPPING.is_set():
            job = self._get_or_start_job(key, function, caller.view_time if caller else time.monotonic(), job)
            if caller:
                caller.progress, caller.runnable_until = job.progress, -math.inf
            if wait([job.future], 2 * TIME_SLICE_SECONDS).done:
                with suppress(JobCancelledError):
                    return cast(Result, job.future.result())
            if caller and time.monotonic() - caller.poll_time > POLL_TIMEOUT_SECONDS:
                break  # releases the caller's thread and its cache locks
        raise JobCancelledError

    def _get_or_start_job(
        self, key: Hashable, function: Callable[[], object], view_time: float, last_seen: _Job | None = None
    ) -> _Job:
        with self._condition:
            job = self._running.get(key) or last_seen or self._polled.get(key)
            if not job or (job.future.done() and job.future.exception()):
                job = self._running[key] = _Job(view_time=view_time)
                job.future = self._executor.submit(self._run_job, key, job, function)
            job.view_time = max(job.view_time, view_time)
            job.poll_time = max(time.monotonic(), job.view_time)
            return job

    def _run_job(self, key: Hashable, job: _Job, function: Callable[[], object]) -> object:
        start_seconds = time.thread_time()

        def report_progress(completed_count: int, total_count: int) -> None:
            job.progress, job.cpu_seconds = completed_count / total_count, time.thread_time() - start_seconds
            if time.monotonic() - job.slice_time > TIME_SLICE_SECONDS:
                self._wait_for_time_slice(job)

        try:
            with _CURRENT_JOB.set(job), track_progress(report_progress, thread_count=1):
                return function()
        finally:
            with self._condition:
                del self._running[key]
                self._condition.notify_all()

    def _wait_for_time_slice(self, job: _Job) -> None:
        with self._condition:
            self._condition.notify_all()
            while True:
                now = time.monotonic()
                job.runnable_until = now + _STALL_SECONDS
                runnable = [other for other in self._running.values() if other.runnable_until > now]
                if STOPPING.is_set() or (len(runnable) > 1 and now - job.poll_time > IDLE_TIMEOUT_SECONDS):
                    raise JobCancelledError
                first = sorted(other.get_priority(now) for other in runnable)[:CONCURRENT_JOB_COUNT]
                # Jobs share the GIL, so one of a lower level would slow the first even on another core.
                priority, is_starved = job.get_priority(now), now - job.slice_time > MAX_PAUSE_SECONDS
                if priority in first and (priority[0] == first[0][0] or is_starved):
                    job.slice_time = now
                    return
                self._condition.wait(_STALL_SECONDS / 4)


def _capture_status[Result](function: Callable[..., Result], arguments: tuple[Any, ...]) -> JobStatus[Result]:
    try:
        return JobStatus(function(*arguments))
    except JobCancelledError:
        raise
    except LogcastError as error:
        return JobStatus(error=str(error))
    except Exception:
        logging.getLogger(__name__).exception("A background job failed.")
        return JobStatus(error="An internal error stopped the computation. The server's log has the details.")


_QUEUE = JobQueue()
submit_job, share_job = _QUEUE.submit_job, _QUEUE.share_job
