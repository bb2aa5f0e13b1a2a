import threading
import time
from itertools import pairwise

from core.base.errors import LogcastError
from core.base.parallel import map_parallel
from core.service import jobs
from core.service.jobs import JobQueue


def test_equal_requests_share_one_job():
    queue, gate, calls = JobQueue(), threading.Event(), []

    def record_call(number):
        calls.append(number)
        return gate.wait(20) and number

    assert all(queue.submit_job(record_call, number).is_pending for number in (1, 2, 1, 2))
    gate.set()
    assert [queue.submit_job(record_call, number, timeout_seconds=20).result for number in (1, 2)] == [1, 2]
    assert sorted(calls) == [1, 2]


def test_small_job_finishes_while_large_jobs_run():
    queue, gate = JobQueue(), threading.Event()
    for timeout in range(20, 30):
        queue.submit_job(gate.wait, timeout)
    assert queue.submit_job(abs, -3, timeout_seconds=10).result == 3
    gate.set()


def test_errors_become_messages():
    def raise_error():
        raise LogcastError("Too short.")

    queue = JobQueue()
    assert queue.submit_job(raise_error, timeout_seconds=20).error == "Too short."
    assert "server's log" in queue.submit_job(divmod, 1, 0, timeout_seconds=20).error


def run_until_set(event):
    while not event.is_set():
        map_parallel(lambda _: event.wait(0.001), range(10))


def test_idle_job_is_cancelled_after_timeout(monkeypatch):
    queue, is_stopped = JobQueue(), threading.Event()
    monkeypatch.setattr(jobs, "IDLE_TIMEOUT_SECONDS", 0.05)

    def run_until_cancelled(name):
        try:
            run_until_set(is_stopped)
        except jobs.JobCancelledError:
            is_stopped.set()
            raise

    for name in ("first", "second"):
        queue.submit_job(run_until_cancelled, name)
    assert is_stopped.wait(20)


def test_shared_job_outlives_cancelled_caller(monkeypatch):
    queue, calls = JobQueue(), []
    gate, is_cancelled = threading.Event(), threading.Event()

    def fit():
        calls.append("fit")
        run_until_set(gate)
        return 10

    def predict(step):
        try:
            return queue.share_job("fit", fit) + step
        except jobs.JobCancelledError:
            is_cancelled.set()
            raise

    with monkeypatch.context() as patch:
        patch.setattr(jobs, "POLL_TIMEOUT_SECONDS", 0)
        queue.submit_job(predict, 1)
        assert is_cancelled.wait(20)
    monkeypatch.setattr(jobs, "POLL_TIMEOUT_SECONDS", 60)
    deadline = time.monotonic() + 30
    while queue.submit_job(predict, 2).progress == 0:  # until it reports the shared job's progress
        assert time.monotonic() < deadline
        time.sleep(0.01)
    gate.set()
    assert queue.submit_job(predict, 2, timeout_seconds=60).result == 12 and calls == ["fit"]


def test_job_is_not_cancelled_while_its_caller_waits(monkeypatch):
    monkeypatch.setattr(jobs, "POLL_TIMEOUT_SECONDS", 0)
    queue = JobQueue()
    status = queue.submit_job(queue.share_job, "key", lambda: time.sleep(0.3) or 1, timeout_seconds=60)
    assert status.result == 1


def test_priority_is_on_screen_then_small_by_arrival_then_large_in_turns():
    expected = [
        jobs._Job(view_time=100, cpu_seconds=0.4, start_time=98),
        jobs._Job(view_time=100, cpu_seconds=0.1, start_time=99),
        jobs._Job(view_time=100, cpu_seconds=1, start_time=90),
        jobs._Job(view_time=100, cpu_seconds=500, slice_time=98),
        jobs._Job(view_time=100, cpu_seconds=20, slice_time=99),
        jobs._Job(view_time=90, cpu_seconds=0),
    ]
    assert all(first.get_priority(100) < second.get_priority(100) for first, second in pairwise(expected))
