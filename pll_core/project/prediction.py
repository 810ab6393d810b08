"""Labelling new items with a project's model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pll_core.data.dataset import Dataset
from pll_core.data.labels import natural_key
from pll_core.data.metadata import PHOTO_COLUMNS, typed
from pll_core.data.outcomes import OUTCOMES
from pll_core.features.encoders.embed import embedded
from pll_core.features.encoders.names import FACES
from pll_core.inference.label_columns import label_columns
from pll_core.inference.look_alikes import resembled_labels
from pll_core.inference.result import Result
from pll_core.methods.base.shrinkage import trust_in
from pll_core.methods.registry import build_method
from pll_core.numerics.probability import argmax_mask, random_choice
from pll_core.readers.new_items import read_new_items
from pll_core.readers.photos.read_photos import read_photos
from pll_core.readers.photos.recognise import adds_photos
from pll_core.readers.photos.survey import PhotoJob
from pll_core.readers.tables.inputs import Input
from pll_core.runtime.array_types import Features, Matrix, Vector, rows_with_features
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress
from pll_core.runtime.sparse_rows import as_matrix

LACKING = "The new items lack"
_Predicted = tuple[Sequence[str], Matrix, Any, Vector]  # names, chances, labels, confidences


def predict(
    result: Result, paths: Sequence[Input], progress: Progress, *, probabilities: bool = False
) -> tuple[pd.DataFrame, Dataset]:
    """A table of item, label and confidence, and the new items as they were read."""
    known, model = result.dataset, result.fit.model
    if not model["uses_features"]:
        raise InputError(
            f"The project's run ({result.recipe.method}) learned nothing from features, "
            "so it cannot label new items. Run auto on data with features, pictures or text."
        )
    if adds_photos(paths, known):
        faces = known.encoders.get("image") == FACES
        new = read_photos(PhotoJob(paths, faces, finds_names=False), progress)
    else:
        new = read_new_items(paths, () if known.encoders else known.feature_names)
    if known.encoders and new.encoders != known.encoders:
        later = {name.partition("[")[0] for name in known.later_features}
        if lacking := [k for k in known.encoders if not new.content(k) and k not in later]:
            raise InputError(
                f"The project was built on {lacking[0]}s, and the new items have none. "
                "Pass them too."
            )
        new = embedded(new.without_features(), known.encoders, progress, known.texts)
    features = _aligned(known, new)
    has_features = rows_with_features(features)
    predicted = _by_resemblance if result.is_pairwise else _by_the_model
    names, chances, labels, confidence = predicted(result, features)
    columns = {
        "item": new.items,
        "label": np.where(has_features, labels, ""),
        "confidence": np.where(has_features, confidence, np.nan),
    }
    if probabilities:
        each = label_columns("p", names, chances)
        for name in sorted(each.keys() - {"p_none"}, key=lambda name: natural_key(name[2:])):
            columns[name] = np.where(has_features, each[name], np.nan)
    if new.photos is not None:
        columns |= {name: typed(new.other_columns()[name]) for name in PHOTO_COLUMNS}
    return pd.DataFrame(columns), new


def _by_the_model(result: Result, features: Features) -> _Predicted:
    model = result.fit.model
    chances = build_method(result.recipe.method, result.recipe.settings).predict(model, features)
    names = [result.dataset.labels[column] for column in result.model_columns]
    chosen = random_choice(argmax_mask(chances), np.random.default_rng(result.recipe.seed))
    trust = trust_in(model)
    chances = trust * chances + (1 - trust) / len(names)
    labels = np.array([name * (name not in OUTCOMES) for name in names], dtype=object)[chosen]
    return names, chances, labels, chances.max(axis=1)


def _by_resemblance(result: Result, features: Features) -> _Predicted:
    """An item that is likeliest to be somebody else gets no label, with the chance of that."""
    names, chances = result.dataset.labels, resembled_labels(result, features)
    table = as_matrix(chances)
    best, other = table.max(axis=1).toarray(), 1 - table.sum(axis=1)
    labels = np.where(best > other, np.array(names, dtype=object)[table.argmax(axis=1)], "")
    return names, chances, labels, np.maximum(best, other)


def _aligned(known: Dataset, new: Dataset) -> Features:
    """The new features in the project's columns: by name, or in order where either has no names.

    Columns that the project gained later may be missing. They count as gaps, with a note.
    """
    assert known.features is not None
    later, width = set(known.later_features), known.features.shape[1]
    first = [name for name in known.feature_names if name not in later]
    features, names = new.features, list(new.feature_names)
    nameless = any(all(n.endswith("]") for n in own) for own in (first, names))
    by_name = bool(first) and set(first) <= set(names)
    if features is not None and nameless and not by_name:
        if features.shape[1] == width:
            return features
        names = first if features.shape[1] == len(first) else names
    column = {name: number for number, name in enumerate(names)}
    missing = [name for name in first if name not in column]
    if features is None or missing or not first:
        raise InputError(
            f"The new items need the project's {width - len(later)} features, and lack "
            f"{quoted(missing) or 'them'}. Give them the same columns."
        )
    if absent := [name for name in known.later_features if name not in column]:
        new.receipt.note(
            f"{LACKING} {counted(len(absent), 'feature')} that the project gained later "
            f"({quoted(absent, 3)}), so the average of its items stood in."
        )
        features = _with_averages(features, known, absent)
        column |= {name: at for at, name in enumerate(absent, len(names))}
    return features[:, [column[name] for name in known.feature_names]]


def _with_averages(features: Features, known: Dataset, names: Sequence[str]) -> Features:
    """The features with a further column for each name, which holds its mean in the project."""
    assert known.features is not None
    column = {name: number for number, name in enumerate(known.feature_names)}
    values = known.features[:, [column[name] for name in names]]
    means = values.mean(axis=0) if sparse.issparse(values) else np.nanmean(values, axis=0)
    block = np.tile(means, (features.shape[0], 1)).astype(features.dtype)
    if sparse.issparse(features):
        return sparse.hstack([features, sparse.csr_array(block)], format="csr")
    block[~rows_with_features(features)] = np.nan
    return np.hstack([features, block])
