"""Probabilities and labels when a name fits one item of a group at most, and none fits any."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from pll_core.methods.pairwise.entries import Entries
from pll_core.numerics.distinct_matching import Groups
from pll_core.numerics.probability import normalised
from pll_core.runtime.array_types import Indices, Matrix, Vector

_MOST_EXACT = 5  # items in a group
_SWEEPS = 25


class Matching:
    """The marginals over all matchings of each group's open entries.

    They are exact in small groups. Belief propagation, which is too sure in those, does the rest.
    """

    def __init__(self, entries: Entries) -> None:
        self._entries, at = entries, np.flatnonzero(entries.open)
        group = entries.groups[entries.rows[at]]
        item, items = _numbered_within(group, entries.rows[at])
        name, names = _numbered_within(group, entries.columns[at])
        small = items <= _MOST_EXACT
        self._large, self._small = at[~small], []
        shapes = items * (names.max(initial=0) + 1) + names
        for shape in np.unique(shapes[small]):
            own = np.flatnonzero(shapes == shape)
            number = np.unique(group[own], return_inverse=True)[1]
            self._small.append((at[own], (number, item[own], name[own])))

    def marginals(self, odds: Vector) -> Vector:
        """Each entry's probability, from its odds against "none of the candidates"."""
        entries = self._entries
        chances = entries.certain.astype(float)
        for at, cells in self._small:
            block = np.zeros([axis.max() + 1 for axis in cells])
            block[cells] = odds[at]
            chances[at] = _exact(block)[cells]
        at = self._large
        chances[at] = _propagated(odds[at], entries.rows[at], entries.slots[at])
        return chances


def _numbered_within(groups: Indices, values: Indices) -> tuple[Indices, Indices]:
    """Each value's place among the different values of its group, and how many those are."""
    width = int(values.max(initial=0)) + 1
    keys, place = np.unique(groups.astype(np.int64) * width + values, return_inverse=True)
    first, last = (np.searchsorted(keys // width, groups, side) for side in ("left", "right"))
    return place - first, last - first


def _exact(odds: Matrix) -> Matrix:
    """The marginals for groups x items x names."""
    n_groups, size, n_names = odds.shape
    chances = normalised(np.c_[odds.reshape(-1, n_names), np.ones(n_groups * size)])
    groups = Groups(np.repeat(np.arange(n_groups), size), none=n_names)
    return groups.condition(chances)[:, :n_names].reshape(odds.shape)


def _propagated(odds: Vector, rows: Indices, slots: Indices) -> Vector:
    free = np.ones(len(odds))  # how far the other items leave an entry's name free
    for _ in range(_SWEEPS):
        offers = odds * free
        claims = odds / (1 + np.maximum(np.bincount(rows, offers)[rows] - offers, 0))
        free = 1 / (1 + np.maximum(np.bincount(slots, claims)[slots] - claims, 0))
    offers = odds * free
    return offers / (1 + np.bincount(rows, offers)[rows])


def likeliest_labels(entries: Entries, chances: Vector, none: Vector, lots: Vector) -> Indices:
    """The labels with the largest sum of probabilities that use no name twice in a group.

    `lots` has a number from 0 to 1 for each entry, which breaks ties.
    """
    gains = (chances - none[entries.rows]) * (1 + 1e-9 * lots)
    at = np.flatnonzero(entries.open & (gains > 0))
    at = at[np.argsort(gains[at], kind="stable")]
    best = np.full(len(none), -1)
    best[entries.rows[at]] = at  # the last one written is the largest
    chosen = best[best >= 0]
    repeated = chosen[np.bincount(entries.slots[chosen])[entries.slots[chosen]] > 1]
    at = at[np.isin(entries.groups[entries.rows[at]], entries.groups[entries.rows[repeated]])]
    labels = np.append(entries.columns, entries.none)[best]
    at = at[np.argsort(group := entries.groups[entries.rows[at]], kind="stable")]
    for own in np.split(at, np.flatnonzero(np.diff(np.sort(group))) + 1) if len(at) else ():
        rows, item = np.unique(entries.rows[own], return_inverse=True)
        names, name = np.unique(entries.columns[own], return_inverse=True)
        table = np.zeros((len(rows), len(names)))
        table[item, name] = gains[own]
        item, name = linear_sum_assignment(table, maximize=True)
        labels[rows] = entries.none
        labels[rows[item]] = np.where(table[item, name] > 0, names[name], entries.none)
    return np.where(entries.fixed >= 0, entries.fixed, labels)
