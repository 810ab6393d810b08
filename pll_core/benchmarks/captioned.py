"""Naming the faces of an archive from its raw photos and captions."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pll_core.analysis.scoring.measurements import Row
from pll_core.analysis.scoring.metrics import calibration_error
from pll_core.data.dataset import Dataset
from pll_core.inference.pipeline import disambiguate
from pll_core.readers.load import load
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError

_COLUMNS = ["photo", "x", "y", "label"]


def captioned_archive(folder: Path, seed: int) -> Iterator[Row]:
    """The folder has captions.csv, photos/ and truth.csv, with a point on each scored face."""
    file = folder / "truth.csv"
    truth = pd.read_csv(file, dtype=str, keep_default_na=False) if file.is_file() else None
    if truth is None or not set(_COLUMNS) <= set(truth.columns):
        raise InputError(f"{file} must have the columns {', '.join(_COLUMNS)}. See docs/names.md.")
    dataset = load(folder / "captions.csv", items=folder / "photos", faces=True)
    for cues, data in (("used", dataset), ("left out", without_cues(dataset))):
        yield {"set": folder.resolve().name, "cues": cues} | scored(data, truth, seed)


def without_cues(dataset: Dataset) -> Dataset:
    """The same names, with nothing on where people stand or whether they are pictured."""
    photos = (
        replace(photo, mentions=tuple(mention._replace(cue="") for mention in photo.mentions))
        for photo in dataset.photos or ()
    )
    return dataset.updated(photos=tuple(photos))


def scored(dataset: Dataset, truth: pd.DataFrame, seed: int) -> Row:
    """A face is right if a box holds its point and has its label, which is empty for none."""
    result, rows = disambiguate(dataset, seed=seed), _boxes_at(dataset, truth)
    found, wanted = rows >= 0, truth["label"].str.casefold().to_numpy(object)
    given = np.array([label.casefold() for label in result.labels], dtype=object)
    right = found & (given[rows] == wanted)
    offered = {(p.id, m.name.casefold()) for p in dataset.photos or () for m in p.mentions}
    named = [
        (photo, name) in offered for photo, name in zip(truth["photo"], wanted, strict=True) if name
    ]
    return {
        "faces": len(truth),
        "names": len(dataset.labels),
        "right": float(right.mean()),
        "unnamed found": float(right[wanted == ""].mean()),
        "calibration error": calibration_error(result.confidence[rows[found]], right[found]),
        "detected": float(found.mean()),
        "names read": float(np.mean(named)),
    }


def _boxes_at(dataset: Dataset, truth: pd.DataFrame) -> Indices:
    """For each point, the row of the box around it whose centre is nearest; -1 if there is none."""
    assert dataset.boxes is not None
    boxes = pd.DataFrame(dataset.boxes, columns=["left", "top", "w", "h"]).assign(
        photo=dataset.parents
    )
    points = truth[["photo", "x", "y"]].reset_index(drop=True).reset_index(names="point")
    pairs = points.merge(boxes.reset_index(names="row"), on="photo")
    sizes = np.array([dataset.photo_by_id[photo].size for photo in pairs["photo"]]).reshape(-1, 2)
    corners, extents = pairs[["left", "top"]].to_numpy(), pairs[["w", "h"]].to_numpy()
    offsets = (pairs[["x", "y"]].to_numpy(float) / sizes - corners) / extents - 0.5
    pairs["away"] = np.abs(offsets).max(axis=1)
    nearest = pairs[pairs["away"] <= 0.5].sort_values("away").drop_duplicates("point")
    rows = np.full(len(truth), -1)
    rows[nearest["point"]] = nearest["row"]
    return rows
