"""From a compared method to a run of it, which the other pages can show."""

from dataclasses import replace

import streamlit as st

from pll_core.analysis.compare.entries import title_of
from pll_core.methods.base.settings import settings_of
from pll_core.methods.registry import METHODS
from pll_core.project.apply_change import next_recipe
from pll_core.project.project import Project
from pll_core.runtime.errors import counted
from pll_core.ui import address
from pll_core.ui.roles import is_lead
from pll_core.ui.routes import page_named
from pll_core.ui.widgets import text
from pll_core.ui.widgets.start_run import is_busy, start_run


def run_of(project: Project, method: str) -> int | None:
    """The newest run of this method on the present data, with the settings that were compared."""
    defaults = {name: setting.default for name, setting in settings_of(METHODS[method]).items()}
    alike = (
        run.id
        for run in project.store.runs
        if run.recipe.method == method
        and not run.older_data
        and defaults | run.recipe.settings == defaults
    )
    return next(alike, None)


def offer(project: Project, method: str) -> None:
    """Draw a link to the method's run, or a button that makes one."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if run := run_of(project, method):
            st.page_link(
                page_named("disambiguate"),
                label=f"See the labels of run {run}: {title_of(method)}",
                icon=":material/arrow_forward:",
                query_params=address.link(run=str(run)),
            )
        elif is_lead():
            last = next_recipe(project.store, project.dataset)
            if st.button(
                f"Run {title_of(method)}", icon=":material/rule:", disabled=is_busy(project)
            ):
                start_run(project, replace(last, method=method, settings={}, seed=0))
            if last.excluded:
                left_out = counted(len(last.excluded), "annotator")
                text.faint(f"It leaves out {left_out}, like the last run. The comparison did not.")
