"""Tables with a column per label (indicators, counts), per annotator or per item."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pll_core.readers.layouts.label_counts import label_counts
from pll_core.readers.layouts.long_and_candidates import (
    finish,
    row_details,
    row_ids,
    votes_in,
    whole_counts,
)
from pll_core.readers.records.column_roles import Columns
from pll_core.readers.records.file_content import FileContent, ReadOptions
from pll_core.readers.records.raw_answers import RawAnswers
from pll_core.readers.tables.categorical import Categorical, row_numbers, tuples
from pll_core.readers.tables.cells import plain_number
from pll_core.readers.tables.limits import check_table
from pll_core.readers.tables.table import Table
from pll_core.runtime.array_types import Indices

LABEL_PREFIX = re.compile(
    r"(label|class|candidate|cand|is|has|votes|count|share)[_:. ]+(?=.)", re.IGNORECASE
)


def read_indicators(columns: Columns, options: ReadOptions) -> FileContent:
    """Read a column per label: 0 and 1 give candidate sets, larger numbers anonymous votes.

    With an annotator column, or where ids repeat, a row of 0 and 1 is one person's answer. The
    role `count` gives the number of all votes, of which the rest are against these labels.
    """
    ids, names = row_ids(columns), columns.roles["labels"]
    prefixes = {found and found[0] for found in map(LABEL_PREFIX.match, names)}
    prefix = (prefixes.pop() or "") if len(prefixes) == 1 else ""
    labels = [name.removeprefix(prefix) for name in names]
    found, counts, given = [], [], np.zeros(len(ids), np.int64)
    for column in label_counts(columns, options.missing or ()):
        found.append(np.flatnonzero(column))
        counts.append(column[found[-1]])
        given[found[-1]] += counts[-1]
    total = columns.roles.get("count")
    if total and (rest := _other_votes(columns, total[0], given, options)).any():
        labels.append(f"not {labels[0]}" if len(labels) == 1 else "none of these")
        found.append(np.flatnonzero(rest))
        counts.append(rest[found[-1]])
    elif max(count.max(initial=0) for count in counts) <= 1:
        rows, label, _ = _by_row(found)
        starts = np.searchsorted(rows, np.arange(len(ids) + 1))
        sets = tuples(map(labels.__getitem__, label.tolist()), starts)
        if columns.roles.get("annotator") or len(ids) > 1.2 * len(ids.values):
            answers = RawAnswers.of(ids, sets, **row_details(columns))
            return finish(columns, "a row of ticks per answer", ids, answers, labels=labels)
        answers = RawAnswers.of(ids, sets)
        return finish(columns, "indicator table", ids, answers, bare_sets=True, labels=labels)
    columns.roles.pop("annotator", None)
    unanswered = np.flatnonzero(np.bincount(np.concatenate(found), minlength=len(ids)) == 0)
    rows, label, order = _by_row([*found, unanswered])
    answers = RawAnswers.of(
        ids.take(rows),
        Categorical.of([*((name,) for name in labels), ()]).take(label),
        count=np.concatenate([*counts, np.ones_like(unanswered)])[order],
    )
    return finish(columns, "vote counts", ids, answers, labels=labels)


def _other_votes(columns: Columns, total: str, given: Indices, options: ReadOptions) -> Indices:
    """How many of each row's `total` votes are not among those `given` to the labels."""
    rest = whole_counts(columns, total, options.missing or ()) - given
    if (rest < 0).any():
        cause = f'there are more votes than the total in "{total}". Correct the numbers.'
        raise columns.table.error(int(rest.argmin()), cause)
    return rest


def read_wide_votes(columns: Columns, options: ReadOptions) -> FileContent:
    """Read a column per annotator. An empty cell means that they did not see the item.

    If the role `annotator_names` has a column for each of those, it says who voted there.
    """
    table, ids, people = columns.table, row_ids(columns), columns.roles["annotators"]
    rows, column, cells = _filled_cells(columns, people)
    items, gaps = ids.take(rows), len(table) * len(people) - len(rows)
    who = Categorical.of(people).take(column)
    if names := columns.roles.get("annotator_names"):
        if len(names) != len(people):
            raise table.error(0, "name as many columns of annotators' names as of their votes.")
        who = Categorical.joined(list(map(table.text, names))).take(column * len(table) + rows)
    chosen = votes_in(columns, items, cells, options, gaps=gaps)
    answers = RawAnswers.of(items, chosen, annotator=who)
    given = answers if all(chosen.values) else answers.take(np.flatnonzero(chosen.where()))
    return finish(columns, "wide votes", ids, given)


def with_rows_repeated(table: Table, count: str) -> Table:
    """A row for each of the items that this column counts."""
    counts = whole_counts(Columns(table, ReadOptions()), count)
    check_table(table.name, int(counts.sum()), len(table.columns))
    rows = np.repeat(np.arange(len(table)), counts)
    columns = {name: cells.take(rows) for name, cells in table.columns.items()}
    return replace(table, columns=columns, places=table.places[rows])


def read_person_rows(columns: Columns, options: ReadOptions) -> FileContent:
    """Read a row per annotator and a column per item, as a form's responses are saved."""
    table, names = columns.table, columns.roles["items"]
    items = Categorical.of(_item_names(names))
    rows, column, cells = _filled_cells(columns, names)
    details = row_details(columns)
    numbers = row_numbers(len(table), 1).map("row {}".format)
    unnamed = np.flatnonzero(~details["annotator"].where())
    details["annotator"] = details["annotator"].replaced(unnamed, numbers.take(unnamed))
    per_row = RawAnswers.of(numbers, Categorical.constant((), len(table)), **details)
    gaps = len(table) * len(names) - len(rows)
    chosen = votes_in(columns, items.take(column), cells, options, gaps=gaps)
    answers = replace(per_row.take(rows), item=items.take(column), labels=chosen)
    given = answers.take(np.flatnonzero(chosen.where()))
    return finish(columns, "a row per annotator", items, given, about_items=False)


def _item_names(headers: list[str]) -> list[str]:
    """Of a form's "Which topic? [note 1]", the part in brackets, if the question is the same."""
    question = headers[0].rpartition("[")[0]
    if question and all(h.startswith(f"{question}[") and h.endswith("]") for h in headers):
        return [header[len(question) + 1 : -1].strip() for header in headers]
    return headers


def _filled_cells(columns: Columns, names: list[str]) -> tuple[Indices, Indices, Categorical[str]]:
    """The row, column number and text of each cell that is not empty, row by row."""
    texts = list(map(columns.table.text, names))
    found = [np.flatnonzero(text.where()) for text in texts]
    cells = Categorical.joined([text.take(at) for text, at in zip(texts, found, strict=True)])
    if all(re.fullmatch(r"-?\d+(\.\d+)?|NaN|nan|NA", cell) for cell in cells.values):
        # pandas stores whole numbers as floats in any column that has gaps.
        cells = cells.map(lambda cell: "" if cell.lower() == "nan" else plain_number(cell))
    rows, column, order = _by_row(found)
    return rows, column, cells.take(order)


def _by_row(found: Sequence[Indices]) -> tuple[Indices, Indices, Indices]:
    """Sort the filled cells, listed per column, by row. Returns rows, columns and the order."""
    rows = np.concatenate(found)
    order = np.argsort(rows, kind="stable")
    return rows[order], np.repeat(np.arange(len(found)), list(map(len, found)))[order], order
