"""The best picture that can be had of each item: its original file, or else the project's copy."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags

from pll_core.data.dataset import Dataset
from pll_core.data.pictures import MAX_PIXELS, Picture, UnreadablePictureError, decode, opened
from pll_core.features.encoders.cache import content_key
from pll_core.readers.records.media import FileIndex, is_picture_name, list_files
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError, counted

# The formats that torchvision and datasets both load. They pass over other files in silence.
_SUFFIXES = {
    "JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "BMP": ".bmp", "TIFF": ".tif", "WEBP": ".webp",
    "PPM": ".ppm",
}  # fmt: skip
_SAMPLE = 100
_COPIES = "the project's copies, of at most 768 pixels a side"


class PictureFile(NamedTuple):
    content: bytes
    suffix: str
    original: bool


def original_name(dataset: Dataset, row: int) -> str:
    """The item's picture as the files name it; "" if they do not."""
    if dataset.references and dataset.references[row]:
        return dataset.references[row]
    source = _source(dataset, row)
    name = (source.member or source.path.name).rpartition("/")[2] if source else ""
    return name if is_picture_name(name) else ""


def _source(dataset: Dataset, row: int) -> Picture | None:
    if dataset.picture_sources and (address := dataset.picture_sources[row]):
        return Picture.at(address)
    return None


def _content(picture: Picture | None) -> bytes:
    with suppress(UnreadablePictureError):
        return picture.read() if picture and picture.size() else b""
    return b""


class OriginalPictures:
    """A file counts as an original only if it has the very bytes that were loaded.

    `moved_to` is a folder or zip to look in as well. A project that an earlier version made has no
    digests to compare, so there the file's name decides.
    """

    def __init__(self, dataset: Dataset, moved_to: Path | None = None) -> None:
        if moved_to is not None and not moved_to.exists():
            raise InputError(f"{moved_to} does not exist. Name the originals' folder or zip.")
        listed = list_files(moved_to).items() if moved_to else ()
        self._moved = [(name, file) for name, file in listed if is_picture_name(name)]
        self._dataset, self._counts = dataset, Counter[str]()

    @cached_property
    def _by_name(self) -> FileIndex:
        return FileIndex(self._moved)

    @cached_property
    def _by_digest(self) -> dict[str, Picture]:
        return {content_key(_content(file)): file for _, file in self._moved}

    def _copy(self, row: int) -> Picture | None:
        return self._dataset.pictures[row] if self._dataset.pictures else None

    def _digest(self, row: int) -> str:
        return self._dataset.picture_digests[row] if self._dataset.picture_digests else ""

    def _original(self, row: int) -> bytes:
        dataset, digest = self._dataset, self._digest(row)
        if dataset.photos is not None:  # a crop has no other original
            return _content(self._copy(row))
        named = self._by_name.find(original_name(dataset, row) or dataset.items[row])
        if not digest:
            return _content(named)

        def places() -> Iterator[Picture | None]:
            yield from (_source(dataset, row), self._copy(row), named)
            yield self._by_digest.get(digest)

        return next((c for c in map(_content, places()) if content_key(c) == digest), b"")

    def get(self, row: int) -> PictureFile | None:
        """None if the item has no readable picture."""
        if (copy := self._copy(row)) is None:
            return None
        for original in (True, False):
            with suppress(UnreadablePictureError):
                found = self._loadable(self._original(row) if original else _content(copy))
                self._counts["all"] += 1
                self._counts["copies"] += not original
                return PictureFile(*found, original)
        return None

    def _loadable(self, content: bytes) -> tuple[bytes, str]:
        with opened(content, 1) as image:
            is_deep = image.mode.startswith(("I", "F"))  # the loaders would clip it to white
            if (suffix := _SUFFIXES.get(image.format or "")) and not is_deep:
                self._counts["turned"] += image.getexif().get(ExifTags.Base.Orientation, 1) > 1
                return content, suffix
        decode(content, MAX_PIXELS).save(stream := io.BytesIO(), "PNG")
        self._counts["converted"] += 1
        return stream.getvalue(), ".png"

    def notes(self) -> list[str]:
        """What there is to say about the pictures that `get` has given."""
        counts = self._counts
        told = {
            "copies": f"{{}} of {counts['all']:,} could not be reached as originals, and are "
            f"{_COPIES}. If the originals have moved, name their folder or zip with --originals.",
            "converted": "{} had a format that loaders pass over, or more than 8 bits of grey, and "
            "became PNG at full size.",
            "turned": "{} must be turned as their EXIF tag says. The datasets library does that; "
            "for torchvision, use PIL.ImageOps.exif_transpose in the loader.",
        }
        return [t.format(counted(counts[k], "picture")) for k, t in told.items() if counts[k]]

    def outlook(self, rows: Indices) -> str:
        """A sentence on whether these items' originals can be reached, from a quick look."""
        if self._dataset.photos is not None:
            return "The pictures go out as the boxes' crops, of at most 384 pixels a side."
        rows = rows[[self._copy(row) is not None for row in rows]]
        sample = rows[:: -(-len(rows) // _SAMPLE) or 1]
        lacking = sum(
            not ((source := _source(self._dataset, row)) and source.size())
            and content_key(_content(self._copy(row))) != self._digest(row)
            for row in sample
        )
        if not lacking:
            return ""
        share = f"about {lacking / len(sample):.0%}" if len(sample) < len(rows) else f"{lacking:,}"
        return (
            f"The originals of {'all' if lacking == len(sample) else share} of these pictures "
            f"cannot be reached, since they were uploaded or have moved. They go out as {_COPIES}."
        )
