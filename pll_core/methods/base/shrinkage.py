"""Shrinking label distributions toward uniform, for a model whose features proved weak."""

import numpy as np

from pll_core.methods.base.problem import Problem
from pll_core.numerics.probability import normalised
from pll_core.runtime.array_types import Arrays, Matrix


def trust_in(model: Arrays) -> float:
    """The share of a fit's distributions to keep: below 1 if the features proved weak."""
    return float(model.get("trust", 1))


def mix_with_uniform(distributions: Matrix, problem: Problem, trust: float) -> Matrix:
    """Keep `trust` of each distribution, and share the rest evenly among the item's candidates.

    For an item without any, that is among all the labels that it may take. The chance of none of
    the candidates stays as it is.
    """
    if trust == 1:
        return distributions
    listed = problem.open_candidates
    among = np.where(listed.any(axis=1, keepdims=True), listed, problem.possible)
    even = normalised(among.astype(float))
    if problem.none >= 0:
        even *= 1 - distributions[:, problem.none, None]
        even[:, problem.none] = distributions[:, problem.none]
    return trust * distributions + (1 - trust) * even
