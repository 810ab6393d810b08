"""Tables with a column of labels: the candidate table and long votes."""

from typing import Any

import numpy as np

from pll_core.data.receipt import FileReceipt
from pll_core.readers.records.column_roles import Columns
from pll_core.readers.records.file_content import FileContent, ItemData, ReadOptions, drop_reason
from pll_core.readers.records.label_cells import labels_in
from pll_core.readers.records.missing_marks import MARKS, find_marks, without
from pll_core.readers.records.raw_answers import Labels, RawAnswers
from pll_core.readers.records.vote_shares import listed_votes, shares_note
from pll_core.readers.tables.categorical import Categorical, row_numbers
from pll_core.readers.tables.cells import TICKS, is_true
from pll_core.readers.tables.role_names import key
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.errors import quoted

_PLURALS = ("labels", "tags", "choices", "answers")


def row_ids(columns: Columns) -> Categorical[str]:
    """The items' ids, or else their row numbers."""
    if columns.ids is not None:
        return columns.ids
    columns.notes.append(f"{columns.table.name} has no id column; items are numbered from 0.")
    return row_numbers(len(columns.table))


def finish(
    columns: Columns,
    layout: str,
    ids: Categorical[str],
    answers: RawAnswers,
    *,
    bare_sets: bool = False,
    labels: list[str] | None = None,
    about_items: bool = True,
) -> FileContent:
    """Build the `FileContent`. If the rows are `about_items`, so are the unclaimed columns."""
    table = columns.table
    if about_items:
        columns.votes = None if bare_sets else (ids, answers)
        items = columns.item_data(answers.labels if bare_sets else None)
        _check_known_labels(columns, items, answers)
    else:
        columns.roles["not used"] = columns.free
        items = ItemData(table.name, ids, len(ids))
    items.ids = ids
    roles = {
        role: names for role, names in columns.roles.items() if names or role in columns.forced
    }
    receipt = FileReceipt(table.name, layout, len(table), roles)
    receipt.reading |= {"missing": list(columns.marks)} if columns.marks else {}
    return FileContent(receipt, answers, items, bare_sets, labels or [], notes=columns.notes)


def _check_known_labels(columns: Columns, items: ItemData, answers: RawAnswers) -> None:
    """Empty the marks that nobody gave as an answer, and say if gold leaves little to find."""
    name = columns.table.name
    for role in {"truth", "gold"} & items.fields.keys():
        chosen = {label.casefold() for labels in answers.labels.values for label in labels}
        cells = items.fields[role]
        if marks := [v for v in cells.values if v.casefold() in (MARKS | {"-1"}) - chosen]:
            items.fields[role] = without(cells, tuple(marks))
            columns.notes.append(f"{name}: {quoted(marks)} was read as no {role} label.")
    is_full = "gold" in items.fields and items.fields["gold"].where().mean() > 0.9
    if is_full and "gold" not in columns.forced and items.size >= 20:
        columns.notes.append(
            f"{name}: {quoted(columns.roles['gold'])} is held fixed for nearly every item, so the "
            "votes decide little. To only score against it, use --column truth=NAME."
        )


def votes_in(
    columns: Columns,
    items: Categorical[str],
    cells: Categorical[str],
    options: ReadOptions,
    *,
    gaps: int | None = None,
    sets: bool = False,
) -> Categorical[Labels]:
    """The labels of each vote, with none where a mark stands for no answer."""
    name = columns.table.name
    columns.marks = find_marks(name, items.codes, cells, options, gaps=gaps)
    if columns.marks and options.missing is None:
        columns.notes.append(
            f"{name}: {quoted(columns.marks)} was read as no answer. "
            "If it is a label, say so with --missing ''."
        )
    return labels_in(columns.table, without(cells, columns.marks), options, sets=sets)


def row_details(columns: Columns) -> dict[str, Any]:
    """Who gave each row's answer and when, as keywords of `RawAnswers.of`."""
    table = columns.table
    return {
        "annotator": table.text(next(iter(columns.roles.get("annotator", ())), None)),
        "time": table.raw(columns.claim("time")),
        "key": table.raw(columns.claim("annotation")),
        "dropped": table.text(columns.claim("status")).map(drop_reason),
        "origin": Categorical.constant(table.origin, len(table)),
        "place": table.places,
    }


def read_candidates(columns: Columns, options: ReadOptions) -> FileContent:
    """Read a table with one row per item, and its candidates in one or several columns."""
    table, ids = columns.table, row_ids(columns)
    parts = [
        labels_in(table, without(table.text(name), options.missing or ()), options, sets=True)
        for name in columns.roles["candidates"]
    ]
    sets = parts[0]
    if len(parts) > 1:
        sets = Categorical.of(sum(row, ()) for row in zip(*parts, strict=True))
    if ids.repeats:
        columns.notes.append(f"{table.name}: rows with the same id were joined into one set.")
    return finish(columns, "candidate table", ids, RawAnswers.of(ids, sets), bare_sets=True)


def read_long_votes(columns: Columns, options: ReadOptions) -> FileContent:
    """Read a table with one row per answer. Without an annotator column, votes are anonymous."""
    table, ids = columns.table, row_ids(columns)
    label = columns.roles["label"][0]
    expect_sets = key(label) in _PLURALS or key(label).startswith(("candidate", "partial"))
    chosen = votes_in(columns, ids, table.text(label), options, sets=expect_sets)
    named = any(table.text(next(iter(columns.roles["annotator"]), None)).values)
    if not named and not ids.repeats and any(len(names) > 1 for names in chosen.values):
        columns.roles["candidates"] = columns.roles.pop("label")
        return finish(columns, "candidate table", ids, RawAnswers.of(ids, chosen), bare_sets=True)
    count, gold = _counts(columns, named, ids, chosen), _gold_marks(columns, chosen)
    answers = RawAnswers.of(ids, chosen, count=count, gold=gold, **row_details(columns))
    return finish(columns, "long votes", ids, answers)


def _counts(
    columns: Columns, named: bool, ids: Categorical[str], chosen: Categorical[Labels]
) -> Indices:
    """How many anonymous votes each row stands for, or whether its annotator ticked it."""
    for ticks in columns.roles.get("count", ()) if named else ():
        if {cell.casefold() for cell in columns.table.text(ticks).values} <= TICKS:
            return whole_counts(columns, ticks)
    tallied = not named and (ids.repeats or "count" in columns.forced)
    if not tallied or (column := columns.claim("count")) is None:
        columns.roles.pop("count", None)
        return np.ones(len(columns.table), dtype=np.int8)
    if shared := listed_votes(ids, chosen, columns.table.text(column)):
        columns.notes.append(shares_note(columns.table.name, shared.each))
        return shared.votes
    return whole_counts(columns, column)


def whole_counts(columns: Columns, column: str, missing: tuple[str, ...] = ()) -> Indices:
    """Read a column of vote counts or ticks as integers; an empty or `missing` cell is 0."""
    cells = without(columns.table.text(column), missing)
    marks = {cell.casefold() for cell in cells.values}
    if marks <= TICKS or marks <= {"1", "-1"}:
        return cells.array(is_true, np.int32)
    if all(mark.isdecimal() and len(mark) < 10 for mark in marks - {""}):
        return cells.array(lambda cell: int(cell or 0), np.int32)
    values = columns.numbers.column(column, required=True)
    assert values is not None
    if (wrong := (values < 0) | (values % 1 > 0) | (values > 1e9)).any():
        row = int(wrong.argmax())
        cause = f'"{cells[row]}" in column "{column}" is not a count. Use 0, 1, 2 and so on.'
        raise columns.table.error(row, cause)
    return np.nan_to_num(values).astype(np.int32)


def _gold_marks(columns: Columns, chosen: Categorical[Labels]) -> Mask:
    """The rows whose own answer is gold, if the gold column holds yes and no, not labels."""
    cells = columns.table.text(columns.claim("gold"))
    marks = {cell.casefold() for cell in cells.values} - {""}
    labels = {name.casefold() for names in chosen.values for name in names}
    if not marks or not marks <= TICKS or marks & labels:
        return np.zeros(len(cells), dtype=bool)
    columns.roles["gold mark"] = columns.roles.pop("gold")
    return cells.where(is_true)
