"""`auto` on the toy items: who pushes whom, why an item is left out, and its rounds."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pll_core.features.scaling import Scaling
from pll_core.lessons.toy import GRID, LABELS, P, R, Toy, with_random_labels
from pll_core.methods.auto import Auto
from pll_core.methods.auto.blocks import Block
from pll_core.methods.auto.loo_ridge import (
    BlockFeatures,
    Smoother,
    leave_one_out,
    loo_divisor,
    moments,
)
from pll_core.methods.auto.views import View
from pll_core.methods.base.attribution import Attribution
from pll_core.methods.base.problem import Fit
from pll_core.numerics.kernels import KernelMap
from pll_core.numerics.probability import argmax_mask
from pll_core.runtime.array_types import Indices, Matrix, Vector
from pll_core.runtime.progress import silent
from pll_core.runtime.workers import Workers

METHOD = Auto()
PENALTY = 0.05


@dataclass(frozen=True, eq=False)
class AutoRun:
    """`attribution` is None if the fit found no use in the features."""

    toy: Toy
    fit: Fit
    attribution: Attribution | None

    def pushes(self, row: int) -> Matrix:
        """Items x labels: what each item adds to this one's log-odds."""
        if self.attribution is None:
            return np.zeros(self.toy.candidates.shape)
        return self.attribution.onto(row)

    def at(self, round_number: int) -> Matrix:
        """The distributions after a round; a run that stopped before it stays at its last."""
        trace = self.fit.trace
        place = np.searchsorted(trace["rounds"], round_number, side="right") - 1
        return trace["shares"][:, place].astype(float)

    def accuracy(self, round_number: int) -> float:
        """The accuracy of each item's likeliest label after a round; ties are guesses."""
        return float(self.toy.credit(argmax_mask(self.at(round_number))).mean())


@lru_cache(maxsize=64)
def run_auto(draw: int) -> AutoRun:
    toy = with_random_labels(P, R, draw)
    fit = METHOD.fit(toy.problem, draw)
    return AutoRun(
        toy, fit, METHOD.attribution(toy.problem, fit) if fit.model["uses_features"] else None
    )


@dataclass(frozen=True, eq=False)
class Planted:
    """One ridge model of `auto`, fitted to its distributions with a false label for one item.

    `seen` and `unseen` are the scores on the grid, by a fit with the item and a refit without it.
    `fitted`, `formula` and `refitted` are the item's own scores: with it, by (f - h p) / (1 - h),
    and by that refit.
    """

    toy: Toy
    label: int
    labels: Indices
    leverage: float
    seen: Matrix
    unseen: Matrix
    fitted: Vector
    formula: Vector
    refitted: Vector


def _ridge(view: View, points: Matrix, targets: Matrix) -> tuple[Smoother, Matrix]:
    rows = np.arange(len(points))
    features = BlockFeatures(points, [Block(rows, rows)], Workers(), view.width)
    smoother = Smoother.factorise(view, features, silent)
    sums = moments(smoother.bases[0], targets)
    return smoother, smoother.coefficients(sums, np.zeros(len(LABELS)))


@lru_cache(maxsize=32)
def _view(width: float, draw: int) -> tuple[View, Matrix]:
    """A view with this kernel width, and its basis on the grid."""
    points = run_auto(draw).toy.points
    scaling = Scaling.of(points, "none")
    view = View(scaling, None, KernelMap.around(scaling.single(points), width), (PENALTY,))
    return view, view.basis(GRID)


def plant(row: int, width: float, draw: int) -> Planted:
    """Give an ambiguous item the candidate that `auto` finds least likely among its false ones."""
    run, (view, grid) = run_auto(draw), _view(width, draw)
    toy, targets, labels = run.toy, run.fit.distributions.astype(np.float32), run.fit.labels.copy()
    false = np.setdiff1d(np.flatnonzero(toy.candidates[row]), toy.truth[row])
    labels[row] = label = int(false[targets[row, false].argmin()])
    targets[row] = np.eye(len(LABELS))[label]
    smoother, coefs = _ridge(view, toy.points, targets)
    others = _ridge(view, np.delete(toy.points, row, 0), np.delete(targets, row, 0))[1]
    basis, leverages = smoother.bases[0], smoother.leverages[0]
    formula = leave_one_out(basis, leverages, loo_divisor(leverages, 1), coefs, targets)[0, row]
    fields = grid @ coefs[0], grid @ others[0]
    scores = basis[row] @ coefs[0], formula, basis[row] @ others[0]
    return Planted(toy, label, labels, float(leverages[0, row]), *fields, *scores)
