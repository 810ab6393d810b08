"""Files about the items themselves: features, pictures, text, and known labels."""

import io
import zipfile
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from scipy import sparse

from pll_core.errors import InputError, quoted
from pll_core.pictures import Picture, UnreadablePictureError
from pll_core.readers.cells import clean
from pll_core.readers.columns import Columns
from pll_core.readers.matlab import is_matlab, matrices
from pll_core.readers.media import FileIndex, is_picture_name, list_files
from pll_core.readers.reading import Choices, ItemData
from pll_core.readers.roles import NAMES, key
from pll_core.readers.source import Source
from pll_core.readers.table import cell_text
from pll_core.readers.tables import read_table
from pll_core.receipt import FileReceipt, Receipt

_ITEM_ROLES = ("item", "features", "image", "text", "group", "truth", "gold")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".gz", ".npz", ".npy")


@dataclass
class ItemFiles:
    """All that the `--items` paths hold."""

    data: list[ItemData] = field(default_factory=list)
    pictures: list[tuple[str, Picture]] = field(default_factory=list)


def is_bundle(path: Path) -> bool:
    """Whether this is a folder or a zip of files, rather than a workbook or an npz."""
    return path.is_dir() or (path.suffix.lower() == ".zip" and path.exists())


def read_items(
    path: Path,
    name: str,
    known: Collection[str],
    choices: Choices,
    receipt: Receipt,
    found: ItemFiles,
) -> None:
    """Add what `path` holds to `found`. `known` are the ids in the annotations."""
    if is_bundle(path):
        _read_bundle(path, name, known, choices, receipt, found)
    elif is_picture_name(path.name) and path.is_file():
        found.pictures.append((path.name, Picture(path.resolve())))
    else:
        found.data.append(_read_file(Source.open(path, name), known, choices, receipt))


def _read_file(
    source: Source, known: Collection[str], choices: Choices, receipt: Receipt
) -> ItemData:
    if (
        source.suffix in (".npy", ".npz")
        or source.content.startswith(b"\x93NUMPY")
        or is_matlab(source)
    ):
        data = _read_arrays(source, len(known))
        receipt.files.append(FileReceipt(source.name, "feature array", data.size))
        return data
    table = read_table(source)
    roles = {role: names for role, names in choices.columns.items() if role in _ITEM_ROLES}
    columns = Columns(table, Choices(columns=roles), strict=False)
    if not columns.matching("item") and (first := columns.free[:1]):
        cells = set(table.text(first[0]))
        if len(cells) == len(table) and 2 * len(cells.intersection(known)) > min(
            len(cells), len(known)
        ):
            columns.claim("item", first[0])
    columns.claim_item()
    data = columns.item_data()
    receipt.files.append(FileReceipt(source.name, "item table", len(table), columns.roles))
    for note in table.notes + columns.notes:
        receipt.note(note)
    if data.features is None and not data.fields:
        receipt.note(f"{source.name} holds no features, pictures or text that could be used.")
    return data


def _load_numpy(source: Source) -> dict[str, Any]:
    try:
        loaded = np.load(io.BytesIO(source.content), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"features": loaded}
        if {"format", "shape", "data"} <= set(loaded):
            return {"features": sparse.load_npz(io.BytesIO(source.content)).toarray()}
        return dict(loaded)
    except (ValueError, OSError, EOFError, MemoryError, KeyError, zipfile.BadZipFile):
        raise InputError(
            f"{source.name} is damaged, or holds Python objects, which are never loaded. "
            "Save plain arrays of numbers, with ids as dtype str."
        ) from None


def _read_arrays(source: Source, n_items: int) -> ItemData:
    arrays = matrices(source) if is_matlab(source) else _load_numpy(source)
    id_names = [
        n for n, a in arrays.items() if a.ndim == 1 and key(n).removesuffix("s") in NAMES["item"]
    ]
    numeric = [
        n for n, a in arrays.items() if a.dtype.kind in "biuf" and a.ndim and n not in id_names
    ]
    usual = [n for n in numeric if key(n) in ("features", "x", "data", "embeddings")]
    options = usual or [name for name in numeric if arrays[name].ndim > 1] or numeric
    if len(options) != 1 or not arrays[options[0]].size:
        raise InputError(
            f"{source.name}: cannot tell which array holds the features among "
            f'{quoted(arrays) or "none"}. Save one array of numbers, called "features".'
        )
    values = arrays[options[0]]
    if is_matlab(source) and len(values) != n_items:
        values = values.T
    values = values.reshape(len(values), -1).astype(float)
    ids = None
    if id_names:
        stored = arrays[id_names[0]]
        ids = [
            clean(cell_text(v.decode(errors="replace") if isinstance(v, bytes) else v))
            for v in stored.tolist()
        ]
        if len(ids) != len(values):
            raise InputError(
                f"{source.name} has {len(ids):,} ids but {len(values):,} rows. Save one id per row."
            )
    stem = "" if ids else source.name  # arrays without ids can only stand side by side
    names = [f"{stem}[{n} of {values.shape[1]}]" for n in range(values.shape[1])]
    return ItemData(
        source.name, ids, len(values), np.where(np.isfinite(values), values, np.nan), names
    )


def _read_bundle(
    path: Path,
    name: str,
    known: Collection[str],
    choices: Choices,
    receipt: Receipt,
    found: ItemFiles,
) -> None:
    """Pictures; a .txt or .npy file per item; and tables called items or features."""
    files = list_files(path)
    pictures = [(inner, file) for inner, file in files.items() if is_picture_name(inner)]
    found.pictures += pictures
    before = len(found.data)
    for suffix in (".txt", ".npy"):
        index = FileIndex([(n, file) for n, file in files.items() if n.lower().endswith(suffix)])
        if own := {item: file for item in known if (file := index.find(item))}:
            sources = [(f"{name}/{file.member or file.path.name}", file) for file in own.values()]
            found.data.append(_one_file_each(name, list(own), sources, suffix))
    tables = [inner for inner in files if inner.lower().endswith(_TABLES)]
    usual = [
        n
        for n in tables
        if PurePosixPath(n).name.lower().startswith(("items.", "features.", "embeddings."))
    ]
    alone = len(tables) == 1 and not pictures and len(found.data) == before
    kind = "folder" if path.is_dir() else "zip"
    receipt.files.append(FileReceipt(name, f"{kind} of files", len(files)))
    for inner in tables if alone else usual:
        source = Source.of(f"{name}/{inner}", _content(name, files[inner]))
        found.data.append(_read_file(source, known, choices, receipt))
    if not pictures and len(found.data) == before:
        raise InputError(
            f"{name} holds no pictures, no .txt or .npy files named after items, and no table "
            'called "items" or "features". Check the path.'
        )


def _content(name: str, file: Picture) -> bytes:
    try:
        return file.read()
    except UnreadablePictureError as error:
        inner = file.member or file.path.name
        raise InputError(
            f"{name}: cannot read {inner} ({error}). Pass it as its own file."
        ) from None


def _one_file_each(
    name: str, ids: list[str], files: list[tuple[str, Picture]], suffix: str
) -> ItemData:
    sources = [Source(inner, _content(name, file)) for inner, file in files]
    if suffix == ".txt":
        return ItemData(name, ids, len(ids), fields={"text": [clean(s.text()[0]) for s in sources]})
    rows = [_read_arrays(source, 1).features for source in sources]
    vectors = [row.ravel() for row in rows if row is not None]
    for source, vector in zip(sources, vectors, strict=True):
        if len(vector) != len(vectors[0]):
            raise InputError(
                f"{source.name} holds {len(vector)} numbers, but {sources[0].name} holds "
                f"{len(vectors[0])}. Give every item the same number of features."
            )
    return ItemData(
        name, ids, len(ids), np.array(vectors), [f"{name}[{n}]" for n in range(len(vectors[0]))]
    )


def read_known_labels(source: Source, role: str, receipt: Receipt) -> ItemData:
    """A table of item and label, to serve as `role`: truth or gold."""
    table = read_table(source)
    columns = Columns(table, Choices())
    named = [n for r in (role, "label", "truth", "gold") for n in columns.matching(r)]
    if named:
        columns.claim(role, named[0])
    if columns.claim_item() is None and len(table.columns) > 1:
        columns.claim("item", columns.free[0])
    if not named and len(columns.free) != 1:
        raise InputError(
            f"{source.name}: cannot tell which of {quoted(table.columns)} holds the labels. "
            'Use the columns "item" and "label".'
        )
    labels = table.text(columns.claim(role, None if named else columns.free[0]))
    receipt.files.append(FileReceipt(source.name, f"{role} labels", len(table), columns.roles))
    for note in table.notes:
        receipt.note(note)
    return ItemData(
        source.name,
        columns.ids,
        len(table),
        fields={role: labels},
        places=table.places,
        unit=table.unit,
    )
