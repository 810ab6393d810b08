"""PLL-IF on the toy items, kept round by round, and its influence checked by retraining."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pll_core.lessons.toy import GRID, LABELS, Toy, with_random_labels
from pll_core.methods.pll_if.squared_hinge import Svm
from pll_core.methods.pll_if.svm import PllIfSvm
from pll_core.numerics.kernels import KernelMap
from pll_core.numerics.probability import log_mask, random_choice
from pll_core.runtime.array_types import Indices, Matrix, Vector

# The features are the picture's own coordinates, and two of them need only a small kernel model.
METHOD = PllIfSvm(landmarks=24, kernel_width=0.5, scaling="none", distractor_weight=0, rounds=10)
REMOVALS = 20


@lru_cache(maxsize=32)
def _inputs(draw: int) -> tuple[Matrix, Matrix]:
    """The SVM's inputs for the items, and for the grid on which its boundary is drawn."""
    points, rng = with_random_labels(0, 1, draw).points, np.random.default_rng(draw)
    kernel = KernelMap.learn(points, METHOD.landmarks, METHOD.kernel_width, rng)
    items, grid = (np.c_[kernel(at), np.ones(len(at))] for at in (points, GRID))
    return items, grid


@dataclass(frozen=True, eq=False)
class Run:
    """`models[k]` is fitted to `labels[k]`, and relabelling by it gives `labels[k + 1]`."""

    toy: Toy
    rule: str
    grid: Matrix
    models: list[Svm]
    labels: list[Indices]

    def place(self, round_number: int) -> int:
        """The index of a round; a run that stopped before it stays at its last."""
        return min(round_number, len(self.models)) - 1

    def field(self, place: int) -> Matrix:
        return self.grid @ self.models[place].weights

    def preferences(self, place: int) -> Matrix:
        """What the rule maximises over each item's candidates; minus infinity elsewhere."""
        svm, candidates = self.models[place], self.toy.candidates
        printed = self.rule == "max-impact"
        values = svm.label_impacts(candidates) if printed else svm.leave_one_out_scores()
        return values + log_mask(candidates)

    @property
    def accuracies(self) -> list[float]:
        """The accuracy at the start, and then after each round's relabelling."""
        return list(map(self.toy.accuracy, self.labels))

    @property
    def final_accuracy(self) -> float:
        """The accuracy after the last round's relabelling."""
        return self.toy.accuracy(self.labels[-1])


@lru_cache(maxsize=256)
def run(p: float, r: int, rule: str, draw: int) -> Run:
    toy, (X, grid) = with_random_labels(p, r, draw), _inputs(draw)
    method, rng = replace(METHOD, rule=rule), np.random.default_rng(draw)
    rounds = list(method.relabelling(X, toy.problem, rng))
    models = [step.svm for step in rounds]
    return Run(toy, rule, grid, models, [models[0].labels, *(step.labels for step in rounds)])


@dataclass(frozen=True, eq=False)
class Removals:
    """Some items of a first round's model, most influential first, and what leaving each out does.

    `first_order`, `corrected` and `real` are the fall in each item's score for its own label: by
    the influence function, by that over 1 - 2C h, and by retraining.
    """

    toy: Toy
    grid: Matrix
    model: Svm
    rows: Indices
    retrained: list[Matrix]
    first_order: Vector
    corrected: Vector
    real: Vector

    def predicted_weights(self, place: int) -> Matrix:
        """The weights without an item, with no retraining: w_c - s H_c⁻¹ x / (1 - 2C h)."""
        svm, row = self.model, self.rows[place]
        own = svm.pulls[row] / svm.loo_divisor[row]
        steps = [svm.hessian(c).solve(svm.X[[row]])[0] for c in range(len(LABELS))]
        return svm.weights - own * np.transpose(steps)


@lru_cache(maxsize=64)
def removals(p: float, r: int, C: float, draw: int) -> Removals:
    toy, (X, grid) = with_random_labels(p, r, draw), _inputs(draw)
    labels = random_choice(toy.candidates, np.random.default_rng(draw))
    svm, everyone = Svm.train(X, labels, len(LABELS), C), np.arange(len(labels))
    first_order = (svm.leverage * svm.pulls)[everyone, labels]
    corrected = (svm.scores - svm.leave_one_out_scores())[everyone, labels]
    rows = np.argsort(-corrected, kind="stable")[:: len(labels) // REMOVALS]
    retrained = [
        Svm.train(X[everyone != row], labels[everyone != row], len(LABELS), C).weights
        for row in rows
    ]
    real = [
        X[row] @ (svm.weights - weights)[:, labels[row]]
        for row, weights in zip(rows, retrained, strict=True)
    ]
    falls = first_order[rows], corrected[rows], np.array(real)
    return Removals(toy, grid, svm, rows, retrained, *falls)
