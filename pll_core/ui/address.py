"""What a tab shows: project, run, item, selection and controls. The address is their one home.

Pages read with `get` and write with `put`, and tie a widget to a parameter with `choice`, `switch`
or `number`. A reload, a restart and a link then all give the same view. Streamlit empties the
address on a change of page, so `restored` fills it in again.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from pll_core.project import saved_views, workspace
from pll_core.project.selector import PARAMETERS as SELECTION
from pll_core.ui.cookies import visitor

Value = TypeVar("Value")
_IN_EVERY_LINK = ("project", "run", *SELECTION)
_ON_EVERY_PAGE = (*_IN_EVERY_LINK, "after")
_PAGES_WITH_AN_ITEM = ("map", "explain")
_NEVER_KEPT = ("reviewer",)
_SECONDS_TO_DRAW = 5


@dataclass
class _Tab:
    """The tab's memory of its addresses. `controls` has each drawn widget's key and writer."""

    page: str | None = None  # None in a new tab, and "" on the way to another project
    shared: dict[str, str] = field(default_factory=dict)
    views: dict[str, saved_views.Views] = field(default_factory=dict)  # by project
    controls: dict[str, tuple[str, Callable[[Any], str | None]]] = field(default_factory=dict)
    set_at: dict[str, float] = field(default_factory=dict)  # by key, until a control is touched
    on_page: set[str] = field(default_factory=set)  # the keys drawn since this page was opened

    def views_of(self, project: str) -> saved_views.Views:
        if project not in self.views:
            self.views[project] = saved_views.views(project, visitor()) if project else {}
        return self.views[project]


def _tab() -> _Tab:
    return st.session_state.setdefault("address", _Tab())


def get(name: str) -> str | None:
    return st.query_params.get(name)


def put(**values: str | None) -> None:
    """Set parameters, and remove those given as None. It is one step in the browser's history."""
    now = st.query_params.to_dict()
    gone = [name for name, value in values.items() if value is None and name in now]
    if gone:
        st.query_params.from_dict({n: v for n, v in (now | values).items() if v is not None})
    elif changed := {n: v for n, v in values.items() if v is not None and v != now.get(n)}:
        st.query_params.update(changed)
    _remember()


def link(**values: str) -> dict[str, str]:
    """The query of a link that shows this project, run and selection, with these parameters."""
    return {name: value for name in _IN_EVERY_LINK if (value := get(name))} | values


@contextmanager
def restored(page: str) -> Iterator[None]:
    """Run a page with its address filled in, and remember what it leaves there.

    An address that names a project is a whole view, as from a link or the Back button. Any other
    comes from within the app, and gets what this visitor had on that page.
    """
    tab, given = _tab(), st.query_params.to_dict()
    before, tab.page, tab.controls = tab.page, page, {}
    if page != before:  # a control of the same name is a new one to the browser, without its value
        tab.on_page.clear()
    if "project" not in given:
        if before is None and (launched := workspace.launched_project()):
            tab.shared = {"project": launched.name}
        kept = {}
        if before is not None and (page != before or ("project" in tab.shared and not given)):
            kept = _kept(tab, page)
        put(**tab.shared | kept | given)
    _remember()
    try:
        yield
    finally:
        _remember()


def _kept(tab: _Tab, page: str) -> dict[str, str]:
    """The page's last parameters, with the item that was last looked at on any page."""
    views = tab.views_of(tab.shared.get("project", ""))
    kept = views.get(page, {})
    if page == "map" and tab.shared.keys() & SELECTION:  # an item would stand in front of it
        return {name: value for name, value in kept.items() if name != "item"}
    return kept | views.get("item", {}) if page in _PAGES_WITH_AN_ITEM else kept


def _remember() -> None:
    tab, own = _tab(), st.query_params.to_dict()
    if not tab.page:
        return
    before = tab.shared.get("project")
    tab.shared = {name: own.pop(name) for name in _ON_EVERY_PAGE if name in own}
    project = tab.shared.get("project", "")
    views = tab.views_of(project)
    now = {tab.page: {name: value for name, value in own.items() if name not in _NEVER_KEPT}}
    if tab.page in _PAGES_WITH_AN_ITEM and ("item" in own or "item" in views.get(tab.page, {})):
        now["item"] = {"item": own["item"]} if "item" in own else {}
    if project != before or any(views.get(page) != view for page, view in now.items()):
        views.update(now)
        if (folder := workspace.folder_named(project)) and folder.exists():
            saved_views.save_views(project, visitor(), views)


def change_project(**shared: str) -> None:
    """Set what the next page opens with. The present page's parameters are not kept."""
    tab = _tab()
    st.query_params.from_dict({name: v for name, v in tab.shared.items() if name == "project"})
    _remember()
    tab.shared, tab.page = shared, ""


def control(
    name: str,
    value: object,
    written: Callable[[Any], str | None],
    resets: Iterable[str] = (),
    variant: str = "",
) -> dict[str, Any]:
    """The keywords that give any widget this value, and write its changes to a parameter.

    Widgets that share a parameter but not their range each need a `variant` of their own.
    """
    key = f"address-{name}{variant}"
    tab, now = _tab(), time.monotonic()
    tab.controls[name] = key, written
    if key not in tab.on_page or key not in st.session_state or st.session_state[key] != value:
        tab.on_page.add(key)
        st.session_state[key], tab.set_at[key] = value, now
    elif value and key in tab.set_at and now - tab.set_at[key] < _SECONDS_TO_DRAW:
        # Streamlit sends a value once. It is lost if a rerun comes before the widget is drawn.
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: _write_controls(resets)}


def _write_controls(resets: Iterable[str]) -> None:
    """Write every control, since the browser may not yet have the address from the last change."""
    state, drawn = st.session_state, _tab().controls.items()
    _tab().set_at.clear()
    values = {name: written(state[key]) for name, (key, written) in drawn if key in state}
    put(**values | dict.fromkeys(resets))


def choice(
    name: str,
    options: Iterable[Value],
    default: Value | None = None,
    *,
    spelled: Callable[[Value], str] = str,
    resets: Iterable[str] = (),
) -> dict[str, Any]:
    """The keywords that tie a selectbox, radio, tabs or segmented control to a parameter.

    Give the widget no default of its own, except `index=None` for a selectbox that may be empty.
    `spelled` gives an option's form in the address, and a change removes the parameters `resets`.
    """
    given, offered = get(name), list(options)
    value = next((option for option in offered if spelled(option) == given), default)

    def written(new: Any) -> str | None:
        if new in (None, default):
            return None
        # If an option's title has changed since it was drawn, Streamlit gives the old title.
        return spelled(new) if new in offered else get(name)

    return control(name, value, written, resets)


def switch(name: str) -> dict[str, Any]:
    """The keywords that tie a checkbox or toggle, off at first, to a parameter."""
    return control(name, get(name) == "true", lambda on: "true" if on else None)


def number(name: str, low: int, high: int, default: int) -> dict[str, Any]:
    """The keywords that tie a slider, number field or pagination to a parameter."""
    given = get(name) or ""
    value = min(max(int(given), low), high) if given.isdecimal() and len(given) < 12 else default
    return control(name, value, lambda new: None if new == default else str(new))
