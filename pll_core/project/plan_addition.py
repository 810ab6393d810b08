"""Working out what adding data to a project would do. Nothing is stored here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pll_core.data.answer_log import NO_SOURCE, answer_rows
from pll_core.data.dataset import Dataset
from pll_core.data.difference import Counts, Difference, compare_answers
from pll_core.data.history import ADD, EDIT_LABELS, History
from pll_core.data.receipt import ADDED_BEFORE
from pll_core.features.encoders.embed import embedded
from pll_core.project import addition_notes, new_import
from pll_core.project.added_photos import with_known_ids
from pll_core.project.changes import NOTHING, Change, Plan, as_import, described, planned, sentence
from pll_core.readers.merge.existing_items import ExistingItems
from pll_core.readers.merge.join_imports import Import, join_imports
from pll_core.runtime.errors import ChoiceError, InputError, counted
from pll_core.runtime.progress import Progress, silent
from pll_core.storage.store import ProjectStore
from pll_core.storage.stored_data import StoredData

ANONYMOUS_VOTES = ("add", "replace")
APPLY_AGAIN = "To apply it all the same, add it with --again."


@dataclass(frozen=True)
class _Present:
    """A project's data, with its imports by the number of their change.

    `pending` are the encoders with which the added content is still to be embedded.
    """

    data: StoredData
    history: History
    imports: dict[int, Import]
    pending: Mapping[str, str | None]

    def compared_with(self, added: Import) -> Difference:
        """The difference between the present data and that with one more import."""
        imports, labels = [*self.imports.values(), added], self.history.version.labels
        after = join_imports(imports, labels, self.data.text_features)
        return Difference(self.data.dataset, after, self.pending)

    def unchanged(self, *notes: str) -> Plan:
        return Plan(Change(NOTHING, notes), self.data.dataset, self.history.version)


def plan_add(
    store: ProjectStore,
    new: Dataset,
    encoders: Mapping[str, str | None],
    anonymous: str | None = None,
    *,
    again: bool = False,
    embed: bool = True,
    progress: Progress = silent,
) -> Plan:
    """Without `embed` the plan is quick, and only fit to be shown."""
    if anonymous not in (None, *ANONYMOUS_VOTES):
        raise InputError(f'anonymous must be "add" or "replace", not {anonymous!r}.')
    history = store.history()
    data = store.data_of(history.version)
    before = data.dataset
    new = ExistingItems(before).with_metadata_apart(new_import.storable(new))
    new = with_known_ids(before, new)
    chosen = new_import.encoders_for(before, new, encoders)
    if new.encoders != chosen and (new.encoders or chosen):
        new = new.without_features()
    new = new_import.with_matching_columns(before, new)
    numbers = [change.number for change in history.in_force if change.kind != EDIT_LABELS]
    imports = dict(zip(numbers, data.imports(), strict=True))
    present = _Present(data, history, imports, {} if new.encoders else chosen)
    notes = addition_notes.on_lasting_features(before, new, imports)

    answered_by = None if new.photos else _change_with_answers(present, new)
    if new.photos:
        if not again and (number := _change_with_photos(present, new)):
            told = f"All of this was added before, by change {number}."
            return present.unchanged(told + _effect_again(present, new), *notes)
    elif again:
        new = _without_unmatched_votes(new) if answered_by and anonymous is None else new
    elif number := _change_with_all(present, new, answered_by):
        told = f"All of this was added before, by change {number}."
        return present.unchanged(told + _effect_again(present, new), *notes)
    elif answered_by:
        told = f"These answers were added before, by change {answered_by}."
        notes.append(told + _effect_again(present, new, answers_only=True))
        new = _without_answers(new)
    if new.candidate_matrix.nnz and not (answered_by or new.photos):
        new_import.check_answers(before, new)
        if anonymous is None:
            _check_anonymous_votes(new, imports)
    if embed:
        new, present = embedded(new, present.pending, progress), replace(present, pending={})
    difference = present.compared_with(added := as_import(new, history, anonymous == "replace"))
    if lost := difference.features.lost:
        raise InputError(
            f"These features would take the place of the project's, and {counted(lost, 'item')} "
            "would be left without any. Give them for all items, or keep the numbers as metadata "
            "with --column features=."
        )
    if difference.is_empty:
        told = "The project has all of this already, or later answers."
        return present.unchanged(told, *notes, *new.receipt.lasting_notes)
    parts = difference.gains + [f"{loss} fewer" for loss in difference.losses]
    change = described(sentence(parts), difference, addition_notes.on(difference, new) + notes)
    return planned(history.followed_by(ADD), change, difference.after, added)


def _change_with_answers(present: _Present, new: Dataset) -> int | None:
    """The change that brought these answers before, in the same files or in any other form."""
    if not new.candidate_matrix.nnz:
        return None
    imports = present.imports
    by_digest = {file.digest: n for n in imports for file in imports[n].dataset.receipt.files}
    digests = {file.digest for file in new.receipt.files} - {""}
    if digests and digests <= by_digest.keys():
        return max(by_digest[digest] for digest in digests)
    for number, earlier in reversed(imports.items()):
        difference = Difference(earlier.dataset, new)
        if difference.answers == Counts() and not difference.retimed:
            return number
    return None


def _change_with_photos(present: _Present, new: Dataset) -> int | None:
    """The change that brought these very photos and captions, whatever was corrected since."""
    for number, earlier in reversed(present.imports.items()):
        difference = Difference(earlier.dataset, new, present.pending)
        if difference.photos == Counts() and not difference.gains and new.receipt.files:
            return number
    return None


def _change_with_all(present: _Present, new: Dataset, answered_by: int | None) -> int | None:
    """The change that brought all of this before, perhaps beside other files.

    A few cells of an earlier file are not that file again, but a correction back to its values.
    """
    if new.candidate_matrix.nnz and not answered_by:
        return None
    rest = _without_answers(new) if answered_by else new
    for number, earlier in reversed(present.imports.items()):
        difference = Difference(earlier.dataset, rest, present.pending)
        same_files = set() < _shapes(new) <= _shapes(earlier.dataset)
        if not difference.gains and (answered_by or same_files or not difference.losses):
            return answered_by or number
    return None


def _shapes(dataset: Dataset) -> set[tuple[int, frozenset[str]]]:
    """Each file's number of rows and its columns."""
    return {
        (file.rows, frozenset().union(*file.columns.values())) for file in dataset.receipt.files
    }


def _effect_again(present: _Present, new: Dataset, *, answers_only: bool = False) -> str:
    """Sentences on what data that was added before would change now; "" if nothing."""
    difference = present.compared_with(as_import(_without_unmatched_votes(new), present.history))
    if not (gains := difference.answer_gains if answers_only else difference.gains):
        return ""
    return (
        " The project has other values by now, which stay. This would make: "
        f"{', '.join(gains)}. {APPLY_AGAIN}"
    )


def _without_answers(dataset: Dataset) -> Dataset:
    return _less_repeats(dataset, dataset.receipt.used).updated(
        candidates=dataset.candidate_matrix * 0, answers=None, answer_details=None, annotators=()
    )


def _without_unmatched_votes(dataset: Dataset) -> Dataset:
    """The dataset less the votes that have no source, which would count twice."""
    if dataset.answers is None or (matched := answer_rows(dataset)["source"] != NO_SOURCE).all():
        return dataset
    unmatched = int(dataset.answers.count[~matched].sum())
    return _less_repeats(dataset, unmatched).with_answers(np.flatnonzero(matched))


def _less_repeats(dataset: Dataset, rows: int) -> Dataset:
    """Count rows as dropped in the receipt, and forget the digests of the files that had them."""
    files = [replace(file, digest="") for file in dataset.receipt.files]
    dropped = dataset.receipt.dropped.copy()
    dropped[ADDED_BEFORE] += rows
    return dataset.updated(receipt=replace(dataset.receipt, files=files, dropped=+dropped))


def _check_anonymous_votes(new: Dataset, imports: Mapping[int, Import]) -> None:
    """A file that holds all the anonymous votes of an earlier one may be its newer export."""

    def unmatched(dataset: Dataset) -> pd.DataFrame:
        rows = answer_rows(dataset)
        return rows[rows["source"] == NO_SOURCE]

    ours = unmatched(new)
    for number, earlier in imports.items() if len(ours) else ():
        theirs = unmatched(earlier.dataset)
        if len(theirs) and compare_answers(theirs, ours)[1:] == (0, 0):
            raise ChoiceError(
                f"These votes name no annotator, and include all {theirs['count'].sum():,.0f} of "
                f"change {number}, so they may be a newer export of those.",
                "Choose --anonymous replace if so, or --anonymous add if they are further votes.",
                "anonymous",
                ANONYMOUS_VOTES,
            )
