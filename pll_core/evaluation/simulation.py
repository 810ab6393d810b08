"""Simulated annotations: fewer votes, and captions for labelled pictures."""

from dataclasses import replace

import numpy as np

from pll_core.dataset import Dataset


def with_fewer_votes(dataset: Dataset, most: int, rng: np.random.Generator) -> Dataset:
    """Keep a random `most` of each item's answers."""
    assert dataset.answers is not None
    item = dataset.answers.item
    order = np.lexsort((rng.random(len(item)), item))
    rank = np.arange(len(item)) - np.searchsorted(item[order], item[order])
    return dataset.with_answers(np.sort(order[rank < most]))


def with_captions(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """Deal the items into scenes of two to four different people, whose caption names them all."""
    truth = dataset.label_indices(dataset.truth)
    waiting = list(rng.permutation(len(truth)))
    candidates, groups = np.zeros_like(dataset.candidates), [""] * len(truth)
    while waiting:
        size, scene = rng.integers(2, 5), dict[int, int]()
        for row in waiting:
            if len(scene) < size:
                scene.setdefault(truth[row], row)
        for row in scene.values():
            waiting.remove(row)
            candidates[row, list(scene)] = True
            groups[row] = f"scene {min(scene.values())}"
    return replace(
        dataset, candidates=candidates, answers=None, annotators=(), groups=tuple(groups)
    )
