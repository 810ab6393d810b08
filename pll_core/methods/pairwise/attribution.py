"""Each item's share of the pairwise model's influence scores."""

from functools import cached_property

import numpy as np
from scipy import sparse

from pll_core.methods.pairwise.model import Comparison
from pll_core.runtime.array_types import Matrix, Vector
from pll_core.runtime.sparse_rows import SparseRows, row_of_each_entry


class PairwiseAttribution:
    """A name's influence is shared among its examples, and that of "none" among the nearest items.

    An example's pull is its probability of the name times the log of the likeness ratio, over the
    sum of those probabilities, or over 1 if that is more. So the pulls add up to a weighted mean of
    logs, where the influence is the log of a weighted mean.
    """

    def __init__(self, comparison: Comparison, distributions: Matrix) -> None:
        entries = self._entries = comparison.entries
        support = comparison.support(entries.rows, entries.columns)
        pulls = support.ratios
        pulls.eliminate_zeros()
        weights = distributions[entries.rows, entries.columns].astype(np.float32)[pulls.indices]
        asking = row_of_each_entry(pulls)
        totals = np.maximum(np.bincount(asking, weights, pulls.shape[0]), 1).astype(np.float32)
        pulls.data = weights * np.log(pulls.data) / totals[asking]
        self._pulls = pulls[np.argsort(support.order)]  # entries x entries
        near = comparison.resemblance.near
        shares = np.maximum(np.log(comparison.as_anybody), 0) / np.maximum(near.sum(axis=1), 1)
        self._toward_none = sparse.csr_array(sparse.diags_array(shares) @ near)

    @cached_property
    def _reversed(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        return self._pulls.T.tocsr(), self._toward_none.T.tocsr()

    def onto(self, row: int) -> Matrix:
        return self._table(row, self._pulls, self._toward_none)

    def by(self, row: int) -> Matrix:
        return self._table(row, *self._reversed)

    def _table(self, row: int, pulls: sparse.csr_array, toward_none: sparse.csr_array) -> Matrix:
        entries = self._entries
        own = pulls[slice(*np.searchsorted(entries.rows, [row, row + 1]))]
        near = toward_none[[row]]
        rows = np.r_[entries.rows[own.indices], near.indices]
        columns = np.r_[entries.columns[own.indices], np.full(near.nnz, entries.none)]
        table: Matrix = SparseRows.of(np.r_[own.data, near.data], rows, columns, entries.shape)
        return table

    def norms(self) -> Vector:
        pulls, near, size = self._pulls, self._toward_none, self._entries.shape[0]
        squares = np.bincount(self._entries.rows[pulls.indices], pulls.data**2, size)
        return np.sqrt(squares + np.bincount(near.indices, near.data**2, size))
