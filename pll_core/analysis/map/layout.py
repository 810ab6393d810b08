"""Two-dimensional layouts of the items, from their features or from a result."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.decomposition import PCA

from pll_core.analysis.best_scaling import best_scaling
from pll_core.analysis.map.umap_layout import embed
from pll_core.data.dataset import Dataset
from pll_core.features.pca import Projection, sampled
from pll_core.features.scaling import Scaling
from pll_core.inference.result import Result
from pll_core.numerics.neighbours import MAX_EXACT, approximate_nearest_others
from pll_core.runtime.array_types import Indices, Matrix
from pll_core.runtime.errors import counted
from pll_core.runtime.progress import Progress, silent
from pll_core.runtime.sparse_rows import SparseRows, as_matrix

MIN_FOR_UMAP = 10  # distinct points
MAX_ITEMS = 100_000
LINKS = 4  # from each item
_UMAP_NEIGHBOURS = 14
_DIMENSIONS = 50
_DISTRIBUTION_WEIGHT = 0.4  # the spread of the distributions, against 1 for the influence


@dataclass(frozen=True, eq=False)
class Layout:
    """The dataset's `rows` at `points`, out of `placeable` items that could be shown.

    `links` holds each one's nearest neighbours before the projection, as positions in `rows`.
    `method` is "umap", "pca", or "own" where the points are the features themselves.
    """

    method: str
    rows: Indices
    points: Matrix
    links: Indices
    placeable: int


def hidden_items_note(layout: Layout, n_items: int, by_features: bool) -> str:
    """Sentences to append to a caption, on items that share a point or could not be placed."""
    note = ""
    if (spots := len(np.unique(layout.points @ np.array([1, 1j])))) < 0.9 * len(layout.rows):
        note += f" Identical items share a point, which leaves {counted(spots, 'point')}."
    if missing := n_items - layout.placeable:
        lack = "features" if by_features else "a label"
        note += f" Not shown: {counted(missing, 'item')} without {lack}."
    return note


@dataclass(frozen=True, eq=False)
class Space:
    """The items as vectors. Copies share one `distinct` point, since UMAP would scatter them.

    `place` gives the point of each of the `rows`, and `first` the first position at each point.
    """

    rows: Indices
    distinct: Matrix
    place: Indices
    first: Indices
    placeable: int
    flat: bool = False

    @classmethod
    def of_features(cls, dataset: Dataset) -> "Space":
        """The space of the features, in the scaling where neighbours share most annotations."""
        features, placeable = dataset.features, np.flatnonzero(dataset.has_features)
        assert features is not None
        rows = sampled(placeable, MAX_ITEMS)
        if features.shape[1] <= 2:
            own = Scaling.learn(features[rows], "standard")[1]
            return cls._of(rows, own, _fingerprints(own), len(placeable), flat=True)
        kind = best_scaling(dataset, rows)
        blocks = Projection.learn(features, rows, kind, _DIMENSIONS).blocks(features, rows)
        parts = [(points.astype(np.float32), _fingerprints(scaled)) for scaled, points in blocks]
        points, prints = map(np.concatenate, zip(*parts, strict=True))
        return cls._of(rows, points, prints, len(placeable))

    @classmethod
    def of_model(cls, result: Result) -> "Space":
        """The space of each labelled item's influence and distribution, side by side.

        Distributions alone would put all confident items of a label on one spot, and the influence
        alone leaves out the item's own annotations.
        """
        labelled = np.flatnonzero(result.fit.labels >= 0)
        rows = sampled(labelled, MAX_ITEMS)
        if isinstance(result.influence, SparseRows):
            # Of thousands of labels, PCA would keep only the commonest apart.
            axes = np.random.default_rng(0).normal(size=(result.influence.shape[1], _DIMENSIONS))
            influence = result.influence.matrix[rows] @ axes
            roots = as_matrix(result.distributions)[rows].sqrt() @ axes
        else:
            influence = np.nan_to_num(result.influence[rows], posinf=0, neginf=0)
            roots = np.sqrt(result.distributions[rows])
        views = [_unit_variance(influence), _DISTRIBUTION_WEIGHT * _unit_variance(roots)]
        points = np.hstack(views).round(5)  # equal evidence may differ by rounding
        prints = _fingerprints(points)
        if min(points.shape) > _DIMENSIONS and np.ptp(prints) > 0:
            points = PCA(_DIMENSIONS, random_state=0).fit_transform(points)
        return cls._of(rows, points, prints, len(labelled))

    @classmethod
    def _of(
        cls, rows: Indices, points: Matrix, prints: Matrix, placeable: int, *, flat: bool = False
    ) -> "Space":
        _, first, place = np.unique(prints, return_index=True, return_inverse=True)
        return cls(rows, points[first], place, first, placeable, flat)

    @property
    def suits_umap(self) -> bool:
        """Whether there are enough points for UMAP, and more than two features."""
        return not self.flat and len(self.distinct) >= MIN_FOR_UMAP

    @cached_property
    def quick(self) -> Layout:
        """A layout without UMAP: the features themselves if there are at most two, else PCA.

        Where finding the neighbours would be slow, the links come only with UMAP.
        """
        slow = self.suits_umap and len(self.distinct) > MAX_EXACT / 2
        nearest = np.empty((len(self.distinct), 0), dtype=int) if slow else self._nearest[1]
        return self._layout("own" if self.flat else "pca", self._plane, nearest)

    def umap(self, progress: Progress = silent) -> Layout:
        progress(0, "Finding each item's neighbours")
        distances, nearest = self._nearest
        points = embed(self._plane, distances, nearest, progress)
        # With its long side across, it fills a screen best.
        return self._layout("umap", PCA(2).fit_transform(points), nearest)

    @cached_property
    def _plane(self) -> Matrix:
        if len(self.distinct) < 2:
            return np.zeros((1, 2))
        if (width := self.distinct.shape[1]) <= 2:
            return np.pad(self.distinct, ((0, 0), (0, 2 - width)))
        return PCA(2, random_state=0).fit_transform(self.distinct)

    @cached_property
    def _nearest(self) -> tuple[Matrix, Indices]:
        return approximate_nearest_others(
            self.distinct, min(_UMAP_NEIGHBOURS, len(self.distinct) - 1)
        )

    def _layout(self, method: str, points: Matrix, nearest: Indices) -> Layout:
        links = self.first[nearest[self.place, :LINKS]].astype(np.int32)
        placed = points[self.place].astype(np.float32)
        return Layout(method, self.rows, placed, links, self.placeable)


def _fingerprints(points: Matrix) -> Matrix:
    """A number for each row, the same for equal rows, which a matrix product would not ensure."""
    weights = np.random.default_rng(0).normal(size=points.shape[1])
    return np.multiply(points, weights, order="C").sum(axis=1)


def _unit_variance(values: Matrix) -> Matrix:
    centred = (values - values.mean(axis=0)).astype(np.float32)
    spread = float(np.sqrt(centred.var(axis=0).sum()))
    return centred / spread if spread > 1e-9 else np.zeros_like(centred)
