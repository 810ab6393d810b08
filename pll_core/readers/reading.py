"""What a format's reader hands over, before files are merged into one dataset."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pll_core.arrays import Matrix
from pll_core.errors import ChoiceError, quoted
from pll_core.receipt import FileReceipt

DROPPED_STATUSES = {
    "rejected": "rejected",
    "reject": "rejected",
    "expired": "expired",
    "cancelled": "cancelled",
    "canceled": "cancelled",
    "skipped": "skipped",
    "ignore": "skipped",
    "discarded": "discarded",
    "draft": "draft",
    "active": "draft",
    "pending": "draft",
}


@dataclass(frozen=True)
class Choices:
    """The user's corrections to what would be detected. `columns` maps roles to column names."""

    question: str | None = None
    layout: str | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    label_separator: str | None = None


class Reply(NamedTuple):
    """One reply as a file gives it. `annotator` is "" if unknown; `key` is the tool's id for it."""

    item: str
    annotator: str
    labels: tuple[str, ...]
    place: str = ""
    time: str = ""
    key: str = ""
    dropped: str = ""
    gold: bool = False
    times: int = 1
    created: str = ""


@dataclass
class ItemData:
    """What one file says about items. Each list has an entry per row, and rows may repeat an id.

    `ids` is None if rows are known only by position. `fields` holds text columns by role: truth,
    gold, group, image and text. `aliases` are other columns by which items may be known.
    """

    name: str
    ids: list[str] | None
    size: int
    features: Matrix | None = None
    feature_names: list[str] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    folder: Path | None = None
    places: Sequence[int] = ()
    unit: str = "row"

    def place(self, row: int) -> str:
        return f"{self.unit} {self.places[row] if self.places else row + 1}"


@dataclass
class Reading:
    """One file of annotations.

    `bare_sets` marks candidate sets rather than votes. `labels` are those that the file's shape
    declares, chosen or not. `offered` lists the options that each item had.
    """

    receipt: FileReceipt
    replies: list[Reply]
    items: ItemData
    bare_sets: bool = False
    labels: list[str] = field(default_factory=list)
    offered: dict[str, set[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def pick_question(name: str, questions: Collection[str], wanted: str | None) -> str:
    """The question to read. Several, with none named, is the user's choice to make."""
    if wanted is None and len(questions) == 1:
        return next(iter(questions))
    matches = [q for q in questions if q == wanted] or [
        q for q in questions if wanted is not None and q.casefold() == wanted.casefold()
    ]
    if matches:
        return matches[0]
    cause = "holds several questions" if wanted is None else f'has no question "{wanted}"'
    message = f"{name} {cause}. Choose one with --question: {quoted(questions, 30)}."
    raise ChoiceError(message, "question", questions)


def drop_reason(status: object) -> str:
    return DROPPED_STATUSES.get(str(status).casefold(), "")
