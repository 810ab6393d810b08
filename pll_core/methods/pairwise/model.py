"""Judging each item by the items of other groups that share its candidates.

An entry's odds against "none of the candidates" are  odds x cue x fit / (new + (1 - new) k).
`fit` is in support.py, and k is the item's mean likeness to all others. The divisor is how likely
the item is as just anybody: one who resembles somebody known is less likely to be a name that is
seen only here. `odds` and `new`, the share of items that are seen only once, are estimated.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from pll_core.methods.base.problem import Fit, FitCache
from pll_core.methods.base.trace import Trace
from pll_core.methods.pairwise.entries import Entries
from pll_core.methods.pairwise.likeness import Likeness, Resemblance, nearest_items, unit_points
from pll_core.methods.pairwise.matching import Matching, likeliest_labels
from pll_core.methods.pairwise.support import Support
from pll_core.runtime.array_types import Arrays, Indices, Mask, Matrix, Vector, pack
from pll_core.runtime.progress import Progress
from pll_core.runtime.sparse_rows import SparseRows

PAIRWISE, SEEN_ONCE = "pairwise", "seen once"  # in the stored model; the first holds the odds
_ROUNDS, _DAMPING = 10, 0.4
_TRACED = 5  # candidates of an item
# Where the estimates start, and the number of items that each start is worth.
_ODDS, _NEW, _START_ITEMS = 10.0, 0.3, 10.0


@dataclass(frozen=True, eq=False)
class Comparison:
    """All that the model takes from the features."""

    entries: Entries
    points: Matrix
    nearest: sparse.csr_array
    likeness: Likeness

    @classmethod
    def of(cls, entries: Entries, cache: FitCache) -> "Comparison":
        if cache.neighbours is None:
            points = unit_points(entries.features, len(entries.fixed))
            cache.neighbours = points, nearest_items(points)
        points, nearest = cache.neighbours
        return cls(
            entries, points, nearest, Likeness.learn(points, entries, np.random.default_rng(0))
        )

    @cached_property
    def resemblance(self) -> Resemblance:
        return Resemblance.of(self.points, self.nearest, self.likeness, self.entries)

    @cached_property
    def new(self) -> float:
        """The share of items that resemble no other, by EM."""
        means, share = self.resemblance.mean[self.points.any(axis=1)], _NEW
        for _ in range(20):
            found = (share / (share + (1 - share) * means)).sum()
            share = (found + _START_ITEMS * _NEW) / (len(means) + _START_ITEMS)
        return float(share)

    @cached_property
    def as_anybody(self) -> Vector:
        return self.new + (1 - self.new) * self.resemblance.mean

    @cached_property
    def _same(self) -> sparse.csr_array:
        """The chance that each of an item's nearest is the same as it."""
        same = self.resemblance.near.copy()
        same.data /= same.data + len(self.points)
        return same

    def as_unnamed(self, chances: Vector) -> Vector:
        """How likely each item is as somebody who is new, or seen elsewhere without a name.

        The more often that somebody's captions fail to name them, the less likely it is that this
        one does.
        """
        rows, size = self.entries.rows, len(self.points)
        unnamed = 1 - np.bincount(rows, chances, size).clip(max=1)
        missed = self._same @ (unnamed * (np.bincount(rows, minlength=size) > 0))
        seen = self.resemblance.near @ unnamed / size / np.maximum(missed, 1)
        return (self.new + (1 - self.new) * seen) / (self.new + (1 - self.new) * unnamed.mean())

    def support(self, rows: Indices, columns: Indices) -> Support:
        return Support.of(rows, columns, self.entries, self.points, self.likeness)


def fit_pairwise(
    comparison: Comparison, label_weights: Vector | None, lots: Vector, progress: Progress
) -> Fit:
    entries = comparison.entries
    progress(0, "Comparing the items that share a candidate")
    support, matching = comparison.support(entries.rows, entries.columns), Matching(entries)
    cues, odds, history = np.exp(entries.cues), _ODDS, []
    chances = found = matching.marginals(odds * cues)
    trace = Trace()
    trace.add_leading(0, *_leading(entries, found))
    for number in range(_ROUNDS):
        progress((number + 1) / (_ROUNDS + 1), f"Relabelling, round {number + 1}")
        fit = support.fit(chances, comparison.as_unnamed(chances)[entries.rows])
        evidence = cues * fit / comparison.as_anybody[entries.rows]
        before, found = found, matching.marginals(odds * evidence)
        odds = _next_odds(odds, entries, found, matching.marginals(odds * cues))
        chances = _DAMPING * chances + (1 - _DAMPING) * found
        trace.add_leading(number + 1, *_leading(entries, found))
        history.append({"change": float(np.abs(found - before).sum() / len(entries.fixed))})
    named = np.bincount(entries.rows, found, len(entries.fixed))
    none = np.where(entries.fixed < 0, np.maximum(1 - named, 1e-12), 0.0)
    weights = np.ones(entries.n_labels) if label_weights is None else label_weights
    labels = likeliest_labels(entries, found * weights[entries.columns], none, lots)
    unnamed = (entries.fixed < 0) | (named == 0)
    outcome = np.where(entries.fixed < 0, entries.none, entries.fixed)
    model: Arrays = pack(PAIRWISE, comparison.likeness) | {
        PAIRWISE: np.asarray(odds),
        SEEN_ONCE: np.asarray(comparison.new),
        "uses_features": np.asarray(comparison.likeness != Likeness()),
    }
    everyone = np.arange(len(none))
    return Fit(
        _table(entries, found, everyone[unnamed], outcome, np.where(entries.fixed < 0, none, 1.0)),
        _table(
            entries,
            np.log(fit),
            everyone,
            np.full(len(none), entries.none),
            np.log(comparison.as_anybody),
        ),
        model,
        history,
        chosen={
            "model": PAIRWISE,
            "odds of a candidate against none": round(odds, 1),
            "share of items seen only once": round(comparison.new, 2),
        },
        trace=trace.arrays(),
        labels=labels,
        conflict=_conflicts(entries),
    )


def _leading(entries: Entries, chances: Vector) -> tuple[Indices, Matrix]:
    """Each item's likeliest candidates, for the trace. The other places all hold "none"."""
    size = len(entries.fixed)
    none = np.where(entries.fixed < 0, 1 - np.bincount(entries.rows, chances, size), 0).clip(0)
    labels = np.full((size, _TRACED + 1), entries.none, np.min_scalar_type(entries.n_labels))
    shares = np.repeat(none[:, None].astype(np.float16), _TRACED + 1, axis=1)
    order = np.argsort(entries.rows - chances / 2, kind="stable")
    place = np.arange(len(order)) - np.searchsorted(entries.rows, np.arange(size))[entries.rows]
    at, cells = order[place < _TRACED], (entries.rows[place < _TRACED], place[place < _TRACED])
    labels[cells], shares[cells] = entries.columns[at], chances[at]
    return labels, shares


def _next_odds(odds: float, entries: Entries, found: Vector, expected: Vector) -> float:
    """A step toward the odds at which as many items are named without the features as with them."""
    named, foreseen = found[entries.open].sum(), expected[entries.open].sum()
    # Only some of the items can go either way: a group may have more items than names.
    most = min(
        np.count_nonzero(np.bincount(a[entries.open])) for a in (entries.rows, entries.slots)
    )
    room = max(most - foreseen, 0) * foreseen / max(most, 1) + _START_ITEMS / 4
    pull = _START_ITEMS / 10 * np.log(_ODDS / odds)
    return float(odds * np.exp(np.clip((named - foreseen + pull) / room, -1, 1)))


def _table(
    entries: Entries, values: Vector, rows: Indices, columns: Indices, more: Vector
) -> Matrix:
    """Items x labels: `values` at the entries, and for these rows `more` at `columns`."""
    cells = np.r_[entries.rows, rows], np.r_[entries.columns, columns[rows]]
    table: Matrix = SparseRows.of(np.r_[values, more[rows]], *cells, entries.shape)
    return table


def _conflicts(entries: Entries) -> Mask:
    """The items that were given the same fixed label as another item of their group."""
    twice = entries.certain & (np.bincount(entries.slots, entries.certain)[entries.slots] > 1)
    return np.bincount(entries.rows, twice, len(entries.fixed)) > 0
