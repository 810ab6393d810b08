"""Labelling new items by the items of a pairwise run that they resemble."""

import numpy as np
from scipy import sparse

from pll_core.inference.result import Result
from pll_core.methods.pairwise.likeness import NEIGHBOURS, Likeness, unit_points
from pll_core.methods.pairwise.model import PAIRWISE, SEEN_ONCE
from pll_core.methods.pairwise.people import name_chances
from pll_core.numerics.neighbours import nearest
from pll_core.runtime.array_types import Features, Matrix, unpack
from pll_core.runtime.sparse_rows import SparseRows


def resembled_labels(result: Result, features: Features) -> Matrix:
    """New items x the result's labels. What a row lacks of 1 is the chance of somebody else."""
    known, model = result.dataset, result.fit.model
    rows = np.flatnonzero(result.named & known.has_features)
    shape = features.shape[0], len(known.labels)
    chances: Matrix = SparseRows.of([], rows[:0], rows[:0], shape)
    if not len(rows):
        return chances
    points = unit_points(known.features, len(known.items))[rows]
    distances, found = nearest(points, NEIGHBOURS, unit_points(features, shape[0], known.features))
    values = unpack(Likeness, PAIRWISE, model).ratio(1 - distances.ravel() ** 2 / 2)
    cells = np.repeat(np.arange(shape[0]), found.shape[1]), rows[found.ravel()]
    ratios = sparse.csr_array((values, cells), shape=(shape[0], len(known.items)))
    own = rows, result.fit.labels[rows]
    given = sparse.csr_array((result.confidence[rows], own), shape=known.shape)
    table = name_chances(ratios, given, float(model[SEEN_ONCE])).tocoo()
    chances = SparseRows.of(table.data, table.row, table.col, shape)
    return chances
