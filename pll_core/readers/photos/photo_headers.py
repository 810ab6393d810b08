"""What a photo's file and its sidecars say about it. No pixel is decoded."""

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

_IPTC_CAPTION = (2, 120)
_OPENED_UPRIGHT = ("TIFF", "HEIF")
_CAMERA_CAPTIONS = ("DIGITAL CAMERA", "SONY DSC")


class Header(NamedTuple):
    """`damaged` names the metadata that could not be read."""

    photo: Photo
    told: Statement
    damaged: list[str]


def read_header(name: str, picture: Picture, sidecars: Mapping[str, Picture]) -> Header:
    """Captions, names and regions each come from the first that has any.

    The order is the XMP sidecar, the text sidecar, the photo's XMP, and its IPTC.
    """
    content = picture.read()
    with opened(content, MAX_PIXELS, any_size=True) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        orientation = image.info.get("original_orientation") or orientation  # of a HEIC file
        orientation = int(orientation) if orientation in range(1, 9) else 1
        size = (
            image.size if image.format in _OPENED_UPRIGHT else turned_size(image.size, orientation)
        )
        packet, iptc = image.info.get("xmp") or b"", _iptc_caption(image)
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
    own = [(f"the XMP of {name}", ".xmp", packet), (f"the IPTC of {name}", ".txt", iptc)]
    told, damaged = Statement(name), []
    for place, kind, origin in [*parts, *own]:
        try:
            one = _statement(place, kind, origin.read() if isinstance(origin, Picture) else origin)
        except (DamagedXmpError, UnreadablePictureError, InputError):
            damaged.append(place)
            continue
        try:
            for box in one.boxes:
                box.on(size, orientation)
        except InputError:
            one.boxes = []
            damaged.append(f"the regions in {place}")
        if not (told.caption or one.caption.endswith(_CAMERA_CAPTIONS)):
            told.caption = one.caption
        told.names, told.boxes = told.names or one.names, told.boxes or one.boxes
    return Header(photo, told, damaged)


def _statement(place: str, kind: str, content: bytes | str) -> Statement:
    content = content.encode() if isinstance(content, str) else content
    if not content.strip():
        return Statement()
    if kind == ".xmp":
        return read_xmp(content, place)
    return Statement(caption=clean(as_utf8(Source(place, content))[0].decode()))


def _iptc_caption(image: Image.Image) -> bytes:
    with suppress(OSError, SyntaxError, ValueError, TypeError, IndexError, AttributeError):
        caption = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_CAPTION) or b""  # type: ignore[arg-type]
        return (b" ".join(caption) if isinstance(caption, list) else caption).strip(b"\0")
    return b""
