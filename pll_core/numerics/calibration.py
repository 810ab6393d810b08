"""Calibrating confidences on items whose labels were checked."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from pll_core.runtime.array_types import Indices, Matrix, Vector
from pll_core.runtime.sparse_rows import SparseRows, packed_rows

Check: TypeAlias = tuple[float, bool]  # a confidence, and whether that label was right
MIN_CHECKS = 20
_CLIP = 1e-6
_RIVAL_SHARE = 0.99  # of a leading label's probability, at most
_SLOPE_SD, _SHIFT_SD = 0.7, 1.5


def recalibrated(confidence: Vector, checks: Sequence[Check]) -> Vector:
    """Platt scaling, logit p' = a logit p + b with a > 0, under a prior centred on a = 1, b = 0.

    The order of the items is kept. A confidence of exactly 1 is no estimate, and stays.
    """
    stated, right = np.array([check for check in checks if check[0] < 1]).reshape(-1, 2).T
    odds = logit(stated.clip(_CLIP, 1 - _CLIP))

    def loss(point: Vector) -> float:
        fit = log_expit((2 * right - 1) * (np.exp(point[0]) * odds + point[1])).sum()
        return float(((point / (_SLOPE_SD, _SHIFT_SD)) ** 2).sum() / 2 - fit)

    log_slope, shift = minimize(loss, np.zeros(2), method="BFGS").x
    corrected = expit(np.exp(log_slope) * logit(confidence.clip(_CLIP, 1 - _CLIP)) + shift)
    return np.where(confidence < 1, np.minimum(corrected, 1 - _CLIP), confidence)


def with_confidence(distributions: Matrix, labels: Indices, confidence: Vector) -> Matrix:
    """The distributions with `confidence` at each item's label, and the rest among the others.

    The others keep their proportions, unless one would overtake a label that led. They are then
    evened out just enough to prevent that, or wholly where it cannot be prevented.
    """
    if isinstance(distributions, SparseRows):
        return _sparse_with_confidence(distributions, labels, confidence)
    n_items, n_labels = distributions.shape
    stated = distributions[np.arange(n_items), labels]
    if not len(rows := np.flatnonzero((labels >= 0) & (stated != confidence))):
        return distributions
    own, sure, others = (np.arange(len(rows)), labels[rows]), confidence[rows], distributions[rows]
    led, even = stated[rows] >= others.max(axis=1), 1 / max(n_labels - 1, 1)
    others[own] = 0
    total = others.sum(axis=1)
    others /= np.maximum(total, 1e-300)[:, None]
    top, allowed = others.max(axis=1), _RIVAL_SHARE * sure / np.maximum(1 - sure, 1e-300)
    evened = (np.maximum(top - allowed, 0) / np.maximum(top - even, 1e-12)).clip(0, 1) * led
    evened[total < 1e-300] = 1
    others *= ((1 - evened) * (1 - sure))[:, None]
    others += (evened * even * (1 - sure))[:, None]
    others[own] = sure
    result = distributions.copy()
    result[rows] = others
    return result


def _sparse_with_confidence(distributions: Matrix, labels: Indices, confidence: Vector) -> Matrix:
    """The same among each row's stored entries, which must include its label."""
    if (distributions[np.arange(len(labels)), labels] == confidence)[labels >= 0].all():
        return distributions
    parts = []
    for rows, columns, values in packed_rows(distributions):
        own = np.where(labels[rows] < 0, -1, (columns == labels[rows, None]).argmax(axis=1))
        values = with_confidence(values, own, confidence[rows])
        parts.append((values.ravel(), np.repeat(rows, values.shape[1]), columns.ravel()))
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    result: Matrix = SparseRows.of(values, rows, columns, distributions.shape)
    return result
