"""A project's own copy of the pictures: a zip whose entries are named by row."""

import math
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pll_core.data.dataset import Dataset
from pll_core.data.pictures import Picture, UnreadablePictureError, decode, encode, opened
from pll_core.data.receipt import Receipt
from pll_core.runtime.atomic_files import written_whole
from pll_core.runtime.progress import Progress, TimeLeft
from pll_core.runtime.threads import in_threads
from pll_core.storage.errors import RELOAD, UNREADABLE

Pictures = tuple[Picture | None, ...]
_STORED_SIDE, _PHOTO_SIDE = 768, 1280
_MAX_KEPT_BYTES = 300_000
_MAX_CHECKED_BYTES = 200 * 2**20
LOST_PICTURES = (
    f"The project's zip of pictures is missing or damaged; the labels do not need it. {RELOAD}"
)


def pictures_intact(path: Path, rows: Iterable[int], max_bytes: float = math.inf) -> bool:
    """Whether the zip holds these rows. Checksums are tested if it is at most `max_bytes`."""
    try:
        with zipfile.ZipFile(path) as archive:
            listed = set(archive.namelist()).issuperset(map(str, rows))
            return listed and (path.stat().st_size > max_bytes or archive.testzip() is None)
    except UNREADABLE:
        return False


def stored_pictures(path: Path, rows: set[int], size: int, receipt: Receipt) -> Pictures | None:
    """Each item's picture in the zip. Damage is only noted in the receipt, as no label is lost."""
    if not rows:
        return None
    if not pictures_intact(path, rows, _MAX_CHECKED_BYTES):
        receipt.notes.insert(0, LOST_PICTURES)
    return tuple(Picture(path, str(row)) if row in rows else None for row in range(size))


def photo_entry(row: int) -> str:
    return f"photo-{row}"


def sidecar_entry(row: int) -> str:
    return f"sidecar-{row}"


def store_pictures(dataset: Dataset, path: Path, progress: Progress) -> set[str]:
    """Copy the pictures and photos, upright and of bounded size, into a zip. Returns its names."""
    wanted = {str(row): (p, _STORED_SIDE) for row, p in enumerate(dataset.pictures or ())}
    wanted |= {photo_entry(n): (p.picture, _PHOTO_SIDE) for n, p in enumerate(dataset.photos or ())}
    if not wanted:
        return set()
    stored, total, time_left = set(), len(wanted), TimeLeft()
    contents = in_threads(lambda name: _shrunk(*wanted[name]), wanted)
    with written_whole(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for row, (name, content) in enumerate(zip(wanted, contents, strict=True)):
            if row % 10 == 0:
                progress(row / total, f"Copying the pictures{time_left(row / total)}")
            if content is not None:
                archive.writestr(name, content)
                stored.add(name)
        for row, photo in enumerate(dataset.photos or ()):
            with suppress(UnreadablePictureError):
                if photo.sidecar:
                    archive.writestr(sidecar_entry(row), photo.sidecar.read(), zipfile.ZIP_DEFLATED)
                    stored.add(sidecar_entry(row))
    return stored


def _shrunk(picture: Picture | None, side: int) -> bytes | None:
    with suppress(UnreadablePictureError):
        if picture:
            image = decode(content := picture.read(), side)
            return content if _fit_to_keep(content, side) else encode(image)
    return None


def _fit_to_keep(content: bytes, side: int) -> bool:
    """Whether the original is small and plain enough to be its own copy, which exports then get."""
    with opened(content, 2 * side) as image:
        plain = image.mode in ("RGB", "L") and not (image.has_transparency_data or image.getexif())
        small = len(content) <= _MAX_KEPT_BYTES and max(image.size) <= side
        still = not getattr(image, "is_animated", False)
        return image.format in ("JPEG", "PNG") and plain and small and still
