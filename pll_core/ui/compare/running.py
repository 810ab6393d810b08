"""Choosing methods, and running them in the background."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.analysis.compare.entries import BASELINE, title_of, usual_methods
from pll_core.methods.registry import METHODS
from pll_core.project import background_jobs
from pll_core.project.project import Project
from pll_core.runtime.progress import Progress
from pll_core.ui import address
from pll_core.ui.compare import outcomes
from pll_core.ui.cookies import visitor
from pll_core.ui.roles import is_lead
from pll_core.ui.widgets import text
from pll_core.ui.widgets.progress import show_work

_CHOICES = [name for name in METHODS if name != BASELINE]


def _chosen(project: Project) -> list[str]:
    """The methods in the address, else those that have been compared, else the usual ones."""
    if (linked := address.get("methods")) == "":
        return []
    return (
        [name for name in dict.fromkeys((linked or "").split(",")) if name in _CHOICES]
        or list(outcomes.compared(project, _CHOICES))
        or usual_methods(project.dataset)
    )


def method_bar(project: Project) -> list[str]:
    """Draw the list of methods, the Compare button and any progress. Returns those picked."""
    picked = _chosen(project)
    address.put(methods=",".join(picked))
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    bar.multiselect(
        "Methods to set against the majority vote",
        _CHOICES,
        format_func=title_of,
        placeholder="Pick one or more",
        **address.control("methods", picked, ",".join),
    )
    look = {"label": "Compare", "type": "primary", "icon": ":material/play_arrow:"}
    busy = work_button(project, outcomes.compare, picked, bar, **look)
    done = outcomes.compared(project, picked)
    if done and not busy and (waiting := [title_of(name) for name in picked if name not in done]):
        lead_in = "Press Compare to add" if is_lead() else "Not compared yet"
        text.faint(f"{lead_in}: {'; '.join(waiting)}.")
    return picked


def work_button(
    project: Project,
    work: Callable[[Project, Sequence[str], Progress], None],
    methods: Sequence[str],
    place: DeltaGenerator,
    **look: Any,
) -> bool:
    """Draw a button that starts `work` as this visitor's own job. Returns whether it is running."""
    job = project.folder, work.__name__, visitor()
    busy = background_jobs.is_running(job)
    if is_lead() and place.button(disabled=busy or not methods, **look):
        background_jobs.start(job, partial(work, project, methods))
        st.rerun()
    show_work(job)
    return busy
