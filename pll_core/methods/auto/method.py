"""`auto`: leave-one-out influence on kernel models, joined with the annotations' evidence."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pll_core.methods.auto import (
    defaults,
    incremental_update,
    prior_evidence,
    probes,
    recycled_prior,
    vote_outcome,
)
from pll_core.methods.auto.blocks import block_problems, split_into_blocks
from pll_core.methods.auto.evidence import (
    ADJUSTMENT,
    EVIDENCE,
    SET_SHARE,
    Evidence,
    SetEvidence,
    VoteEvidence,
    distinct,
    final_probabilities,
    posterior,
)
from pll_core.methods.auto.influence_operator import InfluenceOperator, model_digest, weights_of
from pll_core.methods.auto.longer_sets import longer_set_ratios, set_shares
from pll_core.methods.auto.loo_ridge import MAX_BASIS_BYTES, BlockFeatures, Smoother
from pll_core.methods.auto.none_evidence import NoneEvidence, share_without_features
from pll_core.methods.auto.rounds import Rounds
from pll_core.methods.auto.totals import SetTotals, VoteTotals
from pll_core.methods.auto.views import initial_views, learned_view, stored_scores
from pll_core.methods.base.attribution import Attribution, ReindexedAttribution, RidgeAttribution
from pll_core.methods.base.cost_estimate import FLOPS, CostEstimate, Size
from pll_core.methods.base.method import Method
from pll_core.methods.base.problem import Fit, Learned, Problem, Training
from pll_core.methods.base.settings import setting
from pll_core.methods.votes.alike import Group, alike_groups, as_fewer_voices
from pll_core.methods.votes.single_votes import is_mostly_single
from pll_core.methods.votes.vote_table import CHUNK_CELLS, VoteTable
from pll_core.numerics.distinct_matching import Groups
from pll_core.numerics.probability import softmax
from pll_core.runtime.array_types import Arrays, Matrix
from pll_core.runtime.progress import Progress, part, silent
from pll_core.runtime.workers import active


@dataclass(frozen=True)
class Auto(Method):
    """Alternate between the label distributions P and each item's influence from the others.

    P_i ∝ exp(sum_k w_k F_ki + offset) x p(annotations of i | label), where F_k is the exact
    leave-one-out prediction of P by kernel ridge model k. The weights w are those that best predict
    the annotations, which is how the method picks scaling, width and penalty for itself.
    """

    name = "auto"
    title = "Automatic"
    summary = "Asks what similar items suggest, weighs the annotations, and tunes itself."
    influence_meaning = (
        "How strongly the other items push this one toward each label, in log-odds, "
        "with the item's own annotations left out."
    )
    uses_votes = can_update = leaves_one_out = influence_is_feature_prior = uses_prior = True
    allows_none = True
    if_too_large = "Split the job, or use a larger machine."

    landmarks: int = setting(
        0,
        f"Items that anchor each kernel model; 0 takes {defaults.SET_LANDMARKS} for candidate sets "
        f"and {defaults.VOTE_LANDMARKS} for votes.",
        high=10_000,
    )
    distractor_weight: float = setting(
        defaults.DISTRACTOR_WEIGHT,
        "How much to discount labels that are often false candidates.",
        high=1,
    )
    ordered_labels: bool = setting(
        True, "Let adjacent labels support each other, if the annotations show them to be a scale."
    )
    rounds: int = setting(defaults.ROUNDS, "The most rounds of relabelling.", low=1, high=1000)

    def learn(self, problem: Problem, rng: np.random.Generator, progress: Progress) -> Learned:
        if problem.prior is None:
            return self._learn(problem, rng, progress)
        plain = self._learn(replace(problem, prior=None), deepcopy(rng), part(progress, 0, 0.5))
        if recycled_prior.is_recycled(problem, plain):
            return replace(plain, notes=[*plain.notes, recycled_prior.SAME_ANNOTATIONS])
        del plain
        return self._learn(problem, rng, part(progress, 0.5, 1))

    def _learn(self, problem: Problem, rng: np.random.Generator, progress: Progress) -> Learned:
        problem.cache.operator = problem.cache.update_state = None
        votes, groups = _vote_table(problem)
        notes: list[str] = []
        chosen: dict[str, Any] = {}
        # Votes that check each other are better judged without a prior, which joins in afterwards.
        needs_rounds = problem.prior is not None and (votes is None or is_mostly_single(votes))
        if votes is None or problem.has_features.any() or needs_rounds:
            problem, rounds = _start(problem, votes, self.distractor_weight, notes)
            features = self._add_initial_views(problem, rounds, rng, part(progress, 0, 0.35))
            if features is not None and not self._probe(rounds, chosen):
                features = None
            if features is None and problem.features is not None:
                notes.append("The features do not predict the annotations, so they were not used.")
            if (
                votes is None
                or features is not None
                or (needs_rounds and problem.prior is not None)
            ):
                end = 1 if votes is None else 0.9
                self._relabel(problem, rounds, features, rng, part(progress, 0.35, end))
                learned = _learned(problem, rounds, chosen, notes)
                if votes is None:
                    return learned
                return _with_crowd(learned, problem, rounds, votes, groups, part(progress, end, 1))
            progress = part(progress, 0.35, 1)
        learned = vote_outcome.from_votes_alone(problem, votes, groups, self.rounds, progress)
        if problem.prior is not None:
            learned = prior_evidence.multiplied(learned, problem.prior)
        return replace(learned, notes=[*notes, *learned.notes])

    def _relabel(
        self,
        problem: Problem,
        rounds: Rounds,
        features: BlockFeatures | None,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        """Run the rounds until the distributions settle."""
        # Votes carry more evidence than a candidate set, and gain nothing from the learned metric.
        learns_metric = features is not None and not problem.rests_on_votes
        earliest_stop = defaults.METRIC_ROUND + 1 if learns_metric else 2
        for number in range(self.rounds):
            stage = part(progress, number / self.rounds, (number + 1) / self.rounds)
            if features is not None and number == defaults.METRIC_ROUND:
                rounds.drop_unused(defaults.DROP_BEFORE_METRIC)
                if learns_metric:
                    self._add_learned_view(problem, rounds, features, rng, part(stage, 0, 0.7))
                    stage = part(stage, 0.7, 1)
            change = rounds.advance(stage)
            if learns_metric and number == defaults.METRIC_ROUND + 1:
                rounds.drop_unused(defaults.DROP_AFTER_METRIC)
            if change < defaults.TOLERANCE and number >= earliest_stop:
                break

    def _landmarks(self, problem: Problem) -> int:
        usual = defaults.VOTE_LANDMARKS if problem.rests_on_votes else defaults.SET_LANDMARKS
        return self.landmarks or usual

    def _add_initial_views(
        self, problem: Problem, rounds: Rounds, rng: np.random.Generator, progress: Progress
    ) -> BlockFeatures | None:
        """Add the views that need no labels, or return None if too few items have features."""
        with_features = np.flatnonzero(problem.has_features)
        if problem.features is None or len(with_features) < 3:
            return None
        count = max(defaults.SCALING_ROWS, self.landmarks)
        sample = problem.features[np.sort(rng.permutation(with_features)[:count])]
        views = initial_views(sample, self._landmarks(problem), rng)
        width = sum(view.width for view in views)
        width += round(defaults.METRIC_LANDMARK_SHARE * views[-1].width) * (
            not problem.rests_on_votes
        )
        features = BlockFeatures(problem.features, rounds.blocks, rounds.pool, width)
        for number, view in enumerate(views):
            stage = part(progress, number / len(views), (number + 1) / len(views))
            rounds.add(Smoother.factorise(view, features, stage), weight=1.0)
        return features

    def _probe(self, rounds: Rounds, chosen: dict[str, Any]) -> bool:
        """Whether the features help. If so, try smoothing over labels; if not, drop the views."""
        scores, first = rounds.first_block_scores(rounds.models()), rounds.first.annotations
        if not probes.scores_help(scores, first):
            rounds.drop_unused(np.inf)
            return False
        if self.ordered_labels and (width := probes.smoothing_width(scores, first)):
            rounds.mix = probes.neighbour_mix(rounds.n_labels, width, first.problem.none)
            chosen["smoothing over adjacent labels"] = width
        return True

    def _add_learned_view(
        self,
        problem: Problem,
        rounds: Rounds,
        features: BlockFeatures,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        """Add the view with a learned metric, on the scaling of the view with the most weight."""
        outcomes = rounds.outcomes(defaults.METRIC_BLOCKS)
        rows, current, influence, _ = map(np.concatenate, zip(*outcomes, strict=True))
        known, totals = problem.has_features[rows], [w.sum() for w in rounds.weights_by_view()]
        if known.sum() < 3:
            return
        view = learned_view(
            rounds.smoothers[np.argmax(totals)].view.scaling,
            problem.features_or_constant[rows[known]],
            current[known],
            1 - softmax(influence[known] + rounds.first.offset).max(axis=1),
            self._landmarks(problem),
            rng,
        )
        rounds.add(Smoother.factorise(view, features, progress), weight=0.0)

    def update(
        self,
        fit: Fit,
        before: Problem,
        after: Problem,
        training: Callable[[], Training],
        progress: Progress,
    ) -> Fit | None:
        if not incremental_update.is_possible(fit, before, after):
            return None
        cache, digest = after.cache, model_digest(fit.model)
        if (cached := cache.update_state) is None or cached[0] != digest:
            rows, columns, problem = training()
            operator = InfluenceOperator.of(replace(problem, cache=cache), fit.model, progress)
            cached = cache.update_state = digest, operator, rows[operator.order], columns
        progress(1, "Updating the labels")
        _, operator, rows, columns = cached
        return incremental_update.updated(self, fit, operator, rows, columns, before, after)

    def attribution(self, problem: Problem, fit: Learned) -> Attribution | None:
        if EVIDENCE not in fit.details:
            return None
        operator = InfluenceOperator.of(problem, fit.model, silent)
        votes = problem.rests_on_votes
        targets = posterior(fit.influence + fit.details[EVIDENCE], problem, votes)
        if problem.groups is not None:
            targets = distinct(targets, problem, Groups(problem.groups, problem.none))
        targets[~problem.has_features] = targets[problem.has_features].mean(axis=0)
        targets = targets @ fit.model["mix"] if "mix" in fit.model else targets
        found = RidgeAttribution(operator.views, weights_of(fit.model), targets[operator.order])
        columns = np.arange(targets.shape[1])
        return ReindexedAttribution(found, operator.order, columns, problem.candidates.shape)

    def estimate_cost(self, size: Size) -> CostEstimate:
        landmarks = min(self.landmarks or defaults.SET_LANDMARKS, size.items) * (size.features > 0)
        products = landmarks * (8 * size.features + 16 * landmarks + 20 * self.rounds * size.labels)
        bases = min(18.0 * landmarks * size.items, MAX_BASIS_BYTES) + 100.0 * landmarks**2
        memory = bases + size.items * (
            8.0 * size.features + (60 if landmarks else 18) * size.labels
        )
        cells = float(size.answers) * size.labels
        memory += 200.0 * size.answers + 40 * min(cells, CHUNK_CELLS)
        return CostEstimate((size.items * products + 600 * self.rounds * cells) / FLOPS, memory)

    def uses_features(self, model: Arrays) -> bool:
        return "views" in model

    def logits(self, model: Arrays, features: Matrix) -> Matrix:
        if not self.uses_features(model):
            return super().logits(model, features)
        return stored_scores(model, features) + model["offset"]


def _vote_table(problem: Problem) -> tuple[VoteTable | None, list[Group]]:
    """If the problem rests on votes: those, with people who answer alike as fewer voices."""
    if problem.answers is None or not problem.rests_on_votes:
        return None, []
    groups = alike_groups(problem.answers, problem.candidates.shape[1])
    return VoteTable(as_fewer_voices(problem.answers, groups), *problem.candidates.shape), groups


def _start(
    problem: Problem, votes: VoteTable | None, distractor_weight: float, notes: list[str]
) -> tuple[Problem, Rounds]:
    """Set up the rounds. A prior that does not help is taken out of the problem, with a note."""
    blocks = split_into_blocks(problem)
    start = None if votes is None else votes.start(problem.possible)
    pairs = zip(blocks, block_problems(problem, blocks), strict=True)
    parts: list[Evidence]
    if start is not None:
        parts = [VoteEvidence(own, start[block.rows]) for block, own in pairs]
    elif problem.none < 0:
        parts = [SetEvidence(own, distractor_weight) for _, own in pairs]
    else:
        shares, longer = set_shares(problem.candidates), longer_set_ratios(problem.candidates)
        parts = [NoneEvidence(own, distractor_weight, shares, longer[b.rows]) for b, own in pairs]
    if (prior := parts[0].problem.prior) is not None and not probes.scores_help(
        prior[None], parts[0]
    ):
        notes.append(prior_evidence.NOT_USED)
        return _start(replace(problem, prior=None), votes, distractor_weight, notes)
    totals = SetTotals() if votes is None else VoteTotals(votes, blocks)
    return problem, Rounds(blocks, parts, totals, active())


def _learned(problem: Problem, rounds: Rounds, chosen: dict[str, Any], notes: list[str]) -> Learned:
    """The outcome of the rounds."""
    first, shape = rounds.first.annotations, problem.candidates.shape
    model = {"offset": rounds.mixture.offset, "operations": np.asarray(rounds.operations)}
    if problem.none >= 0:
        share = share_without_features(*next(rounds.outcomes(1))[2:], first.problem)
        model[SET_SHARE], chosen[SET_SHARE] = np.asarray(share), round(share, 2)
    distributions, influence = np.empty(shape), np.empty(shape)
    evidence, constraints = np.empty(shape, dtype=np.float32), problem.constraints_only()
    for rows, _, scores, rest in rounds.outcomes():
        influence[rows], evidence[rows] = scores, rest
        distributions[rows] = final_probabilities(
            scores + rest, rest, constraints.take(rows), first.votes, model
        )
    if problem.prior is not None:
        weight = first.sharpness * rounds.mixture.prior
        model[prior_evidence.WEIGHT] = np.asarray(weight)
        chosen[prior_evidence.WEIGHT] = round(weight, 2)
    if rounds.smoothers:
        model |= _stored(rounds)
        pairs = zip(rounds.smoothers, rounds.weights_by_view(), strict=True)
        chosen["model weights"] = {
            f"{smoother.view.name}, λ={penalty:g}": round(weight, 2)
            for smoother, weights in pairs
            for penalty, weight in zip(smoother.view.penalties, weights.tolist(), strict=True)
        }
        if not rounds.pool.remote:
            operator = InfluenceOperator(rounds.blocks, rounds.smoothers)
            problem.cache.operator = model_digest(model), operator
    details, trace = {EVIDENCE: evidence}, rounds.trace.arrays()
    return Learned(distributions, influence, model, rounds.history, details, chosen, notes, trace)


def _with_crowd(
    learned: Learned,
    problem: Problem,
    rounds: Rounds,
    votes: VoteTable,
    groups: list[Group],
    progress: Progress,
) -> Learned:
    """The outcome of the rounds, with the distributions of all the models of the votes."""
    prior = (learned.influence + rounds.mixture.offset).astype(np.float32)
    if problem.prior is not None:
        prior += np.float32(rounds.mixture.prior) * problem.prior
    crowd = vote_outcome.from_votes_and_more(
        problem, votes, groups, prior, learned.distributions, progress
    )
    # An item with a fixed label gets none, which serves if that label is taken back.
    tempered = crowd.model["temperature"] * (learned.influence + learned.details[EVIDENCE])
    adjustment = np.log(np.maximum(crowd.distributions, 1e-30)) - tempered
    adjustment[problem.fixed >= 0] = 0
    return replace(
        learned,
        distributions=crowd.distributions,
        model=learned.model | crowd.model,
        details=learned.details | {ADJUSTMENT: adjustment.astype(np.float32)},
        chosen=crowd.chosen | learned.chosen,
        notes=[*learned.notes, *crowd.notes],
    )


def _stored(rounds: Rounds) -> Arrays:
    """The arrays that prediction needs: each view, with its ridge models summed by weight."""
    model = {
        "views": np.asarray(len(rounds.smoothers)),
        "sharpness": np.asarray(rounds.first.annotations.sharpness),
    }
    parts = zip(rounds.smoothers, rounds.models().coefs, rounds.weights_by_view(), strict=True)
    for number, (smoother, coefs, weights) in enumerate(parts):
        model |= smoother.view.stored(number, np.tensordot(weights, coefs, 1))
        model[f"weights{number}"] = weights
    return model if rounds.mix is None else model | {"mix": rounds.mix}
