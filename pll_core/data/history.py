"""A project's log of changes to its data, and the state that the log adds up to."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pll_core.data.labels import LabelEdit, LabelTable

ADD, REPLACE, EDIT_LABELS, REVERT = "add", "replace", "labels", "revert"
DRAW = "box"  # adds an import that holds one box, which a reviewer drew
IN_FORCE = "in force"


class LoggedChange(NamedTuple):
    """`target` is the number of the import that it adds, or of the change that it reverts."""

    number: int
    time: str
    by: str
    kind: str
    summary: str
    target: int = 0
    edits: tuple[LabelEdit, ...] = ()


@dataclass(frozen=True, eq=False)
class DataVersion:
    """All that decides a project's dataset: the imports in force, in order, and the labels."""

    imports: tuple[int, ...]
    labels: LabelTable

    def has_content_of(self, other: "DataVersion") -> bool:
        """Whether they differ at most in the labels' names, so that a run holds for both."""
        ours, theirs = ((v.imports, v.labels.merged_sets, v.labels.struck) for v in (self, other))
        return ours == theirs


@dataclass(frozen=True, eq=False)
class History:
    """`label_names` holds the name that each label id was given first."""

    changes: tuple[LoggedChange, ...]
    label_names: Mapping[int, str]

    @property
    def last(self) -> int:
        return self.changes[-1].number

    @cached_property
    def reverted(self) -> set[int]:
        return {change.target for change in self.changes if change.kind == REVERT}

    @cached_property
    def in_force(self) -> list[LoggedChange]:
        """The changes that shape the data, with the drawn boxes last.

        Replacing the data ends earlier imports, but not edits or drawn boxes.
        """
        standing = [c for c in self.changes if c.kind != REVERT and c.number not in self.reverted]
        start = max((c.number for c in standing if c.kind == REPLACE), default=0)
        kept = [c for c in standing if c.kind in (EDIT_LABELS, DRAW) or c.number >= start]
        if not any(c.kind in (ADD, REPLACE) for c in kept):
            return [c for c in kept if c.kind != DRAW]
        return sorted(kept, key=lambda c: c.kind == DRAW)

    def status(self, change: LoggedChange) -> str:
        """What became of a change, in words; "" for one that took another back."""
        if change.kind == REVERT:
            return ""
        if change.number in self.reverted:
            return "taken back"
        return IN_FORCE if change in self.in_force else "replaced since"

    @cached_property
    def version(self) -> DataVersion:
        imports = tuple(change.target for change in self.in_force if change.kind != EDIT_LABELS)
        edits = [edit for change in self.in_force for edit in change.edits]
        return DataVersion(imports, LabelTable(self.label_names).edited(edits))

    def followed_by(
        self, kind: str, target: int = 0, edits: tuple[LabelEdit, ...] = ()
    ) -> "History":
        """The history as it would be after one more change."""
        change = LoggedChange(self.last + 1, "", "", kind, "", target, edits)
        return History((*self.changes, change), self.label_names)
