"""Embeddings that were already computed, keyed by encoder and content."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

import numpy as np

from pll_core.runtime.array_types import Vector
from pll_core.runtime.atomic_files import cache_folder, discard
from pll_core.runtime.sqlite_files import is_cut_short


def content_key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class EmbeddingCache:
    """Embeddings in SQLite. Its errors are ignored, since a broken cache only costs time.

    With `width`, an entry holds any number of rows of that length.
    """

    def __init__(self, encoder: str, width: int = 0) -> None:
        self.encoder, self._width = encoder, width
        self.path = cache_folder() / "embeddings.sqlite"

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if is_cut_short(self.path):
            discard(self.path)
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                connection.execute(
                    "CREATE TABLE IF NOT EXISTS embeddings "
                    "(encoder TEXT, content TEXT, vector BLOB, PRIMARY KEY (encoder, content))"
                )
                yield connection
        except sqlite3.Error as error:
            if type(error) is sqlite3.DatabaseError:  # a damaged file; other faults are subclasses
                discard(self.path)
            raise

    def get(self, keys: Iterable[str]) -> dict[str, Vector]:
        found: dict[str, Vector] = {}
        query = "SELECT vector FROM embeddings WHERE encoder = ? AND content = ?"
        with suppress(sqlite3.Error, OSError, ValueError), self._connection() as connection:
            for key in keys:
                if row := connection.execute(query, (self.encoder, key)).fetchone():
                    found[key] = np.frombuffer(row[0], dtype="<f4")
        if self._width:
            return {key: rows for key, rows in found.items() if len(rows) % self._width == 0}
        return found if len({len(vector) for vector in found.values()}) == 1 else {}

    def put(self, vectors: Mapping[str, Vector]) -> None:
        rows = [(self.encoder, key, v.astype("<f4").tobytes()) for key, v in vectors.items()]
        with suppress(sqlite3.Error, OSError, ValueError), self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?)", rows)
