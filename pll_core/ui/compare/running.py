"""Choosing methods, running them in the background, and keeping the outcome with the project."""

import json
from collections.abc import Hashable, Sequence
from functools import lru_cache, partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.evaluation.cells import Row
from pll_core.evaluation.comparison.curves import curves
from pll_core.evaluation.comparison.entries import (
    BASELINE,
    FOLDS,
    Entry,
    entries,
    entries_as_arrays,
    entries_from,
    json_array,
    title_of,
    usual_methods,
)
from pll_core.evaluation.comparison.standings import Standings
from pll_core.methods.registry import METHODS
from pll_core.progress import Progress
from pll_core.project import jobs
from pll_core.project.store import Project
from pll_core.project.workbench import Workbench
from pll_core.ui.progress import show_work
from pll_core.ui.visitor import visitor

_COMPARISON, _CURVES = "comparison", "curves"


def _job(project: Project, name: str) -> Hashable:
    """Each visitor has their own, so that nobody waits for another's."""
    return project.folder, name, visitor()


def _stored_entries(project: Project) -> list[Entry]:
    stored = project.derived(_COMPARISON)
    return entries_from(stored) if stored else []


def stored_standings(project: Project) -> Standings | None:
    """Scored afresh, so that an audit made after the comparison counts at once."""
    if (version := project.derived_version(_COMPARISON)) is None:
        return None
    journal = Workbench.of(project).journal
    with journal.lock:
        ledger = journal.ledger
        audited = {
            drawn.item: label
            for audit in reversed(journal.audits)
            for drawn in audit.sample
            if (label := ledger.answer(drawn.item, audit.mode))
        }
    return _standings(project, (project.data_stem, version), tuple(audited.items()))


@lru_cache(maxsize=2)
def _standings(
    project: Project, version: Hashable, audited: tuple[tuple[str, str], ...]
) -> Standings | None:
    """The same object until something changes, so that a rerun does not visit every item."""
    found = _stored_entries(project)
    return Standings(project.dataset, found, dict(audited)) if found else None


def stored_curves(project: Project) -> Row | None:
    stored = project.derived(_CURVES)
    return json.loads(stored["json"].item()) if stored else None


def _compare(project: Project, methods: Sequence[str], progress: Progress) -> None:
    """Each method is kept as it finishes. Only new ones are run, unless nothing is new."""
    stem, dataset, earlier = project.data_stem, project.dataset, _stored_entries(project)
    again = {entry.method for entry in earlier if not entry.problem} == set(methods)
    kept = {e.method: e for e in earlier if e.method in methods and not e.problem}
    wanted = [method for method in methods if again or method not in kept]
    if not wanted:
        project.keep_derived(_COMPARISON, entries_as_arrays(list(kept.values())), stem)
    for entry in entries(dataset, wanted, 0, FOLDS, progress):
        kept[entry.method] = entry
        if len(kept) > 1:
            project.keep_derived(_COMPARISON, entries_as_arrays(list(kept.values())), stem)


def method_bar(project: Project, standings: Standings | None) -> list[str]:
    """The picked methods. While a comparison runs, its progress follows."""
    job, earlier = (
        _job(project, _COMPARISON),
        [e.method for e in standings.entries] if standings else [],
    )
    busy, choices = jobs.is_running(job), [name for name in METHODS if name != BASELINE]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = st.multiselect(
            "Methods to set against the majority vote",
            choices,
            [name for name in earlier or usual_methods(project.dataset) if name in choices],
            title_of,
            key=f"compare-{project.folder.name}",
            placeholder="Pick one or more",
            persist_state="session",
        )
        if st.button(
            "Compare", type="primary", icon=":material/play_arrow:", disabled=busy or not picked
        ):
            jobs.start(job, partial(_compare, project, [BASELINE, *picked]))
            st.rerun()
    show_work(job, was_running=busy)
    return picked


def curves_button(
    project: Project, methods: Sequence[str], label: str, place: DeltaGenerator
) -> None:
    job = _job(project, _CURVES)
    busy = jobs.is_running(job)

    def work(progress: Progress) -> None:
        stem = project.data_stem
        drawn = curves(project.dataset, methods, 0, progress)
        project.keep_derived(_CURVES, json_array(drawn), stem)

    if place.button(label, icon=":material/show_chart:", disabled=busy or not methods):
        jobs.start(job, work)
        st.rerun()
    show_work(job, was_running=busy)
