"""The outcome of one run on one dataset."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pll_core.data.dataset import Dataset
from pll_core.data.labels import LabelTable
from pll_core.data.metadata import typed
from pll_core.data.outcomes import FLAGS, NONE, OUTCOMES
from pll_core.data.prior import Prior
from pll_core.inference import reasons
from pll_core.inference.canonical_order import name_order
from pll_core.inference.label_columns import label_columns
from pll_core.inference.label_weights import LabelWeights, weight_vector
from pll_core.methods.base.method import Method
from pll_core.methods.base.problem import Fit
from pll_core.methods.pairwise.model import PAIRWISE
from pll_core.methods.registry import method_class
from pll_core.numerics.calibration import MIN_CHECKS, Check, recalibrated, with_confidence
from pll_core.numerics.probability import argmax_mask
from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector
from pll_core.runtime.errors import quoted
from pll_core.runtime.html_summary import html_summary
from pll_core.runtime.sparse_rows import SparseRows, packed_rows

_COLUMNS = (
    "item", "label", "confidence", "decided_by", "candidates", "runner_up", "flags", "reason",
)  # fmt: skip


@dataclass(frozen=True)
class Recipe:
    """All that decides a run besides the data."""

    method: str = "auto"
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    excluded: tuple[str, ...] = ()
    distinct_groups: bool = False
    prior: Prior | None = None
    label_weights: LabelWeights = ()
    allow_none: bool = False

    def suited_to(self, dataset: Dataset) -> "Recipe":
        """For boxes on photos: a name fits one box of a photo, and a box may have none."""
        return (
            replace(self, distinct_groups=True, allow_none=True)
            if dataset.photos and not dataset.rests_on_votes
            else self
        )

    def under(self, labels: LabelTable) -> "Recipe":
        """The recipe with the labels' present names. One merged or struck out has no weight."""
        prior = self.prior
        if prior is not None:
            prior = replace(prior, present=tuple(map(labels.resolve, prior.labels)))
        weights = (
            (labels.resolve(name), weight)
            for name, weight in self.label_weights
            if labels.id_of(name) not in labels.merged_into
            and labels.resolve(name).casefold() not in labels.struck_names
        )
        return replace(self, prior=prior, label_weights=tuple(sorted(weights)))

    def facts(self) -> dict[str, str]:
        """The prior and the label weights in words, if there are any."""
        weights = ", ".join(f'"{name}" × {weight:g}' for name, weight in self.label_weights)
        facts = {"prior": self.prior.name if self.prior else "", "label weights": weights}
        return {name: words for name, words in facts.items() if words}


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A label, a confidence and a reason for every item, in the dataset's order.

    Attributes
    ----------
    labels : list of str
        Each item's label; "" where there is no evidence, or it is none of its candidates.
    confidence : ndarray
        The probability that each label is right. It is an estimate until gold or audited items
        have recalibrated it.
    distributions, influence : ndarray, items x labels
        Each label's probability, which at an item's own label is its `confidence`; and the model's
        support for each label. With `allow_none`, the dataset's labels include `pll_core.NONE`,
        and these two may be held sparse: they read like arrays, and `numpy.asarray` makes one.
    label_impacts, generalized_distributions : ndarray, items x labels, or None
        The papers' own quantities, for PLL-IF and for PL-LE.
    accuracy : float or None
        Against the true labels, if any were given. Items with a fixed label are left out.
    notes : list of str
        What a reader should know about the run.
    history : list of dict
        The method's progress in each round.

    Examples
    --------
    >>> result = pll_core.disambiguate(pll_core.load("sample_data/points/candidates.csv"))
    >>> len(result.labels), result.distributions.shape
    (180, (180, 4))
    """

    dataset: Dataset  # as the run saw it, without the answers of excluded annotators
    recipe: Recipe
    fit: Fit
    seconds: float
    checks: tuple[Check, ...] = ()  # from gold and audited items; they recalibrate `confidence`
    reviewers: tuple[str, ...] | None = None
    review_flags: dict[str, Mask] = field(default_factory=dict)
    label_order: Indices | None = None  # see `model_columns`; set if labels were renamed since
    before_decisions: "Result | None" = None  # the run itself, if decisions were applied to it

    def __repr__(self) -> str:
        return f"<Result of {self.recipe.method}: {len(self.dataset.items):,} items>"

    def _repr_html_(self) -> str:
        return html_summary("Result", self.facts(), self.notes)

    def facts(self) -> dict[str, str]:
        """The headline figures in words, for a notebook."""
        kind = "recalibrated" if self.calibrated else "estimated"
        commonest = Counter(filter(None, self.labels)).most_common(6)
        facts = {
            "Method": self.method.title,
            "Items labelled": f"{self.named.sum():,} of {len(self.labels):,}",
            "Commonest labels": ", ".join(f"{name} ({count:,})" for name, count in commonest),
            f"Mean confidence, {kind}": f"{np.nanmean(self.confidence):.1%}",
        }
        if self.recipe.excluded:
            facts["Annotators left out"] = quoted(self.recipe.excluded)
        if self.accuracy is not None:
            facts["Accuracy against the truth"] = f"{self.accuracy:.1%}"
        return facts | {f"Flagged: {n}": f"{m.sum():,}" for n, m in self.flags.items() if m.any()}

    @property
    def model_columns(self) -> Indices:
        """For each of the model's labels, its column here. A method sees them sorted by name."""
        return name_order(self.dataset.labels) if self.label_order is None else self.label_order

    @property
    def method(self) -> type[Method]:
        return method_class(self.recipe.method)

    @property
    def is_pairwise(self) -> bool:
        return PAIRWISE in self.fit.model

    @cached_property
    def outcomes(self) -> list[str]:
        """As `labels`, but with the names of the outcomes that are no label."""
        return np.array([*self.dataset.labels, ""], dtype=object)[self.fit.labels].tolist()

    @cached_property
    def labels(self) -> list[str]:
        """Each item's label; "" where there is no evidence, or it is none of its candidates."""
        return self._names[self.fit.labels].tolist()

    @cached_property
    def _names(self) -> Any:
        """The label of each column, as exports give it. The last is for -1."""
        return np.array([n * (n not in OUTCOMES) for n in (*self.dataset.labels, "")], dtype=object)

    @cached_property
    def named(self) -> Mask:
        """The items that have a label."""
        return (self.fit.labels >= 0) & ~self.dataset.is_outcome(self.fit.labels)

    def _got(self, outcome: str) -> Mask:
        return (self.fit.labels >= 0) & (self.fit.labels == self.dataset.column(outcome))

    @cached_property
    def unnamed(self) -> Indices:
        """For an item that is none of its candidates: its unnamed person's number, or else -1."""
        return np.where(self._got(NONE), (self.fit.people or {}).get("unnamed", -1), -1)

    @cached_property
    def suggested(self) -> Indices:
        """For such an item: the column of another label whose items it resembles, or else -1."""
        columns = np.where(self._got(NONE), (self.fit.people or {}).get("suggested", -1), -1)
        rows = np.flatnonzero(columns >= 0)
        columns[rows[self.dataset.candidate_rows[rows, columns[rows]] > 0]] = -1
        return columns

    @cached_property
    def raw_confidence(self) -> Vector:
        """The method's own probability of each label; NaN where there is none."""
        confidence = np.where(self.fit.labels >= 0, self._at_label(self.fit.distributions), np.nan)
        if self.dataset.answers is None:
            return confidence
        # Where the files name no rival label, the voters can still be wrong.
        unrivalled = (self.runner_up < 0) & (self.fit.labels >= 0) & (self.dataset.fixed < 0)
        unrivalled &= ~self.dataset.answers.items_with(len(confidence), sets=True)
        return np.where(unrivalled, 1 - 1 / (self.answer_counts + 3), confidence)

    @property
    def calibrated(self) -> bool:
        return len(self.checks) >= MIN_CHECKS

    @cached_property
    def confidence(self) -> Vector:
        """The probability that each label is right: an estimate, unless `calibrated`."""
        return (
            recalibrated(self.raw_confidence, self.checks)
            if self.calibrated
            else self.raw_confidence
        )

    @cached_property
    def distributions(self) -> Matrix:
        """The fit's distributions, brought into line with `confidence`."""
        return with_confidence(self.fit.distributions, self.fit.labels, self.confidence)

    @property
    def influence(self) -> Matrix:
        """The model's support for each label; docs/methods.md gives each method's meaning."""
        return self.fit.influence

    @property
    def label_impacts(self) -> Matrix | None:
        """The PLL-IF paper's |Δw|₁ of each candidate, for the PLL-IF methods."""
        return self.fit.details.get("label_impacts")

    @property
    def generalized_distributions(self) -> Matrix | None:
        """The distributions that PL-LE recovered, with non-candidates below zero."""
        return self.fit.details.get("generalized_distributions")

    @property
    def history(self) -> list[dict[str, float]]:
        return self.fit.history

    @property
    def notes(self) -> list[str]:
        return self.fit.notes

    @cached_property
    def correct(self) -> Vector:
        """1 or 0 against the true label; NaN where that is unknown, or the label was settled."""
        truth = self.dataset.truth or ("",) * len(self.labels)
        right = [
            label == true if true else np.nan
            for label, true in zip(self.outcomes, truth, strict=True)
        ]
        return np.where(self.dataset.fixed >= 0, np.nan, np.array(right, dtype=float))

    @property
    def accuracy(self) -> float | None:
        """The share of right labels where the truth is known, leaving settled items out."""
        scored = self.correct[~np.isnan(self.correct)]
        return float(scored.mean()) if len(scored) else None

    @cached_property
    def runner_up(self) -> Indices:
        """The likeliest other label; -1 if no other is possible."""
        rivals = np.full(len(labels := self.fit.labels), -1)
        for rows, columns, others in packed_rows(self.fit.distributions):
            others[columns == labels[rows, None]] = 0
            best = np.arange(len(rows)), others.argmax(axis=1)
            rivals[rows] = np.where(others[best] > 0, columns[best], -1)
        return np.where(labels >= 0, rivals, -1)

    @cached_property
    def overruled(self) -> Mask:
        """Items whose label is not among those with the most votes."""
        return self.dataset.annotated & ~self._at_label(SparseRows(self.dataset.most_voted))

    def _tied(self) -> Mask:
        tied = np.zeros(len(self.fit.labels), dtype=bool)
        for rows, _, chances in packed_rows(self.fit.distributions):
            tied[rows] = argmax_mask(chances).sum(axis=1) > 1
        return tied

    @cached_property
    def flags(self) -> dict[str, Mask]:
        """What a reader should know about each item's label."""
        dataset, labelled = self.dataset, self.fit.labels >= 0
        annotated, settled = dataset.annotated, dataset.fixed >= 0
        reviewed = dataset.label_indices(dataset.reviewed) >= 0
        featureless = np.zeros_like(settled)
        if dataset.features is not None:
            featureless = ~dataset.has_features
        return {
            "gold": settled & ~reviewed,
            "reviewed": reviewed,
            "no evidence": ~labelled,
            "no annotation": self.named & ~annotated & ~settled,
            "outside the candidates": annotated
            & ~self._at_label(dataset.candidate_rows)
            & ~dataset.is_outcome(self.fit.labels),
            "tie": labelled & self._tied(),
            "tied vote": dataset.has_votes & ~settled & dataset.tied_votes,
            "group conflict": self.fit.conflict,
            "label weight": self._moved_by_weights(),
            "no features": featureless,
            **{flag: self._got(n) for n, flag in FLAGS.items() if dataset.column(n) >= 0},
        } | self.review_flags

    def _moved_by_weights(self) -> Mask:
        """The items whose label is not the likeliest, but leads once the labels are weighted."""
        if not self.recipe.label_weights:
            return np.zeros(len(self.fit.labels), dtype=bool)
        weights = weight_vector(self.recipe.label_weights, self.dataset.labels)
        moved = np.zeros(len(self.fit.labels), dtype=bool)
        for rows, columns, chances in packed_rows(self.fit.distributions):
            leads = argmax_mask(chances * weights[columns]) & ~argmax_mask(chances)
            moved[rows] = (leads & (columns == self.fit.labels[rows, None])).any(axis=1)
        return moved

    @cached_property
    def decided_by(self) -> list[str]:
        """For each item: its reviewers, "gold", "model", or "" without a label."""
        source = np.where(self.flags["gold"], "gold", np.where(self.fit.labels >= 0, "model", ""))
        people = self.reviewers or ("",) * len(source)
        return [person or str(other) for person, other in zip(people, source, strict=True)]

    def _at_label(self, values: Any) -> Any:
        return values[np.arange(len(values)), self.fit.labels]

    def to_frame(self, *, probabilities: bool = False, metadata: bool = False) -> pd.DataFrame:
        """Make a table with one row per item.

        Parameters
        ----------
        probabilities : bool
            Add a column ``p:LABEL`` for every label.
        metadata : bool
            Add the items' other columns. One whose name is taken becomes ``metadata:NAME``.

        Returns
        -------
        pandas.DataFrame
            It begins with item, label, confidence, decided_by, candidates, runner_up, flags and
            reason. Where items may be none of their candidates, `unnamed_person` numbers those
            that seem to be the same, and `looks_like` suggests a label that is used elsewhere.

        Examples
        --------
        >>> result = pll_core.disambiguate(pll_core.load("sample_data/points/candidates.csv"))
        >>> list(result.to_frame(probabilities=True))[-5:]
        ['reason', 'p:east', 'p:north', 'p:south', 'p:west']
        """
        dataset, names = self.dataset, self._names
        listed = np.split(
            names[dataset.candidate_matrix.indices], dataset.candidate_counts.cumsum()
        )
        flags = np.array(list(self.flags), dtype=object)
        columns: dict[str, Any] = {
            "item": dataset.items,
            "label": self.labels,
            "confidence": self.confidence,
            "decided_by": self.decided_by,
            "candidates": list(map("|".join, listed[:-1])),
            "runner_up": names[self.runner_up],
            "flags": ["|".join(flags[row]) for row in np.transpose(list(self.flags.values()))],
            "reason": [self.reason(row) for row in range(len(dataset.items))],
        }
        if probabilities:
            columns |= label_columns("p", dataset.labels, self.distributions)
        if self.fit.people:
            columns["unnamed_person"] = pd.Series(self.unnamed + 1, dtype="Int64").replace(0, pd.NA)
            columns["looks_like"] = names[self.suggested]
        if metadata:
            columns |= {name: typed(cells) for name, cells in self.metadata_columns().items()}
        return pd.DataFrame(columns)

    def metadata_columns(self) -> dict[str, Any]:
        """The items' other columns as Arrow text, under names that no column of ours can have."""
        ours = _COLUMNS + ("unnamed_person", "looks_like", "p_none") * bool(self.fit.people)
        return {
            "metadata:" * (name in ours or name.startswith(("p:", "metadata:"))) + name: cells
            for name, cells in self.dataset.other_columns().items()
        }

    def reason(self, row: int) -> str:
        """Why this item got its label, in a sentence or two."""
        for flag, sentence in reasons.FLAG_REASONS.items():
            if self.flags[flag][row]:
                return sentence
        names, rival = self.dataset.labels, self.runner_up[row]
        item = reasons.ItemEvidence(
            names[self.fit.labels[row]],
            names[rival] if rival >= 0 else "",
            self.dataset.candidate_counts[row],
            self.answer_counts[row] if self.dataset.has_votes[row] else None,
            *self._at_label_and_rival[row],
        )
        run = reasons.RunFacts(
            bool(self.fit.model["uses_features"] and self.dataset.has_features[row]),
            self.recipe.settings.get("rule") == "max-impact",
            self.recipe.distinct_groups,
            "prior weight" in self.fit.model,
            bool(self.dataset.photos),
        )
        return reasons.reason(item, run)

    @cached_property
    def _at_label_and_rival(self) -> Matrix:
        """Items x (votes, probability, influence) x (label, runner-up)."""
        cells = np.arange(len(self.fit.labels))[:, None], np.c_[self.fit.labels, self.runner_up]
        tables = self.dataset.vote_rows, self.distributions, self.influence
        return np.stack([values[cells] for values in tables], axis=1)

    @cached_property
    def answer_counts(self) -> Vector:
        assert self.dataset.answers is not None
        return self.dataset.answers.per_item(len(self.labels))
