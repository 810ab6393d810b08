"""Splitting the items into random blocks of rows, which are worked on one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from pll_core.data.answers import Answers
from pll_core.methods.base.problem import Problem
from pll_core.runtime.array_types import Indices, Mask, Matrix

ROWS = 5000


def _fingerprints(features: Matrix, candidates: Mask) -> Indices:
    """A 64-bit number for each row, the same for equal rows."""
    prints = np.zeros(len(features), dtype=np.uint64)
    rng = np.random.default_rng(0)
    for table, word in ((features, np.uint32), (candidates, np.uint8)):
        count = table.shape[1] * table.itemsize // np.dtype(word).itemsize
        factors = rng.integers(2**63, size=count, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
        for start in range(0, len(table), 1000):
            words = np.ascontiguousarray(table[start : start + 1000]).view(word)
            prints[start : start + 1000] += words.astype(np.uint64) @ factors
    return prints


@dataclass(frozen=True, eq=False)
class Block:
    """Some `rows` of the problem. Identical items share a number in `copy_ids`.

    Copies are left out together: they would otherwise confirm each other's guess until it looked
    certain.
    """

    rows: Indices
    copy_ids: Indices

    @cached_property
    def copies(self) -> Indices:
        return np.bincount(self.copy_ids)[self.copy_ids]

    def sum_over_copies(self, values: Matrix) -> Matrix:
        """For each row, the sum of `values` over the item and its copies."""
        if self.copies.max() == 1:
            return values
        cells = (self.copy_ids, np.arange(len(values)))
        return (sparse.csr_array((np.ones(len(values), values.dtype), cells)) @ values)[
            self.copy_ids
        ]


def split_into_blocks(problem: Problem) -> list[Block]:
    """Random blocks of about `ROWS` items. Groups stay together, as do copies outside any group."""
    n_items = len(problem.candidates)
    copy_ids = np.arange(n_items)
    if problem.features is not None:
        prints = _fingerprints(problem.features, problem.candidates)
        _, first, distinct = np.unique(prints, return_index=True, return_inverse=True)
        copy_ids = np.where(problem.has_features, first[distinct], copy_ids)
    unit = copy_ids
    if problem.groups is not None:
        unit = np.where(problem.groups >= 0, n_items + problem.groups, copy_ids)
    block_of = np.random.default_rng(0).permutation(unit.max() + 1)[unit] % -(-n_items // ROWS)
    order = np.argsort(block_of, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(block_of[order])) + 1)
    return [Block(rows, np.unique(copy_ids[rows], return_inverse=True)[1]) for rows in parts]


def block_problems(problem: Problem, blocks: list[Block]) -> Iterator[Problem]:
    """Each block's part of the problem, without features, and without votes if it rests on them."""
    answers = problem.answers
    constraints = replace(problem.constraints_only(), prior=problem.prior, cues=problem.cues)
    if answers is None or problem.rests_on_votes:
        yield from (constraints.take(block.rows) for block in blocks)
        return
    block_of, position = np.empty((2, len(problem.candidates)), dtype=np.intp)
    for number, block in enumerate(blocks):
        block_of[block.rows], position[block.rows] = number, np.arange(len(block.rows))
    if len(blocks) > 1:
        answers = answers.take(np.argsort(block_of[answers.item], kind="stable"))
    ends = np.searchsorted(block_of[answers.item], np.arange(len(blocks) + 1))
    choice_ends = np.searchsorted(answers.answer, ends)
    for number, block in enumerate(blocks):
        own, choices = slice(*ends[number : number + 2]), slice(*choice_ends[number : number + 2])
        part = Answers(
            position[answers.item[own]],
            answers.annotator[own],
            answers.count[own],
            answers.answer[choices] - ends[number],
            answers.label[choices],
            None if answers.is_set is None else answers.is_set[own],
        )
        yield replace(constraints.take(block.rows), answers=part)
