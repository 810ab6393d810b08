"""Making items of the boxes on photos."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from pll_core.data.boxes import Box, in_pixels, in_shares
from pll_core.data.dataset import Dataset
from pll_core.data.labels import natural_key
from pll_core.data.photos import Photo, candidates_of, item_id
from pll_core.data.pictures import Crop, Picture, UnreadablePictureError
from pll_core.data.receipt import Receipt
from pll_core.features.encoders.cache import content_key
from pll_core.features.encoders.embed import embedded, embedding_names
from pll_core.features.encoders.names import FACES
from pll_core.readers.captions.words import given_name_first
from pll_core.runtime.array_types import Vector
from pll_core.runtime.errors import InputError, quoted

_FACE_MARGIN = 0.3


@dataclass
class BoxItem:
    """`turn` is the EXIF orientation that would set the face upright, and `vector` describes it."""

    box: Box
    name: str = ""
    metadata: Mapping[str, str] = field(default_factory=dict)
    item: str = ""
    turn: int = 1
    vector: Vector | None = None


def box_dataset(
    photos: Sequence[Photo], boxes: Mapping[str, Sequence[BoxItem]], receipt: Receipt, faces: bool
) -> Dataset:
    """An item for each box, from left to right, whose candidates are its photo's names."""
    rows = [(p, b) for p in photos for b in sorted(boxes.get(p.id, ()), key=lambda b: b.box)]
    named = [mention.name for photo in photos for mention in photo.mentions]
    spelled = _spellings([*named, *(item.name for _, item in rows)])
    photos = [photo.with_names(spelled.__getitem__) for photo in photos]
    labels = tuple(sorted({*spelled.values()} - {""}, key=natural_key))
    parents = tuple(photo.id for photo, _ in rows)
    gold = tuple(spelled[item.name] for _, item in rows)
    items = tuple(item.item or item_id(photo, item.box) for photo, item in rows)
    if twice := [name for name, count in Counter(items).items() if count > 1]:
        raise InputError(
            f"Several boxes have the id {quoted(twice, 3)}. Give each its own, or none."
        )
    columns = dict.fromkeys(name for _, item in rows for name in item.metadata)
    metadata = {
        name: pa.array([item.metadata.get(name, "") for _, item in rows], pa.large_string())
        for name in columns
    }
    dataset = Dataset(
        items,
        labels,
        candidates_of(photos, parents, gold, labels),
        gold=gold if any(gold) else None,
        groups=parents,
        parents=parents,
        pictures=tuple(_crop(photo, item, faces) for photo, item in rows),
        picture_digests=tuple(
            content_key(f"{p.digest}{in_pixels(item.box, p.size)}".encode()) for p, item in rows
        ),
        picture_sources=("",) * len(rows),
        boxes=np.array([item.box for _, item in rows], float).reshape(-1, 4),
        metadata_table=pa.table(metadata) if metadata else None,
        receipt=receipt,
        photos=tuple(photos),
    )
    if not (width := max((len(b.vector) for _, b in rows if b.vector is not None), default=0)):
        return dataset
    vectors = [np.full(width, np.nan) if b.vector is None else b.vector for _, b in rows]
    return dataset.updated(
        features=np.array(vectors, float),
        feature_names=embedding_names({"image": width}),
        encoders={"image": FACES},
    )


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """For each name, the commonest of those that differ only in case or as "Lee, Ann" does."""
    uses = Counter(names)
    rarest_first = sorted(uses, key=lambda name: (uses[name], name))
    best = {_uninverted(name): name for name in rarest_first}
    return {name: best[_uninverted(name)] for name in uses}


def _uninverted(name: str) -> str:
    """Dates or a remark in brackets may tell namesakes apart, so such a name stays as it is."""
    return (
        name if re.search(r"[\d(]", name) or "," not in name else given_name_first(name)
    ).casefold()


def _crop(photo: Photo, item: BoxItem, faces: bool) -> Picture | None:
    crop = Crop(item.box, _FACE_MARGIN * faces, item.turn)
    return photo.picture and replace(photo.picture, crop=crop)


def best_picture(photo: Photo) -> Picture | None:
    """A project's photo as its original, if that is unchanged and in its place, or as its copy."""
    try:
        if photo.source and content_key(Picture.at(photo.source).read()) == photo.digest:
            return Picture.at(photo.source)
    except UnreadablePictureError:
        return photo.picture
    return photo.picture


def drawn_box(dataset: Dataset, photo_id: str, box: Sequence[float]) -> Dataset:
    """One new item, for a box on one of the dataset's photos, to be added to its project.

    The box is in shares of the upright photo. It has features if the encoder can be had.
    """
    if (photo := dataset.photo_by_id.get(photo_id)) is None:
        raise InputError(f'There is no photo "{photo_id}". Reload the page.')
    x, y, w, h = box
    if not np.isfinite(box).all() or not min((pixels := in_pixels((x, y, w, h), photo.size))[2:]):
        raise InputError("The box is empty, or lies outside the photo. Draw it again.")
    encoder = dataset.encoders.get("image")
    new = box_dataset(
        [replace(photo, picture=best_picture(photo))],
        {photo_id: [BoxItem(in_shares(pixels, photo.size))]},
        Receipt(),
        encoder == FACES,
    )
    # The photo goes without its caption, so that it follows the project's if that is taken back.
    new = new.updated(photos=(replace(photo, picture=None, caption="", mentions=(), sidecar=None),))
    try:
        return embedded(new, {"image": encoder} if encoder else {})
    except InputError as error:
        new.receipt.note(f"The box has no features. {error}")
        return new
