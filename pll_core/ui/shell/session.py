"""The project and the run that the address names."""

from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.methods.registry import METHODS
from pll_core.project import background_jobs, folders, workspace
from pll_core.project.folders import DamageError, Run
from pll_core.project.project import Project
from pll_core.project.shared_review import OLDER_DATA
from pll_core.ui import address
from pll_core.ui.awaited_jobs import is_awaited
from pll_core.ui.routes import page_named
from pll_core.ui.widgets import text, unfinished_upload
from pll_core.ui.widgets.progress import show_work
from pll_core.ui.widgets.start_run import followed_after, is_busy, own_latest_run


def current_folder() -> Path | None:
    """The project's folder, which does not exist while the project is being made."""
    return workspace.folder_named(address.get("project") or "")


def current_project() -> Project | None:
    folder = current_folder()
    return folders.shared_project(folder) if folder and folders.is_project(folder) else None


def open_project(folder: Path | None, page: str) -> NoReturn:
    """Go to a page of this project and its newest run; without a folder, to the first screen."""
    if folder is None:  # an empty name outranks the project that `pll app` was given
        address.change_project(**({"project": ""} if workspace.launched_project() else {}))
    elif folder == current_folder() and (after := address.get("after")):
        address.change_project(project=folder.name, after=after)
    elif background_jobs.is_running(folder):
        address.change_project(project=folder.name, after="0")
    else:
        address.change_project(project=folder.name)
    st.switch_page(page_named(page))


def stop_with_next_step(message: str, page: str, action: str) -> NoReturn:
    with st.container(key="next-step", horizontal_alignment="center"):
        st.markdown(message, text_alignment="center")
        st.page_link(page_named(page), label=action, icon=":material/arrow_forward:")
    st.stop()


def require_project() -> Project:
    folder = current_folder()
    if project := current_project():
        _await_repair(project)
        return project
    if folder:
        show_work(folder)
        if is_awaited(background_jobs.find(folder)) or unfinished_upload.offer(folder):
            st.stop()
    say_if_missing()
    stop_with_next_step(
        "No data is open. Pick a sample or drop in your files.", "data", "Load data"
    )


def say_if_missing() -> None:
    """Say so if the address names a project that is not there, and is not being made."""
    name, folder = address.get("project"), current_folder()
    if name and not (folder and (folders.is_project(folder) or background_jobs.find(folder))):
        text.problem(f'There is no project "{name}" here. It may have been deleted or moved.')


def _await_repair(project: Project) -> None:
    """While damaged data is being loaded again, show that work and not the damage."""
    busy = is_busy(project)
    try:
        _ = project.dataset
    except DamageError:
        show_work(project.folder)
        if busy:
            st.stop()
        raise


def run_title(run: Run) -> str:
    without = f", without {len(run.recipe.excluded)} of the annotators" * bool(run.recipe.excluded)
    without += ", with a prior" * (run.recipe.prior is not None)
    without += ", with label weights" * bool(run.recipe.label_weights)
    older = " (older data)" * run.older_data
    return f"Run {run.id}{older}: {METHODS[run.recipe.method].title}{without}"


def current_run(project: Project, bar: DeltaGenerator | None = None) -> int | None:
    """The id of the run to show, with a list in `bar` to choose another; None without runs.

    It changes only by this tab's doing: a choice, or a run or a change of data that it started.
    """
    busy, own = is_busy(project), own_latest_run(project)  # in this order, or a run may be missed
    runs = {run.id: run for run in project.store.runs}
    if not runs:
        return None
    newest = max(runs, key=lambda id_: (not runs[id_].older_data, id_))
    linked, after = address.get("run"), followed_after(project, busy=busy)
    chosen = next((id_ for id_ in runs if str(id_) == linked), newest)
    if linked not in (None, str(chosen)):
        text.problem(f'This project has no run "{linked}". Run {chosen} is shown.')
    if after.isdecimal() and linked and own in runs and own > int(after):
        chosen, after = own, str(own)
    elif after and not busy and runs[chosen].older_data and not runs[newest].older_data:
        chosen = newest  # a change was taken back, which needs no new run
    address.put(run=str(chosen), after=after if after and busy else None)
    if len(runs) > 1:
        (bar or st.container()).selectbox(
            "Result shown",
            runs,
            format_func=lambda id_: run_title(runs[id_]),
            width=320,
            label_visibility="collapsed" if bar else "visible",
            **address.choice("run", runs),
        )
    elif bar:
        bar.caption(run_title(runs[chosen]), width="content")
    if runs[chosen].older_data:
        _offer_present_run(runs[newest])
    return chosen


def _offer_present_run(newest: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            text.notes([OLDER_DATA])
        if not newest.older_data:
            st.button(
                f"Show run {newest.id}, on the present data",
                type="primary",
                on_click=lambda: address.put(run=str(newest.id)),
            )


def require_run(bar: DeltaGenerator | None = None) -> tuple[Project, int]:
    project = require_project()
    if run := current_run(project, bar):
        return project, run
    if is_awaited(background_jobs.find(project.folder)):
        show_work(project.folder)
        st.stop()
    stop_with_next_step("This data has no result yet.", "disambiguate", "Run a method")
