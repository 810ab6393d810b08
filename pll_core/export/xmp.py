"""The names as XMP sidecars, in a tree of folders like that of the photos."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pll_core.data.outcomes import NOT_A_FACE
from pll_core.data.photos import Photo
from pll_core.data.pictures import Picture, UnreadablePictureError
from pll_core.export.file_tree import Files
from pll_core.export.xmp_sidecar import Region, sidecar
from pll_core.inference.result import Result
from pll_core.readers.photos.xmp import DamagedXmpError
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress


def sidecars(
    result: Result, rows: Indices, originals: Path | None, notes: list[str], progress: Progress
) -> Files:
    """A file for each photo that has one of these items. `originals` is where the photos now are.

    A sidecar that the user has is taken in, and gives its name, so that ours can take its place.
    """
    dataset, regions = result.dataset, defaultdict(list)
    assert dataset.parents is not None
    assert dataset.boxes is not None
    labels, outcomes, settled = result.labels, result.outcomes, dataset.fixed >= 0
    for row in rows.tolist():
        name = None if outcomes[row] == NOT_A_FACE else str(labels[row])
        regions[dataset.parents[row]].append(Region(tuple(dataset.boxes[row]), name, settled[row]))
    photos = [photo for photo in dataset.photos or () if photo.id in regions]
    written, taken_in, damaged = set[str](), 0, []
    for number, photo in enumerate(photos):
        if number % 100 == 0:
            progress(number / len(photos), "Writing the sidecars")
        path = PurePosixPath(*map(_inside, photo.id.split("/")))
        name, existing = _existing(photo, originals)
        if not name or str(path.with_name(name)).casefold() in written:
            name = f"{path.name}.xmp"
        try:
            content = sidecar(photo, regions[photo.id], existing)
        except (DamagedXmpError, InputError):
            damaged.append(photo.id)
            continue
        taken_in += bool(existing)
        written.add((file := str(path.with_name(name))).casefold())
        yield file, content
    if taken_in:
        notes.append(
            f"{counted(taken_in, 'photo')} had a sidecar already. The new one has the same name "
            "and all that it held."
        )
    if damaged:
        notes.append(
            f"No sidecar was written for {quoted(damaged, 3)}, since it would replace one that "
            "cannot be read. Repair or remove that, and export again."
        )
    if not written:
        raise InputError(notes[-1] if damaged else "None of these items lies on a photo.")


def _inside(part: str) -> str:
    """A project may come from someone else, so a photo's id never leads out of the folder."""
    return re.sub(r"^\.*$|^[A-Za-z]:|[\\\0]", "_", part)


def _existing(photo: Photo, originals: Path | None) -> tuple[str, bytes]:
    """The name and content of the user's sidecar as it is today, or else as it was loaded."""
    places = [] if originals is None else [originals / photo.id]
    if photo.source and not (source := Picture.at(photo.source)).member:
        places.append(source.path)
    for place in places:
        for file in (
            Path(f"{place}.xmp"),
            Path(f"{place}.XMP"),
            *map(place.with_suffix, (".xmp", ".XMP")),
        ):
            with suppress(UnreadablePictureError):
                if file.is_file():
                    return file.name, Picture(file).read()
    with suppress(UnreadablePictureError):
        if photo.sidecar:
            return _inside(PurePosixPath(photo.sidecar_name).name), photo.sidecar.read()
    return "", b""
