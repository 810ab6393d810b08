"""Cells that hold one record each, opened into a column per field, such as "result.species"."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from pll_core.readers.layouts.list_cells import row_per_entry, source_of
from pll_core.readers.records.name_hints import annotator_hint
from pll_core.readers.tables.cells import cell_text, literal, objects_in
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text_columns import text_column

_ROWS, _MIN_ROWS, _MAX_COLUMNS, _MAX_FIELDS = 60, 8, 30, 30
_ONE_ANSWER = {"choices", "taxonomy", "rating"}  # objects that are read as labels as they stand


def with_fields(table: Table, asked: Collection[str] = ()) -> Table:
    """The table with its columns of records opened; itself if there are none.

    A column that one of the `asked` fields is in needs no evidence, which a few rows would lack.
    """
    has_annotator = any(map(annotator_hint, table.columns))
    sources = {source_of(table, name) for name in asked}
    for name in list(table.columns)[:_MAX_COLUMNS]:
        first = [cell for cell in table.columns[name][:_ROWS].to_pylist() if cell]
        if not first or not isinstance(first[0], str):
            continue
        is_asked, is_enough = name in sources, len(first) >= _MIN_ROWS
        if first[0].startswith("[{") and _holds_items(first):
            table = row_per_entry(table, name)
        elif first[0].startswith("{"):
            if (is_asked or is_enough) and _is_record(list(map(literal, first)), has_annotator):
                objects = list(map(literal, table.text(name).values))
                table = _opened(table, name, _flat(name, objects, has_annotator, asked))
        elif is_asked or (is_enough and not has_annotator):
            table = _split(table, name, first, is_asked)
    return table


def _opened(table: Table, name: str, fields: dict[str, list[Any]]) -> Table:
    """`fields` have a value for each distinct cell of the column that they replace."""
    codes = table.text(name).codes
    new = {n: text_column(list(map(cell_text, own))).take(codes) for n, own in fields.items()}
    parts = (new if own == name else {own: cells} for own, cells in table.columns.items())
    return replace(table, columns={n: column for part in parts for n, column in part.items()})


def _holds_items(cells: list[str]) -> bool:
    """Whether the records in these lists are nobody's answers, but each hold a list of votes."""
    records = [record for cell in cells for record in objects_in(cell)]
    if any(annotator_hint(str(field)) for record in records for field in record):
        return False
    voted = sum(any(map(_lists_votes, record.values())) for record in records)
    return 3 * voted > len(records) >= _MIN_ROWS


def _lists_votes(value: Any) -> bool:
    """Whether this is a list of records or one with repeats, which a set of labels is not."""
    if not isinstance(value, list) or len(value) < 2:
        return False
    return isinstance(value[0], dict) or len(set(map(str, value))) < len(value)


def _is_record(values: list[Any], has_annotator: bool) -> bool:
    """Whether objects have fields, and do not map annotators or labels to values of one kind."""
    objects = [own for own in values if own and isinstance(own, dict)]
    keys = {key for own in objects for key in own}
    if not 0 < len(keys) <= _MAX_FIELDS or keys <= _ONE_ANSWER:
        return False
    kinds = {type(v) if isinstance(v, dict | list) else str for o in objects for v in o.values()}
    is_steady = all(own.keys() == keys for own in objects)
    return has_annotator or (is_steady and (len(keys) == 1 or len(kinds) > 1))


def _flat(
    name: str, values: list[Any], has_annotator: bool, asked: Collection[str]
) -> dict[str, list[Any]]:
    """The fields at every depth. One person's object that ticks labels becomes those labels."""
    objects = [own if isinstance(own, dict) else {} for own in values]
    keys = Counter(key for own in objects for key in own)
    if keys and not keys.keys() <= _ONE_ANSWER and (has_annotator or max(map(len, objects)) == 1):
        pairs = {(key, cell_text(value)) for own in objects for key, value in own.items()}
        are_ticks = len(keys) > 1 and {value for _, value in pairs} <= {"true", "false"}
        are_chosen = len(pairs) == len(keys) and max(keys.values()) < sum(map(bool, objects))
        if are_ticks or are_chosen or (name in asked and "." in name):
            chosen = ([str(k) for k, value in own.items() if value is not False] for own in objects)
            return {name: [own[0] if len(own) == 1 else own or None for own in chosen]}
    if not _is_record(objects, has_annotator):
        return {name: values}
    inner = (
        _flat(f"{name}.{key}", [own.get(key) for own in objects], has_annotator, asked)
        for key in keys
    )
    return {title: column for fields in inner for title, column in fields.items()}


def _split(table: Table, name: str, first: list[str], is_asked: bool) -> Table:
    """Open text such as "ann; oak; 3". Unlike votes, its first two fields share no value."""
    for mark in ";|:," if first[0][0] not in "[(" else "":
        if not all(mark in cell for cell in first):
            continue
        rows = [_parts(cell, mark) for cell in first]
        if not all(1 < len(row) == len(rows[0]) <= _MAX_FIELDS for row in rows):
            continue
        size, (one, other) = len(rows[0]), ({row[at] for row in rows} for at in (0, 1))
        if is_asked or (one.isdisjoint(other) and 1 < min(len(one), len(other)) <= len(rows) / 3):
            rows = [_parts(cell, mark) if cell else [""] * size for cell in table.text(name).values]
            if all(len(row) == size for row in rows):
                fields = {f"{name}.{at + 1}": [row[at] for row in rows] for at in range(size)}
                return _opened(table, name, fields)
    return table


def _parts(cell: str, mark: str) -> list[str]:
    return [part.strip() for part in cell.strip().removesuffix(mark).split(mark)]
