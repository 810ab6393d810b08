"""Starting a run, or a change to the data, from a page."""

from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from pathlib import Path

import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.features.encoders.embed import fallbacks
from pll_core.inference.result import Recipe
from pll_core.project import background_jobs, failed_runs, folders, workspace
from pll_core.project.changes import Change
from pll_core.project.project import Project
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress, part
from pll_core.ui import address
from pll_core.ui.cookies import author, visitor
from pll_core.ui.roles import require_lead
from pll_core.ui.widgets.progress import own_key

_FOLLOWED = "followed-after"
_own_runs: dict[tuple[Path, str], int] = {}  # by project and visitor
_being_embedded: dict[Path, tuple[Dataset, Recipe]] = {}


def _start(key: Hashable, folder: Path, work: Callable[[Progress], object]) -> None:
    require_lead()
    who = visitor()

    def noted(progress: Progress) -> None:
        with failed_runs.attempt(folder, who):
            folders.check_writable(folder)
            work(progress)

    background_jobs.start(key, noted)


def _tell_fallbacks(project: Project, who: str, told: Collection[str] = ()) -> None:
    if notes := [note for note in fallbacks(project.dataset.receipt) if note not in told]:
        failed_runs.tell(project.folder, who, " ".join(notes))


def start_project(
    title: str,
    load: Callable[[Progress], Dataset],
    recipe: Recipe,
    once_stored: Callable[[], None] = lambda: None,
    folder: Path | None = None,
    to_embed: Dataset | None = None,
) -> Path:
    """Load the data, store it and run the recipe. Returns the folder that the project will have.

    If only the run fails, the data stays, ready for another method. `to_embed` is the data that
    `load` will embed, whose annotations can give an early result meanwhile.
    """
    folder, who, name = folder or workspace.new_folder(title), visitor(), author()

    def work(progress: Progress) -> None:
        dataset = load(part(progress, 0, 0.6))
        Project.create(folder, dataset, name=title, by=name, progress=part(progress, 0.6, 0.7))
        del dataset  # the run reads the stored copy
        once_stored()
        _tell_fallbacks(project := folders.shared_project(folder), who)
        _own_runs[folder, who] = project.review.add_run(recipe, part(progress, 0.7, 1))

    def with_early_result(progress: Progress) -> None:
        try:
            work(progress)
        finally:
            _being_embedded.pop(folder, None)

    if to_embed is not None:
        _being_embedded[folder] = to_embed, recipe
    _start(folder, folder, with_early_result)
    return folder


def being_embedded(folder: Path) -> tuple[Dataset, Recipe] | None:
    """The data and recipe of a new project that has no result yet because of its embeddings."""
    return _being_embedded.get(folder) if background_jobs.is_running(folder) else None


def start_change(
    project: Project, change: Callable[..., Change], once_stored: Callable[[], None] = lambda: None
) -> None:
    """Start `change` in the background: a `Project` method lacking only `by` and `progress`."""
    _check_idle(project)
    _follow(project)
    who, name = visitor(), author()

    def work(progress: Progress) -> None:
        runs, told = len(project.store.runs), []
        with suppress(folders.DamageError):
            told = fallbacks(project.dataset.receipt)
        change(by=name, progress=progress)
        if len(now := project.store.runs) > runs:
            _own_runs[project.folder, who] = now[0].id
        once_stored()
        _tell_fallbacks(project, who, told)

    _start(own_key(project.folder), project.folder, work)


def start_run(project: Project, recipe: Recipe) -> None:
    _check_idle(project)
    _follow(project)
    who = visitor()

    def work(progress: Progress) -> None:
        _own_runs[project.folder, who] = project.review.add_run(recipe, progress)

    _start(own_key(project.folder), project.folder, work)
    st.rerun()


def _follow(project: Project) -> None:
    """Make this tab show the visitor's next run once it is stored, after a reload too."""
    after = str(max((run.id for run in project.store.runs), default=0))
    address.put(after=after)
    st.session_state[_FOLLOWED] = {project.folder: after}


def followed_after(project: Project, *, busy: bool) -> str:
    """The run after which this tab awaits one of its own; "" if it awaits none.

    The address says so, unless a timer in the browser has sent the one from before the click.
    """
    kept: dict[Path, str] = st.session_state.get(_FOLLOWED, {})
    remembered = kept.get(project.folder, "") if busy else kept.pop(project.folder, "")
    return address.get("after") or remembered


def _check_idle(project: Project) -> None:
    if is_busy(project):
        raise InputError("You have a run going on this project. Wait for it, or cancel it.")


def is_busy(project: Project) -> bool:
    """Whether this visitor has a run going."""
    found = map(background_jobs.find, (project.folder, own_key(project.folder)))
    return any(job and job.running and job.owner == visitor() for job in found)


def own_latest_run(project: Project) -> int | None:
    """The last run that this visitor has made since the server started."""
    return _own_runs.get((project.folder, visitor()))
