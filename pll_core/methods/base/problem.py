"""The contract of every method: a problem goes in and a fit comes out. Neither holds the truth."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pll_core.data.answers import Answers
from pll_core.methods.base.cost_estimate import Size
from pll_core.numerics.distinct_matching import Groups
from pll_core.numerics.probability import argmax_mask, normalised, random_choice
from pll_core.runtime.array_types import (
    Arrays,
    Features,
    Indices,
    Mask,
    Matrix,
    Vector,
    one_hot,
    rows_with_features,
)


@dataclass
class FitCache:
    """What one fit worked out from the features, kept to speed up later work on the same items.

    `operator` and `update_state` belong to the method, and begin with its model's identity.
    """

    features_checked: bool = False
    split_half_agreement: float | None = None
    operator: tuple[str, Any] | None = None
    update_state: tuple[str, Any, Indices, Indices] | None = None
    neighbours: tuple[Matrix, Any] | None = None  # the pairwise model's points, and their nearest


@dataclass(frozen=True, eq=False)
class Problem:
    """What a method may know. Matrices have one row per item; -1 in an index array means none.

    `features` are raw, with NaN for missing values; `learn` never sees them sparse. `fixed` holds
    the fixed labels, from gold and decisions. `allowed` limits what may be proposed. Items that
    share a `groups` index must get different labels. `prior` has another model's log-odds, centred
    in each row, and zeros for the items that it does not cover. An item gets the label whose
    probability is largest once multiplied by `label_weights`. `none` is the column that stands for
    "none of the candidates": nobody's candidate, but open to every item and any number of times in
    a group. `cues` are log-factors on the candidates, from what a caption says about them.
    """

    candidates: Mask
    fixed: Indices
    features: Features | None = None
    answers: Answers | None = None
    allowed: Mask | None = None
    groups: Indices | None = None
    cache: FitCache = field(default_factory=FitCache)
    prior: Matrix | None = None
    label_weights: Vector | None = None
    none: int = -1
    cues: Matrix | None = None

    def groups_among(self, known: Mask) -> Groups:
        """The groups whose items must differ, without the items of which nothing is known."""
        return Groups(np.where(known, -1 if self.groups is None else self.groups, -1), self.none)

    def choose_labels(
        self, distributions: Matrix, groups: Groups, rng: np.random.Generator
    ) -> tuple[Indices, Mask]:
        """The best labels under the label weights, with ties drawn, and the groups' conflicts."""
        weighted = self.weighted(distributions)
        return groups.assign(weighted, random_choice(argmax_mask(weighted), rng), rng)

    def weighted(self, distributions: Matrix) -> Matrix:
        """The distributions by which the labels are chosen."""
        if self.label_weights is None:
            return distributions
        return normalised(distributions * self.label_weights)

    @cached_property
    def possible(self) -> Mask:
        """The labels that each item may take at all."""
        if self.allowed is None and (self.fixed < 0).all():
            return np.broadcast_to(True, self.candidates.shape)  # which takes no memory
        offered = np.ones_like(self.candidates) if self.allowed is None else self.allowed
        offered = offered | (np.arange(self.candidates.shape[1]) == self.none)
        fixed_label = one_hot(self.fixed, self.candidates.shape[1])
        return np.where((self.fixed >= 0)[:, None], fixed_label, offered | self.candidates)

    @cached_property
    def open_candidates(self) -> Mask:
        """The candidate sets, with that of an item with a fixed label reduced to that label."""
        if (self.fixed < 0).all():
            return self.candidates
        return self.possible & (self.candidates | (self.fixed >= 0)[:, None])

    @cached_property
    def has_features(self) -> Mask:
        """The items that have any feature value."""
        if self.features is None:
            return np.zeros(len(self.candidates), dtype=bool)
        return rows_with_features(self.features)

    @cached_property
    def rests_on_votes(self) -> bool:
        """Whether there are votes, and fewer than half of the annotated items have a set."""
        if (answers := self.answers) is None:
            return False
        with_set = answers.items_with(len(self.candidates), sets=True)
        return bool(2 * with_set.sum() < self.candidates.any(axis=1).sum() or not with_set.any())

    def constraints_only(self) -> "Problem":
        """The problem without its features and answers, which is cheap to `take` from."""
        return Problem(
            self.candidates, self.fixed, allowed=self.allowed, groups=self.groups, none=self.none
        )

    @property
    def size(self) -> Size:
        n_items, n_labels = self.candidates.shape
        width = 0 if self.features is None else self.features.shape[1]
        if (answers := self.answers) is None:
            return Size(n_items, width, n_labels)
        return Size(
            n_items, width, n_labels, len(answers), int(answers.annotator.max(initial=-1)) + 1
        )

    @property
    def features_or_constant(self) -> Matrix:
        return np.zeros((len(self.candidates), 1)) if self.features is None else self.features

    def take(self, rows: Indices) -> "Problem":
        """The problem of these rows, in this order, with the answers in canonical order."""
        answers = self.answers
        if answers is not None:
            position = np.full(len(self.candidates), -1)
            position[rows] = np.arange(len(rows))
            answers = replace(answers, item=position[answers.item])
            answers = answers.take(np.flatnonzero(answers.item >= 0)).in_order()
        return Problem(
            self.candidates[rows],
            self.fixed[rows],
            None if self.features is None else self.features[rows],
            answers,
            None if self.allowed is None else self.allowed[rows],
            None if self.groups is None else self.groups[rows],
            self.cache,
            None if self.prior is None else self.prior[rows],
            self.label_weights,
            self.none,
            None if self.cues is None else self.cues[rows],
        )


class Training(NamedTuple):
    """The problem that a method learned from, with its rows and columns in the dataset."""

    rows: Indices
    columns: Indices
    problem: Problem


@dataclass(frozen=True, eq=False)
class Learned:
    """What a method works out for the annotated items.

    `distributions`, `influence` and each of `details` are items x labels. `influence` is the
    model's support for each label, from the other items wherever the method can leave one out.
    `model` is all that prediction needs. `chosen` holds what the method decided for itself.
    `trace` is from `Trace.arrays`.
    """

    distributions: Matrix
    influence: Matrix
    model: Arrays
    history: list[dict[str, float]] = field(default_factory=list)
    details: Arrays = field(default_factory=dict)
    chosen: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    trace: Arrays = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Learned):
    """`Learned` extended to all items, with a label each: -1 where there is no evidence.

    `conflict` marks the items of groups that cannot all be given different labels. `people` has
    a value for each item that is none of its candidates, or else -1: the number of its "unnamed"
    person, and the label "suggested" by the items that it resembles.
    """

    labels: Indices
    conflict: Mask
    people: Arrays | None = None


def moved_share(before: Matrix, after: Matrix) -> float:
    """The share of items whose leading label differs, for a method's history."""
    return float((before.argmax(axis=1) != after.argmax(axis=1)).mean())
