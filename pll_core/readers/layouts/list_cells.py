"""Cells that hold all of an item's votes, unpacked into a table with one row per vote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pll_core.readers.tables.cells import cell_text, literal
from pll_core.readers.tables.limits import check_table
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text_columns import text_column
from pll_core.runtime.array_types import Indices

ROW, POSITION, KEY = "(row)", "(position)", "key"
_MARKS, _ENOUGH_VOTES, _MAX_FIELDS = "|;,\n# ", 10, 8
_CLOCK = re.compile(r"\s*\d\d?:\d\d\s*")
_KEYED = re.compile(r"\s*(.+?)\s*(?:\((\d+)\)|[:=]\s*([^:=/]+?))\s*")


def list_mark(cells: Iterable[str]) -> str:
    """The mark between the entries of lists that have no brackets; "" for ones such as YYNY."""
    bare = [cell for cell in cells if cell[:1] not in "[{("]
    text = "".join(bare)
    if len(bare) > 6 and len(set(map(len, bare))) == 1 < len(set(text)) <= 4 and text.isalpha():
        return "" if len(bare[0]) > 2 else ","
    marks = [mark for mark in _MARKS if mark in text]
    if len(marks) > 1 and "#" in marks:  # which may also be part of a label, as a comma may
        marks = [m for m in marks if m != " "]
        marks.sort(key=lambda m: len({part for cell in bare for part in cell.split(m)}))
    return next(iter(marks), ",")


def entries(cell: str, mark: str) -> list[dict[str, Any]]:
    """A cell's votes, each as its fields. A bare value is the field "".

    The cell may hold a list of values or records, a map from a key to either, or parallel lists.
    """
    parsed = literal(cell)
    if parsed is None:
        body = cell[1:-1] if re.fullmatch(r"\[.*\]", cell) else cell
        parsed = body.split(None if mark == " " else mark) if body and mark else list(body)
    if isinstance(parsed, list):
        return [_fields(value) for value in parsed]
    lists = [value for value in parsed.values() if isinstance(value, list)]
    if len(lists) == len(parsed) > 1 and len(set(map(len, lists))) == 1 and _are_fields(parsed):
        return [dict(zip(parsed, vote, strict=True)) for vote in zip(*lists, strict=True)]
    return [{KEY: name, **_fields(value)} for name, value in parsed.items()]


def _are_fields(names: Iterable[Any]) -> bool:
    return any(
        re.search("label|answer|vote|annotat|worker|rater|user", str(n)) for n in names
    ) and (not any(re.search(r"\d", str(name)) for name in names))


def _fields(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {"": value}
    flat: dict[str, Any] = {}
    for name, inner in value.items():
        if isinstance(inner, dict) and not {"choices", "taxonomy"} & inner.keys():
            flat |= {f"{name}.{part}": cell for part, cell in inner.items()}
        else:
            flat[str(name)] = inner
    return flat


def _by_person(cells: list[list[dict[str, Any]]]) -> list[list[dict[str, Any]]]:
    """Turn maps from label to voters, and [voter, label] pairs, into maps from voter to label.

    Voters show themselves by never standing twice in a cell, as labels that people agree on do.
    """
    votes = [vote for cell in cells for vote in cell]
    if len(votes) < _ENOUGH_VOTES or not all(isinstance(vote.get(""), list) for vote in votes):
        return cells
    tried = []
    if all(KEY in vote for vote in votes):
        tried = [[[(who, v[KEY]) for v in cell for who in v[""]] for cell in cells]]
    elif all(len(vote[""]) == 2 for vote in votes):
        tried = [[[vote[""][::step] for vote in cell] for cell in cells] for step in (1, -1)]
    elif _are_records(cells):
        return [[{str(n): part for n, part in enumerate(v[""], 1)} for v in c] for c in cells]
    fitting = [own for own in tried if all(len({str(w) for w, _ in c}) == len(c) for c in own)]
    if len(fitting) != 1:
        return cells
    pairs = {(str(who), str(label)) for cell in fitting[0] for who, label in cell}
    if (
        len(dict(pairs)) == len(pairs) < len(votes) / 3
    ):  # as with paths, where "oak" is always a "tree"
        return cells
    return [[{KEY: who, "": label} for who, label in cell] for cell in fitting[0]]


def _are_records(cells: list[list[dict[str, Any]]]) -> bool:
    """Whether the entries are like [voter, label, seconds]: one place holds recurring voters."""
    rows = [tuple(map(str, vote[""])) for cell in cells for vote in cell]
    if len(set(map(len, rows))) > 1 or len(rows[0]) > _MAX_FIELDS:
        return False
    return any(
        len({row[at] for row in rows}) < min(len(rows) / 3, len(set(rows)))
        and all(len({str(vote[""][at]) for vote in cell}) == len(cell) for cell in cells)
        for at in range(len(rows[0]))
    )


def _keyed(cells: list[list[dict[str, Any]]]) -> list[list[dict[str, Any]]]:
    """Turn "oak (5), elm (2)" and "ann: oak; bob: oak" into maps.

    Labels such as "tree: oak" look the same, but there the second part goes with one first part.
    """
    maps = []
    for cell in cells:
        texts = [vote.get("") if len(vote) == 1 else None for vote in cell]
        found = [_KEYED.fullmatch(text) for text in texts if isinstance(text, str)]
        maps.append({own[1]: own[2] or own[3] for own in found if own})
        if len(maps[-1]) < len(cell) or any(_CLOCK.fullmatch(str(text)) for text in texts):
            return cells
    pairs = {pair for own in maps for pair in own.items()}
    if sum(map(len, maps)) < _ENOUGH_VOTES or len(pairs) < 1.5 * len({v for _, v in pairs}):
        return cells
    return [[{KEY: name, "": value} for name, value in own.items()] for own in maps]


def source_of(table: Table, name: str) -> str | None:
    """The column that a name such as "annotations.user" is a field of."""
    parts = name.split(".")
    found = (table.find(".".join(parts[:size])) for size in range(len(parts), 0, -1))
    return next(filter(None, found), None)


class Unpacked:
    """One column's votes. `fields` has their cells by name, and `sizes` the votes in each row."""

    def __init__(self, table: Table, column: str) -> None:
        cells = table.text(column)
        mark = list_mark(cells.values[:1000])
        listed = [entries(cell, mark) for cell in cells.values]
        votes = _by_person(keyed := _keyed(listed))
        self.was_split = keyed is not listed or not mark  # from text that may also be whole labels
        self.sizes: Indices = np.array(list(map(len, votes)), dtype=int)[cells.codes]
        total = int(self.sizes.sum())
        self.fields = defaultdict[str, list[str]](lambda: [""] * total)
        for at, vote in enumerate(vote for code in cells.codes.tolist() for vote in votes[code]):
            for name, value in vote.items():
                if (title := f"{column}.{name}" if name else column) not in self.fields:
                    check_table(table.name, total, len(self.fields) + 1)
                self.fields[title][at] = cell_text(value)


def vote_table(table: Table, columns: dict[str, Unpacked]) -> tuple[Table, Indices]:
    """A row for each vote of these parallel columns, and the row of `table` that it is from."""
    (first, sizes), *others = ((name, own.sizes) for name, own in columns.items())
    for name, own_sizes in others:
        if (differs := sizes != own_sizes).any():
            row = int(differs.argmax())
            raise table.error(
                row,
                f'"{first}" lists {sizes[row]} entries and "{name}" {own_sizes[row]}. '
                "Give each vote one entry in both.",
            )
    rows = np.repeat(np.arange(len(table)), sizes)
    position = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes)
    cells = {name: texts for own in columns.values() for name, texts in own.fields.items()}
    cells |= {ROW: list(map(str, rows.tolist())), POSITION: list(map(str, position.tolist()))}
    arrays = {name: text_column(texts) for name, texts in cells.items()}
    return Table(table.name, arrays, table.places[rows], table.unit, notes=table.notes), rows


def with_items_unpacked(table: Table, item: Sequence[str]) -> Table:
    """If a field inside a cell names the items, a table with a row for each of its entries."""
    fields = (name for given in item for name in given.split(",") if not table.find(given))
    source = next((source_of(table, name) for name in fields if not table.find(name)), None)
    return table if source is None else row_per_entry(table, source)


def row_per_entry(table: Table, source: str) -> Table:
    """The table with a row for each entry of the lists in this column."""
    votes, rows = vote_table(table, {source: Unpacked(table, source)})
    inner = {name: cells for name, cells in votes.columns.items() if name not in (ROW, POSITION)}
    outer = {name: cells.take(rows) for name, cells in table.columns.items() if name != source}
    return replace(table, columns=outer | inner, places=votes.places)
