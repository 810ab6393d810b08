"""A result's items as columns that can be filtered, counted and sorted without a loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.data.metadata import plain_spelling, typed
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices, Mask, Vector
from pll_core.runtime.cache import Cache, cached_per_owner

METADATA = "metadata:"
_BINS = 20


@dataclass(frozen=True, eq=False)
class Categories:
    """Each entry of `codes` is a position in `names`, which is Arrow text with "" for no value.

    There is one entry for each item, or with `rows` any number: those give each entry's item.
    """

    size: int
    names: Any
    codes: Indices
    rows: Indices | None = None

    def having(self, wanted: Mask) -> Mask:
        """The items with any of the `wanted` names."""
        if self.rows is None:
            return wanted[self.codes]
        found = np.zeros(self.size, dtype=bool)
        found[self.rows[wanted[self.codes]]] = True
        return found

    @cached_property
    def totals(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.names))

    def counts(self, among: Mask) -> Indices:
        """For each name, how many of these items have it."""
        if among.all():
            return self.totals
        inside = among if self.rows is None else among[self.rows]
        return np.bincount(self.codes.compress(inside), minlength=len(self.names))

    @cached_property
    def sort_key(self) -> Vector:
        """The alphabet's order, or how many names an item has; NaN for none."""
        given = pc.not_equal(self.names, "").to_numpy(zero_copy_only=False)
        if self.rows is not None:
            return np.bincount(self.rows, given[self.codes], self.size).astype(float)
        ranks = pc.rank(pc.utf8_lower(self.names), tiebreaker="dense").to_numpy()
        return np.where(given, ranks, np.nan)[self.codes]


@dataclass(frozen=True, eq=False)
class Numbers:
    """One value for each item, or NaN. `written` has the cells as text, if they are metadata."""

    values: Vector
    written: Categories | None = None

    @property
    def sort_key(self) -> Vector:
        return self.values

    @cached_property
    def edges(self) -> Vector:
        """The ends of a histogram's bars, at round numbers. A bar includes its lower end."""
        if self.written is None and np.nanmax(self.values, initial=0) <= 1:
            return np.arange(_BINS + 1) / _BINS
        known = self.values[~np.isnan(self.values)]
        low, high = known.min(), known.max()
        least = max(high / _BINS - low / _BINS, 1e-9 * max(-low, high), 1e-300)
        least = max(least, 1) if (known == known.round()).all() else least
        power = 10 ** np.floor(np.log10(least))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
        steps = np.arange(np.floor(low / step), np.floor(high / step) + 2)
        return np.array([float(f"{edge:.12g}") for edge in steps * step])

    @cached_property
    def _bars(self) -> Indices:
        bars = np.digitize(self.values, self.edges[1:-1])
        return np.where(np.isnan(self.values), len(self.edges) - 1, bars)

    def counts(self, among: Mask) -> Indices:
        """How many of these items each bar has, and lastly how many have no value."""
        return np.bincount(self._bars.compress(among), minlength=len(self.edges))


Column = Categories | Numbers


def _text(names: Sequence[str]) -> Any:
    return pa.array(names, pa.large_string())


def _single(names: Sequence[str], codes: Indices) -> Categories:
    """A code of -1 stands for no value."""
    return Categories(len(codes), _text([*names, ""]), codes % (len(names) + 1))


def _several(size: int, names: Sequence[str], rows: Indices, codes: Indices) -> Categories:
    without = np.flatnonzero(np.bincount(rows, minlength=size) == 0)
    codes = np.r_[codes, np.full(len(without), len(names))]
    return Categories(size, _text([*names, ""]), codes, np.r_[rows, without])


def _encoded(cells: Any) -> Categories:
    cells = pa.chunked_array([cells] if isinstance(cells, pa.Array) else cells).combine_chunks()
    found = cells.cast(pa.large_string()).dictionary_encode()
    return Categories(len(cells), found.dictionary, found.indices.to_numpy().astype(np.intp))


def _candidates(result: Result) -> Categories:
    cells = result.dataset.candidate_matrix.tocoo()
    return _several(cells.shape[0], result.dataset.labels, cells.row, cells.col)


def _flags(result: Result) -> Categories:
    flags = {"cannot tell": False, "disputed": False} | result.flags
    codes, rows = np.nonzero(np.broadcast_arrays(*flags.values()))
    return _several(len(result.fit.labels), list(flags), rows, codes)


def _annotators(result: Result) -> Categories:
    answers, people, size = result.dataset.answers, result.dataset.annotators, len(result.labels)
    assert answers is not None
    pairs = np.unique((answers.item * len(people) + answers.annotator)[answers.annotator >= 0])
    return _several(size, people, *np.divmod(pairs, len(people)))


def _deciders(result: Result) -> Categories:
    people = pc.split_pattern(_text(result.decided_by), "|")
    each, rows = _encoded(people.flatten()), pc.list_parent_indices(people).to_numpy()
    return Categories(
        len(people), each.names, each.codes, rows if each.size > len(people) else None
    )


def _against_the_vote(result: Result) -> Categories:
    voted, tied = result.dataset.annotated, result.dataset.tied_votes
    codes = np.select([~voted, result.overruled, tied], [-1, 0, 1], 2)
    return _single(("differs", "tied", "agrees"), codes)


def _metadata(cells: Any) -> Column:
    column = _encoded(cells)
    values = typed(column.names)
    if pd.api.types.is_bool_dtype(values):
        return _encoded(plain_spelling(cells))
    if not pd.api.types.is_numeric_dtype(values) or values.abs().max() >= 1e15:  # long ids
        return column
    return Numbers(values.to_numpy(float, na_value=np.nan)[column.codes], column)


_OWN: dict[str, tuple[str, Callable[[Result], Column]]] = {
    "label": ("Label", lambda result: _single(result.dataset.labels, result.fit.labels)),
    "confidence": ("Confidence", lambda result: Numbers(result.confidence)),
    "vote": ("Label against the vote", _against_the_vote),
    "flags": ("Flag", _flags),
    "decided_by": ("Decided by", _deciders),
    "candidates": ("Candidate", _candidates),
    "runner_up": ("Runner-up", lambda result: _single(result.dataset.labels, result.runner_up)),
    "annotator": ("Annotator", _annotators),
    "item": ("Item", lambda result: _encoded(_text(result.dataset.items))),
}
_columns: Cache[Column] = Cache(200)


@cached_per_owner
def metadata_cells(result: Result) -> dict[str, Any]:
    """The metadata as Arrow text, under the names that exports use, unless a filter has those."""
    return {
        METADATA * (name in _OWN) + name: cells for name, cells in result.metadata_columns().items()
    }


@cached_per_owner
def titles(result: Result) -> dict[str, str]:
    """The names of this result's columns, each with its title on a page."""
    has_votes = result.dataset.has_votes.any()
    lacking = {"vote": not has_votes, "annotator": not (has_votes and result.dataset.annotators)}
    own = {name: title for name, (title, _) in _OWN.items() if not lacking.get(name)}
    return own | {
        name: name.removeprefix(METADATA) + " (metadata)" * name.startswith(METADATA)
        for name in metadata_cells(result)
    }


def column(result: Result, name: str) -> Column:
    """The column with one of the names in `titles`."""
    if entry := _columns.get(result, name):
        return entry.value
    made = _OWN[name][1](result) if name in _OWN else _metadata(metadata_cells(result)[name])
    return _columns.put(result, name, made)


@cached_per_owner
def order_by(result: Result, name: str, descending: bool) -> Indices:
    """All rows in this column's order. Those without a value come last."""
    key = column(result, name).sort_key
    return np.argsort(-key if descending else key, kind="stable")
