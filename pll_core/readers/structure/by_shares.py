"""Readings in which columns hold each label's share of the votes."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from pll_core.readers.records.name_hints import is_summary, is_total
from pll_core.readers.records.vote_shares import as_votes, shared_votes, whole_of
from pll_core.readers.structure.reading import Reading
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.numbers import Numbers
from pll_core.readers.tables.role_names import FEATURE_NAME, key
from pll_core.runtime.array_types import Vector
from pll_core.runtime.errors import InputError

_MAX_COLUMNS, _MIN_ROWS, _MAX_RUNS = 200, 5, 25
_PROVEN = 5.9  # the points for shares that a number of votes explains, which counts still outweigh


def share_readings(sample: Sample) -> Iterator[Reading]:
    """Beside a column of labels, shares are features unless they rank its label first."""
    item = sample.item_roles["item"]
    names = [n for n in sample.free if n not in item and not FEATURE_NAME.fullmatch(key(n))]
    if len(sample) < _MIN_ROWS or len(names) > _MAX_COLUMNS or sample.named_annotator:
        return
    names = [name for name in names if _is_numeric(sample, name)]
    if not any(mark in cell for n in names for cell in sample.cells(n).values for mark in ".,%"):
        return
    numbers, found = Numbers(sample.rows), dict[str, Vector]()
    for name in names:
        with suppress(InputError):  # ratings may hold the user's own mark for no answer
            if (own := numbers.column(name)) is not None:
                found[name] = np.nan_to_num(own)
    totals = {n: own for n, own in found.items() if own.max() > 1 and not (own % 1).any()}
    base = max(sample.item_score, 0)
    if labels := _adding_up(found):
        values = np.array([found[name] for name in labels]).T
        total = _total_of(
            values, whole_of(values) or 1, {n: totals[n] for n in totals if n not in labels}
        )
        total = next(iter(sample.given.get("count", ())), total)
        is_proven = bool(total) or shared_votes(values) is not None
        if not sample.named_labels or (is_proven and _agrees(sample, labels, values)):
            roles = sample.item_roles | {"labels": labels} | ({"count": [total]} if total else {})
            yield Reading(
                "indicator",
                roles,
                base + (_PROVEN if is_proven else 0.5) + 2 * bool(sample.named_labels),
                holds_shares=True,
            )
        return
    for name, own in found.items() if not sample.named_labels else ():
        is_share = own.min() >= 0 and own.max() <= 1 and (own % 1).any() and not is_summary(name)
        if is_share and (total := _total_of(own[:, None], 1, totals)):
            roles = sample.item_roles | {"labels": [name], "count": [total]}
            yield Reading(
                "indicator", roles, base + _PROVEN, not _counts_votes(total), holds_shares=True
            )


def _is_numeric(sample: Sample, name: str) -> bool:
    kind = sample.kind(name)
    if kind is Kind.WORD:
        return all(cell.endswith("%") for cell in sample.filled(name).values)
    return kind in (Kind.NUMBER, Kind.MEASURE)


def _adding_up(found: dict[str, Vector]) -> list[str]:
    """The longest run of columns that add up to 1 or 100, whatever stands before and after."""
    names, values = list(found), np.array(list(found.values())).T
    if len(names) < 2:
        return []
    starts, stops = np.triu_indices(len(names) + 1, 2)
    totals = np.pad(values[:_MIN_ROWS].clip(-1e3, 1e3).cumsum(axis=1), ((0, 0), (1, 0)))
    sums = totals[:, stops] - totals[:, starts]
    is_near = (abs(sums - 1) < 0.06).all(axis=0) | (abs(sums - 100) < 6).all(axis=0)
    ends = zip(starts[is_near], stops[is_near], strict=True)
    for start, stop in sorted(ends, key=lambda end: end[0] - end[1])[:_MAX_RUNS]:
        if whole_of(values[:, start:stop]):
            return names[start:stop]
    return []


def _total_of(shares: Vector, whole: int, totals: dict[str, Vector]) -> str | None:
    """The column of whole numbers that turns the shares into whole votes, beyond chance."""
    for name in sorted(totals, key=lambda name: not _counts_votes(name)):
        is_telling = _counts_votes(name) or (totals[name].max() <= 50 and len(shares) >= 20)
        if is_telling and as_votes(shares, whole, totals[name]) is not None:
            return name
    return None


def _counts_votes(name: str) -> bool:
    return is_total(name) or any(word in key(name) for word in ("count", "vote", "total"))


def _agrees(sample: Sample, labels: list[str], values: Vector) -> bool:
    """Whether the labels in the named column mostly go with the largest share."""
    cells, largest = sample.cells(sample.named_labels[0]), values.argmax(axis=1)
    if len(cells.values) > len(labels) + 1:
        return False
    both = np.zeros((len(cells.values), len(labels)))
    np.add.at(both, (cells.codes, largest), 1)
    return bool(min(both.max(axis=0).sum(), both.max(axis=1).sum()) > 0.85 * len(cells))
