"""Trading a label's precision against its recall.

An item gets the label whose probability times its weight is largest. That is the best choice if
missing an item of a label with weight w costs w times as much as any other mistake.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.methods.base.problem import Fit
from pll_core.runtime.array_types import Vector
from pll_core.runtime.errors import InputError, quoted
from pll_core.runtime.sparse_rows import as_matrix

LabelWeights: TypeAlias = tuple[tuple[str, float], ...]  # sorted, and without any weight of 1
LEAST, MOST = 0.001, 1000.0
_RARE_SHARE = 0.25  # of an even share of the items
_MIN_EXPECTED = 5  # items of a label, before its recall is worth a note


def changed_weights(
    weights: LabelWeights, changes: Mapping[Any, Any], labels: Sequence[str]
) -> LabelWeights:
    """The weights with these changes, each of which must give one of the labels a number."""
    spelled, now = {label.casefold(): label for label in labels}, dict(weights)
    for name, given in changes.items():
        if (label := spelled.get(str(name).casefold())) is None:
            raise InputError(f'There is no label "{name}" to weigh. Labels: {quoted(labels, 20)}.')
        try:
            now[label] = float(given)
        except (TypeError, ValueError):
            now[label] = np.nan
        if not LEAST <= now[label] <= MOST:
            raise InputError(
                f'The weight of "{label}" must be a number from {LEAST:g} to {MOST:g}, '
                f"not {given!r}."
            )
    return tuple(sorted((label, weight) for label, weight in now.items() if weight != 1))


def weight_vector(weights: LabelWeights, labels: Sequence[str]) -> Vector:
    given = {label.casefold(): weight for label, weight in weights}
    return np.array([given.get(label.casefold(), 1.0) for label in labels])


def missed_labels_note(dataset: Dataset, fit: Fit) -> str:
    """A note on the rare labels that most of their likely items do not get; "" if there is none."""
    rows = np.flatnonzero(fit.labels >= 0)
    given, size = fit.labels[rows], len(dataset.labels)
    expected = (fit.labels >= 0) @ as_matrix(fit.distributions)
    found = np.bincount(given, fit.distributions[rows, given], size)
    rare = (expected >= _MIN_EXPECTED) & (expected < _RARE_SHARE * len(rows) / size)
    rare &= ~dataset.is_outcome(np.arange(size))
    if not len(missed := np.flatnonzero(rare & (2 * found < expected))):
        return ""
    recall = found[missed].sum() / expected[missed].sum()
    return (
        f"Only about {recall:.0%} of the items that are really "
        f"{quoted(dataset.labels[c] for c in missed)} got that label, since a rare label needs "
        "strong evidence. To find more of them, with more false ones, use --label-weight."
    )
