"""Other libraries' answers to the same votes (the `peers` extra), used as their docs advise."""

import warnings
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from pll_core.arrays import Indices, Vector
from pll_core.dataset import Dataset

Peer = Callable[[Dataset], tuple[Indices, Vector]]


def available() -> dict[str, Peer]:
    """The installed peers, already imported so that imports are not timed."""
    peers: dict[str, Peer] = {}
    with warnings.catch_warnings(action="ignore"):
        if find_spec("crowdkit"):
            import crowdkit.aggregation  # noqa: F401

            peers["crowd-kit"] = crowd_kit_dawid_skene
        if find_spec("cleanlab"):
            import cleanlab.multiannotator  # noqa: F401

            peers["CROWDLAB"] = crowdlab
    return peers


def _votes(dataset: Dataset) -> pd.DataFrame:
    answers = dataset.answers
    assert answers is not None
    return pd.DataFrame(
        {
            "task": answers.item[answers.answer],
            "worker": answers.annotator[answers.answer],
            "label": answers.label,
        }
    )


def _for_all_items(
    dataset: Dataset, rows: Indices, labels: Indices, confidence: Vector
) -> tuple[Indices, Vector]:
    every, sure = np.full(len(dataset.items), -1), np.zeros(len(dataset.items))
    every[rows], sure[rows] = labels, confidence
    return every, sure


def crowd_kit_dawid_skene(dataset: Dataset) -> tuple[Indices, Vector]:
    from crowdkit.aggregation import DawidSkene

    with warnings.catch_warnings(action="ignore"):
        table = DawidSkene(n_iter=100).fit_predict_proba(_votes(dataset))
    labels = table.idxmax(axis=1).to_numpy(dtype=int)
    return _for_all_items(dataset, table.index.to_numpy(), labels, table.max(axis=1).to_numpy())


def crowdlab(dataset: Dataset) -> tuple[Indices, Vector]:
    """CROWDLAB over five-fold logistic regression on the majority vote.

    On noisy labels C = 0.01 makes it both more accurate and faster than scikit-learn's default.
    """
    from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label

    assert dataset.features is not None
    table = _votes(dataset).pivot(index="task", columns="worker", values="label")
    if table.count(axis=1).max() == 1:  # it refuses a table with no overlap, so repeat one vote
        table["again"] = [table.iloc[0].dropna().iloc[0]] + [np.nan] * (len(table) - 1)
    rows = table.index.to_numpy()
    features = np.nan_to_num(StandardScaler().fit_transform(dataset.features[rows]))
    with warnings.catch_warnings(action="ignore"):
        majority = get_majority_vote_label(table, verbose=False)
        classifier = LogisticRegression(C=0.01, max_iter=1000)
        folds = KFold(5, shuffle=True, random_state=0)
        predicted = np.zeros((len(rows), int(table.max(axis=None)) + 1))
        predicted[:, np.unique(majority)] = cross_val_predict(
            classifier, features, majority, cv=folds, method="predict_proba"
        )
        quality = get_label_quality_multiannotator(table, predicted, verbose=False)["label_quality"]
    labels = quality["consensus_label"].to_numpy(dtype=int)
    return _for_all_items(dataset, rows, labels, quality["consensus_quality_score"].to_numpy())
