"""A run on disk: a JSON record beside plain arrays. Nothing is pickled."""

import json
import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pll_core.data.labels import LabelTable
from pll_core.data.outcomes import NONE
from pll_core.data.prior import Prior, PriorTable
from pll_core.inference.canonical_order import name_order, restored
from pll_core.inference.result import Recipe, Result
from pll_core.methods.base.problem import Fit
from pll_core.methods.registry import METHODS
from pll_core.runtime.array_types import Arrays, section
from pll_core.runtime.sparse_rows import SparseRows
from pll_core.storage import array_files
from pll_core.storage.errors import reading
from pll_core.storage.stored_data import StoredData

_FIT_ARRAYS = ("distributions", "influence", "labels", "conflict")
_FIT_RECORDS = ("history", "chosen", "notes")
_FIT_SECTIONS = ("model", "details", "trace", "people")
_PRIOR_AGAIN = "It held the last run's prior. Give that file again, or run without a prior."


def write_run(folder: Path, result: Result, table: LabelTable) -> tuple[str, dict[str, Any]]:
    """Write the arrays, and return their stem and the record. `table` is the one that it ran on."""
    stem, fit, dataset = f"run-{uuid.uuid4().hex}", result.fit, result.dataset
    arrays: Arrays = {}
    for name in _FIT_ARRAYS:
        if isinstance(values := getattr(fit, name), SparseRows):
            arrays |= array_files.sparse_parts(name, values.matrix)
        else:
            arrays[name] = values
    for part in _FIT_SECTIONS:
        arrays |= {f"{part}.{name}": v for name, v in (getattr(fit, part) or {}).items()}
    if prior := result.recipe.prior:
        items, arrays["prior.chances"] = prior.load()
        arrays["prior.items"] = np.frombuffer(json.dumps(items).encode(), np.uint8)
    reviewed = zip(dataset.items, dataset.reviewed or (), strict=False)
    return stem, {name: getattr(fit, name) for name in _FIT_RECORDS} | {
        "recipe": _record_of(result.recipe),
        "seconds": result.seconds,
        "checks": result.checks,
        "reviewed": {item: label for item, label in reviewed if label},
        "labels": dataset.labels,
        "label_ids": list(map(table.id_of, dataset.labels)),
        "model_columns": result.model_columns.tolist(),
        "shapes": array_files.write(folder / f"{stem}.npz", arrays),
    }


def _record_of(recipe: Recipe) -> dict[str, Any]:
    """The recipe as plain values. The prior's table is among the arrays."""
    record = {name: value for name, value in vars(recipe).items() if name != "prior"}
    for name in ("label_weights", "allow_none"):
        if not record.get(name):
            record.pop(name, None)
    if prior := recipe.prior:
        record["prior"] = [prior.name, prior.digest, prior.labels]
    return record


def _prior_table(arrays: Arrays) -> PriorTable:
    return PriorTable(json.loads(arrays["prior.items"].tobytes()), arrays["prior.chances"])


def _stored_prior_table(file: Path) -> PriorTable:
    with reading(file, _PRIOR_AGAIN), np.load(file, allow_pickle=False) as arrays:
        return _prior_table(arrays)


def recipe_from(record: dict[str, Any], file: Path, labels: LabelTable) -> Recipe:
    """The recipe of the run whose arrays are in `file`, under the labels' present names."""
    given = record["recipe"] | {"excluded": tuple(record["recipe"]["excluded"])}
    if "prior" in given:
        name, digest, columns = given["prior"]
        load = partial(_stored_prior_table, file)
        given["prior"] = Prior(name, digest, tuple(columns), (), load)
    recipe = Recipe(**given).under(labels)
    if recipe.method not in METHODS:
        raise ValueError("no such method")
    return recipe


def read_run(file: Path, record: dict[str, Any], data: StoredData) -> Result:
    """The run on its data, with its labels under their present names and in their present order."""
    arrays = array_files.read(file, record.get("shapes"))
    recipe = recipe_from(record, file, data.version.labels)
    if recipe.prior:  # a refit may remove the file while the result is still in use
        prior = replace(recipe.prior, load=partial(PriorTable, *_prior_table(arrays)))
        recipe = replace(recipe, prior=prior)
    fields: dict[str, Any] = {
        name: arrays[name] if name in arrays else SparseRows(array_files.sparse_from(name, arrays))
        for name in _FIT_ARRAYS
    }
    fields |= {name: record[name] for name in _FIT_RECORDS}
    fields |= {name: section(name, arrays) for name in _FIT_SECTIONS}
    fit = Fit(**fields)
    record = record if "labels" in record else record | _labels_of_format_2(record, data)
    now = list(map(data.version.labels.present_name, record["labels"], record["label_ids"]))
    renamed = dict(zip(record["labels"], now, strict=True))
    reviewed = {item: renamed[label] for item, label in record["reviewed"].items()}
    seen = data.dataset.with_reviewed(reviewed).without(recipe.excluded)
    seen = seen.with_labels([NONE] * (NONE in now))
    if [fields[name].shape for name in _FIT_ARRAYS] != [*[seen.shape] * 2, *[seen.shape[:1]] * 2]:
        raise ValueError("the arrays do not fit the data")
    place = {label.casefold(): column for column, label in enumerate(seen.labels)}
    columns = np.array([place[name.casefold()] for name in now])
    if (columns != np.arange(len(columns))).any():
        fit = restored(fit, np.arange(len(seen.items)), columns)
    for old, new in renamed.items() if data.version.labels.renames else ():
        fit.notes[:] = [note.replace(f'"{old}"', f'"{new}"') for note in fit.notes]
    checks = tuple(map(tuple, record["checks"]))
    order = columns[record["model_columns"]]
    return Result(seen, recipe, fit, record["seconds"], checks, label_order=order)


def _labels_of_format_2(record: dict[str, Any], data: StoredData) -> dict[str, Any]:
    """Those records do not list the labels, which were the import's and then the reviewers'."""
    edited = data.version.labels.renames
    dataset = data.imports()[0].dataset if edited else data.dataset
    labels = dataset.with_reviewed(record["reviewed"]).labels
    return {
        "labels": labels,
        "label_ids": [None] * len(labels),
        "model_columns": name_order(labels),
    }
