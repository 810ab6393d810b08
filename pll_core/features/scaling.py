"""Feature scaling, learned on the training items and stored with the model."""

from dataclasses import dataclass

import numpy as np

from pll_core.arrays import Matrix, Vector

KINDS = ("none", "standard", "unit", "root", "rank")
_KNOTS = 33
_LARGEST = 1e150  # its square still fits a float
_LIFT = 4.0


@dataclass(frozen=True)
class Scaling:
    """Fill missing values with the column's mean, then rescale.

    - `none`: nothing more.
    - `standard`: zero mean and unit variance.
    - `unit`: standard, then each row divided by sqrt(|x|² + 4). Long rows come out at unit length,
      as is usual for embeddings, yet unlike plain normalisation no two points merge, so
      two-dimensional data keeps its radius.
    - `root`: as `unit`, but columns are divided by the root of their spread, so that principal
      components keep some of their order.
    - `rank`: as `unit`, on each column's quantiles, which tames long tails.

    `knots` holds each column's quantiles for `rank`, and is empty otherwise.
    """

    kind: str
    fill: Vector
    knots: Matrix
    centre: Vector
    spread: Vector

    @classmethod
    def learn(cls, features: Matrix, kind: str) -> tuple["Scaling", Matrix]:
        """The scaling of these items, and the items scaled."""
        known = np.isfinite(features)
        values = _filled(features, np.zeros(features.shape[1]))
        fill = values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        if not known.all():
            values = np.where(known, values, fill)
        knots: Matrix = np.empty((0, values.shape[1]))
        if kind == "rank":
            ordered = np.sort(np.ascontiguousarray(values.T), axis=1)
            knots = ordered[:, np.linspace(0, len(values) - 1, _KNOTS).round().astype(int)].T
            values = _ranks(values, knots)
        centre, spread = values.mean(axis=0), values.std(axis=0)
        # The mean of a constant column is rounded, so its spread is tiny rather than zero.
        varies = spread > 1e-12 * np.abs(centre)
        if kind == "root" and varies.any():
            spread = np.sqrt(spread * spread[varies].mean())
        scaling = cls(kind, fill, knots, centre, np.where(varies, spread, np.inf))
        return scaling, scaling._rescale(values)

    def __call__(self, features: Matrix) -> Matrix:
        values = _filled(features, self.fill)
        return self._rescale(_ranks(values, self.knots) if self.kind == "rank" else values)

    def _rescale(self, values: Matrix) -> Matrix:
        if self.kind == "none":
            return values
        values = values - self.centre
        values /= self.spread
        if self.kind != "standard":
            values /= np.sqrt(np.einsum("ij,ij->i", values, values) + _LIFT)[:, None]
        return values


def _filled(features: Matrix, fill: Vector) -> Matrix:
    values = np.where(np.isfinite(features), features, fill)
    return values.clip(-_LARGEST, _LARGEST, out=values)


def _ranks(values: Matrix, knots: Matrix) -> Matrix:
    """Each value's place among its column's quantiles, with ties at their middle."""
    columns = np.array(values.T, order="C")
    for column, edges in zip(columns, knots.T, strict=True):
        places = edges.searchsorted(edges, "left") + edges.searchsorted(edges, "right")
        column[:] = np.interp(column, edges, places)
    return columns.T
