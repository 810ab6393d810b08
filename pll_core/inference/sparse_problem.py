"""A dataset as the pairwise model sees it."""

from collections.abc import Sequence

import numpy as np
from pandas.util import hash_array

from pll_core.data.caption_cues import cue_factors
from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE, NOT_A_FACE
from pll_core.inference.canonical_order import group_numbers, renumbered
from pll_core.methods.pairwise.entries import Entries
from pll_core.runtime.array_types import Indices, Vector
from pll_core.runtime.sparse_rows import SparseRows, row_of_each_entry

_VOTE_LOG_ODDS = 2.0  # of a vote beside a candidate set


def sorted_entries(
    dataset: Dataset, rows: Indices, columns: Indices, distinct_groups: bool
) -> Entries:
    """The dataset without its truth, with items and labels in these orders."""
    matrix, width = dataset.candidate_matrix, len(columns)
    none, absent = (dataset.column(outcome) for outcome in (NONE, NOT_A_FACE))
    named = np.flatnonzero(~np.isin(dataset.fixed, (-1, none, absent)))
    items = np.r_[row_of_each_entry(matrix), named]
    labels = np.r_[matrix.indices, dataset.fixed[named]]
    keys = renumbered(items, rows).astype(np.int64) * width + renumbered(labels, columns)
    keys, first = np.unique(keys, return_index=True)
    groups = group_numbers(dataset, distinct_groups)
    groups = np.full(len(rows), -1) if groups is None else groups[rows]
    return Entries(
        keys // width,
        keys % width,
        np.r_[_cues(dataset), np.zeros(len(named))][first],
        renumbered(dataset.fixed, columns)[rows],
        np.where(groups < 0, groups.max() + 1 + np.arange(len(rows)), groups),
        ((dataset.fixed == absent) & (absent >= 0))[rows],
        None if dataset.features is None else dataset.features[rows],
        width,
        int(renumbered(np.array([none]), columns)[0]),
    )


def drawn_lots(entries: Entries, items: Sequence[str], labels: Sequence[str], seed: int) -> Vector:
    """A number from 0 to 1 for each entry, which depends only on its two names and the seed.

    A tie therefore falls the same way after a change elsewhere in the data.
    """
    item, label = (hash_array(np.array(n, dtype=object), categorize=False) for n in (items, labels))
    salt = np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
    return hash_array(hash_array(item ^ salt)[entries.rows] ^ label[entries.columns]) / 2.0**64


def _cues(dataset: Dataset) -> Vector:
    """For each stored candidate: what its caption says, and the votes for it."""
    cues, answers, matrix = cue_factors(dataset), dataset.answers, dataset.candidate_matrix
    if answers is None or answers.is_set is None:
        return cues
    votes = SparseRows(answers.take(np.flatnonzero(~answers.is_set)).sparse_tally(*dataset.shape))
    return cues + _VOTE_LOG_ODDS * np.minimum(votes[row_of_each_entry(matrix), matrix.indices], 4)
