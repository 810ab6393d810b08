"""PL-LE: partial label learning via label enhancement (Xu, Lv & Geng, AAAI 2019)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pll_core.features.scaling import Scaling
from pll_core.methods.base.cost_estimate import FLOPS, CostEstimate, Size
from pll_core.methods.base.method import Method
from pll_core.methods.base.problem import Learned, Problem
from pll_core.methods.base.settings import scaling_setting, setting
from pll_core.methods.base.trace import Trace
from pll_core.methods.pl_le.graph import neighbour_graph, smooth_within_signs
from pll_core.methods.pl_le.kernel_attribution import KernelAttribution
from pll_core.methods.pl_le.label_pooling import label_pooling
from pll_core.numerics.kernel_systems import FullKernel, LowRankKernel
from pll_core.numerics.kernels import KernelMap, KernelScores, gaussian_kernel, mean_distance
from pll_core.numerics.probability import log_mask, normalised, softmax
from pll_core.numerics.sign_svr import SignSvr
from pll_core.runtime.array_types import Arrays, Mask, Matrix, pack, unpack
from pll_core.runtime.progress import Progress, part

_MAX_FULL = 5000
_SLACK = 0.1  # the relative change of an item's weight at which `SignSvr` factorises again
_BLOCK = 2**24  # kernel entries held at once in prediction
_SHARPNESS = 4.0


@dataclass(frozen=True)
class PlLe(Method):
    """Recover generalized label distributions over the neighbour graph, then regress on them."""

    name = "pl-le"
    title = "PL-LE (label enhancement)"
    summary = "Turns candidate sets into graded labels using neighbours, then fits a regression."
    needs_calibration = True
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
    pool_labels: bool = setting(
        True,
        "Average the scores of labels that go together, such as neighbouring ages, "
        "if the features cannot tell them apart.",
    )
    scaling: str = scaling_setting("unit", paper="none")
    solver: str = setting(
        "auto",
        "exact factorises the whole kernel matrix at every step; full reuses the factor, and "
        "reaches the same minimum; low-rank approximates the kernel. "
        f"auto is full up to {_MAX_FULL:,} items, and low-rank beyond.",
        choices=("auto", "exact", "full", "low-rank"),
    )
    landmarks: int = setting(
        0,
        "Rank of the low-rank kernel; 0 takes a tenth of the items, between 1000 and 3000.",
        high=20_000,
    )

    def learn(self, problem: Problem, rng: np.random.Generator, progress: Progress) -> Learned:
        candidates = problem.open_candidates
        solver = self._solver(len(candidates))
        dtype: type[np.floating[Any]] = np.float32 if solver == "low-rank" else np.float64
        progress(0, "Recovering the label distributions")
        scaling, X = Scaling.learn(problem.features_or_constant, self.scaling)
        centre = X.mean(axis=0)
        graph = neighbour_graph(X - centre, self.neighbours, self.graph_width or None)
        recovered = smooth_within_signs(graph, 2 * candidates.astype(dtype) - 1, self.smoothing)

        kernel: FullKernel | LowRankKernel
        if solver == "low-rank":
            kernel_map = KernelMap.learn(X, self._rank(len(X)), self.kernel_width, rng)
            kernel = LowRankKernel(kernel_map(X))
        else:
            X = X - centre
            width = self.kernel_width * mean_distance(X)
            kernel = FullKernel(gaussian_kernel(X, X, width), mixed_precision=solver == "full")
        slack = 0.0 if solver == "exact" else _SLACK
        svr = SignSvr(kernel, recovered, self.C1, self.C2, self.epsilon, slack)
        # A sure label scores about 2 + C2 / 2C1 above the rest.
        sharpness = _SHARPNESS / (2 + self.C2 / (2 * self.C1))
        belief, state, history = normalised(candidates.astype(float)), None, []
        trace = Trace()
        trace.add(0, belief)
        for refit in range(self.refits + 1):
            stage = part(progress, *((refit + np.array([1, 2])) / (self.refits + 2)))
            signs = self._signs(candidates, belief).astype(dtype)
            state, objectives = svr.solve(signs, state, progress=stage)
            history += [{"refit": refit, "objective": value} for value in objectives]
            shift = state.fitted.mean(axis=0, dtype=float) * self.centre_scores
            scores = state.fitted - shift
            belief = softmax(sharpness * scores + log_mask(candidates))
            trace.add(refit + 1, belief)
        assert state is not None
        dual, offset = state.dual, state.bias - shift
        pooling = label_pooling(problem) if self.pool_labels else None
        if pooling is not None:
            dual, offset, scores = dual @ pooling, offset @ pooling, scores @ pooling
            belief = softmax(sharpness * scores + log_mask(candidates))
            trace.add(self.refits + 2, belief)
        details: Arrays = {"generalized_distributions": recovered, "dual_coefficients": dual}
        model = pack("scaling", scaling)
        if isinstance(kernel, LowRankKernel):
            stored = kernel.predictor(kernel_map, X, dual.astype(dtype), 2 * self.C1)
            model |= pack("map", kernel_map)
        else:
            stored = KernelScores(centre, X, width, dual, offset)
        stored = replace(stored, weights=sharpness * stored.weights, offset=sharpness * offset)
        model |= pack("svr", stored)
        chosen = {"solver": solver, "labels pooled": pooling is not None}
        return Learned(belief, scores, model, history, details, chosen, trace=trace.arrays())

    def attribution(self, problem: Problem, fit: Learned) -> KernelAttribution | None:
        if (dual := fit.details.get("dual_coefficients")) is None:  # stored by an earlier version
            return None
        if fit.chosen["solver"] == "low-rank":
            X = unpack(Scaling, "scaling", fit.model)(problem.features_or_constant)
            return KernelAttribution(LowRankKernel(unpack(KernelMap, "map", fit.model)(X)), dual)
        stored = unpack(KernelScores, "svr", fit.model)
        kernel = gaussian_kernel(stored.landmarks, stored.landmarks, stored.width)
        return KernelAttribution(FullKernel(kernel), dual)

    def estimate_cost(self, size: Size) -> CostEstimate:
        """A fit's cost. The search for neighbours is quadratic in the items under every solver."""
        n, solver, steps = float(size.items), self._solver(size.items), 2 * (self.refits + 1)
        work = n * n * (2 * size.features + 60) + 3000 * steps * n * size.labels
        memory = n * (32 * size.features + 130 * size.labels + 60 * self.neighbours)
        if solver == "low-rank":
            rank = self._rank(size.items)
            work += n * rank * (rank + 3 * steps * size.labels)
            return CostEstimate(work / FLOPS, memory + 8 * n * rank + 32 * rank**2)
        factors = steps if solver == "exact" else 1
        work += factors * n**3 / 4 + 3 * steps * n * n * (size.labels + 10)
        return CostEstimate(work / FLOPS, memory + 16 * n * n)

    def _rank(self, n_items: int) -> int:
        return min(self.landmarks or min(max(n_items // 10, 1000), 3000), n_items)

    def _solver(self, n_items: int) -> str:
        if self.solver != "auto":
            return self.solver
        return "full" if n_items <= _MAX_FULL else "low-rank"

    def _signs(self, candidates: Mask, belief: Matrix) -> Matrix:
        """The sign loss's weights: the paper's ±1 for a uniform `belief` and no balancing."""
        inside = candidates.sum(axis=1, keepdims=True)
        if not self.balance_signs:
            return np.where(candidates, inside * belief, -1.0)
        return np.where(candidates, belief, -1 / np.maximum(candidates.shape[1] - inside, 1))

    def logits(self, model: Arrays, features: Matrix) -> Matrix:
        scores, X = unpack(KernelScores, "svr", model), unpack(Scaling, "scaling", model)(features)
        blocks = np.array_split(X, len(X) * len(scores.landmarks) // _BLOCK + 1)
        return np.concatenate([scores(block) for block in blocks])
