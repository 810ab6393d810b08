"""The papers' protocol on real candidate sets: test accuracy by cross-validation."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from pll_core.arrays import Indices
from pll_core.dataset import Dataset
from pll_core.evaluation.cells import Cells, Row
from pll_core.evaluation.metrics import calibration_error
from pll_core.methods.estimator import make_method
from pll_core.methods.registry import method_class
from pll_core.methods.settings import settings_of
from pll_core.pipeline import disambiguate

METHODS = ("auto", "pll-if-svm", "pll-if-nn", "pl-le")


def usual_folds(method: str) -> int:
    """The PLL-IF paper uses five folds; PL-LE and most others use ten."""
    return 5 if method.startswith("pll-if") else 10


def _fold(
    dataset: Dataset,
    method: str,
    settings: Mapping[str, Any],
    seed: int,
    train: Indices,
    test: Indices,
) -> Row:
    """The estimator gets raw features, so its scaling is learned inside the fold."""
    assert dataset.features is not None
    truth = dataset.label_indices(dataset.truth)
    known = np.array([bool(label) for label in dataset.truth or ()])
    started = time.perf_counter()
    model = make_method(method, random_state=seed, **settings)
    model.fit(dataset.features[train], dataset.candidates[train])
    seconds = time.perf_counter() - started
    test = test[known[test]]
    return {
        "test": model.score(dataset.features[test], truth[test]),
        "label": float((model.transduction_ == truth[train])[known[train]].mean()),
        "seconds": seconds,
    }


def cross_validate(
    name: str,
    dataset: Dataset,
    method: str,
    settings: Mapping[str, Any],
    folds: int,
    seed: int,
    cells: Cells,
) -> Row:
    splits = KFold(min(folds, len(dataset.items)), shuffle=True, random_state=seed).split(
        dataset.items
    )
    rows = [
        cells.get(
            dataset,
            f"{name}: {method} {dict(settings)}, seed {seed}, fold {number} of {folds}",
            partial(_fold, dataset, method, settings, seed, train, test),
        )
        for number, (train, test) in enumerate(splits, start=1)
    ]
    test = [row["test"] for row in rows]
    return {
        "folds": len(rows),
        "test accuracy": float(np.mean(test)),
        "spread": float(np.std(test, ddof=1)),
        "label accuracy in folds": float(np.mean([row["label"] for row in rows])),
        "seconds a fold": float(np.mean([row["seconds"] for row in rows])),
    }


def _whole_set(dataset: Dataset, method: str, settings: Mapping[str, Any], seed: int) -> Row:
    result = disambiguate(dataset, method, seed=seed, **settings)
    open_ = (dataset.candidates.sum(axis=1) > 1) & ~np.isnan(result.correct)
    error = calibration_error(result.confidence[open_], result.correct[open_])
    return {"label accuracy": result.accuracy, "calibration error": error}


def accuracy(
    name: str,
    dataset: Dataset,
    method: str,
    settings: Mapping[str, Any],
    folds: int | None,
    seed: int,
    cells: Cells,
) -> Row:
    """Test accuracy, with label accuracy and calibration on the whole set."""
    tested = cross_validate(
        name, dataset, method, settings, folds or usual_folds(method), seed, cells
    )
    del tested["label accuracy in folds"]
    description = f"{name}: {method} {dict(settings)}, seed {seed}, whole set"
    whole = cells.get(dataset, description, partial(_whole_set, dataset, method, settings, seed))
    return {"set": name, "method": method, **tested, **whole}


def departures(
    name: str, dataset: Dataset, method: str, folds: int, seed: int, cells: Cells
) -> Iterator[Row]:
    """The defaults, then each departure from the paper undone alone, then all but the rule."""
    declared = settings_of(method_class(method))
    papers = {key: setting.paper for key, setting in declared.items() if setting.paper is not None}
    trials: dict[str, dict[str, Any]] = {"defaults": {}} | {
        f"{key}={value}": {key: value} for key, value in papers.items()
    }
    if len(papers) > 1:
        trials["all but the rule" if "rule" in papers else "all"] = {
            k: v for k, v in papers.items() if k != "rule"
        }
    for title, settings in trials.items() if papers else ():
        row = cross_validate(name, dataset, method, settings, folds, seed, cells)
        yield {"set": name, "method": method, "as in the paper": title, **row}
