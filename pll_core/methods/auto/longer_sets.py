"""Which label a candidate set may lack, judged by the sets of other items."""

import numpy as np
from scipy import sparse

from pll_core.runtime.array_types import Mask, Vector


def set_shares(candidates: Mask) -> Vector:
    """Each label's share of the items, if each item is split evenly among its candidates."""
    rows, labels = np.nonzero(candidates)
    shares = np.bincount(labels, 1 / np.bincount(rows)[rows], candidates.shape[1])
    return shares / max(shares.sum(), 1)


def longer_set_ratios(candidates: Mask) -> sparse.csr_array:
    """Items x labels: how many items list this item's set and that label, for each with its set.

    The entries of an item's own candidates, and those of an item without any, are 0.
    """
    codes = np.random.default_rng(0).integers(2**63, size=(candidates.shape[1],)).astype(np.uint64)
    rows, labels = np.nonzero(candidates)
    sums = np.zeros(len(candidates), np.uint64)  # equal for equal sets
    np.add.at(sums, rows, codes[labels])
    keys, first, set_of, counts = np.unique(
        sums, return_index=True, return_inverse=True, return_counts=True
    )
    longer, labels = np.nonzero(candidates[first])
    wanted = keys[longer] - codes[labels]
    shorter = np.searchsorted(keys, wanted) % len(keys)
    found = (keys[shorter] == wanted) & (wanted != 0)
    ratios = (counts[longer] / counts[shorter]).astype(np.float32)
    cells = (shorter[found], labels[found])
    return sparse.csr_array((ratios[found], cells), shape=(len(keys), len(codes)))[set_of]
