"""A result label by label: influence, co-occurrence, distractors, and the heat map's order."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices, Vector


@dataclass(frozen=True)
class LabelPatterns:
    """Counts over the annotated items. Vectors have one entry per label.

    `given` counts the items that got each label. `won` is a label's mean influence score on those,
    and `lost` on the items where it was a candidate and lost; NaN where there are none.
    `together[a, b]` counts the items with both as candidates, so its diagonal holds each label's
    own count. `beside[a, b]` counts the items that got a and had b as a losing candidate.
    """

    given: Indices
    won: Vector
    lost: Vector
    together: sparse.csr_array
    beside: sparse.csr_array

    @classmethod
    def of(cls, result: Result) -> "LabelPatterns":
        labels, (n_items, n_labels) = result.fit.labels, result.distributions.shape
        rows, columns = result.dataset.candidate_matrix.nonzero()
        annotated = np.unique(rows[labels[rows] >= 0])
        losing = (columns != labels[rows]) & (labels[rows] >= 0)

        def mean_influence(items: Indices, of: Indices) -> Vector:
            counts = np.bincount(of, minlength=n_labels)
            sums = np.bincount(of, result.influence[items, of], n_labels)
            return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

        def pairs(first: Indices, second: Indices, height: int) -> sparse.csr_array:
            ones = np.ones(len(first), dtype=np.int64)
            return sparse.csr_array((ones, (first, second)), shape=(height, n_labels))

        named = pairs(rows, columns, n_items)
        return cls(
            np.bincount(labels[annotated], minlength=n_labels),
            mean_influence(annotated, labels[annotated]),
            mean_influence(rows[losing], columns[losing]),
            (named.T @ named).tocsr(),
            pairs(labels[rows[losing]], columns[losing], n_labels),
        )

    def commonest_pairs(self, count: int) -> list[tuple[int, int, int]]:
        """(label, label, items that have both as candidates), most items first."""
        upper = sparse.triu(self.together, k=1).tocoo()
        order = np.lexsort((upper.col, upper.row, -upper.data))[:count]
        return [(int(upper.row[at]), int(upper.col[at]), int(upper.data[at])) for at in order]

    def distractors(self, count: int) -> list["Distractor"]:
        """The labels that are most often a candidate of items that got another label."""
        losses = self.beside.sum(axis=0)
        rates = losses / np.maximum(self.given.sum() - self.given, 1)
        found = []
        for label in np.argsort(-rates, kind="stable")[: min(count, np.count_nonzero(losses))]:
            winners = self.beside[:, [label]].toarray()[:, 0]
            winner = int(winners.argmax())
            share = winners[winner] / self.given[winner]
            found.append(Distractor(int(label), rates[label], winner, share))
        return found


@dataclass(frozen=True)
class Distractor:
    """`label` is a candidate of a share `rate` of the items that got another label.

    It lost most often to `winner`, and is a candidate of `winner_share` of the items that got it.
    """

    label: int
    rate: float
    winner: int
    winner_share: float


def items_by_label(result: Result, labels: Indices) -> Indices:
    """The items that got one of these labels, ordered by label and then by falling confidence."""
    place = np.full(len(result.dataset.labels) + 1, -1)
    place[labels] = np.arange(len(labels))
    rows = np.flatnonzero(place[result.fit.labels] >= 0)
    own = result.fit.labels[rows]
    return rows[np.lexsort((-result.distributions[rows, own], place[own]))]


def evenly_spaced(rows: Indices, most: int) -> Indices:
    """All the rows, or the middle one of each of `most` equal parts."""
    return rows if len(rows) <= most else rows[(2 * np.arange(most) + 1) * len(rows) // (2 * most)]


def disagreements(first: Result, second: Result) -> Indices:
    """The items that two runs label differently, first those on which both are surest."""
    rows = np.flatnonzero(np.array(first.outcomes, object) != np.array(second.outcomes, object))
    confidence = np.nan_to_num(np.minimum(first.confidence[rows], second.confidence[rows]))
    return rows[np.argsort(-confidence, kind="stable")]
