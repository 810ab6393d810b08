"""Ranking the entries of a comparison, and saying what the ranking shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from pll_core.analysis.compare.entries import BASELINE, Entry
from pll_core.analysis.compare.held_out import ITEMS, NOTHING, what_to_hide
from pll_core.analysis.scoring.metrics import outcome, sign_test
from pll_core.data.dataset import Dataset
from pll_core.numerics.intervals import Z_95, wilson_interval
from pll_core.runtime.array_types import Indices, Mask, Vector
from pll_core.runtime.errors import counted

_EQUAL_WEIGHT_AT = 100  # checked items
_UNKNOWN, _UNLISTED = -1, -2


def checked_weight(checked: int) -> float:
    """How much the accuracy on checked items counts against the held-out score."""
    return checked / (checked + _EQUAL_WEIGHT_AT)


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Contrast:
    """Two methods compared: win, tie or loss, with a Bonferroni-corrected p-value."""

    outcome: str
    difference: float
    p_value: float

    @property
    def word(self) -> str:
        return {"win": "better", "tie": "no clear difference", "loss": "worse"}[self.outcome]

    @property
    def chance(self) -> str:
        return "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"


@dataclass(frozen=True, eq=False)
class Standings:
    """The ranking of some entries. `audited` maps item ids to their labels from random audits."""

    dataset: Dataset
    entries: Sequence[Entry]
    audited: Mapping[str, str]

    @cached_property
    def known_names(self) -> list[str]:
        """Each annotated item's true, audited or gold label; "" for none."""
        dataset = self.dataset
        empty = ("",) * len(dataset.items)
        sources = (dataset.truth or empty, dataset.items, dataset.gold or empty)
        return [
            (true or self.audited.get(item) or gold) if annotated else ""
            for true, item, gold, annotated in zip(*sources, self._annotated, strict=True)
        ]

    @cached_property
    def known(self) -> Indices:
        spelled = {label.casefold(): c for c, label in enumerate(self.dataset.labels)}
        index = {"": _UNKNOWN} | spelled
        return np.array([index.get(name.casefold(), _UNLISTED) for name in self.known_names])

    @cached_property
    def _annotated(self) -> Mask:
        return self.dataset.annotated

    @cached_property
    def checked(self) -> int:
        return int((self.known != _UNKNOWN).sum())

    @property
    def by_truth(self) -> bool:
        return 2 * self.checked >= self._annotated.sum() > 0

    @cached_property
    def hidden(self) -> str:
        return what_to_hide(self.dataset)

    @cached_property
    def _uninformative(self) -> bool:
        """Whether hidden annotations say nothing about the choice among an item's candidates."""
        return self.hidden == NOTHING or any(entry.weak_features for entry in self.entries)

    @property
    def weight(self) -> float:
        """The weight of accuracy on known labels in the ranking, against the held-out score."""
        alone = self.checked and (self.by_truth or self._uninformative)
        return 1.0 if alone else checked_weight(self.checked)

    @property
    def undecidable(self) -> bool:
        return self._uninformative and not self.checked

    @cached_property
    def ranked(self) -> list[Entry]:
        """The entries that have figures, best first; the majority vote wins a tie."""
        usable = [entry for entry in self.entries if not entry.problem]
        return sorted(usable, key=lambda entry: (-self.score(entry), entry.method != BASELINE))

    @property
    def baseline(self) -> Entry | None:
        return next((entry for entry in self.ranked if entry.method == BASELINE), None)

    def hits(self, entry: Entry) -> Mask:
        """The items to which the entry gave their known label."""
        return (entry.labels == self.known) & (self.known >= 0)

    def _right(self, entry: Entry) -> Mask:
        return self.hits(entry)[self.known != _UNKNOWN]

    def _evidence(self, entry: Entry) -> list[tuple[float, Vector]]:
        credit = entry.credit[~np.isnan(entry.credit)]
        parts = [(self.weight, self._right(entry).astype(float)), (1 - self.weight, credit)]
        return [(weight, values) for weight, values in parts if weight and len(values)]

    def score(self, entry: Entry) -> float:
        return float(sum(weight * values.mean() for weight, values in self._evidence(entry)))

    def accuracy(self, entry: Entry) -> Estimate | None:
        if not self.checked:
            return None
        share = float(self._right(entry).mean())
        low, high = wilson_interval(share, self.checked)
        return Estimate(share, max(low, 0), min(high, 1))

    def held_out(self, entry: Entry) -> Estimate | None:
        if len(credit := entry.credit[~np.isnan(entry.credit)]) < 2:
            return None
        mean, half = float(credit.mean()), float(Z_95 * credit.std(ddof=1) / np.sqrt(len(credit)))
        return Estimate(mean, mean - half, min(mean + half, 1))

    def test_accuracy(self, entry: Entry) -> tuple[float, float] | None:
        """Accuracy on items with hidden annotations: the folds' mean and standard deviation."""
        scored = (self.known != _UNKNOWN) & (entry.fold >= 0)
        folds = np.unique(entry.fold[scored])
        if not self.by_truth or self.hidden != ITEMS or len(folds) < 2:
            return None
        means = [(entry.unseen == self.known)[scored & (entry.fold == f)].mean() for f in folds]
        return float(np.mean(means)), float(np.std(means, ddof=1))

    def contrast(self, ours: Entry, theirs: Entry | None) -> Contrast | None:
        """A paired test over the items, on the evidence that the ranking uses."""
        if theirs is None or ours is theirs or self.undecidable:
            return None
        difference = self.score(ours) - self.score(theirs)
        if self.weight == 1:
            p_value = sign_test(self._right(ours), self._right(theirs))
        else:
            pairs = zip(self._evidence(ours), self._evidence(theirs), strict=True)
            # One further item that they differ on keeps a few checked items from seeming certain.
            variance = sum(w**2 * ((a - b).var() + 1 / len(a)) / len(a) for (w, a), (_, b) in pairs)
            p_value = float(2 * special.ndtr(-abs(difference) / np.sqrt(variance)))
            # No lower than a sign test in which every label that differs is an improvement.
            changed = ((ours.labels != theirs.labels) & self._annotated).sum()
            p_value = max(p_value, 2 * 0.5 ** int(changed))
        p_value = min(1.0, p_value * (len(self.ranked) - 1))
        return Contrast(outcome(difference, p_value), difference, p_value)

    def _outcome(self, ours: Entry, theirs: Entry | None) -> str | None:
        contrast = self.contrast(ours, theirs)
        return contrast.outcome if contrast else None

    @property
    def beats_the_vote(self) -> bool:
        return any(self._outcome(entry, self.baseline) == "win" for entry in self.ranked)

    def conclusion(self) -> tuple[str, str]:
        """The finding in one sentence, and what follows from it."""
        if len(self.ranked) < 2:
            return "There is nothing to compare.", "Fewer than two methods gave a result."
        if self.undecidable:
            cause = (
                "Without features or several votes an item, no hidden annotation can be predicted."
                if self.hidden == NOTHING
                else "The features hardly tell an item's candidates apart."
            )
            return (
                "Nothing can be shown to beat the majority vote.",
                f"{cause} True labels for some random items, as from an audit, would settle it.",
            )
        first, *others = self.ranked
        if not self.beats_the_vote:
            return "Nothing beats the majority vote.", (
                "It comes first."
                if first is self.baseline
                else f"{first.title} comes first, but by no more than chance would explain."
            )
        tied = [entry.title for entry in others if self._outcome(entry, first) == "tie"]
        close = f"It is not clearly better than: {'; '.join(tied)}."
        beats = self._outcome(first, self.baseline) == "win"
        return (
            f"{first.title} comes first{', and beats the majority vote' * beats}.",
            close
            if tied
            else "Its lead over every other method is more than chance would explain.",
        )

    def basis(self) -> str:
        """What the ranking rests on, as a sentence."""
        items = counted(self.checked, "item")
        hidden = "hidden candidate sets" if self.dataset.answers is None else "hidden votes"
        if self.undecidable:
            return "The order below is no ranking."
        if self.weight == 1:
            return f"Ranked by accuracy on the {items} with a known label, which no method saw."
        by_hidden = f"by how well each method predicts {hidden}"
        if not self.checked:
            return f"There are no true labels, so the ranking is {by_hidden}."
        return (
            f"Ranked {1 - self.weight:.0%} {by_hidden}, and {self.weight:.0%} by accuracy on the "
            f"{items} with a known label."
        )

    def disputed(self, among: Sequence[Entry]) -> Indices:
        """The annotated items that these entries label differently, the most divided first."""
        labels = np.array([entry.labels for entry in among]).reshape(-1, len(self.known))
        pairs = sum((labels != own).sum(axis=0) for own in labels) * self._annotated
        return np.argsort(-pairs, kind="stable")[: np.count_nonzero(pairs)]
