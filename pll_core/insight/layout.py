"""Where the items lie: two-dimensional layouts and nearest neighbours."""

import threading
import warnings

import numpy as np
from sklearn.decomposition import PCA

from pll_core.arrays import Indices, Matrix
from pll_core.features.scaling import Scaling

FEWEST_FOR_UMAP = 10  # distinct rows
_umap_lock = threading.Lock()  # numba's default thread pool cannot be entered twice


def _distinct_rows(features: Matrix) -> tuple[Indices, Matrix, Indices]:
    """The items with features, their distinct scaled rows, and each such item's row among those."""
    described = np.flatnonzero(np.isfinite(features).any(axis=1))
    known = np.where(np.isfinite(features[described]), features[described], np.inf)
    distinct, inverse = np.unique(known, axis=0, return_inverse=True)
    return described, Scaling.learn(distinct, "unit")[1], inverse.ravel()


def suits_umap(features: Matrix) -> bool:
    """UMAP needs some neighbours, and two features are their own best map."""
    return features.shape[1] > 2 and len(_distinct_rows(features)[1]) >= FEWEST_FOR_UMAP


def quick_layout(features: Matrix) -> Matrix:
    """The features themselves if there are at most two, else PCA. NaN for an item without any."""
    layout = np.full((len(features), 2), np.nan)
    described, distinct, inverse = _distinct_rows(features)
    layout[described] = 0
    if features.shape[1] <= 2:
        layout[described, : features.shape[1]] = Scaling.learn(features[described], "none")[1]
    elif len(distinct) > 1:
        layout[described] = PCA(2, random_state=0).fit_transform(distinct)[inverse]
    return layout


def umap_layout(features: Matrix) -> Matrix:
    """Identical rows are embedded once, since UMAP would scatter them."""
    described, distinct, inverse = _distinct_rows(features)
    if distinct.shape[1] > 50 and len(distinct) > 50:
        distinct = PCA(50, random_state=0).fit_transform(distinct)
    with _umap_lock, warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        neighbours = min(15, len(distinct) - 1)
        reducer = UMAP(n_neighbors=neighbours, min_dist=0.3, init="pca", random_state=0, n_jobs=1)
        embedded = reducer.fit_transform(distinct)
    layout = np.full((len(features), 2), np.nan)
    layout[described] = embedded[inverse]
    return layout


def nearest_items(scaled: Matrix, described: Indices, row: int, count: int) -> Indices:
    """The rows among `described` that lie closest to `row`, never the row itself."""
    others = described[described != row]
    distances = np.einsum("ij,ij->i", scaled, scaled) - 2 * scaled @ scaled[row]
    return others[np.argsort(distances[others], kind="stable")[:count]]
