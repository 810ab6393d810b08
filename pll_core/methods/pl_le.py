"""PL-LE: partial label learning via label enhancement (Xu, Lv & Geng, AAAI 2019)."""

from dataclasses import dataclass

import numpy as np

from pll_core.arrays import Arrays, Mask, Matrix, pack, unpack
from pll_core.errors import InputError
from pll_core.features.scaling import KINDS, Scaling
from pll_core.methods.contract import Learned, Method, Problem
from pll_core.methods.settings import setting
from pll_core.numerics.graph import neighbour_graph, smooth_within_signs
from pll_core.numerics.kernels import KernelScores, gaussian_kernel, mean_distance
from pll_core.numerics.probability import log_mask, normalised, softmax
from pll_core.numerics.sign_svr import SignSvr
from pll_core.progress import Progress, part

_MOST_ITEMS = 20_000
_SHARPNESS = 4.0


@dataclass(frozen=True)
class PlLe(Method):
    """Recover generalized label distributions over the neighbour graph, then regress on them."""

    name = "pl-le"
    title = "PL-LE (label enhancement)"
    summary = "Turns candidate sets into graded labels using neighbours, then fits a regression."
    influence_meaning = (
        "The regression's score for each label. PL-LE does not leave the item out, "
        "so the score includes the item's own candidates."
    )

    neighbours: int = setting(20, "Neighbours of each item in the graph (K).", low=1, high=1000)
    smoothing: float = setting(0.01, "Weight of the graph in the recovery (λ).", high=1000)
    graph_width: float = setting(
        0.0, "Width of the graph's weights (σ); 0 for the mean neighbour distance.", paper=1.0
    )
    C1: float = setting(2.0, "Weight of the regression loss.", low=1e-6, paper=1.0)
    C2: float = setting(20.0, "Weight of the sign loss.", paper=1.0)
    epsilon: float = setting(0.1, "Errors up to this cost nothing (ε).", high=100)
    kernel_width: float = setting(
        1.0, "Width of the regression's kernel, in mean distances.", low=1e-3, high=1000
    )
    balance_signs: bool = setting(
        True, "Give candidates and non-candidates equal total weight in the sign loss.", paper=False
    )
    centre_scores: bool = setting(
        True, "Subtract each class's mean training score, which offsets distractors.", paper=False
    )
    refits: int = setting(
        4, "Times to refit with the sign loss shifted to the likelier candidates.", high=50, paper=0
    )
    scaling: str = setting("unit", "How features are scaled.", choices=KINDS, paper="none")

    def learn(self, problem: Problem, rng: np.random.Generator, progress: Progress) -> Learned:
        candidates = problem.open_candidates
        if len(candidates) > _MOST_ITEMS:
            raise InputError(
                f"pl-le would need about {16 * len(candidates) ** 2 / 2**30:.0f} GB for "
                f"{len(candidates):,} items, and takes at most {_MOST_ITEMS:,}. Use auto."
            )
        progress(0, "Recovering the label distributions")
        scaling, X = Scaling.learn(problem.features_or_constant, self.scaling)
        centre = X.mean(axis=0)
        X = X - centre
        graph = neighbour_graph(X, self.neighbours, self.graph_width or None)
        recovered = smooth_within_signs(graph, 2.0 * candidates - 1, self.smoothing)

        width = self.kernel_width * mean_distance(X)
        kernel = gaussian_kernel(X, X, width)
        # A sure label scores about 2 + C2 / 2C1 above the rest.
        sharpness = _SHARPNESS / (2 + self.C2 / (2 * self.C1))
        belief, state, history = normalised(candidates.astype(float)), None, []
        for refit in range(self.refits + 1):
            signs = self._signs(candidates, belief)
            svr = SignSvr(kernel, recovered, signs, self.C1, self.C2, self.epsilon)
            stage = part(progress, *((refit + np.array([1, 2])) / (self.refits + 2)))
            state, objectives = svr.solve(state, progress=stage)
            history += [{"refit": refit, "objective": value} for value in objectives]
            shift = state.fitted.mean(axis=0) * self.centre_scores
            scores = state.fitted - shift
            belief = softmax(sharpness * scores + log_mask(candidates))
        assert state is not None
        stored = KernelScores(
            centre, X, width, sharpness * state.dual, sharpness * (state.bias - shift)
        )
        model = pack("scaling", scaling) | pack("svr", stored)
        return Learned(belief, scores, model, history, {"generalized_distributions": recovered})

    def _signs(self, candidates: Mask, belief: Matrix) -> Matrix:
        """With a uniform belief and no balancing, these are the paper's ±1."""
        inside = candidates.sum(axis=1, keepdims=True)
        if not self.balance_signs:
            return np.where(candidates, inside * belief, -1.0)
        return np.where(candidates, belief, -1 / np.maximum(candidates.shape[1] - inside, 1))

    def logits(self, model: Arrays, features: Matrix) -> Matrix:
        return unpack(KernelScores, "svr", model)(unpack(Scaling, "scaling", model)(features))
