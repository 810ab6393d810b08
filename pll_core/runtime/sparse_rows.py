"""Items x labels, for runs in which each item has only a few of very many labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from pll_core.runtime.array_types import Indices, Matrix

_PART_CELLS = 1_000_000


class SparseRows(NDArrayOperatorsMixin):
    """A SciPy CSR array, `matrix`, that reads like a NumPy array.

    Indexing gives a dense array of only the part asked for. Any other use that is not defined here
    makes the whole dense array, which is right but may be slow.
    """

    ndim = 2

    def __init__(self, matrix: Any) -> None:
        self.matrix = sparse.csr_array(matrix)
        self.matrix.sum_duplicates()
        self.shape, self.dtype = self.matrix.shape, self.matrix.dtype

    @classmethod
    def of(cls, values: Any, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Any:
        return cls(sparse.coo_array((values, (rows, columns)), shape=shape))

    def __repr__(self) -> str:
        return f"<{self.shape[0]:,} x {self.shape[1]:,} array, {self.matrix.nnz:,} entries stored>"

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, key: Any) -> Any:
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        if isinstance(rows, int | np.integer):
            own = slice(*self.matrix.indptr[(row := range(len(self))[rows]) : row + 2])
            values = np.zeros(self.shape[1], self.dtype)
            values[self.matrix.indices[own]] = self.matrix.data[own]
            return values[columns]
        if isinstance(columns, int | np.integer):
            return self.matrix[:, [columns]].toarray()[:, 0][rows]
        if isinstance(rows, slice) or isinstance(columns, slice):
            return self.matrix[rows][:, columns].toarray()
        rows, columns = np.broadcast_arrays(rows, columns)
        if not rows.size:
            return np.zeros(rows.shape, self.dtype)
        return self.matrix[rows.ravel(), columns.ravel()].reshape(rows.shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.matrix.toarray(), dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *given: Any, **more: Any) -> Any:
        arrays = (np.asarray(each) if isinstance(each, SparseRows) else each for each in given)
        return getattr(function, method)(*arrays, **more)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def sum(self, axis: int | None = None, **more: Any) -> Any:
        return np.asarray(self).sum(axis, **more) if more else self.matrix.sum(axis)

    def any(self, axis: int | None = None) -> Any:
        return self.matrix.count_nonzero(axis) > 0


def as_matrix(values: Matrix) -> Any:
    """The array to multiply with: the dense one itself, or the sparse one inside."""
    return values.matrix if isinstance(values, SparseRows) else values


def row_of_each_entry(matrix: Any) -> Indices:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def packed_rows(values: Matrix) -> Iterator[tuple[Indices, Indices, Matrix]]:
    """Yield a few rows at a time: their numbers, and the columns and a copy of their entries.

    The last two are dense and equal in shape. Rows that store nothing are left out.
    """
    if not isinstance(values, SparseRows):
        step = max(_PART_CELLS // max(values.shape[1], 1), 1)
        for start in range(0, len(values), step):
            part = np.array(values[start : start + step])
            columns = np.broadcast_to(np.arange(part.shape[1]), part.shape)
            yield np.arange(start, start + len(part)), columns, part
        return
    matrix, widths = values.matrix, np.diff(values.matrix.indptr)
    for width in np.unique(widths[widths > 0]):
        rows = np.flatnonzero(widths == width)
        at = matrix.indptr[rows, None] + np.arange(width)
        yield rows, matrix.indices[at], matrix.data[at]


def widened(values: Matrix, width: int) -> Matrix:
    """With further columns of zeros, up to this width."""
    if width == values.shape[1]:
        return values
    if not isinstance(values, SparseRows):
        return np.pad(values, ((0, 0), (0, width - values.shape[1])))
    entries = values.matrix.tocoo()
    return SparseRows.of(entries.data, *entries.coords, (len(values), width))


def reordered(values: Matrix, rows: Indices, columns: Indices) -> Matrix:
    """Row r becomes `rows[r]`, and column c becomes `columns[c]`."""
    if not isinstance(values, SparseRows):
        return values[np.ix_(np.argsort(rows), np.argsort(columns))]
    entries = values.matrix.tocoo()
    return SparseRows.of(entries.data, rows[entries.row], columns[entries.col], values.shape)


def with_rows(values: Matrix, rows: Indices, new: Any) -> Matrix:
    """A copy in which these rows are those of the SciPy sparse array `new`."""
    if not isinstance(values, SparseRows):
        (values := values.copy())[rows] = new.toarray()
        return values
    order = np.arange(len(values))
    order[rows] = len(values) + np.arange(len(rows))
    copy: Any = SparseRows(sparse.vstack([values.matrix, new], format="csr")[order])
    return copy
