"""The accuracy of the delivered labels, from a random sample that people judge blind."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from pll_core.data.outcomes import NONE
from pll_core.inference.result import Result
from pll_core.numerics.calibration import MIN_CHECKS, Check
from pll_core.numerics.intervals import wilson_interval
from pll_core.review.decisions import DecisionState
from pll_core.runtime.array_types import Mask
from pll_core.runtime.errors import InputError


class Drawn(NamedTuple):
    """An item with its label and the method's confidence as they stood at the draw."""

    item: str
    label: str
    confidence: float


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    low: float
    high: float
    judged: int
    unsure: int

    def __str__(self) -> str:
        unsure = f"; {self.unsure} could not be told" * bool(self.unsure)
        return (
            f"{self.accuracy:.1%} (95% interval {self.low:.1%} to {self.high:.1%}), "
            f"from {self.judged + self.unsure} random items{unsure}"
        )


def _beyond_the_choices(result: Result) -> Mask:
    """Where "none" is an answer: the items that people gave a label which is no candidate.

    A blind answer of "none of the candidates" is true of them, yet would dispute that label.
    """
    dataset = result.dataset
    beyond = np.zeros(len(dataset.items), dtype=bool)
    if result.recipe.allow_none:
        rows = np.flatnonzero((dataset.fixed >= 0) & (dataset.fixed != dataset.column(NONE)))
        if len(rows):
            beyond[rows] = dataset.candidate_matrix[rows, dataset.fixed[rows]] == 0
    return beyond


def draw(result: Result, size: int, rng: np.random.Generator) -> tuple[list[Drawn], int]:
    """Draw labelled items in random order, so any prefix is a sample. Also returns their total."""
    labelled = np.flatnonzero((result.fit.labels >= 0) & ~_beyond_the_choices(result))
    if not len(labelled):
        raise InputError("There is nothing to audit, since no item has a label to check.")
    items, confidence = result.dataset.items, result.raw_confidence
    rows = rng.permutation(labelled)[:size]
    return [Drawn(items[r], result.outcomes[r], float(confidence[r])) for r in rows], len(labelled)


def interval(right: int, size: int, population: int) -> tuple[float, float]:
    """Wilson's 95% interval, corrected for drawing without replacement."""
    return wilson_interval(right / size, size, (population - size) / max(population - 1, 1))


@dataclass(frozen=True)
class Audit:
    """One audit's sample. Only answers given in it count, as the queue picks doubtful items."""

    id: int
    run: int
    created: str
    population: int
    sample: list[Drawn]

    @property
    def mode(self) -> str:
        return f"audit {self.id}"

    def scope(self, run: int) -> str:
        """A sentence on which labels the audit scored, for someone looking at this run."""
        other = f" It was drawn from run {self.run}, not from this one." * (run != self.run)
        return f"It scores the labels as they stood on {self.created[:10]}.{other}"

    def pending(self, decisions: DecisionState) -> list[str]:
        return [d.item for d in self.sample if decisions.answer(d.item, self.mode) is None]

    def too_early(self, estimate: Estimate) -> bool:
        """Whether so few of its items are answered that the estimate should not be a headline."""
        return estimate.judged + estimate.unsure < min(MIN_CHECKS, len(self.sample))

    def checks(self, decisions: DecisionState) -> list[Check]:
        answers = ((drawn, decisions.answer(drawn.item, self.mode)) for drawn in self.sample)
        return [
            (d.confidence, said.casefold() == d.label.casefold()) for d, said in answers if said
        ]

    def estimate(self, decisions: DecisionState) -> Estimate | None:
        """The accuracy so far. "Cannot tell" is wrong for the low end and right for the high."""
        if not (checks := self.checks(decisions)):
            return None
        right = sum(ok for _, ok in checks)
        answered = len(self.sample) - len(self.pending(decisions))
        unsure = answered - len(checks)
        low = interval(right, answered, self.population)[0]
        high = interval(right + unsure, answered, self.population)[1]
        return Estimate(right / len(checks), max(low, 0), min(high, 1), len(checks), unsure)


def audit_in_force(audits: Iterable[Audit], decisions: DecisionState) -> Audit | None:
    """Of these audits, newest first, the one whose figure counts.

    That is the newest complete one; else the newest with enough answers to mean something; else
    the newest with any.
    """
    kept = [a for a in audits if a.mode not in decisions.cancelled and a.checks(decisions)]
    complete = (audit for audit in kept if not audit.pending(decisions))
    well_begun = (audit for audit in kept if len(audit.checks(decisions)) >= MIN_CHECKS)
    return next(chain(complete, well_begun, kept), None)
