"""Pairs of labels that the annotators, or the features, cannot tell apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.stats import norm

from pll_core.analysis.findings.chance import FALSE_ALARMS
from pll_core.analysis.similar_labels import similar_labels
from pll_core.data.answers import SparseMatrix
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices

NAMES, ANNOTATORS, FEATURES = "names", "annotators", "features"
_MIN_MIXING, _MIN_ITEMS = 0.5, 10
_STANDS_OUT = 2  # times the two labels' mixing with all others
_WHO = {ANNOTATORS: "The annotators mix", FEATURES: "The features mix"}


@dataclass(frozen=True, eq=False)
class ConfusedLabels:
    """`label` is the less used. `mixing` is 0 if the two never meet, and 1 for a toss of a coin."""

    label: str
    other: str
    by: str
    reason: str
    mixing: float | None
    rows: Indices


def confused_labels(result: Result, neighbours: Indices) -> list[ConfusedLabels]:
    """`neighbours` holds some near rows for each item, or -1. `rows` have one of the two labels."""
    dataset, labels = result.dataset, np.where(result.named, result.fit.labels, -1)
    names, uses = dataset.labels, dataset.vote_matrix.sum(axis=0)
    index, voters = {name: n for n, name in enumerate(names)}, dataset.candidate_matrix.tocsc()
    found: dict[frozenset[int], ConfusedLabels] = {}

    def add(rare: int, common: int, by: str, reason: str, mixing: float | None) -> None:
        rows = np.flatnonzero((labels == rare) | (labels == common))
        if by == NAMES:  # a slip may be outvoted everywhere
            rows = np.union1d(voters[:, [rare]].indices, np.flatnonzero(labels == rare))
        pair = ConfusedLabels(names[rare], names[common], by, reason, mixing, rows)
        found.setdefault(frozenset((rare, common)), pair)

    for label, into, reason in similar_labels(dataset):
        add(index[label], index[into], NAMES, reason, None)
    for by, meetings in (
        (ANNOTATORS, _meetings_in_votes(result)),
        (FEATURES, _meetings_of_neighbours(labels, neighbours, len(names))),
    ):
        for a, b, mixing in _mixed_pairs(meetings):
            rare, common = sorted((a, b), key=lambda label: (uses[label], names[label]))
            reason = f"{_WHO[by]} them up {min(mixing, 1):.0%} as often as a tossed coin would."
            add(rare, common, by, reason, mixing)
    return list(found.values())


def _meetings_in_votes(result: Result) -> SparseMatrix:
    """Labels x labels: the pairs of single votes on one item. Each item weighs 1 in all."""
    n_items, n_labels = result.dataset.shape
    if (answers := result.dataset.answers) is None:
        return sparse.csr_array((n_labels, n_labels))
    single = (
        answers.sizes == 1 if answers.is_set is None else ~answers.is_set & (answers.sizes == 1)
    )
    votes = answers.take(np.flatnonzero(single)).sparse_tally(n_items, n_labels)
    counts = votes.sum(axis=1)
    weighted = sparse.diags_array((counts > 1) / np.maximum(counts * (counts - 1), 1)) @ votes
    return votes.T @ weighted - sparse.diags_array(weighted.sum(axis=0))


def _meetings_of_neighbours(labels: Indices, neighbours: Indices, n_labels: int) -> SparseMatrix:
    """Labels x labels: the pairs of an item and a neighbour. Each item weighs 1 in all."""
    theirs = np.append(labels, -1)[neighbours]
    own, place = np.nonzero((theirs >= 0) & (labels[:, None] >= 0))
    weights = np.full(len(own), 0.5 / max(neighbours.shape[1], 1))
    met = sparse.csr_array((weights, (labels[own], theirs[own, place])), (n_labels, n_labels))
    return met + met.T


def _mixed_pairs(meetings: SparseMatrix) -> Iterator[tuple[int, int, float]]:
    """The pairs whose mixing, m(a, b) / sqrt(m(a, a) m(b, b)), is high, the highest first.

    Where all labels are mixed, the votes or features are weak and no pair is to blame. So the
    lower end of the pair's interval must also be well above the two labels' mixing with the rest.
    """
    alike, pairs = meetings.diagonal().clip(0), sparse.triu(meetings, 1).tocoo()
    a, b, met, root = pairs.row, pairs.col, pairs.data, np.sqrt(alike + 0.5)
    if len(alike) < 3 or not len(met):
        return
    mixing = met / (root[a] * root[b])
    spread = np.sqrt(0.5 / met + 0.25 / root[a] ** 2 + 0.25 / root[b] ** 2)  # Poisson, on logs
    lowest = mixing * np.exp(-norm.isf(FALSE_ALARMS / len(met)) * spread)
    unlike = meetings.sum(axis=1) - alike
    with_rest = (unlike[a] + unlike[b] - 2 * met) / (
        (root[a] + root[b]) * (root.sum() - root[a] - root[b])
    )
    kept = (mixing >= _MIN_MIXING) & (2 * met >= _MIN_ITEMS)
    kept &= lowest > np.maximum(_STANDS_OUT * with_rest, _MIN_MIXING / 2)
    for pair in np.flatnonzero(kept)[np.argsort(-mixing[kept], kind="stable")]:
        yield int(a[pair]), int(b[pair]), float(mixing[pair])
