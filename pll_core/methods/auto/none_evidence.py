"""The likelihood of candidate sets that may lack the true label.

The rounds keep each item's distribution over all labels, so that an item whose label is missing
from its set teaches the models the label that it probably has. In those distributions the column
`Problem.none` stands for a label that the job does not have. Only the reported distributions sum
everything outside the candidates into that column.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from pll_core.methods.auto import defaults
from pll_core.methods.auto.evidence import (
    Mixture,
    SetEvidence,
    distractor_odds,
    open_labels,
    posterior,
)
from pll_core.methods.auto.loo_ridge import weighted
from pll_core.methods.base.problem import Problem
from pll_core.numerics.probability import softmax
from pll_core.runtime.array_types import Arrays, Indices, Matrix, Vector

_TINY = 1e-20
_USUAL_RATES = np.log(
    [defaults.LOSS_RATE, *[defaults.UNRELATED_ODDS] * defaults.NONE_SIZES, defaults.UNLISTED_ODDS]
)


class NoneEvidence(SetEvidence):
    """A set holds the true label, or is a longer set that lost it, or is unrelated to it.

    The odds of these three are 1 : x / (1 - x) : b. Here x is the share of the items with this set
    that longer sets would account for, if they lost their true label at the rate a. The odds b
    depend on the size of the set. A label that is nobody's candidate makes no set likelier than
    another, and its odds are multiplied by u. `Mixture.rates` has the logs of a, each b, and u.
    """

    def __init__(
        self,
        problem: Problem,
        distractor_weight: float,
        frequencies: Vector,
        longer: sparse.csr_array,
    ) -> None:
        """`frequencies` are the labels' shares of all candidate sets, in this block or another.

        `longer` has the block's rows of `longer_set_ratios`.
        """
        super().__init__(problem, distractor_weight)
        self._frequencies, self._longer = frequencies.astype(np.float32), longer
        self._listed = frequencies > 0
        self._sizes = np.minimum(problem.candidates.sum(axis=1), defaults.NONE_SIZES)
        self._outside = ~problem.candidates & self._listed
        self._outside_share = self._outside @ self._frequencies

    def log_likelihood(self, totals: Arrays) -> Matrix:
        """The evidence before `with_estimates` weighs it by the rates.

        For a candidate, that is its chance of being the set's true label, over its frequency. For
        another label it is the same in the set that also has that label, times how usual that is.
        """
        listed, candidates = self._listed, self.problem.candidates
        weights = np.zeros(len(listed), np.float32)
        if listed.any():
            odds = distractor_odds(totals["listed"][listed], totals["false"][listed])
            weights[listed] = np.exp(self.distractor_weight * odds)
        shares = weights * self._frequencies
        total = (candidates @ shares)[:, None] + ~candidates * shares
        ratios = (self._longer.toarray() + candidates) * weights / (total + _TINY)
        evidence = np.log(ratios + _TINY)
        return evidence if self.known is None else evidence + self.known * candidates

    def with_estimates(self, evidence: Matrix, mixture: Mixture) -> Matrix:
        return super().with_estimates(self._at_rates(evidence, mixture.rates), mixture)

    def _at_rates(self, evidence: Matrix, rates: Vector) -> Matrix:
        ratios = np.exp(evidence)
        reach = (ratios * self._outside) @ self._frequencies
        lost, unrelated = (f[:, None] for f in _factors(rates, reach, self._sizes))
        odds = np.where(self._outside, lost * ratios + unrelated, ratios)
        odds /= 1 + lost * reach[:, None] + unrelated * self._outside_share[:, None]
        return np.log(np.where(self._listed, odds, 1), dtype=np.float32)

    def fit_mixture(
        self, scores: Matrix, evidence: Matrix, totals: Arrays, last: Mixture
    ) -> Mixture:
        """Refit the models' weights, and then the rates.

        The first rounds assume that many sets have lost their label. Models that learn from such
        sets as if they were whole would confirm them, and the estimate would stay too low.
        """
        assumed = bool(len(scores)) and last.fits < defaults.ASSUMED_ROUNDS
        rates = last.rates if last.fits else _USUAL_RATES.copy()
        if assumed:
            rates = np.r_[np.log(defaults.ASSUMED_LOSS_RATE), rates[1:]]
        evidence_now, unlisted = self._at_rates(evidence, rates), ~self._listed
        mixture = self.fit_models(scores, evidence_now, totals, last, rates[-1] * unlisted)
        if not assumed:
            rates = self._fit_rates(scores, evidence, mixture, rates)
        offset = mixture.offset + rates[-1] * unlisted
        return replace(mixture, offset=offset, rates=rates, fits=last.fits + 1)

    def _fit_rates(
        self, scores: Matrix, evidence: Matrix, mixture: Mixture, start: Vector
    ) -> Vector:
        """The rates under which the leave-one-out scores best predict the sets."""
        logits = weighted(mixture.weights, scores) + mixture.offset
        if self.problem.prior is not None:
            logits += mixture.prior * self.problem.prior
        before, ratios = softmax(logits), np.exp(evidence)
        chances = before * open_labels(self.problem, votes=False)
        outside = chances * self._outside
        terms = [
            (chances * ratios * self.problem.candidates).sum(axis=1),
            (outside * ratios).sum(axis=1),
            outside.sum(axis=1),
            chances @ ~self._listed,
            before @ ~self._listed,
            (ratios * self._outside) @ self._frequencies,
            self._outside_share,
        ]
        with_set = self._sizes > 0
        given = (np.array(terms)[:, with_set], self._sizes[with_set])
        bounds = [(-12, 6)] * len(start)
        return minimize(_rates_loss, start, given, jac=True, method="L-BFGS-B", bounds=bounds).x


def _factors(rates: Vector, reach: Vector, sizes: Indices) -> tuple[Vector, Vector]:
    """For each item a / (1 - x), where x = a `reach`, and b."""
    rate = np.exp(rates[0])
    whole = np.maximum(1 - rate * reach, defaults.MIN_WHOLE_SHARE)
    return rate / whole, np.exp(rates[np.maximum(sizes, 1)])


def _rates_loss(rates: Vector, terms: Matrix, sizes: Indices) -> tuple[float, Vector]:
    """The negative log-posterior of the rates, and its gradient. The sizes share a level of b."""
    inside, longer, outside, unlisted, unlisted_share, reach, outside_share = terms
    lost, unrelated = _factors(rates, reach, sizes)
    total = 1 + lost * reach + unrelated * outside_share
    listed = (inside + lost * longer + unrelated * outside) / total
    odds = np.exp(rates[-1])
    likelihood, scale = listed + odds * unlisted + _TINY, 1 + (odds - 1) * unlisted_share
    slopes = np.bincount(
        sizes, unrelated * (listed * outside_share - outside) / total / likelihood, len(rates)
    )
    capped = 1 - np.exp(rates[0]) * reach < defaults.MIN_WHOLE_SHARE
    growth = lost * np.where(capped, 1, 1 + lost * reach)
    slopes[0] = (growth * (listed * reach - longer) / total / likelihood).sum()
    slopes[-1] = odds * (unlisted_share / scale - unlisted / likelihood).sum()
    excess = rates - _USUAL_RATES
    level, pull = excess[1:-1].mean(), excess / defaults.RATE_SD**2
    pull[1:-1] = level / defaults.NONE_SIZES / defaults.RATE_SD**2
    pull[1:-1] += (excess[1:-1] - level) / defaults.SIZE_SD**2
    pull[-1] = excess[-1] / defaults.UNLISTED_SD**2
    return float(excess @ pull / 2 - np.log(likelihood / scale).sum()), slopes + pull


def share_without_features(influence: Matrix, evidence: Matrix, problem: Problem) -> float:
    """How much of each reported distribution should come from the item's set alone.

    Similar items often have the same false candidates. Where sets also lack their true label, such
    items can agree on a wrong label, and be sure of it. So the share is at most a multiple of the
    rate of none, and of how far the features favour false candidates over other false labels.
    """
    chances = posterior(influence / defaults.SET_SHARPNESS + evidence, problem, votes=False)
    false, candidates = 1 - chances.astype(float), problem.candidates
    centred = influence - (influence * false).sum(axis=0) / (false.sum(axis=0) + 1)
    inside, outside = (
        (centred * false)[cells].sum() / (false[cells].sum() + 1)
        for cells in (candidates, ~candidates)
    )
    none = chances[~problem.open_candidates].sum() / len(chances)
    cause = min(none, inside - outside - defaults.FAVOUR_BY_CHANCE)
    return float(np.clip(defaults.SET_SHARE_FACTOR * cause, 0, defaults.MAX_SET_SHARE))
