"""A sample of a table's rows, and the kind of value that each column holds."""

import re
from collections.abc import Callable
from copy import copy
from enum import Enum, auto
from functools import cached_property

import numpy as np

from pll_core.readers.records import name_hints
from pll_core.readers.records.column_roles import Columns
from pll_core.readers.records.file_content import ReadOptions
from pll_core.readers.records.free_text import is_prose
from pll_core.readers.records.missing_marks import MARKS, are_codes, without
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.cells import cell_text, plain_number
from pll_core.readers.tables.role_names import FEATURE_NAME, key
from pll_core.readers.tables.table import Table, unnamed

_MAX_ROWS, _MIN_ROWS, _MAX_CELLS, _BLOCKS = 2000, 200, 100_000, 10
_FEW_CELLS = 10
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?")
_TIME = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?(\b|T\d)|\d\d?[./]\d\d?[./]\d{2,4}\b|.{0,16}\b\d\d?:\d\d:\d\d"
)
_OTHER_ROLES = ("time", "annotation", "status", "truth", "gold", "group")


class Kind(Enum):
    EMPTY = auto()
    MEASURE = auto()  # a feature, or numbers with many fractions
    TIME = auto()
    PROSE = auto()
    NESTED = auto()  # lists or objects
    NUMBER = auto()
    WORD = auto()


class Sample:
    """What proposals are made from. `given` holds the roles that the user has named."""

    def __init__(self, table: Table, options: ReadOptions, given: dict[str, list[str]]) -> None:
        self.table, self.options, self.given = table, options, given
        self._cells: dict[str, Categorical[str]] = {}
        self._kinds: dict[str, Kind] = {}

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def rows(self) -> Table:
        table = self.table
        size = min(max(_MAX_CELLS // len(table.columns), _MIN_ROWS), _MAX_ROWS)
        return table if len(table) <= size else table.blocks(_BLOCKS, size // _BLOCKS)

    @cached_property
    def free(self) -> list[str]:
        """The columns that neither the user nor a usual name gives another role."""
        taken = {name for names in self.given.values() for name in names}
        roles = [role for role in _OTHER_ROLES if role not in self.given]
        return [
            name
            for name in self.table.columns
            if name not in taken and not any(self._has_role(name, role) for role in roles)
        ]

    def _has_role(self, column: str, role: str) -> bool:
        """By its name. An answer's id that recurs, and is no mere number, is a form's person."""
        if not name_hints.is_usual(column, role):
            return False
        ids = self.rows.text(column).values if role == "annotation" else []
        return len(self) < 5 * len(ids) or all(cell.isdecimal() for cell in ids if cell)

    def without_annotator(self) -> "Sample":
        """The same sample, in which no column names the annotator."""
        other = copy(self)
        other.named_annotator = None
        return other

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name in self.free if self.kind(name) in kinds]

    def answers(self, cells: Categorical[str]) -> Categorical[str]:
        """The cells without marks for no answer, and with 1.0 as 1."""
        marks = MARKS if self.options.missing is None else self.options.missing
        if self.options.missing is None and are_codes(cells.values):
            return cells
        given = without(cells, marks)
        return (
            given.map(plain_number) if re.search(r"\d[.eE][\d+]", " ".join(given.values)) else given
        )

    def cells(self, column: str) -> Categorical[str]:
        if column not in self._cells:
            self._cells[column] = self.answers(self.rows.text(column))
        return self._cells[column]

    def filled(self, column: str) -> Categorical[str]:
        """The cells that hold something. If the sample has few, they come from all the rows."""
        cells = self.cells(column)
        if self.rows is not self.table and cells.where().sum() < _FEW_CELLS:
            cells = self.answers(self.table.text(column))
        return cells.take(cells.where()) if "" in cells else cells

    def kind(self, column: str) -> Kind:
        if column not in self._kinds:
            self._kinds[column] = self._find_kind(column)
        return self._kinds[column]

    def _find_kind(self, column: str) -> Kind:
        if FEATURE_NAME.fullmatch(key(column)) and not re.fullmatch(r"[vV]\d+", column):
            return Kind.MEASURE  # V1, V2 is also how R names the columns of any matrix
        first = set(map(cell_text, self.table.columns[column][:40].to_pylist()))
        if len(first) > 24 and _most(list(first), _FRACTION.fullmatch):
            return Kind.MEASURE
        if not (values := self.filled(column).values):
            return Kind.EMPTY
        some = values[:100]
        if _most(some, lambda cell: cell[0] + cell[-1] in ("[]", "{}")):
            return Kind.NESTED
        if all(map(_NUMBER.fullmatch, some)):
            fractions = sum(bool(_FRACTION.fullmatch(cell)) for cell in some)
            many = fractions > 20 or fractions > len(self.filled(column)) / 3
            return Kind.MEASURE if many else Kind.NUMBER
        if _most(some, _TIME.match):
            return Kind.TIME
        is_varied = len(values) > 12 or not self.filled(column).repeats
        are_long = len(values) > 20 and _most(some, lambda cell: cell.count(" ") > 5)
        is_text = are_long or (is_varied and is_prose(values, min(len(self), 3 * len(values))))
        return Kind.PROSE if is_text else Kind.WORD

    def is_distinct(self, column: str) -> bool:
        """Whether every row of the table has a value of its own."""
        if self.rows.text(column).repeats or "" in self.rows.text(column):
            return False
        return not (cells := self.table.text(column)).repeats and "" not in cells

    @cached_property
    def usual_item(self) -> str | None:
        """The id column by its name, or else a first column of distinct names."""
        columns = Columns(self.table, ReadOptions())
        columns.roles.update(self.given)
        return columns.claim_item()

    @cached_property
    def row_item(self) -> str | None:
        """The id column of a table with a row per item, whatever it is called."""
        if "item" in self.given:
            return self.usual_item
        if (usual := self.usual_item) is not None:
            finer = (
                n for n in self.free[:50] if name_hints.item_hint(n) > 1 or key(n)[-3:] == "_id"
            )
            return (
                next(filter(self.is_distinct, finer), usual)
                if self.table.text(usual).repeats
                else usual
            )
        for column in self.free[:50]:
            kind = self.kind(column)
            if kind not in (Kind.WORD, Kind.NUMBER) or len(self) < 4:
                continue
            if name_hints.label_hint(column) > 0 or name_hints.is_one_person(column):
                continue
            if self.is_distinct(column) and (kind is Kind.WORD or self._counts_items(column)):
                return column
        return None

    def _counts_items(self, column: str) -> bool:
        cells = self.rows.text(column).values
        if not all(cell.isdecimal() for cell in cells):
            return False
        numbers = list(map(int, cells))
        rising = numbers == sorted(numbers) and (len(self) > 6 or np.ptp(numbers) == len(self) - 1)
        return bool(rising or min(numbers) > 999 or (len(self) >= 20 and column == self.free[0]))

    @cached_property
    def item_roles(self) -> dict[str, list[str]]:
        """The role `item` for readings with a row per item."""
        own = self.given.get("item", [self.row_item] if self.row_item else [])
        return {"item": own}

    @cached_property
    def item_score(self) -> float:
        """The points for that role, so that such readings compare with those by rows."""
        return name_hints.USUAL if "item" in self.given else name_hints.item_hint(self.row_item)

    @cached_property
    def named_annotator(self) -> str | None:
        """The column that the user or a name marks as the annotator's."""
        if "annotator" in self.given:
            return next(iter(self.given["annotator"]), None)
        usual = Columns(self.table, ReadOptions()).matching("annotator")
        named = [n for n in (*usual, *self.free) if name_hints.annotator_hint(n) and n in self.free]
        named = [n for n in named if self.kind(n) is not Kind.NESTED and not unnamed(n)]
        named = [
            n for n in named if not (n in self.table.handed_out and name_hints.may_be_author(n))
        ]
        return next((name for name in named if not self._holds_votes(name)), None)

    def _holds_votes(self, column: str) -> bool:
        """Whether a column such as "expert" often has the very word that another one has."""
        if self.kind(column) is not Kind.WORD or len((own := self.cells(column)).values) < 2:
            return False
        if self.named_labels and name_hints.is_usual(column, "annotator"):
            return False
        same = (
            (self.cells(name).codes_in(own) == own.codes)[own.where() & self.cells(name).where()]
            for name in self.free[:50]
            if name != column and self.kind(name) is Kind.WORD
        )
        return any(len(rows) >= min(len(self) / 2, 10) and 0.4 < rows.mean() < 1 for rows in same)

    @cached_property
    def named_labels(self) -> list[str]:
        """The columns with a usual name for labels."""
        filled_in = (name for name in self.free if name not in self.table.handed_out)
        return [name for name in filled_in if name_hints.is_usual(name, "label")]


def _most(cells: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(map(bool, map(test, filter(None, cells)))) > len(cells)
