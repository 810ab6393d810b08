"""The server's half of the review card; review_card.js is the browser's."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pll_core.data.outcomes import NONE, OUTCOMES
from pll_core.figures.plot_text import shortened
from pll_core.inference.result import Result
from pll_core.project.review_session import ReviewSession
from pll_core.review import wording
from pll_core.runtime.cache import cached_per_owner
from pll_core.runtime.errors import counted
from pll_core.ui.awaited_jobs import drawing
from pll_core.ui.review.component import Command, Component, Reply, examples_of, seen_in, shown
from pll_core.ui.widgets import in_photo, item, text
from pll_core.ui.widgets.progress import is_learning, update_message
from pll_core.ui.widgets.theme import label_colour

_card_component = Component("review_card")
_KEYS = "1234567890"
_OPTIONS, _SIMILAR, _COMPLETED = 9, 5, 3000
_SIDE, _CHARACTERS = 768, 20_000
_ALL_LABELS_UP_TO = 20  # in an audit


@st.fragment
@drawing()
def show(session: ReviewSession) -> None:
    if session.data_changed:
        st.rerun()  # the whole page, which says so and starts a new session
    review = session.review
    data = {
        "session": session.id,
        "card": None if session.item is None else _card(session, session.item),
        "labels": _labels_to_type(session.result),
        "done": (done := session.done),
        "total": len(session.items),
        "last": session.last_action,
        "finished": _why_no_card(session, done),
        "news": update_message(review, session.run),
        "poll": is_learning(review, session.run)
        or (session.item is None and done < len(session.items)),
    }
    scope = str(review.store.folder), session.reviewer, session.mode
    _card_component.show(scope, session.result.dataset, data, partial(_carry_out, session))


@cached_per_owner
def _labels_to_type(result: Result) -> list[str]:
    """The labels that the field completes: the most used, where there are very many."""
    dataset = result.dataset
    uses = np.bincount(result.fit.labels + 1, minlength=len(dataset.labels) + 1)[1:]
    listed = np.sort(np.argsort(-uses, kind="stable")[:_COMPLETED])
    return [dataset.labels[label] for label in listed]


def _why_no_card(session: ReviewSession, done: int) -> str:
    if done < len(session.items):
        return "Other reviewers hold the items that are left."
    if session.audit:
        return "The audit is complete. Its result is on the Deliver page."
    return "Nothing is left to review here."


def _carry_out(session: ReviewSession, command: Command) -> Reply | None:
    action, token = command["action"], str(command["token"])
    if action in ("label", "unsure"):
        label = str(command.get("label", ""))
        outcome = session.decide(str(command["item"]), label, token, seen_in(command))
        return Reply(wording.saved(outcome.saved), outcome.warning)
    if action == "skip":
        return Reply(wording.saved(session.skip(str(command["item"]), token).saved))
    if action == "undo":
        outcome = session.undo(str(command["target"]), token)
        return Reply(outcome.warning or wording.undone(outcome.saved))
    if action == "back":
        session.back()
    elif action == "forward" or session.item is None:
        session.advance()
    return None if action == "poll" else Reply()


def _card(session: ReviewSession, name: str) -> dict[str, Any]:
    """What the browser shows for one item. An audit hides everyone else's preference."""
    result, blind = session.result, session.audit is not None
    dataset = result.dataset
    row = dataset.positions[name]
    with session.review.log.lock:
        decisions = session.review.log.state
        verdict, sent = decisions.verdicts.get(name), name in decisions.requested and not blind
    similar = [] if blind else session.similar_settled(row, _SIMILAR)
    options = _blind_options(session, row) if blind else _options(session, row)
    keys = _keys(session, options)
    if dataset.texts and not dataset.pictures:  # as lines, examples take more room
        for option in options:
            del option["examples"][2 if len(options) <= 4 else 1 :]
    return shown(dataset, row, _SIDE, _CHARACTERS) | {
        "photo": in_photo.outlined_url(dataset, row, _SIDE),
        "text": shortened(in_photo.words_of(dataset, row), _CHARACTERS),
        "seen": session.seen,
        "caption": f"Item {name}{' · sent to review' * sent}",
        "standing": "" if blind or not verdict else wording.standing(verdict, session.reviewer),
        "options": options,
        "keys": keys,
        "suggestion": None if blind else result.outcomes[row] or None,
        "reason": _blind_advice(result) if blind else result.reason(row),
        "similar": [
            shown(dataset, other, 128, 80)
            | {"label": label, "colour": label_colour(int(dataset.label_indices([label])[0]))}
            for other, label in similar
        ],
        "none": NONE if result.recipe.allow_none else None,
        "skippable": not blind,
        "revisited": session.revisiting,
    }


def _blind_advice(result: Result) -> str:
    advice = "Judge it afresh: an audit hides the suggestion and the votes."
    if result.recipe.allow_none and result.dataset.photos:
        advice += " Press N if the caption does not name this person, even if you know them."
    return advice


def _likeliest(session: ReviewSession, row: int) -> list[int]:
    """The suggestion, the other candidates, and then the other labels by falling probability."""
    result = session.result
    chances = result.distributions[row]
    suggested = np.arange(len(chances)) == result.fit.labels[row]
    rank = chances + item.worth_showing(result, row) + 2 * suggested
    return np.argsort(-rank, kind="stable")[:_OPTIONS].tolist()


def _options(session: ReviewSession, row: int) -> list[dict[str, Any]]:
    result, dataset, options = session.result, session.result.dataset, []
    relevant = item.worth_showing(result, row)
    for label in (label for label in _likeliest(session, row) if relevant[label]):
        chance = float(result.distributions[row, label])
        votes = (
            counted(int(dataset.vote_rows[row, label]), "vote") if dataset.has_votes[row] else ""
        )
        figures = {"chance": chance, "percent": text.percent(chance), "votes": votes}
        options.append(_option(session, row, label) | figures)
    return options


def _blind_options(session: ReviewSession, row: int) -> list[dict[str, Any]]:
    """In the labels' own order, which gives nothing away; of too many, a list of fixed length."""
    labels = list(range(len(session.result.dataset.labels)))
    if len(labels) > _ALL_LABELS_UP_TO:
        labels = sorted(_likeliest(session, row))
        if session.result.is_pairwise:  # it has no opinion on the labels that are no candidate
            labels = np.flatnonzero(session.result.dataset.candidate_rows[row]).tolist()
    return [_option(session, row, label) for label in labels]


def _keys(session: ReviewSession, options: list[dict[str, Any]]) -> dict[str, str]:
    """The label that each number key stands for.

    Labels that are digits are their own keys. In an audit a key keeps its label from item to item,
    so a list that changes has none.
    """
    own = session.review.store.data(session.run).dataset.labels  # without reviewers' new ones
    if set(own) <= set(_KEYS):
        return dict(zip(own, own, strict=True))
    names = [option["name"] for option in options]
    if session.audit:
        names = list(own) if len(session.result.dataset.labels) <= _ALL_LABELS_UP_TO else []
    return dict(zip(_KEYS, names, strict=False))


def _option(session: ReviewSession, row: int, label: int) -> dict[str, Any]:
    return {
        "name": session.result.dataset.labels[label],
        "colour": label_colour(-1 if session.result.dataset.labels[label] in OUTCOMES else label),
        "examples": examples_of(session.result, label, other_than=row),
        "chance": None,
        "percent": "",
        "votes": "",
    }
