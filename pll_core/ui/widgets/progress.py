"""Showing the progress of runs and model updates, and why one failed."""

from collections.abc import Hashable
from pathlib import Path

import streamlit as st

from pll_core.project import background_jobs, failed_runs
from pll_core.project.shared_review import SharedReview
from pll_core.runtime.errors import counted
from pll_core.ui.awaited_jobs import is_awaited
from pll_core.ui.cookies import visitor
from pll_core.ui.roles import is_lead
from pll_core.ui.widgets import text


def own_key(folder: Path) -> Hashable:
    """The job key of this visitor's run. Each has their own, so nobody waits for another's."""
    return folder, "run", visitor()


def show_work(key: Hashable) -> None:
    """Live progress while the job runs, then a rerun of the page; afterwards, any problem.

    A project's folder stands for this visitor's run on it, or else for the job that makes it.
    """
    own = background_jobs.find(own_key(key)) if isinstance(key, Path) else None
    job = own or background_jobs.find(key)
    if job is not None and is_awaited(job):
        _progress(job, may_cancel=is_lead() or not isinstance(key, Path))
    elif isinstance(key, Path):
        _unfinished(key, job if job and job.owner == visitor() else None)
    elif job is not None and job.problem:
        text.problem(job.problem)


def _unfinished(folder: Path, job: background_jobs.Job | None) -> None:
    """Show why this visitor's runs failed, from the stored notes and the job in memory."""

    def dismiss() -> None:
        failed_runs.forget(folder, visitor())
        if job:
            job.problem = ""

    said = [job.problem if job else "", *failed_runs.unfinished(folder, visitor())]
    if messages := list(dict.fromkeys(filter(None, said))):
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container():
                text.problem(" ".join(messages))
            st.button("Dismiss", type="tertiary", on_click=dismiss)


@st.fragment(run_every=0.4)
def _progress(job: background_jobs.Job, *, may_cancel: bool) -> None:
    """Draw a job's progress bar. Only the visitor who started the job can cancel it."""
    if not job.running:
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xsmall"):
            text.faint("Cancelling" if job.cancelled.is_set() else job.step)
            st.progress(min(max(job.done, 0.0), 1.0))
        if may_cancel and job.owner in ("", visitor()):
            st.button("Cancel", on_click=job.cancelled.set, key=f"cancel-{id(job)}")


def is_learning(review: SharedReview, run: int) -> bool:
    return is_awaited(review.update_job(run))


def update_message(review: SharedReview, run: int) -> str:
    """A sentence on how far the model has learned from the decisions; "" if there is no news."""
    job, moved = review.update_job(run), review.moved.get(run)
    if not review.log.state.size:
        return ""
    if not review.learns(run):
        return "Run the method again to let it learn from the decisions."
    if is_learning(review, run):
        return "The model is learning from the decisions."
    if job is not None and job.problem:
        return f"The model could not be updated. {job.problem}"
    return "" if moved is None else f"The model has learned: {counted(moved, 'other label')} moved."
