"""JSON and JSON Lines as a table of records."""

import json
import re
from collections import defaultdict
from typing import Any

import numpy as np

from pll_core.readers.tables.cells import cell_text, clean
from pll_core.readers.tables.limits import (
    MAX_COLUMNS,
    MAX_DEPTH,
    MAX_TEXT_CELLS,
    check_table,
    too_deep,
)
from pll_core.readers.tables.role_names import header_score
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text_columns import text_column
from pll_core.runtime.errors import InputError, quoted

_ANSWERS = ("annotations", "annos", "answers", "responses", "votes")
_SPACE = re.compile(r"\s*")


def read_json(name: str, text: str) -> Table:
    documents, lines = _documents(name, text)
    if len(documents) == 1:
        records = _records(name, documents[0])
        return records_table(name, records, list(range(1, len(records) + 1)), "record")
    return records_table(name, documents, lines, "line")


def _documents(name: str, text: str) -> tuple[list[Any], list[int]]:
    """Parse every top-level JSON value, and give the line on which each starts."""
    decoder = json.JSONDecoder(strict=False)
    documents, lines, line, counted_to, at = [], [], 1, 0, 0
    while (gap := _SPACE.match(text, at)) and gap.end() < len(text):
        line += text.count("\n", counted_to, gap.end())
        counted_to = gap.end()
        try:
            document, at = decoder.raw_decode(text, gap.end())
            opened = text.count("[", counted_to, at) + text.count("{", counted_to, at)
            if opened > MAX_DEPTH and too_deep(document):
                raise RecursionError
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {error.lineno}, column {error.colno}: not valid JSON "
                f"({error.msg.removesuffix(' at')}). Correct it, or export the file again."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                f"{name}, line {line}: the JSON is nested too deeply or holds an enormous number. "
                "Export it as plain records."
            ) from None
        documents.append(document)
        lines.append(line)
    return documents, lines


def _records(name: str, document: Any) -> list[Any]:
    """The records of one document: a list, a wrapped list, or a layout that pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        columns = [str(column) for column in document["columns"]]
        return [
            dict(zip(columns, row, strict=False)) if isinstance(row, list) else row
            for row in document["data"]
        ]
    keys_are_columns = header_score(list(document)) > 0
    lists = [k for k, v in document.items() if v and isinstance(v, list) and isinstance(v[0], dict)]
    is_one_task = {"annotations", "completions", "options"} & set(lists) and (
        {"data", "accept", "datasetObjectId"} & document.keys()
    )
    if {"data_row", "projects"} <= document.keys():  # one of Labelbox's lines
        return [document]
    if len(lists) > 1 and not is_one_task and (named := [k for k in lists if k in _ANSWERS]):
        # Beside lists of images or people, as in COCO's files, unless their records hold answers.
        longer = [k for k in lists if len(document[k]) > len(document[named[0]])]
        lists = [k for k in longer if set(named) & document[k][0].keys()] or named
    if len(lists) > 2 and len(lists) >= len(values) / 2 and not header_score(list(document)):
        return [{"item": item, "annotations": given} for item, given in document.items()]
    if lists and not is_one_task:
        if len(lists) > 1:
            raise InputError(f"{name} holds several lists of records: {quoted(lists)}. Keep one.")
        return document[lists[0]]
    if values and all(isinstance(value, dict) for value in values):
        if keys_are_columns:
            check_table(name, len(values[0]), len(values))
            return [{c: cells.get(row) for c, cells in document.items()} for row in values[0]]
        if _are_maps_of_records(values[:100]):
            return [{"item": item, "annotations": given} for item, given in document.items()]
        return [{"item": item, **record} for item, record in document.items()]
    if values and all(isinstance(value, list) for value in values):
        if keys_are_columns and len(set(map(len, values))) == 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        are_sets = all(None not in v and len(set(map(str, v))) == len(v) for v in values)
        are_pairs = all(isinstance(e, list) and len(e) > 1 for v in values for e in v)
        column = "candidates" if are_sets and not are_pairs else "labels"
        return [{"item": item, column: labels} for item, labels in document.items()]
    if (
        len(values) > 2
        and not keys_are_columns
        and not any(isinstance(v, dict | list) for v in values)
    ):
        return [{"item": item, "label": label} for item, label in document.items()]
    return [document]


def _are_maps_of_records(objects: list[dict[str, Any]]) -> bool:
    """Whether every key, such as an annotator's name, leads to a record with the same fields."""
    inner = [value for own in objects for value in own.values()]
    is_nested = len(inner) > len(objects) and all(isinstance(value, dict) for value in inner)
    return is_nested and bool(set.intersection(*map(set, inner)))


def records_table(name: str, records: list[Any], places: list[int], unit: str) -> Table:
    if all(isinstance(record, list) for record in records):  # rows without a header
        records = [{str(n): cell for n, cell in enumerate(row, start=1)} for row in records]
    if not any(records):
        raise InputError(f"{name} holds no records. Export it again with its data.")
    for place, record in zip(places, records, strict=True):
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, {unit} {place}: expected an object such as "
                '{"item": "a", "candidates": ["x", "y"]}. Save one object per row.'
            )
    rows, texts = defaultdict[Any, list[int]](list), defaultdict[Any, list[str]](list)
    for row, record in enumerate(records):
        for field, value in record.items():
            rows[field].append(row)
            texts[field].append(cell_text(value))
    if len(rows) > MAX_COLUMNS or len(rows) * len(records) > MAX_TEXT_CELLS:
        raise InputError(
            f"{name}: the records have too many different fields. Use the same in each."
        )
    columns = {}
    for field, filled in rows.items():
        order = np.zeros(len(records), dtype=np.int32)
        order[filled] = np.arange(1, len(filled) + 1)
        columns[clean(cell_text(field))] = text_column(["", *texts.pop(field)]).take(order)
    return Table(name, columns, np.array(places), unit)
