"""Rare labels, and the other items that are likeliest to have them."""

from dataclasses import dataclass

import numpy as np

from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices

_RARE = 0.2  # of an even share of the items
_MIN_CHANCE = 0.05
_MIN_EXPECTED = 0.5  # further members, for a label to be reported unasked
_MIN_LISTED, _MAX_LISTED, _MAX_LABELS = 20, 200, 50


@dataclass(frozen=True, eq=False)
class RareLabel:
    """`members` items have the label. The `rows` may too, with these `chances`, likeliest first."""

    label: str
    members: int
    chances: list[float]
    rows: Indices


def further_members(result: Result, label: int) -> RareLabel:
    """Up to three for each present member. Items whose label is settled are left out."""
    dataset, chances = result.dataset, result.distributions[:, label]
    has_it = result.fit.labels == label
    rows = np.flatnonzero((dataset.fixed < 0) & ~has_it & (chances >= _MIN_CHANCE))
    most = np.clip(3 * has_it.sum(), _MIN_LISTED, _MAX_LISTED)
    rows = np.array(sorted(rows, key=lambda row: (-chances[row], dataset.items[row]))[:most], int)
    return RareLabel(dataset.labels[label], int(has_it.sum()), chances[rows].tolist(), rows)


def rare_labels(result: Result) -> list[RareLabel]:
    """Those that stand to grow most come first. A label with no likely member is left out."""
    if result.is_pairwise:  # where most labels are rare, as a matter of course
        return []
    labels = result.fit.labels
    members = np.bincount(labels[labels >= 0], minlength=len(result.dataset.labels))
    rare = members < _RARE * members.sum() / max(np.count_nonzero(members), 2)
    rare &= ~result.dataset.is_outcome(np.arange(len(rare)))
    found = [further_members(result, label) for label in np.flatnonzero(rare).tolist()]
    likely = (each for each in found if sum(each.chances) >= _MIN_EXPECTED)
    return sorted(likely, key=lambda r: (-sum(r.chances) / (r.members + 1), r.label))[:_MAX_LABELS]
