"""Choosing between the pairwise model and the kernel model, by their fit to the annotations."""

import numpy as np

from pll_core.methods.base.problem import Fit
from pll_core.methods.pairwise.entries import Entries
from pll_core.methods.pairwise.model import PAIRWISE, Comparison
from pll_core.numerics.probability import softmax
from pll_core.runtime.array_types import Indices, Vector

KEYS = ("model", "own candidates preferred to another item's")  # what it adds to `Fit.chosen`
_MOST_LABELS, _MOST_CELLS, _ITEMS_PER_LABEL = 500, 10_000_000, 5
_FEW_LABELS = 50  # with so few, items x labels costs no more than the features do
_ITEMS, _DECOYS = 2_000, 4
_STANDARD_ERRORS = 2.0


def kernel_is_worth_trying(entries: Entries) -> bool:
    """It needs several items for each label, and its cost is items x labels."""
    items, labels = entries.shape
    affordable = labels <= _FEW_LABELS or (labels <= _MOST_LABELS and items * labels <= _MOST_CELLS)
    return entries.features is not None and affordable and items >= _ITEMS_PER_LABEL * labels


def better_fit(comparison: Comparison, pairwise: Fit, kernel: Fit) -> Fit:
    """The fit that is clearly better at telling an item's candidates from another item's.

    Both judge an item without its own annotation. Where items compete in groups, as in photos, the
    pairwise model takes a draw, since it knows about people who are never named. Elsewhere the
    kernel model does, since it is less misled by false candidates that similar items share.
    """
    entries, rng = comparison.entries, np.random.default_rng(0)
    annotated = np.unique(entries.rows)
    items = rng.permutation(annotated)[:_ITEMS]
    owners = np.c_[items, rng.choice(annotated, (len(items), _DECOYS))].ravel()
    starts = np.searchsorted(entries.rows, np.arange(len(entries.fixed) + 1))
    sizes = np.diff(starts)[owners]
    sets = np.repeat(np.arange(len(owners)), sizes)
    at = starts[owners][sets] + np.arange(len(sets)) - (sizes.cumsum() - sizes)[sets]
    asking, columns = sets // (_DECOYS + 1), entries.columns[at]
    chances = pairwise.distributions[entries.rows, entries.columns]
    unseen = comparison.as_unnamed(chances)[items[asking]]
    by_pairs = comparison.support(items[asking], columns).fit(chances, unseen)
    logits = kernel.influence[items] + np.log(kernel.distributions.mean(axis=0) + 1e-9)
    logits[:, entries.none] = -np.inf
    expected = softmax(logits)
    by_kernel = (expected / np.maximum(expected.mean(axis=0), 1e-12))[asking, columns]
    wins = [_wins(ratios, sets, sizes) for ratios in (by_kernel, by_pairs)]
    lead = wins[0] - wins[1]
    margin = _STANDARD_ERRORS * lead.std() / np.sqrt(len(lead))
    in_groups = len(np.unique(entries.groups)) < len(entries.groups)
    better = lead.mean() > margin if in_groups else lead.mean() >= -margin
    scores = {
        name: round(float(each.mean()), 3)
        for name, each in zip(("kernel", PAIRWISE), wins, strict=True)
    }
    fit = kernel if better else pairwise
    fit.chosen.update(zip(KEYS, ("kernel" if better else PAIRWISE, scores), strict=True))
    return fit


def _wins(ratios: Vector, sets: Indices, sizes: Indices) -> Vector:
    """For each item, the share of the other sets whose mean ratio is below that of its own."""
    means = (np.bincount(sets, ratios) / sizes).reshape(-1, _DECOYS + 1)
    return (
        1 + np.sign(np.round(np.log(means[:, :1] + 1e-300) - np.log(means[:, 1:] + 1e-300), 6))
    ).mean(axis=1) / 2
