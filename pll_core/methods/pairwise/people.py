"""Who the items are that nobody named: one another, or somebody who is named elsewhere."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components, depth_first_order
from scipy.spatial.distance import squareform

from pll_core.methods.pairwise.likeness import Likeness
from pll_core.methods.pairwise.model import Comparison
from pll_core.runtime.array_types import Arrays, Indices, Mask, Vector

_MIN_CHANCE = 0.8  # of a name that is suggested
_UNNAMED_WEIGHT = 0.003
_MIN_GAP = 2.0  # deviations between "different" and "the same", below which nothing is grouped
_FLOOR_GAP, _HIGHEST_FLOOR = 3.8, 0.7  # deviations above "different", and a similarity
_MOST_AT_ONCE = 3_000


def people_of(comparison: Comparison, labels: Indices, confidence: Vector) -> Arrays:
    """The value of `Fit.people`."""
    entries, likeness = comparison.entries, comparison.likeness
    people = {name: np.full(len(labels), -1) for name in ("unnamed", "suggested")}
    nameless = (labels == entries.none) & comparison.points.any(axis=1)
    gap = (likeness.same - likeness.different) / likeness.different_spread
    if gap < _MIN_GAP or not nameless.any():
        return people
    named = np.flatnonzero((labels >= 0) & (labels != entries.none) & ~entries.absent)
    given = sparse.csr_array((confidence[named], (named, labels[named])), shape=entries.shape)
    rows = np.flatnonzero(nameless)
    table = name_chances(comparison.resemblance.near[rows], given, comparison.new)
    names, chances = table.argmax(axis=1), table.max(axis=1).toarray()
    taken = np.isin(entries.slot_keys(rows, names), entries.slot_keys(named, labels[named]))
    people["suggested"][rows] = np.where((chances >= _MIN_CHANCE) & ~taken, names, -1)
    people["unnamed"][rows] = _grouped(comparison, nameless)
    return people


def name_chances(ratios: sparse.csr_array, given: sparse.csr_array, new: float) -> sparse.csr_array:
    """From each row of likeness ratios to the items, the chance of each label.

    `given` is items x labels, with each named item's confidence at its label. Resembling an unnamed
    item counts little against a name, since that may be the same person.
    """
    weights = np.where(given.sum(axis=1) > 0, 1, _UNNAMED_WEIGHT)
    total = ratios @ weights + given.shape[0] * new / (1 - new)
    return sparse.csr_array(sparse.diags_array(1 / total) @ ratios @ given)


def _least_similarity(likeness: Likeness, count: int) -> float:
    """Where a pair of this many items becomes likelier to be the same person than not.

    Real look-alikes are commoner than a normal tail makes them, so there is a floor.
    """
    grid = np.linspace(likeness.different, likeness.same - likeness.same_spread / 2, 200)
    even = grid[min(int(np.searchsorted(likeness.ratio(grid), 2 * count)), len(grid) - 1)]
    floor = min(likeness.different + _FLOOR_GAP * likeness.different_spread, _HIGHEST_FLOOR)
    return max(float(even), floor)


def _grouped(comparison: Comparison, nameless: Mask) -> Indices:
    """Number the people among these items, the most often seen first; -1 for those seen once.

    Average linkage keeps look-alikes from chaining, and never joins two items of one group.
    """
    rows, entries = np.flatnonzero(nameless), comparison.entries
    least = _least_similarity(comparison.likeness, len(rows))
    linked = comparison.nearest[rows][:, rows] >= max(least, 1e-6)
    component, person = connected_components(linked, directed=False)[1], np.arange(len(rows))
    order = np.argsort(component, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(component[order])) + 1):
        if len(members) > _MOST_AT_ONCE:
            members = depth_first_order(linked, members[0], False, False)
        for own in np.array_split(members, -(-len(members) // _MOST_AT_ONCE) or 1):
            if len(own) > 1:
                points, groups = comparison.points[rows[own]], entries.groups[rows[own]]
                distances = np.where(groups[:, None] == groups, 1e9, 1 - points @ points.T)
                tree = linkage(squareform(distances.clip(0), checks=False), "average")
                person[own] = own[fcluster(tree, 1 - least, "distance") - 1]
    _, first, person, sizes = np.unique(person, True, True, True)
    rank = np.argsort(np.lexsort((first, -sizes)))
    return np.where(sizes[person] > 1, rank[person], -1)
