"""The votes in a column per label, whether the file counts them or gives their shares."""

from collections.abc import Iterable

import numpy as np

from pll_core.readers.layouts.long_and_candidates import whole_counts
from pll_core.readers.records.column_roles import Columns
from pll_core.readers.records.vote_shares import as_votes, shared_votes, shares_note, whole_of
from pll_core.readers.tables.cells import is_one_mark, plain_number
from pll_core.runtime.array_types import Indices, Matrix
from pll_core.runtime.errors import InputError, quoted

_MAX_LABELS, _MIN_ROWS = 2000, 8


def label_counts(columns: Columns, missing: tuple[str, ...]) -> Iterable[Indices]:
    """Each item's votes in each column of the role `labels`."""
    table, names = columns.table, columns.roles["labels"]
    counted = (whole_counts(columns, name, missing) for name in names)
    if len(names) > _MAX_LABELS:
        return counted
    if columns.roles.get("annotator") and all(is_one_mark(table.text(n).values) for n in names):
        return (table.text(name).where().astype(np.int32) for name in names)
    cells = {plain_number(cell) for name in names for cell in table.text(name).values}
    is_marked = any(mark in cell for cell in cells - {*missing} for mark in ".,%")
    may_be_per_cent = "100" in cells and len(table) >= _MIN_ROWS and "count" not in columns.roles
    if not (is_marked or may_be_per_cent) or (values := _numbers(columns)) is None:
        return counted
    whole = whole_of(values)
    if (total := columns.roles.get("count")) and (whole or values.max() <= 1):
        votes = as_votes(values, whole or 1, whole_counts(columns, total[0], missing))
        if votes is None:
            raise InputError(
                f"{table.name}: the shares in {quoted(names, 4)} are not those of the votes that "
                f'"{total[0]}" counts. Name the right total with --column count=NAME.'
            )
        return votes.T
    if (votes := shared_votes(values)) is not None:
        columns.notes.append(shares_note(table.name, votes.sum(axis=1).max()))
        return votes.T
    if whole and is_marked:
        raise InputError(
            f"{table.name}: {quoted(names, 4)} are shares, and do not show how many votes an item "
            "had. Name a column with that number, as in --column count=NAME. If they are "
            "features, pass the file with --items."
        )
    return counted


def _numbers(columns: Columns) -> Matrix | None:
    found = [own for name in columns.roles["labels"] if (own := columns.values(name)) is not None]
    return (
        np.nan_to_num(np.array(found, float).T)
        if len(found) == len(columns.roles["labels"])
        else None
    )
