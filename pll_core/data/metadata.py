"""Metadata is held as text, exactly as it was written, and gets a type only on its way out."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

BOX = ("box_x", "box_y", "box_w", "box_h")
PHOTO_COLUMNS = ("photo", "x", "y", "w", "h")
MAX_METADATA_FEATURES = 12  # more numeric columns than this were meant as features


def plain_spelling(cells: Any) -> Any:
    """Arrow text with 1999 for 1999.0 and true for True, as programs write these in either way."""
    cells = pc.replace_substring_regex(cells, r"^(-?\d+)\.0$", r"\1")
    lower = pc.ascii_lower(cells)
    return pc.if_else(pc.is_in(lower, pa.array(["true", "false"], cells.type)), lower, cells)


def typed(cells: Any) -> pd.Series:
    """Numbers or booleans, if that loses nothing of any cell; 007 stays text."""
    given = pc.if_else(pc.equal(cells, ""), None, cells)
    plain = plain_spelling(given)
    for kind, name in ((pa.int64(), "Int64"), (pa.bool_(), "boolean")):
        with suppress(pa.ArrowInvalid):
            if pc.all(pc.equal((values := plain.cast(kind)).cast(plain.type), plain)).as_py():
                return pd.Series(values.to_pylist(), dtype=name)
    with suppress(pa.ArrowInvalid, ValueError):
        values = given.cast(pa.float64())
        finite = pc.all(pc.is_finite(values)).as_py()
        if finite and _are_plain_floats(pc.unique(given).drop_null().to_pylist()):
            return pd.Series(values.to_pylist(), dtype="Float64")
    return pd.Series(given.to_pylist(), dtype="str")


def _are_plain_floats(cells: list[str]) -> bool:
    """Whether each is in its shortest form, or all have equally many decimals, like prices.

    The versions 1.9 and 1.10 are neither.
    """
    width = len(cells[0].partition(".")[2])
    return all(cell == f"{float(cell):.{width}f}" for cell in cells) or all(
        cell in (repr(number := float(cell)), np.format_float_positional(number, trim="-"))
        for cell in cells
    )
