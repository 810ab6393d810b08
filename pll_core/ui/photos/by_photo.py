"""The server's half of review by photo; photo_card.js is the browser's."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pll_core.data.outcomes import NONE, OUTCOMES
from pll_core.data.photos import Photo
from pll_core.project import boxes
from pll_core.project.face_decisions import caption_names, in_plain_words
from pll_core.project.people import people_of
from pll_core.project.photo_review import KINDS, TO_REVIEW, Face, PhotoSession
from pll_core.project.project import Project
from pll_core.review import wording
from pll_core.review.decisions import BY_PHOTO
from pll_core.runtime.errors import InputError, counted
from pll_core.ui import address
from pll_core.ui.awaited_jobs import drawing
from pll_core.ui.photos import common
from pll_core.ui.review.component import Command, Reply, seen_in
from pll_core.ui.roles import is_lead
from pll_core.ui.server.photo_routes import picture_address
from pll_core.ui.widgets import text
from pll_core.ui.widgets.theme import label_colour

SESSION = "photo-session"
_card = common.component("photo_card", "photo_stage", "photo_parts")
_STRIP = 10


def show(project: Project, run: int, reviewer: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="photo-filter"):
        kind = st.segmented_control(
            "Photos",
            KINDS,
            required=True,
            label_visibility="collapsed",
            **address.choice("photos", KINDS, TO_REVIEW, resets=["photo"]),
        )
        query = st.text_input(
            "Find a photo",
            placeholder="Find by file name or caption",
            icon=":material/search:",
            label_visibility="collapsed",
            width=320,
            **address.control(
                "find", address.get("find") or "", lambda new: new or None, ["photo"]
            ),
        )
    key = project, reviewer, kind, query
    kept_for, session = st.session_state.get(SESSION, (None, None))
    if kept_for != key or session.run != run:
        session = PhotoSession(project.review, run, reviewer, kind, query)
        st.session_state[SESSION] = key, session
        project.review.learn_soon(run)  # from decisions that the run has not seen yet
    _photo(session, run)


@st.fragment
@drawing()
def _photo(session: PhotoSession, run: int) -> None:
    session.refresh()
    common.follow(session.review, run, session.run)
    review, photo, missing = session.review, address.get("photo"), ""
    if photo not in session.index.numbers:
        missing = f'This data has no photo "{photo}".' * bool(photo)
        address.put(photo=(photo := session.after(None)))
    if photo:
        session.visit(photo)
    upcoming = session.after(photo) if photo else None
    last = review.last_action(session.reviewer, BY_PHOTO)
    data: dict[str, Any] = common.shared_data(review, run) | {
        "filter": [session.kind, session.query],
        "photo": photo and _view(session, photo),
        "upcoming": upcoming and _view(session, upcoming),
        "progress": _progress(session),
        "missing": missing,
        "finished": _why_no_photo(session),
        "strip": _strip(session, photo),
        "last": {"batch": last[0].batch, "time": last[0].time} if last else None,
    }
    data["poll"] |= photo is None and session.kind == TO_REVIEW and session.left > 0
    scope = str(review.store.folder), session.reviewer
    _card.show(scope, session.dataset, data, partial(_carry_out, session))


def _progress(session: PhotoSession) -> dict[str, Any]:
    total = session.total
    if session.kind != TO_REVIEW:
        return {"words": counted(total, "photo"), "share": None}
    done = total - session.left
    return {"words": f"{done:,} of {counted(total, 'photo')} done", "share": done / max(total, 1)}


def _why_no_photo(session: PhotoSession) -> str:
    if not session.total:
        return "No photo matches."
    if session.left:
        return "Other reviewers hold the photos that are left."
    return "Every face here has a decision. Choose All to look at a photo again."


def _strip(session: PhotoSession, photo: str | None) -> list[dict[str, Any]]:
    """The photos of a search or a list around the one that is shown. The queue has none."""
    if session.kind == TO_REVIEW and not session.query:
        return []
    listed, photos = session.listed(), session.dataset.photos or ()
    here = int(np.searchsorted(listed, session.index.numbers.get(photo or "", 0)))
    start = max(min(here - 2, len(listed) - _STRIP), 0)
    around = (photos[number] for number in listed[start : start + _STRIP])
    return [{"id": each.id, "picture": picture_address(each.picture)} for each in around]


def _view(session: PhotoSession, photo_id: str) -> dict[str, Any]:
    photo, faces = session.dataset.photo_by_id[photo_id], session.faces(photo_id)
    named = [mention.name for mention in photo.mentions]
    named += [name for face in faces for name in caption_names(session.dataset, face.row)]
    others = [name for face in faces for name in (face.label, face.guess.label, face.guess.alike)]
    known = [name for name in dict.fromkeys([*named, *others]) if name and name not in OUTCOMES]
    return {
        "id": photo.id,
        "seen": session.seen,
        "size": photo.size,
        "picture": picture_address(photo.picture),
        "caption": photo.caption,
        "mentions": [[mention.written, mention.name] for mention in photo.mentions],
        "named": list(dict.fromkeys(named)),
        "people": [_person(session, name, photo) for name in known],
        "faces": [_face(session, face) for face in faces],
    }


def _person(session: PhotoSession, name: str, photo: Photo) -> dict[str, Any]:
    """A name with its colour, and the surest of its faces in another photo."""
    result = session.result
    people = people_of(result)
    column = people.columns.get(name, -1)
    surest = people.rows(column)[::-1][:5].tolist() if column >= 0 else []
    parents = result.dataset.parents or ()
    example = next((row for row in surest if parents[row] != photo.id), None)
    return {
        "name": name,
        "colour": label_colour(column),
        "example": None if example is None else common.face_address(result.dataset, example),
    }


def _face(session: PhotoSession, face: Face) -> dict[str, Any]:
    dataset, verdict, chances = session.dataset, face.verdict, face.guess.chances
    assert dataset.boxes is not None
    drawing = boxes.drawn(session.history, face.item)
    state = "gold" if face.gold else "open" if face.is_open else "decided"
    if verdict and not verdict.label and state == "decided":
        state = "disputed" if verdict.disputed else "unsure"
    standing = wording.standing(verdict, session.reviewer) if verdict else ""
    return {
        "item": face.item,
        "box": dataset.boxes[face.row].tolist(),
        "picture": common.face_address(dataset, face.row),
        "label": face.label,
        "state": state,
        "standing": in_plain_words(standing),
        "confidence": chances.get(face.label),
        "percents": [[name, text.percent(chance)] for name, chance in chances.items()],
        "alike": face.guess.alike if face.guess.label == NONE else "",
        "drawn": drawing and {"time": drawing.time, "own": drawing.by == session.reviewer},
    }


def _carry_out(session: PhotoSession, command: Command) -> Reply | None:
    """A command names the photo that it was given on, and any that the browser went on to."""
    action, token, photo = command["action"], str(command["token"]), command.get("photo")
    review, reply = session.review, Reply()
    if action == "poll":  # it may cross with a change of the filter, which chooses the photo
        return None
    address.put(photo=photo)  # where a refusal leaves the reviewer
    if action in ("label", "accept") and command["labels"]:
        labels = {str(item): str(label) for item, label in command["labels"]}
        reply = common.saved(outcome := session.decide(labels, token, seen_in(command)))
        if outcome.warning:
            return reply
    elif action == "skip":
        reply = common.saved(session.skip(str(photo), token))
    elif action == "undo":
        outcome = review.undo(session.run, session.reviewer, str(command["target"]), token)
        reply = common.undone(outcome)
        photo = (session.photo_of(outcome.saved[0].item) if outcome.saved else None) or photo
    elif action == "back":
        photo = session.before(photo)
    elif action == "draw":
        boxes.draw(review, session.run, str(photo), _box_in(command), session.reviewer)
        reply = Reply("Saved: a new box. Give it a name.")
    elif action == "erase":
        item = str(command["item"])
        boxes.erase(review, session.run, item, session.reviewer, anyones=is_lead())
        reply = Reply("Taken back: a drawn box.")
    address.put(photo=command.get("then", photo))
    return reply


def _box_in(command: Command) -> list[float]:
    if len(box := [float(number) for number in command["box"]]) != 4:
        raise InputError("A box needs four numbers.")
    return box
