"""Slow computations run as background jobs. A page shows their progress, and stays usable meanwhile."""

import time
from collections.abc import Callable, Hashable, Mapping
from typing import cast

import streamlit as st

from core.base.errors import LogcastError
from core.service.jobs import JobStatus, submit_job

WAIT_SECONDS = 1.0  # a job that ends sooner shows no progress, so the page does not flicker
POLL_SECONDS = 0.5


class JobPendingError(Exception):
    """Ends a page early. The page runs again when the job ends."""


def wait_for_job[Result](
    label: str,
    function: Callable[..., Result],
    *arguments: Hashable,
    display_meanwhile: Callable[[], None] = lambda: None,
) -> Result:
    """Return `function(*arguments)`, or display its progress and end the page until it is ready."""
    status = submit_job(function, *arguments, timeout_seconds=WAIT_SECONDS)
    if status.is_pending:
        _display_progress(label, function, arguments)
        display_meanwhile()
        raise JobPendingError
    if status.error:
        raise LogcastError(status.error)
    return cast(Result, status.result)


def poll_job[Result](label: str, function: Callable[..., Result], *arguments: Hashable) -> JobStatus[Result]:
    """Return the status of `function(*arguments)`. If pending, display its progress and continue."""
    status = submit_job(function, *arguments, timeout_seconds=WAIT_SECONDS / 4)
    with st.container():  # always present, so that later elements keep their index
        if status.is_pending:
            _display_progress(label, function, arguments)
    return status


def poll_jobs[Result](
    label: str, function: Callable[..., Result], arguments: Mapping[str, Hashable]
) -> dict[str, JobStatus[Result]]:
    """Run `function` on each named argument in turn. Return the statuses of those that have finished."""
    statuses, deadline = {}, time.monotonic() + WAIT_SECONDS
    with st.container():
        for number, (name, argument) in enumerate(arguments.items(), 1):
            status = submit_job(function, argument, timeout_seconds=max(0.05, deadline - time.monotonic()))
            if status.is_pending:
                _display_progress(f"{label} {name} ({number} of {len(arguments)})", function, (argument,))
                break
            statuses[name] = status
    return statuses


@st.fragment(run_every=POLL_SECONDS)
def _display_progress(label: str, function: Callable[..., object], arguments: tuple[Hashable, ...]) -> None:
    status = submit_job(function, *arguments)
    if not status.is_pending:
        st.rerun()
    st.progress(min(status.progress, 1.0), f"{label}: {status.elapsed_seconds:.0f} s")
