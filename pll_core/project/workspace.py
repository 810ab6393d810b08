"""The folder in which the app keeps its projects and the files that are being uploaded."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Iterable
from pathlib import Path

from pll_core.errors import InputError
from pll_core.project.database import DATABASE

_UPLOAD_LIFETIME = 7 * 24 * 3600


def home() -> Path:
    return Path(os.environ.get("PLL_HOME") or Path.home() / "pll-projects").resolve()


def launched_project() -> Path | None:
    """The folder given to `pll app`, which may lie outside the workspace."""
    return Path(folder) if (folder := os.environ.get("PLL_PROJECT")) else None


def project_folders() -> list[Path]:
    """Newest first."""
    found = [file.parent for file in home().glob(f"[!.]*/{DATABASE}")]
    found.sort(key=lambda folder: folder.stat().st_mtime, reverse=True)
    return list(dict.fromkeys(filter(None, [launched_project(), *found])))


def folder_named(name: str) -> Path | None:
    """The folder that a link names. A link cannot lead out of the workspace."""
    launched = launched_project()
    if launched and name == launched.name:
        return launched
    return home() / name if re.fullmatch(r"\w[\w .-]{0,200}", name) else None


def new_folder(title: str) -> Path:
    stem = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:40] or "project"
    return home() / f"{stem}-{uuid.uuid4().hex[:6]}"


def stage(files: Iterable[tuple[str, bytes]]) -> str:
    """Keep uploaded files on disk, and return the token by which `staged` finds them."""
    token = uuid.uuid4().hex
    folder = home() / ".uploads" / token
    try:
        for old in folder.parent.glob("*"):
            if time.time() - old.stat().st_mtime > _UPLOAD_LIFETIME:
                shutil.rmtree(old, ignore_errors=True)
        folder.mkdir(parents=True)
        for number, (name, content) in enumerate(files):
            safe = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
            safe = safe.encode()[-200:].decode(errors="ignore") or "file"
            taken = (folder / safe).exists()
            (folder / (f"{number + 1}-{safe}" if taken else safe)).write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{home()}: {error.strerror}. Free some space, or set PLL_HOME to a writable folder."
        ) from None
    return token


def staged(token: str) -> list[Path]:
    if not re.fullmatch(r"[0-9a-f]{32}", token):
        return []
    return sorted((home() / ".uploads" / token).glob("*"))
