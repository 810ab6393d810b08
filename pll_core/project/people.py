"""The people of a result, named or not, each with their faces."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE, NOT_A_FACE, OUTCOMES
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.cache import cached_per_owner

_ACCENTS = re.compile("[\u0300-\u036f]")
_MIN_SHARE_ALIKE = 0.5


def folded(text: str) -> str:
    """The text as a search compares it: without case or accents."""
    return (
        text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    ).casefold()


def matching(texts: list[str], query: str) -> Mask:
    """Which of these folded texts hold every word of the query."""
    found = np.ones(len(texts), dtype=bool)
    for word in folded(query).split():
        found &= np.fromiter((word in text for text in texts), bool, len(texts))
    return found


@cached_per_owner
def _folded_labels(dataset: Dataset) -> list[str]:
    return list(map(folded, dataset.labels))


@dataclass(frozen=True)
class People:
    """A named person's number is their label's column. After those come `others`, which stands for
    the unnamed faces in no group, `no_faces`, and then the unnamed people.
    """

    labels: tuple[str, ...]
    of_item: Indices
    _order: Indices
    _starts: Indices
    unchecked: Indices  # each person's number of faces without a decision

    @property
    def others(self) -> int:
        return len(self.labels)

    @property
    def no_faces(self) -> int:
        return len(self.labels) + 1

    @cached_property
    def counts(self) -> Indices:
        return np.diff(self._starts)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.labels) if name not in OUTCOMES}

    def rows(self, person: int) -> Indices:
        """The person's faces, least sure first, and those with a decision last."""
        return self._order[slice(*self._starts[person : person + 2])]

    def label(self, person: int) -> str:
        if person < self.others:
            return self.labels[person]
        return NOT_A_FACE if person == self.no_faces else NONE

    @cached_property
    def named(self) -> Indices:
        """Those with the most faces first. It includes names that no face has."""
        columns = np.fromiter(self.columns.values(), np.intp)
        return columns[np.argsort(-self.counts[columns], kind="stable")]

    @cached_property
    def unnamed(self) -> Indices:
        """The groups, largest first, and then `others` and `no_faces`."""
        groups = self.no_faces + 1 + np.argsort(-self.counts[self.no_faces + 1 :], kind="stable")
        listed = np.append(groups, [self.others, self.no_faces])
        return listed[self.counts[listed] > 0]


@cached_per_owner
def people_of(result: Result) -> People:
    labels, given = result.dataset.labels, result.fit.labels
    others = len(labels)
    person = np.append(np.arange(others), others)
    for outcome, number in ((NONE, others), (NOT_A_FACE, others + 1)):
        if outcome in labels:
            person[labels.index(outcome)] = number
    of_item, group = person[given], result.unnamed
    grouped = (of_item == others) & (group >= 0)
    grouped[grouped] = np.bincount(group[grouped])[group[grouped]] > 1
    of_item[grouped] = others + 2 + group[grouped]
    size, undecided = max(of_item.max(initial=0) + 1, others + 2), result.dataset.fixed < 0
    order = np.lexsort((np.nan_to_num(result.confidence), ~undecided, of_item))
    starts = np.searchsorted(of_item[order], np.arange(size + 1))
    return People(labels, of_item, order, starts, np.bincount(of_item[undecided], minlength=size))


def found(result: Result, stored: Dataset, query: str) -> Indices:
    """The named people who match. `stored` is the result's data without the reviewers' names."""
    people = people_of(result)
    if not query.strip():
        return people.named
    known = _folded_labels(stored)
    if people.labels[: len(known)] != stored.labels:
        known = []
    names = [*known, *map(folded, people.labels[len(known) :])]
    return people.named[matching(names, query)[people.named]]


def suggestion(result: Result, rows: Indices) -> int:
    """The column of the name that at least half of these faces look like, or -1."""
    columns, counts = np.unique(result.suggested[rows], return_counts=True)
    counts[columns < 0] = 0
    agreed = len(rows) and counts.max() >= _MIN_SHARE_ALIKE * len(rows)
    return int(columns[counts.argmax()]) if agreed else -1
