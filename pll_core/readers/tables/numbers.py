"""Numbers as people write them: decimal commas, grouped thousands, marks for missing values."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.readers.tables.floats import finite
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text_columns import as_text, cleaned, is_number, is_text, is_vector
from pll_core.runtime.array_types import Mask, Vector

_MISSING = pa.array(
    {"", "na", "n/a", "nan", "null", "none", "?", "-", "--", "–", ".", "missing", "<na>"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#null!"}
    | {"inf", "-inf", "+inf", "infinity", "-infinity"},
    pa.large_string(),
)
_NOT_A_NUMBER = r"[a-df-zA-DF-Z:/_\[]|^[^0-9]*$"  # cannot be a number, even without its symbols
_SAMPLE_ROWS = 100
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_POINT = re.compile(
    rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{2,3}})*,\d{{3}})(?:\.\d*)?|\.\d+){_EXPONENT}", re.ASCII
)
_COMMA = re.compile(
    rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d+)?|,\d+){_EXPONENT}", re.ASCII
)
_GROUPING = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))")


def _no_symbols(cell: str) -> str:
    """Remove currency and per cent signs and spaces between thousands; (5) becomes -5."""
    cell = _GROUPING.sub("", cell.replace("−", "-"))
    cell = re.sub(r"^\((.*)\)$", r"-\1", cell)
    return re.sub(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥%]$", r"\1", cell)


def looks_numeric(cell: str) -> bool:
    return bool(_POINT.fullmatch(_no_symbols(cell)) or _COMMA.fullmatch(_no_symbols(cell)))


@dataclass
class Numbers:
    """Reads a table's columns as numbers, with one decimal mark for the whole file."""

    table: Table
    _comma: bool | None = None

    def column(self, name: str, *, required: bool = False) -> Vector | None:
        """Floats with NaN for missing values, or None if the column holds text.

        A column of numbers with a few stray words is an error rather than text.
        """
        cells = self.table.columns[name]
        if is_vector(cells.type) and not required:
            return None
        if (values := _cast_to_floats(cells)) is not None and not self._may_be_thousands(cells):
            return values
        texts = cleaned(as_text(cells)).cast(pa.large_string()).combine_chunks()
        lower = pc.ascii_lower(texts)
        given = ~_mask(pc.is_in(lower, _MISSING))
        true = _mask(pc.equal(lower, "true"))
        if given.any() and (true | _mask(pc.equal(lower, "false")) | ~given).all():
            return np.where(given, true, np.nan)
        point, comma = _point_and_comma_values(texts)
        if (unread := np.flatnonzero(given & np.isnan(point) & np.isnan(comma))).size:
            unread = unread[~_mask(pc.match_substring_regex(texts.take(unread), _NOT_A_NUMBER))]
            encoded = pc.dictionary_encode(texts.take(unread))
            bare = pa.array(map(_no_symbols, encoded.dictionary.to_pylist()), pa.large_string())
            point[unread], comma[unread] = _point_and_comma_values(bare.take(encoded.indices))
        words = given & np.isnan(point) & np.isnan(comma)
        if words.any() and not required and 2 * words.sum() >= given.sum():
            return None
        first_word = int(words.argmax()) if words.any() else len(words)
        both = (point < comma) | (point > comma)
        if both[:first_word].any():
            self._choose_mark(name, texts, int(both.argmax()), point, comma)
        if words.any():
            raise self.table.error(
                first_word,
                f'"{texts[first_word].as_py()[:40]}" in column "{name}" is not a number. Correct '
                "it, empty the cell, or name the feature columns with --column features=A,B.",
            )
        return finite(np.where(np.isnan(point) | (both & bool(self._comma)), comma, point))

    def _may_be_thousands(self, cells: Any) -> bool:
        """Whether 1.234 could mean 1234 here."""
        if self.table.separator in ("", ",") or not is_text(cells.type):
            return False
        for part in (cells[:_SAMPLE_ROWS], cells):
            grouped = pc.match_substring_regex(part, r"^-?[1-9]\d{0,2}\.\d{3}$")
            if not pc.all(pc.equal(grouped, pc.match_substring(part, "."))).as_py():
                return False
        return pc.any(grouped).as_py()

    def _choose_mark(self, name: str, texts: Any, row: int, point: Vector, comma: Vector) -> None:
        """Choose the file's decimal mark, or refuse `row`, the first that depends on it."""
        if self._comma is None:
            self._comma = self._uses_decimal_comma()
        if self._comma is None and "," in (cell := texts[row].as_py()):
            raise self.table.error(
                row,
                f'"{cell}" in column "{name}" could be {comma[row]:g} or {point[row]:g}. '
                "Save numbers with a decimal point and no thousands separator.",
            )
        self._comma = bool(self._comma)

    def _uses_decimal_comma(self) -> bool | None:
        """Whether most unambiguous numbers in the file have a decimal comma; None for a tie."""
        votes = 0
        for cells in self.table.columns.values():
            sample = [] if is_vector(cells.type) else cells[:2000].cast("large_string").to_pylist()
            for bare in {_no_symbols(cell.strip()) for cell in sample if cell and len(cell) < 40}:
                votes += bool(_COMMA.fullmatch(bare)) - bool(_POINT.fullmatch(bare))
        return None if votes == 0 else votes > 0


def _mask(flags: Any) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def _point_and_comma_values(bare: Any) -> tuple[Vector, Vector]:
    """Each cell's value with a decimal point and with a decimal comma; NaN where it has none."""
    point, comma = (
        pc.if_else(pc.match_substring_regex(bare, f"^{form.pattern}$"), bare, None)
        for form in (_POINT, _COMMA)
    )
    point = pc.replace_substring(point, ",", "")
    comma = pc.replace_substring(pc.replace_substring(comma, ".", ""), ",", ".")
    point, comma = (
        text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        for text in (point, comma)
    )
    return point, comma


def _cast_to_floats(cells: Any) -> Vector | None:
    """The column as floats if Arrow can cast it directly, which is fastest; otherwise None."""
    if is_number(cells.type):
        return finite(cells.to_numpy())
    try:
        for part in (cells[:_SAMPLE_ROWS], cells):  # a cast that fails still visits every cell
            if pc.any(empty := pc.equal(part, "")).as_py():
                part = pc.if_else(empty, None, part)
            values = pc.cast(part, pa.float64()).to_numpy()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return finite(values)
