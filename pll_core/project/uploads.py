"""An upload that waits to be checked, with the choices that were made about it."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pll_core.project import workspace
from pll_core.runtime.atomic_files import written_whole
from pll_core.runtime.errors import InputError

_CHOICES = ".choices.json"


@dataclass
class Choices:
    """`purposes` maps file names to their use, and `reading` holds keywords of `load`.

    `project`, `update` and `visitor` say what the files were last sent to, how and by whom, so that
    the upload can be found again if that work is cancelled. `kind` says whether they are photos,
    and `folder` is one on this machine that has more.
    """

    purposes: dict[str, str] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    project: str = ""
    update: str = ""
    visitor: str = ""
    kind: str = ""
    folder: str = ""


@dataclass
class Upload:
    """Staged files. The choices are stored beside them, and go when they do."""

    files: list[Path]
    choices: Choices

    @classmethod
    def open(cls, token: str) -> "Upload | None":
        if not (files := workspace.staged(token)):
            return None
        try:
            return cls(files, Choices(**json.loads(files[0].with_name(_CHOICES).read_bytes())))
        except (OSError, ValueError, TypeError):
            return cls(files, Choices())

    @classmethod
    def sent_to(cls, project: Path, visitor: str) -> "Upload | None":
        """The upload that this visitor sent to a project, and that was never stored in it."""
        for stored in workspace.uploads_folder().glob(f"*/{_CHOICES}"):
            upload = cls.open(stored.parent.name)
            if upload and (upload.choices.project, upload.choices.visitor) == (
                project.name,
                visitor,
            ):
                return upload
        return None

    @property
    def token(self) -> str:
        return self.files[0].parent.name

    def save(self) -> None:
        try:
            with written_whole(self.files[0].with_name(_CHOICES)) as stream:
                stream.write(json.dumps(asdict(self.choices)).encode())
        except OSError as error:
            raise InputError(
                f"The upload's choices could not be kept: {error.strerror}. Free some space."
            ) from None

    def with_files(self, more: Iterable[tuple[str, bytes]]) -> "Upload":
        """Move the upload to one that has these files too. None replaces an earlier file."""
        kept = [(file.name, file.read_bytes()) for file in self.files]
        names, notes = {name for name, _ in kept}, []
        for name, content in more:
            if same := [earlier for earlier, known in kept if known == content]:
                notes.append(f'"{name}" is here already, as "{same[0]}".')
                continue
            kept.append((name, content))
            if name in names:
                notes.append(
                    f'Two different files are called "{name}". Both are kept, the later with a '
                    'number before its name. If it replaces the earlier, set that to "Leave out".'
                )
        larger = Upload(workspace.staged(workspace.stage(kept)), self.choices)
        larger.choices.notes = notes
        larger.save()
        self.discard()
        return larger

    def discard(self) -> None:
        with suppress(OSError):
            workspace.unstage(self.files)
