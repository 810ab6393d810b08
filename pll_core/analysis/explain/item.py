"""Explaining one item: its distribution by round, and the attribution to and from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pll_core.analysis.explain.labels import evenly_spaced
from pll_core.inference.result import Result
from pll_core.methods.base.attribution import Attribution
from pll_core.methods.base.trace import item_path
from pll_core.runtime.array_types import Indices, Matrix, Vector
from pll_core.runtime.progress import Progress, silent
from pll_core.runtime.sparse_rows import as_matrix

_EXACT_PAIRS = 1_000_000  # of items, so that a set of up to 1,000 is ranked exactly


@dataclass(frozen=True)
class Ranked:
    """Some items, each with an amount, the largest in size first."""

    rows: Indices
    amounts: Vector


def largest(values: Vector, count: int) -> Ranked:
    """The largest entries that are above zero."""
    rows = np.argpartition(-values, min(count, len(values) - 1))[:count]
    rows = rows[values[rows] > 0]
    rows = rows[np.lexsort((rows, -values[rows]))]
    return Ranked(rows, values[rows])


@dataclass(frozen=True)
class TopInfluencers:
    """The items that contribute most for and against one label."""

    label: int
    supporters: Ranked
    opponents: Ranked


def top_influencers(
    attribution: Attribution, row: int, labels: Sequence[int], count: int
) -> list[TopInfluencers]:
    """For each of `labels`, the items that raise and lower this item's influence most."""
    onto, found = attribution.onto(row), []
    for label in labels:
        values = np.ascontiguousarray(onto[:, label])
        against = largest(-values, count)
        opponents = Ranked(against.rows, -against.amounts)
        found.append(TopInfluencers(label, largest(values, count), opponents))
    return found


def most_influenced_by(attribution: Attribution, row: int, label: int, count: int) -> Ranked:
    """The items whose influence for `label` this item raises most."""
    return largest(attribution.by(row)[:, label], count)


def most_influential_items(
    attribution: Attribution, count: int, progress: Progress = silent
) -> Ranked:
    """The items with the largest norm of contributions to all others, relative to the mean.

    Each item's exact norm takes a pass over the set, so on a large one the rough `norms` give a
    shortlist, and an evenly spaced sample gives the mean.
    """
    norms = attribution.norms()
    nonzero = np.flatnonzero(norms > 0)
    shortlist = largest(norms, max(_EXACT_PAIRS // len(norms), 2 * count)).rows
    sample: Indices = nonzero
    if len(shortlist) < len(nonzero):
        sample = evenly_spaced(nonzero[np.argsort(norms[nonzero])], len(shortlist) // 2)
    asked, sizes = np.union1d(shortlist, sample), np.zeros(len(norms))
    for done, row in enumerate(asked.tolist()):
        progress(done / len(asked), "Ranking the items by how far they move the others")
        sizes[row] = np.sqrt((as_matrix(attribution.by(row)) ** 2).sum())
    return largest(sizes / (sizes[sample].mean() if sizes[sample].any() else 1), count)


@dataclass(frozen=True)
class ProbabilityHistory:
    """`shares` is steps x labels: the start, each of `rounds`, and the distribution reported."""

    rounds: Indices
    shares: Matrix


def probability_history(result: Result, row: int) -> ProbabilityHistory | None:
    """An item's distribution at the start, in each round and as reported; None without a start.

    The last step can differ from the last round, by groups or by a discount for overconfidence.
    Where the run kept no start, that is each label's share of the votes or candidates.
    """
    votes, n_labels = result.dataset.vote_rows[row], len(result.dataset.labels)
    traced = item_path(result.fit.trace, row, n_labels)
    rounds, shares = traced or (np.empty(0, dtype=int), np.empty((0, n_labels)))
    if len(rounds) and rounds[0] == 0:
        return ProbabilityHistory(rounds[1:], np.vstack([shares, result.distributions[row]]))
    if not votes.any():
        return None
    steps = np.vstack([votes / votes.sum(), shares, result.distributions[row]])
    return ProbabilityHistory(rounds, steps)
