"""Reading a caption, people and face regions from an XMP packet."""

import math
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from pll_core.readers.photos.name_cells import person
from pll_core.readers.photos.statements import GivenBox, Statement
from pll_core.readers.tables.cells import clean

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
}
GUESS = "Not yet reviewed: PLL Studio takes this for "  # a region's description, before the name
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_SUBJECTS = ("Focus", "BarCode")


class DamagedXmpError(Exception):
    """The packet is no XML, or a region in it has no usable numbers."""


def tag(name: str) -> str:
    """A name such as "dc:description" as ElementTree spells it."""
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def parsed(packet: bytes) -> Element:
    try:
        return ElementTree.fromstring(
            packet.strip(b"\0 \r\n\t") if packet[1:2] != b"\0" else packet
        )
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise DamagedXmpError(str(error)) from None


def read_xmp(packet: bytes, place: str) -> Statement:
    """Regions lie on the stored pixels, before the EXIF orientation, as the MWG lays down."""
    root = parsed(packet)
    told = Statement(caption=_text(root, "dc:description"))
    told.title = _text(root, "dc:title") or _text(root, "photoshop:Headline")
    people = listed_people(root) or _values(root, "MPReg:PersonDisplayName")
    told.names = list(filter(None, map(person, people)))
    told.boxes = list(filter(None, listed_regions(root, place))) or _people_tags(root, place)
    return told


def listed_people(root: Element) -> list[str]:
    return [name.strip() for name in _values(root, "Iptc4xmpExt:PersonInImage")]


def _values(parent: Element, name: str) -> Iterator[str]:
    """A property may be written as an attribute, as an element, or as a list in an element."""
    for element in parent.iter():
        if tag(name) in element.attrib:
            yield element.attrib[tag(name)]
        if element.tag == tag(name):
            yield from (entry.text or "" for entry in [*element.iter(tag("rdf:li"))] or [element])


def _value(parent: Element, name: str) -> str:
    return next(_values(parent, name), "").strip()


def _text(root: Element, name: str) -> str:
    """A property in its default language, or else in the first."""
    for description in root.iter(tag(name)):
        for entry in description.iter(tag("rdf:li")):
            if entry.get(_LANGUAGE) == "x-default" and clean(entry.text or ""):
                return clean(entry.text or "")
    return next(filter(None, map(clean, _values(root, name))), "")


def _people_tags(root: Element, place: str) -> list[GivenBox]:
    """Microsoft's regions, which go by their top left corner."""
    boxes = []
    for entry in (e for bag in next(root.iter(tag("MPRI:Regions")), ()) for e in bag):
        if not (numbers := _value(entry, "MPReg:Rectangle")):
            continue
        try:
            x, y, w, h = map(float, numbers.split(","))
        except ValueError:
            raise DamagedXmpError("a region's area is not four numbers") from None
        if math.isfinite(x + y + w + h):
            name = person(_value(entry, "MPReg:PersonDisplayName"))
            boxes.append(GivenBox((x, y, w, h), name, place, (1, 1), stored=True))
    return boxes


def listed_regions(root: Element, place: str) -> list[GivenBox | None]:
    """A box for each entry of the list of regions, or None if that marks no subject."""
    if (regions := next(root.iter(tag("mwg-rs:Regions")), None)) is None:
        return []
    try:
        width, height = (float(_value(regions, f"stDim:{side}") or 0) for side in "wh")
        drawn_on = (width, height) if min(width, height) > 0 else None
        listed = next(regions.iter(tag("mwg-rs:RegionList")), ())
        return [_region(entry, drawn_on, place) for bag in listed for entry in bag]
    except ValueError:
        raise DamagedXmpError("a region's area is not four numbers") from None


def _region(entry: Element, drawn_on: tuple[float, float] | None, place: str) -> GivenBox | None:
    if _value(entry, "mwg-rs:Type") in _NOT_SUBJECTS or not _value(entry, "stArea:w"):
        return None  # a point or a circle has no width
    x, y, w, h = (float(_value(entry, f"stArea:{part}")) for part in "xywh")
    if not math.isfinite(x + y + w + h):
        raise ValueError("not a number")
    frame = drawn_on if _value(entry, "stArea:unit") == "pixel" else (1, 1)
    name = _value(entry, "mwg-rs:Name")
    is_guess = _value(entry, "mwg-rs:Description") == GUESS + name
    box = x - w / 2, y - h / 2, w, h
    given = GivenBox(box, person(name), place, frame, drawn_on, stored=True, is_guess=is_guess)
    return given._replace(is_pet=_value(entry, "mwg-rs:Type") == "Pet")
