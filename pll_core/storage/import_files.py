"""An import on disk: a table of items, a log of answers, the features and the pictures.

docs/projects.md lists the columns. The files never change, and nothing in them is pickled.
"""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet
from scipy import sparse

from pll_core.data.answer_log import DETAILS, all_answers
from pll_core.data.answers import ANONYMOUS, Answers
from pll_core.data.dataset import Dataset
from pll_core.data.metadata import BOX
from pll_core.data.receipt import Receipt
from pll_core.readers.merge.join_imports import Import
from pll_core.runtime.array_types import Arrays, Features, Indices
from pll_core.runtime.atomic_files import written_whole
from pll_core.runtime.progress import Progress
from pll_core.storage import array_files
from pll_core.storage.errors import RELOAD, reading
from pll_core.storage.photo_table import photo_table, photos_from
from pll_core.storage.picture_zip import store_pictures, stored_pictures

_TEXT_COLUMNS = {
    "items": "id",
    "parents": "parent",
    "texts": "text",
    "references": "picture_path",
    "picture_digests": "picture_digest",
    "picture_sources": "picture_source",
    "groups": "group",
    "gold": "gold",
    "truth": "truth",
}
_NAMES = ("labels", "annotators", "feature_names")
_METADATA = "metadata:"


def write_import(stem: Path, new: Import, progress: Progress) -> dict[str, Any]:
    """Write the files whose names begin with `stem`, and return the record that goes with them."""
    dataset = new.dataset
    entries = store_pictures(dataset, stem.with_suffix(".zip"), progress)
    pictured = [int(name) for name in entries if name.isdecimal()]
    tables = {"items": _item_table(dataset, pictured), "answers": _answer_log(dataset)}
    if dataset.photos is not None:
        tables["photos"] = photo_table(dataset.photos, entries)
    return {name: getattr(dataset, name) for name in _NAMES} | {
        "checksums": {name: _write_table(_file(stem, name), t) for name, t in tables.items()},
        "shapes": array_files.write(stem.with_suffix(".npz"), _feature_arrays(dataset.features)),
        "receipt": dataset.receipt.to_dict(),
        "encoders": dataset.encoders,
        "features_are_metadata": dataset.features_are_metadata,
        "has_votes": dataset.answers is not None,
        "replaces_anonymous": new.replaces_anonymous,
        "drawn": new.drawn,
    }


def read_import(stem: Path, record: dict[str, Any]) -> Import:
    items, log = (_read_table(_file(stem, n), record["checksums"][n]) for n in ("items", "answers"))
    fields: dict[str, Any] = {name: tuple(record[name]) for name in _NAMES}
    for field, column in _TEXT_COLUMNS.items():
        fields[field] = tuple(items[column].to_pylist()) if column in items.column_names else None
    shape, receipt = (len(items), len(fields["labels"])), Receipt.from_dict(record["receipt"])
    answers = _answers(log, fields["annotators"])
    if record["has_votes"]:
        fields |= {"answers": answers, "answer_details": log.select(DETAILS.names)}
    if BOX[0] in items.column_names:
        fields["boxes"] = np.column_stack([items[name].to_numpy() for name in BOX])
    if "options" in items.column_names:
        fields["allowed"] = np.zeros(shape, dtype=bool)
        fields["allowed"][_entries(items["options"])] = True
    if "photos" in record["checksums"]:
        photos = _read_table(_file(stem, "photos"), record["checksums"]["photos"])
        fields["photos"] = photos_from(photos, stem.with_suffix(".zip"))
    metadata = {
        n.removeprefix(_METADATA): items[n] for n in items.column_names if n.startswith(_METADATA)
    }
    pictured = set(np.flatnonzero(items["has_picture"].to_numpy()).tolist())
    dataset = Dataset(
        candidates=answers.sparse_tally(*shape),
        features=features_from(array_files.read(stem.with_suffix(".npz"), record["shapes"])),
        pictures=stored_pictures(stem.with_suffix(".zip"), pictured, len(items), receipt),
        metadata_table=pa.table(metadata) if metadata else None,
        receipt=receipt,
        encoders=dict(record["encoders"]),
        features_are_metadata=record["features_are_metadata"],
        **fields,
    )
    if len(record["label_ids"]) != shape[1]:
        raise ValueError("the labels do not fit their ids")
    return Import(
        dataset, record["label_ids"], record["replaces_anonymous"], bool(record.get("drawn"))
    )


def _item_table(dataset: Dataset, pictured: list[int]) -> pa.Table:
    size = len(dataset.items)
    columns = {
        column: pa.array(cells, pa.large_string())
        for field, column in _TEXT_COLUMNS.items()
        if (cells := getattr(dataset, field)) is not None
    }
    columns["has_picture"] = np.isin(np.arange(size), pictured)
    if dataset.boxes is not None:
        columns |= dict(zip(BOX, dataset.boxes.T, strict=True))
    if dataset.allowed is not None:
        columns["options"] = _lists(*np.nonzero(dataset.allowed), size=size)
    if (table := dataset.metadata_table) is not None:
        columns |= {_METADATA + name: table[name] for name in table.column_names}
    return pa.table(columns)


def _answer_log(dataset: Dataset) -> pa.Table:
    answers, details = all_answers(dataset)
    people = pa.array(dataset.annotators, pa.string())
    columns = {
        "item": answers.item,
        "annotator": people.take(pa.array(answers.annotator, mask=answers.annotator == ANONYMOUS)),
        "labels": _lists(answers.answer, answers.label, size=len(answers)),
        "count": answers.count,
        "is_set": np.zeros(len(answers), dtype=bool) if answers.is_set is None else answers.is_set,
    }
    return pa.table(columns | dict(zip(details.column_names, details.columns, strict=True)))


def _answers(log: pa.Table, annotators: tuple[str, ...]) -> Answers:
    people = pc.index_in(log["annotator"], pa.array(annotators, pa.string())).fill_null(ANONYMOUS)
    item, annotator = (column.to_numpy().astype(np.intp) for column in (log["item"], people))
    count, is_set = log["count"].to_numpy().astype(float), log["is_set"].to_numpy()
    return Answers(
        item, annotator, count, *_entries(log["labels"]), is_set if is_set.any() else None
    )


def _lists(rows: Indices, values: Indices, *, size: int) -> pa.Array:
    """A list of values for each row. `rows` are in rising order."""
    return pa.LargeListArray.from_arrays(np.searchsorted(rows, np.arange(size + 1)), values)


def _entries(lists: pa.ChunkedArray) -> tuple[Indices, Indices]:
    """The rows and values that `_lists` was given."""
    whole = lists.combine_chunks()
    return pc.list_parent_indices(whole).to_numpy(), whole.flatten().to_numpy().astype(np.intp)


def _feature_arrays(features: Features | None) -> Arrays:
    if features is None or not sparse.issparse(features):
        return {} if features is None else {"features": features}
    return array_files.sparse_parts("sparse", features)


def features_from(arrays: Arrays) -> Features | None:
    if "sparse.shape" not in arrays:
        return arrays.get("features")
    return array_files.sparse_from("sparse", arrays)


def _file(stem: Path, table: str) -> Path:
    return stem.with_name(f"{stem.name}.{table}.parquet")


def _write_table(file: Path, table: pa.Table) -> int:
    parquet.write_table(table, sink := pa.BufferOutputStream())
    content = sink.getvalue()
    with written_whole(file) as stream:
        stream.write(content)
    return zlib.crc32(content)


def _read_table(file: Path, checksum: int) -> pa.Table:
    with reading(file, RELOAD):
        if zlib.crc32(content := file.read_bytes()) != checksum:
            raise ValueError("not the table that was written")
        return parquet.ParquetFile(pa.BufferReader(content)).read()
