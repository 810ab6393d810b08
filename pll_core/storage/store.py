"""A project's folder, which can be moved by copying it."""

import json
import sqlite3
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pll_core.data.history import REPLACE, REVERT, DataVersion, History, LoggedChange
from pll_core.data.labels import LabelTable
from pll_core.data.pictures import close_archives
from pll_core.inference.result import Recipe, Result
from pll_core.readers.merge.join_imports import Import
from pll_core.runtime.atomic_files import discard, draft_in, move
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress, silent
from pll_core.storage.change_log import append_change, imports_table, read_history, register_labels
from pll_core.storage.database import DATABASE, check_structure, now, row_of, rows_of, transaction
from pll_core.storage.derived import remove_derived
from pll_core.storage.errors import RERUN, RESTORE, UNREADABLE, DamageError, reading, storage_errors
from pll_core.storage.import_files import write_import
from pll_core.storage.loaded import load_once
from pll_core.storage.migrations import FORMAT, format_of, migrate
from pll_core.storage.run_files import read_run, recipe_from, write_run
from pll_core.storage.stored_data import StoredData, stored_path
from pll_core.storage.transactions import (
    check_free,
    committing,
    left_by_a_kill,
    move_into_empty_folder,
    remove_files,
    replaced_by,
    staging,
    writing,
)


@dataclass(frozen=True)
class Run:
    """`older_data` means that data was added or labels were merged since."""

    id: int
    recipe: Recipe
    created: str
    older_data: bool


@dataclass(frozen=True)
class ProjectStore:
    """Files are written first and never changed; a database row then makes them count."""

    folder: Path

    @classmethod
    def open(cls, folder: Path) -> "ProjectStore":
        with reading(folder / DATABASE, RESTORE):
            if not (folder / DATABASE).is_file():
                if set(folder.glob("data-*.npz")) - left_by_a_kill(folder):
                    raise DamageError(folder / DATABASE, RESTORE)
                raise InputError(
                    f"{folder} is not a project. Make one with: pll run INPUT --project DIR"
                )
        store = cls(folder.resolve())
        if (version := row_of(store.folder, "PRAGMA user_version")[0]) > FORMAT:
            raise InputError(
                f"{folder} has format {version}, and this version reads up to {FORMAT}. "
                "Upgrade PLL Studio to open it."
            )
        check_structure(store.folder)
        store.data()
        return store

    @classmethod
    def create(
        cls,
        folder: Path,
        name: str,
        first: Import,
        summary: str,
        by: str = "",
        result: Result | None = None,
        progress: Progress = silent,
    ) -> "ProjectStore":
        """Built under another name and then moved into place, so it appears whole or not at all."""
        check_free(folder)
        folder = folder.resolve()
        place = folder if folder.exists() else folder.parent
        with storage_errors(folder / DATABASE), draft_in(place) as draft:
            draft.mkdir(parents=True)
            with closing(sqlite3.connect(draft / DATABASE)) as connection, connection:
                connection.execute("PRAGMA journal_mode = WAL")
                connection.execute("BEGIN")
                migrate(connection)
                connection.execute("INSERT INTO project VALUES (?, ?)", (name, now()))
            change = LoggedChange(1, "", by, REPLACE, summary)
            cls(draft).commit(change, LabelTable(), first, result, progress)
            check_free(folder)
            if place == folder:  # it may be a mount point or a shell's folder, so it must stay
                move_into_empty_folder(draft, folder)
            else:
                move(draft, folder)
        return cls(folder)

    @property
    def name(self) -> str:
        return str(row_of(self.folder, "SELECT name FROM project")[0])

    def rename(self, name: str) -> None:
        if not name.strip():
            raise InputError("A project needs a name.")
        with transaction(self.folder) as connection:
            connection.execute("UPDATE project SET name = ?", (name.strip(),))

    def delete(self) -> None:
        """Remove the project's own files, and the folder unless it holds anything else."""
        close_archives()
        remove_files(self.folder)

    def history(self) -> History:
        with transaction(self.folder) as connection:
            connection.execute("BEGIN")
            return read_history(connection, self.folder)

    def migrated_history(self) -> History:
        """The history with an id for every label, which takes a write in an older format."""
        with writing(self.folder) as connection:
            return read_history(connection, self.folder)

    def data(self, run: int | None = None) -> StoredData:
        """The present data, or that which a run was made on."""
        present, of_runs = self._versions()
        if run is not None and run not in of_runs:
            raise self._no_such_run(run)
        return self.data_of(present if run is None else of_runs[run])

    def data_of(self, version: DataVersion) -> StoredData:
        with transaction(self.folder) as connection:
            connection.execute("BEGIN")
            stems = dict(connection.execute(f"SELECT id, stem FROM {imports_table(connection)}"))
        with reading(self.folder / DATABASE, RESTORE):
            return StoredData(self.folder, version, tuple(stems[n] for n in version.imports))

    def _versions(self) -> tuple[DataVersion, dict[int, DataVersion]]:
        """The present version, and each run's. That is the same object unless its data is older."""
        with transaction(self.folder) as connection:
            connection.execute("BEGIN")
            present = read_history(connection, self.folder).version
            column = "data" if format_of(connection) >= 3 else "NULL"
            rows = connection.execute(f"SELECT id, dataset, {column} FROM runs").fetchall()
        versions = {}
        with reading(self.folder / DATABASE, RESTORE):
            for run, only_import, stored in rows:
                imports, merged, *struck = json.loads(stored) if stored else ([only_import], [])
                labels = replace(present.labels, merged_into=dict(merged), struck=frozenset(struck))
                then = DataVersion(tuple(imports), labels)
                versions[run] = present if then.has_content_of(present) else then
        return present, versions

    def commit(
        self,
        change: LoggedChange,
        labels: LabelTable,
        new: Import | None = None,
        result: Result | None = None,
        progress: Progress = silent,
    ) -> int | None:
        """Log a change, with any import and the run on the outcome, whose number is returned.

        The change must follow the last one. `labels` is the table once it is made.
        """
        stem, in_use = f"data-{uuid.uuid4().hex}", self._derived_keys(change)
        with staging(self.folder) as draft:
            record = write_import(draft / stem, new, progress) if new else {}
            run = write_run(draft, result, labels) if result else None
            progress(1, "Saving")
            with committing(draft) as connection:
                last = connection.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()[0]
                if change.number != last + 1:
                    raise InputError(
                        "Someone else changed the project's data meanwhile, so this change was "
                        "not made. Look at the data as it is now, and try again."
                    )
                if new:
                    table = read_history(connection, self.folder).version.labels if last else labels
                    table = register_labels(connection, table, new.dataset.labels)
                    record["label_ids"] = list(map(table.id_of, new.dataset.labels))
                    row = stem, json.dumps(record)
                    added = connection.execute("INSERT INTO imports VALUES (NULL, ?, ?)", row)
                    change = change._replace(target=added.lastrowid or 0)
                append_change(connection, change)
                version = read_history(connection, self.folder).version
                number = _insert_run(connection, *run, version) if run else None
        if in_use is not None:
            remove_derived(self.folder, in_use)
        return number

    def _derived_keys(self, change: LoggedChange) -> set[str] | None:
        """What was derived from the present data outlasts one change, in case that is reverted."""
        if change.kind == REVERT or change.number == 1:
            return None
        keys = {(data := self.data()).key}
        with suppress(DamageError):
            keys.add(data.derived_from_features.key)
        return keys

    def add_run(self, result: Result, version: DataVersion) -> int:
        """`version` is the data that the run began with, since newer data may have come."""
        with staging(self.folder) as draft:
            run = write_run(draft, result, version.labels)
            with committing(draft) as connection:
                return _insert_run(connection, *run, version)

    def replace_run(self, run: int, result: Result, labels: LabelTable) -> None:
        """Put a refit in a run's place.

        The previous array file stays until the next refit, since a reader may still have it open.
        """
        with staging(self.folder) as draft:
            stem, record = write_run(draft, result, labels)
            with committing(draft) as connection:
                query = "SELECT stem, record FROM runs WHERE id = ?"
                last, stored = connection.execute(query, (run,)).fetchone()
                row = (stem, json.dumps(record | {"replaces": last}), run)
                connection.execute("UPDATE runs SET stem = ?, record = ? WHERE id = ?", row)
        if older := replaced_by(stored):
            discard(stored_path(self.folder, older, ".npz"))

    @property
    def runs(self) -> list[Run]:
        """Newest first."""
        query = "SELECT id, CAST(record AS BLOB), created, stem FROM runs ORDER BY id DESC"
        rows, (present, versions) = rows_of(self.folder, query), self._versions()
        recipe = partial(_recipe, self.folder, present.labels)
        return [Run(n, recipe(r, stem), at, versions[n] is not present) for n, r, at, stem in rows]

    def is_on_older_data(self, run: int) -> bool:
        present, versions = self._versions()
        return versions.get(run) is not present

    def default_run(self) -> int:
        """The newest run on the present data, or else the newest of all."""
        present, versions = self._versions()
        if not versions:
            raise InputError(
                f"{self.folder} has no run yet. Make one with project.run(), or pll rerun PROJECT."
            )
        return max(versions, key=lambda run: (versions[run] is present, run))

    def result(self, run: int) -> Result:
        """The run as it was fitted, without later decisions."""
        data, query = self.data(run), "SELECT stem FROM runs WHERE id = ?"
        (stem,) = row_of(self.folder, query, run)
        file = stored_path(self.folder, stem, ".npz")

        def load() -> Result:
            query = "SELECT CAST(record AS BLOB) FROM runs WHERE stem = ?"
            with reading(self.folder / DATABASE, RERUN):
                record = dict(json.loads(row_of(self.folder, query, stem)[0]))
            with reading(file, RERUN):
                return read_run(file, record, data)

        try:
            return load_once((self.folder, run), (stem, data.key), load, [file])
        except (DamageError, FileNotFoundError):
            if row_of(self.folder, query, run) == (stem,):
                raise
            return self.result(run)  # a refit took the run's place while it was being read

    def _no_such_run(self, run: object) -> InputError:
        numbers = ", ".join(str(each.id) for each in reversed(self.runs)) or "none"
        return InputError(f"{self.folder} has no run {run!r}. Its runs: {numbers}.")


def _insert_run(
    connection: sqlite3.Connection, stem: str, record: dict[str, Any], version: DataVersion
) -> int:
    labels = version.labels
    data = json.dumps([version.imports, sorted(labels.merged_into.items()), *sorted(labels.struck)])
    row = (version.imports[-1], now(), stem, json.dumps(record), data)
    return connection.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0


def _recipe(folder: Path, labels: LabelTable, record: bytes, stem: str) -> Recipe:
    """A damaged run stays in the list, so that it hides no other; opening it names the damage."""
    try:
        return recipe_from(json.loads(record), stored_path(folder, stem, ".npz"), labels)
    except (*UNREADABLE, DamageError):
        return Recipe()
