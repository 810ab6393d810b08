"""The gallery or table, with the search above it and what can be done with the selection."""

from functools import partial

import numpy as np
import streamlit as st

from pll_core.inference.result import Result
from pll_core.project.bulk_decisions import Batch
from pll_core.project.project import Project
from pll_core.project.selector import Selector
from pll_core.review.admission import Seen
from pll_core.review.decisions import MAP
from pll_core.runtime.errors import counted
from pll_core.ui import address, selection
from pll_core.ui.browse import detail, items, ordering
from pll_core.ui.review import bulk_actions, last_action
from pll_core.ui.selection import Selection
from pll_core.ui.shell import refresh
from pll_core.ui.shell.access import known_name
from pll_core.ui.widgets import text
from pll_core.ui.widgets.progress import is_learning


def show(project: Project, run: int, *, table: bool) -> None:
    data = project.store.data(run)
    seen, result = project.review.log.seen(), project.review.result(run)
    with st.container():
        order, ranked = ordering.controls(data, result)
    selected = selection.current(data, result)
    if selected.problem:
        text.problem(selected.problem)
        st.button("Show all items", on_click=selection.change, args=(Selector(),))
        return
    if selection.selector():
        inside = np.zeros(len(data.dataset.items), dtype=bool)
        inside[selected.rows] = True
        order = order.compress(inside[order])
    ticked = selection.steady("ticked", items.ticked_rows(data))
    with st.container(key="browse-actions", gap="xsmall"):
        _actions(project, run, seen, result, ticked, selected, ranked)
        last_action.show(project.review, run, known_name(), MAP)
        if is_learning(project.review, run):
            refresh.await_learning(project, run)
    items.show(data, result, order, ticked.rows, table=table, ranked=ranked)
    detail.show(data, result)


def _actions(
    project: Project,
    run: int,
    seen: Seen,
    result: Result,
    ticked: Selection,
    selected: Selection,
    ranked: bool,
) -> None:
    """Act on the ticked items if there are any, and otherwise on the whole selection."""
    data, target = project.store.data(run), ticked if len(ticked.rows) else selected
    if not len(target.rows) or (ranked and target is selected):
        text.faint(
            f"Tick items{'' if ranked else ', or filter them,'} to relabel, review or export them."
        )
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        what = "ticked" if target is ticked else "selected"
        if target is ticked and selection.selector():
            outside = np.isin(ticked.rows, selected.rows, invert=True).sum()
            what += f", {outside:,} of them outside this filter" * bool(outside)
        st.markdown(f"**{counted(len(target.rows), 'item')} {what}**", width="content")
        with st.container(width="content" if known_name() else 460):
            batch = Batch(project.review, run, seen, result, target.rows)
            bulk_actions.show(batch, target.token, lambda: address.put(ticked=None))
        if target is ticked:
            keep = partial(selection.select, data, ticked.rows, like=None, about=None, by=None)
            st.button("Make these the selection", on_click=keep)
            st.button("Untick all", type="tertiary", on_click=lambda: address.put(ticked=None))
        else:
            selection.next_steps("map", "review", "deliver")
