"""Giving a plain table's columns their roles, and reading what they say about the items."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pll_core.data.metadata import MAX_METADATA_FEATURES
from pll_core.readers.records.agreement import agreement
from pll_core.readers.records.file_content import ItemData, ReadOptions
from pll_core.readers.records.free_text import is_prose
from pll_core.readers.records.media import is_picture_name
from pll_core.readers.records.metadata_columns import descriptive, item_metadata
from pll_core.readers.records.missing_marks import without
from pll_core.readers.records.name_hints import is_about_an_answer
from pll_core.readers.records.numbered_truth import follows_votes
from pll_core.readers.records.raw_answers import Labels, RawAnswers
from pll_core.readers.tables.categorical import Categorical, first_rows
from pll_core.readers.tables.numbers import Numbers
from pll_core.readers.tables.role_names import FILE_NAME, MANY_COLUMNS, NAMES, PICTURE_NAMES, key
from pll_core.readers.tables.table import Table, unnamed
from pll_core.readers.tables.text_columns import is_number, is_vector
from pll_core.readers.tables.vectors import vectors
from pll_core.runtime.array_types import Indices, Matrix, Vector
from pll_core.runtime.errors import InputError, quoted

_ITEM_FIELDS = ("truth", "gold", "group", "image", "text", "parent")
_MAX_PLAIN_COLUMNS = 100
_DIFFERS = "differs between the answers on one item"
_SUSPECT_NAMES = {
    "an id": r"(.*_)?(id|ids|uid|idx|index)|row|row_(no|num|number)|key|level_0|#",
    "a split of the data": r"fold|split",
    "a time": r"(.*_)?(timestamp|datetime|date|at)|(lead_|work_|start_|end_|unix_)?time(_.*)?",
    "the truth": r"y|y_true|gt|target|(true|real|correct|actual)(_.*)?|(.*_)?(truth|label|class)",
}


class Columns:
    """Assigns roles to a table's columns. An unclaimed column becomes a feature or metadata."""

    def __init__(self, table: Table, options: ReadOptions, *, strict: bool = True) -> None:
        """Apply the user's roles. Unless `strict`, a named column may be in another file."""
        self.table, self.numbers = table, Numbers(table)
        self.roles: dict[str, list[str]] = {}
        self.notes: list[str] = []
        self.taken: set[str] = set()  # columns in use, beside those that `roles` names
        for role, names in options.columns.items():
            shared = role in (*_ITEM_FIELDS, "features", "box", "metadata") or not strict
            if role in ("item", *MANY_COLUMNS) and len(names) == 1 and not table.find(names[0]):
                parts = names[0].split(",")  # several columns, written as on the command line
                names = parts if all(map(table.find, parts)) else names
            if list(names) == [FILE_NAME]:
                self.roles[role] = []
            elif not names or not shared or all(table.find(name) for name in names):
                self.roles[role] = [_column_or_field(table, role, name) for name in names]
        self.forced = set(self.roles)
        self.votes: tuple[Categorical[str], RawAnswers] | None = None  # with each row's item
        self.marks: tuple[str, ...] = ()  # for no answer
        self._values: dict[str, Vector | None] = {}
        self._vectors: dict[str, Matrix | None] = {}

    @property
    def free(self) -> list[str]:
        taken = self.taken | {name for names in self.roles.values() for name in names}
        return [name for name in self.table.columns if name not in taken]

    def matching(self, role: str) -> list[str]:
        """The free columns with a usual name for this role, best first."""
        free = set(self.free)
        found = (self.table.find(name) for name in NAMES[role])
        return list(dict.fromkeys(name for name in found if name in free))

    def claim(self, role: str, column: str | None = None) -> str | None:
        """The role's column: the user's choice, else `column`, else the best name."""
        if role not in self.roles and (names := [column] if column else self.matching(role)[:1]):
            self.roles[role] = names
        return next(iter(self.roles.get(role, ())), None)

    def values(self, column: str) -> Vector | None:
        if column not in self._values:
            self._values[column] = self.numbers.column(column)
        return self._values[column]

    def vectors(self, column: str) -> Matrix | None:
        if column not in self._vectors:
            self._vectors[column] = vectors(self.table, column)
        return self._vectors[column]

    def claim_item(self) -> str | None:
        """Claim the id column: by its name, or else a first or id-like one without repeats."""
        if "item" in self.roles:
            return self.claim("item")
        stand_ins = [
            n for n in self.free if re.search(r"_id$|^(name|sample|example|subject)$", key(n))
        ]
        stand_ins += self.matching("image")
        stand_ins += [n for n in self.free[:1] if unnamed(n) or self._reads_as_names(n)]
        others = (n for n in stand_ins if n not in self.matching("annotator") and self._distinct(n))
        found = next(iter(self.matching("item")), None) or next(others, None)
        return self.claim("item", found) if found else None

    def _distinct(self, column: str) -> bool:
        cells = self.table.text(column)
        return not cells.repeats and not cells.values[0].startswith('{"')

    def _reads_as_names(self, column: str) -> bool:
        known = any(column in self.matching(role) for role in NAMES)
        return not known and self.values(column) is None and self.vectors(column) is None

    @cached_property
    def ids(self) -> Categorical[str] | None:
        if not (columns := self.roles.get("item")):
            return None
        ids = self.table.joined_text(columns)
        if "" in ids.values:
            cause = f'column "{columns[0]}" is empty. Give the item an id, or delete the row.'
            if ids[0] and 4 * (~ids.where()).sum() > len(ids):
                cause = (
                    f'column "{columns[0]}" is empty, as in many rows. If such a row belongs to '
                    "the item above it, repeat that item's id in each."
                )
            raise self.table.error(ids.index(""), cause)
        return ids

    def claim_item_fields(self) -> None:
        for role in ("truth", "gold", "group"):
            self.claim(role)
        if "image" not in self.roles:
            preferred = self.matching("image") + self.free + self.roles.get("item", [])
            pictured = (name for name in preferred if self._names_pictures(name))
            named = [name for name in self.matching("image") if key(name) in PICTURE_NAMES]
            if column := next(pictured, next((n for n in named if self.values(n) is None), None)):
                self.claim("image", column)
        if worded := [name for name in self.matching("text") if self.values(name) is None]:
            self.claim("text", worded[0])

    def _names_pictures(self, column: str) -> bool:
        sample = [str(cell) for cell in self.table.columns[column][:20].to_pylist() if cell]
        return 2 * sum(map(is_picture_name, sample)) > len(sample)

    def item_data(self, label_sets: Categorical[Labels] | None = None) -> ItemData:
        """Claim the remaining columns. `label_sets`, one per row, help to spot a truth column."""
        self.claim_item_fields()
        table = self.table
        features, names = self._features(label_sets)
        prose = (n for n in self.free if self.is_prose(n) and not self._explains_answers(n))
        if "text" not in self.roles and (column := next(prose, None)):
            self.claim("text", column)
        if metadata := self._metadata():
            self.roles["metadata"] = list(metadata)
        if unused := self.free:
            self.roles["not used"] = unused
        fields = {r: table.text(self.roles[r][0]) for r in _ITEM_FIELDS if self.roles.get(r)}
        fields |= {r: without(fields[r], self.marks) for r in ("truth", "gold") if r in fields}
        return ItemData(
            table.name,
            self.ids,
            len(table),
            features,
            names,
            fields,
            folder=table.folder,
            places=table.places,
            unit=table.unit,
            metadata=metadata,
            boxes=self._boxes(),
        )

    def _metadata(self) -> dict[str, Any]:
        """The columns without a role, and a few numeric ones that nobody named as features."""
        free = [name for name in self.free if not unnamed(name)]
        chosen = [] if "features" in self.forced else self.roles.get("features", [])
        numeric = descriptive([name for name in chosen if self.values(name) is not None])
        kept = {*(free if len(free) <= _MAX_PLAIN_COLUMNS else descriptive(free))}
        kept.update(numeric if len(numeric) <= MAX_METADATA_FEATURES else ())
        kept.update(self.roles.get("metadata", ()))
        return item_metadata({n: c for n, c in self.table.columns.items() if n in kept}, self.ids)

    def _boxes(self) -> Matrix | None:
        if not (names := self.roles.get("box")):
            return None
        if len(names) != 4:
            raise InputError("A box needs four columns. Name them as in --column box=x,y,w,h.")
        boxes = np.array([self.numbers.column(name, required=True) for name in names], float).T
        if (outside := ((boxes < 0) | (boxes > 1)).any(axis=1)).any():
            cause = "the box is not within 0 and 1. Divide it by its picture's width and height."
            raise self.table.error(int(outside.argmax()), cause)
        return boxes

    def is_prose(self, column: str) -> bool:
        if is_number(kind := self.table.columns[column].type) or is_vector(kind):
            return False
        if not pc.any(pc.match_substring(self.table.columns[column], " ")).as_py():
            return False
        cells = self.table.text(column).values
        return is_prose(cells, len(self.ids.values) if self.ids else len(cells))

    def _explains_answers(self, column: str) -> bool:
        """Whether each answer has its own text, while agreement shows that the ids are right."""
        if self.votes is None or self._first_rows is None:
            return False
        (ids, votes), texts = self.votes, self.table.text(column)
        is_own = len(texts.values) > (len(ids) + len(ids.values)) / 2
        if is_about_an_answer(column) and "" in texts:  # as with a comment now and then
            return True
        return is_own and agreement(votes.item.codes, votes.labels.codes).support > 0.9

    def _features(self, label_sets: Categorical[Labels] | None) -> tuple[list[Matrix], list[str]]:
        forced = "features" in self.forced
        blocks: list[Matrix] = []
        titles: list[str] = []
        used, suspects = [], dict[str, list[str]]()
        for name in dict.fromkeys(self.roles["features"]) if forced else self.free:
            if not forced and (why := suspect_name(self.table, name)):
                if self.values(name) is not None or self.vectors(name) is not None:
                    suspects.setdefault(why, []).append(name)
            elif (values := self.values(name)) is not None:
                if not forced and (why := self._suspect_values(name, values, label_sets)):
                    suspects.setdefault(why, []).append(name)
                elif np.isfinite(values).any():
                    blocks.append(values[:, None])
                    titles.append(name)
                    used.append(name)
            elif (block := self.vectors(name)) is not None:
                if not forced and self.roles.get("annotator") and self._differs_within(block):
                    suspects.setdefault(_DIFFERS, []).append(name)
                    continue
                blocks.append(block)
                titles += [f"{name}[{n}]" for n in range(block.shape[1])]
                used.append(name)
            elif forced:
                self.numbers.column(name, required=True)
        if used:
            self.roles["features"] = used
        for why, names in suspects.items():
            self.notes.append(
                f"{self.table.name}: {quoted(names)} {why}, and so is not a feature. "
                "To use it, name the features with --column features=A,B."
            )
        return blocks, titles

    @cached_property
    def _first_rows(self) -> Indices | None:
        """For each row, its item's first row; None if no item repeats."""
        return first_rows(self.ids.codes) if self.ids and self.ids.repeats else None

    def _differs_within(self, values: Matrix) -> bool:
        repeated = self.votes is not None and self._first_rows is not None
        return repeated and bool((np.abs(values - values[self._first_rows]) > 0).any())

    def _suspect_values(
        self, name: str, values: Vector, label_sets: Categorical[Labels] | None
    ) -> str | None:
        if self._differs_within(values):
            return _DIFFERS
        if "label" in self.roles and re.fullmatch(r"(.*_)?(confidence|certainty)", key(name)):
            return "describes the answer and not the item"
        if (values[:100] % 1 > 0).any():
            return None
        known = values[np.isfinite(values)]
        if len(known) < 8 or (known != known.round()).any():
            return None
        distinct = pd.unique(known)
        n_items = len(self.ids.values) if self.ids else len(values)
        if len(distinct) == n_items >= 20 and np.ptp(distinct) == n_items - 1:
            return "counts the rows like an id"
        if any(((known > 9e8 * unit) & (known < 2.5e9 * unit)).all() for unit in (1, 1e3, 1e9)):
            return "looks like a time"
        if label_sets is not None and len(distinct) > 1:
            pairs = zip(self.table.iter_text(name), label_sets, strict=True)
            if all(cell.removesuffix(".0") in names for cell, names in pairs if cell and names):
                return "is always among the candidates like the truth"
        if self.votes is not None and follows_votes(values, *self.votes):
            return "agrees with the votes like the truth"
        return None


def suspect_name(table: Table, name: str) -> str | None:
    """Why a column of this name is no feature, if it is not."""
    if (other := {"y": "x", "true": "false", "real": "fake"}.get(name.casefold())) and table.find(
        other
    ):
        return None
    if unnamed(name):
        return "looks like an id"
    found = (what for what, pattern in _SUSPECT_NAMES.items() if re.fullmatch(pattern, key(name)))
    return next((f"looks like {what}" for what in found), None)


def _column_or_field(table: Table, role: str, name: str) -> str:
    """The column of this name. Votes in a cell may also go by a field, as in "votes.user"."""
    is_field = name == "(position)" or ("." in name and table.find(name.partition(".")[0]))
    if role in ("label", "annotator") and is_field and not table.find(name):
        return name
    return table.require(name)
