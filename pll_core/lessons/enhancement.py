"""PL-LE on the toy items: its graph, and the labels at each stage."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from pll_core.lessons.toy import Toy, with_random_labels
from pll_core.methods.base.problem import Fit
from pll_core.methods.pl_le.graph import neighbour_graph
from pll_core.methods.pl_le.method import PlLe
from pll_core.numerics.probability import argmax_mask, log_mask
from pll_core.runtime.array_types import Indices, Matrix


@dataclass(frozen=True, eq=False)
class Enhancement:
    """A PL-LE fit on the toy. `weights` are those of its graph, items x items."""

    toy: Toy
    weights: Matrix
    fit: Fit

    @cached_property
    def edges(self) -> Indices:
        """Each pair of neighbours, once."""
        return np.argwhere(np.triu(self.weights))

    @property
    def signs(self) -> Matrix:
        return 2.0 * self.toy.candidates - 1

    @property
    def recovered(self) -> Matrix:
        return self.fit.details["generalized_distributions"]

    @property
    def recovered_accuracy(self) -> float:
        """The accuracy of the candidate with the largest recovered value; ties are guesses."""
        best = argmax_mask(self.recovered + log_mask(self.toy.candidates))
        return float(self.toy.credit(best).mean())

    @property
    def crossing(self) -> float:
        """The share of edges between items of different true labels."""
        ends = self.toy.truth[self.edges]
        return float((ends[:, 0] != ends[:, 1]).mean())


@lru_cache(maxsize=256)
def enhance(p: float, r: int, neighbours: int, smoothing: float, draw: int) -> Enhancement:
    toy = with_random_labels(p, r, draw)
    weights = neighbour_graph(toy.points, neighbours).toarray()
    method = PlLe(neighbours=neighbours, smoothing=smoothing, scaling="none")
    return Enhancement(toy, weights, method.fit(toy.problem, draw))
