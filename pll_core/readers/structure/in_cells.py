"""Readings in which one cell holds all of an item's votes."""

from collections.abc import Iterator

import numpy as np

from pll_core.readers.layouts.list_cells import (
    KEY,
    POSITION,
    ROW,
    Unpacked,
    list_mark,
    source_of,
    vote_table,
)
from pll_core.readers.records import name_hints
from pll_core.readers.records.agreement import agreement, sum_steadiness
from pll_core.readers.records.file_content import ReadOptions
from pll_core.readers.records.vote_shares import listed_votes
from pll_core.readers.structure.grouping import Grouping, determines
from pll_core.readers.structure.reading import AGREEMENT, Reading, listed
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.table import Table

_IN_A_CELL = 4.0  # the points for a cell that holds several votes at all
_MAX_COLUMNS, _MAX_ENTRIES, _MAX_WORDS = 30, 20_000, 12
_REGIONS = {"start", "start_offset", "x", "bbox", "points"}


def cell_readings(sample: Sample) -> Iterator[Reading]:
    table, options = sample.table, sample.options
    named = [*sample.given.get("count", ()), *sample.given.get("label", ()), options.question]
    asked = next(filter(None, named), None)
    people = [source_of(table, name) for name in sample.given.get("annotator", ())]
    wanted = listed(asked and source_of(table, asked))
    names = [n for n in sample.free if n not in sample.item_roles["item"]][:_MAX_COLUMNS]
    lists = [n for n in dict.fromkeys([*wanted, *names, *people]) if n and _has_lists(sample, n)]
    if not lists:
        return
    longest = max(len(cell) for name in lists for cell in sample.cells(name).values)
    rows = sample.rows
    if len(rows) * longest > 20 * _MAX_ENTRIES:
        rows = rows.blocks(5, min(len(rows) // 5, max(4 * _MAX_ENTRIES // longest, 10))) or rows
    unpacked = {name: Unpacked(rows, name) for name in lists}
    for name in lists if asked is None else set(wanted) & set(lists):
        own = unpacked[name]
        if own.sizes.sum() and not _REGIONS & {f.rpartition(".")[2] for f in own.fields}:
            parallel = {n: u for n, u in unpacked.items() if np.array_equal(u.sizes, own.sizes)}
            votes = vote_table(rows, {name: own} | parallel)[0]
            yield from _Lists(sample, name, own, votes, asked).readings()


def _has_lists(sample: Sample, name: str) -> bool:
    kind, cells = sample.kind(name), sample.cells(name).values[:200]
    if kind is Kind.NESTED or sample.options.layout == "lists":
        return kind not in (Kind.EMPTY, Kind.TIME)
    if kind not in (Kind.WORD, Kind.PROSE):
        return False
    if not (mark := list_mark(cells)):
        return True
    parts = [cell.split(mark) for cell in cells if mark in cell]
    entries = [part.strip() for own in parts for part in own]
    if mark == " ":  # as in "0 1 1" or "oak elm oak", since words in a sentence are not votes
        do_repeat = 3 * sum(len(set(own)) < len(own) for own in parts) > len(parts) > 3
        are_words = do_repeat and len(set(entries)) <= _MAX_WORDS
        return are_words or (bool(parts) and all(map(str.isdecimal, entries)))
    return bool(parts) and (kind is Kind.WORD or 3 * len(set(entries)) < len(entries))


class _Lists:
    """The votes in one column of lists, beside those of any parallel columns."""

    def __init__(
        self, sample: Sample, name: str, own: Unpacked, votes: Table, asked: str | None
    ) -> None:
        self.sample, self.name, self.own, self.votes = sample, name, own, votes
        given = {"item": [ROW], "status": [POSITION]}
        for role in ("annotator", "label"):
            names = sample.given.get(role, listed(asked) if role == "label" else None)
            if names is not None and all(map(votes.find, names)) and (names or role != "label"):
                given[role] = list(map(votes.require, names))
        if (key := f"{name}.{KEY}") in votes.columns:
            given.setdefault("annotator", [key])
        self.inner = Sample(votes, ReadOptions(missing=sample.options.missing), given)
        self.grouping = Grouping(self.inner, [ROW])
        self.is_asked = asked is not None or sample.options.layout == "lists"
        self.base = _IN_A_CELL + max(sample.item_score, 0)
        outer = sample.named_annotator
        self.base -= 8 * (outer is not None and votes.find(outer) is None and not self.is_asked)

    def readings(self) -> Iterator[Reading]:
        options, given = self.sample.options, self.sample.given
        if not all(self.sample.table.find(n) or self.votes.find(n) for n in given.get("label", ())):
            return
        if options.transpose:
            yield from self._transposed(forced=True)
            return
        if self._holds_shares():
            label = key if (key := f"{self.name}.{KEY}") in self.own.fields else POSITION
            roles = self.sample.item_roles | {"label": [label], "count": [self.name]}
            score = self.base + max(name_hints.label_hint(self.name), 0) + 1
            beside = not self.is_asked and set(self.sample.named_labels) - {self.name}
            yield Reading("lists", roles, score - 4 * bool(beside))
            return
        if options.layout != "indicator" and not given.get("count"):
            yield from self._votes()
            yield from self._transposed(forced=False)
        if given.get("count") or not given.get("annotator"):
            yield from self._counts()

    def _holds_shares(self) -> bool:
        key = f"{self.name}.{KEY}"
        if not any("." in cell for cell in self.own.fields.get(self.name, ())[:1000]):
            return False
        names = ROW, key if key in self.own.fields else POSITION, self.name
        return listed_votes(*map(self.votes.text, names)) is not None

    def _label_beside(self, label: str) -> float:
        """Points lost to a plain column named like labels, unless it has these labels."""
        values = set(self.grouping.cells(label).values)
        others = [name for name in self.sample.named_labels if name != self.name]
        return 4.0 * any(not set(self.sample.cells(name).values) <= values for name in others)

    def _votes(self) -> Iterator[Reading]:
        is_plain = list(self.own.fields) == [self.name]
        for person in self.grouping.annotators():
            for label, score in self.grouping.labels(person.column):
                if label is None or label not in self.own.fields:
                    continue
                cells, within = self.grouping.cells(label), self.grouping.agreement(label)
                if not self.is_asked and not self._are_votes(label, person.column, is_plain):
                    continue
                hint = name_hints.label_hint(self.name) / 2 if label != self.name else 0
                score += self.base + hint + person.score / (2 if person.score > 3 else 1)
                score -= 0 if self.is_asked else self._label_beside(label)
                is_map = person.column == f"{self.name}.{KEY}" and not self.is_asked
                score -= 5 * (is_map and self._may_be_facts() and within.support < 0.5)
                named = person.column and name_hints.annotator_hint(person.column)
                is_numeric = self.inner.kind(label) is Kind.NUMBER
                doubtful = within.support < 0.5 and not named and is_numeric and not self.is_asked
                if self.own.was_split and not self.is_asked:
                    if within.support < 0.5:
                        continue
                    doubtful |= self.name in self.sample.named_labels  # tags such as food:good
                if is_plain and not person.column and not self.is_asked:
                    repeating = len(
                        np.unique(self.grouping.group * len(cells.values) + cells.codes)
                    )
                    doubtful |= repeating > 0.9 * len(cells)  # or sets with a slip here and there
                    place = self.votes.text(POSITION).codes[self.grouping.rows]
                    by_place = agreement(place, cells.codes)  # as the fields of a record do
                    doubtful |= by_place.support > 0.9 and by_place.kappa > 2 * within.kappa
                people = listed(person.column or self._by_position())
                roles = self.sample.item_roles | {"annotator": people, "label": [label]}
                is_agreed = not doubtful and within.support > 0.9
                yield Reading("lists", roles, score, doubtful, is_agreed=is_agreed)

    def _are_votes(self, label: str, person: str | None, is_plain: bool) -> bool:
        """Whether the entries are not a set of candidates, tokens, or facts of several kinds."""
        cells, within = self.grouping.cells(label), self.grouping.agreement(label)
        if is_plain and not person and not within.equal:
            return False
        if person and name_hints.annotator_hint(person) and name_hints.label_hint(label) > 0:
            return True
        if len(cells.values) > max(20, len(cells) / 5) and within.kappa < 0.15:
            return False
        if person == f"{self.name}.{KEY}":
            keys = self.grouping.cells(person)
            if (
                within.pairs > 1
                and name_hints.label_hint(self.name) <= 0
                and determines(cells, keys)
            ):
                return False  # the keys share no value, as the fields of a record do not
            by_key = agreement(keys.codes, cells.codes)
            return within.kappa > -0.05 or within.equal > 0 or by_key.kappa < 0.3
        return within.pairs > 0

    def _may_be_facts(self) -> bool:
        """Whether every cell has the same keys, under a name that does not speak of votes."""
        keys = set(self.own.fields.get(f"{self.name}.{KEY}", ()))
        return name_hints.label_hint(self.name) <= 0 and bool((self.own.sizes == len(keys)).all())

    def _by_position(self) -> str | None:
        """Lists of one length with gaps keep a place for each annotator."""
        has_gaps = self.name in self.own.fields and "" in self.grouping.cells(self.name)
        is_free = "annotator" not in self.sample.given
        return POSITION if has_gaps and is_free and np.ptp(self.own.sizes) == 0 else None

    def _transposed(self, *, forced: bool) -> Iterator[Reading]:
        sizes = self.own.sizes
        if self.name not in self.own.fields or not (
            forced or (np.ptp(sizes) == 0 and sizes[0] > 3)
        ):
            return
        cells = self.inner.answers(self.votes.text(self.name))
        given = cells.where()
        support = agreement(self.votes.text(POSITION).codes[given], cells.codes[given]).support
        is_long = sizes[0] > len(self.sample.table)
        if forced or (is_long and self.inner.kind(self.name) in (Kind.WORD, Kind.NUMBER)):
            score = self.base + name_hints.label_hint(self.name) + AGREEMENT * support + 1
            person = self.sample.named_annotator
            roles = {"item": listed(person)} if person else self.sample.item_roles
            doubtful = support < 0.5 and not forced
            yield Reading("lists", roles | {"label": [self.name]}, score, doubtful, transpose=True)

    def _counts(self) -> Iterator[Reading]:
        """A map from labels to counts, or a list with a count for each label."""
        label = key if (key := f"{self.name}.{KEY}") in self.own.fields else POSITION
        sizes, cells = self.own.sizes, self.own.fields.get(self.name, [""])
        is_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
        if not is_whole or (label == POSITION and np.ptp(sizes[sizes > 0])):
            return
        rows, labels = self.votes.text(ROW), self.votes.text(label)
        counts = np.zeros((len(rows.values), len(labels.values)))
        counts[rows.codes, labels.codes] = list(map(int, cells))
        is_steady = len(counts) > 3 and sum_steadiness(counts) < 0.4
        is_forced = self.sample.options.layout == "indicator" or "count" in self.sample.given
        if not (is_forced or label == key or is_steady):
            return
        support = self.grouping.agreement(self.name).support
        score = self.base + max(name_hints.label_hint(self.name), 0) + 2 + 4 * is_steady
        score -= 5 * (self._may_be_facts() and not is_steady and counts.all())
        score -= 3 * support + (0 if self.is_asked else self._label_beside(label))
        roles = self.sample.item_roles | {"label": [label], "count": [self.name]}
        yield Reading("lists", roles, score, doubtful=not is_steady and not is_forced)
