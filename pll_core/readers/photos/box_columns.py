"""The columns of a table that give each row a box."""

import re
from collections.abc import Sequence

import numpy as np

from pll_core.data.metadata import BOX
from pll_core.readers.photos.statements import GivenBox
from pll_core.readers.tables.numbers import Numbers
from pll_core.readers.tables.role_names import key
from pll_core.readers.tables.table import Table
from pll_core.runtime.errors import InputError

_SIZED = (BOX, ("x", "y", "w", "h"), ("x", "y", "width", "height"),
          ("left", "top", "width", "height"), ("bbox_x", "bbox_y", "bbox_width", "bbox_height"),
          ("bbox_x", "bbox_y", "bbox_w", "bbox_h"))  # fmt: skip
_CORNERS = (("xmin", "ymin", "xmax", "ymax"), ("x1", "y1", "x2", "y2"), ("x0", "y0", "x1", "y1"),
            ("left", "top", "right", "bottom"))  # fmt: skip
_CENTRED = tuple(
    (*centre, *size)
    for centre in (("x_center", "y_center"), ("center_x", "center_y"), ("cx", "cy"))
    for size in (("w", "h"), ("width", "height"))
)
BOX_COLUMNS = (*_SIZED, *_CORNERS, *_CENTRED)
_FRAMES = (("image_width", "image_height"), ("img_width", "img_height"))


def given_boxes(table: Table, columns: Sequence[str]) -> list[GivenBox | None]:
    """Each row's box. They are shares of the photo if no number is above 1, and else pixels."""
    if len(columns) == 1:
        values = np.array([_four_numbers(table, columns[0], row) for row in range(len(table))])
    elif len(columns) == len(BOX):
        values = number_columns(table, columns)
    else:
        raise InputError("A box needs four columns. Name them as in --column box=x,y,w,h.")
    absent = ~np.isfinite(values.reshape(-1, 4))
    if (partial := absent.any(axis=1) & ~absent.all(axis=1)).any():
        raise table.error(int(partial.argmax()), "the box lacks a number. Give all four, or none.")
    in_shares = (values[~absent] <= 1).all()
    if _are_corners(columns):
        values[:, 2:] -= values[:, :2]
    elif any(table.find(names[0]) == columns[0] for names in _CENTRED):
        values[:, :2] -= values[:, 2:] / 2
    return [
        None
        if lacks
        else GivenBox(
            (x, y, w, h), "", f"{table.origin} {place}", (1, 1) if in_shares else size, size
        )
        for (x, y, w, h), lacks, place, size in zip(
            values.tolist(), absent[:, 0], table.places, _stated_sizes(table, columns), strict=True
        )
    ]


def _stated_sizes(table: Table, box: Sequence[str]) -> list[tuple[float, float] | None]:
    """The size of the picture that each box was drawn on, where the table gives that.

    Beside corners, "width" and "height" are the picture's as in Pascal VOC, or the box's.
    """
    for names in (*_FRAMES, *[("width", "height")] * _are_corners(box)):
        if not all(map(table.find, names)):
            continue
        sizes = number_columns(table, list(map(table.require, names)))
        if names not in _FRAMES:
            corners = number_columns(table, box)
            if (abs(corners[:, 2:] - corners[:, :2] - sizes) <= 1).all(axis=1).mean() > 0.5:
                break
        return [(w, h) if w > 0 and h > 0 else None for w, h in sizes.tolist()]
    return [None] * len(table)


def _are_corners(columns: Sequence[str]) -> bool:
    return key(columns[-1]).replace("_", "") in {names[-1] for names in _CORNERS}


def number_columns(table: Table, columns: Sequence[str]) -> np.ndarray:
    """Rows x columns, with NaN for an empty cell."""
    numbers, blank = Numbers(table), np.full(len(table), np.nan)
    try:
        found = [numbers.column(n, required=True) if any(table.text(n)) else blank for n in columns]
    except InputError as error:  # its remedy is about features
        cause, was_word, _ = str(error).partition(" is not a number.")
        raise InputError(f"{cause}{was_word} Correct it." if was_word else cause) from None
    return np.array(found, float).T


def _four_numbers(table: Table, column: str, row: int) -> list[float]:
    cell = table.text(column)[row]
    try:
        x, y, w, h = map(float, re.split(r"[\s,;]+", cell.strip("[]() "))) if cell else [np.nan] * 4
    except ValueError:
        cause = f'column "{column}" holds "{cell[:40]}". Give x, y, width and height.'
        raise table.error(row, cause) from None
    return [x, y, w, h]
