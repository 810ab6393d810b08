"""Label probabilities and labels when the items of a group must all differ."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from pll_core.numerics.probability import normalised
from pll_core.runtime.array_types import Indices, Mask, Matrix

_MAX_EXACT = 8
_MAX_CELLS = 4_000_000


class Groups:
    """The rows of each group of two or more items. `groups` is -1 for an item in no group.

    The label `none`, if it is not -1, may be used any number of times in a group.
    """

    def __init__(self, groups: Indices, none: int = -1) -> None:
        self.none = none
        rows = np.flatnonzero(groups >= 0)
        rows = rows[np.argsort(groups[rows], kind="stable")]
        _, starts, sizes = np.unique(groups[rows], return_index=True, return_counts=True)
        self.by_size = [
            rows[starts[sizes == size, None] + np.arange(size)]
            for size in np.unique(sizes[sizes > 1])
        ]

    def condition(self, distributions: Matrix) -> Matrix:
        """Each item's distribution given that no label is used twice in its group.

        Exact up to 8 items a group, and by iterative scaling beyond. A group that cannot be
        given different labels stays as it was.
        """
        result = distributions.copy() if self.by_size else distributions
        for members in self.by_size:
            size = members.shape[1]
            exact = size <= _MAX_EXACT
            cells = distributions.shape[1] * (2**size if exact else size)
            for rows in np.array_split(
                members, min(len(members), 1 + len(members) * cells // _MAX_CELLS)
            ):
                block = distributions[rows]
                weights = (_exact_weights if exact else _scaled_weights)(block, self.none)
                possible = (weights.sum(axis=2) > 0).all(axis=1)
                flat = weights[possible].reshape(-1, block.shape[2])
                result[rows[possible].ravel()] = normalised(flat)
        return result

    def assign(
        self, distributions: Matrix, labels: Indices, rng: np.random.Generator
    ) -> tuple[Indices, Mask]:
        """Labels with repeats in a group resolved by matching, and a mask of unresolvable rows."""
        labels, conflict = labels.copy(), np.zeros(len(labels), dtype=bool)
        for members in self.by_size:
            given = np.sort(labels[members], axis=1)
            repeats = ((np.diff(given, axis=1) == 0) & (given[:, 1:] != self.none)).any(axis=1)
            for rows in members[repeats]:
                drawn = rng.permutation(distributions.shape[1])  # class order must not break ties
                order = _with_repeats(drawn, self.none, len(rows))
                matched = _best_matching(distributions[np.ix_(rows, order)])
                if matched is None:
                    conflict[rows] = True
                else:
                    labels[rows] = order[matched]
        return labels, conflict


def _with_repeats(columns: Indices, none: int, size: int) -> Indices:
    """The columns, with that of `none` once for each item of a group."""
    return np.repeat(columns, np.where(columns == none, size, 1))


def _best_matching(weights: Matrix) -> Indices | None:
    if len(weights) > weights.shape[1]:
        return None
    try:
        with np.errstate(divide="ignore"):
            return linear_sum_assignment(-np.log(weights))[1]
    except ValueError:  # every matching uses a label of probability zero
        return None


def _exact_weights(block: Matrix, none: int) -> Matrix:
    """Unnormalised marginals over all matchings, by dynamic programming over subsets of items.

    `block` is groups x items x labels. `before[c][g, s]` is the weight of giving exactly the
    items in subset s distinct labels below c, and `after` the same for labels above c.
    """
    n_groups, size, n_labels = block.shape
    subsets = np.arange(2**size)
    lacking = [subsets[subsets & (1 << item) == 0] for item in range(size)]

    def extend(table: Matrix, label: int) -> Matrix:
        grown = table.copy()
        source = grown if label == none else table  # which lets several items take none
        for item, others in enumerate(lacking):
            grown[:, others | (1 << item)] += source[:, others] * block[:, item, label, None]
        return grown

    after: Matrix = np.zeros((n_groups, len(subsets)))
    after[:, 0] = 1
    before = [after]
    for label in range(n_labels - 1):
        before.append(extend(before[-1], label))
    weights = np.empty_like(block)
    for label in reversed(range(n_labels)):
        earlier = extend(before[label], label) if label == none else before[label]
        for item, others in enumerate(lacking):
            rest = subsets[-1] ^ (1 << item) ^ others
            ways = (earlier[:, others] * after[:, rest]).sum(axis=1)
            weights[:, item, label] = block[:, item, label] * ways
        after = extend(after, label)
    return weights


def _scaled_weights(block: Matrix, none: int) -> Matrix:
    """The nearest distributions, in KL divergence, that use each label at most once a group."""
    columns = _with_repeats(np.arange(block.shape[2]), none, block.shape[1])
    possible = [_best_matching(group[:, columns]) is not None for group in block]
    block = block * np.array(possible)[:, None, None]
    scale = np.ones((len(block), 1, block.shape[2]))
    for _ in range(100):
        weights = block * scale
        weights /= np.maximum(weights.sum(axis=2, keepdims=True), 1e-300)
        scale = np.minimum(1, scale / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))
        scale[:, :, columns[columns == none]] = 1
    return weights
