"""Columns that are worked out from others: majorities, extremes, totals, winners, the truth."""

from typing import NamedTuple

import numpy as np

from pll_core.runtime.array_types import Indices, Mask, Matrix

_MAX_COLUMNS, _ENOUGH_SPLITS, _ENOUGH_ROWS = 1500, 15, 30


def majority_evidence(codes: Indices) -> list[float]:
    """For each column, how unlikely it is that an annotator would never leave the majority.

    It is 0 for a column that does leave it. Otherwise it is the number of times that the best of
    the other columns does so on as many rows. `codes` is rows x columns, with -1 for a gap.
    """
    given = codes >= 0
    rows, size = np.nonzero(given)[0], int(codes.max(initial=0)) + 1
    if len(codes) * size > 5_000_000:
        return [0.0] * codes.shape[1]
    tally = np.bincount(rows * size + codes[given], minlength=len(codes) * size).reshape(-1, size)
    evidence = []
    for column in range(codes.shape[1]):
        own, others = codes[:, column], tally.copy() if given[:, column].mean() > 0.7 else None
        if others is None:
            evidence.append(0.0)
            continue
        at = np.flatnonzero(own >= 0)
        others[at, own[at]] -= 1
        if (others[at, own[at]] < others[at].max(axis=1)).any():
            evidence.append(0.0)
            continue
        rest = np.delete(codes, column, axis=1)[at]
        differing = ((rest != own[at, None]) & (rest >= 0)).sum(axis=0)
        rates = differing / np.maximum((rest >= 0).sum(axis=0), 1)
        decided = (others[at].max(axis=1) > 1).sum()
        evidence.append(float(decided * np.quantile(rates, 0.25)))
    return evidence


def has_twin(codes: Indices) -> bool:
    """Whether the last of four or more columns equals just one other, in all of many rows."""
    twins = (codes[:, :-1] == codes[:, -1:]).all(axis=0).sum()
    return bool(twins == 1 and codes.shape[1] > 3 and len(codes) >= 20)


def follows_majority(label: Indices, votes: Indices) -> bool:
    """Whether a label that varies has most of three or more votes in nearly every row."""
    has_most = 2 * (votes == label[:, None]).sum(axis=1) >= (votes >= 0).sum(axis=1)
    return bool(votes.shape[1] > 2 and len(label) > 4 and np.ptp(label) and has_most.mean() >= 0.8)


class Run(NamedTuple):
    """The columns from `start` up to `stop`, and the column that holds their sum, if one does."""

    start: int
    stop: int
    total: int | None


def summing_run(counts: Matrix) -> Run | None:
    """The longest run of columns that add up to another column, or else to the same in each row.

    Each column is reduced to a random weighted sum, so that comparing two runs is one subtraction.
    """
    n_rows, size = counts.shape
    if size > _MAX_COLUMNS or n_rows < 4:
        return Run(0, size, None) if np.ptp(counts.sum(axis=1)) == 0 and n_rows > 1 else None
    whole = counts.astype(np.int64)
    weights = np.random.default_rng(0).integers(2**30, size=n_rows)
    hashes, changes = weights @ whole, weights @ (whole - whole[0])
    start, stop = np.triu_indices(size + 1, 2)
    sums, drifts, varying = (
        (totals := np.concatenate([[0], np.cumsum(values)]))[stop] - totals[start]
        for values in (hashes, changes, changes != 0)
    )
    order = np.argsort(start - stop, kind="stable")
    order = order[varying[order] > 1]
    for at in order[np.isin(sums[order], hashes)][:100]:
        for total in np.flatnonzero(hashes == sums[at]).tolist():
            if not start[at] <= total < stop[at] and whole[:, total].max() > 1:
                return Run(int(start[at]), int(stop[at]), total)
    for at in order[drifts[order] == 0][:1]:
        first, last = int(start[at]), int(stop[at])
        while changes[first] == 0 and whole[0, first]:  # a constant beside the counts is not one
            first += 1
        while changes[last - 1] == 0 and whole[0, last - 1]:
            last -= 1
        return Run(first, last, None)
    return None


def share_covered(ticked: Mask) -> float:
    """The share of the rows with a tick. In many rows, a column that is always ticked is a flag."""
    is_flag = ticked.all(axis=0) & (len(ticked) >= _ENOUGH_ROWS)
    return float(ticked[:, ~is_flag].any(axis=1).mean())


def is_winner(column: Matrix, counts: Matrix) -> bool:
    """Whether a column of numbers gives the largest count, or says which column has it."""
    if len(column) < 8 or counts.shape[1] < 2:
        return False
    largest = counts.max(axis=1)
    for first in (0, 1):
        at = (column - first).astype(int)
        is_index = at.min() >= 0 and at.max() < counts.shape[1] and np.ptp(at)
        if is_index and (counts[np.arange(len(at)), at] == largest).mean() >= 0.9:
            return True
    return bool(
        (column == largest).all() and np.ptp(largest) and largest.max() > 1 and counts.shape[1] > 2
    )


def extremes(ratings: Matrix) -> list[int]:
    """The columns at either end that are always the lowest or the highest of the others.

    NaN is a gap. No annotator is that steady, once the others have differed often enough.
    """
    size, found = ratings.shape[1], list[int]()
    for column in sorted({*range(size)[:2], *range(size)[-4:]}) if size > 2 else ():
        own, others = ratings[:, column], np.delete(ratings, column, axis=1)
        low, high = np.fmin.reduce(others, axis=1), np.fmax.reduce(others, axis=1)
        is_extreme = any(np.array_equal(own, end, equal_nan=True) for end in (low, high))
        if is_extreme and (low < high).sum() >= _ENOUGH_SPLITS:
            found.append(column)
    return found if size - len(found) > 1 else []


def agreement_flag(codes: Indices) -> int | None:
    """Among columns of two values, one that says whether all those before it agree."""
    for column in range(2, min(codes.shape[1], 12)) if len(codes) >= 12 else ():
        before, own = codes[:, :column], codes[:, column]
        agreed = (before == before[:, :1]).all(axis=1)
        is_varied = 1 < agreed.sum() < len(own) - 1 and np.ptp(before[agreed, 0]) > 0
        if is_varied and np.array_equal(own == own[agreed][0], agreed):
            return column
    return None


def likely_truth(codes: Indices) -> int | None:
    """A column at either end that looks more like the true labels than like one more annotator.

    It has no gaps, and leaves the others' clear majority far more rarely than any of them does.
    If all the others have gaps, it need only do so least often.
    """
    given, size = codes >= 0, int(codes.max(initial=0)) + 1
    if min(codes.shape[1] - 3, len(codes) - 20) < 0 or codes.size * size > 5_000_000:
        return None
    chosen = codes[:, :, None] == np.arange(size)
    others = chosen.sum(axis=1, keepdims=True) - chosen
    is_clear = given & (3 * others.max(axis=2) >= 2 * others.sum(axis=2)) & (others.max(axis=2) > 1)
    trials, misses = is_clear.sum(axis=0), (is_clear & (others.argmax(axis=2) != codes)).sum(axis=0)
    for column in (codes.shape[1] - 1, 0):
        rest = (np.arange(codes.shape[1]) != column) & (trials >= 5)
        if given[:, column].all() and rest.any():
            expected = (misses[rest] / trials[rest]).min() * trials[column]
            alone_full = given.mean(axis=0)[rest].max() < 0.9
            if misses[column] < (expected if alone_full else (expected - 4) / 4):
                return column
    return None
