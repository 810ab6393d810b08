"""The scaling of the features under which neighbours share the most annotations."""

from pll_core.data.dataset import Dataset
from pll_core.features.pca import Projection, sampled
from pll_core.numerics.neighbours import approximate_nearest_others
from pll_core.runtime.array_types import Indices

_SCALINGS = ("root", "unit", "rank", "standard")
_TRIED_ON = 1500  # items
_NEIGHBOURS, _DIMENSIONS = 14, 50


def best_scaling(dataset: Dataset, rows: Indices) -> str:
    """Judged on a sample of these rows, which have features. True labels play no part."""
    tried = sampled(rows, _TRIED_ON)
    return max(_SCALINGS, key=lambda kind: _shared_annotations(dataset, tried, kind))


def _shared_annotations(dataset: Dataset, rows: Indices, kind: str) -> float:
    points = Projection.learn(dataset.features, rows, kind, _DIMENSIONS)(dataset.features, rows)
    nearest = approximate_nearest_others(points, min(_NEIGHBOURS, len(rows) - 1))[1]
    shares = dataset.vote_shares[rows]
    return float(sum((shares * shares[others]).sum() for others in nearest.T))
