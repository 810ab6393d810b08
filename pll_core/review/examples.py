"""A few sure items of each label, which show a reviewer what the label looks like."""

import numpy as np

from pll_core.data.outcomes import OUTCOMES
from pll_core.inference.result import Result
from pll_core.runtime.cache import cached_per_owner

COUNT = 3
_SURE = 0.8


@cached_per_owner
def _surest(result: Result) -> dict[int, list[int]]:
    """For each label, `COUNT` + 1 rows: gold items, the model's surest, then reviewed ones.

    Reviewed items come last because the queue picks the untypical ones.
    """
    dataset, labels = result.dataset, result.fit.labels
    sure = np.nan_to_num(result.confidence)
    usable = np.array([bool(text) for text in dataset.texts or ("",) * len(labels)])
    if dataset.pictures:
        usable = np.array([picture is not None for picture in dataset.pictures])
    for doubted in result.review_flags.values():
        usable &= ~doubted
    rows = np.flatnonzero(usable & (sure >= _SURE))
    rank = np.select([result.flags["gold"], result.flags["reviewed"]], [2, _SURE], sure)
    rows = rows[np.lexsort((-rank[rows], labels[rows]))]
    groups = np.split(rows, np.flatnonzero(np.diff(labels[rows])) + 1)
    return {int(labels[group[0]]): group[: COUNT + 1].tolist() for group in groups if len(group)}


def sure_examples(result: Result, label: int, other_than: int = -1) -> list[int]:
    """The rows of up to `COUNT` items with this label that have a picture or else a text.

    "None of the candidates" and "not a face" have none, since their items are not alike.
    """
    if label < 0 or result.dataset.labels[label] in OUTCOMES:
        return []
    return [row for row in _surest(result).get(label, []) if row != other_than][:COUNT]
