"""From scores to probabilities and from probabilities to labels."""

import numpy as np
from scipy.optimize import minimize

from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector

MANY_LABELS = 16
_TIE = 1e-9
_WEIGHT_SD = 10.0
_MAX_ROWS = 10_000
_PART_CELLS = 1_000_000


def normalised(weights: Matrix) -> Matrix:
    """Rows scaled to sum to 1; an all-zero row becomes uniform."""
    weights = np.where(weights.any(axis=1, keepdims=True), weights, 1.0)
    return weights / weights.sum(axis=1, keepdims=True)


def softmax(logits: Matrix) -> Matrix:
    """Softmax of each row, which needs one finite entry."""
    return _softmax_columns(np.array(logits.T, dtype=float, order="C"))[0].T


def _softmax_columns(logits: Matrix) -> tuple[Matrix, Vector]:
    """Softmax and log-sum-exp down each column, in place: NumPy reduces short rows slowly."""
    top = logits.max(axis=0)
    logits -= top
    weights = np.exp(logits, out=logits)
    total = weights.sum(axis=0)
    weights /= total
    return weights, top + np.log(total)


def by_label(values: Matrix) -> Matrix:
    """Items x labels as labels x items, in single precision and in the faster memory order.

    NumPy is slow along a short last axis, so the items come last in memory unless labels are many.
    """
    return values.T.astype(
        np.float32, order="C" if values.shape[1] < MANY_LABELS else "F", copy=False
    )


def row_parts(shape: tuple[int, ...]) -> list[slice]:
    """Runs of rows that are small enough for a copy of one not to matter."""
    step = max(_PART_CELLS // max(shape[1], 1), 1)
    return [slice(start, start + step) for start in range(0, shape[0], step)]


def softmax_and_total(logits: Matrix, *, overwrite: bool = False) -> tuple[Matrix, Vector]:
    """Each row's softmax and log-sum-exp, in single precision. No share falls below e^-60."""
    weights = by_label(logits)
    top = weights.max(axis=0)
    weights = np.subtract(weights, top, out=weights if overwrite else None)
    np.exp(np.maximum(weights, -60, out=weights), out=weights)  # smaller numbers are slow
    total = weights.sum(axis=0)
    weights /= total
    return weights.T, top + np.log(total)


def mean_change(before: Matrix, after: Matrix) -> float:
    """The mean total variation between two sets of distributions, without a copy of either."""
    parts = row_parts(after.shape)
    return sum(float(np.abs(after[rows] - before[rows]).sum()) for rows in parts) / (2 * len(after))


def mean_per_weight(chances: Matrix, weights: Vector) -> Vector:
    """Each label's mean posterior under the prior `weights`, divided by its weight."""
    return (1 / (chances @ weights)) @ chances / len(chances)


def log_mask(possible: Mask) -> Matrix:
    """0 where possible, minus infinity elsewhere."""
    return np.where(possible, 0.0, -np.inf)


def log_frequencies(distributions: Matrix) -> Vector:
    """Each label's log share of the items, averaged with a uniform share.

    Give it the starting distributions: a prior re-estimated from its own effect wipes out the
    rare labels.
    """
    return np.log((distributions.mean(axis=0) + 1 / distributions.shape[1]) / 2)


def argmax_mask(scores: Matrix) -> Mask:
    """A mask of the entries that have their row's highest score, ties included."""
    return scores >= scores.max(axis=1, keepdims=True) - _TIE


def random_choice(options: Mask, rng: np.random.Generator) -> Indices:
    """One of each row's marked columns, at random, so that label order never breaks a tie."""
    drawn = np.floor(rng.random(len(options)) * options.sum(axis=1))
    chosen, later = options.argmax(axis=1), drawn > 0
    chosen[later] = (options[later].cumsum(axis=1) > drawn[later, None]).argmax(axis=1)
    return chosen


class ScoreLoss:
    """How badly weighted scores predict the annotations, per item, and its gradient in the weights.

    That is  -sum_i log sum_c softmax(base + sum_k w_k scores_k)_ic exp(evidence_ic),  with a wide
    normal prior on sum(w), which keeps separable or tiny sets finite. `scores` is models x items x
    classes, and `evidence` the items x classes log-likelihood of the annotations.
    """

    def __init__(self, scores: Matrix, evidence: Matrix, base: Vector | None = None) -> None:
        stride = -(-len(evidence) // _MAX_ROWS)
        self._known, self._base = np.ascontiguousarray(evidence[::stride].T), base
        flat = np.array(scores[:, ::stride].transpose(0, 2, 1), dtype=float, order="C")
        self._flat = flat.reshape(len(scores), -1)
        self.n_items = self._known.shape[1]

    def __call__(self, weights: Vector) -> tuple[float, Vector]:
        logits = np.einsum("k,kj->j", weights, self._flat).reshape(self._known.shape)
        if self._base is not None:
            logits += self._base[:, None]
        posterior, joint = _softmax_columns(logits + self._known)
        prior, total = _softmax_columns(logits)
        excess = weights.sum() / _WEIGHT_SD
        value = (total - joint).sum() + excess**2 / 2
        gradient = np.einsum("kj,j->k", self._flat, (prior - posterior).ravel())
        return value / self.n_items, (gradient + excess / _WEIGHT_SD) / self.n_items


def fit_score_weights(
    scores: Matrix,
    evidence: Matrix,
    start: Vector | None = None,
    *,
    base: Vector | None = None,
    steps: int = 10,
) -> tuple[Vector, float]:
    """Weights w >= 0 that lower the `ScoreLoss`, and the log-likelihood that they gain over 0."""
    loss = ScoreLoss(scores, evidence, base)
    found = minimize(
        loss,
        np.full(len(scores), 3 / len(scores)) if start is None else start,
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * len(scores),
        options={"maxiter": steps, "ftol": 1e-5},
    )
    return found.x, float((loss(np.zeros(len(scores)))[0] - found.fun) * loss.n_items)
