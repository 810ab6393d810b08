"""True labels that are written as numbers: in a column without a telling name, or beside words."""

from collections.abc import Sequence

import numpy as np

from pll_core.data.receipt import Receipt
from pll_core.readers.records.raw_answers import Labels, RawAnswers
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.cells import plain_number
from pll_core.runtime.array_types import Indices, Vector
from pll_core.runtime.errors import InputError, quoted

_LEAVE_OUT = {"truth": "--column truth=", "gold": "--column gold="}
_MAX_LABELS, _ENOUGH_VOTES, _CLEAR_KAPPA = 1000, 40, 0.4


def follows_votes(values: Vector, ids: Categorical[str], votes: RawAnswers) -> bool:
    """Whether a column of whole numbers holds labels, and mostly those given to its items."""
    distinct = np.unique(values[np.isfinite(values)])
    if not 1 < len(distinct) <= min(len(votes.labels.values), 100) or len(votes) < _ENOUGH_VOTES:
        return False
    number: dict[Labels, float] = {(f"{value:.0f}",): value for value in distinct.tolist()}
    if not number.keys() <= set(votes.labels.values):
        return False
    by_item = np.full(len(ids.values), np.nan)
    by_item[ids.codes] = values
    own = by_item[votes.item.codes_in(ids)]
    voted = votes.labels.array(lambda labels: number.get(labels, np.nan), float)
    chance = sum((own == value).mean() * (voted == value).mean() for value in distinct)
    return bool((own == voted).mean() - chance > _CLEAR_KAPPA * (1 - chance))


def in_words(
    role: str,
    known: tuple[str, ...] | None,
    chosen: Categorical[Labels],
    item: Indices,
    count: Indices,
    declared: Sequence[str],
    receipt: Receipt,
) -> tuple[str, ...] | None:
    """Truth or gold in numbers, as the labels in words that the numbers stand for.

    That is the label with the most votes on a number's items. It must clearly lead, unless the
    numbers then count the labels, from 0 or 1, in the `declared` or the alphabetical order.
    """
    numbers = {cell: plain_number(cell) for cell in set(known or ()) - {""}}
    if not known or len(numbers) < 2 or not all(n.isdecimal() for n in numbers.values()):
        return known
    labels = sorted(
        {*declared, *(name for names in chosen.values for name in names)}, key=str.casefold
    )
    if not labels or any(plain_number(label).isdecimal() for label in labels):
        return known
    cells = Categorical.of(known)
    if len(cells.values) <= len(labels) + 1 <= _MAX_LABELS:
        pairs = cells.codes[item].astype(np.int64) * len(chosen.values) + chosen.codes
        found, at = np.unique(pairs, return_inverse=True)
        votes = {cell: dict.fromkeys(labels, 0.0) for cell in cells.values}
        for pair, weight in zip(found.tolist(), np.bincount(at, count).tolist(), strict=True):
            for label in chosen.values[pair % len(chosen.values)]:
                votes[cells.values[pair // len(chosen.values)]][label] += weight
        word = {cell: max(votes[cell], key=votes[cell].__getitem__) for cell in numbers}
        leads = (sorted([0, *votes[cell].values()])[-2:] for cell in numbers)
        is_clear = all(first >= 1.5 * second + 4 for second, first in leads)
        is_in_order = any(
            {int(numbers[c]) - order.index(w) if w in order else -1 for c, w in word.items()}
            in ({0}, {1})
            for order in (list(declared), labels)
        )
        has_votes = all(votes[cell][label] for cell, label in word.items())
        if has_votes and len(set(word.values())) == len(word) and (is_clear or is_in_order):
            examples = ", ".join(f'{cell} as "{word[cell]}"' for cell in sorted(word)[:4])
            receipt.note(f"The {role} is in numbers, which were read as labels: {examples}.")
            return tuple(word.get(cell, "") for cell in known)
    raise InputError(
        f"The {role} is in numbers ({quoted(sorted(numbers), 3)}) and the labels are words "
        f"({quoted(labels, 3)}), and it is not clear which is which. Write the {role} in the "
        f"labels' words, or leave its column out with {_LEAVE_OUT[role]}."
    )
