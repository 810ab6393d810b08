"""Turning shares of votes, such as 0.6 or 60%, back into numbers of votes."""

from typing import Any, NamedTuple

import numpy as np

from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.limits import MAX_PAIRS
from pll_core.runtime.array_types import Indices, Matrix, Vector

_MAX_VOTES, _MAX_ROWS = 200, 500


def whole_of(values: Matrix) -> int | None:
    """1 or 100 if each row that is not empty adds up to that but for rounding; else None."""
    sums = values.sum(axis=1)
    if values.shape[1] < 2 or not sums.any() or values.min() < 0:
        return None
    slack = _rounding(values) * values.shape[1]
    for whole in (1, 100) if (values % 1).any() else (100,):
        if (abs(sums[sums > 0] - whole) <= min(slack, 0.05 * whole)).all():
            return whole
    return None


def votes_each(values: Matrix, whole: int) -> int | None:
    """The least number of votes an item that gives all these shares, if they show one."""
    shares, slack = np.unique(values[:_MAX_ROWS]) / whole, _rounding(values) / whole
    # Any shares fit a large number once they are rounded, so only an exact fit counts there.
    for total in range(2, _MAX_VOTES + 1) if (shares % 1).any() else ():
        miss = abs(shares * total - np.round(shares * total)).max() / total
        if miss <= (slack if total * slack < 0.15 else 1e-9 * (total * slack < 0.3 or total <= 10)):
            return total
    return None


def as_votes(values: Matrix, whole: int, totals: Vector | Indices) -> Indices | None:
    """The shares times each row's total; None unless that gives whole numbers."""
    votes = values / whole * totals[:, None]
    slack = _rounding(values) / whole * totals[:, None]
    return np.round(votes).astype(np.int32) if (abs(votes - votes.round()) <= slack).all() else None


def shared_votes(values: Matrix) -> Indices | None:
    """The votes behind rows of shares, if they show that every item had one number of votes."""
    if not ((whole := whole_of(values)) and (total := votes_each(values, whole))):
        return None
    if (votes := as_votes(values, whole, np.full(len(values), total))) is None:
        return None
    # Thirds beside quarters fit 12 votes, but no item needs that many.
    return votes if (np.gcd.reduce(votes, axis=1) == 1).any() else None


class ListedVotes(NamedTuple):
    """The `votes` for each listed share, and how many `each` item had."""

    votes: Indices
    each: int


def listed_votes(
    items: Categorical[str], labels: Categorical[Any], shares: Categorical[str]
) -> ListedVotes | None:
    """`shared_votes` for shares that are listed one by one, each with its item and label."""
    has_fractions = any(mark in "".join(shares.values) for mark in ".,")
    if not has_fractions or len(items.values) * len(labels.values) > MAX_PAIRS:
        return None
    try:
        numbers = shares.array(lambda cell: float(cell.replace(",", ".") or 0), float)
    except ValueError:
        return None
    values = np.zeros((len(items.values), len(labels.values)))
    values[items.codes, labels.codes] = np.nan_to_num(numbers)
    if (votes := shared_votes(values)) is None:
        return None
    return ListedVotes(votes[items.codes, labels.codes], int(votes.sum(axis=1).max()))


def shares_note(file: str, each: int) -> str:
    return (
        f"{file}: the shares were read as those of {each} votes an item, the fewest that give "
        "them. If there were more, write the counts instead."
    )


def _rounding(values: Matrix) -> float:
    """Half of the last decimal place that the numbers use."""
    some = values[:_MAX_ROWS]
    places = next((n for n in range(6) if np.allclose(some, some.round(n), 0, 1e-9)), 6)
    return 0.5001 * 10.0**-places
