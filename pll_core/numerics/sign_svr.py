"""Multi-output support vector regression with a sign loss (stage 2 of PL-LE)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from pll_core.arrays import Matrix, Vector
from pll_core.progress import Progress, silent


@dataclass(frozen=True)
class SvrState:
    """f = K dual + bias. `smooth` is K dual; both are items x classes."""

    dual: Matrix
    smooth: Matrix
    bias: Vector

    @property
    def fitted(self) -> Matrix:
        return self.smooth + self.bias

    def towards(self, other: "SvrState", length: float) -> "SvrState":
        return SvrState(
            self.dual + length * (other.dual - self.dual),
            self.smooth + length * (other.smooth - self.smooth),
            self.bias + length * (other.bias - self.bias),
        )


@dataclass(frozen=True)
class SignSvr:
    """Minimise |Θ|²/2 + C1 sum_i max(0, |d_i - f_i| - ε)² - C2 sum_ij signs_ij f_ij."""

    kernel: Matrix
    targets: Matrix
    signs: Matrix
    C1: float
    C2: float
    epsilon: float

    def objective(self, state: SvrState) -> float:
        excess = np.maximum(0, np.linalg.norm(self.targets - state.fitted, axis=1) - self.epsilon)
        return float(
            (state.dual * state.smooth).sum() / 2
            + self.C1 * (excess**2).sum()
            - self.C2 * (self.signs * state.fitted).sum()
        )

    def solve(
        self,
        start: SvrState | None = None,
        *,
        tolerance: float = 1e-4,
        max_steps: int = 50,
        progress: Progress = silent,
    ) -> tuple[SvrState, list[float]]:
        """Reweighted least squares with a line search. Also returns each step's objective."""
        zeros = np.zeros_like(self.targets)
        state = start or SvrState(zeros, zeros, zeros[0])
        objectives = [self.objective(state)]
        for step in range(max_steps):
            progress(step / (step + 2), "Fitting the regression")
            goal = self._least_squares(state)
            trials = (state.towards(goal, 0.5**halvings) for halvings in range(40))
            better = next((t for t in trials if self.objective(t) < objectives[-1]), None)
            if better is None:
                break
            state = better
            objectives.append(self.objective(state))
            # The sign loss can make the objective negative.
            if objectives[-2] - objectives[-1] <= tolerance * abs(objectives[-2]):
                break
        return state, objectives

    def _least_squares(self, state: SvrState) -> SvrState:
        """The minimiser of the quadratic model at `state` (Eq. 17).

        There, dual = C2 signs + a (d - f) and the duals sum to zero. Solving for
        u = sqrt(a) (d - f) keeps the system symmetric and valid for items with a = 0.
        """
        distance = np.maximum(np.linalg.norm(self.targets - state.fitted, axis=1), 1e-12)
        root = np.sqrt(2 * self.C1 * np.maximum(1 - self.epsilon / distance, 1e-9))
        system = self.kernel * root[:, None]
        system *= root
        system[np.diag_indices_from(system)] += 1
        factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        drift = self.C2 * self.signs
        sides = root[:, None] * np.c_[self.targets - self.kernel @ drift, np.ones(len(root))]
        solved = cho_solve(factor, sides, check_finite=False)
        free, per_bias = solved[:, :-1], solved[:, -1]
        bias = (root @ free + drift.sum(axis=0)) / (root @ per_bias)
        dual = drift + root[:, None] * (free - np.outer(per_bias, bias))
        return SvrState(dual, self.kernel @ dual, bias)
