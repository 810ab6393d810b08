"""A file's first rows, with a list above each column that shows and changes its role."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from pll_core.project.uploads import Upload
from pll_core.readers.tables.role_names import ANSWER_ROLES, MANY_COLUMNS
from pll_core.ui.data.corrections import stored
from pll_core.ui.widgets.advice import ITEM_PART, NO_ROLE, ROLE_TITLES

_PER_PAGE = 12
_ITEM_PART = "item part"
_TITLES = {"": NO_ROLE, **ROLE_TITLES, _ITEM_PART: ITEM_PART}
Roles = Mapping[str, Sequence[str]]


def show(upload: Upload, file: str, cells: Mapping[str, list[str]], read: Roles) -> None:
    """`read` holds the roles that the reader gave. The user's own stand in their place."""
    roles = {role: names for role, names in read.items() if role in ROLE_TITLES}
    roles |= upload.choices.reading.get("columns", {})
    role_of = {
        name if name in cells else name.partition(".")[0]: role  # a field, as in "votes.user"
        for role in reversed(ROLE_TITLES)  # a column with two roles shows the main one
        for name in roles.get(role, ())
    }
    names = list(cells)
    start = _first_shown(file, names) if len(names) > _PER_PAGE else 0
    with st.container(horizontal=True, gap="xxsmall"):
        for name in names[start : start + _PER_PAGE]:
            with st.container(width=158, gap="xxsmall"):
                role = role_of.get(name, "")
                change = partial(_give_role, upload.choices.reading, roles, name)
                stored(upload, st.selectbox, f"role-{file}-{name}", role, change)(
                    f"Role of {_spoken(name)}",
                    _TITLES,
                    format_func=_TITLES.__getitem__,
                    label_visibility="collapsed",
                )
                st.html(_column(name, cells[name], used=bool(role)))


def _spoken(name: str) -> str:
    """A column's name for a widget's label, without the marks that Markdown would act on."""
    return " ".join(re.sub(r"[^\w ,.?#%+-]", " ", name).split())[:80] or "the unnamed column"


def _first_shown(file: str, names: list[str]) -> int:
    def title(start: int) -> str:
        last = min(start + _PER_PAGE, len(names))
        return f"Showing columns {start + 1} to {last} of {len(names):,}, from {names[start]}"

    starts = range(0, len(names), _PER_PAGE)
    return st.selectbox(
        "Columns shown",
        starts,
        format_func=title,
        key=f"columns-{file}",
        label_visibility="collapsed",
        width=420,
    )


def _column(name: str, cells: list[str], *, used: bool) -> str:
    lines = "".join(f'<div title="{escape(cell)}">{escape(cell)}</div>' for cell in [name, *cells])
    return f'<div class="pll-column{" pll-used" * used}">{lines}</div>'


def _give_role(reading: dict[str, Any], roles: Roles, column: str, role: str) -> None:
    """Change the keywords of `load` so that this column has this role, and no other."""
    given = reading.setdefault("columns", {})
    adds, role = role in (*MANY_COLUMNS, _ITEM_PART), "item" if role == _ITEM_PART else role
    for other, names in roles.items():
        if column in names and other != role:
            given[other] = [name for name in names if name != column]
            if other in ANSWER_ROLES and not given[other]:
                del given[other]
            if other in ANSWER_ROLES and other in MANY_COLUMNS and not role:
                # Votes that are set aside must not become a feature.
                given["metadata"] = list(dict.fromkeys([*roles.get("metadata", ()), column]))
    if role in ANSWER_ROLES:  # the layout follows from which of them is given
        for other in set(ANSWER_ROLES) - {role}:
            given.pop(other, None)
        for keyword in ("layout", "question", "transpose"):
            reading.pop(keyword, None)
    if role:
        given[role] = list(dict.fromkeys([*(roles.get(role, ()) if adds else ()), column]))
