"""PLL-IF with a squared-hinge SVM (Gong, Yuan & Bao, ICML 2022, Algorithm 2)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pll_core.features.scaling import Scaling
from pll_core.methods.base.cost_estimate import FLOPS, CostEstimate, Size
from pll_core.methods.base.method import Method
from pll_core.methods.base.problem import Learned, Problem
from pll_core.methods.base.settings import scaling_setting, setting
from pll_core.methods.base.trace import Trace
from pll_core.methods.pll_if.rules import RULE_HELP, RULES, distractor_evidence, impact_shares
from pll_core.methods.pll_if.squared_hinge import MAX_HESSIAN_BYTES, Svm
from pll_core.methods.pll_if.svm_attribution import SvmAttribution
from pll_core.numerics.kernels import KernelMap
from pll_core.numerics.probability import (
    argmax_mask,
    fit_score_weights,
    log_mask,
    normalised,
    random_choice,
    softmax,
)
from pll_core.runtime.array_types import Arrays, Indices, Matrix, one_hot, pack, unpack
from pll_core.runtime.progress import Progress

_MIN_SHARPNESS = 1e-3


@dataclass(frozen=True)
class Round:
    """One round's SVM, its leave-one-out `scores`, and the distributions and labels they give."""

    svm: Svm
    scores: Matrix
    sharpness: float
    belief: Matrix
    labels: Indices


@dataclass(frozen=True)
class PllIfSvm(Method):
    """From random candidates, alternate between fitting the SVM and relabelling by influence."""

    name = "pll-if-svm"
    title = "PLL-IF with an SVM"
    summary = "Fits a support vector machine, then relabels each item by its influence on it."
    leaves_one_out = needs_calibration = True
    influence_meaning = (
        "The SVM's score for each label once the item's own pull is taken out. "
        "Above zero speaks for the label."
    )

    rule: str = setting("leave-one-out", RULE_HELP, choices=RULES, paper="max-impact")
    C: float = setting(1.0, "Weight of the loss against the regulariser.", low=1e-6)
    landmarks: int = setting(
        400, "Gaussian-kernel features that the SVM sees; 0 for a linear SVM.", high=5000, paper=0
    )
    kernel_width: float = setting(
        0.8, "Width of that kernel, in mean distances.", low=1e-3, high=1000
    )
    distractor_weight: float = setting(
        0.6, "How much to discount labels that are often false candidates.", high=1, paper=0.0
    )
    move_share: float = setting(
        0.6, "Share of items relabelled each round, to damp oscillation.", high=1, paper=1.0
    )
    scaling: str = scaling_setting("unit", paper="none")
    rounds: int = setting(20, "The most rounds of relabelling.", low=1, high=1000)
    tolerance: float = setting(
        1e-3, "Stop when the objective's relative change is at most this (σ).", high=1
    )
    solver: str = setting(
        "auto",
        "Invert the Hessian in closed form or by conjugate gradient; the answer is the same.",
        choices=("auto", "closed", "cg"),
    )

    def learn(self, problem: Problem, rng: np.random.Generator, progress: Progress) -> Learned:
        candidates = problem.open_candidates
        scaling, scaled = Scaling.learn(problem.features_or_constant, self.scaling)
        model = pack("scaling", scaling)
        if self.landmarks:
            model |= pack("map", KernelMap.learn(scaled, self.landmarks, self.kernel_width, rng))
        X = self._inputs(model, problem.features_or_constant)
        history, trace = [], Trace()
        trace.add(0, normalised(candidates.astype(float)))
        progress(0, "Fitting and relabelling")
        for number, last in enumerate(self.relabelling(X, problem, rng), start=1):
            progress(number / (self.rounds + 1), f"Fitting and relabelling, round {number}")
            moved = float((last.labels != last.svm.labels).mean())
            history.append({"objective": last.svm.objective, "moved": moved})
            trace.add(number, last.belief)
        progress(self.rounds / (self.rounds + 1), "Computing the label impacts")
        details: Arrays = {"label_impacts": last.svm.label_impacts(candidates)}
        # A sharpness of 0 says that the scores predict nothing; they still order the labels.
        model["weights"] = max(last.sharpness, _MIN_SHARPNESS) * last.svm.weights
        model["labels"] = last.svm.labels
        return Learned(last.belief, last.scores, model, history, details, trace=trace.arrays())

    def relabelling(self, X: Matrix, problem: Problem, rng: np.random.Generator) -> Iterator[Round]:
        """Yield the rounds of a fit on the SVM's inputs X, until the objective converges."""
        candidates = problem.open_candidates
        n_items, n_classes = candidates.shape
        labels = random_choice(candidates, rng)
        belief = normalised(candidates.astype(float))
        svm, stable = None, 0
        for _ in range(self.rounds):
            before = np.inf if svm is None else svm.objective
            svm = Svm.train(X, labels, n_classes, self.C, solver=self.solver, start=svm)
            scores = svm.leave_one_out_scores()
            evidence = log_mask(candidates)
            evidence += distractor_evidence(problem.candidates, belief, self.distractor_weight)
            sharpness = fit_score_weights(scores[None], evidence)[0][0]
            if not self.distractor_weight:  # a sharpness of 0 would tie all candidates for good
                sharpness = max(sharpness, _MIN_SHARPNESS)
            if self.rule == "max-impact":
                belief = impact_shares(svm.label_impacts(candidates), candidates)
            else:
                belief = softmax(sharpness * scores + evidence)
            # An item keeps its label on a tie; otherwise ties would never converge.
            best = argmax_mask(belief + 1e-6 * one_hot(labels, n_classes))
            moves = rng.random(n_items) < self.move_share
            labels = np.where(moves, random_choice(best, rng), labels)
            yield Round(svm, scores, sharpness, belief, labels)
            # With a random share moving, one stable round can be chance.
            small_change = abs(svm.objective - before) <= self.tolerance * svm.objective
            stable = stable + 1 if small_change else 0
            if stable == 2:
                break

    def attribution(self, problem: Problem, fit: Learned) -> SvmAttribution | None:
        if "labels" not in fit.model:  # stored by an earlier version
            return None
        X = self._inputs(fit.model, problem.features_or_constant)
        labels, n_classes = fit.model["labels"], problem.size.labels
        return SvmAttribution(Svm.train(X, labels, n_classes, self.C, solver=self.solver))

    def estimate_cost(self, size: Size) -> CostEstimate:
        """A fit's cost, which is mostly each class's leverages inside its margin, every round."""
        width = min(self.landmarks, size.items) or size.features + 1
        inside = size.items * min(0.1 + 4 / size.labels, 1)
        side = min(width, 2 * inside)
        per_class = 2 * inside * width * side + 2 * side**3 + 8000 * size.items
        seconds = (self.rounds + 5) * size.labels * per_class / FLOPS
        hessians = 2 * min(8 * size.labels * side**2, MAX_HESSIAN_BYTES) + 32 * side**2
        per_item = 32 * size.features + 30 * width + 170 * size.labels
        return CostEstimate(seconds, size.items * per_item + hessians)

    def logits(self, model: Arrays, features: Matrix) -> Matrix:
        return self._inputs(model, features) @ model["weights"]

    def _inputs(self, model: Arrays, features: Matrix) -> Matrix:
        """The SVM's inputs: scaled, kernel-mapped, and with a constant as LIBLINEAR's bias."""
        inputs = unpack(Scaling, "scaling", model)(features)
        if self.landmarks:
            inputs = unpack(KernelMap, "map", model)(inputs)
        return np.c_[inputs, np.ones(len(inputs), dtype=inputs.dtype)]
