"""One photo's XMP sidecar, new or made from the one that the user has."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.dom import minidom

from pll_core.data.boxes import Box, paired, stored_box, turned_size
from pll_core.data.photos import Photo
from pll_core.readers.photos.statements import GivenBox
from pll_core.readers.photos.xmp import (
    GUESS,
    NAMESPACES,
    DamagedXmpError,
    listed_people,
    listed_regions,
    parsed,
    read_xmp,
)

_EMPTY = (
    f'<x:xmpmeta xmlns:x="{NAMESPACES["x"]}"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/></x:xmpmeta>'
).encode()
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PEOPLE = "Iptc4xmpExt:PersonInImage"


class Region(NamedTuple):
    """`name` is "" for a face that has none, and None for what is no face.

    `settled` says that a person gave it, and not the model.
    """

    box: Box
    name: str | None
    settled: bool


def sidecar(photo: Photo, regions: Sequence[Region], existing: bytes = b"") -> bytes:
    """All that `existing` holds stays, and only a person's decision replaces a person's name.

    Raises `DamagedXmpError` if `existing` cannot be read.
    """
    packet = existing.strip(b"\0 \r\n\t") or _EMPTY
    told, theirs = read_xmp(packet, ""), listed_regions(parsed(packet), "")
    page = _Packet(packet)
    entries = page.entries(page.find("mwg-rs:RegionList"))
    boxed = [(entry, given) for entry, given in zip(entries, theirs, strict=True) if given]
    boxes = [given.on(photo.size, photo.orientation) for _, given in boxed]
    same = paired([region.box for region in regions], boxes)
    names, gone = [given.name for _, given in boxed], set()
    for number, region in enumerate(regions):
        if number in same:
            entry, given = boxed[same[number]]
            if region.settled or given.is_guess or (region.name and not given.name):
                names[same[number]] = region.name or ""
                gone.add(given.name)
                page.rename(entry, region)
        elif region.name is not None:
            names.append(region.name)
            page.add_region(photo, region, boxed[0][1] if boxed else None)
    pets = {number for number, (_, given) in enumerate(boxed) if given.is_pet}
    people = [name for name in listed_people(parsed(packet)) if name and name not in gone]
    people += [name for number, name in enumerate(names) if name and number not in pets]
    page.set_list(_PEOPLE, "rdf:Bag", list(dict.fromkeys(people)))
    if photo.caption and not told.caption:
        page.set_list("dc:description", "rdf:Alt", [photo.caption])
    if packet == _EMPTY:
        return page.document.toprettyxml(" ", encoding="utf-8")
    return page.document.toxml("utf-8")


class _Packet:
    """The document keeps other tools' prefixes, which some readers depend on."""

    def __init__(self, packet: bytes) -> None:
        self.document = minidom.parseString(packet)
        if (graph := self.find("rdf:RDF")) is None:
            raise DamagedXmpError("it has no RDF")
        self._graph = graph

    def find(self, name: str, within: minidom.Element | None = None) -> minidom.Element | None:
        found = (within or self.document).getElementsByTagNameNS(*_split(name))
        return found[0] if found else None

    def entries(self, holder: minidom.Element | None) -> list[minidom.Element]:
        return [entry for bag in _children(holder) for entry in _children(bag)]

    def _add(self, parent: minidom.Element, name: str, text: str = "") -> minidom.Element:
        parent.appendChild(element := self.document.createElementNS(_split(name)[0], name))
        _declare(element, name.partition(":")[0])
        if text:
            element.appendChild(self.document.createTextNode(_NOT_XML.sub(" ", text)))
        return element

    def _add_structure(
        self, parent: minidom.Element, name: str, **fields: object
    ) -> minidom.Element:
        """A field is named with "_" for the colon."""
        element = self._add(parent, name)
        for prefix in ("rdf", *(field.partition("_")[0] for field in fields)):
            _declare(element, prefix)
        element.setAttribute("rdf:parseType", "Resource")
        for field, value in fields.items():
            self._add(element, field.replace("_", ":"), str(value))
        return element

    def _description(self) -> minidom.Element:
        """A new place for properties. All of a packet's must be about the same thing."""
        first = self.find("rdf:Description")
        description = self._add(self._graph, "rdf:Description")
        about = first.getAttributeNS(*_split("rdf:about")) if first else ""
        description.setAttribute("rdf:about", about)
        return description

    def _remove(self, name: str, within: minidom.Element) -> None:
        """A property may be an element or an attribute."""
        for element in within.getElementsByTagNameNS(*_split(name)):
            element.parentNode.removeChild(element)  # type: ignore[union-attr]
        for element in (within, *within.getElementsByTagName("*")):
            if element.hasAttributeNS(*_split(name)):
                element.removeAttributeNS(*_split(name))

    def set_list(self, name: str, kind: str, texts: Sequence[str]) -> None:
        self._remove(name, self._graph)
        if texts:
            holder = self._add(self._add(self._description(), name), kind)
            for entry in [self._add(holder, "rdf:li", text) for text in texts]:
                if kind == "rdf:Alt":
                    entry.setAttribute("xml:lang", "x-default")

    def rename(self, entry: minidom.Element, region: Region) -> None:
        if region.name is None:
            entry.parentNode.removeChild(entry)  # type: ignore[union-attr]
            return
        self._remove("mwg-rs:Name", entry)
        remark = self.find("mwg-rs:Description", entry)
        if remark and GUESS in remark.toxml():
            self._remove("mwg-rs:Description", entry)
        fields = next(
            (
                c
                for c in _children(entry)
                if c.localName == "Description" and c.namespaceURI == NAMESPACES["rdf"]
            ),
            entry,
        )
        if region.name:
            self._add(fields, "mwg-rs:Name", region.name)
        remarked = self.find("mwg-rs:Description", entry) or fields.hasAttributeNS(
            *_split("mwg-rs:Description")
        )
        if region.name and not (region.settled or remarked):
            self._add(fields, "mwg-rs:Description", GUESS + region.name)

    def add_region(self, photo: Photo, region: Region, other: GivenBox | None) -> None:
        """It lies on the stored pixels, unless the `other` regions lie on the upright photo."""
        stored = other is None or other.lies_on_stored(photo.size, photo.orientation)
        x, y, w, h = stored_box(region.box, photo.orientation) if stored else region.box
        if not (bags := _children(self.find("mwg-rs:RegionList"))):
            self._remove("mwg-rs:Regions", self._graph)
            holder = self._add_structure(self._description(), "mwg-rs:Regions")
            width, height = turned_size(photo.size, photo.orientation)
            size = {"stDim_w": width, "stDim_h": height, "stDim_unit": "pixel"}
            self._add_structure(holder, "mwg-rs:AppliedToDimensions", **size)
            bags = [self._add(self._add(holder, "mwg-rs:RegionList"), "rdf:Bag")]
        entry = self._add_structure(bags[0], "rdf:li")
        numbers = zip("xywh", (x + w / 2, y + h / 2, w, h), strict=True)
        area = {f"stArea_{part}": f"{number:.7f}" for part, number in numbers}
        self._add_structure(entry, "mwg-rs:Area", **area, stArea_unit="normalized")
        self._add(entry, "mwg-rs:Type", "Face")
        self.rename(entry, region)


def _split(name: str) -> tuple[str, str]:
    prefix, _, local = name.partition(":")
    return NAMESPACES[prefix], local


def _declare(element: minidom.Element, prefix: str) -> None:
    """Bind a prefix to its usual namespace, unless it is so already at this place."""
    node: object = element
    while isinstance(node, minidom.Element) and not node.hasAttribute(f"xmlns:{prefix}"):
        node = node.parentNode
    bound = node.getAttribute(f"xmlns:{prefix}") if isinstance(node, minidom.Element) else ""
    if bound != NAMESPACES[prefix]:
        element.setAttribute(f"xmlns:{prefix}", NAMESPACES[prefix])


def _children(element: minidom.Element | None) -> list[minidom.Element]:
    return [c for c in element.childNodes if isinstance(c, minidom.Element)] if element else []
