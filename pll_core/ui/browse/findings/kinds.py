"""Drawing each kind of finding."""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import TypeVar

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.analysis.findings import wording
from pll_core.analysis.findings.confused_labels import NAMES, ConfusedLabels
from pll_core.analysis.findings.duplicates import Duplicates
from pll_core.analysis.findings.rare_labels import further_members
from pll_core.analysis.findings.report import Findings
from pll_core.figures.plot_text import shortened
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import counted
from pll_core.ui import address
from pll_core.ui.browse.findings.actions import Actions
from pll_core.ui.data.own_change import View
from pll_core.ui.roles import is_lead
from pll_core.ui.widgets import item, text
from pll_core.ui.widgets.start_run import is_busy

T = TypeVar("T")
PAGE = "findings-page"
_CARDS, _TILES, _MORE_TILES, _TO_REVIEW = 8, 12, 36, 50
_CHARACTERS = 1000


def duplicates(found: Findings, actions: Actions) -> None:
    if not (groups := _in_steady_order(found.duplicates, actions)):
        st.caption("No item is a copy of another.")
        return
    conflicting, leaking = [g for g in groups if g.conflict], [g for g in groups if g.leaks]
    with actions.card("all duplicates"):
        _say(
            f"{counted(len(groups), 'group')} of copies, {len(conflicting):,} with conflicting "
            f"labels{f' and {len(leaking):,} in more than one split' * bool(leaking)}."
        )
        if leaking:
            text.faint(
                "A copy on both sides of a split makes a test look better than it is. To move it, "
                "add a file of items with the corrected split on the Data page."
            )
        with _buttons():
            for title, some in (
                ("Open all copies", groups),
                ("Open the conflicts", conflicting),
                ("Open those in several splits", leaking),
            ):
                if some:
                    actions.open(np.concatenate([group.rows for group in some]), title)
    for group in _page_of(groups):
        with actions.card(found.ids(group.rows[:1])):
            _say(wording.of_duplicates(group))
            _copies(actions, group.rows)
            with _buttons():
                actions.one_label(group)
                actions.open(group.rows)
                actions.send_to_review(group.rows)


def _in_steady_order(groups: list[Duplicates], actions: Actions) -> list[Duplicates]:
    """A settled group keeps its place until a reload, so no other moves under the pointer."""
    view = actions.project.folder, actions.run
    if st.session_state.get("duplicates-order", (None,))[0] != view:
        st.session_state["duplicates-order"] = view, {g.rows[0]: n for n, g in enumerate(groups)}
    places = st.session_state["duplicates-order"][1]
    return sorted(groups, key=lambda group: places.get(group.rows[0], -1))


def outliers(found: Findings, actions: Actions) -> None:
    if len(found.outliers):
        said = "Unlike the rest, the farthest first. They may not belong in this data."
        _items(actions, said, found.outliers)
    elif actions.result.dataset.has_features.any():
        st.caption("No item lies far from the rest.")
    else:
        st.caption("Outliers need pictures, texts or features. Add them on the Data page.")


def pictures(found: Findings, actions: Actions) -> None:
    remedy = "Add a better file for each on the Data page, or review them."
    for rows, fault in ((found.unreadable, "Missing or unreadable."), (found.blank, "Blank.")):
        if len(rows):
            _items(actions, f"{fault} {remedy}", rows)
    if not len(found.unreadable) + len(found.blank):
        st.caption("No picture is missing, unreadable or blank.")


def labels(found: Findings, actions: Actions) -> None:
    if not found.confused_labels:
        st.caption("No two labels are mixed up much more than the others.")
    names = actions.result.dataset.labels
    for pair in _page_of(found.confused_labels):
        with actions.card((pair.label, pair.other)):
            chips = (text.chip(name, names.index(name)) for name in (pair.label, pair.other))
            st.html(f"{' and '.join(chips)} {escape(pair.reason)}")
            given, half = actions.result.fit.labels[pair.rows], _TILES // 2
            examples = [pair.rows[given == names.index(n)][:half] for n in (pair.label, pair.other)]
            _tiles(actions, pair.rows if pair.by == NAMES else np.concatenate(examples))
            with _buttons():
                _offer_merge(pair, actions)
                actions.open(pair.rows)
                actions.send_to_review(pair.rows, _TO_REVIEW)


def _offer_merge(pair: ConfusedLabels, actions: Actions) -> None:
    view = View.of(project := actions.project)
    if is_lead() and not project.store.is_on_older_data(actions.run):
        name, busy = f"merge-{(pair.label, pair.other)!r}", is_busy(project)
        if view.button("Merge the first into the second", name, disabled=busy):
            view.start(partial(project.merge_labels, {pair.label: pair.other}))
            st.rerun()


def slices(found: Findings, actions: Actions) -> None:
    if not found.slices:
        st.caption(
            "No part of the metadata has more doubt or disagreement than chance explains."
            if actions.result.dataset.other_columns()
            else "Slices need metadata, such as a source or a site. Add it on the Data page."
        )
    doubt = np.nan_to_num(actions.result.confidence)
    for part in _page_of(found.slices):
        with actions.card((part.column, part.value)):
            _say(wording.of_slice(part))
            _tiles(actions, part.rows[np.argsort(doubt[part.rows], kind="stable")])
            with _buttons():
                actions.open(part.rows)
                actions.send_to_review(part.rows, _TO_REVIEW)


def rare_labels(found: Findings, actions: Actions) -> None:
    names, listed = actions.result.dataset.labels, found.rare_labels
    asked = st.selectbox(
        "Further members of",
        names,
        None,
        placeholder="The rare labels, or choose any",
        width=320,
        **address.choice("members", names, resets=(PAGE,)),
    )
    if asked is not None:
        listed = [further_members(actions.result, names.index(asked))]
    elif not listed:
        st.caption("No rare label is likely to have further members.")
    for rare in _page_of(listed):
        with actions.card(("members", rare.label)):
            _say(wording.of_rare_label(rare))
            if len(rare.rows):
                _tiles(actions, rare.rows)
                with _buttons():
                    actions.open(rare.rows)
                    actions.send_to_review(rare.rows)


def _items(actions: Actions, said: str, rows: Indices) -> None:
    with actions.card(said):
        _say(said)
        _tiles(actions, rows, _MORE_TILES)
        with _buttons():
            actions.open(rows)
            actions.send_to_review(rows)


def _page_of(findings: Sequence[T]) -> Sequence[T]:
    if (pages := -(-len(findings) // _CARDS)) < 2:
        return findings
    page = st.pagination(pages, max_visible_pages=7, **address.number(PAGE, 1, pages, 1))
    return findings[(page - 1) * _CARDS :][:_CARDS]


def _say(sentences: str) -> None:
    st.html(f"<div>{escape(sentences)}</div>")


def _tiles(actions: Actions, rows: Indices, most: int = _TILES) -> None:
    item.gallery(actions.result.dataset, rows[:most], actions.result, small=True)
    if len(rows) > most:
        text.faint(f"And {len(rows) - most:,} more.")


def _copies(actions: Actions, rows: Indices) -> None:
    """Large enough to compare: texts stand one under the other, where a changed word shows."""
    result, shown = actions.result, rows[:_TILES]
    if (texts := result.dataset.texts) and not result.dataset.pictures:
        lines = (
            f"<div>{text.chip(result.outcomes[row] or 'no label', result.fit.labels[row])} "
            f'<span class="pll-faint">{escape(result.dataset.items[row])}</span>'
            f'<p class="pll-quote">{escape(shortened(texts[row], _CHARACTERS))}</p></div>'
            for row in shown
        )
        st.html("".join(lines))
    else:
        item.gallery(result.dataset, shown, result)
    if len(rows) > _TILES:
        text.faint(f"And {len(rows) - _TILES:,} more, which get the same label.")


def _buttons() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
