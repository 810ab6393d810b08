"""From the raw answers of all files to one answer per annotator and item: the latest."""

from typing import NamedTuple

import numpy as np

from pll_core.data.labels import natural_key
from pll_core.data.receipt import Receipt
from pll_core.readers.merge.timestamps import latest
from pll_core.readers.records.raw_answers import Labels, RawAnswers
from pll_core.readers.tables.categorical import Categorical, first_rows, tuples
from pll_core.readers.tables.text_columns import to_categorical
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.errors import counted


class LatestAnswers(NamedTuple):
    """The answers that count. `rows` index the raw answers, for item, annotator and count."""

    rows: Indices
    labels: Categorical[Labels]
    gold: Mask


def latest_answers(raw: RawAnswers, receipt: Receipt, *, bare_sets: bool) -> LatestAnswers:
    """Keep each annotator's latest answer on an item, and count the dropped in the receipt.

    Anonymous votes are all kept.
    """
    if not len(raw):
        return LatestAnswers(np.empty(0, np.intp), raw.labels, raw.gold)
    receipt.read += int(raw.sizes.sum())
    usable = ~raw.dropped.where() & raw.labels.where() & (raw.count > 0)
    reasons = raw.dropped.take(~usable).map(lambda why: why or "empty")
    sizes = np.bincount(reasons.codes, raw.sizes[~usable]).astype(int).tolist()
    receipt.dropped.update(dict(zip(reasons.values, sizes, strict=True)))
    first, alone = _first_answers(raw, usable, bare_sets)
    is_first = first == np.arange(len(raw), dtype=first.dtype)
    later = np.flatnonzero(~is_first)
    rows = np.flatnonzero(is_first & usable & ~alone)
    rows = np.concatenate([np.flatnonzero(alone), rows]) if alone.any() else rows
    answers = LatestAnswers(rows, raw.labels.take(rows), raw.gold.take(rows))
    if not len(later):
        return answers
    has_later = np.zeros(len(raw), dtype=bool)
    has_later[first[later]] = True
    several = np.concatenate([np.flatnonzero(has_later), later])
    several = several[np.argsort(first[several], kind="stable")]
    merged = _merged(raw, several, _numbered(first[several]), receipt)
    at = np.flatnonzero(has_later.take(rows))
    rows[at], answers.gold[at] = merged.rows, merged.gold
    return answers._replace(labels=answers.labels.replaced(at, merged.labels))


def _first_answers(raw: RawAnswers, usable: Mask, bare_sets: bool) -> tuple[Indices, Mask]:
    """For each row, its person's first row on that item; and which rows are anonymous votes.

    Rows without a name count as one person's if they share the tool's id.
    """
    if bare_sets and not raw.item.repeats:
        return np.arange(len(raw)), np.zeros(len(raw), dtype=bool)
    person = raw.annotator.codes.astype(np.int32)
    unnamed = np.flatnonzero(~raw.annotator.where() & usable)
    alone = np.zeros(len(raw), dtype=bool)
    if len(unnamed):
        keys = to_categorical(raw.key.take(unnamed))
        person[unnamed] = keys.codes.astype(np.int32) + len(raw.annotator.values)
        alone[unnamed] = ~keys.where() & (not bare_sets)
    if (grouped := usable & ~alone).all():
        return first_rows(raw.item.codes, person), alone
    first, rows = np.arange(len(raw)), np.flatnonzero(grouped)
    first[rows] = rows[first_rows(raw.item.codes[rows], person[rows])]
    return first, alone


def _numbered(runs: Indices) -> Indices:
    """0 for the first run of equal values, 1 for the next, and so on."""
    return np.cumsum(np.diff(runs, prepend=runs[0]) != 0)


def _merged(raw: RawAnswers, rows: Indices, group: Indices, receipt: Receipt) -> LatestAnswers:
    """For each group of rows, the latest by time and then by id, joined into one set."""
    keys, times = to_categorical(raw.key.take(rows)), to_categorical(raw.time.take(rows))
    sets = raw.labels.take(rows).map(frozenset)
    first = first_rows(group, keys.codes, times.codes, sets.codes)
    last = np.full(len(rows), -1)
    np.maximum.at(last, first, np.arange(len(rows)))
    distinct = last[last >= 0]
    kept = distinct[latest(raw, rows[distinct], times.take(distinct), group[distinct])]
    kept = kept[_last_ids(keys.take(kept), group[kept])]
    for reason, count in (
        ("repeated", len(rows) - len(distinct)),
        ("superseded", len(distinct) - len(kept)),
    ):
        if count:
            receipt.dropped[reason] += count
    if (joined := np.count_nonzero(np.bincount(group[kept]) > 1)) and any(raw.annotator.values):
        receipt.note(
            f"In {counted(int(joined), 'case')}, one person's rows on an item were read as a set. "
            "If they are about different things, name all the columns that tell items apart, "
            "with --column item=A,B."
        )
    rows, starts = rows[kept], np.flatnonzero(np.diff(group[kept], prepend=-1, append=-1))
    parts = raw.labels.values
    labels = tuples(raw.labels.codes[rows].tolist(), starts).map(
        lambda codes: tuple({label: None for code in codes for label in parts[code]})
    )
    gold = np.logical_or.reduceat(raw.gold[rows], starts[:-1])
    return LatestAnswers(rows[starts[:-1]], labels, gold)


def _last_ids(keys: Categorical[str], group: Indices) -> Mask:
    """Mark each group's highest id, or all its rows if the ids are not counters but random."""
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    counting = np.logical_and.reduceat(keys.where(lambda k: k.rpartition(":")[2].isdigit()), starts)
    ranked = np.flatnonzero((counting & (np.bincount(group) > 1))[group])
    own, rank = keys.take(ranked), np.zeros(len(keys), dtype=int)
    rank[ranked] = own.codes_in(Categorical.distinct(sorted(own.values, key=natural_key)))
    return rank == np.maximum.reduceat(rank, starts)[group]
