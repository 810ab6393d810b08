"""What differs between two datasets, counted and put into words."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pll_core.data.answer_log import NO_SOURCE, answer_rows, hashed
from pll_core.data.dataset import Dataset
from pll_core.data.metadata import plain_spelling
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.errors import counted, quoted

_FIELDS = {
    "texts": "text",
    "references": "picture path",
    "gold": "known label",
    "truth": "true label",
    "groups": "group",
}
_VALUES_AT_ONCE = 2**22


class Counts(NamedTuple):
    new: int = 0
    replaced: int = 0
    lost: int = 0


def compare_answers(before: pd.DataFrame, after: pd.DataFrame) -> Counts:
    """Both are `answer_rows`. Of an item's votes without a source, as many as possible match."""
    log = pd.concat([before.assign(count=-before["count"]), after], ignore_index=True)
    balance = log.groupby(["item", "source", "labels"], sort=False)["count"].sum()
    sides = pd.DataFrame({"new": balance.clip(lower=0), "lost": -balance.clip(upper=0)})
    sides = sides[balance != 0].groupby(["item", "source"], sort=False).sum()
    replaced = int(np.minimum(sides["new"], sides["lost"]).sum())
    return Counts(int(sides["new"].sum()) - replaced, replaced, int(sides["lost"].sum()) - replaced)


@dataclass(frozen=True, eq=False)
class Difference:
    """`to_embed` names the kinds of content in `after` whose embeddings are still to be made.

    Embeddings are never compared, since they follow from the pictures, texts and encoders.
    """

    before: Dataset
    after: Dataset
    to_embed: Collection[str] = ()

    @cached_property
    def _shared(self) -> tuple[Indices, Indices]:
        """The rows of the items that both have, in `before` and in `after`."""
        rows = np.array([self.before.positions.get(item, -1) for item in self.after.items], int)
        return rows[rows >= 0], np.flatnonzero(rows >= 0)

    @cached_property
    def items(self) -> Counts:
        shared = len(self._shared[0])
        return Counts(len(self.after.items) - shared, 0, len(self.before.items) - shared)

    @cached_property
    def photos(self) -> Counts:
        """A photo is replaced if it has another caption, other names, or another file."""
        old, new = self.before.photo_by_id, self.after.photo_by_id
        shared = [(old[name], photo) for name, photo in new.items() if name in old]
        replaced = sum(replace(a, picture=None) != replace(b, picture=None) for a, b in shared)
        return Counts(len(new) - len(shared), replaced, len(old) - len(shared))

    @cached_property
    def _answer_rows(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return answer_rows(self.before), answer_rows(self.after)

    @cached_property
    def answers(self) -> Counts:
        return compare_answers(*self._answer_rows)

    @cached_property
    def retimed(self) -> int:
        """How many answers are the same, but have a later time or their first."""
        old, new = (rows[rows["source"] != NO_SOURCE] for rows in self._answer_rows)
        new = new[new["seconds"].notna()].merge(old, on=["item", "source", "labels"])
        return int((~(new["seconds_x"] <= new["seconds_y"])).sum())

    @cached_property
    def _labels(self) -> tuple[list[str], list[str]]:
        """The new labels and the lost ones."""
        old, new = ({n.casefold(): n for n in d.labels} for d in (self.before, self.after))
        return [new[k] for k in new if k not in old], [old[k] for k in old if k not in new]

    def _compare(self, old: Any, new: Any, unknown: str | None = None) -> Counts:
        """Two columns of text with a cell per item, or None. An `unknown` cell equals any."""
        if old is None and new is None:
            return Counts()
        old, new = (
            np.full(len(rows), "", object) if cells is None else np.array(cells, object)[rows]
            for cells, rows in zip((old, new), self._shared, strict=True)
        )
        had, has = old != "", new != ""
        differs = had & has & (old != new) & (old != unknown) & (new != unknown)
        return Counts(int((has & ~had).sum()), int(differs.sum()), int((had & ~has).sum()))

    @cached_property
    def _item_data(self) -> dict[str, Counts]:
        """By what it is, the number of shared items that gain, change or lose it."""
        both = self.before, self.after
        return {
            "features": self.features,
            "picture": self._compare(_digests(self.before), _digests(self.after), unknown="?"),
            **{n: self._compare(*(getattr(d, f) for d in both)) for f, n in _FIELDS.items()},
            "set of options": self._compare(_options(self.before), _options(self.after)),
        }

    @cached_property
    def _columns(self) -> dict[str, Counts]:
        """The same for each column of metadata."""
        both = [dataset.other_columns() for dataset in (self.before, self.after)]
        return {
            name: self._compare(
                *(plain_spelling(side[name]).to_pylist() if name in side else None for side in both)
            )
            for name in both[0] | both[1]
        }

    def _affected(self, how: str) -> list[tuple[str, str]]:
        """What is "new", "replaced" or "lost", with its items counted. Like columns go together."""
        found = [(what, getattr(counts, how)) for what, counts in self._item_data.items()]
        columns = defaultdict(list)
        for name, counts in self._columns.items():
            columns[getattr(counts, how)].append(name)
        for number, names in columns.items():
            several = f"{len(names):,} columns ({quoted(names, 3)})"
            found.append((several if len(names) > 1 else quoted(names), number))
        return [(what, counted(number, "item")) for what, number in found if number]

    @cached_property
    def _feature_columns(self) -> tuple[list[str], list[str]]:
        """The new and the lost columns, where both datasets have given features."""
        old, new = self.before.feature_names, self.after.feature_names
        if not (old and new) or self.before.encoders or self.after.encoders or self.to_embed:
            return [], []
        if not (shared := set(old) & set(new)):
            return [], []
        return [n for n in new if n not in shared], [n for n in old if n not in shared]

    @property
    def new_features(self) -> list[str]:
        return self._feature_columns[0]

    @property
    def new_labels(self) -> list[str]:
        return self._labels[0]

    @cached_property
    def _will_have_features(self) -> Mask:
        after, has = self.after, self.after.has_features.copy()
        for kind in self.to_embed:
            has |= np.array(list(map(bool, after.content(kind) or [""])), dtype=bool)
        return has

    @cached_property
    def features(self) -> Counts:
        before, after = self.before, self.after
        had, has = before.has_features[self._shared[0]], self._will_have_features[self._shared[1]]
        differs = np.ones(len(had), dtype=bool)
        if before.encoders:
            kinds = {*after.encoders, *self.to_embed}
            same = (
                kinds == before.encoders.keys()
                and after.encoders.items() <= before.encoders.items()
            )
            differs[:] = not same
        elif not (after.encoders or self.to_embed) and (had & has).any():
            differs = _rows_differ(before, after, *self._shared)
        return Counts(*(int(rows.sum()) for rows in (has & ~had, had & has & differs, had & ~has)))

    @property
    def answer_gains(self) -> list[str]:
        """The part of `gains` that counts answers."""
        counts = {"new": self.answers.new, "replaced": self.answers.replaced}
        return [counted(n, f"{how} {_noun(self.after)}") for how, n in counts.items() if n]

    @property
    def gains(self) -> list[str]:
        """What is new or replaced, such as "945 new answers"."""
        noun, known = _noun(self.after), set(self.before.annotators)
        numbers = [
            (self.answers.new, f"new {noun}"),
            (self.items.new, "new item"),
            (self.photos.new, "new photo"),
            (self.photos.replaced, "updated photo"),
            (self.answers.replaced, f"replaced {noun}"),
            (sum(name not in known for name in self.after.annotators), "new annotator"),
        ]
        gains = [counted(number, words) for number, words in numbers if number]
        gains += _listed(self.new_labels, "new label") + _listed(self.new_features, "new feature")
        if self.retimed:
            gains.append(f"a newer time for {counted(self.retimed, noun)}")
        gains += [f"{what} added for {items}" for what, items in self._affected("new")]
        return gains + [f"{what} replaced for {n}" for what, n in self._affected("replaced")]

    @property
    def losses(self) -> list[str]:
        """What `after` lacks, such as "2,000 answers"."""
        numbers = [(self.answers.lost, _noun(self.before)), (self.items.lost, "item")]
        numbers.append((self.photos.lost, "photo"))
        losses = [counted(number, words) for number, words in numbers if number]
        losses += _listed(self._labels[1], "label") + _listed(self._feature_columns[1], "feature")
        return losses + [f"the {what} of {items}" for what, items in self._affected("lost")]

    @property
    def regained(self) -> list[str]:
        """`gains` in words for data that a project had before, such as "945 answers"."""
        noun = _noun(self.after)
        numbers = [
            (self.answers.new, noun),
            (self.items.new, "item"),
            (self.answers.replaced, f"earlier {noun}"),
        ]
        back = [counted(number, words) for number, words in numbers if number]
        back += _listed(self.new_labels, "label") + _listed(self.new_features, "feature")
        back += [f"the {what} of {items}" for what, items in self._affected("new")]
        return back + [f"the earlier {what} of {n}" for what, n in self._affected("replaced")]

    @property
    def is_empty(self) -> bool:
        return not (self.gains or self.losses)

    @property
    def without_features(self) -> list[str]:
        """The items of `after` that lack the features which others have, and did not before."""
        lacking = ~self._will_have_features
        if lacking.all():
            return []
        if self.before.features is not None:
            lacking[self._shared[1]] &= self.before.has_features[self._shared[0]]
        return [self.after.items[row] for row in np.flatnonzero(lacking)]


def _noun(dataset: Dataset) -> str:
    return "candidate set" if dataset.answers is None else "answer"


def _listed(names: list[str], noun: str) -> list[str]:
    return [f"{counted(len(names), noun)} ({quoted(names, 5)})"] * bool(names)


def _digests(dataset: Dataset) -> list[str] | None:
    """A "?" stands for a picture that was stored without a digest, as in project format 2."""
    if dataset.pictures is None and dataset.picture_digests is None:
        return None
    digests = dataset.picture_digests or [""] * len(dataset.items)
    pairs = zip(digests, dataset.pictures or [None] * len(digests), strict=True)
    return [digest or "?" * (picture is not None) for digest, picture in pairs]


def _options(dataset: Dataset) -> list[str] | None:
    """A hash of each item's options, or "" if all labels were on offer."""
    if (allowed := dataset.allowed) is None:
        return None
    sums = allowed @ hashed([label.casefold() for label in dataset.labels])
    return np.where(allowed.all(axis=1), "", sums.astype(str)).tolist()


def _rows_differ(before: Dataset, after: Dataset, old_rows: Indices, new_rows: Indices) -> Mask:
    """Whether each pair of rows has other values in the columns that both have. Gaps are alike."""
    old, new = before.features, after.features
    assert old is not None
    assert new is not None
    columns: list[Any] = [slice(None)] * 2
    places = [{name: at for at, name in enumerate(d.feature_names)} for d in (before, after)]
    if places[0] != places[1] and (shared := places[0].keys() & places[1]):
        columns = [[place[name] for name in shared] for place in places]
    elif old.shape[1] != new.shape[1]:
        return np.ones(len(old_rows), dtype=bool)
    if sparse.issparse(old) != sparse.issparse(new):
        return np.ones(len(old_rows), dtype=bool)
    if sparse.issparse(old):
        return (old[old_rows][:, columns[0]] != new[new_rows][:, columns[1]]).sum(axis=1) > 0
    differs, step = np.empty(len(old_rows), dtype=bool), max(_VALUES_AT_ONCE // old.shape[1], 1)
    for start in range(0, len(differs), step):
        part = slice(start, start + step)
        a, b = old[old_rows[part]][:, columns[0]], new[new_rows[part]][:, columns[1]]
        differs[part] = ((a != b) & ~(np.isnan(a) & np.isnan(b))).any(axis=1)
    return differs
