"""The two kinds of annotation that `auto` weighs against its feature model."""

from typing import Any

import numpy as np

from pll_core.arrays import Matrix, Vector
from pll_core.methods.annotator_model import AnnotatorModel, discount_agreement
from pll_core.methods.contract import Problem
from pll_core.methods.distractors import SET_SHARPNESS, distractor_evidence
from pll_core.numerics.probability import (
    fit_score_weights,
    log_frequencies,
    log_mask,
    normalised,
    softmax,
    with_frequencies,
)

_STEPS = 5  # of the optimiser, each round; the weights carry over


class SetEvidence:
    """The true label is one of the candidates, and less likely to be a frequent distractor."""

    sharpness = SET_SHARPNESS

    def __init__(self, problem: Problem, distractor_weight: float) -> None:
        self.candidates, self.distractor_weight = problem.candidates, distractor_weight
        self.limits = log_mask(problem.open_candidates)
        self.start = normalised(problem.open_candidates.astype(float))
        self._weights: Vector | None = None

    def log_likelihood(self, current: Matrix, prior: Matrix) -> Matrix:
        return self.limits + distractor_evidence(self.candidates, current, self.distractor_weight)

    def weigh(self, pushes: Matrix, evidence: Matrix) -> tuple[Vector, Vector]:
        """The weight of each model's pushes, and each label's offset."""
        if not len(pushes):
            return np.empty(0), log_frequencies(self.start)
        scores = with_frequencies(pushes, self.start)
        self._weights = fit_score_weights(scores, evidence, self._weights, steps=_STEPS)[0]
        return self._weights[1:], self._weights[0] * log_frequencies(self.start)

    def finish(self, posterior: Matrix) -> tuple[Matrix, dict[str, Any]]:
        return posterior, {}


class VoteEvidence:
    """Each answer is a noisy witness, so any label on offer may be the true one."""

    sharpness = 1.0

    def __init__(self, problem: Problem, has_features: bool) -> None:
        assert problem.answers is not None
        self.people = AnnotatorModel(problem.answers, *problem.candidates.shape)
        self.limits = log_mask(problem.possible)
        self.start = normalised(self.people.start * problem.possible)
        self.measurable = has_features or self.people.has_overlap
        self._weights: Vector | None = None
        self._offset: Vector = np.log(self.start.mean(axis=0) + 1e-9)

    def log_likelihood(self, current: Matrix, prior: Matrix) -> Matrix:
        if self.measurable:
            self.people.update(current, prior)
        else:
            self.people.assume()
        return self.limits + self.people.evidence()

    def weigh(self, pushes: Matrix, evidence: Matrix) -> tuple[Vector, Vector]:
        """The offsets make the prior's label frequencies those that the votes suggest.

        Left free, the frequencies trade off against the confusion matrices, and on unbalanced
        data the labels drift toward the features' clusters.
        """
        if not self.measurable:
            return np.empty(0), np.zeros(evidence.shape[1])
        wanted = self.people.label_frequencies()
        if not len(pushes):
            return np.empty(0), np.log(wanted)
        found = fit_score_weights(pushes, evidence, self._weights, base=self._offset, steps=_STEPS)
        self._weights = found[0]
        logits = np.einsum("k,kic->ic", self._weights, pushes)
        for _ in range(4):
            self._offset = self._offset + np.log(
                wanted / softmax(logits + self._offset).mean(axis=0)
            )
        return self._weights, self._offset

    def finish(self, posterior: Matrix) -> tuple[Matrix, dict[str, Any]]:
        if not self.measurable:
            return posterior, {"assumed annotator accuracy": self.people.accuracy}
        chosen = {
            "mean annotator accuracy": round(self.people.accuracy, 3),
            "annotator shrinkage": self.people.shrinkage,
        }
        return discount_agreement(posterior, self.people.accuracy), chosen
