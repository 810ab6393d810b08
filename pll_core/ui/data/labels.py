"""The project's labels: finding, merging, renaming and striking out, and pairs that may be one."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from pll_core.analysis.label_totals import label_totals, matching, search_texts
from pll_core.analysis.similar_labels import Suggestion, similar_labels
from pll_core.data.dataset import Dataset
from pll_core.project.changes import Change
from pll_core.project.project import Project
from pll_core.runtime.cache import cached_per_owner
from pll_core.runtime.errors import counted, quoted
from pll_core.ui import address
from pll_core.ui.data.own_change import View
from pll_core.ui.roles import is_lead
from pll_core.ui.widgets import text
from pll_core.ui.widgets.start_run import is_busy

Edit = Callable[..., Change]
_SUGGESTIONS_ON_A_PAGE = 10
_MAX_ROWS = 1000  # of the table, and of each list to choose from
_SHORT_LIST = 13  # labels, which need no search and no scrolling
_TICKED, _TABLES = "labels-ticked", "label-tables-made"
_HEADINGS = {
    "label": "Label",
    "photos": "Photos",
    "items": "Candidate for",
    "votes": "Votes",
    "decided": "Decided",
    "written": "Written as",
    "example": "A caption",
}


class _Survey(NamedTuple):
    totals: pd.DataFrame
    texts: list[str]
    suggestions: list[Suggestion]
    columns: dict[str, int]  # by casefolded name


@cached_per_owner
def _survey(dataset: Dataset, settled: frozenset[tuple[str, str]]) -> _Survey:
    """Labels that reviewers typed count too, since a slip is likeliest there."""
    reviewed = dataset.with_reviewed(dict(settled))
    totals = label_totals(reviewed)
    columns = {label.casefold(): column for column, label in enumerate(reviewed.labels)}
    return _Survey(totals, search_texts(totals), similar_labels(reviewed), columns)


def show(project: Project) -> None:
    view, busy = View.of(project), is_busy(project)
    survey = _survey(project.dataset, frozenset(project.review.settled().items()))
    if "example" in survey.totals:  # captions need the whole width
        listing, (form, pairs) = st.container(), st.columns(2, gap="large")
    else:
        listing, form = st.columns([2, 3], gap="large")
        pairs = form
    with listing:
        found = _table(survey, view)
        if struck := project.store.history().version.labels.struck_names:
            text.faint(f"Struck out: {quoted(struck.values(), 20)}. History takes that back.")
    if not is_lead():
        return
    with form:
        edit = _form(found, survey, view, busy)
    with pairs:
        edit = _suggested(set(found), survey, view, busy) or edit
    if edit:
        view.start(edit)
        st.rerun()


def _table(survey: _Survey, view: View) -> list[str]:
    """Draw the labels that match the search, and return them. A tick chooses one in the form."""
    search, totals = "", survey.totals
    if len(totals) > _SHORT_LIST:
        typed = address.control(
            "find", address.get("find") or "", lambda new: new or None, ["pairs"]
        )
        search = st.text_input("Find a label", placeholder="Part of a name", width=420, **typed)
    found = totals.iloc[matching(survey.texts, search)]
    shown = found[:_MAX_ROWS]
    st.dataframe(
        shown[[name for name in _HEADINGS if name in shown]].rename(columns=_HEADINGS),
        hide_index=True,
        height="content" if len(shown) <= _SHORT_LIST else 390,
        **(_ticks(shown["label"].tolist(), view, search) if is_lead() else {}),
    )
    if len(shown) < len(totals):
        more = " Type part of a name to find the others." * (len(found) > len(shown))
        st.caption(f"{len(shown):,} of {counted(len(totals), 'label')}.{more}")
    return found["label"].tolist()


def _ticks(shown: list[str], view: View, search: str) -> dict[str, Any]:
    """The keywords that keep a table's ticks in step with the labels chosen in the form.

    A change in the form makes a new table, since a browser can miss a selection that is sent to it.
    """
    state, field = st.session_state, view.field("merge")["key"]
    chosen = state.get(field, [])
    if chosen != state.get(_TICKED, []):
        state[_TICKED], state[_TABLES] = chosen, state.get(_TABLES, 0) + 1
    key = f"ticks-{view.last}-{state.get(_TABLES, 0)}-{search}"

    def choose() -> None:
        ticked = [shown[row] for row in state[key]["selection"]["rows"]]
        state[field] = state[_TICKED] = [name for name in chosen if name not in shown] + ticked

    rows = [row for row, name in enumerate(shown) if name in chosen]
    default = {"selection": {"rows": rows}}
    return {
        "key": key,
        "on_select": choose,
        "selection_mode": "multi-row",
        "selection_default": default,
    }


def _form(found: list[str], survey: _Survey, view: View, busy: bool) -> Edit | None:
    st.subheader("Merge, rename or strike out")
    fields = view.field("merge"), view.field("merge-into")
    chosen, target = (st.session_state.get(field["key"]) for field in fields)
    names = list(dict.fromkeys([*found[:_MAX_ROWS], *(chosen or ())]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        old = st.multiselect("Labels", names, placeholder="Choose or tick some", **fields[0])
        new = st.selectbox(
            "New name",
            names + [target] * bool(target and target not in names),
            None,
            placeholder="Choose a label, or type a name",
            accept_new_options=True,
            **fields[1],
        )
    taken = str(new).casefold() in survey.columns and str(new).casefold() not in map(
        str.casefold, old
    )
    action = "Rename" if len(old) == 1 and new and not taken else "Merge"
    with st.container(horizontal=True):
        merge = view.button(
            action, "merge-or-rename", type="primary", disabled=busy or not old or not new
        )
        strike = view.button("Strike out", "strike-out", disabled=busy or not old)
    st.caption(
        "After a merge or a rename, answers and decisions follow, and files that you add later may "
        "keep the old names. A label that is struck out stops being a candidate, also in later "
        "files, but decisions for it stand. The last run is repeated. History takes it back."
    )
    if merge and old and new:
        return partial(view.project.merge_labels, dict.fromkeys(old, str(new)))
    return partial(view.project.strike_out_labels, old) if strike and old else None


def _suggested(found: set[str], survey: _Survey, view: View, busy: bool) -> Edit | None:
    st.subheader("Labels that may be one")
    pairs = [pair for pair in survey.suggestions if pair.label in found or pair.into in found]
    if not pairs:
        used = ", or used by different annotators for the same items" * ("votes" in survey.totals)
        st.caption(f"None are spelled alike{used}.")
    edit, page, size = None, 1, _SUGGESTIONS_ON_A_PAGE
    if (pages := -(-len(pairs) // size)) > 1:
        page = st.pagination(pages, **address.number("pairs", 1, pages, 1))
    for label, into, reason in pairs[(page - 1) * size : page * size]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall"):
                chips = (text.chip(name, survey.columns[name.casefold()]) for name in (label, into))
                st.html(" → ".join(chips))
                text.faint(reason)
            if view.button("Merge these", f"merge-{(label, into)!r}", disabled=busy):
                edit = partial(view.project.merge_labels, {label: into})
    return edit
