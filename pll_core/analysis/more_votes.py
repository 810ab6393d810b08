"""Where another vote should remove the most errors."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from pll_core.inference.canonical_order import item_order
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector
from pll_core.runtime.cache import cached_per_owner
from pll_core.runtime.sparse_rows import as_matrix, packed_rows

_RIVALS = 4  # an item's likeliest labels, among which a vote may decide
_LOOK_AHEAD = 4  # votes
_PRIOR_VOTES = 10
_USUAL_ACCURACY = 0.8  # of a voter, where the data has none to judge by
_ITEMS_AT_ONCE = 2000


class _NextVoter:
    """What a voter like the earlier ones would answer, for each true label."""

    def __init__(self, result: Result) -> None:
        n_labels, answers = len(result.dataset.labels), result.dataset.answers
        belief = as_matrix(result.distributions)
        self._counts = sparse.csr_array((n_labels, n_labels))
        if answers is not None:
            weight = answers.count / answers.sizes
            weight = weight if answers.is_set is None else weight * ~answers.is_set
            cells = answers.item[answers.answer], answers.label
            votes = sparse.csr_array((weight[answers.answer], cells), belief.shape)
            self._counts = (sparse.csr_array(belief * (belief > 1e-3)).T @ votes).tocsr()
        self._totals = self._counts.sum(axis=1)
        right = self._counts.diagonal().sum() + _PRIOR_VOTES * _USUAL_ACCURACY
        self.accuracy = float(right / (self._totals.sum() + _PRIOR_VOTES))
        self._mistake = (1 - self.accuracy) / max(n_labels - 1, 1)

    def chances(self, labels: Indices) -> Matrix:
        """Items x true label x answer, among each item's `labels`; the last answer is any other."""
        true, given = np.broadcast_arrays(labels[:, :, None], labels[:, None, :])
        seen = self._counts[true.ravel(), given.ravel()].reshape(true.shape)
        usual = np.where(true == given, self.accuracy, self._mistake)
        among = (seen + _PRIOR_VOTES * usual) / (self._totals[true] + _PRIOR_VOTES)
        return np.dstack([among, 1 - among.sum(axis=2)]).clip(1e-12)


@cache
def _outcomes(n_answers: int, n_votes: int) -> tuple[Matrix, Vector]:
    """Each way in which the votes can fall, as counts, and the log of its number of orders."""
    ways = combinations_with_replacement(range(n_answers), n_votes)
    counts = np.array([np.bincount(way, minlength=n_answers) for way in ways], dtype=float)
    return counts, gammaln(n_votes + 1) - gammaln(counts + 1).sum(axis=1)


def gain_per_vote(belief: Matrix, chances: Matrix, look_ahead: int = _LOOK_AHEAD) -> Vector:
    """The rise in each item's chance of a right label, per vote, for the best number of votes.

    One vote often cannot overturn a label where two or three can, so it looks ahead.
    """
    logs, gain = np.log(chances), np.zeros(len(belief))
    for n_votes in range(1, look_ahead + 1):
        counts, orders = _outcomes(chances.shape[2], n_votes)
        joint = belief[:, :, None] * np.exp(logs @ counts.T + orders)
        gain = np.maximum(gain, (joint.max(axis=1).sum(axis=1) - belief.max(axis=1)) / n_votes)
    return gain


@cached_per_owner
def expected_gain(result: Result) -> Vector:
    """How many errors a further vote on each item should remove. It is 0 for a settled item."""
    voter, gain = _NextVoter(result), np.zeros(len(result.fit.labels))
    for rows, columns, beliefs in packed_rows(result.distributions):
        for start in range(0, len(rows), _ITEMS_AT_ONCE):
            part = slice(start, start + _ITEMS_AT_ONCE)
            top = np.argsort(-beliefs[part], axis=1, kind="stable")[:, :_RIVALS]
            chances = voter.chances(np.take_along_axis(columns[part], top, 1))
            gain[rows[part]] = gain_per_vote(np.take_along_axis(beliefs[part], top, 1), chances)
    gain[result.fit.labels < 0] = voter.accuracy
    return np.where(result.dataset.fixed < 0, gain.round(9), 0)


@cached_per_owner
def _order(result: Result) -> Indices:
    by_id = item_order(result.dataset.items)
    sure = np.nan_to_num(result.confidence).round(9)
    return by_id[np.lexsort((sure[by_id], -expected_gain(result)[by_id]))]


def worth_a_vote(result: Result, budget: int, among: Mask) -> Indices:
    """At most `budget` of these items, for one more vote each, the most promising first."""
    order = _order(result)
    return order[(among & (result.dataset.fixed < 0))[order]][:budget]
