"""A project's .npz files. The arrays' shapes are recorded, to detect a changed file."""

from pathlib import Path

import numpy as np
from scipy import sparse

from pll_core.runtime.array_types import Arrays
from pll_core.runtime.atomic_files import written_whole

Shapes = dict[str, list[int]]
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def sparse_parts(prefix: str, matrix: sparse.csr_array) -> Arrays:
    return {f"{prefix}.{name}": np.asarray(getattr(matrix, name)) for name in _SPARSE_PARTS}


def sparse_from(prefix: str, arrays: Arrays) -> sparse.csr_array:
    *parts, shape = (arrays[f"{prefix}.{name}"] for name in _SPARSE_PARTS)
    return sparse.csr_array(tuple(parts), shape=tuple(shape))


def shapes_of(arrays: Arrays) -> Shapes:
    return {name: list(np.shape(values)) for name, values in arrays.items()}


def write(file: Path, arrays: Arrays) -> Shapes:
    with written_whole(file) as stream:
        np.savez(stream, allow_pickle=False, **arrays)
    return shapes_of(arrays)


def read(file: Path, shapes: Shapes | None = None) -> Arrays:
    """Read the arrays and check their `shapes`, which older projects do not record."""
    with file.open("rb") as stream:
        arrays = dict(np.load(stream, allow_pickle=False))
    if shapes not in (None, shapes_of(arrays)):
        raise ValueError("not the arrays that were written")
    return arrays
