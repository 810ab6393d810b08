"""Ordering the items by how close they are to one item, or to a vector."""

import numpy as np

from pll_core.analysis.best_scaling import best_scaling
from pll_core.data.dataset import Dataset
from pll_core.features.scaling import Scaling
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices, Matrix, Vector
from pll_core.runtime.cache import cached_per_owner


def unit_rows(vectors: Matrix) -> Matrix:
    """Each row at length 1, in single precision; NaN where it has none."""
    single = vectors.astype(np.float32)
    with np.errstate(invalid="ignore"):
        single /= np.linalg.norm(single, axis=1, keepdims=True)
    return single


def by_cosine(units: Matrix, vector: Vector) -> Indices:
    """The rows of `unit_rows`, the closest first, and without those that are NaN."""
    closeness = units @ vector.astype(np.float32)
    return np.argsort(-closeness, kind="stable")[: np.isfinite(closeness).sum()]


@cached_per_owner
def _points(dataset: Dataset) -> tuple[Matrix, Vector]:
    """The scaled features, and each row's squared length; infinite for an item without any."""
    assert dataset.features is not None
    few = dataset.features.shape[1] <= 2 or dataset.has_features.sum() < 3
    kind = "standard" if few else best_scaling(dataset, np.flatnonzero(dataset.has_features))
    points = Scaling.learn(dataset.features, kind)[1].astype(np.float32)
    return points, np.where(dataset.has_features, np.einsum("ij,ij->i", points, points), np.inf)


def _by_distance(distances: Vector, row: int) -> Indices:
    distances[row] = -np.inf
    return np.argsort(distances, kind="stable")[: (distances < np.inf).sum()]


@cached_per_owner
def by_features(dataset: Dataset, row: int) -> Indices:
    """The items with features, from this one outward. It must have features itself."""
    points, lengths = _points(dataset)
    return _by_distance(lengths - 2 * (points @ points[row]), row)


@cached_per_owner
def by_answers(result: Result, row: int) -> Indices:
    """All items, by how like this one's their shares of the votes or candidates are."""
    shares = result.dataset.vote_shares
    roots = shares.sqrt()
    return _by_distance(shares.sum(axis=1) - 2 * (roots @ roots[[row]].toarray()[0]), row)
