"""Telling files about photos from others, where nobody has said which they are."""

from collections.abc import Sequence
from pathlib import Path

from pll_core.data.dataset import Dataset
from pll_core.readers.merge.item_files import is_bundle
from pll_core.readers.photos.box_columns import BOX_COLUMNS
from pll_core.readers.photos.coco import coco_content
from pll_core.readers.photos.photo_files import holds_photos
from pll_core.readers.photos.photo_table import (
    CAPTIONS,
    column_roles,
    describes_photos,
)
from pll_core.readers.records.media import is_picture_name, list_files
from pll_core.readers.tables.inputs import Input
from pll_core.readers.tables.open_table import read_table
from pll_core.readers.tables.role_names import NAMES, key
from pll_core.readers.tables.source import Source
from pll_core.runtime.errors import InputError

_QUICK_BYTES = 2**24
_ARRAYS = (".mat", ".npy", ".npz")
_ADVICE = (
    "To find the faces and name them from the captions, use --faces. For boxes that you have "
    "already, use --boxes."
)


class PhotosError(InputError):
    """Photos with captions were given as if they were annotations."""


def advice(files: Sequence[Input]) -> PhotosError | None:
    """What to say if these files, which could not be read as annotations, are about photos."""
    for file in files:
        if is_quick_to_check(file) and is_about_photos(file):
            what = "gives photos their captions or boxes"
        elif isinstance(file, Path) and has_pictures(file):
            what = "holds pictures, and no annotations"
        else:
            continue
        return PhotosError(f"{file.name} {what}. {_ADVICE}")
    return None


def checked(dataset: Dataset) -> Dataset:
    """Annotations that were read from a table of photos: refused if they are its boxes.

    A column without a label's usual name, beside captions, may be one or not, and gets a note.
    """
    for file in dataset.receipt.files:
        roles = {role: tuple(map(key, names)) for role, names in file.columns.items()}
        if "image" not in roles or "annotator" in roles:
            continue
        if any(set(box) <= set(roles.get("labels", ())) for box in BOX_COLUMNS):
            raise PhotosError(f"{file.name} gives photos their boxes. {_ADVICE}")
        guessed = set(roles.get("label", ())) - set(NAMES["label"])
        if guessed and set(roles.get("text", ())) & set(CAPTIONS):
            dataset.receipt.note(
                f'{file.name} has photos and captions, and "{file.columns["label"][0]}" was read '
                f"as their labels. {_ADVICE}"
            )
    return dataset


def has_pictures(path: Path) -> bool:
    try:
        names = list(list_files(path)) if is_bundle(path) else [path.name]
    except InputError:
        return False
    return 3 * sum(map(is_picture_name, names)) >= len(names) > 0  # with up to two sidecars each


def is_quick_to_check(file: Input) -> bool:
    """A mere guess is not worth reading a large file of votes, or a pipe, a second time."""
    return not isinstance(file, Path) or (file.is_file() and file.stat().st_size < _QUICK_BYTES)


def is_about_photos(file: Input) -> bool:
    """Whether this is a table of captions or boxes, or a COCO file."""
    if isinstance(file, Path) and file.suffix.lower() in _ARRAYS:
        return False
    try:
        source = Source.open(file) if isinstance(file, Path) else file
        return coco_content(source) is not None or describes_photos(read_table(source))
    except InputError:
        return False


def has_boxes(file: Path) -> bool:
    """For a file that `is_about_photos`."""
    if content := coco_content(source := Source.open(file)):
        return any(isinstance(entry, dict) and "bbox" in entry for entry in content["annotations"])
    return "box" in column_roles(read_table(source), {})


def adds_photos(files: Sequence[Input], existing: Dataset | None) -> bool:
    """Whether these are more photos, captions or boxes for a project of photos."""
    if existing is None or existing.photos is None:
        return False
    return any((isinstance(f, Path) and holds_photos(f)) or is_about_photos(f) for f in files)
