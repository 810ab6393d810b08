"""Working out what a replacement, a merge or taking a change back would do, without storing it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.data.difference import Difference
from pll_core.data.history import (
    DRAW,
    EDIT_LABELS,
    REPLACE,
    REVERT,
    DataVersion,
    History,
    LoggedChange,
)
from pll_core.data.labels import LabelEdit, LabelTable
from pll_core.features.encoders.embed import embedded, kinds_to_embed
from pll_core.features.encoders.names import KINDS, keeping_setting
from pll_core.project import new_import
from pll_core.readers.merge.join_imports import Import, join_imports
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.html_summary import html_summary
from pll_core.runtime.progress import Progress, silent
from pll_core.storage.errors import DamageError
from pll_core.storage.store import ProjectStore

NOTHING = "Nothing changes"
# How those notes begin:
LOSES, RELABELLED, KEPT = "The data loses", "The label changed for", "What was struck out stays"


@dataclass(frozen=True, repr=False)
class Change:
    """What a change to a project's data did, or would do. Print it to read that.

    Attributes
    ----------
    summary : str
        Such as "945 new answers, 12 new items, 3 replaced answers".
    notes : tuple of str
        What would be lost, and anything else to know.
    number : int or None
        Its place in `Project.history`; None for a dry run, or if nothing changed.
    new_answers, new_items, replaced_answers : int
    """

    summary: str
    notes: tuple[str, ...] = ()
    number: int | None = None
    new_answers: int = 0
    new_items: int = 0
    replaced_answers: int = 0

    def __str__(self) -> str:
        return "\n".join([f"{self.summary}.", *(f"Note: {note}" for note in self.notes)])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        title = "Nothing was stored" if self.number is None else f"Change {self.number}"
        return html_summary(title, {"Summary": self.summary}, self.notes)


@dataclass(frozen=True)
class Plan:
    """`dataset` and `version` are the data afterwards. `logged` is None if nothing changes."""

    change: Change
    dataset: Dataset
    version: DataVersion
    logged: LoggedChange | None = None
    new: Import | None = None


def planned(history: History, change: Change, dataset: Dataset, new: Import | None = None) -> Plan:
    """The plan for the change with which `history` ends."""
    summary = change.summary + (from_files(new.dataset) if new else "")
    logged = history.changes[-1]._replace(summary=summary)
    return Plan(change, dataset, history.version, logged, new)


def described(summary: str, difference: Difference, notes: list[str]) -> Change:
    if lacking := difference.without_features:
        notes = [*notes, f"No features for {counted(len(lacking), 'item')}: {quoted(lacking, 3)}."]
    answers = difference.answers
    notes = list(dict.fromkeys(notes))
    return Change(summary, tuple(notes), None, answers.new, difference.items.new, answers.replaced)


def sentence(parts: list[str]) -> str:
    text = ", ".join(parts)
    return text[:1].upper() + text[1:]


def as_import(dataset: Dataset, history: History, replaces_anonymous: bool = False) -> Import:
    return Import(
        dataset, list(map(history.version.labels.id_of, dataset.labels)), replaces_anonymous
    )


def from_files(dataset: Dataset) -> str:
    """The end of a change's summary in the history, such as ', from "votes.csv"'."""
    names = [file.name for file in dataset.receipt.files]
    return f", from {quoted(dict.fromkeys(names), 3)}" * bool(names)


def loaded_summary(dataset: Dataset) -> str:
    counts = dataset.summary()
    noun = "candidate set" if dataset.answers is None else "answer"
    return f"{counted(counts['answers'], noun)} on {counted(counts['items'], 'item')}"


def encoders_to_replace_with(
    store: ProjectStore | None, asked: Mapping[str, str | None]
) -> list[str | None]:
    """The encoders of pictures and of texts, for data that takes the place of a project's."""
    stored = {}
    with suppress(DamageError):
        stored = store.data().dataset.encoders if store else {}
    return [keeping_setting(kind, asked.get(kind), stored) for kind in KINDS]


def plan_replace(
    store: ProjectStore,
    new: Dataset,
    decided: Collection[str],
    encoders: Mapping[str, str | None],
    *,
    embed: bool = True,
    progress: Progress = silent,
) -> Plan:
    """`decided` are the items that have a decision. The present data may be damaged."""
    history, new = store.history(), new_import.storable(new)
    pending = kinds_to_embed(new, *encoders_to_replace_with(store, encoders))
    if embed:
        new, pending = embedded(new, pending, progress), {}
    added, data = as_import(new, history), store.data_of(history.version)
    drawn = tuple(change.target for change in history.in_force if change.kind == DRAW)
    boxes = store.data_of(DataVersion(drawn, history.version.labels)).imports()
    after = join_imports([added, *boxes], history.version.labels)
    summary = f"Replaced the data by {loaded_summary(after)}"
    try:
        present = data.dataset
    except DamageError:
        return planned(history.followed_by(REPLACE), Change(summary), after, added)
    difference = Difference(present, after, pending)
    alike = (present.items, present.labels) == (after.items, after.labels)
    if alike and difference.is_empty and not pending and data.has_intact_pictures():
        return Plan(
            Change(NOTHING, ("This is the project's data already.",)), present, data.version
        )
    notes = [f"Against the present data: {', '.join(difference.gains)}."] * bool(difference.gains)
    notes = _notes_on_losses(difference, decided) + notes
    return planned(
        history.followed_by(REPLACE), described(summary, difference, notes), after, added
    )


def _notes_on_losses(difference: Difference, decided: Collection[str]) -> list[str]:
    notes = [f"{LOSES} {', '.join(difference.losses)}."] * bool(difference.losses)
    before, after = difference.before.positions, difference.after.positions
    if unused := [item for item in decided if item in before and item not in after]:
        notes.append(
            f"The decisions on {counted(len(unused), 'item')} ({quoted(unused, 3)}) are kept, but "
            "leave the exports until their items are back."
        )
    return notes


def plan_label_edits(
    store: ProjectStore, wanted: Mapping[str, str], decided_labels: Collection[str]
) -> Plan:
    """`wanted` maps each old name to its new one. `decided_labels` are those of the decisions."""
    history = store.migrated_history()
    data, table = store.data_of(history.version), history.version.labels
    edits = table.edits_for(wanted, list(dict.fromkeys([*decided_labels, *data.dataset.labels])))
    if not edits:
        return Plan(Change(NOTHING, ("The labels are so already.",)), data.dataset, data.version)
    words = []
    for edit in edits:
        words.append(_edit_in_words(edit, table))
        table = table.edited([edit])
    history = history.followed_by(EDIT_LABELS, edits=tuple(edits))
    return planned(history, Change(sentence(words)), store.data_of(history.version).dataset)


def _edit_in_words(edit: LabelEdit, table: LabelTable) -> str:
    old = table.present_name("", edit.label)
    if isinstance(edit.to, str):
        return f'renamed "{old}" to "{edit.to}"'
    return f'merged "{old}" into "{table.present_name("", edit.to)}"'


def plan_strikes(
    store: ProjectStore,
    names: Sequence[str],
    decided_labels: Collection[str],
    settled: Mapping[str, str],
) -> Plan:
    """Strike labels out. `settled` has the label of each item that its reviewers agree on."""
    history = store.migrated_history()
    data, table = store.data_of(history.version), history.version.labels
    edits = table.strikes_for(names, list(dict.fromkeys([*decided_labels, *data.dataset.labels])))
    if not edits:
        return Plan(Change(NOTHING, ("The labels are so already.",)), data.dataset, data.version)
    history = history.followed_by(EDIT_LABELS, edits=tuple(edits))
    before, after = data.dataset, store.data_of(history.version).dataset
    if not after.candidate_matrix.nnz:
        raise InputError("Without these labels the project would have no annotations. Keep some.")
    struck = [table.present_name("", edit.label) for edit in edits]
    folded, notes = set(map(str.casefold, struck)), []
    fixed = after.with_reviewed(settled)
    held = (
        fixed.items[row] for row in np.flatnonzero(np.isin(fixed.fixed, _columns(fixed, folded)))
    )
    if kept := list(held):
        notes.append(
            f"{KEPT} on {counted(len(kept), 'item')}, where it was decided or is a known label: "
            f"{quoted(kept, 3)}. Review them to change that."
        )
    if bare := int((before.annotated & ~after.annotated & (fixed.fixed < 0)).sum()):
        notes.append(f"No candidate is left for {counted(bare, 'item')}.")
    return planned(history, Change(f"Struck out {quoted(struck)}", tuple(notes)), after)


def _columns(dataset: Dataset, folded: Collection[str]) -> list[int]:
    return [column for column, label in enumerate(dataset.labels) if label.casefold() in folded]


def revertible(history: History) -> list[LoggedChange]:
    """The changes that can be taken back, newest first. Some data must remain."""
    changes = sorted(history.in_force)
    return [c for c in reversed(changes) if history.followed_by(REVERT, c.number).version.imports]


def plan_revert(store: ProjectStore, number: int | None, decided: Collection[str]) -> Plan:
    """Take back a change; by default the last that still stands."""
    history = store.history()
    possible = {change.number: change for change in revertible(history)}
    if (target := possible.get(next(iter(possible), 0) if number is None else number)) is None:
        listed = ", ".join(map(str, sorted(possible)))
        raise InputError(
            f"Change {number!r} cannot be taken back. These can: {listed}."
            if possible
            else "There is no change to take back: a project keeps its first data."
        )
    reverted = history.followed_by(REVERT, target.number)
    after = store.data_of(reverted.version).dataset
    if not after.candidate_matrix.nnz:
        raise InputError(
            f"Without change {target.number} the project would have no annotations. Add others "
            "first, or replace all the data."
        )
    change = Change(f"Took back change {target.number} ({target.summary})")
    if target.kind != EDIT_LABELS:
        try:
            difference = Difference(store.data_of(history.version).dataset, after)
        except DamageError:
            return planned(reverted, change, after)
        notes = [f"It brings back {', '.join(back)}."] if (back := difference.regained) else []
        change = replace(change, notes=(*_notes_on_losses(difference, decided), *notes))
    return planned(reverted, change, after)
