"""Answers as the files give them, before any is dropped or merged."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text_columns import as_text, blank_column, stored_bytes, text_column
from pll_core.runtime.array_types import Indices, Mask

Labels = tuple[str, ...]


class RawAnswer(NamedTuple):
    """One answer in a nested export. `row` is its record's position in the table."""

    item: str
    annotator: str
    labels: Labels
    row: int = 0
    time: str = ""
    key: str = ""
    dropped: str = ""
    gold: bool = False
    created: str = ""


@dataclass(frozen=True, eq=False)
class RawAnswers:
    """A file's answers as columns, with one entry per answer.

    `annotator` is "" if unknown, `dropped` is a reason or "", and `count` is how many anonymous
    votes an entry stands for. `key` is the tool's id for it. `time`, `key` and `created` are mostly
    all distinct and seldom needed, so they stay uncleaned Arrow text. `origin` and `place` locate
    it for messages, as "votes.csv, line" and 12.
    """

    item: Categorical[str]
    annotator: Categorical[str]
    labels: Categorical[Labels]
    dropped: Categorical[str]
    gold: Mask
    count: Indices
    time: Any
    key: Any
    created: Any
    origin: Categorical[str]
    place: Indices

    def __len__(self) -> int:
        return len(self.item)

    @property
    def sizes(self) -> Indices:
        """How many answers each entry is in the receipt. A count of 0 is an empty one."""
        return np.maximum(self.count, 1)

    def take(self, rows: Indices) -> "RawAnswers":
        return RawAnswers(*(getattr(self, column.name).take(rows) for column in fields(self)))

    def digest(self) -> str:
        """A hash of the answers in their order, whatever the file's name or format."""
        digest = hashlib.sha256(_narrow(self.count).data)
        for names in (self.item, self.annotator, self.dropped, self.labels.map("\1".join)):
            digest.update("\0".join(names.values).encode(errors="replace"))
            digest.update(_narrow(names.codes).data)
        for cells in (self.time, self.key):
            if cells.null_count < len(cells):
                text = as_text(cells)
                digest.update(_narrow(pc.binary_length(text).to_numpy()).data)
                for chunk in filter(len, text.chunks):
                    digest.update(stored_bytes(chunk))
        return digest.hexdigest()[:24]

    @classmethod
    def of(cls, item: Categorical[str], labels: Categorical[Labels], **known: Any) -> "RawAnswers":
        """Build from the items, labels and any `known` columns; the rest are empty."""
        size = len(item)
        blank, no_text = Categorical.constant("", size), blank_column(size)
        defaults: dict[str, Any] = {
            **dict.fromkeys(("annotator", "dropped", "origin"), blank),
            **dict.fromkeys(("time", "key", "created"), no_text),
            "gold": np.zeros(size, dtype=bool),
            "count": np.ones(size, dtype=np.int8),
            "place": np.zeros(size, dtype=np.int8),
        }
        return cls(item=item, labels=labels, **defaults | known)

    @classmethod
    def gathered(cls, table: Table, rows: Sequence[RawAnswer]) -> "RawAnswers":
        return cls.of(
            Categorical.of(answer.item for answer in rows),
            Categorical.of(answer.labels for answer in rows),
            annotator=Categorical.of(answer.annotator for answer in rows),
            dropped=Categorical.of(answer.dropped for answer in rows),
            gold=np.array([answer.gold for answer in rows], dtype=bool),
            time=text_column(answer.time for answer in rows),
            key=text_column(answer.key for answer in rows),
            created=text_column(answer.created for answer in rows),
            origin=Categorical.constant(table.origin, len(rows)),
            place=table.places[[answer.row for answer in rows]],
        )

    @classmethod
    def joined(cls, parts: Sequence["RawAnswers"]) -> "RawAnswers":
        if not parts:
            return cls.of(Categorical.constant("", 0), Categorical.constant((), 0))
        if len(parts) == 1:
            return parts[0]
        return cls(*(_joined([getattr(part, f.name) for part in parts]) for f in fields(cls)))


def _narrow(numbers: Indices) -> Indices:
    """The numbers in the smallest type that holds them, whatever type they came in."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _joined(columns: list[Any]) -> Any:
    if isinstance(columns[0], Categorical):
        return Categorical.joined(columns)
    if isinstance(columns[0], np.ndarray):
        return np.concatenate(columns)
    chunks = [chunk for text in columns for chunk in text.cast(pa.large_string()).chunks]
    return pa.chunked_array(chunks, pa.large_string())
