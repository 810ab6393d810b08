"""What a person should know before they add data to a project."""

import re
from collections.abc import Mapping

import numpy as np

from pll_core.analysis.similar_labels import similar_labels
from pll_core.data.dataset import Dataset
from pll_core.data.difference import Difference
from pll_core.data.metadata import typed
from pll_core.readers.merge.join_imports import Import
from pll_core.runtime.errors import counted, quoted

_MAX_PAIRS = 5


def on(difference: Difference, new: Dataset) -> list[str]:
    """The notes on adding `new`, which makes this difference."""
    gaps = difference.without_features or (
        difference.after.features is None and not difference.to_embed
    )
    return [
        *(note for note in new.receipt.notes if gaps and not note.startswith("No features")),
        *new.receipt.lasting_notes,
        *_on_answers(difference, new),
        *_on_new_items(difference),
        *_on_new_labels(difference),
        *_on_new_features(difference),
        *_on_numeric_metadata(difference, new),
    ]


def on_lasting_features(before: Dataset, new: Dataset, imports: Mapping[int, Import]) -> list[str]:
    """A note if `new` gives as mere metadata a column that stays one of the project's features."""
    given = () if new.metadata_table is None else new.metadata_table.column_names
    numbers = {
        name: next(n for n, each in imports.items() if name in each.dataset.feature_names)
        for name in given
        if name in before.feature_names and name not in new.feature_names
    }
    return [
        f"The project keeps {quoted(numbers)} among its features, as change "
        f"{min(numbers.values(), default=0)} brought it. To have it as metadata only, take that "
        "change back or replace the data."
    ] * bool(numbers)


def _on_answers(difference: Difference, new: Dataset) -> list[str]:
    before, details, notes = difference.before, new.answer_details, []
    if new.photos or not new.candidate_matrix.nnz:
        return []
    ours, theirs = ({re.sub(r"\d+", "0", item) for item in d.items} for d in (before, new))
    if ours.isdisjoint(theirs):
        notes.append(
            f"None of these answers is on an item that the project has: its ids are like "
            f"{quoted(before.items[:2])}, and these are like {quoted(new.items[:2])}."
        )
    if {label.casefold() for label in before.labels}.isdisjoint(map(str.casefold, new.labels)):
        notes.append(
            "None of these labels is among the project's. If the file describes the items rather "
            "than labels them, add it as items."
        )
    if details is not None and difference.answers.replaced:
        written = details["time"].to_numpy() != ""
        if (written & np.isnan(details["seconds"].to_numpy())).any():
            notes.append(
                "Some times could not be read, or could start with the day or the month, so these "
                "answers count as the latest. Write times like 2025-01-31 14:30."
            )
    return notes


def _on_new_items(difference: Difference) -> list[str]:
    """Notes on new items that may be mistyped ids."""
    before, after, notes = difference.before, difference.after, []
    if not (rows := [r for r, item in enumerate(after.items) if item not in before.positions]):
        return []
    folded = {item.casefold(): item for item in before.items}
    if alike := [after.items[row] for row in rows if after.items[row].casefold() in folded]:
        notes.append(
            f"The new ids {quoted(alike, 3)} differ only in letter case from the project's "
            f"{quoted((folded[item.casefold()] for item in alike), 3)}, and count as other items."
        )
    known = (np.diff(after.candidate_matrix.indptr) > 0) | after.has_features
    content = [cells for cells in (after.texts, after.pictures, after.gold) if cells]
    if bare := [after.items[r] for r in rows if not (known[r] or any(c[r] for c in content))]:
        notes.append(
            f"No label can be found for {counted(len(bare), 'new item')} without an answer, "
            f"features, a text or a picture: {quoted(bare, 3)}. Check those ids."
        )
    return notes


def _on_new_labels(difference: Difference) -> list[str]:
    if not (new := set(difference.new_labels)):
        return []
    pairs = [pair[:2] for pair in similar_labels(difference.after) if new.intersection(pair[:2])]
    listed = "; ".join(" and ".join(quoted([name]) for name in pair) for pair in pairs[:_MAX_PAIRS])
    more = f"; and {len(pairs) - _MAX_PAIRS:,} more pairs" * (len(pairs) > _MAX_PAIRS)
    return [f"These may be one label each, which you can merge: {listed}{more}."] * bool(pairs)


def _on_new_features(difference: Difference) -> list[str]:
    """Notes on what the model would learn from that it did not before."""
    before, after = difference.before, difference.after
    kinds = [k for k in (*after.encoders, *difference.to_embed) if k not in before.encoders]
    if kinds and before.features is not None:
        how = "beside the present ones" if before.encoders else "in place of the present ones"
        return [
            f"The {kind}s give features {how}, so labels may change. To avoid that, choose "
            f"--{kind}-encoder none."
            for kind in dict.fromkeys(kinds)
        ]
    first_few = before.features is None and after.features_are_metadata and not kinds
    if names := after.feature_names if first_few else difference.new_features:
        return [
            f"The model will learn from {quoted(names, 5)} too, so labels may change. To keep "
            "numbers as metadata only, add them with --column features=."
        ]
    return []


def _on_numeric_metadata(difference: Difference, new: Dataset) -> list[str]:
    before, after, table = difference.before, difference.after, new.metadata_table
    if table is None or before.features is None or before.encoders:
        return []
    known = {*before.other_columns(), *after.feature_names}
    types = {name: typed(table[name]).dtype for name in table.column_names if name not in known}
    numeric = [name for name, kind in types.items() if kind in ("Int64", "Float64")]
    return [
        f"Kept as metadata, and not as features: {quoted(numeric)}. To let the model learn from "
        "such a column, add it with --column features=NAME."
    ] * bool(numeric)
