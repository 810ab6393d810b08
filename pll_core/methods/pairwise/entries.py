"""A problem as a list of its (item, candidate) pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pll_core.runtime.array_types import Features, Indices, Mask, Vector


@dataclass(frozen=True, eq=False)
class Entries:
    """The sparse form of a `Problem`. `rows`, `columns` and `cues` have one value for each entry.

    The entries are sorted by row and then by column, and include each fixed label that is a name.
    Every item has a group, which may hold only itself. `absent` marks the items that a reviewer
    found to be no item at all, and which therefore resemble nothing.
    """

    rows: Indices
    columns: Indices
    cues: Vector
    fixed: Indices
    groups: Indices
    absent: Mask
    features: Features | None
    n_labels: int
    none: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.fixed), self.n_labels

    @cached_property
    def slots(self) -> Indices:
        """A number for each (group, label), shared by the entries that compete for it."""
        return np.unique(self.slot_keys(self.rows, self.columns), return_inverse=True)[1]

    def slot_keys(self, rows: Indices, columns: Indices) -> Indices:
        return self.groups[rows].astype(np.int64) * self.n_labels + columns

    @cached_property
    def certain(self) -> Mask:
        """The entries that are their item's fixed label."""
        return self.fixed[self.rows] == self.columns

    @cached_property
    def open(self) -> Mask:
        """The entries of items without a fixed label, whose name is not taken in their group."""
        taken = np.bincount(self.slots, self.certain)[self.slots] > 0
        return (self.fixed[self.rows] < 0) & ~taken
