"""What the page shows: one run or two, and one item or the whole set."""

from pathlib import Path

import numpy as np
import streamlit as st

from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices
from pll_core.runtime.cache import cached_per_owner
from pll_core.ui import address
from pll_core.ui.explain.frame import ShownRun
from pll_core.ui.shell.session import require_run, run_title
from pll_core.ui.widgets import item, text

_STYLE = Path(__file__).with_name("style.css")
_VIEWS = {"item": "One item", "set": "Whole set"}
_LISTED = 500
_ABOUT_ONE_ITEM = ("supposed", "candidate")


def heading_and_runs() -> list[ShownRun]:
    """The current run, and the one that is set beside it if there is one."""
    st.html(_STYLE)
    bar = text.title_bar("Explain")
    project, current = require_run(bar)
    key = project.store.data(current).key  # only runs on the same data can stand side by side
    runs = {run.id: run for run in project.store.runs if project.store.data(run.id).key == key}
    others = {str(id_): run_title(run) for id_, run in runs.items() if id_ != current}
    with bar:
        beside = _beside(others) if others else None
    chosen = [current] if beside is None else [current, int(beside)]
    return [
        ShownRun(project, runs[id_], project.review.result(id_), project.store.result(id_))
        for id_ in chosen
    ]


def _beside(others: dict[str, str]) -> str | None:
    return st.selectbox(
        "Side by side with",
        others,
        index=None,
        format_func=lambda id_: f"Beside {others[id_]}",
        placeholder="Set another run beside it",
        label_visibility="collapsed",
        width=340,
        **address.choice("beside", others),
    )


def item_or_whole_set(result: Result) -> int | None:
    """The row of the item to explain, or None for the whole set."""
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "View",
            _VIEWS,
            format_func=_VIEWS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **address.choice("view", _VIEWS, "item"),
        )
        if view == "set":
            return None
        row, unknown = _wanted_row(result)
        _picker(result, row)
    if unknown:
        text.problem(f'There is no item "{unknown}" in this project. The least sure one is shown.')
    return row


def _wanted_row(result: Result) -> tuple[int, str]:
    """The row of the address's item or else of the least sure, and any id that the data lacks."""
    dataset, linked = result.dataset, address.get("item") or ""
    row = dataset.positions.get(linked, int(item.least_sure_first(result)[0]))
    if not linked:
        address.put(item=dataset.items[row])
    return row, linked * (linked != dataset.items[row])


@cached_per_owner
def _places(result: Result) -> Indices:
    return np.argsort(item.least_sure_first(result))


def _picker(result: Result, row: int) -> None:
    ids, order, place = result.dataset.items, item.least_sure_first(result), _places(result)[row]
    listed = [ids[other] for other in order[:_LISTED]] + [ids[row]] * int(place >= _LISTED)
    chosen = ids[row] if address.get("item") == ids[row] else None
    st.selectbox(
        "Item",
        listed,
        index=None,
        accept_new_options=len(ids) > _LISTED,
        label_visibility="collapsed",
        icon=":material/search:",
        width=320,
        **address.control("item", chosen, lambda typed: typed, _ABOUT_ONE_ITEM),
    )
    for title, to in (("Previous", place - 1), ("Next", place + 1)):
        step = {"item": ids[order[to % len(order)]], **dict.fromkeys(_ABOUT_ONE_ITEM)}
        st.button(title, disabled=not 0 <= to < len(order), on_click=address.put, kwargs=step)
    hint = " Type an id to open any other." * (len(ids) > _LISTED)
    st.caption(f"Item {place + 1:,} of {len(ids):,}, least sure first.{hint}")
