"""Numbers as people write them: decimal commas, grouped thousands, marks for missing values."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.arrays import Vector
from pll_core.readers.cells import literal
from pll_core.readers.table import Table

_MISSING = frozenset(
    {"", "na", "n/a", "nan", "null", "none", "?", "-", "--", "–", ".", "missing", "<na>"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "inf", "-inf", "+inf", "infinity", "-infinity"}
)
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_POINT = re.compile(
    rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{2,3}})*,\d{{3}})(?:\.\d*)?|\.\d+){_EXPONENT}", re.ASCII
)
_COMMA = re.compile(
    rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d+)?|,\d+){_EXPONENT}", re.ASCII
)
_GROUPING = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))")


def _bare(cell: str) -> str:
    """Without a currency or per cent sign, or spaces between the thousands."""
    cell = _GROUPING.sub("", cell.replace("−", "-"))
    cell = re.sub(r"^\((.*)\)$", r"-\1", cell)
    return re.sub(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥%]$", r"\1", cell)


def looks_numeric(cell: str) -> bool:
    return bool(_POINT.fullmatch(_bare(cell)) or _COMMA.fullmatch(_bare(cell)))


@dataclass
class Numbers:
    """Reads a table's columns as numbers, with one decimal mark settled for the whole file."""

    table: Table
    _comma: bool | None = None

    def column(self, name: str, *, required: bool = False) -> Vector | None:
        """Floats with NaN for missing values, or None if the column holds text.

        A column of numbers with a few stray words is an error rather than text.
        """
        cells = self.table.columns[name]
        if (values := _plain(cells)) is not None and not self._may_be_thousands(cells):
            return values
        texts = self.table.text(name)
        given = {c: _bare(c) for c in dict.fromkeys(texts) if c.casefold() not in _MISSING}
        if given and {cell.casefold() for cell in given} <= {"true", "false"}:
            truths = {cell: float(cell.casefold() == "true") for cell in given}
            return np.array([truths.get(cell, np.nan) for cell in texts])
        words = {cell for cell in given if not looks_numeric(cell)}
        if (
            words
            and not required
            and sum(c in words for c in texts) >= sum(c in given for c in texts) / 2
        ):
            return None
        parsed = {cell: self._parse(bare, name, texts, cell) for cell, bare in given.items()}
        values = np.array([parsed.get(cell, np.nan) for cell in texts])
        return np.where(np.isfinite(values), values, np.nan)

    def vectors(self, name: str) -> Any:
        """Items x dimensions, if each cell of the column is a list of numbers; otherwise None."""
        lists = []
        for cell in self.table.text(name):
            vector = literal(cell) if cell else []
            if not isinstance(vector, list) or not all(
                v is None or isinstance(v, int | float) for v in vector
            ):
                return None
            lists.append(vector)
        size = max(map(len, lists))
        if size < 2 or any(len(vector) not in (0, size) for vector in lists):
            return None
        values = np.array([vector or [None] * size for vector in lists], dtype=float)
        return np.where(np.isfinite(values), values, np.nan)

    def _may_be_thousands(self, cells: Any) -> bool:
        """Whether 1.234 could mean 1234 here."""
        if self.table.separator in ("", ",") or not pa.types.is_large_string(cells.type):
            return False
        grouped = pc.match_substring_regex(cells, r"^-?[1-9]\d{0,2}\.\d{3}$")
        return (
            pc.any(grouped).as_py()
            and pc.all(pc.equal(grouped, pc.match_substring(cells, "."))).as_py()
        )

    def _parse(self, bare: str, name: str, texts: list[str], cell: str) -> float:
        point = float(bare.replace(",", "")) if _POINT.fullmatch(bare) else None
        comma = float(bare.replace(".", "").replace(",", ".")) if _COMMA.fullmatch(bare) else None
        if point is not None and comma is not None and point != comma:
            if self._comma is None:
                self._comma = self._uses_decimal_comma()
            if self._comma is None and "," in bare:
                raise self.table.error(
                    texts.index(cell),
                    f'"{cell}" in column "{name}" could be {comma:g} or {point:g}. '
                    "Save numbers with a decimal point and no thousands separator.",
                )
            self._comma = bool(self._comma)
            return comma if self._comma else point
        if (value := comma if point is None else point) is None:
            raise self.table.error(
                texts.index(cell),
                f'"{cell[:40]}" in column "{name}" is not a number. Correct it, empty the cell, '
                "or name the feature columns with --column features=A,B.",
            )
        return value

    def _uses_decimal_comma(self) -> bool | None:
        """Settled by the cells that can be read only one way; None if there is none."""
        votes = 0
        for name in self.table.columns:
            sample = pc.cast(self.table.columns[name][:2000], pa.large_string()).to_pylist()
            for bare in {_bare(cell.strip()) for cell in sample if cell and len(cell) < 40}:
                votes += bool(_COMMA.fullmatch(bare)) - bool(_POINT.fullmatch(bare))
        return None if votes == 0 else votes > 0


def _plain(cells: Any) -> Vector | None:
    """The quick way, for columns that Arrow can read as they are."""
    try:
        if pa.types.is_large_string(cells.type):
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
        values = pc.cast(cells, pa.float64(), safe=False).to_numpy()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return np.where(np.isfinite(values), values, np.nan)
