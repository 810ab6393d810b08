"""How the other items would change if one item's label were fixed. Nothing is stored."""

from dataclasses import dataclass

import numpy as np

from pll_core.analysis.explain.item import largest
from pll_core.data.dataset import Dataset
from pll_core.inference import pipeline
from pll_core.inference.result import Result
from pll_core.methods.base.problem import FitCache
from pll_core.runtime.array_types import Indices, Vector
from pll_core.runtime.progress import Progress, part, silent

_MAX_SHIFTS = 10
_MIN_SHIFT = 0.01
_WITHOUT = "Refitting without the label"


@dataclass(frozen=True)
class Outcome:
    """The other items whose label would change, then those that would only shift most.

    Each array has one entry per item, and the first `changed` are the changes, the largest first.
    `before` and `after` index `names`; `was` and `becomes` are the probability of `after`.
    `estimated` says that the fit was only updated, so that a new run may come out otherwise.
    """

    names: tuple[str, ...]
    changed: int
    rows: Indices
    before: Indices
    after: Indices
    was: Vector
    becomes: Vector
    estimated: bool


class WhatIf:
    """Compares two refits of a run that differ in nothing but one fixed label.

    The run itself would not do as the first of them, since `dataset` has the current decisions, and
    the run may not have learned from all of them.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._cache = FitCache()
        self._without: Result | None = None

    def outcome(self, run: Result, row: int, label: str, progress: Progress = silent) -> Outcome:
        """The effect of fixing item `row` at `label`. Several threads may call this at once."""
        dataset, without = self._dataset, self._without
        share = 0.5 if without is None else 0.0
        if without is None:
            first = _titled(part(progress, 0, share), _WITHOUT)
            without = self._without = pipeline.refit(run, dataset, first, self._cache)
        decided = dict(zip(dataset.items, dataset.reviewed or (), strict=False))
        fixed = dataset.with_reviewed(decided | {dataset.items[row]: label})
        second = _titled(part(progress, share, 1), "Refitting with the label")
        with_label = pipeline.refit(without, fixed, second, self._cache)
        # A full fit differs from an incremental update by more than the one label.
        if "updated" in without.fit.model and "updated" not in with_label.fit.model:
            without = pipeline.run(dataset, run.recipe, _titled(progress, _WITHOUT), self._cache)
        return _compared(without, with_label, row)


def _titled(progress: Progress, title: str) -> Progress:
    return lambda done, step: progress(done, title)


def _compared(without: Result, with_label: Result, row: int) -> Outcome:
    before, after = without.fit.labels, with_label.fit.labels
    everyone = np.arange(len(before))
    was, becomes = without.distributions[everyone, after], with_label.distributions[everyone, after]
    shift, differs = np.abs(becomes - was), before != after
    shift[row], differs[row] = 0, False
    changed = np.flatnonzero(differs)
    changed = changed[np.argsort(-shift[changed], kind="stable")]
    shifted = largest(np.where(differs | (shift < _MIN_SHIFT), 0, shift), _MAX_SHIFTS).rows
    rows = np.r_[changed, shifted]
    return Outcome(
        with_label.dataset.labels,
        len(changed),
        rows,
        before[rows],
        after[rows],
        was[rows],
        becomes[rows],
        "updated" in with_label.fit.model,
    )
