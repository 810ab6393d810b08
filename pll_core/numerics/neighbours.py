"""Nearest neighbours: exact for the methods, and approximate for the map and the queue."""

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.neighbors import NearestNeighbors

from pll_core.runtime.array_types import Indices, Matrix
from pll_core.runtime.progress import Progress, silent

MAX_EXACT = 20_000
_TREE_DIMENSIONS = 6
_PER_CLUSTER, _SEARCHED, _TO_CLUSTER = 200, 5_000, 50_000  # points
_ROWS = 8192
_GROUP = 16  # columns


def nearest(points: Matrix, k: int, queries: Matrix) -> tuple[Matrix, Indices]:
    """Distances to each query's k nearest points, and their rows: queries x k, nearest first."""
    search = NearestNeighbors(n_neighbors=min(k, len(points))).fit(points)
    return search.kneighbors(queries)


def nearest_others(points: Matrix, k: int, progress: Progress = silent) -> tuple[Matrix, Indices]:
    """Like `nearest`, for two or more points among themselves; none is its own neighbour."""
    parts = []
    for start in range(0, len(points), _ROWS):
        progress(start / len(points), "Finding the neighbours")
        parts.append(nearest(points, k + 1, points[start : start + _ROWS]))
    distances, rows = (np.concatenate(part) for part in zip(*parts, strict=True))
    return _without_self(distances, rows, np.arange(len(points)))


def _without_self(distances: Matrix, rows: Indices, own: Indices) -> tuple[Matrix, Indices]:
    """Drop each point from its own neighbours or, if its copies displaced it, the farthest."""
    others = rows != own[:, None]
    others[others.all(axis=1), -1] = False
    return distances[others].reshape(len(own), -1), rows[others].reshape(len(own), -1)


def approximate_nearest_others(
    points: Matrix, count: int, most_exact: int = MAX_EXACT
) -> tuple[Matrix, Indices]:
    """Like `nearest_others`, but approximate above `most_exact` points.

    The points are then clustered by k-means, and compared only with those of the closest clusters.
    Unlike NN-descent, that has nothing to compile, which would take longer than the whole search.
    """
    if count < 1:
        return np.empty((len(points), 0)), np.empty((len(points), 0), dtype=np.intp)
    if len(points) <= most_exact or points.shape[1] <= _TREE_DIMENSIONS:
        return NearestNeighbors(n_neighbors=count).fit(points).kneighbors()
    n_clusters = len(points) // _PER_CLUSTER
    means = MiniBatchKMeans(
        n_clusters, init="random", n_init=1, batch_size=4096, max_iter=3, random_state=0
    )
    if len(points) > 2 * _TO_CLUSTER:  # its cost is points x clusters, and both grow
        cluster = means.fit(points[:: len(points) // _TO_CLUSTER]).predict(points)
    else:
        cluster = means.fit_predict(points)
    sizes, centres = np.bincount(cluster, minlength=n_clusters), means.cluster_centers_
    members = np.split(np.argsort(cluster, kind="stable"), np.cumsum(sizes)[:-1])
    distances, rows = np.empty((len(points), count)), np.empty((len(points), count), dtype=np.intp)
    for own in np.flatnonzero(sizes):
        gaps = np.linalg.norm(centres - centres[own], axis=1)
        gaps[own] = -1
        closest = np.argsort(gaps, kind="stable")
        enough = np.searchsorted(np.cumsum(sizes[closest]), min(_SEARCHED, most_exact)) + 1
        pool = np.concatenate([members[other] for other in closest[:enough]])
        near = (points[pool] - centres[own]).astype(np.float32)  # the cluster's own come first
        halves = np.einsum("ij,ij->i", near, near) / 2
        for start in range(0, sizes[own], 2 * _PER_CLUSTER):
            queries = members[own][start : start + 2 * _PER_CLUSTER]
            scores = near[start : start + len(queries)] @ near.T
            found = pool[_smallest(np.subtract(halves, scores, out=scores), count + 1)]
            lengths = np.linalg.norm(points[found] - points[queries, None], axis=2)
            order = np.argsort(lengths, axis=1, kind="stable")
            lengths, found = (np.take_along_axis(each, order, axis=1) for each in (lengths, found))
            distances[queries], rows[queries] = _without_self(lengths, found, queries)
    return distances, rows


def _smallest(values: Matrix, count: int) -> Indices:
    """The columns of each row's `count` smallest values, in any order.

    The columns are dealt into groups. Only the `count` groups with the smallest minimum can hold
    any of those values, so the others are not searched.
    """
    height, width = values.shape
    if (groups := width // _GROUP) <= count:
        return np.argpartition(values, count - 1, axis=1)[:, :count]
    minima = values[:, : groups * _GROUP].reshape(height, _GROUP, groups).min(axis=1)
    best = np.argpartition(minima, count - 1, axis=1)[:, :count]
    members = (best[:, :, None] + groups * np.arange(_GROUP)).reshape(height, -1)
    columns = np.c_[members, np.tile(np.arange(groups * _GROUP, width), (height, 1))]
    chosen = np.argpartition(np.take_along_axis(values, columns, axis=1), count - 1, axis=1)
    return np.take_along_axis(columns, chosen[:, :count], axis=1)
