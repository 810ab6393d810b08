"""An import's photos as a table. Their pictures are in the import's zip, named by row."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pyarrow as pa

from pll_core.data.photos import Mention, Photo
from pll_core.data.pictures import Picture
from pll_core.storage.picture_zip import photo_entry, sidecar_entry

_MENTION = pa.struct(dict.fromkeys(Mention._fields, pa.string()))
_SCHEMA = pa.schema(
    {
        "id": pa.large_string(),
        "width": pa.int64(),
        "height": pa.int64(),
        "orientation": pa.int8(),
        "caption": pa.large_string(),
        "mentions": pa.list_(_MENTION),
        "source": pa.large_string(),
        "digest": pa.large_string(),
        "has_picture": pa.bool_(),
        "sidecar_name": pa.string(),
    }
)


def photo_table(photos: Sequence[Photo], entries: Collection[str]) -> pa.Table:
    """`entries` are the names in the zip."""
    rows = [
        vars(photo)
        | {"width": photo.size[0], "height": photo.size[1]}
        | {"mentions": [mention._asdict() for mention in photo.mentions]}
        | {"has_picture": photo_entry(row) in entries}
        | {"sidecar_name": photo.sidecar_name * (sidecar_entry(row) in entries)}
        for row, photo in enumerate(photos)
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


def photos_from(table: pa.Table, pictures: Path) -> tuple[Photo, ...]:
    return tuple(
        Photo(
            cells["id"],
            (cells["width"], cells["height"]),
            Picture(pictures, photo_entry(row)) if cells["has_picture"] else None,
            cells["caption"],
            tuple(Mention(**mention) for mention in cells["mentions"]),
            cells["source"],
            cells["digest"],
            cells["orientation"],
            Picture(pictures, sidecar_entry(row)) if cells["sidecar_name"] else None,
            cells["sidecar_name"],
        )
        for row, cells in enumerate(table.to_pylist())
    )
