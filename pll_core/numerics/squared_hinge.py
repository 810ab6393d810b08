"""The one-vs-rest squared-hinge SVM and its influence functions.

For class c with targets t = ±1, the objective is |w|²/2 + C sum_i max(0, 1 - t_i f_i)², and its
Hessian is H_c = I + 2C X_Aᵀ X_A over the items A inside the margin.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pll_core.arrays import Indices, Mask, Matrix, Vector, one_hot
from pll_core.numerics.conjugate_gradient import conjugate_gradient
from pll_core.numerics.triangular import inverse_root, times_root

_LARGEST_FACTOR = 4000


class Hessian:
    """H = I + 2C XᵀX for the items inside the margin, inverted in the cheapest exact way."""

    def __init__(self, inside: Matrix, C: float, solver: str) -> None:
        self.inside, self.C = inside, C
        too_large = min(inside.shape) > _LARGEST_FACTOR
        self.iterative = solver == "cg" or (solver == "auto" and too_large)
        self.wide = inside.shape[1] > 2 * len(inside)

    @cached_property
    def _root(self) -> Matrix:
        X = self.inside
        return inverse_root(2 * self.C * (X @ X.T if self.wide else X.T @ X), 1.0)

    def product(self, columns: Matrix) -> Matrix:
        """H v for each column v, without forming H."""
        return columns + 2 * self.C * (self.inside.T @ (self.inside @ columns))

    def solve(self, rows: Matrix) -> Matrix:
        """H⁻¹ x for each row x."""
        if not len(self.inside):
            return rows
        if self.iterative:
            return conjugate_gradient(self.product, rows.T).T
        if self.wide:  # Woodbury's identity factorises the smaller side
            whitened = self._root @ self.inside
            return rows - 2 * self.C * (rows @ whitened.T) @ whitened
        if len(rows) > len(self._root):
            return rows @ (self._root.T @ self._root)
        return (rows @ self._root.T) @ self._root

    def leverage(self, rows: Matrix) -> Vector:
        """xᵀ H⁻¹ x for each row x."""
        if self.iterative or self.wide:
            return np.einsum("ij,ij->i", rows, self.solve(rows))
        whitened = times_root(rows, self._root)
        return np.einsum("ij,ij->i", whitened, whitened)


def pull(scores: Matrix, targets: Matrix | float, C: float) -> Matrix:
    """s = 2C t max(0, 1 - t f): an item's loss gradient is -s x."""
    return 2 * C * targets * np.maximum(0, 1 - targets * scores)


def _objective(weights: Matrix, scores: Matrix, targets: Matrix, C: float) -> float:
    return float((weights**2).sum() / 2 + C * (np.maximum(0, 1 - targets * scores) ** 2).sum())


@dataclass(frozen=True)
class Svm:
    """A fitted SVM. `weights` is features x classes and `leverage` items x classes."""

    X: Matrix
    labels: Indices
    weights: Matrix
    leverage: Matrix
    C: float
    solver: str

    @classmethod
    def train(
        cls,
        X: Matrix,
        labels: Indices,
        n_classes: int,
        C: float,
        *,
        solver: str = "auto",
        start: "Svm | None" = None,
    ) -> "Svm":
        """Newton's method, class by class. From `start`, only classes whose items changed move."""
        members = one_hot(labels, n_classes)
        if start is None:
            weights: Matrix = np.zeros((X.shape[1], n_classes))
            leverage: Matrix = np.zeros(members.shape)
            stale = np.ones(n_classes, dtype=bool)
        else:
            weights, leverage = start.weights.copy(), start.leverage.copy()
            stale = (members != one_hot(start.labels, n_classes)).any(axis=0)
        for c in np.flatnonzero(stale):
            targets = 2.0 * members[:, c] - 1
            weights[:, c], inside, hessian = _newton(X, targets, weights[:, c], C, solver)
            leverage[:, c] = 0  # items outside the margin do not pull, so theirs is never used
            leverage[inside, c] = hessian.leverage(hessian.inside)
        return cls(X, labels, weights, leverage, C, solver)

    @cached_property
    def scores(self) -> Matrix:
        return self.X @ self.weights

    @cached_property
    def targets(self) -> Matrix:
        return 2.0 * one_hot(self.labels, self.weights.shape[1]) - 1

    @property
    def objective(self) -> float:
        return _objective(self.weights, self.scores, self.targets, self.C)

    def hessian(self, c: int) -> Hessian:
        return Hessian(self.X[self.targets[:, c] * self.scores[:, c] < 1], self.C, self.solver)

    def leave_one_out_scores(self) -> Matrix:
        """f - h s / (1 - 2C h): exact unless the removal moves another item across the margin."""
        h = self.leverage
        own = pull(self.scores, self.targets, self.C)
        return self.scores - h * own / np.maximum(1 - 2 * self.C * h, 1e-12)

    def label_impacts(self, candidates: Mask) -> Matrix:
        """|Δw|₁ of removing the item (its current label) or of swapping to each other candidate.

        Every Δw_c is a multiple of H_c⁻¹ x_i, so one factorisation per class serves all items and
        candidates. Items x classes, zero off the candidates.
        """
        now = pull(self.scores, self.targets, self.C)
        reach = np.zeros_like(now)
        for c in range(now.shape[1]):
            needed = candidates[:, c] | (now[:, c] != 0)
            reach[needed, c] = np.abs(self.hessian(c).solve(self.X[needed])).sum(axis=1)
        flip = np.abs(pull(self.scores, -self.targets, self.C) - now) * reach
        current = (np.arange(len(now)), self.labels)
        impacts = flip + flip[current][:, None]
        impacts[current] = (np.abs(now) * reach).sum(axis=1)
        return np.where(candidates, impacts, 0)

    def label_impacts_by_cg(self, candidates: Mask, tolerance: float = 1e-6) -> Matrix:
        """The same as the paper computes it, one solve per candidate: the slow reference."""
        now = pull(self.scores, self.targets, self.C)
        inside = 2.0 * self.C * (now != 0)

        def product(flat: Matrix) -> Matrix:
            step = flat.reshape(self.weights.shape)
            return (step + self.X.T @ (inside * (self.X @ step))).reshape(-1, 1)

        impacts = np.zeros_like(now)
        for item, label in zip(*np.nonzero(candidates), strict=True):
            change = -now[item]
            if label != self.labels[item]:
                swapped = 2.0 * (np.arange(now.shape[1]) == label) - 1
                change = change + pull(self.scores[item], swapped, self.C)
            gradient = np.outer(self.X[item], change).reshape(-1, 1)
            moved = conjugate_gradient(product, gradient, tolerance=tolerance)
            impacts[item, label] = np.abs(moved).sum()
        return impacts


def _newton(
    X: Matrix, targets: Vector, weights: Vector, C: float, solver: str
) -> tuple[Vector, Mask, Hessian]:
    """Minimise one class's objective. It is piecewise quadratic, so a few steps end exactly."""
    scores = X @ weights
    for _ in range(100):
        inside = targets * scores < 1
        hessian = Hessian(X[inside], C, solver)
        step = hessian.solve(2 * C * (targets[inside] @ hessian.inside)[None])[0] - weights
        shift = X @ step
        if np.array_equal(targets * (scores + shift) < 1, inside):
            return weights + step, inside, hessian
        before = _objective(weights, scores, targets, C)
        for length in 0.5 ** np.arange(30):
            if _objective(weights + length * step, scores + length * shift, targets, C) < before:
                break
        else:
            break
        weights, scores = weights + length * step, scores + length * shift
    return weights, inside, hessian
