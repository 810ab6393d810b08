"""A table with a row for each photo or each box: its caption, its names, the box and its name."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from pll_core.data.receipt import FileReceipt, Receipt
from pll_core.readers.merge.exported_results import is_export
from pll_core.readers.photos.box_columns import BOX_COLUMNS, given_boxes
from pll_core.readers.photos.name_cells import names_in, person
from pll_core.readers.photos.statements import Statement
from pll_core.readers.records.media import is_picture_name
from pll_core.readers.tables.role_names import NAMES, key
from pll_core.readers.tables.table import Table, unnamed
from pll_core.runtime.errors import InputError, quoted

PHOTO_TABLE = "table of photos"
CAPTIONS = (
    "caption", "captions", "caption_abstract", "cutline", "description", "image_description",
    "legend", "legende", "légende", "bildunterschrift", "leyenda", "didascalia",
)  # fmt: skip
_PHOTOS = ("photo", "photo_id", "source_file", *NAMES["image"], "image_id", "parent", "id", "item")
_LISTS = ("names", "people", "persons", "person_in_image", "candidates")
_ONE_NAME = ("gold", "name", "person", "label", "identity", "class")
_NUMBERED_NAME = re.compile(r"(?:person|name)_?\d+")
# The role by which the user chooses each of these columns.
CHOSEN_AS = {
    "photo": "image", "caption": "text", "names": "candidates", "name": "gold", "box": "box",
    "item": "item",
}  # fmt: skip
_ROLES = {role: own for own, role in CHOSEN_AS.items()} | {"parent": "photo", "label": "name"}
_MIN_CAPTION_WORDS = 3


def column_roles(table: Table, chosen: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The columns for "photo", "caption", "names" and "box", and a box's "name" and "item".

    `chosen` has the user's choices, which hold for whichever table has those columns.
    """
    roles = {
        _ROLES[role]: list(map(table.require, names))
        for role, names in chosen.items()
        if role in _ROLES and all(map(table.find, names))
    }
    if roles.get("item") and _names_pictures(table, roles["item"][0]):
        roles.setdefault("photo", roles.pop("item"))

    def claim(role: str, *found: str | None) -> None:
        taken = {name for names in roles.values() for name in names}
        if free := [name for name in found if name is not None and name not in taken]:
            roles.setdefault(role, free[:1])

    usual = [name for name in map(table.find, _PHOTOS) if name]
    claim("photo", *(n for n in (*usual, *table.columns) if _names_pictures(table, n)), *usual)
    for names in BOX_COLUMNS:
        if all(map(table.find, names)):
            roles.setdefault("box", list(map(table.require, names)))
    for name in filter(None, map(table.find, ("bbox", "box"))):
        roles.setdefault("box", [name])
    if "box" in roles:
        claim("item", table.find("item"))
    claim("caption", *map(table.find, (*CAPTIONS, "text")))
    claim("names", *map(table.find, _LISTS))
    if numbered := [name for name in table.columns if _NUMBERED_NAME.fullmatch(key(name))]:
        roles.setdefault("names", numbered)
    claim("name", *map(table.find, _ONE_NAME))
    if not roles.keys() & {"caption", "names", "box"}:
        prose = [name for name in table.columns if _reads_as_captions(table, name)]
        if len(prose := [name for name in prose if [name] not in roles.values()]) > 1:
            raise InputError(
                f"{table.name}: {quoted(prose)} may each hold the captions. Call that column "
                '"caption", or choose it with --column text=NAME.'
            )
        claim(
            "caption",
            *(prose or (list(table.columns) if table.numbered and len(table.columns) == 2 else ())),
        )
    return {role: names for role, names in roles.items() if names}


def _sample(table: Table, column: str) -> list[str]:
    return [cell for cell in table.text_at(column, np.arange(min(len(table), 50))) if cell]


def _names_pictures(table: Table, column: str) -> bool:
    cells = _sample(table, column)
    return 2 * sum(map(is_picture_name, cells)) > len(cells)


def _reads_as_captions(table: Table, column: str) -> bool:
    cells = _sample(table, column)
    return 2 * sum(len(cell.split()) >= _MIN_CAPTION_WORDS for cell in cells) > len(cells)


def describes_photos(table: Table) -> bool:
    """Whether this gives photos their captions or boxes, and is no table of answers."""
    if table.find(*NAMES["annotator"]):
        return False
    try:
        roles = column_roles(table, {})
    except InputError:
        return False
    photo = roles.get("photo", [""])[0]
    if not photo or not (key(photo) == "photo" or _names_pictures(table, photo)):
        return False
    answered = table.find(*NAMES["label"], *NAMES["candidates"])
    return "box" in roles or (not answered and bool(roles.keys() & {"caption", "names"}))


def read_photo_table(
    table: Table, chosen: Mapping[str, Sequence[str]], receipt: Receipt
) -> list[Statement]:
    """A statement for each row."""
    roles = column_roles(table, chosen)
    if "photo" not in roles or len(roles) == 1:
        lacking = "the photos" if "photo" not in roles else "captions, names or boxes"
        raise InputError(
            f"{table.name}: none of its columns ({quoted(table.columns)}) seems to give {lacking}. "
            'Use the columns "photo" and "caption", and for boxes "x", "y", "w" and "h".'
        )
    used = {name for names in roles.values() for name in names}
    others = [name for name in table.columns if name not in used and not unnamed(name)]
    if is_export(set(table.columns)):
        roles, others = (
            {role: roles[role] for role in ("photo", "box", "item") if role in roles},
            [],
        )
        receipt.note(
            f"{table.name} is an export of results, so only its boxes were read. To hold its "
            "labels fixed, give it with --gold."
        )
    listed = roles | ({"metadata": others} if others else {})
    receipt.files.append(FileReceipt(table.name, PHOTO_TABLE, len(table), listed))
    for note in table.notes:
        receipt.note(note)
    photos, names, items = (
        table.text(roles[role][0] if role in roles else None) for role in ("photo", "name", "item")
    )
    captions, lists = (
        zip(table.text(None), *map(table.text, roles.get(role, ())), strict=True)
        for role in ("caption", "names")
    )
    title = table.find("title", "headline")
    titles = table.text(title if title in others and "text" not in chosen else None)
    boxes = given_boxes(table, roles["box"]) if "box" in roles else [None] * len(table)
    metadata = {name: list(table.text(name)) for name in others}
    statements = []
    for row, (photo, caption, several, name, item, box) in enumerate(
        zip(photos, captions, lists, names, items, boxes, strict=True)
    ):
        if not photo:
            raise table.error(
                row, f'column "{roles["photo"][0]}" is empty. Name the photo, or delete the row.'
            )
        statements.append(
            Statement(
                photo,
                "\n".join(filter(None, caption)),
                [each for cell in (*several, "" if box else name) for each in names_in(cell)],
                [box._replace(name=person(name), item=item)] if box else [],
                {column: cells[row] for column, cells in metadata.items()},
                table.folder,
                title=titles[row],
            )
        )
    return statements
