"""Which background jobs a page must still wait for.

A job can end after the page has read the project and before it asks about the job. The page would
then show the old state for good. So a job counts as awaited unless it had ended before the page
began to be drawn.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pll_core.project import background_jobs
from pll_core.project.background_jobs import Job

_ended_before: ContextVar[set[Job] | None] = ContextVar("ended_before", default=None)


@contextmanager
def drawing() -> Iterator[None]:
    """Wrap a page, or a fragment that reads the project. A fragment within a page adds nothing."""
    outer = _ended_before.get()
    token = _ended_before.set(background_jobs.ended_jobs() if outer is None else outer)
    try:
        yield
    finally:
        _ended_before.reset(token)


def is_awaited(job: Job | None) -> bool:
    """Whether the job's outcome may be missing from what is being drawn."""
    ended = _ended_before.get()
    return job is not None and (job.running if ended is None else job not in ended)
