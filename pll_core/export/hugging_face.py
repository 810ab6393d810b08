"""A Hugging Face dataset: Parquet files with the pictures inside, and a card that lists them."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet
from scipy import sparse

from pll_core.data.dataset import Dataset
from pll_core.export.file_tree import Files
from pll_core.export.original_pictures import PictureFile
from pll_core.export.training_set import TrainingSet
from pll_core.runtime.array_types import Indices

_SHARD_BYTES = 100 * 2**20
_SPLITS = ("train", "validation", "valid", "val", "dev", "test")
_IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_USAGE = """\
Load this folder with `datasets.load_dataset(FOLDER)`. `label` is a class label, and `soft_label`
has every label's probability, in the order of the class label's names."""

_Shard = dict[int, PictureFile | None]


def hugging_face(data: TrainingSet) -> Files:
    splits, counts = _splits(data.result.dataset, data.rows), dict[str, int]()
    rows = data.rows[np.argsort(splits[data.rows], kind="stable")]
    for split, shard in _shards(data.examples(rows), splits):
        counts[split] = counts.get(split, 0) + 1
        yield f"data/{split}-{counts[split] - 1:05}.parquet", _parquet(data, shard)
    files = "".join(f"  - split: {split}\n    path: data/{split}-*.parquet\n" for split in counts)
    card = f"---\nconfigs:\n- config_name: default\n  data_files:\n{files}---\n\n"
    yield "README.md", (card + data.read_me(_USAGE)).encode()


def _splits(dataset: Dataset, rows: Indices) -> Any:
    """Each item's split: its metadata `split` if that names a usual one for all these rows."""
    for name, cells in dataset.other_columns().items():
        if name.casefold() == "split":
            given = pc.utf8_lower(cells).to_numpy(zero_copy_only=False)
            if set(given[rows]) <= set(_SPLITS):
                return given
    return np.full(len(dataset.items), "train", dtype=object)


def _shards(
    examples: Iterator[tuple[int, PictureFile | None]], splits: Any
) -> Iterator[tuple[str, _Shard]]:
    split, shard, size = "", _Shard(), 0
    for row, picture in examples:
        if shard and (splits[row] != split or size > _SHARD_BYTES):
            yield split, shard
            shard, size = {}, 0
        split, shard[row] = splits[row], picture
        size += len(picture.content) if picture else 1000
    yield split, shard


def _parquet(data: TrainingSet, shard: _Shard) -> bytes:
    rows, dataset = np.array(list(shard)), data.result.dataset
    plain = pa.Table.from_pandas(data.columns(rows), preserve_index=False)
    columns = {
        name: cells.cast(pa.string()) if cells.type in (pa.large_string(), pa.null()) else cells
        for name, cells in zip(plain.column_names, plain.columns, strict=True)
    }
    columns["label"] = pa.array(
        np.searchsorted(data.classes, data.result.fit.labels[rows]), pa.int64()
    )
    columns |= {name: pa.array(each) for name, each in data.soft_labels(rows, data.classes).items()}
    names = [dataset.labels[column] for column in data.classes]
    features: dict[str, Any] = {"label": {"_type": "ClassLabel", "names": names}}
    if pictures := [picture for picture in shard.values() if picture]:
        images = pa.array([{"bytes": picture.content} for picture in pictures], _IMAGE)
        columns = {"image": images} | columns | {"original": [p.original for p in pictures]}
        features["image"] = {"_type": "Image"}
    elif not dataset.texts and dataset.features is not None:
        vectors = dataset.features[rows]
        columns["features"] = list(vectors.toarray() if sparse.issparse(vectors) else vectors)
    table = pa.table(
        columns, metadata={"huggingface": json.dumps({"info": {"features": features}})}
    )
    parquet.write_table(table, sink := pa.BufferOutputStream(), 100 if pictures else 10_000)
    return sink.getvalue().to_pybytes()
