"""Turning shares of votes, such as 0.6 or 60%, back into numbers of votes."""

import numpy as np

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
    if (whole := whole_of(values)) and (total := votes_each(values, whole)):
        return as_votes(values, whole, np.full(len(values), total))
    return None


def shares_note(file: str, votes: Indices) -> str:
    return (
        f"{file}: the shares were read as those of {votes.sum(axis=1).max()} votes an item, "
        "the fewest that give them. If there were more, write the counts instead."
    )


def _rounding(values: Matrix) -> float:
    """Half of the last decimal place that the numbers use."""
    some = values[:_MAX_ROWS]
    places = next((n for n in range(6) if np.allclose(some, some.round(n), 0, 1e-9)), 6)
    return 0.5001 * 10.0**-places
