"""Why an item got its label, in words."""

from typing import NamedTuple

from pll_core.data.outcomes import NONE
from pll_core.runtime.array_types import Vector

_CLEAR = 0.5  # an influence, in log-odds, that is worth naming
FLAG_REASONS = {
    "gold": "It was given as a known label.",
    "reviewed": "A reviewer chose it.",
    "no evidence": "It has no annotation, and no features that could stand in.",
    "label weight": "Another label is likelier, but the labels' weights favour this one.",
    "no annotation": "It has no annotation; the label is predicted from its features.",
    "tie": "The evidence is level, so the label was drawn by lot.",
}


class ItemEvidence(NamedTuple):
    """One item's numbers. Each vector has a value for its label, and one for the runner-up.

    `rival` is the runner-up's name, or "". `answers` is None for a bare candidate set.
    """

    label: str
    rival: str
    candidates: int
    answers: float | None
    votes: Vector
    probabilities: Vector
    influence: Vector


class RunFacts(NamedTuple):
    """What the wording needs to know about the run. `uses_features` holds for this item."""

    uses_features: bool
    by_label_impact: bool
    distinct_groups: bool
    uses_prior: bool = False
    uses_captions: bool = False


def reason(item: ItemEvidence, run: RunFacts) -> str:
    """The reason for an item that has none of the flags in `FLAG_REASONS`."""
    if item.label == NONE:
        return _why_none(item, run)
    if item.answers is None:
        if not item.rival or (item.candidates == 1 and item.rival != NONE):
            return f"It is the only candidate{' left' if item.candidates > 1 else ''}."
        many = f"one of {item.candidates} candidates"
        opening = f"It is {many if item.candidates > 1 else 'the only candidate'}."
    else:
        own, given = f"{item.votes[0]:.0f}", f"{item.answers:.0f}"
        share = "the only vote" if given == "1" else f"{own} of {given} votes"
        opening = f"It has {share}." if item.votes[0] else "No vote names it."
    if item.rival == NONE:
        return f"{opening} {_against_none(item, run)}"
    return f"{opening} {_against_rival(item, run)}".strip() if item.rival else opening


def _why_none(item: ItemEvidence, run: RunFacts) -> str:
    if not item.candidates:
        return "It has no candidate."
    if not item.rival:
        return "Its candidates went to other items of its group."
    ours, theirs = item.influence
    if run.uses_features and theirs < min(ours, 0) - _CLEAR:
        return f'It is unlike the other items that may be "{item.rival}", its likeliest candidate.'
    if run.distinct_groups and ours < theirs + _CLEAR:
        return f'"{item.rival}", its likeliest candidate, may be another item of its group.'
    return f'Similar items do not have "{item.rival}", its likeliest candidate.'


def _against_none(item: ItemEvidence, run: RunFacts) -> str:
    if run.uses_features and item.influence[0] > _CLEAR:
        return f"Similar items have it too (influence {item.influence[0]:+.2f})."
    return "No similar item confirms it, but most items are one of their candidates."


def _against_rival(item: ItemEvidence, run: RunFacts) -> str:
    """What decided between the label and its runner-up."""
    other, (ours, theirs) = f'"{item.rival}"', item.influence
    if item.probabilities[0] < item.probabilities[1]:
        return f"{other} went to another item of its group."
    if run.by_label_impact:
        return f"It has a larger label impact than {other}."
    scores = f"influence {max(ours, theirs):+.2f} against {min(ours, theirs):+.2f}"
    leaning = run.uses_features and bool(round(ours, 2) != round(theirs, 2))
    if leaning and ours > theirs:
        return f"Similar items favour it over {other} ({scores})."
    if item.votes[0] > item.votes[1]:
        return f"That outweighs similar items, which favour {other} ({scores})." * leaning
    if run.uses_captions:
        grounds = "its caption and the other items of its photo"
    elif run.distinct_groups:
        grounds = "the rest of the job, its group included"
    elif item.answers is not None:
        grounds = "its voters' records and how common each label is"
    else:
        grounds = "how often each label is a false candidate"
    if run.uses_prior:
        grounds = f"the prior, {grounds}"
    if leaning:
        return f"Similar items lean to {other} ({scores}), but it wins given {grounds}."
    return f"It beats {other}, given {grounds}."
