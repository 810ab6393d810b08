"""How well an item fits a label, judged by the items of other groups that may have that label."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pll_core.methods.pairwise.entries import Entries
from pll_core.methods.pairwise.likeness import Likeness
from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector

_EXAMPLES = 100  # of one label, at most
# Doubtful examples count less than their probability. Otherwise two faces of a stranger who is
# twice beside one name would keep each other under that name, beside its real bearer.
_SHARPNESS = 2


def examples_of_labels(entries: Entries, points: Matrix) -> Indices:
    """The entries that stand for their labels, sorted by label. Fixed ones are taken first."""
    usable = np.flatnonzero((entries.open | entries.certain) & np.any(points, axis=1)[entries.rows])
    lot = np.random.default_rng(0).random(len(points))[entries.rows[usable]]
    usable = usable[np.lexsort((lot, ~entries.certain[usable], entries.columns[usable]))]
    names = entries.columns[usable]
    return usable[np.arange(len(names)) - np.searchsorted(names, names) < _EXAMPLES]


@dataclass(frozen=True, eq=False)
class Support:
    """For some (item, label) pairs, the likeness ratio to each example of the label.

    `ratios` is pairs x entries, in the pairs' order by label, and 0 within a group.
    """

    ratios: sparse.csr_array
    order: Indices
    columns: Indices
    own_slot: Indices  # of the pair's group and label; -1 if no entry has it
    has_features: Mask
    examples: Indices
    entries: Entries

    @classmethod
    def of(
        cls, rows: Indices, columns: Indices, entries: Entries, points: Matrix, likeness: Likeness
    ) -> "Support":
        examples, order = examples_of_labels(entries, points), np.argsort(columns, kind="stable")
        names = np.arange(entries.n_labels + 1)
        shown = np.searchsorted(entries.columns[examples], names)
        asked = np.searchsorted(columns[order], names)
        starts = np.r_[0, np.diff(shown)[columns[order]].cumsum()]
        values, others = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
        for name in np.flatnonzero(np.diff(shown) * np.diff(asked)).tolist():
            own = examples[shown[name] : shown[name + 1]]
            first, second = rows[order[asked[name] : asked[name + 1]]], entries.rows[own]
            found = points[first] @ points[second].T
            found[entries.groups[first][:, None] == entries.groups[second]] = np.nan
            cells = slice(starts[asked[name]], starts[asked[name + 1]])
            values[cells], others[cells].reshape(found.shape)[:] = found.ravel(), own
        for start in range(0, len(values), 1_000_000):
            part = values[start : start + 1_000_000]
            part[:] = np.nan_to_num(likeness.ratio(part))
        index = np.int32 if len(values) < 2**31 else np.int64
        shape = len(rows), len(entries.rows)
        ratios = sparse.csr_array((values, others, starts.astype(index)), shape=shape)
        keys = np.r_[np.unique(entries.slot_keys(entries.rows, entries.columns)), 2**62]
        place = np.searchsorted(keys, wanted := entries.slot_keys(rows, columns))
        slots = np.where(keys[place] == wanted, place, -1)
        return cls(ratios, order, columns, slots, np.any(points, axis=1)[rows], examples, entries)

    def fit(self, chances: Vector, if_unseen: Vector) -> Vector:
        """u x `if_unseen` + (1 - u) x the examples' mean ratio.

        u is the chance that no example has the label. `chances` has each entry's probability,
        whose square weighs it as an example.
        """
        entries, weights = self.entries, np.zeros(len(chances))
        weights[self.examples] = chances[self.examples]
        in_slot = np.append(np.bincount(entries.slots, weights), 0).clip(max=1 - 1e-9)
        label_of_slot = np.zeros(len(in_slot), np.intp)
        label_of_slot[entries.slots] = entries.columns

        def elsewhere(values: Vector) -> Vector:
            totals = np.bincount(label_of_slot, values, entries.n_labels)
            return totals[self.columns] - values[self.own_slot]

        unseen = np.exp(np.minimum(elsewhere(np.log1p(-in_slot)), 0))
        sums, weights = np.empty(len(self.order)), weights**_SHARPNESS
        sums[self.order] = self.ratios @ weights.astype(np.float32)
        totals = elsewhere(np.append(np.bincount(entries.slots, weights), 0))
        fit = unseen * if_unseen + (1 - unseen) * sums / np.maximum(totals, 1e-12)
        return np.where(self.has_features, fit, 1.0)
