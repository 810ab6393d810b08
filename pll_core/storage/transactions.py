"""Changing a project all at once or not at all."""

import json
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pll_core.runtime.atomic_files import (
    abandoned,
    discard,
    draft_in,
    drafts,
    move,
    signature,
    try_writing,
)
from pll_core.runtime.errors import InputError
from pll_core.storage.database import DATABASE, connect, transaction
from pll_core.storage.errors import storage_errors
from pll_core.storage.migrations import migrate

_PATTERNS = ("data-*.npz", "data-*.zip", "data-*.parquet", "run-*.npz")
_OURS = re.compile(
    r"((?:data|run)-[0-9a-f]{32})(?:\.npz|\.zip|\.(?:items|answers|photos)\.parquet)"
)
_ARRIVING = ".arriving"
_MAX_MOVE_SECONDS = 60


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """One transaction that holds the write lock, on a database of the present format."""
    with transaction(folder) as connection:
        begin_writing(connection)
        yield connection


def begin_writing(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN IMMEDIATE")
    migrate(connection)


def check_free(folder: Path) -> None:
    with storage_errors(folder / DATABASE):
        if folder.exists() and (
            not folder.is_dir() or set(folder.iterdir()) - drafts(folder) - left_by_a_kill(folder)
        ):
            if (folder / DATABASE).exists():
                raise InputError(f"{folder} is a project already. Open it, or choose a new folder.")
            raise InputError(f"{folder} exists and is not a project. Choose a new or empty folder.")


def move_into_empty_folder(draft: Path, folder: Path) -> None:
    """Move a new project's files in, one by one.

    The database goes first, under a name that marks the others as no project yet. Giving it its
    own name is the one step that makes them count.
    """
    _discard_marks_last(left_by_a_kill(folder))
    arriving = folder / f".{signature()}{_ARRIVING}"
    files = [file for file in draft.iterdir() if file.name != DATABASE]
    try:
        move(draft / DATABASE, arriving)
        for file in files:
            move(file, folder / file.name)
        move(arriving, folder / DATABASE)
    finally:
        if arriving.exists():
            _discard_marks_last({arriving, *(folder / file.name for file in files)})


def left_by_a_kill(folder: Path) -> set[Path]:
    """The files of a new project whose process died in `move_into_empty_folder`."""
    marks = {
        mark
        for mark in folder.glob(f".pll-*{_ARRIVING}")
        if abandoned(mark) or time.time() - mark.stat().st_mtime > _MAX_MOVE_SECONDS
    }
    if not marks or (folder / DATABASE).exists():
        return set()
    return marks | {file for file in folder.iterdir() if _OURS.fullmatch(file.name)}


def _discard_marks_last(files: set[Path]) -> None:
    for file in sorted(files, key=lambda file: file.suffix == _ARRIVING):
        discard(file)


def check_writable(folder: Path) -> None:
    """Raise `InputError` unless the folder, which need not exist yet, can be written to."""
    with storage_errors(folder / DATABASE):
        try_writing(next(p for p in (folder, *folder.absolute().parents) if p.exists()))


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder for new files, so that slow writing needs no database lock."""
    with storage_errors(folder / DATABASE), draft_in(folder) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def committing(draft: Path) -> Iterator[sqlite3.Connection]:
    """Commit the rows that the block writes, and move the draft's files into the project.

    Files arrive only under the database's write lock, so whoever holds that lock knows that a file
    which no row names was left by a kill.
    """
    folder, files = draft.parent, list(draft.iterdir())
    with closing(connect(folder / DATABASE)) as connection:
        try:
            begin_writing(connection)
            _remove_strays(folder, connection)
            yield connection
            for file in files:
                move(file, folder / file.name)
            connection.commit()
        except Exception:  # not an interrupt, which may come just after the commit
            for file in files:
                discard(folder / file.name)
            raise


def _remove_strays(folder: Path, connection: sqlite3.Connection) -> None:
    named = {stem for (stem,) in connection.execute("SELECT stem FROM imports")}
    for stem, record in connection.execute("SELECT stem, CAST(record AS BLOB) FROM runs"):
        named |= {stem, replaced_by(record)}
    for file in folder.iterdir():
        if (found := _OURS.fullmatch(file.name)) and found[1] not in named:
            discard(file)


def replaced_by(record: str | bytes) -> str:
    """The stem of the array file that this run's refit replaced, or ""."""
    try:
        return str(json.loads(record)["replaces"])
    except (ValueError, KeyError, TypeError):
        return ""


def remove_files(folder: Path) -> None:
    """Delete a project's files, the database last so that a failed deletion can be repeated."""
    with storage_errors(folder / DATABASE):
        for pattern in (*_PATTERNS, f"{DATABASE}-*", DATABASE):
            for file in folder.glob(pattern):
                file.unlink(missing_ok=True)
        for draft in folder.glob(".*.part"):
            discard(draft)
    with suppress(OSError):
        folder.rmdir()
