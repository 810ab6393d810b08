"""How much the values in a group agree beyond chance, as evidence for a reading."""

from typing import NamedTuple

import numpy as np

from pll_core.runtime.array_types import Indices, Matrix

_CLEAR_KAPPA, _CLEAR_Z = 0.15, 4.0


class Agreement(NamedTuple):
    """Of the `pairs` of values within groups, `equal` are so, and `expected` would be by chance."""

    pairs: float
    equal: float
    expected: float

    @property
    def kappa(self) -> float:
        """(equal - expected) / (pairs - expected); 0 where that is undefined."""
        room = self.pairs - self.expected
        return (self.equal - self.expected) / room if room > 1e-9 else 0.0

    @property
    def z(self) -> float:
        """The excess of equal pairs in standard deviations of a binomial count."""
        variance = self.expected * (1 - self.expected / max(self.pairs, 1))
        return (self.equal - self.expected) / variance**0.5 if variance > 1e-9 else 0.0

    @property
    def support(self) -> float:
        """From 0 to 1: how clear it is that there is agreement, both in size and against noise."""
        return _support(self.kappa, min(self.z, 1.5 * self.pairs**0.5))  # one pair proves little

    @property
    def is_total(self) -> bool:
        """Whether no group holds two different values."""
        return self.equal == self.pairs > 0


def _support(size: float, z: float) -> float:
    return float(min(max(size / _CLEAR_KAPPA, 0), 1) * min(max(z / _CLEAR_Z, 0), 1))


def agreement(group: Indices, value: Indices) -> Agreement:
    """Both have an entry per vote, numbered from 0."""
    if len(group) < 2:
        return Agreement(0, 0, 0)
    both = group.astype(np.int64) * (int(value.max()) + 1) + value
    pairs, equal, alike = map(_equal_pairs, (group, both, value))
    return Agreement(pairs, equal, pairs * alike / (len(value) * (len(value) - 1) / 2))


def _equal_pairs(codes: Indices) -> float:
    is_dense = codes.max() < 16 * len(codes) + 1000
    sizes = np.bincount(codes) if is_dense else np.unique(codes, return_counts=True)[1]
    return float(sizes @ sizes - len(codes)) / 2


def row_agreement(codes: Indices) -> Agreement:
    """The agreement within the rows of a matrix of codes, where -1 is a gap."""
    rows, _ = np.nonzero(given := codes >= 0)
    return agreement(rows, codes[given])


def correlation_support(values: Matrix) -> float:
    """`Agreement.support` for ratings, which may be close without being equal. NaN is a gap.

    It uses the correlation between any two values of one row.
    """
    sizes = np.isfinite(values).sum(axis=1)
    if not (pairs := (sizes * (sizes - 1)).sum() / 2) or not (spread := np.nanvar(values)):
        return 0.0
    centred = np.nan_to_num(values - np.nanmean(values))
    products = (centred.sum(axis=1) ** 2 - (centred**2).sum(axis=1)).sum() / 2
    correlation = min(products / pairs / spread, 1)
    return _support(correlation / 2, correlation * pairs**0.5)


def sum_steadiness(counts: Matrix) -> float:
    """The variance of the rows' sums over the sum of the columns' variances.

    It is 0 where every item has as many votes, near 1 for unrelated columns, and more where the
    columns rise together as annotators' ratings do.
    """
    return float(counts.sum(axis=1).var() / max(counts.var(axis=0).sum(), 1e-9))
