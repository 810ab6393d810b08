"""The account of a load: what was read, how, and what was left out."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from pll_core.runtime.errors import counted

FOLDER, ZIP = "folder of files", "zip of files"
ADDED_BEFORE = "added before"  # why the rows of a file that a project has already are dropped
# How the notes on missing data begin. Projects store notes as plain text.
_FEATURE_GAPS = ("Imputed ", "No features for ")
_GAPS = (*_FEATURE_GAPS, "No picture was found for ", "No text for ")


@dataclass
class FileReceipt:
    """One file. `columns` maps each role (item, label, features, ...) to the columns given it."""

    name: str
    format: str
    rows: int
    columns: dict[str, list[str]] = field(default_factory=dict)
    question: str | None = None
    questions: list[str] = field(default_factory=list)
    editor: dict[str, Any] = field(default_factory=dict)  # Label Studio's control and data fields
    digest: str = ""  # of the answers that were read from it, by which a project knows it again
    wordings: dict[str, str] = field(default_factory=dict)  # of the questions, where it has them
    reading: dict[str, Any] = field(default_factory=dict)  # the keywords of `load` that repeat this
    header: list[str] = field(default_factory=list)  # by which a later file is known to be like it
    sheets: list[str] = field(default_factory=list)  # or zip entries, read or not

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A receipt that an earlier version pickled lacks the newer fields."""
        vars(self).update(vars(FileReceipt("", "", 0)) | state)

    @property
    def extent(self) -> str:
        """Its format and size, in words."""
        if self.format in (FOLDER, ZIP):
            return f"{self.format.split()[0]}, {counted(self.rows, 'file')}"
        return f"{self.format}, {counted(self.rows, 'row')}"


@dataclass(repr=False)
class Receipt:
    """A whole load. It counts answers as the files give them: `read` = `used` + `dropped`."""

    files: list[FileReceipt] = field(default_factory=list)
    read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    @property
    def used(self) -> int:
        return self.read - self.dropped.total()

    @property
    def noun(self) -> str:
        """What `read` counts: answers, or else the rows of tables of photos."""
        return "Rows" if any("photo" in file.format for file in self.files) else "Answers"

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def without_features(self) -> "Receipt":
        """The receipt once the columns that were read as features are not used as such."""
        files = [
            replace(file, columns={r: n for r, n in file.columns.items() if r != "features"})
            for file in self.files
        ]
        notes = [note for note in self.notes if not note.startswith(_FEATURE_GAPS)]
        return replace(self, files=files, notes=notes)

    @property
    def lasting_notes(self) -> list[str]:
        """The notes, less those on gaps that another file may fill."""
        return [note for note in self.notes if not note.startswith(_GAPS)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "files": [asdict(file) for file in self.files],
            "rows_read": self.read,
            "rows_used": self.used,
            "dropped": dict(sorted(self.dropped.items())),
            "notes": list(self.notes),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Receipt":
        files = [FileReceipt(**file) for file in stored["files"]]
        return cls(files, stored["rows_read"], Counter(stored["dropped"]), stored["notes"])

    def __repr__(self) -> str:
        return "\n".join([self.without_notes(), *(f"Note: {note}" for note in self.notes)])

    def without_notes(self) -> str:
        lines = []
        for file in self.files:
            asked = f', question "{file.question}"' if file.question else ""
            asked += f" ({text})" if (text := file.wordings.get(file.question or "")) else ""
            lines.append(f"{file.name}: {file.extent}{asked}")
            lines += [f"  {role}: {abridged(names)}" for role, names in file.columns.items()]
        lines += [f"{self.noun}: {self.read:,} read, {self.used:,} used."] * bool(self.read)
        lines += [f"  dropped, {why}: {count:,}" for why, count in sorted(self.dropped.items())]
        return "\n".join(lines)


def abridged(names: list[str]) -> str:
    """Column names on one line."""
    if len(names) <= 12:
        return ", ".join(names)
    return f"{', '.join(names[:4])}, ..., {names[-1]} ({len(names):,} columns)"
