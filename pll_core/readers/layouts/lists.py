"""Tables with a row per item and its votes in one cell, as a list, a map or records."""

from dataclasses import replace

import numpy as np

from pll_core.readers.layouts.list_cells import POSITION, ROW, Unpacked, source_of, vote_table
from pll_core.readers.layouts.long_and_candidates import finish, row_ids, votes_in, whole_counts
from pll_core.readers.records.column_roles import Columns
from pll_core.readers.records.file_content import FileContent, ReadOptions, drop_reason
from pll_core.readers.records.raw_answers import RawAnswers
from pll_core.readers.records.vote_shares import listed_votes, shares_note
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.role_names import NAMES


def read_lists(columns: Columns, options: ReadOptions) -> FileContent:
    """The roles `label`, `annotator` and `count` name a column, or a field as in "votes.user".

    With `options.transpose`, a row is one annotator and a place in the list is an item.
    """
    table, ids = columns.table, row_ids(columns)
    named = {
        r: columns.roles[r][0] for r in ("label", "annotator", "count") if columns.roles.get(r)
    }
    sources = dict.fromkeys(filter(None, (source_of(table, name) for name in named.values())))
    columns.taken.update(sources)
    votes, rows = vote_table(table, {name: Unpacked(table, name) for name in sources})
    named = {role: votes.require(name) for role, name in named.items()}
    items, people = ids.take(rows), votes.text(named.get("annotator"))
    if options.transpose:
        items, people = votes.text(POSITION), items
    is_grid = "count" not in named and np.ptp(np.bincount(rows, minlength=len(table))) == 0
    chosen = votes_in(
        columns, items, votes.text(named["label"]), options, gaps=0 if is_grid else None
    )
    time, status = (
        votes.find(*(f"{source}.{name}" for source in sources for name in NAMES[role]))
        for role in ("time", "status")
    )
    answers = RawAnswers.of(
        items,
        chosen,
        annotator=people,
        time=votes.raw(time),
        dropped=votes.text(status).map(drop_reason),
        origin=Categorical.constant(table.origin, len(rows)),
        place=votes.places,
    )
    if "count" in named:
        cells = (votes.text(name) for name in (ROW, named["label"], named["count"]))
        if shared := listed_votes(*cells):
            columns.notes.append(shares_note(table.name, shared.each))
        counts = (
            shared.votes if shared else whole_counts(Columns(votes, ReadOptions()), named["count"])
        )
        if counts.max(initial=0) <= 1 and not ids.repeats:
            sets = answers.take(np.flatnonzero(counts))
            return finish(columns, "indicator lists", ids, sets, bare_sets=True)
        answers = replace(answers, count=counts).take(np.flatnonzero(counts))
    elif is_grid:  # where a gap only keeps the others in their places
        answers = answers.take(np.flatnonzero(chosen.where()))
    if options.transpose:
        columns.roles["annotator"] = columns.roles.pop("item", [])
        return finish(columns, "a list per annotator", items, answers, about_items=False)
    return finish(columns, "votes in a cell", ids, answers)
