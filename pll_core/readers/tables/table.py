"""A table of cells, whatever file it came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.cells import parsed_json
from pll_core.readers.tables.limits import check_table
from pll_core.readers.tables.role_names import bare
from pll_core.readers.tables.text_columns import (
    as_text,
    blank_column,
    cleaned,
    text_column,
    to_categorical,
)
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError, quoted


@dataclass
class Table:
    """Arrow columns of text, or of numbers or lists of numbers where the file stores them so.

    Other nested values are JSON text. `places` gives each row's number in the file, counted in
    `unit`s, for messages. `numbered` says that the file has no header. `tool` is set where the
    kind of file shows which tool wrote it. `handed_out` has the columns that are the same in
    every person's copy of the table.
    """

    name: str
    columns: dict[str, Any]
    places: Indices
    unit: str = "line"
    folder: Path | None = None
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    numbered: bool = False
    sheet: str = ""
    tool: str = ""
    handed_out: frozenset[str] = frozenset()
    _texts: dict[str, Categorical[str]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        prefix = "x" * self.numbered  # as in x1, which is what features without a header are called
        return {prefix + bare(name): name for name in reversed(self.columns)}

    def find(self, *names: str) -> str | None:
        """The first of these columns that exists, in any letter case or spacing."""
        for name in names:
            if (
                found := name if name in self.columns else self._by_key.get(bare(name))
            ) is not None:
                return found
        return None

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

    def text(self, column: str | None) -> Categorical[str]:
        """The column's cells, trimmed and in Unicode form NFC; all empty for no column."""
        if column is None:
            return Categorical.constant("", len(self))
        if column not in self._texts:
            self._texts[column] = to_categorical(self.columns[column])
        return self._texts[column]

    def text_at(self, column: str, rows: Indices) -> Categorical[str]:
        """`text` for some rows, without the cost of the others if they are many."""
        if column in self._texts or 4 * len(rows) > len(self):
            return self.text(column).take(rows)
        return to_categorical(self.columns[column].take(rows))

    def joined_text(self, columns: Sequence[str]) -> Categorical[str]:
        """The cells of several columns as one name, such as "doc/3"."""
        if len(columns) == 1:
            return self.text(columns[0])
        return Categorical.of(map("/".join, zip(*map(self.text, columns), strict=True)))

    def blocks(self, count: int, size: int) -> "Table":
        """A sample: `count` runs of `size` rows, spread evenly over the table."""
        starts = np.linspace(0, len(self) - size, count).astype(int).tolist()
        columns = {
            name: pa.chunked_array(
                [chunk for start in starts for chunk in cells.slice(start, size).chunks], cells.type
            )
            for name, cells in self.columns.items()
        }
        places = np.concatenate([self.places[start : start + size] for start in starts])
        return Table(self.name, columns, places, self.unit)

    def transposed(self) -> "Table":
        """The table with its first column as the header, and its header as the column "item"."""
        first, *others = self.columns
        check_table(self.name, len(others), len(self))
        names = self.text(first)
        if names.repeats:
            raise InputError(f'{self.name}: "{first}" repeats, so it cannot name the columns.')
        rows = zip(*map(self.text, others), strict=True)
        columns = {name: text_column(row) for name, row in zip(names, rows, strict=False)}
        places = np.arange(2, len(others) + 2)
        return replace(
            self, columns={"item": text_column(others)} | columns, places=places, unit="column"
        )

    def iter_text(self, column: str) -> Iterator[str]:
        """Yield the column's cleaned cells lazily, for a search that may end early."""
        cells = self.columns[column]
        for start in range(0, len(cells), 1000):
            yield from cleaned(as_text(cells[start : start + 1000])).to_pylist()

    def raw(self, column: str | None) -> Any:
        """The column as Arrow text, not yet cleaned; all empty for no column."""
        return blank_column(len(self)) if column is None else as_text(self.columns[column])

    def text_of_first(self, *names: str) -> Categorical[str]:
        """The text of the first of these columns that exists."""
        return self.text(self.find(*names))

    def nested(self, column: str | None) -> list[Any]:
        """The column's cells parsed as JSON; None where empty."""
        values = []
        for row, cell in enumerate(self.iter_text(column) if column else [""] * len(self)):
            try:
                values.append(parsed_json(cell) if cell else None)
            except ValueError:
                raise self.error(
                    row,
                    f'column "{column}" does not hold whole JSON. A spreadsheet may have cut it '
                    "short; use the file as the tool exported it.",
                ) from None
        return values

    @property
    def origin(self) -> str:
        """The start of a message about a row, such as "votes.csv, line"."""
        return f"{self.name}, {self.unit}"

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.origin} {self.places[row]}: {cause}")


def unnamed(column: str) -> bool:
    """Whether the file gave this column no name, as with a saved index."""
    return re.fullmatch(r"\(column \d+\)|Unnamed: \d+|__index_level_\d+__", column) is not None
