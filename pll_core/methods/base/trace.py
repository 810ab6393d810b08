"""Each item's distribution round by round, in a bounded amount of memory."""

import numpy as np

from pll_core.numerics.probability import row_parts
from pll_core.runtime.array_types import Arrays, Indices, Matrix

_MAX_ROUNDS = 16
_MAX_ENTRIES = 400_000  # in one round, unless that leaves an item under _MIN_LABELS
_MIN_LABELS = 3


def labels_to_keep(n_items: int, n_labels: int) -> int:
    """How many labels to trace per item: all on a small set, the top few on a large one."""
    return min(n_labels, max(_MAX_ENTRIES // max(n_items, 1), _MIN_LABELS))


def leading(distributions: Matrix, count: int) -> tuple[Indices, Matrix]:
    """Each row's `count` likeliest labels, and their shares, in compact types."""
    rows, n_labels = np.arange(len(distributions)), distributions.shape[1]
    kind = np.min_scalar_type(n_labels)
    if count == n_labels:
        every = np.broadcast_to(np.arange(count, dtype=kind), distributions.shape)
        return every, distributions.astype(np.float16)
    if len(parts := row_parts(distributions.shape)) > 1:
        found = zip(*(leading(distributions[part], count) for part in parts), strict=True)
        top, shares = map(np.concatenate, found)
        return top, shares
    if count > 8:
        labels = np.argpartition(distributions, n_labels - count, axis=1)[:, n_labels - count :]
    else:
        rest, labels = np.array(distributions, order="C"), np.empty((len(rows), count), np.intp)
        for place in range(count):
            labels[:, place] = rest.argmax(axis=1)
            rest[rows, labels[:, place]] = -1
    return labels.astype(kind), distributions[rows[:, None], labels].astype(np.float16)


class Trace:
    """The distributions of the first round, the last, and evenly spaced ones between."""

    def __init__(self) -> None:
        self._kept: list[tuple[int, Indices, Matrix]] = []
        self._added, self._stride = 0, 1

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, round_number: int, distributions: Matrix) -> None:
        """Record a round's distributions, items x labels. Round 0 is the start."""
        self.add_leading(
            round_number, *leading(distributions, labels_to_keep(*distributions.shape))
        )

    def add_leading(self, round_number: int, labels: Indices, shares: Matrix) -> None:
        if self._added and (self._added - 1) % self._stride:
            self._kept.pop()  # it was kept only for being the latest
        if len(self._kept) == _MAX_ROUNDS:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._kept.append((round_number, labels, shares))
        self._added += 1

    def arrays(self) -> Arrays:
        """The stored form: `rounds`, then `labels` and `shares` as items x rounds x kept labels."""
        if not self._kept:
            return {}
        rounds, labels, shares = zip(*self._kept, strict=True)
        return {
            "rounds": np.array(rounds),
            "labels": np.stack(labels, axis=1),
            "shares": np.stack(shares, axis=1),
        }


def reindexed_trace(trace: Arrays, rows: Indices, columns: Indices | None = None) -> Arrays:
    """The trace reindexed: row i is the old rows[i] (empty for -1), and label c is columns[c]."""
    if not trace:
        return trace
    labels, shares = trace["labels"][rows], trace["shares"][rows]
    shares[rows < 0] = 0
    if columns is not None:
        labels = columns.astype(labels.dtype)[labels]
    return trace | {"labels": labels, "shares": shares}


def ending_in(trace: Arrays, distributions: Matrix) -> Arrays:
    """The trace with these distributions as its last round."""
    if not trace:
        return trace
    labels, shares = trace["labels"].copy(), trace["shares"].copy()
    labels[:, -1], shares[:, -1] = leading(distributions, labels.shape[2])
    return trace | {"labels": labels, "shares": shares}


def item_path(trace: Arrays, row: int, n_labels: int) -> tuple[Indices, Matrix] | None:
    """The rounds' numbers and the item's distribution in each; None if it took no part.

    On a large set, the labels outside a round's top few read as 0.
    """
    if not trace or not trace["shares"][row].any():
        return None
    path = np.zeros((len(trace["rounds"]), n_labels))
    np.put_along_axis(path, trace["labels"][row].astype(np.intp), trace["shares"][row], axis=1)
    return trace["rounds"], path
