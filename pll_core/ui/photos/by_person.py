"""The server's half of review by person; people_list.js is the browser's."""

import json
from functools import partial
from typing import Any
from urllib.parse import urlencode

import numpy as np
import streamlit as st

from pll_core.data.outcomes import NONE, OUTCOMES
from pll_core.inference.result import Result
from pll_core.project import boxes
from pll_core.project.face_decisions import caption_names, name_faces, named_twice
from pll_core.project.people import People, found, people_of, suggestion
from pll_core.project.photo_index import PhotoIndex, photo_index
from pll_core.project.photo_review import ALL
from pll_core.project.project import Project
from pll_core.project.shared_review import SharedReview
from pll_core.review.decisions import BY_PERSON
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import counted, quoted
from pll_core.ui import address
from pll_core.ui.awaited_jobs import drawing
from pll_core.ui.photos import common
from pll_core.ui.photos.by_photo import SESSION
from pll_core.ui.review.component import Command, Reply, seen_in
from pll_core.ui.widgets import text
from pll_core.ui.widgets.theme import label_colour

VIEW = "By person"
_list = common.component("people_list")
_PEOPLE, _FACES, _FACES_OF_A_GROUP = 50, 48, 1000  # on one page
_PARAMETERS = ("list", "name", "list-page", "person", "face", "page")


def show(project: Project, run: int, reviewer: str) -> None:
    st.session_state.pop(SESSION, None)  # its guesses would outlast what is decided here
    _people(project.review, run, reviewer)


@st.fragment
@drawing()
def _people(review: SharedReview, run: int, reviewer: str) -> None:
    if address.get("view") != VIEW:  # a face's photo was opened
        st.rerun()
    common.follow(review, run, boxes.with_drawn_boxes(review, run))
    seen, result, stored = review.log.seen(), review.result(run), review.store.data(run).dataset
    people, query = people_of(result), address.get("name") or ""
    unnamed = address.get("list") == "unnamed"
    listed = people.unnamed if unnamed else found(result, stored, query)
    person, shown = _chosen(result, listed), _page(listed, "list-page", _PEOPLE)
    last = review.last_action(reviewer, BY_PERSON)
    data = common.shared_data(review, run) | {
        "project": review.store.folder.name,
        "link": f"review?{urlencode(address.link(photos=ALL))}",
        "query": query,
        "unnamed": unnamed,
        "totals": [len(people.named), int((people.unnamed > people.no_faces).sum())],
        "people": shown | {"rows": [_entry(result, n, person) for n in shown["rows"]]},
        "person": None if person is None else _person(result, photo_index(stored), person),
        "seen": seen,
        "view": json.dumps([address.get(name) for name in ("person", "face", "page")]),
        "last": last[0].batch if last else "",
    }
    scope = str(review.store.folder), reviewer
    _list.show(scope, stored, data, partial(_carry_out, review, run, reviewer))


def _chosen(result: Result, listed: Indices) -> int | None:
    """Groups have no lasting numbers, so the address names one by a face of it."""
    people = people_of(result)
    if (row := result.dataset.positions.get(address.get("face") or "")) is not None:
        return int(people.of_item[row])
    if (column := people.columns.get(address.get("person") or "")) is not None:
        return column
    if not len(listed):
        return None
    address.put(**_place(result, first := int(listed[0])))
    return first


def _place(result: Result, person: int) -> dict[str, str | None]:
    """The parameters that show this person."""
    people = people_of(result)
    if person < people.others:
        return {"person": people.labels[person], "face": None}
    return {"person": None, "face": result.dataset.items[people.rows(person)[-1]]}


def _page(entries: Indices, parameter: str, size: int) -> dict[str, Any]:
    pages, given = max(-(-len(entries) // size), 1), address.get(parameter) or ""
    page = min(max(int(given), 1), pages) if given.isdecimal() and len(given) < 12 else 1
    return {"page": page, "pages": pages, "rows": entries[(page - 1) * size :][:size].tolist()}


def _title(people: People, person: int) -> str:
    if person < people.others:
        return people.labels[person]
    fixed = {people.others: "Other unnamed faces", people.no_faces: "Not a face"}
    return fixed.get(person, f"Unnamed person {person - people.no_faces}")


def _entry(result: Result, person: int, chosen: int | None) -> dict[str, Any]:
    people = people_of(result)
    rows, unchecked = people.rows(person), int(people.unchecked[person])
    alike = suggestion(result, rows) if person > people.no_faces else -1
    facts = [counted(len(rows), "face")]
    if person < people.others and len(rows):
        facts.append(f"{unchecked:,} to check" if unchecked else "all checked")
    return {
        "title": _title(people, person),
        "facts": " · ".join(facts + [f"looks like {people.labels[alike]}"] * (alike >= 0)),
        "picture": common.face_address(result.dataset, rows[-1]) if len(rows) else None,
        "colour": label_colour(person if person < people.others else -1),
        "alike": people.labels[alike] if alike >= 0 else "",
        "place": _place(result, person),
        "chosen": person == chosen,
    }


def _person(result: Result, index: PhotoIndex, person: int) -> dict[str, Any]:
    people = people_of(result)
    is_group = person > people.no_faces
    page = _page(people.rows(person), "page", _FACES_OF_A_GROUP if is_group else _FACES)
    entry = _entry(result, person, person)
    alike = people.columns.get(entry["alike"])
    examples = [] if alike is None else people.rows(alike)[::-1][:3].tolist()
    return entry | page | {
        "kind": "group" if is_group else "named" if person < people.others else "rest",
        "label": people.label(person),
        "rows": [_tile(result, index, row) for row in page["rows"]],
        "examples": [common.face_address(result.dataset, row) for row in examples],
    }  # fmt: skip


def _tile(result: Result, index: PhotoIndex, row: int) -> dict[str, Any]:
    """`beside` has the other faces of its photo, so that a name can be known to be taken."""
    dataset, people, number = result.dataset, people_of(result), index.of_item[row]
    gold, fixed = bool(dataset.gold and dataset.gold[row]), dataset.fixed[row] >= 0
    others = [other for other in index.rows(number) if other != row] if number >= 0 else []
    alike = result.suggested[row] if people.of_item[row] == people.others else -1
    confidence = result.confidence[row]
    status = "no name" if np.isnan(confidence) else f"{text.percent(confidence)} sure"
    if people.label(people.of_item[row]) == NONE and not np.isnan(confidence):
        status = f"{text.percent(confidence)} unnamed"  # it says nothing about a suggested name
    if (disputed := result.review_flags.get("disputed")) is not None and disputed[row]:
        status = "disputed"
    photo = index.ids[number] if number >= 0 else None
    return {
        "item": dataset.items[row],
        "picture": common.face_address(dataset, row),
        "status": "given" if gold else "✓ checked" if fixed else status,
        "gold": gold,
        "checked": bool(fixed),
        "alike": people.labels[alike] if alike >= 0 else "",
        "beside": [[dataset.items[o], people.label(people.of_item[o])] for o in others],
        "photo": photo,
    }


def _carry_out(review: SharedReview, run: int, reviewer: str, command: Command) -> Reply | None:
    action = command["action"]
    if action == "label":
        return _label(review, run, reviewer, command)
    if action == "undo":
        target, token = str(command["target"]), str(command["token"])
        return common.undone(review.undo(run, reviewer, target, token))
    if action == "show":
        wanted = {
            name: value for name, value in command["parameters"].items() if name in _PARAMETERS
        }
        address.put(**{name: str(value) if value else None for name, value in wanted.items()})
    elif action == "photo":
        address.put(view=None, photos=ALL, find=None, photo=str(command["photo"]))
    return None if action == "poll" else Reply()


def _label(review: SharedReview, run: int, reviewer: str, command: Command) -> Reply:
    """A face that is `rejected` may be another person of its caption, which its photo will show."""
    dataset = boxes.data_to_show(review.store, run).dataset
    labels = dict.fromkeys(map(str, command["items"]), label := str(command["label"]))
    rows = {item: row for item in labels if (row := dataset.positions.get(item)) is not None}
    rejected = command.get("rejected")
    again = [
        i for i, row in rows.items() if rejected and {*caption_names(dataset, row)} - {rejected}
    ]
    token, seen = str(command["token"]), seen_in(command)
    outcome = name_faces(review, dataset, reviewer, BY_PERSON, labels, token, seen, again)
    review.learn_soon(run)
    reply = common.saved(outcome)
    if not outcome.saved or label in OUTCOMES:
        return reply
    if command.get("whole"):
        address.put(person=outcome.saved[0].label, face=None, page=None)
    named, stored = [line.item for line in outcome.saved], review.store.data(run).dataset
    if twice := named_twice(stored, review.result(run).outcomes, named):
        warning = f'"{label}" is now on more than one face of {quoted(twice, 3)}.'
        return Reply(reply.said, f"{reply.error} {warning}".strip())
    return reply
