"""Columns of numbers that are no labels: a total of voters, or ticks under people's names."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pll_core.readers.layouts.tick_grid import tick_grid
from pll_core.readers.records.agreement import agreement, sum_steadiness
from pll_core.readers.records.name_hints import is_total
from pll_core.readers.structure.reading import AGREEMENT, MARGIN, Reading
from pll_core.readers.structure.sample import Sample
from pll_core.readers.tables.role_names import key
from pll_core.runtime.array_types import Mask, Vector

_MAX_COLUMNS, _MIN_ROWS, _ENOUGH_ROWS, _MAX_STRAYS = 12, 8, 20, 5
_COUNTED = re.compile(r"(n|num)_.+|.+_(votes?|count)")


def out_of_total(sample: Sample, counts: dict[str, Vector], plain: Reading) -> Iterator[Reading]:
    """Readings in which one column counts those who said yes, and another all who were asked."""
    filled = {name: np.nan_to_num(values) for name, values in counts.items()}
    for total, asked in filled.items() if len(filled) <= _MAX_COLUMNS else ():
        is_known = is_total(total) or (len(asked) >= _MIN_ROWS and np.ptp(asked) == 0)
        if asked.min() < 1 or asked.max() < 2 or not (is_known or len(asked) >= _MIN_ROWS):
            continue
        if sample.named_labels and not is_total(total):
            continue  # features beside a column of labels
        parts = [n for n, own in filled.items() if n != total and (own <= asked).all()]
        parts = [n for n in parts if np.ptp(filled[n])]
        if not any((2 * filled[name] > asked).any() for name in parts):
            continue
        within = np.array([filled[name] for name in parts]).T
        if len(parts) > 1 and (not is_known or (within.sum(axis=1) <= asked).all()):
            continue  # labels that share the votes
        if not is_known and any(0 in filled[n] for n in filled.keys() - {total, *parts}):
            continue  # further labels
        if not is_known and sum_steadiness(np.c_[within, asked]) < 0.8:
            continue  # a common label beside a rare one
        is_clear = is_known and len(parts) == 1 and np.ptp(within / asked[:, None]) > 0.5
        for name in parts:
            note = (
                f'{sample.table.name}: "{name}" was read as votes out of "{total}", and the rest '
                f'as "not {name}". If both are labels, name them with --column labels=A,B.'
            )
            roles = sample.item_roles | {"labels": [name], "count": [total]}
            score = plain.score + (2 * MARGIN if is_clear else 0.5)
            yield Reading("indicator", roles, score, not is_clear, notes=[note])


def without_strays(names: list[str], counts: Vector) -> list[str]:
    """Leave out what may be other whole numbers, such as an hour, before or after the counts.

    They lack the word for votes that the counts' names share. Or else they are rarely 0, and yet
    do not fall as the counts rise, as the votes for a common label would.
    """
    if len(counted := [name for name in names if _COUNTED.fullmatch(key(name))]) > 2:
        return counted
    if len(counts) < _ENOUGH_ROWS:
        return names
    zeros = (counts == 0).mean(axis=0)
    is_flag = (counts.max(axis=0) == 1) & (zeros < 0.7)  # votes that common would sometimes be 2
    if (run := _steadiest_run(counts, (zeros <= 0.3) | is_flag)) is not None:
        return names[run]
    if len(sparse := np.flatnonzero(zeros > 0.3)) < 2:
        return names
    inner = counts[:, sparse[0] : sparse[-1] + 1]
    if inner.any(axis=1).mean() < 0.97:  # those items' votes are in the other columns
        return names

    def is_stray(at: int) -> bool:
        if sparse[0] <= at <= sparse[-1] or zeros[at] > 0.2:
            return False
        own, total, largest = counts[:, at], inner.sum(axis=1), inner.max(axis=1)
        sums = total, largest, largest / np.maximum(total, 1), (inner > 0).sum(axis=1)
        related = (np.corrcoef(own, rest)[0, 1] for rest in sums if np.ptp(own) and np.ptp(rest))
        return all(abs(correlation) * len(own) ** 0.5 < 2.5 for correlation in related)

    return [name for at, name in enumerate(names) if not is_stray(at)]


def _steadiest_run(counts: Vector, may_go: Mask) -> slice | None:
    """The columns left once those at the ends have gone that only make the totals less steady.

    None if the totals are not steady even then.
    """
    size = counts.shape[1]
    front, back = (min(int(np.cumprod(end).sum()), _MAX_STRAYS) for end in (may_go, may_go[::-1]))
    runs = [
        slice(a, size - b) for a in range(front + 1) for b in range(back + 1) if a + b < size - 1
    ]
    runs = [run for run in runs if np.ptp(counts[:, run], axis=0)[[0, -1]].any()] or runs[:1]
    best = min(reversed(runs), key=lambda run: round(sum_steadiness(counts[:, run]), 9))
    return best if sum_steadiness(counts[:, best]) < 0.4 else None


def ticks_by_person(sample: Sample, ticks: dict[str, Vector], plain: Reading) -> Iterator[Reading]:
    """The reading with a column for each annotator and label, as in ann_oak and bob_elm."""
    names = plain.roles["labels"]
    if "annotator" in plain.roles or not set(names) <= ticks.keys():
        return
    matrix = np.nan_to_num(np.array([ticks[name] for name in names]).T)
    rows, column = np.nonzero(matrix)
    if matrix.max() > 1 or (grid := tick_grid(names, rows, column)) is None:
        return
    people, labels = grid
    is_single = len(np.unique(rows * len(names) + people.codes[column])) == len(rows)
    support = agreement(rows, labels.codes[column]).support
    if is_single and len(sample) >= _MIN_ROWS:
        score = plain.score + (AGREEMENT if support > 0.5 else -0.5)
        yield replace(plain, layout="wide", score=score, doubtful=support <= 0.5, notes=[])
    elif support > 0.5 and len(set(labels)) > 2:
        yield replace(plain, layout="wide", score=plain.score + 0.5, doubtful=True, notes=[])
