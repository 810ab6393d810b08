"""Signs that whole numbers count votes, where the items' totals differ and so prove nothing."""

import numpy as np

from pll_core.runtime.array_types import Matrix

_MIN_ROWS, _FEW_ROWS, _MANY_ROWS = 5, 20, 50
_SMALL, _MIN_WINS = 4, 3


def has_clear_winners(counts: Matrix) -> bool:
    """Whether a row's largest number is typically far above the next, in more than one column.

    Votes gather on one label, while the two highest ratings of an item are close or equal. Small
    winners show nothing, since ratings that are mostly 0 have those too.
    """
    second, first = np.sort(counts, axis=1)[:, -2:].T
    total, tied = first.sum(), first[first == second].sum()
    winners = counts.argmax(axis=1)[first > _SMALL]
    is_enough = len(counts) >= _MIN_ROWS and len(winners) >= _MIN_WINS and len(set(winners)) > 1
    return bool(is_enough and total > 3 * second.sum() and tied < 0.2 * total)


def are_contested(counts: Matrix) -> bool:
    """Whether every item has votes, and there are clear winners, of which none dominates.

    An hour beside ratings would take most of the wins.
    """
    first = counts.max(axis=1)
    wins = np.bincount(counts.argmax(axis=1), weights=first)
    return has_clear_winners(counts) and bool(first.all() and wins.max() < 0.6 * first.sum())


def has_a_measure(counts: Matrix) -> bool:
    """Whether one column is always large, as an age is, while another never has more than a few."""
    return bool(counts.min(axis=0).max() >= 15 and counts.max(axis=0).min() <= _SMALL)


def has_a_code(counts: Matrix) -> bool:
    """Whether a column is small and yet never 0 in many rows, as a batch's number is."""
    is_small = counts.mean(axis=0) < _SMALL
    return len(counts) >= _MANY_ROWS and bool((counts.all(axis=0) & is_small).any())


def lacks_zeros_by_chance(counts: Matrix) -> bool:
    """Whether the columns without a 0 may well be labels, in so few rows of so many votes.

    Some column must have no votes on one item and the most on another. If each label's votes fell
    on the items at random, a column without a 0 must be due fewer than two of them. Every column
    must also vary about as much as such votes would, which a few class numbers do not.
    """
    if counts.shape[1] < 3 or len(counts) >= _FEW_ROWS or not counts.any():
        return False
    has_zero = (counts == 0).any(axis=0)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    are_few_due = (np.exp(-expected).sum(axis=0)[~has_zero] < 2).all()
    do_vary = (counts.var(axis=0, ddof=1) > 0.7 * counts.mean(axis=0)).all()
    second, first = np.sort(counts, axis=1)[:, -2:].T
    is_won = has_zero[counts.argmax(axis=1)].any() and first.sum() > 2.5 * second.sum()
    return bool(is_won and are_few_due and do_vary)
