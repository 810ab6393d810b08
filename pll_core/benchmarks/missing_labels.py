"""`auto` with and without "none of the candidates", on sets that have lost their true label."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pll_core.analysis.scoring.measurements import Measurement, MeasurementCache, Row
from pll_core.analysis.scoring.metrics import calibration_error, has_truth
from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE
from pll_core.inference.pipeline import disambiguate

SHARE, DRAWS = 0.15, 3
CHANGES = ("kept", "removed", "replaced")


def with_true_labels(dataset: Dataset, change: str, rng: np.random.Generator) -> Dataset:
    """The dataset with the true label of `SHARE` of the items removed from its set, or replaced.

    It is removed only from sets of two or more, so that none becomes empty. It is replaced by a
    label from outside the set, in proportion to how often that is a false candidate.
    """
    if change == "kept":
        return dataset
    candidates, truth = dataset.candidates.copy(), dataset.label_indices(dataset.truth)
    sizes, holds = candidates.sum(axis=1), (truth >= 0) & candidates[np.arange(len(truth)), truth]
    can_change = sizes > 1 if change == "removed" else sizes < candidates.shape[1]
    rows = rng.permutation(np.flatnonzero(holds & can_change))[: round(SHARE * len(truth))]
    if change == "replaced":
        false = candidates.sum(axis=0) - np.bincount(truth[holds], minlength=candidates.shape[1])
        keys = rng.exponential(size=(len(rows), len(false))) / (false + 1e-9)
        candidates[rows, np.where(candidates[rows], np.inf, keys).argmin(axis=1)] = True
    candidates[rows, truth[rows]] = False
    return replace(dataset, candidates=candidates)


def _one_draw(dataset: Dataset, change: str, seed: int) -> Row:
    dataset = with_true_labels(dataset, change, np.random.default_rng(seed))
    truth, rows = dataset.label_indices(dataset.truth), np.flatnonzero(has_truth(dataset))
    is_none = ((truth < 0) | ~dataset.candidates[np.arange(len(truth)), truth])[rows]
    wanted = np.where(is_none, NONE, np.array(dataset.truth)[rows])
    plain, result = (disambiguate(dataset, seed=seed, allow_none=on) for on in (False, True))
    before, right = (np.array(run.outcomes)[rows] == wanted for run in (plain, result))
    chance = result.distributions[rows, np.full(len(rows), result.dataset.column(NONE))]
    return {
        "right without none": float(before.mean()),
        "right with none": float(right.mean()),
        "calibration error": calibration_error(result.confidence[rows], right),
        "share of none": float(is_none.mean()),
        "its estimate": float(chance.mean()),
        "its calibration error": calibration_error(chance, is_none.astype(float)),
    }


def gains(name: str, dataset: Dataset, seed: int, cache: MeasurementCache) -> Iterator[Row]:
    """For each of `CHANGES`, the means over `DRAWS` seeds.

    An item is right if it gets its true label, or none when its set lacks that label.
    """
    for change in CHANGES:
        draws = cache.all(
            [
                Measurement(
                    f"{name}: true labels {change}, seed {draw}",
                    dataset,
                    {"true labels": change, "seed": draw},
                    partial(_one_draw, dataset, change, draw),
                )
                for draw in range(seed, seed + DRAWS)
            ]
        )
        means = {key: float(np.mean([row[key] for row in draws])) for key in draws[0]}
        yield {"set": name, "true labels": change, **means}
