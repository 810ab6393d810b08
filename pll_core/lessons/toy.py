"""The simulated points that most lessons use. Their true labels only score; no fit sees them."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from pll_core.methods.base.problem import Problem
from pll_core.numerics.false_candidates import partner_candidates, random_candidates
from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector, one_hot

LABELS = ("circle", "square", "diamond", "triangle")
PARTNERS = np.array([1, 0, 3, 2])
PER_LABEL = 20
P, R = 0.7, 2  # the candidate sets that a slide starts from, or keeps if it has no slider for them
EXTENT = np.array([3.0, 2.0])  # items lie within this of the origin
GRID_SHAPE = (33, 49)
GRID = np.dstack(
    np.meshgrid(
        np.linspace(-EXTENT[0], EXTENT[0], GRID_SHAPE[1]),
        np.linspace(-EXTENT[1], EXTENT[1], GRID_SHAPE[0]),
    )
).reshape(-1, 2)
_CENTRES = np.array([(-1.6, 0.85), (1.2, 1.05), (-1.2, -1.05), (1.6, -0.85)])
_SPREAD = np.array([0.75, 0.5])
_GAP = 0.33  # between items, to leave space for drawing their candidates


@dataclass(frozen=True, eq=False)
class Toy:
    """Items with two features, so that `points` is also where they are drawn."""

    points: Matrix
    truth: Indices
    candidates: Mask

    @property
    def problem(self) -> Problem:
        return Problem(self.candidates, np.full(len(self.truth), -1), self.points)

    @property
    def ambiguous(self) -> Indices:
        """The items with a choice to make, from left to right."""
        rows = np.flatnonzero(self.candidates.sum(axis=1) > 1)
        return rows[self.points[rows, 0].argsort()]

    @property
    def chance(self) -> float:
        """The expected share of right labels, if each item takes a random candidate."""
        return float((1 / self.candidates.sum(axis=1)).mean())

    def accuracy(self, labels: Indices) -> float:
        return float((labels == self.truth).mean())

    def credit(self, best: Mask) -> Vector:
        """Each item's chance of its true label when one of its `best` is drawn."""
        return best[np.arange(len(best)), self.truth] / best.sum(axis=1)

    @property
    def cooccurrence(self) -> Matrix:
        """True labels x labels: the share of a label's items that have each as a candidate."""
        members = one_hot(self.truth, len(LABELS)).astype(float)
        return members.T @ self.candidates / members.sum(axis=0)[:, None]


@cache
def _clean() -> Toy:
    rng, points = np.random.default_rng(4), np.empty((0, 2))
    truth = np.tile(np.arange(len(LABELS)), PER_LABEL)
    while len(points) < len(truth):
        point = rng.normal(_CENTRES[truth[len(points)]], _SPREAD)
        inside = (np.abs(point) < EXTENT - _GAP / 2).all()
        if inside and (np.linalg.norm(points - point, axis=1) > _GAP).all():
            points = np.vstack([points, point])
    return Toy(points, truth, one_hot(truth, len(LABELS)))


def with_random_labels(p: float, r: int, draw: int) -> Toy:
    toy, rng = _clean(), np.random.default_rng([draw, 1])
    return replace(toy, candidates=random_candidates(toy.truth, len(LABELS), p, r, rng))


def with_partners(epsilon: float, draw: int) -> Toy:
    """The toy with one false label each. The partners are circle-square and diamond-triangle."""
    toy, rng = _clean(), np.random.default_rng([draw, 2])
    candidates = partner_candidates(toy.truth, len(LABELS), epsilon, rng, PARTNERS)
    return replace(toy, candidates=candidates)


def boundary(field: Matrix) -> Matrix:
    """The decision boundary, segments x 2 ends x 2 coordinates, of scores on `GRID` x labels.

    On each side of a cell whose corners disagree, their top labels tie at one point. Joining a
    cell's ties to their mean also serves where three labels meet.
    """
    index = np.arange(len(GRID)).reshape(GRID_SHAPE)
    corners = np.dstack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]])
    corners, top = corners.reshape(-1, 4), field.argmax(axis=1)
    cell, side = np.nonzero(top[corners] != np.roll(top[corners], -1, axis=1))
    a, b = corners[cell, side], corners[cell, (side + 1) % 4]
    margin_a, margin_b = (field[i, top[i]] - field[i, top[j]] for i, j in ((a, b), (b, a)))
    ties = GRID[a] + (margin_a / (margin_a + margin_b))[:, None] * (GRID[b] - GRID[a])
    sums = np.zeros((len(corners), 2))
    np.add.at(sums, cell, ties)
    return np.stack([ties, sums[cell] / np.bincount(cell)[cell, None]], axis=1)
