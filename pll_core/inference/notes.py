"""What a reader should know about a run, in the dataset's own names."""

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE
from pll_core.inference.canonical_order import name_order
from pll_core.inference.label_weights import missed_labels_note
from pll_core.methods.base.problem import Fit
from pll_core.methods.votes.alike import ALIKE, VOICES
from pll_core.runtime.errors import counted, quoted

_GROUPS_NAMED = 3


def alike_notes(dataset: Dataset, fit: Fit) -> list[str]:
    """Name the groups that were counted as fewer voices. Notes are exported, so no address is."""
    if ALIKE not in fit.model:
        return []
    (group, person), voices, notes = fit.model[ALIKE].T, fit.model[VOICES], []
    people = name_order(dataset.annotators)[person]
    for number, worth in enumerate(voices[:_GROUPS_NAMED]):
        names = [dataset.annotators[member] for member in people[group == number]]
        hidden = any("@" in name for name in names)
        who = f"{len(names)} annotators" if hidden else f"The annotators {quoted(names)}"
        notes.append(
            f"{who} answer alike, and were counted as about {counted(round(worth), 'voice')}."
        )
    if (more := len(voices) - _GROUPS_NAMED) > 0:
        notes.append(f"The Annotators page and the report name {counted(more, 'more such group')}.")
    return notes


def _overruled_lone_votes(dataset: Dataset, fit: Fit) -> str:
    """How many lone votes were overruled, if most items have one and there is other evidence."""
    assert dataset.answers is not None
    answers, counts = dataset.answers, dataset.answers.per_item(len(dataset.items))
    lone = (counts == 1) & dataset.has_votes & (dataset.fixed < 0)
    informed = fit.model["uses_features"] or "prior weight" in fit.model
    if not informed or 2 * (counts > 1).sum() >= (counts > 0).sum() or not lone.any():
        return ""
    item = answers.item[answers.answer]
    kept = np.count_nonzero(lone[item] & (answers.label == fit.labels[item]))
    total = int(lone.sum())
    return (
        f"Of {counted(total, 'item')} with one vote, {total - kept:,} ({1 - kept / total:.1%}) got "
        'another label than that vote. They are flagged "outside the candidates".'
    )


def label_notes(dataset: Dataset, fit: Fit) -> list[str]:
    """The notes that depend on the labels, and so may change with an update."""
    notes = []
    if dataset.features is None and "prior weight" not in fit.model:
        notes.append("The items have no features, so the result rests on the annotations alone.")
    single = dataset.candidate_counts.max() <= 1 and NONE not in dataset.labels
    if dataset.answers is not None and (overruled := _overruled_lone_votes(dataset, fit)):
        notes.append(overruled)
    elif single:
        notes.append("No item has more than one candidate, so there is nothing to disambiguate.")
    by_model = (fit.labels >= 0) & (dataset.fixed < 0)
    if unnamed := int(((fit.labels == dataset.column(NONE)) & by_model).sum()):
        notes.append(
            f"{counted(unnamed, 'item')} got no label, since no candidate is likely to fit."
        )
    unused = np.setdiff1d(dataset.candidate_matrix.indices, fit.labels)
    if len(unused):
        notes.append(f"No item was given {quoted(dataset.labels[c] for c in unused)}.")
    if missed := missed_labels_note(dataset, fit):
        notes.append(missed)
    if fit.conflict.any():
        stuck = counted(int(fit.conflict.sum()), "item")
        notes.append(f"{stuck} are in groups with too few candidates to differ; they are flagged.")
    return notes
