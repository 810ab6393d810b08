"""What a photo's file and its sidecars say about it. No pixel is decoded."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from PIL import ExifTags, Image, IptcImagePlugin

from pll_core.data.boxes import turned_size
from pll_core.data.photos import Photo
from pll_core.data.pictures import MAX_PIXELS, Picture, UnreadablePictureError, opened
from pll_core.features.encoders.cache import content_key
from pll_core.readers.photos.statements import Statement
from pll_core.readers.photos.xmp import DamagedXmpError, read_xmp
from pll_core.readers.tables.cells import clean
from pll_core.readers.tables.source import Source
from pll_core.readers.tables.text import as_utf8
from pll_core.runtime.errors import InputError

_IPTC_CAPTION, _IPTC_TITLE, _IPTC_HEADLINE = (2, 120), (2, 5), (2, 105)
_REDUCED_COPY = 1  # a bit of a TIFF page's NewSubfileType
_OPENED_UPRIGHT = ("TIFF", "HEIF")
# What cameras and programs write where a caption belongs.
_NO_CAPTION = re.compile(
    r"DIGITAL CAMERA$|SONY DSC$|^(?i:default|dav|sdr|cof)$|^DCIM\b|^[{<]\W|^\w+="
)


class Header(NamedTuple):
    """`damaged` names the metadata that could not be read.

    `encoding` is the one that was guessed for the caption, if that is not Unicode.
    """

    photo: Photo
    told: Statement
    damaged: list[str]
    encoding: str = ""
    more_pages: bool = False


def read_header(name: str, picture: Picture, sidecars: Mapping[str, Picture]) -> Header:
    """Captions, names and regions each come from the first that has any.

    The order is the XMP sidecar, the text sidecar, the photo's XMP, its IPTC, and its EXIF.
    """
    content = picture.read()
    with opened(content, MAX_PIXELS, any_size=True) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        orientation = image.info.get("original_orientation") or orientation  # of a HEIC file
        orientation = int(orientation) if orientation in range(1, 9) else 1
        size = (
            image.size if image.format in _OPENED_UPRIGHT else turned_size(image.size, orientation)
        )
        own = [(f"the XMP of {name}", ".xmp", image.info.get("xmp") or b""), *_texts(image, name)]
        more_pages = _has_more_pages(image)
    photo = Photo(name, size, picture, "", (), picture.address, content_key(content), orientation)
    if own_file := sidecars.get(".xmp"):
        title = (own_file.member or own_file.path.name).rpartition("/")[2]
        photo = replace(
            photo, sidecar=own_file, sidecar_name=title.encode(errors="replace").decode()
        )
    parts = [
        (f"the {ending} sidecar of {name}", ending, sidecars[ending])
        for ending in (".xmp", ".txt")
        if ending in sidecars
    ]
    told, damaged, encoding = Statement(name), [], ""
    for place, kind, origin in [*parts, *own]:
        try:
            data = origin.read() if isinstance(origin, Picture) else origin
            one, guessed = _statement(place, kind, data)
        except (DamagedXmpError, UnreadablePictureError, InputError):
            damaged.append(place)
            continue
        try:
            for box in one.boxes:
                box.on(size, orientation)
        except InputError:
            one.boxes = []
            damaged.append(f"the regions in {place}")
        if not (told.caption or _NO_CAPTION.search(one.caption)):
            told.caption, encoding = one.caption, guessed * bool(one.caption)
        told.title = told.title or one.title
        told.names, told.boxes = told.names or one.names, told.boxes or one.boxes
    return Header(photo, told, damaged, encoding, more_pages)


def _statement(place: str, kind: str, content: bytes | str) -> tuple[Statement, str]:
    """With the text's encoding, if that had to be guessed."""
    content = content.encode() if isinstance(content, str) else content
    if not content.strip(b"\0 \t\r\n"):
        return Statement(), ""
    if kind == ".xmp":
        return read_xmp(content, place), ""
    data, encoding = as_utf8(Source(place, content))
    text = clean(data.decode())
    guessed = "" if not encoding or encoding.lower().startswith("utf") else encoding
    return Statement(title=text) if kind == "title" else Statement(caption=text), guessed


def _texts(image: Image.Image, name: str) -> list[tuple[str, str, bytes]]:
    """The captions and titles in IPTC and EXIF, each with its place and kind."""
    iptc, exif, tags = f"the IPTC of {name}", f"the EXIF of {name}", ExifTags.Base
    description = image.getexif().get(tags.ImageDescription)
    if isinstance(description, str):  # Pillow takes its bytes for Latin-1
        description = description.encode("latin-1", "replace").partition(b"\0")[0]
    return [
        (iptc, ".txt", _iptc_text(image, _IPTC_CAPTION)),
        (exif, ".txt", description if isinstance(description, bytes) else b""),
        (exif, ".txt", _windows_text(image, tags.XPComment)),
        (iptc, "title", _iptc_text(image, _IPTC_TITLE) or _iptc_text(image, _IPTC_HEADLINE)),
        (exif, "title", _windows_text(image, tags.XPTitle)),
    ]


def _iptc_text(image: Image.Image, field: tuple[int, int]) -> bytes:
    with suppress(OSError, SyntaxError, ValueError, TypeError, IndexError, AttributeError):
        text = (IptcImagePlugin.getiptcinfo(image) or {}).get(field) or b""  # type: ignore[arg-type]
        return (b" ".join(text) if isinstance(text, list) else text).strip(b"\0")
    return b""


def _windows_text(image: Image.Image, tag: int) -> bytes:
    """What Windows Explorer wrote, which is always UTF-16."""
    text = image.getexif().get(tag)
    return (
        text.decode("utf-16-le", "replace").strip("\0").encode() if isinstance(text, bytes) else b""
    )


def _has_more_pages(image: Image.Image) -> bool:
    """Whether a TIFF has a second picture that is no smaller copy of the first."""
    with suppress(OSError, SyntaxError, ValueError, TypeError, EOFError):
        if image.format == "TIFF":
            image.seek(1)
            return not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & _REDUCED_COPY
    return False
