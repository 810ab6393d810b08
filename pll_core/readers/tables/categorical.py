"""A column stored as its distinct values and a code per row, so each value is handled once."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pll_core.runtime.array_types import Indices, Mask

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Categorical(Sequence[T], Generic[T]):
    """A sequence whose entry n is `values[codes[n]]`.

    `values` are distinct and all in use. They stand in order of first appearance, except after
    `take` or `replaced`.
    """

    values: list[T]
    codes: Indices

    @staticmethod
    def of(cells: Iterable[U]) -> "Categorical[U]":
        if isinstance(cells, Categorical):
            return cells
        numbers: dict[U, int] = {}
        codes = np.array([numbers.setdefault(cell, len(numbers)) for cell in cells], dtype=np.int32)
        return Categorical(list(numbers), codes)

    @staticmethod
    def distinct(values: list[U]) -> "Categorical[U]":
        return Categorical(values, np.arange(len(values), dtype=np.int32))

    @staticmethod
    def constant(value: U, size: int) -> "Categorical[U]":
        return Categorical([value] if size else [], np.zeros(size, dtype=np.int8))

    @staticmethod
    def joined(parts: Sequence["Categorical[U]"]) -> "Categorical[U]":
        """Concatenate columns."""
        if len(parts) == 1:
            return parts[0]
        every = Categorical.of(value for part in parts for value in part.values)
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = [every.codes[start:][p.codes] for start, p in zip(starts, parts, strict=False)]
        return Categorical(every.values, np.concatenate([every.codes[:0], *codes]))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: Any) -> Any:
        return self.take(row) if isinstance(row, slice) else self.values[self.codes[row]]

    def __iter__(self) -> Iterator[T]:
        return map(self.values.__getitem__, self.codes.data)

    def __contains__(self, value: object) -> bool:
        return value in (self.values if value == "" else self.code_of)  # a gap is asked for once

    @cached_property
    def code_of(self) -> dict[T, int]:
        return dict(zip(self.values, range(len(self.values)), strict=True))

    @property
    def repeats(self) -> bool:
        return len(self.values) < len(self)

    def counts(self) -> Indices:
        """How many rows have each of `values`."""
        return np.bincount(self.codes, minlength=len(self.values))

    def tally(self) -> dict[T, int]:
        """Each value with its number of rows."""
        return dict(zip(self.values, self.counts().tolist(), strict=True))

    def map(self, function: Callable[[T], U]) -> "Categorical[U]":
        if (values := list(map(function, self.values))) == self.values:
            return Categorical(values, self.codes)
        mapped = Categorical.of(values)
        codes = mapped.codes.take(self.codes) if mapped.repeats else self.codes
        return Categorical(mapped.values, codes)

    def array(self, function: Callable[[T], Any], dtype: Any) -> NDArray[Any]:
        return np.array(list(map(function, self.values)), dtype=dtype).take(self.codes)

    def where(self, test: Callable[[T], Any] = bool) -> Mask:
        """Mark the rows whose value passes `test`; by default, those that are not empty."""
        passed = list(map(bool, map(test, self.values)))
        if any(passed) and not all(passed):
            return np.array(passed).take(self.codes)
        return np.full(len(self), any(passed))

    def take(self, rows: Any) -> "Categorical[T]":
        """Select rows by number, mask or slice, and drop the values that are no longer used."""
        numbered = isinstance(rows, np.ndarray) and rows.dtype != bool
        codes = self.codes.take(rows) if numbered else self.codes[rows]
        used = np.zeros(len(self.values), dtype=bool)
        used[codes[: 50 * len(used)]] = True  # a few common values show up early
        if not used.all():
            used[codes] = True
        if used.all():
            return Categorical(self.values, codes)
        values = [self.values[code] for code in np.flatnonzero(used).tolist()]
        return Categorical(values, (used.cumsum(dtype=np.int32) - 1).take(codes))

    def replaced(self, rows: Indices, cells: "Categorical[T]") -> "Categorical[T]":
        every = Categorical.of([*self.values, *cells.values])
        codes = self.codes.astype(np.int32)
        codes[rows] = every.codes[len(self.values) :].take(cells.codes)
        return Categorical(every.values, codes).take(slice(None))

    def codes_in(self, other: "Categorical[T]") -> Indices:
        """Each row's code in `other`, or -1."""
        if self.values is other.values:
            return self.codes
        return self.array(lambda value: other.code_of.get(value, -1), np.int32)


def row_numbers(size: int, start: int = 0) -> Categorical[str]:
    return Categorical.distinct(list(map(str, range(start, start + size))))


def tuples(entries: Iterable[T], starts: Indices) -> Categorical[tuple[T, ...]]:
    """Cut `entries` into one tuple per row. `starts` ends with their number."""
    flat = tuple(entries)
    return Categorical.of(flat[start:stop] for start, stop in pairwise(starts.tolist()))


def first_rows(*columns: Indices) -> Indices:
    """For each row, the first row that has the same codes in all these columns."""
    keys, first = np.zeros(len(columns[0]), np.int64), np.arange(len(columns[0]), dtype=np.int32)
    for codes in columns:
        if keys.max(initial=0) >> 31:  # numbered afresh, so that the product cannot overflow
            keys = pd.factorize(keys)[0]
        keys = keys * (int(codes.max(initial=0)) + 2) + codes
    keys = keys if keys.max(initial=0) >> 31 else keys.astype(np.int32)  # which sort faster
    ordered = np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated):  # mostly none or few do, and sorting shows that faster than hashing
        size = min(2 * len(keys), 2**31 - 2) + 1
        may_repeat = np.zeros(size, dtype=bool)
        may_repeat[repeated % size] = True
        rows = np.flatnonzero(may_repeat.take(keys - keys // size * size))  # quicker than %
        group = pd.factorize(keys[rows])[0]
        leaders = rows[np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))]
        first[rows] = leaders[group]
    return first
