"""The steps of a round on one block. Each can be a Dask task, and changes none of its arguments."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pll_core.methods.auto import defaults
from pll_core.methods.auto.blocks import Block
from pll_core.methods.auto.evidence import Evidence, Mixture, as_reported, distinct, posterior
from pll_core.methods.auto.loo_ridge import leave_one_out, loo_divisor, moments, weighted
from pll_core.methods.base.problem import moved_share
from pll_core.methods.base.trace import leading
from pll_core.runtime.array_types import Arrays, Indices, Matrix, Vector


@dataclass(frozen=True, eq=False)
class State:
    """A block after a round, whose result was softmax(influence + offset + evidence).

    `current` is that result, damped, and `leading` its top labels for the trace. `change` (total
    variation) and `moved` (changes of the top label) are summed over the items.
    """

    block: Block
    annotations: Evidence
    current: Matrix
    influence: Matrix
    offset: Vector
    evidence: Matrix
    leading: tuple[Indices, Matrix]
    change: float = 0.0
    moved: float = 0.0

    def __sizeof__(self) -> int:
        return 3 * self.current.nbytes


@dataclass(frozen=True, eq=False)
class Models:
    """Each view's ridge coefficients, penalties x columns x labels, for (P - `mean`) @ `mix`."""

    coefs: list[Matrix]
    mean: Vector
    mix: Matrix | None


@dataclass(frozen=True, eq=False)
class BlockSums:
    """What a block adds to the totals after a round: XᵀP for each view, and annotation counts."""

    moments: list[Matrix]
    counts: Arrays
    leading: tuple[Indices, Matrix]
    change: float
    moved: float


def initial_state(block: Block, annotations: Evidence, traced: int) -> State:
    start, zeros = annotations.start, np.broadcast_to(np.float32(0), annotations.start.shape)
    return State(block, annotations, start, zeros, zeros[0], zeros, leading(start, traced))


def loo_scores(state: State, bases: list[Any], leverages: list[Matrix], models: Models) -> Matrix:
    """Each ridge model's leave-one-out scores for the block: models x items x labels."""
    targets = state.block.sum_over_copies(state.current - models.mean)
    targets = targets if models.mix is None else targets @ models.mix
    ends = np.cumsum([0, *map(len, leverages)])
    scores = np.empty((ends[-1], *targets.shape), dtype=np.float32)
    for basis, h, coefs, end in zip(bases, leverages, models.coefs, ends[1:], strict=True):
        leave_one_out(
            basis, h, loo_divisor(h, state.block.copies), coefs, targets, scores[end - len(h) : end]
        )
    return scores


def damped_update(state: State, scores: Matrix, evidence: Matrix, mixture: Mixture) -> State:
    """Move the distributions most of the way to softmax(influence + offset + evidence)."""
    annotations, problem = state.annotations, state.annotations.problem
    evidence = annotations.with_estimates(evidence, mixture)
    influence = weighted(annotations.sharpness * mixture.weights, scores)
    offset = (annotations.sharpness * mixture.offset).astype(np.float32)
    target = posterior(influence + offset + evidence, problem, annotations.votes)
    step = np.subtract(
        distinct(target, problem, annotations.groups), state.current, dtype=np.float32
    )
    current = state.current + (1 - defaults.DAMPING) * step
    return State(
        state.block,
        annotations,
        current,
        influence,
        offset,
        evidence,
        leading(as_reported(current, problem), state.leading[0].shape[1]),
        float(np.abs(step).sum()) / 2,
        moved_share(state.current, current) * len(current),
    )


def run_round(
    state: State,
    bases: list[Any],
    leverages: list[Matrix],
    totals: Arrays,
    common: tuple[Models, Mixture],
) -> State:
    """A whole round on one block, with the estimates in `common` from the first block."""
    models, mixture = common
    scores = loo_scores(state, bases, leverages, models)
    return damped_update(state, scores, state.annotations.log_likelihood(totals), mixture)


def block_sums(state: State, bases: list[Any]) -> BlockSums:
    return BlockSums(
        [moments(basis, state.current) for basis in bases],
        state.annotations.counts(state.current),
        state.leading,
        state.change,
        state.moved,
    )


def outcome(state: State) -> tuple[Matrix, Matrix, Matrix]:
    """The block's distributions, its influence, and offset + evidence; each items x labels."""
    return state.current, state.influence, state.offset + state.evidence
