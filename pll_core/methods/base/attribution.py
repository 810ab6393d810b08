"""Attribution: how much each training item contributes to another item's influence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from pll_core.runtime.array_types import Indices, Matrix, Vector
from pll_core.runtime.sparse_rows import SparseRows, reordered


class Attribution(Protocol):
    """Contributions are in the units of the method's `influence`, and 0 from an item to itself."""

    def onto(self, row: int) -> Matrix:
        """Items x labels: what each item contributes to this one's influence."""

    def by(self, row: int) -> Matrix:
        """Items x labels: what this item contributes to each item's influence."""

    def norms(self) -> Vector:
        """For each item, roughly the Euclidean norm of its contributions to all the others."""


@dataclass(frozen=True, eq=False)
class ReindexedAttribution:
    """An attribution among some items, placed in a larger table that is in another order.

    The inner row r is row `rows[r]` of the table, and the inner label c is `columns[c]`.
    """

    inner: Attribution
    rows: Indices
    columns: Indices
    shape: tuple[int, int]

    def onto(self, row: int) -> Matrix:
        return self._placed([self.inner.onto(r) for r in np.flatnonzero(self.rows == row).tolist()])

    def by(self, row: int) -> Matrix:
        return self._placed([self.inner.by(r) for r in np.flatnonzero(self.rows == row).tolist()])

    def norms(self) -> Vector:
        norms = np.zeros(self.shape[0])
        norms[self.rows] = self.inner.norms()
        return norms

    def _placed(self, found: list[Matrix]) -> Matrix:
        if found and isinstance(found[0], SparseRows):  # which covers every item
            return reordered(found[0], self.rows, self.columns)
        table = np.zeros(self.shape, dtype=np.float32)
        if found:
            table[self.rows] = found[0].take(np.argsort(self.columns), axis=1)
        return table


class HatMatrices(Protocol):
    """A ridge fit's hat matrices, one per penalty: diagonals h, 1 - h, and rows without h."""

    leverages: Matrix
    loo_divisor: Matrix

    def hat_row(self, row: int) -> Matrix: ...


@dataclass(frozen=True, eq=False)
class RidgeAttribution:
    """Item j contributes  sum_k w_k M_kij (P_j - mean P) / (1 - h_ki)  to item i's influence.

    M_k is the hat matrix of ridge model k, and h_k its diagonal. `weights` has an array for each
    smoother, with an entry for each of its penalties.
    """

    smoothers: Sequence[HatMatrices]
    weights: Sequence[Vector]
    distributions: Matrix

    @cached_property
    def _centred(self) -> Matrix:
        return (self.distributions - self.distributions.mean(axis=0)).astype(np.float32)

    def _factors(self, row: int, receiver: int | slice) -> Vector:
        total = np.zeros(len(self._centred))
        for smoother, weights in zip(self.smoothers, self.weights, strict=True):
            divisor = smoother.loo_divisor[:, receiver].reshape(len(weights), -1)
            total += weights @ (smoother.hat_row(row) / divisor)
        return total.astype(np.float32)

    def onto(self, row: int) -> Matrix:
        return self._factors(row, row)[:, None] * self._centred

    def by(self, row: int) -> Matrix:
        return self._factors(row, slice(None))[:, None] * self._centred[row]

    def norms(self) -> Vector:
        """Rough norms: a hat-matrix row has a squared norm of about h (1 - h) off the diagonal."""
        pairs = zip(self.smoothers, self.weights, strict=True)
        lengths = (w @ np.sqrt(s.leverages * (1 - s.leverages)) for s, w in pairs)
        return sum(lengths) * np.linalg.norm(self._centred, axis=1)
