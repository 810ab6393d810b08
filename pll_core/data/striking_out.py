"""Taking labels out of a dataset's annotations."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy import sparse

from pll_core.data.dataset import Dataset


def without_labels(dataset: Dataset, struck: Collection[str]) -> Dataset:
    """The data with none of the `struck` names, which are casefolded, as a candidate or a vote.

    An item whose gold it is keeps the label. An answer that is left without any label goes too.
    """
    gone = np.array([label.casefold() in struck for label in dataset.labels], dtype=bool)
    if not gone.any():
        return dataset
    gold = dataset.label_indices(dataset.gold)
    kept = ~gone
    kept[gold[gold >= 0]] = True
    labels = tuple(label for label, stays in zip(dataset.labels, kept, strict=True) if stays)
    column, shape = np.cumsum(kept) - 1, (len(dataset.items), len(labels))
    entries = dataset.candidate_matrix.tocoo()
    stays = ~gone[entries.col] | (entries.col == gold[entries.row])
    cells = entries.row[stays], column[entries.col[stays]]
    after = dataset.updated(
        labels=labels,
        candidates=sparse.csr_array((entries.data[stays], cells), shape),
        allowed=None if dataset.allowed is None else dataset.allowed[:, kept],
        photos=dataset.photos
        and tuple(
            photo.edited(lambda name: "" if name.casefold() in struck else name)
            for photo in dataset.photos
        ),
    )
    if after.allowed is not None:
        after.allowed[~after.allowed.any(axis=1)] = True
    if (answers := dataset.answers) is None:
        return after
    stays = ~gone[answers.label] | (answers.label == gold[answers.item[answers.answer]])
    answers = replace(answers, answer=answers.answer[stays], label=column[answers.label[stays]])
    return after.updated(answers=answers).with_answers(np.flatnonzero(answers.sizes))
