"""A table of cells, whatever file it came from."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.errors import InputError, quoted
from pll_core.readers.cells import clean
from pll_core.readers.roles import key


@dataclass
class Table:
    """Columns of text, or of numbers where the file stores them so. Nested values are JSON text.

    `places` gives each row's number in the file, counted in `unit`s, for messages.
    """

    name: str
    columns: dict[str, Any]
    places: Sequence[int]
    unit: str = "line"
    folder: Path | None = None
    separator: str = ""
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key(name).replace("_", ""): name for name in reversed(self.columns)}

    def find(self, *names: str) -> str | None:
        """The first of these columns that exists, in any letter case or spacing."""
        found = (
            n if n in self.columns else self._by_key.get(key(n).replace("_", "")) for n in names
        )
        return next((name for name in found if name is not None), None)

    def require(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise InputError(
                f'{self.name} has no column "{name}". Its columns: {quoted(self.columns, 15)}.'
            )
        return found

    def prefixed(self, prefix: str) -> dict[str, str]:
        """The columns that start with `prefix`, by the rest of their name."""
        size = len(prefix)
        return {n[size:]: n for n in self.columns if n[:size].casefold() == prefix.casefold()}

    def text(self, column: str | None) -> list[str]:
        """The column's cells, trimmed and in Unicode form NFC; all empty for no column."""
        if column is None:
            return [""] * len(self)
        cells = self.columns[column]
        if pa.types.is_floating(cells.type):
            return [cell_text(value) for value in cells.to_pylist()]
        encoded = pc.dictionary_encode(
            pc.cast(cells, pa.large_string()).fill_null("")
        ).combine_chunks()
        distinct = np.array([clean(cell) for cell in encoded.dictionary.to_pylist()], dtype=object)
        return distinct[encoded.indices.to_numpy()].tolist()

    def named(self, *names: str) -> list[str]:
        """The text of the first of these columns that exists."""
        return self.text(self.find(*names))

    def nested(self, column: str | None) -> list[Any]:
        """The column's cells parsed as JSON; None where empty."""
        values = []
        for row, cell in enumerate(self.text(column)):
            try:
                values.append(json.loads(cell) if cell else None)
            except (ValueError, RecursionError):
                raise self.error(
                    row,
                    f'column "{column}" does not hold whole JSON. A spreadsheet may have cut it '
                    "short; use the file as the tool exported it.",
                ) from None
        return values

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.places[row]}"

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.place(row)}: {cause}")


def cell_text(value: Any) -> str:
    """A stored value as a person would have typed it."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or value != value:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=str)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    return str(value)


def text_column(cells: Iterable[str]) -> Any:
    return pa.chunked_array([pa.array(cells, pa.large_string())])


def unnamed(column: str) -> bool:
    """Whether the file gave this column no name, as with a saved index."""
    return re.fullmatch(r"\(column \d+\)|Unnamed: \d+|__index_level_\d+__", column) is not None
