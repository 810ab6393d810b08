"""The scan's progress, and then the findings of one kind."""

from functools import partial

import streamlit as st

from pll_core.analysis.findings.report import Findings
from pll_core.project.findings import kept_scan, make_scan, scan_key
from pll_core.project.folders import LOST_PICTURES
from pll_core.project.project import Project
from pll_core.runtime.cache import cached_per_owner
from pll_core.ui import address
from pll_core.ui.browse.findings import kinds
from pll_core.ui.browse.findings.actions import Actions
from pll_core.ui.data import own_change
from pll_core.ui.explain.background import work_for
from pll_core.ui.shell import refresh
from pll_core.ui.shell.access import ask_name, known_name
from pll_core.ui.widgets import text
from pll_core.ui.widgets.progress import is_learning, show_work

_findings = cached_per_owner(Findings.of)


def show(project: Project, run: int) -> None:
    data = project.store.data(run)
    seen, result = project.review.log.seen(), project.review.result(run)
    with st.container():  # progress comes and goes in here, so the rest keeps its place
        show_work(project.folder)
        own_change.show(project)
        text.notes(note for note in data.dataset.receipt.notes if note == LOST_PICTURES)
        if kept_scan(data) is None:
            work_for(scan_key(data), partial(make_scan, data), "Check the data", now=True)
        if is_learning(project.review, run):
            refresh.await_learning(project, run)
    if (scan := kept_scan(data)) is None:
        return
    found = _findings(result, scan)
    views = {
        "Duplicates": (len(found.duplicates), kinds.duplicates),
        "Outliers": (len(found.outliers), kinds.outliers),
        "Bad pictures": (len(found.unreadable) + len(found.blank), kinds.pictures),
        "Confused labels": (len(found.confused_labels), kinds.labels),
        "Doubtful slices": (len(found.slices), kinds.slices),
        "Rare labels": (len(found.rare_labels), kinds.rare_labels),
    }
    if not (data.dataset.pictures or len(found.unreadable)):
        del views["Bad pictures"]
    if address.get("finding") not in views:  # fixed now, so that settling the last one stays here
        address.put(finding=next((name for name in views if views[name][0]), "Duplicates"))
    kind = st.segmented_control(
        "Kind of finding",
        views,
        format_func=lambda name: f"{name} ({views[name][0]:,})",
        required=True,
        label_visibility="collapsed",
        **address.choice("finding", views, resets=(kinds.PAGE,)),
    )
    with st.container():
        if not (reviewer := known_name()) and any(count for count, _ in views.values()):
            ask_name("Give your name to settle findings", "Go on")
    actions = Actions(project, run, seen, result, reviewer, st.container())
    views[kind or "Duplicates"][1](found, actions)
    actions.show_last()
