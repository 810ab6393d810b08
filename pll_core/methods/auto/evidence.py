"""The likelihood of one block's annotations under each label, for candidate sets or for votes.

Each round, the blocks' `counts` are pooled, and the totals give every block's `log_likelihood`.
An object is never changed, so that a cluster can repeat any step.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from pll_core.methods.auto import defaults
from pll_core.methods.auto.loo_ridge import weighted
from pll_core.methods.auto.model_weights import fit_model_weights
from pll_core.methods.auto.votes_beside_sets import vote_log_odds
from pll_core.methods.base.problem import Problem
from pll_core.numerics.distinct_matching import Groups
from pll_core.numerics.probability import (
    ScoreLoss,
    log_frequencies,
    mean_per_weight,
    normalised,
    softmax,
)
from pll_core.runtime.array_types import Arrays, Mask, Matrix, Vector

EVIDENCE = "_evidence"  # the detail that, added to the influence, gives each label's log-odds
ADJUSTMENT = "_adjustment"  # the detail by which the reported log-odds of votes differ from those
NEEDS_FULL_FIT = "needs full fit"  # in a model whose distributions an update cannot follow
SET_SHARE = "share without features"  # in a model: see `final_probabilities`
_MIN_LOG = -60  # smaller probabilities would be subnormal, and slow


@dataclass(frozen=True)
class Mixture:
    """An item's log-odds before its annotations: `weights` @ scores + `offset`.

    `base` weighs the log frequencies, and `prior` the problem's prior. Where an item may be none of
    its candidates, `rates` are those of `NoneEvidence`. `fits` counts the rounds so far, where
    the evidence needs that.
    """

    weights: Vector
    offset: Vector
    base: float = 1.0
    prior: float = 0.0
    rates: Vector = field(default_factory=lambda: np.empty(0))
    fits: int = 0


def sample_rows(n_items: int, n_labels: int) -> slice:
    """Evenly spaced rows, enough to fit the model weights on."""
    return slice(
        None,
        None,
        max(n_items // max(defaults.WEIGHT_CELLS // n_labels, defaults.MIN_WEIGHT_ROWS), 1),
    )


def open_labels(problem: Problem, votes: bool) -> Mask:
    """The labels that may be an item's true one.

    They are its candidates, unless `votes` or sets can miss that label. An item that is fixed to
    none may have any label but its candidates.
    """
    if votes:
        return problem.possible
    if problem.none < 0:
        return problem.open_candidates
    fixed = problem.fixed[:, None]
    return np.where(
        fixed == problem.none, ~problem.candidates, problem.open_candidates | (fixed < 0)
    )


def as_reported(chances: Matrix, problem: Problem) -> Matrix:
    """Distributions over the true labels, with all that is outside the candidates given to none."""
    if problem.none < 0:
        return chances
    reported = chances * problem.open_candidates
    reported[:, problem.none] += (chances - reported).sum(axis=1)
    return reported


def distinct(chances: Matrix, problem: Problem, groups: Groups | None) -> Matrix:
    """Distributions over the true labels, given that no candidate is used twice in a group."""
    if groups is None:
        return chances
    chances, none = chances.astype(float), problem.none
    if none < 0:
        return groups.condition(chances)
    before = as_reported(chances, problem)
    after = groups.condition(before)
    outside = chances * (after[:, none] / np.maximum(before[:, none], 1e-300))[:, None]
    return np.where(problem.open_candidates & (np.arange(chances.shape[1]) != none), after, outside)


def posterior(logits: Matrix, problem: Problem, votes: bool) -> Matrix:
    """Softmax over each item's `open_labels`."""
    open_ = open_labels(problem, votes)
    chances = np.where(open_, logits, -np.inf)
    chances -= chances[np.arange(len(chances)), chances.argmax(axis=1), None]
    np.exp(np.maximum(chances, _MIN_LOG, out=chances), out=chances)
    chances *= open_
    chances /= np.einsum("ic->i", chances)[:, None]
    return chances


def final_probabilities(
    logits: Matrix, evidence: Matrix, problem: Problem, votes: bool, model: Arrays
) -> Matrix:
    """The reported distributions: the posterior, as the version that made `model` reported it.

    `evidence` is the part of `logits` that the features have no share in.
    """
    chances = posterior(logits.astype(float, copy=False), problem, votes)
    if "crowd accuracy" in model:
        return _discounted(chances, float(model["crowd accuracy"]))
    if share := float(model.get(SET_SHARE, 0)):
        chances += share * (posterior(evidence.astype(float), problem, votes) - chances)
    return as_reported(chances, problem)


def _discounted(distributions: Matrix, accuracy: float) -> Matrix:
    """The confidences of runs that earlier versions stored, which updates must keep to.

    Top log-odds x > 0 become 3 log(1 + 0.8 accuracy² x / 3). No label changes.
    """
    rows, best = np.arange(len(distributions)), distributions.argmax(axis=1)
    others = distributions.copy()
    others[rows, best] = 0
    rest: Vector = others.sum(axis=1)
    sure = (rest > 0) & (rest < 0.5)
    log_odds = np.log1p(-rest[sure]) - np.log(rest[sure])
    kept = expit(3 * np.log1p(0.8 * accuracy**2 * log_odds / 3))
    result = distributions.copy()
    result[sure] = others[sure] / rest[sure, None] * (1 - kept)[:, None]
    result[rows[sure], best[sure]] = kept
    return result


class _Evidence:
    votes: bool
    sharpness: float

    def __init__(self, problem: Problem, start: Matrix) -> None:
        self.problem, self.start = problem, start.astype(np.float32)
        self.groups = None if problem.groups is None else Groups(problem.groups, problem.none)

    def masked(self, evidence: Matrix) -> Matrix:
        """The evidence, with minus infinity for the labels that an item cannot take."""
        return np.where(open_labels(self.problem, self.votes), evidence, -np.inf)

    def with_estimates(self, evidence: Matrix, mixture: Mixture) -> Matrix:
        """The evidence, with the terms whose weights are in the mixture."""
        if (prior := self.problem.prior) is None:
            return evidence
        return evidence + np.float32(self.sharpness * mixture.prior) * prior

    def fit_weights(
        self, scores: Matrix, evidence: Matrix, start: Vector, last: Mixture, base: Vector | None
    ) -> tuple[Vector, float]:
        """The weights of `scores`, and that of the problem's prior, that best predict the block.

        The last of `scores` are those of the models in `last`. On votes, sharper scores make the
        annotators look worse, which asks for sharper scores again. Once the first rounds have found
        the weights, their steps are therefore held short, the more so the fewer the items.
        """
        rows, prior = sample_rows(*evidence.shape), self.problem.prior
        stacked = scores[:, rows]
        if prior is not None:
            stacked, start = np.concatenate([stacked, prior[None, rows]]), np.r_[start, last.prior]
        models = np.zeros(len(start), bool)
        models[len(scores) - len(last.weights) : len(scores)] = True
        held = self.votes and last.fits >= defaults.FREE_ROUNDS
        loss = ScoreLoss(stacked, self.masked(evidence)[rows], base)
        step = defaults.VOTE_STEP * loss.n_items if held else np.inf
        found = fit_model_weights(loss, start, models, step)
        return (found, 0.0) if prior is None else (found[:-1], float(found[-1]))


def distractor_odds(listed: Vector, false: Vector) -> Vector:
    """Centred log((1 - ρ) / ρ), for labels that are `false` of so many items and `listed` by some.

    The variance between labels that sampling noise would explain is shrunk away, so the term
    vanishes where false candidates fall evenly.
    """
    listed, unlisted = listed + 0.5, np.maximum(false - listed + 0.5, 0.5)
    odds, noise = np.log(unlisted / listed), 1 / listed + 1 / unlisted
    signal = max(odds.var() - noise.mean(), 0)
    return (odds - odds.mean()) * signal / (signal + noise)


class SetEvidence(_Evidence):
    """The true label is one of the candidates, and less likely to be a frequent distractor.

    `known` has the log-odds among the candidates that come from cues and votes, if there are any.
    """

    votes, sharpness = False, defaults.SET_SHARPNESS

    def __init__(self, problem: Problem, distractor_weight: float) -> None:
        start, self.known = normalised(problem.open_candidates.astype(np.float32)), problem.cues
        if problem.answers is not None:
            self.known = vote_log_odds(problem) + (0 if problem.cues is None else problem.cues)
        if self.known is not None:
            start = posterior(self.known, replace(problem, none=-1), votes=False)
        super().__init__(problem, start)
        self.distractor_weight = distractor_weight
        self._shares = self.start.sum(axis=0, dtype=float)

    def counts(self, current: Matrix) -> Arrays:
        false = 1 - current
        listed = np.einsum("ic,ic->c", false, self.problem.candidates.astype(np.float32))
        return {"listed": listed, "false": false.sum(axis=0), "shares": self._shares}

    def log_likelihood(self, totals: Arrays) -> Matrix:
        """Evidence against distractors: γ log((1 - ρ) / ρ), for a false-candidate rate ρ."""
        odds = self.distractor_weight * distractor_odds(totals["listed"], totals["false"])
        evidence = np.broadcast_to(odds.astype(np.float32), self.start.shape)
        return evidence if self.known is None else evidence + self.known

    def fit_mixture(
        self, scores: Matrix, evidence: Matrix, totals: Arrays, last: Mixture
    ) -> Mixture:
        return self.fit_models(scores, evidence, totals, last, None)

    def fit_models(
        self, scores: Matrix, evidence: Matrix, totals: Arrays, last: Mixture, base: Vector | None
    ) -> Mixture:
        """Refit the weights of the models' scores and of the log label frequencies."""
        logs = log_frequencies(totals["shares"][None] / totals["shares"].sum())
        if not len(scores) and self.problem.prior is None:
            return Mixture(last.weights, logs)
        stacked = np.concatenate([np.broadcast_to(logs, (1, *evidence.shape)), scores])
        found, prior = self.fit_weights(
            stacked, evidence, np.r_[last.base, last.weights], last, base
        )
        return Mixture(found[1:], found[0] * logs, found[0], prior)


class VoteEvidence(_Evidence):
    """Each answer is a noisy copy of the true label, so any possible label may be the true one."""

    votes, sharpness = True, 1.0

    def counts(self, current: Matrix) -> Arrays:
        return {"distributions": current}

    def log_likelihood(self, totals: Arrays) -> Matrix:
        """log p(answers | label), items x labels, which `VoteTotals` has worked out."""
        return totals["evidence"]

    def fit_mixture(
        self, scores: Matrix, evidence: Matrix, totals: Arrays, last: Mixture
    ) -> Mixture:
        """Refit the model weights, and set the offsets to match the labels' frequencies."""
        weights, prior = self.fit_weights(scores, evidence, last.weights, last, last.offset)
        logits = weighted(weights, scores) + last.offset
        if self.problem.prior is not None:
            logits += prior * self.problem.prior
        chances, scale = softmax(logits), np.ones(logits.shape[1])
        for _ in range(defaults.FREQUENCY_STEPS):
            scale = totals["frequencies"] / np.maximum(mean_per_weight(chances, scale), 1e-300)
        return Mixture(weights, last.offset + np.log(scale), prior=prior, fits=last.fits + 1)


Evidence = SetEvidence | VoteEvidence
