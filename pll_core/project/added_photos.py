"""Knowing again the photos and boxes that a project has already, among those that are added."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from pll_core.data.boxes import Box, paired
from pll_core.data.dataset import Dataset
from pll_core.data.photos import Photo, item_id
from pll_core.data.pictures import Picture, UnreadablePictureError, decode
from pll_core.features.encoders.names import FACES
from pll_core.runtime.errors import InputError, counted, quoted

_SIDE, _MAX_GREY_DIFFERENCE = 32, 6
_SAME_OBJECT = 0.8  # other things than faces may well overlap


def with_known_ids(present: Dataset, new: Dataset) -> Dataset:
    """The new data under the project's ids, so that nothing is doubled and decisions stay.

    A known box keeps its place, picture and features. Another photo of a known name gets a new id.
    """
    if new.photos is None:
        return new
    if present.photos is None:
        raise InputError(
            "The project's items are not boxes on photos, so these would not compare with them. "
            "Make a new project of them."
        )
    ids = _photo_ids(present, new)
    photos = {}
    for photo in new.photos:
        known = present.photo_by_id.get(ids[photo.id])
        kept = (
            known and known.picture and (known.digest, known.source) == (photo.digest, photo.source)
        )
        photos[photo.id] = replace(photo, id=ids[photo.id], picture=None if kept else photo.picture)
    assert new.parents is not None
    boxes, ours = _boxes(new), _boxes(present)
    items = [
        item_id(photos[parent], box) if item == item_id(new.photo_by_id[parent], box) else item
        for item, parent, box in zip(new.items, new.parents, boxes, strict=True)
    ]
    pictures, digests = (list(cells or ()) for cells in (new.pictures, new.picture_digests))
    features = None if new.features is None else new.features.copy()
    at_least = 0 if present.encoders.get("image") == FACES else _SAME_OBJECT
    earlier = _rows_by_photo(present)
    for parent, rows in _rows_by_photo(new).items():
        theirs = earlier.get(ids[parent], [])
        for i, j in paired([boxes[r] for r in rows], [ours[r] for r in theirs], at_least).items():
            row, same = rows[i], theirs[j]
            items[row], boxes[row] = present.items[same], ours[same]
            if pictures and present.has_features[same]:
                pictures[row], digests[row] = None, ""
                if features is not None:
                    features[row] = np.nan
    parents = tuple(ids[parent] for parent in new.parents)
    _check_ids(present, items, parents)
    renamed = [
        ids[p.id] for p in new.photos if ids[p.id] != p.id and ids[p.id] not in present.photo_by_id
    ]
    notes = [
        f"The project has other photos under the names of {counted(len(renamed), 'new photo')}, "
        f"which therefore became {quoted(renamed, 3)}."
    ] * bool(renamed)
    new = new.updated(
        items=tuple(items),
        parents=parents,
        groups=parents,
        boxes=np.array(boxes, float).reshape(-1, 4),
        pictures=tuple(pictures) if any(pictures) else None,
        picture_digests=tuple(digests) or None,
        features=features,
        photos=tuple(photos.values()),
        receipt=replace(new.receipt, notes=[*new.receipt.notes, *notes]),
    )
    return new if new.has_features.any() else new.without_features()


def _check_ids(present: Dataset, items: list[str], parents: tuple[str, ...]) -> None:
    """Ids that a table gave its boxes must not take over the decisions on other boxes."""
    photo_of = dict(zip(present.items, present.parents or (), strict=True))
    uses = Counter(items)
    pairs = zip(items, parents, strict=True)
    if taken := [i for i, parent in pairs if photo_of.get(i, parent) != parent or uses[i] > 1]:
        raise InputError(
            f"The project has other boxes with the ids {quoted(taken, 3)}. Give the new ones ids "
            'of their own, or delete the column "item".'
        )


def _boxes(dataset: Dataset) -> list[Box]:
    return [] if dataset.boxes is None else list(map(tuple, dataset.boxes.tolist()))


def _rows_by_photo(dataset: Dataset) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, parent in enumerate(dataset.parents or ()):
        rows[parent].append(row)
    return rows


def _photo_ids(present: Dataset, new: Dataset) -> dict[str, str]:
    """The project's id for each new photo. It is known by its file's name and its picture."""
    by_file = {(p.digest, PurePosixPath(p.id).name): p.id for p in present.photos or ()}
    known, ids, taken = present.photo_by_id, {}, set[str]()
    in_place = {p.id for p in new.photos or () if p.id in known and known[p.id].digest == p.digest}
    for photo in new.photos or ():
        name = photo.id
        if name not in in_place:
            moved = by_file.get((photo.digest, PurePosixPath(name).name))
            name = moved if moved and moved not in in_place and moved not in taken else name
            while name in taken or (name in known and not _same_picture(known[name], photo)):
                name = f"{_folder_name(photo)}/{name}"
        ids[photo.id] = name
        taken.add(name)
    return ids


def _folder_name(photo: Photo) -> str:
    """The name of the folder or zip that the photo was loaded from."""
    if photo.picture is None:
        return "more"
    path = photo.picture.path
    return path.stem if photo.picture.member else path.parents[photo.id.count("/")].name or "more"


def _same_picture(known: Photo, new: Photo) -> bool:
    """A file whose caption was corrected, or that was saved again, still shows the same."""
    if known.digest == new.digest:
        return True
    if not (known.picture and new.picture):
        return known.size == new.size
    try:
        difference = np.abs(_thumbnail(known.picture) - _thumbnail(new.picture))
    except UnreadablePictureError:
        return known.size == new.size
    return bool(
        difference.mean() < _MAX_GREY_DIFFERENCE and difference.max() < 8 * _MAX_GREY_DIFFERENCE
    )


def _thumbnail(picture: Picture) -> np.ndarray:
    return np.asarray(decode(picture.read(), 8 * _SIDE).convert("L").resize((_SIDE, _SIDE)), float)
