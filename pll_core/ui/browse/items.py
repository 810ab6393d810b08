"""The server's half of the facets and of the gallery or table; the scripts are the browser's."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from pll_core.analysis.browse.columns import metadata_cells, titles
from pll_core.analysis.browse.facets import facet
from pll_core.analysis.browse.query import Condition, by_column, in_words
from pll_core.figures.palette import label_colour
from pll_core.figures.plot_text import shortened
from pll_core.inference.result import Result
from pll_core.project import saved_views
from pll_core.project.folders import StoredData
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import counted
from pll_core.ui import address, selection
from pll_core.ui.review.component import shown
from pll_core.ui.widgets import item, text

PAGE = 48
_HERE, _KEY, _ACK = Path(__file__).parent, "browse-items", "browse-ack"
_OPEN_AT_FIRST = {"label": "", "confidence": ""}
_OF_LABELS = ("label", "candidates", "runner_up")
_IN_THE_TABLE = 40  # columns of metadata
_PLAIN_PARAMETERS = ("page", "like", "open", "sort", "descending", "selection", "search")


def _source(*names: str) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


_mount = st.components.v2.component(
    "browse",
    js=_source("../review/elements.js", "facets.js", "items.js"),
    css=_source("../review/elements.css", "items.css"),
)


def ticked_rows(data: StoredData) -> Indices:
    name, known = address.get("ticked"), data.dataset.positions
    names = saved_views.selection(data.folder.name, name, "ticked") if name else None
    return np.array(sorted(known[each] for each in names or () if each in known), dtype=np.intp)


def _opened() -> dict[str, str]:
    """The facets that are unfolded, each with what was typed to find one of its values."""
    with suppress(ValueError, TypeError, AttributeError):
        return {name: str(find) for name, find in json.loads(address.get("facets") or "").items()}
    return _OPEN_AT_FIRST


def show(
    data: StoredData, result: Result, order: Indices, ticked: Indices, *, table: bool, ranked: bool
) -> None:
    """Draw the facets beside one page of the rows in `order`."""
    chosen, dataset, opened = selection.selector(), result.dataset, _opened()
    where, given = by_column(result, chosen.where), address.get("page") or ""
    pages = max(-(-len(order) // PAGE), 1)
    page = min(max(int(given[:12]), 1), pages) if given.isdecimal() else 1
    rows = order[(page - 1) * PAGE :][:PAGE].tolist()
    metadata = dict(list(metadata_cells(result).items())[:_IN_THE_TABLE]) if table else {}
    chips = [{"text": "Picked items", "clear": "selection"}] * bool(chosen.saved)
    chips += [{"text": f"Words: {chosen.search}", "clear": "search"}] * bool(chosen.search)
    chips += [{"text": in_words(result, each), "column": name} for name, each in where.items()]
    of_all = f"{len(order):,} of " * (len(order) < len(dataset.items))
    content = {
        "ack": st.session_state.get(_ACK),
        "where": [condition for each in where.values() for condition in each],
        "opened": opened,
        "ticked": [dataset.items[row] for row in ticked],
        "facets": _facets(data, result, where, opened),
        "chips": chips,
        "count": of_all + counted(len(dataset.items), "item"),
        "page": page,
        "pages": pages,
        "table": table,
        "answers": "Votes" if dataset.has_votes.any() else "Candidates",
        "sort": None if ranked else address.get("sort") or "confidence",
        "descending": address.get("descending") == "true",
        "columns": [(name, titles(result)[name]) for name in metadata],
        "items": [_entry(result, row, metadata) for row in rows],
    }
    _mount(key=_KEY, data=content, on_command_change=lambda: _carry_out(data))


def _facets(
    data: StoredData,
    result: Result,
    where: dict[str, tuple[Condition, ...]],
    opened: dict[str, str],
) -> list[dict[str, Any]]:
    among, found = selection.selector().before_conditions(data), []
    for name, title in titles(result).items():
        counts = facet(result, name, among, where, opened[name]) if name in opened else {}
        if name in _OF_LABELS:
            codes = (code if value else -1 for value, _, code in counts.get("values", ()))
            counts["colours"] = list(map(label_colour, codes))
        found += [{"name": name, "title": title} | counts] * (name != "item")
    return found


def _entry(result: Result, row: int, metadata: dict[str, Any]) -> dict[str, Any]:
    dataset, label = result.dataset, int(result.fit.labels[row])
    answers = item.candidates_of(dataset, row)
    said = [dataset.labels[each] + item.vote_suffix(dataset, row, each) for each in answers[:6]]
    return shown(dataset, row, 200, 400) | {
        "label": result.outcomes[row] or "no label",
        "colour": label_colour(label),
        "sure": text.percent(result.confidence[row]) if label >= 0 else "",
        "answers": ", ".join(said) + ", …" * (len(answers) > 6),
        "by": result.decided_by[row],
        "flags": ", ".join(item.flags_of(result, row)),
        "cells": [shortened(cells[row].as_py(), 120) for cells in metadata.values()],
    }


def _carry_out(data: StoredData) -> None:
    """Write a command to the address. It has every change that was not yet acknowledged."""
    command = st.session_state.get(_KEY, {}).get("command")
    if not command or command["token"] == st.session_state.get(_ACK):
        return
    st.session_state[_ACK] = command["token"]
    values = {
        name: command[name] and str(command[name]) for name in _PLAIN_PARAMETERS if name in command
    }
    if "where" in command:
        written = tuple("".join(condition) for condition in command["where"])
        values["where"] = replace(selection.selector(), where=written).parameters().get("where")
    if "opened" in command:
        values["facets"] = json.dumps(command["opened"], ensure_ascii=False, separators=(",", ":"))
    if "ticked" in command:
        names = sorted(map(str, command["ticked"]))
        values["ticked"] = names and saved_views.save_selection(data.folder.name, names, "ticked")
    address.put(**{name: value or None for name, value in values.items()})
