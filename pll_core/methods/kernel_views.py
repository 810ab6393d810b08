"""The feature model of `auto`: kernel ridge regressions on several views of the features."""

import hashlib

import numpy as np

from pll_core.arrays import Arrays, Indices, Mask, Matrix, Vector, pack, unpack
from pll_core.features.scaling import Scaling
from pll_core.methods.contract import Problem
from pll_core.numerics.kernels import KernelMap, KernelScores
from pll_core.numerics.ridge import RidgeSmoother
from pll_core.progress import Progress

# A scaling, a kernel width as a multiple of the mean distance, and the ridge penalties.
VIEWS = (("root", 1.0, (0.03, 0.5)), ("standard", 1.0, (0.05, 1.0)), ("rank", 0.5, (0.05, 2.0)))
MODEL_NAMES = [f"{kind}, λ={penalty:g}" for kind, _, penalties in VIEWS for penalty in penalties]


class KernelViews:
    """One model per view and penalty, fitted on the items that have features."""

    def __init__(
        self, problem: Problem, landmarks: int, rng: np.random.Generator, progress: Progress
    ) -> None:
        described = self.described = problem.described
        self.views: list[tuple[Scaling, KernelMap, RidgeSmoother]] = []
        known = (
            problem.features_or_constant
            if described.all()
            else problem.features_or_constant[described]
        )
        twins = _twins(known, problem.candidates[described])
        for kind, width, penalties in VIEWS:
            progress(len(self.views) / len(VIEWS), "Measuring how alike the items are")
            scaling, scaled = Scaling.learn(known, kind)
            # A wide kernel has a low rank, and needs fewer landmarks.
            count = max(round(landmarks * min(0.5 / width, 1)), 2)
            kernel_map = KernelMap.learn(scaled, count, width, rng)
            self.views.append(
                (scaling, kernel_map, RidgeSmoother(kernel_map(scaled), penalties, twins))
            )

    def leave_one_out(self, distributions: Matrix) -> Matrix:
        """How far the other items push each item toward each label: models x items x classes."""
        targets = distributions[self.described]
        scores = np.zeros((len(MODEL_NAMES), *distributions.shape), dtype=np.float32)
        pushes = [smoother.leave_one_out(targets) for _, _, smoother in self.views]
        scores[:, self.described] = np.concatenate(pushes)
        return scores

    def export(self, distributions: Matrix, weights: Vector) -> Arrays:
        """The weighted sum of the models, as the arrays that `stored_scores` reads."""
        model: Arrays = {}
        for number, (scaling, kernel_map, smoother) in enumerate(self.views):
            own, weights = np.split(weights, [len(smoother.roots)])
            summed = np.tensordot(own, smoother.coefficients(distributions[self.described]), 1)
            scores = KernelScores.of(kernel_map, summed, -smoother.centre @ summed)
            model |= pack(f"scaling{number}", scaling) | pack(f"view{number}", scores)
        return model | {"views": np.asarray(len(self.views))}


def _twins(features: Matrix, candidates: Mask) -> Indices | None:
    """For each row, the first with the same features and candidates; None if all rows differ.

    Two copies of an item would otherwise confirm each other's guess until it looked certain.
    """
    first: dict[bytes, int] = {}
    keys = (
        hashlib.blake2b(x.tobytes() + c.tobytes(), digest_size=16).digest()
        for x, c in zip(features, candidates, strict=True)
    )
    twins = np.array([first.setdefault(key, row) for row, key in enumerate(keys)])
    return twins if len(first) < len(twins) else None


def stored_scores(model: Arrays, features: Matrix) -> Matrix:
    """The exported models' scores for new items."""
    parts = [
        unpack(KernelScores, f"view{n}", model)(unpack(Scaling, f"scaling{n}", model)(features))
        for n in range(int(model["views"]))
    ]
    return np.sum(parts, axis=0) * np.isfinite(features).any(axis=1, keepdims=True)
