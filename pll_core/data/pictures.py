"""Pictures on disk or in a zip, decoded the way a viewer shows them."""

import io
import json
import lzma
import math
import struct
import threading
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps

from pll_core.data.boxes import Box, in_pixels, padded

SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff", ".pgm", ".ppm", ".avif",
    ".heic", ".heif",
)  # fmt: skip
MAX_BYTES = 200 * 2**20
MAX_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM", "AVIF")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_NEAR_WHITE, _MAX_WHITE_SHARE, _GREY = 200, 0.2, (96, 96, 96)
_UNREADABLE = (
    OSError, KeyError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error,
    lzma.LZMAError,
)  # fmt: skip
_CROP_SIDE, _MAX_PHOTO_SIDE = 384, 8192
_TURNS = {
    3: Image.Transpose.ROTATE_180, 6: Image.Transpose.ROTATE_270, 8: Image.Transpose.ROTATE_90,
}  # fmt: skip
_reading_zip = threading.Lock()  # a ZipFile counts its open entries without one
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS decides


class UnreadablePictureError(Exception):
    """This one picture cannot be used; the others still can."""


class Crop(NamedTuple):
    """A box, a margin as a share of it, and the EXIF orientation that sets its content upright."""

    box: Box
    margin: float = 0.0
    turn: int = 1


@dataclass(frozen=True)
class Picture:
    """A file, or with `member` an entry of a zip file. Zips are never unpacked to disk.

    With `crop` it is that part of the file's picture, which is cut out whenever it is read.
    """

    path: Path
    member: str | None = None
    crop: Crop | None = None

    @property
    def address(self) -> str:
        """Its place as text, from which `at` makes it again."""
        return json.dumps([str(self.path.absolute()), self.member])

    @classmethod
    def at(cls, address: str) -> "Picture":
        path, member = json.loads(address)
        return cls(Path(path), member)

    def size(self) -> int:
        """In bytes once unpacked; 0 if it cannot be opened."""
        try:
            status = self.path.stat()
            if self.member is None:
                return status.st_size
            return _archive(self.path, status.st_mtime_ns).getinfo(self.member).file_size
        except _UNREADABLE:
            return 0

    def read(self) -> bytes:
        if self.crop is not None:
            return encode(turned(self.cut_out(self.crop.margin)[0], self.crop.turn))
        if (size := self.size()) > MAX_BYTES:
            raise UnreadablePictureError(f"larger than {MAX_BYTES >> 20} MB")
        try:
            if self.member is None:
                with self.path.open("rb") as file:
                    return file.read(size + 1)
            archive = _archive(self.path, self.path.stat().st_mtime_ns)
            with _reading_zip, archive.open(self.member) as entry:
                return entry.read(size + 1)
        except _UNREADABLE as error:
            raise UnreadablePictureError(str(error)) from error

    def cut_out(self, margin: float) -> tuple[Image.Image, Box]:
        """The crop with this margin, not yet turned, and where its box lies on that."""
        assert self.crop is not None
        region = padded(box := self.crop.box, margin)
        side = min(2 ** math.ceil(math.log2(_CROP_SIDE / max(region[2:]))), _MAX_PHOTO_SIDE)
        try:
            whole = _whole(replace(self, crop=None), self.path.stat().st_mtime_ns, side)
        except OSError as error:
            raise UnreadablePictureError(str(error)) from error
        x, y, w, h = in_pixels(region, whole.size)
        image = whole.crop((x, y, x + (w := max(w, 1)), y + (h := max(h, 1))))
        image.thumbnail((_CROP_SIDE, _CROP_SIDE))
        across, down = whole.width / w, whole.height / h
        return image, (
            box[0] * across - x / w,
            box[1] * down - y / h,
            box[2] * across,
            box[3] * down,
        )


@lru_cache(maxsize=2)
def _whole(picture: Picture, version: int, side: int) -> Image.Image:
    """The boxes of one photo are mostly read one after the other."""
    return decode(picture.read(), side)


def turned(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


@lru_cache(maxsize=8)
def _archive(path: Path, version: int) -> zipfile.ZipFile:
    """Opening a zip reads its whole directory, which is too slow to repeat for each picture."""
    return zipfile.ZipFile(path)


def close_archives() -> None:
    """Let go of open zip files, so that they can be moved or deleted on any system."""
    _archive.cache_clear()


def decode(content: bytes, longest_side: int = 1024) -> Image.Image:
    """An upright RGB image of bounded size."""
    image = _as_shown(content, longest_side)
    image.thumbnail((longest_side, longest_side))
    return image


def decode_squeezed(content: bytes, side: int) -> Image.Image:
    """Like `decode`, but width and height shrink to `side` each on its own, as a model wants."""
    image = _as_shown(content, side)
    size = min(image.width, side), min(image.height, side)
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)


@contextmanager
def opened(content: bytes, side: int, *, any_size: bool = False) -> Iterator[Image.Image]:
    """The picture in its own mode, perhaps reduced towards `side`.

    Any failure to decode it within the block is raised as an `UnreadablePictureError`.
    `any_size` is for reading its header alone.
    """
    try:
        image = _open(content)
        if image.width * image.height > MAX_PIXELS and not any_size:
            side = min(side, max(min(image.size) // 2, 1))
        image.draft(None, (side, side))  # a large JPEG is never held whole
        if image.width * image.height > MAX_PIXELS and not any_size:
            raise UnreadablePictureError(f"more than {MAX_PIXELS:,} pixels")
        yield image
    except Image.DecompressionBombError as error:
        raise UnreadablePictureError(f"more than {MAX_PIXELS:,} pixels") from error
    except (*_UNREADABLE, SyntaxError, TypeError, struct.error) as error:
        raise UnreadablePictureError("not a readable image") from error


def _open(content: bytes) -> Image.Image:
    is_heic = content[4:8] == b"ftyp" and content[8:12] in _HEIC_BRANDS
    if not is_heic or b"avif" in content[16:32]:
        return Image.open(io.BytesIO(content), formats=_FORMATS)
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise UnreadablePictureError(
            'HEIC needs the package pillow-heif, which is missing: pip install ".[encoders]"'
        ) from None
    return HeifImageFile(io.BytesIO(content))


def _as_shown(content: bytes, side: int) -> Image.Image:
    with opened(content, side) as original:
        image = ImageOps.exif_transpose(original)
        if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys at 255
            grey = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0).clip(0)
            grey *= 255 / _white_level(original, float(grey.max()))
            image = Image.fromarray(grey.round().clip(max=255).astype(np.uint8))
        if image.has_transparency_data:
            image = image.convert("RGBA")
            image = Image.alpha_composite(Image.new("RGBA", image.size, _backdrop(image)), image)
        return image.convert("RGB")


def _white_level(image: Image.Image, brightest: float) -> float:
    """The value that stands for white in a deep grey picture: the largest of its bit depth.

    Nobody fills the range of 32 bits, so those get the smallest usual range that holds them.
    """
    bits = image.getexif().get(ExifTags.Base.BitsPerSample) if image.format == "TIFF" else 16
    if image.mode != "F" and bits in (12, 16):
        return 2**bits - 1
    usual = (1, 255, 65535) if image.mode == "F" else (255, 65535)
    return next((level for level in usual if brightest <= level), brightest)


def _backdrop(image: Image.Image) -> tuple[int, int, int]:
    """What shows through an RGBA picture: white, or grey if much of it would vanish on white."""
    opacity = image.getchannel("A")
    levels = image.convert("L").histogram(mask=opacity)
    white = sum(levels[_NEAR_WHITE:]) > _MAX_WHITE_SHARE * sum(levels)
    return _GREY if white else (255, 255, 255)


def encode(image: Image.Image) -> bytes:
    """PNG for small images, whose every pixel shows when enlarged; JPEG for the rest."""
    stream = io.BytesIO()
    if max(image.size) <= 128:
        image.save(stream, "PNG")
    else:
        image.save(stream, "JPEG", quality=88)
    return stream.getvalue()
