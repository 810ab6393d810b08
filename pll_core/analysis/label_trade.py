"""Each label's precision and recall, and how another weight for it would trade them."""

import numpy as np
import pandas as pd

from pll_core.inference.label_weights import weight_vector
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices, Mask, Vector
from pll_core.runtime.sparse_rows import as_matrix, packed_rows

WEIGHTS = (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0)


def label_quality(result: Result) -> pd.DataFrame:
    """For each label: its items, and the precision and recall that the probabilities expect."""
    labelled, size = result.fit.labels >= 0, len(result.dataset.labels)
    given = result.fit.labels[labelled]
    items = np.bincount(given, minlength=size)
    right = np.bincount(given, result.distributions[labelled, given], size)
    expected = labelled @ as_matrix(result.distributions)
    return pd.DataFrame(
        {
            "label": result.dataset.labels,
            "items": items,
            "precision": right / np.where(items > 0, items, np.nan),
            "recall": right / np.where(expected > 0, expected, np.nan),
        }
    )


def label_trade(result: Result, column: int) -> pd.DataFrame:
    """For each of `WEIGHTS` and the run's own: the items that would get the label.

    `precision` and `recall` are those that the probabilities expect. Where true labels are known,
    `true precision` and `true recall` are measured on those items.
    """
    dataset, labelled = result.dataset, result.fit.labels >= 0
    weights = weight_vector(result.recipe.label_weights, dataset.labels)
    tried, weights[column] = sorted({*WEIGHTS, float(weights[column])}), 0
    rival = np.zeros(len(labelled))
    for part, columns, values in packed_rows(result.fit.distributions):
        rival[part] = (values * weights[columns]).max(axis=1)
    own, chances = result.fit.distributions[:, column], result.distributions[:, column] * labelled
    known = np.array([bool(label) for label in dataset.truth or [""] * len(own)])
    true = (dataset.label_indices(dataset.truth) == column)[known].astype(float)
    rows = []
    for weight in tried:
        given = labelled & (weight * own > rival)
        row = {"weight": weight, "items": int(given.sum())}
        row["precision"], row["recall"] = _precision_and_recall(given, chances)
        if true.any():
            row["true precision"], row["true recall"] = _precision_and_recall(given[known], true)
        rows.append(row)
    return pd.DataFrame(rows)


def likeliest_others(result: Result, column: int, count: int) -> Indices:
    """The items that did not get this label and are likeliest to have it."""
    open_ = (result.fit.labels >= 0) & (result.fit.labels != column)
    chances = result.distributions[:, column] * open_
    rows = np.argsort(-chances, kind="stable")[:count]
    return rows[chances[rows] > 0]


def _precision_and_recall(given: Mask, members: Vector) -> tuple[float, float]:
    right = float(members[given].sum())
    return right / (int(given.sum()) or np.nan), right / (float(members.sum()) or np.nan)
