"""How much likelier two items are to be as alike as they are if they have the same label."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from pll_core.features.pca import Projection
from pll_core.methods.pairwise.entries import Entries
from pll_core.numerics.neighbours import approximate_nearest_others
from pll_core.runtime.array_types import Features, Indices, Mask, Matrix, Vector, rows_with_features

_DIMENSIONS = 256
_PAIRS, _ROUNDS = 20_000, 40  # of each kind, and rounds of EM on them
_PAIRS_PER_NAME = 30  # so that the commonest names do not decide what "the same" looks like
_LEAST_LOG, _MOST_LOG = -5.0, 12.0
# With few pairs, "the same" is taken to lie this many deviations above "different".
_USUAL_GAP, _USUAL_PAIRS = 3.5, 3.0
NEIGHBOURS, _OTHERS = 20, 200
_MOST_EXACT = 8_000


def unit_points(features: Features | None, n_items: int, like: Features | None = None) -> Matrix:
    """The features, standardised as those `like` them are, and of length 1; zeros without any."""
    rows = np.arange(0) if features is None else np.flatnonzero(rows_with_features(features))
    basis = features if like is None else like
    if not len(rows):
        return np.zeros(
            (n_items, 1 if like is None else min(like.shape[1], _DIMENSIONS)), np.float32
        )
    known = np.flatnonzero(rows_with_features(basis))
    projection, start = Projection.learn(basis, known, "standard", _DIMENSIONS), 0
    points = np.zeros((n_items, projection(features, rows[:1]).shape[1]), np.float32)
    for _, block in projection.blocks(features, rows):
        lengths = np.linalg.norm(block, axis=1, keepdims=True)
        points[rows[start : start + len(block)]] = block / np.maximum(lengths, 1e-12)
        start += len(block)
    return points


def similarity(points: Matrix, first: Indices, second: Indices) -> Vector:
    return np.einsum("ij,ij->i", points[first], points[second])


@dataclass(frozen=True)
class Likeness:
    """Two normal distributions of the similarity: for different labels, and for the same one."""

    different: float = 0.0
    different_spread: float = 1.0
    same: float = 0.0
    same_spread: float = 1.0

    @classmethod
    def learn(cls, points: Matrix, entries: Entries, rng: np.random.Generator) -> "Likeness":
        """Fit both by EM, to random pairs and to pairs of other groups that share a candidate.

        Each sample is a mixture of the two, with its own share of pairs that are the same.
        """
        known = points.any(axis=1) & ~entries.absent
        first, second = rng.choice(np.flatnonzero(known), (2, _PAIRS * known.any()))
        random = similarity(points, first, second)[first != second].astype(float)
        if known.sum() < 3 or random.std() < 1e-6:
            return cls()
        first, second = _sharing_a_candidate(entries, known, rng)
        sharing = similarity(points, first, second).astype(float)
        mean, spread = float(random.mean()), float(random.std())
        found, shares = cls(mean, spread, min(mean + _USUAL_GAP * spread, 0.9), spread), [0.01, 0.3]
        for _ in range(_ROUNDS):
            by_chance, same = (
                expit(logit(share) + found.log_ratio(sample))
                for share, sample in zip(shares, (random, sharing), strict=True)
            )
            shares = [(each.sum() + 0.1) / (len(each) + 1) for each in (by_chance, same)]
            shares[0] = min(shares[0], shares[1] / 2)
            mean, spread = _moments(random, 1 - by_chance, mean, spread)
            usual = min(mean + _USUAL_GAP * spread, 0.9)
            found = cls(mean, spread, *_moments(sharing, same, usual, spread))
        return found

    def log_ratio(self, similarities: Vector) -> Vector:
        """It is held flat outside the two means, so that it never falls as similarity rises."""
        lowest = self.different - self.different_spread * (self.same_spread < self.different_spread)
        held = np.clip(similarities, lowest, max(self.same, lowest))
        logs = ((held - self.different) / self.different_spread) ** 2 / 2
        logs -= ((held - self.same) / self.same_spread) ** 2 / 2
        logs += float(np.log(self.different_spread / self.same_spread))
        return np.clip(logs, _LEAST_LOG, _MOST_LOG)

    def ratio(self, similarities: Vector) -> Vector:
        return np.exp(self.log_ratio(similarities))


def _moments(values: Vector, weights: Vector, mean: float, spread: float) -> tuple[float, float]:
    """The weighted mean and deviation, as if there were a few more values like those given."""
    total = weights.sum() + _USUAL_PAIRS
    centre = (weights @ values + _USUAL_PAIRS * mean) / total
    variance = (weights @ (values - centre) ** 2 + _USUAL_PAIRS * spread**2) / total
    return float(centre), max(float(np.sqrt(variance)), 1e-3)


def _sharing_a_candidate(
    entries: Entries, known: Mask, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    usable = np.flatnonzero(known[entries.rows] & (entries.open | entries.certain))
    usable = usable[np.argsort(entries.columns[usable], kind="stable")]
    sizes = np.bincount(entries.columns[usable], minlength=entries.n_labels)
    if not (weights := np.minimum(sizes * (sizes - 1.0), _PAIRS_PER_NAME * sizes)).any():
        return usable[:0], usable[:0]
    names = rng.choice(len(sizes), _PAIRS, p=weights / weights.sum())
    drawn = (sizes.cumsum() - sizes)[names] + rng.integers(sizes[names], size=(2, _PAIRS))
    first, second = np.unique(np.sort(entries.rows[usable[drawn]], axis=0), axis=1)
    apart = entries.groups[first] != entries.groups[second]
    return first[apart], second[apart]


def nearest_items(points: Matrix) -> sparse.csr_array:
    """Items x items: the similarity to each item's nearest others."""
    known = np.flatnonzero(points.any(axis=1))
    count = max(min(NEIGHBOURS, len(known) - 1), 0)
    distances, nearest = approximate_nearest_others(points[known], count, _MOST_EXACT)
    cells = np.repeat(known, count), known[nearest].ravel()
    values = (1 - distances**2 / 2).astype(np.float32).ravel()
    return sparse.csr_array((values, cells), shape=(len(points), len(points)))


@dataclass(frozen=True, eq=False)
class Resemblance:
    """`near` has the ratio to each item's nearest ones of other groups.

    `mean` is its mean ratio to all other items: far above 1 for somebody who is seen again.
    """

    near: sparse.csr_array
    mean: Vector

    @classmethod
    def of(
        cls, points: Matrix, nearest: sparse.csr_array, likeness: Likeness, entries: Entries
    ) -> "Resemblance":
        """The nearest items carry nearly all of the mean, and a sample stands for the rest."""
        pairs, known = nearest.tocoo(), points.any(axis=1)
        kept = (entries.groups[pairs.row] != entries.groups[pairs.col]) & ~entries.absent[pairs.col]
        cells = pairs.row[kept], pairs.col[kept]
        near = sparse.csr_array((likeness.ratio(pairs.data[kept]), cells), shape=nearest.shape)
        farthest, rest = np.ones(len(points), np.float32), np.zeros(len(points))
        np.minimum.at(farthest, pairs.row, pairs.data)
        others = points[known & ~entries.absent]
        sample = others[:: len(others) // _OTHERS + 1]
        for start in range(0, len(points), 10_000):
            found = points[part := slice(start, start + 10_000)] @ sample.T
            beyond = found < farthest[part, None] - 1e-5
            rest[part] = (likeness.ratio(found) * beyond).sum(axis=1) / max(len(sample), 1)
        return cls(near, np.where(known, near.sum(axis=1) / max(len(others), 1) + rest, 1.0))
