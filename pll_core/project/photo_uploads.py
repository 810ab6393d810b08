"""An upload of photos: what each of its files is for, and reading them."""

import re
from pathlib import Path
from typing import Any

from pll_core.data.dataset import Dataset
from pll_core.features.encoders.names import FACES as FACE_ENCODER
from pll_core.project import workspace
from pll_core.project.uploads import Choices, Upload
from pll_core.readers.merge.item_files import is_bundle
from pll_core.readers.photos.photo_files import holds_photos
from pll_core.readers.photos.recognise import (
    has_boxes,
    has_pictures,
    is_about_photos,
    is_quick_to_check,
)
from pll_core.readers.tables.source import Source
from pll_core.runtime.errors import InputError

ANNOTATIONS, FACES, BOXES = "annotations", "faces", "boxes"
PHOTOS, NAMES, TRUTH, GOLD, IGNORE = "photos", "names", "truth", "gold", "ignore"
_PLACEHOLDER = "folder of photos"  # an upload is never without a file


def checked_folder(typed: str) -> str:
    """A typed or pasted path in full. File managers copy it in quotes."""
    try:
        path = Path(typed.strip().strip("\"'")).expanduser()
        if path.is_absolute() and (
            path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())
        ):
            return str(path)
    except (OSError, ValueError, RuntimeError):
        pass
    raise InputError(f'There is no folder "{typed.strip()}" on this machine. Give its full path.')


def folder_upload(typed: str) -> Upload:
    """An upload that is only a folder's path. The photos are read where they lie."""
    choices = Choices(folder=checked_folder(typed))
    upload = Upload(workspace.staged(workspace.stage([(_PLACEHOLDER, b"")])), choices)
    upload.save()
    return upload


def own_files(upload: Upload) -> list[Path]:
    return [file for file in upload.files if file.name != _PLACEHOLDER]


def guessed_kind(files: list[Path], folder: str, existing: Dataset | None) -> str | None:
    """How to read the files; None if there is no sign of photos, so that nobody need be asked."""
    if existing is not None and existing.photos is None:
        return None
    pictured = bool(folder) or any(map(has_pictures, files))
    tables = [file for file in files if not holds_photos(file, files)]
    if not (folder or existing or all(map(is_quick_to_check, tables))):
        return ANNOTATIONS if pictured else None
    tables = [file for file in tables if _named_purpose(file) is None]
    about_photos = list(filter(is_about_photos, tables))
    if not (folder or about_photos or (pictured and not tables)):
        return ANNOTATIONS if pictured else None
    if existing is not None:
        return FACES if existing.encoders.get("image") == FACE_ENCODER else BOXES
    return BOXES if any(map(has_boxes, about_photos)) else FACES


def _named_purpose(file: Path) -> str | None:
    words = set(re.findall("[a-z]+", file.stem.lower()))
    if found := words & {TRUTH, GOLD}:
        return min(found)
    listed = words & {"names", "people"} or (file.suffix.lower() == ".txt" and _is_plain_list(file))
    return NAMES if listed and not is_about_photos(file) else None


def _is_plain_list(file: Path) -> bool:
    """Votes come in text files too, but with digits or marks between their columns."""
    try:
        return not re.search(rb"[0-9,;\t]", Source.open(file).head)
    except InputError:
        return False


def guessed_purposes(files: list[Path]) -> dict[Path, str]:
    return {f: PHOTOS if holds_photos(f, files) else _named_purpose(f) or PHOTOS for f in files}


def title(files: list[Path]) -> str:
    """A new project's name: that of the photos' folder or zip, since loose files have none."""
    bundles = (file.name if file.is_dir() else file.stem for file in files if is_bundle(file))
    return next(bundles, "Captioned photos")


def keywords(upload: Upload, uses: dict[Path, str], kind: str) -> dict[str, Any]:
    """What `load` takes for this upload."""
    files = [file for file in uses if uses[file] == PHOTOS]
    files += [Path(upload.choices.folder)] * bool(upload.choices.folder)
    if not files:
        raise InputError("Every file is left out. Add the photos, or a zip of them.")
    found: dict[str, Any] = {"items": files, "faces": True} if kind == FACES else {"boxes": files}
    for use in (NAMES, TRUTH, GOLD):
        if len(chosen := [file for file in uses if uses[file] == use]) > 1:
            raise InputError(
                f'"{chosen[0].name}" and "{chosen[1].name}" have the same use. Leave one out.'
            )
        found[use] = chosen[0] if chosen else None
    return found | {"columns": upload.choices.reading.get("columns")}
