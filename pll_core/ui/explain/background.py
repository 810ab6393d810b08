"""Running the Explain page's slow computations as background jobs."""

import math
from collections.abc import Callable, Hashable

import streamlit as st

from pll_core.project import background_jobs
from pll_core.runtime.progress import Progress
from pll_core.ui.awaited_jobs import is_awaited
from pll_core.ui.widgets.progress import show_work

_WAIT_SECONDS = 0.6  # a job that ends within this time appears with the page


def work_for(key: Hashable, work: Callable[[Progress], object], button: str, *, now: bool) -> bool:
    """Show the job's progress, or a button that starts it. True if it has just finished.

    With `now` it starts without a click, unless it failed or was cancelled the last time.
    """
    job = background_jobs.find(key)
    if not is_awaited(job):
        slot = st.empty()
        if not now or (job and job.problem):
            with slot.container(width="content"):
                show_work(key)
                if not st.button(button, key=f"start-{key}"):
                    return False
        slot.empty()
        job = background_jobs.start(key, work)
        if job.ended.wait(_WAIT_SECONDS) and not job.problem:
            return True
    show_work(key)
    return False


def wait_warning(seconds: float) -> str:
    """A suffix such as " (may take 2 min)" for a button's label; "" under 15 seconds."""
    unit, length = ("h", 3600) if seconds > 5400 else ("min", 60)
    return f" (may take {math.ceil(seconds / length):,} {unit})" * int(seconds >= 15)
