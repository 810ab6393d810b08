"""COCO files: boxes, whose category is their name, and captions."""

import json
import math
from typing import Any

from pll_core.data.receipt import FileReceipt, Receipt
from pll_core.readers.photos.name_cells import person
from pll_core.readers.photos.statements import GivenBox, Statement
from pll_core.readers.tables.cells import clean
from pll_core.readers.tables.frames import InMemory
from pll_core.readers.tables.source import Source
from pll_core.readers.tables.text import as_utf8
from pll_core.runtime.errors import InputError

COCO = "COCO"


def coco_content(source: Source) -> dict[str, Any] | None:
    """The parsed file, if it is one of COCO's."""
    if isinstance(source, InMemory) or b"{" not in source.head.lstrip()[:8]:
        return None
    try:
        content = json.loads(as_utf8(source)[0])
    except (ValueError, RecursionError):  # the reader of tables says where
        return None
    lists = isinstance(content, dict) and [content.get(n) for n in ("images", "annotations")]
    return content if lists and all(isinstance(each, list) for each in lists) else None


def read_coco(source: Source, content: dict[str, Any], receipt: Receipt) -> list[Statement]:
    """A statement for each image. A sole category, or one such as "face", names nobody."""
    place = f"{source.name}, its images and categories"
    try:
        images = {str(image["id"]): image for image in content["images"]}
        statements = {
            number: Statement(
                clean(image["file_name"]), clean(image.get("caption") or ""), folder=source.folder
            )
            for number, image in images.items()
        }
        names = {str(c["id"]): str(c["name"]) for c in content.get("categories") or ()}
        if len(content.get("categories") or ()) == 1:
            names = {}
        for position, entry in enumerate(content["annotations"], 1):
            place = f"{source.name}, annotation {position}"
            told = Statement(caption=clean(entry.get("caption") or ""))
            if entry.get("bbox") and not entry.get("iscrowd"):
                own = entry.get("name") or (entry.get("attributes") or {}).get("name")
                name = person(str(own or names.get(str(entry.get("category_id")), "")))
                told.boxes.append(_box(entry["bbox"], images[str(entry["image_id"])], name, place))
            statements[str(entry["image_id"])].take_in(told)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError(
            f'{place}: this is not as COCO has it. An image needs "id" and "file_name", and an '
            'annotation the "image_id" of a listed image, with a "bbox" of four numbers or a '
            '"caption".'
        ) from None
    receipt.files.append(FileReceipt(source.name, COCO, len(content["annotations"])))
    return list(statements.values())


def _box(numbers: Any, image: dict[str, Any], name: str, place: str) -> GivenBox:
    x, y, w, h = map(float, numbers)
    width, height = (float(image.get(side) or 0) for side in ("width", "height"))
    if not math.isfinite(x + y + w + h + width + height):
        raise ValueError("not a number")
    frame = (width, height) if min(width, height) > 0 else None
    return GivenBox((x, y, w, h), name, place, frame, frame)
