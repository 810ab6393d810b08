"""Readings in which a row is one answer: long votes, rows of ticks, and one label per item."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from pll_core.readers.layouts.list_cells import ROW
from pll_core.readers.records.agreement import Agreement, agreement, sum_steadiness
from pll_core.readers.records.name_hints import (
    USUAL,
    annotator_hint,
    is_about_an_answer,
    is_one_person,
    is_total,
    is_usual,
    item_hint,
    label_hint,
)
from pll_core.readers.structure.reading import AGREEMENT, Reading, listed
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.categorical import Categorical, first_rows
from pll_core.readers.tables.cells import TICKS, is_true, label_sets
from pll_core.readers.tables.table import unnamed

MIN_REPEATS = 1.15  # rows per id, below which the ids count as distinct
_MAX_ROWS, _MIN_ITEMS, _MAX_KEYS, _MAX_COLUMNS = 6000, 30, 10, 120
_UNIQUE_PAIRS = 3.0  # the points for a column that never repeats within an item


class Option(NamedTuple):
    """A column for one role, or None for no column, with its points."""

    column: str | None
    score: float


def row_readings(sample: Sample) -> list[Reading]:
    """The readings for each column that could name the items, and with each row as an item."""
    readings: list[Reading] = []
    keys = _repeating_keys(sample)
    for item in keys:
        grouping = Grouping(sample, item)
        readings += grouping.readings(_key_score(sample, item, keys))
        if grouping.is_beyond_doubt:
            return readings
    given = sample.given.get("item")
    repeating = given[0] if given else sample.usual_item
    if repeating not in keys and not (given and keys):
        has_id = any(item_hint(key[0]) > 0 for key in keys)
        for reading in _single_answers(sample):
            reading.score -= 2 * (has_id and not reading.roles["item"])
            readings.append(reading)
    return readings


def only_reading(sample: Sample) -> Reading | None:
    """Long votes, if each column has a usual name for one of their roles or is a measurement.

    No other reading could be proposed then, so there is nothing to weigh.
    """
    table, options = sample.table, sample.options
    if sample.given or options.layout or options.question or options.transpose:
        return None
    roles = {
        role: [name for name in sample.free if is_usual(name, role) and "." not in name]
        for role in ("item", "annotator", "label")
    }
    if any(len(names) != 1 for names in roles.values()):
        return None
    others = (name for name in sample.free if [name] not in roles.values())
    if not table.text(*roles["item"]).repeats or any(
        sample.kind(n) != Kind.MEASURE for n in others
    ):
        return None
    has_lists = re.search(r"[\[{|;,]", "".join(table.text(*roles["annotator"]).values))
    return None if has_lists else Reading("long", roles, 0)


def asked_label(sample: Sample) -> list[str]:
    """The column of labels that the user has named, if any."""
    question = sample.options.question
    named = sample.given.get("label") or sample.given.get("candidates")
    return named or listed(sample.table.find(question) if question else None)


def _repeating_keys(sample: Sample) -> list[list[str]]:
    """The columns whose values repeat as items' ids do, the likeliest first."""
    table = sample.table

    def repeats(columns: list[str]) -> bool:
        ids = table.joined_text(columns)
        return len(ids) >= MIN_REPEATS * len(ids.values)

    if "item" in sample.given:
        return [given] if (given := sample.given["item"]) and repeats(given) else []
    is_squat = len(table) < len(sample.free) / 2  # then some columns group the rows by chance
    taken = {*asked_label(sample), sample.named_annotator}
    if len(people := list(filter(is_one_person, sample.free[:_MAX_COLUMNS]))) > 1:
        taken.update(people)
    possible = [
        name
        for at, name in enumerate(sample.free[:_MAX_COLUMNS])
        if name not in taken
        and item_hint(name) >= is_squat
        and (item_hint(name) or not (label_hint(name) or "" in sample.rows.text(name)))
        and (item_hint(name) > 1 or sample.kind(name) in (Kind.WORD, Kind.PROSE, Kind.NUMBER))
        and (item_hint(name) or at < 3 or len(sample.free) < 9 or sample.kind(name) != Kind.NUMBER)
    ]
    if item_hint(own_id := sample.usual_item) > 1 and not repeats([own_id or ""]):
        possible = [name for name in possible if item_hint(name) or not _is_scale(sample, name)]
    possible.sort(
        key=lambda name: (
            -item_hint(name) - (name == sample.usual_item and item_hint(name) > 1) / 2,
            -len(sample.rows.text(name).values),
            sum(map(len, sample.rows.text(name).values[:20])),
        )
    )
    is_named = possible and item_hint(possible[0]) > 1 and repeats(possible[:1])
    if is_named and Grouping(sample, possible[:1]).is_beyond_doubt:
        return [possible[:1]]
    keys: list[list[str]] = []
    for name in possible[:_MAX_KEYS]:
        cells = table.text(name)
        if repeats([name]) and not any(_are_alike(cells, table.text(key[0])) for key in keys):
            keys += [[name]] * (len(cells.values) > 1 or item_hint(name) > 1)
    return keys


def _is_scale(sample: Sample, name: str) -> bool:
    """Whether a column holds a few small numbers, as ticks, counts and ratings do."""
    values = sample.cells(name).values
    return len(values) < 10 and all(len(value) < 2 and value <= "9" for value in values)


def _are_alike(one: Categorical[str], other: Categorical[str]) -> bool:
    """Whether two columns say the same in other words."""
    return len(one.values) == len(other.values) and _determines(one, other)


def _determines(finer: Categorical[str], coarser: Categorical[str]) -> bool:
    last = np.zeros(len(finer.values), dtype=coarser.codes.dtype)
    last[finer.codes] = coarser.codes
    return bool((last[finer.codes] == coarser.codes).all())


def _key_score(sample: Sample, item: list[str], keys: list[list[str]]) -> float:
    """Points for a column as the items' id. One that only groups a finer id loses some."""
    if "item" in sample.given:
        return USUAL
    ids = sample.table.text(item[0])
    others = (sample.table.text(key[0]) for key in keys if key != item)
    is_coarse = any(len(o.values) > len(ids.values) and _determines(o, ids) for o in others)
    return item_hint(item[0]) - 3 * is_coarse


class Grouping:
    """The rows of some of the items, if the columns `item` name them."""

    def __init__(self, sample: Sample, item: list[str]) -> None:
        self.sample, self.item = sample, item
        ids = sample.table.joined_text(item)
        self.n_items, self.size = len(ids.values), len(ids) / len(ids.values)
        step = max(1, min(len(ids) // _MAX_ROWS, self.n_items // _MIN_ITEMS))
        rows = np.flatnonzero((np.arange(self.n_items) % step == 0).take(ids.codes))
        if len(rows) > 2 * _MAX_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(rows, _MAX_ROWS, replace=False))
        self.rows, self.group = rows, ids.codes[rows]
        self.others = [name for name in sample.free[:_MAX_COLUMNS] if name not in item]
        self._cells: dict[str, Categorical[str]] = {}
        self._agreements: dict[str, Agreement] = {}

    def cells(self, column: str) -> Categorical[str]:
        if column not in self._cells:
            self._cells[column] = self.sample.answers(self.sample.table.text_at(column, self.rows))
        return self._cells[column]

    def agreement(self, column: str) -> Agreement:
        if column not in self._agreements:
            cells = self.cells(column)
            given = cells.where()
            self._agreements[column] = agreement(self.group[given], cells.codes[given])
        return self._agreements[column]

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether names and structure both show the items, annotators and labels."""
        person = self.sample.named_annotator
        labels = asked_label(self.sample) or self.sample.named_labels
        return bool(
            person
            and item_hint(self.item[0]) > 1
            and self._uniqueness(person) > _UNIQUE_PAIRS / 2
            and any(self.agreement(label).support > 0.9 for label in labels)
        )

    def _uniqueness(self, column: str) -> float:
        """Points for how much more rarely than chance a value repeats within an item."""
        found = self.agreement(column)
        if found.expected in (0, found.pairs):
            return 0
        rarity = np.clip(1 - 2 * found.equal / found.expected, -1, 1)
        return float(_UNIQUE_PAIRS * min(found.expected / 5, 1) * rarity)

    def annotators(self) -> list[Option]:
        sample, named = self.sample, self.sample.named_annotator
        if "annotator" in sample.given:
            return [Option(named, USUAL + self._uniqueness(named) if named else 0)]
        found = [Option(named, annotator_hint(named) + self._uniqueness(named))] if named else []
        for name in self.others:
            if name == named or sample.kind(name) not in (Kind.WORD, Kind.NUMBER):
                continue
            if label_hint(name) > 0 or is_about_an_answer(name) or name in asked_label(sample):
                continue
            cells, within = self.cells(name), self.agreement(name)
            recurs = len(cells) >= 1.25 * len(cells.values) and cells.where().mean() > 0.8
            rare = within.equal <= within.expected / 4 and not is_usual(name, "count")
            alike = any(_are_alike(cells, self.cells(o.column)) for o in found if o.column)
            if recurs and rare and not alike:
                found.append(Option(name, annotator_hint(name) / 2 + self._uniqueness(name)))
        return found if named else [*found, Option(None, 0)]

    def labels(self, annotator: str | None) -> list[Option]:
        """Labels are few, vary between an item's answers, and agree more than chance."""
        sample, found = self.sample, list[Option]()
        asked = asked_label(sample)[:1]
        ranked = sorted(self.others, key=lambda n: (-label_hint(n), sample.kind(n) != Kind.WORD))
        for name in asked or ranked:
            hint, kind = USUAL if asked else label_hint(name), sample.kind(name)
            if name == annotator or (hint < USUAL and not _may_hold_labels(sample, name)):
                continue
            cells, within = self.cells(name), self.agreement(name)
            score = hint + AGREEMENT * within.support + max(within.kappa, 0)
            if within.is_total and within.pairs > 3:  # as any fact about the item would be
                score = hint + 0.5 - (len(cells.values) > len(np.unique(self.group)) / 2)
            if hint < USUAL:
                is_personal = annotator and _determines(self.cells(annotator), cells)
                score -= 2 * (bool(is_personal) and len(cells) > 6)
                score -= 2 * (kind is Kind.NUMBER and len(cells.values) > 12 and within.kappa < 0.2)
                score -= 2 * (cells.where().mean() < 0.3)
                repeated = (_are_alike(cells, self.cells(o.column or "")) for o in found)
                if len(cells) > 12 and any(repeated):
                    continue
            found.append(Option(name, score))
        return found

    @cached_property
    def ticks(self) -> tuple[list[str], float]:
        """The columns that could hold one answer as a tick for each label, and their points."""
        sample = self.sample
        names = sample.given.get("labels") or []
        if not names:
            spellings: dict[bool, list[str]] = {True: [], False: []}
            for name in sample.of_kind(Kind.NUMBER, Kind.WORD):
                values = {value.casefold() for value in sample.cells(name).values}
                if name not in self.item and values <= TICKS and label_hint(name) > -3:
                    spellings[values <= {"0", "1", ""}].append(name)
            names = max(spellings.values(), key=len)
        if len(names) < 2:
            return [], 0
        ticked = np.array([self.cells(name).where(is_true) for name in names]).T
        if "labels" not in sample.given and len(names) > 2:  # flags about an item are not labels
            constant = np.array([self.agreement(name).is_total for name in names])
            if (flags := constant & ticked.any(axis=0)).any() and ticked[:, ~flags].any(1).all():
                names, ticked = (
                    [n for n, f in zip(names, flags, strict=True) if not f],
                    ticked[:, ~flags],
                )
        rows, label = np.nonzero(ticked)
        within = agreement(self.group[rows], label)
        covered = ticked.any(axis=1).mean()
        exclusive = covered > 0.9 and sum_steadiness(ticked.astype(float)) < 0.75
        if all(self.agreement(name).is_total for name in names):
            return names, 1.0 + 2 * exclusive
        return names, AGREEMENT * within.support + 1 + (3.5 if exclusive else covered - 1)

    def readings(self, key_score: float) -> Iterator[Reading]:
        sample = self.sample
        layout, asked = sample.options.layout, asked_label(sample)
        for person in self.annotators():
            base = key_score + person.score + self._shape_score(person.column)
            roles = {"item": self.item, "annotator": listed(person.column)}
            is_named = key_score > 1 or (person.column and person.column == sample.named_annotator)
            if layout != "indicator" and "labels" not in sample.given:
                for label, score in self.labels(person.column):
                    assert label is not None
                    support = self.agreement(label).support
                    score -= self._unexplained(person.column, label)
                    weak = support < 0.5 and not (is_named and (support or score > -1))
                    doubtful = weak and (
                        key_score <= 1 or (label_hint(label) < USUAL and not asked)
                    )
                    reading = Reading("long", roles | {"label": [label]}, base + score, doubtful)
                    yield reading
                    yield from self._finer_items(reading)
                    yield from self._tallied(reading, base)
            if not asked and self.ticks[0] and person.column not in self.ticks[0]:
                names, score = self.ticks
                doubtful = score < 3 and layout is None and "labels" not in sample.given
                yield Reading("indicator", roles | {"labels": names}, base + score, doubtful)

    def _shape_score(self, annotator: str | None) -> float:
        """Items tend to outnumber annotators, and to have a text or picture of their own."""
        sample = self.sample
        shown = [
            name
            for name in (*self.item, *self.others)
            if sample.kind(name) is Kind.PROSE or is_usual(name, "image")
        ]
        score = 1.5 * any(name in self.item or self.agreement(name).is_total for name in shown)
        if annotator:
            return score + 0.5 * (self.n_items > len(self.cells(annotator).values))
        if "item" in sample.given or item_hint(self.item[0]) > 1:
            return score
        has_own_id = item_hint(sample.usual_item) > 1
        return score - 1 - 3 * has_own_id - 2 * (self.n_items < 5 or self.size > 30)

    def _unexplained(self, annotator: str | None, label: str) -> float:
        """Points lost by an unnamed id without annotators, if other columns vary within it."""
        if annotator or "item" in self.sample.given or item_hint(self.item[0]) > 1:
            return 0
        varying = [
            name
            for name in self.others[:12]
            if name != label
            and not is_about_an_answer(name)
            and not unnamed(name)
            and self.sample.kind(name) is not Kind.TIME
            and not self.agreement(name).is_total
        ]
        many_labels = len(self.cells(label).values) >= len(np.unique(self.group))
        return min(1.5 * len(varying), 6) + 2 * many_labels

    def _tallied(self, plain: Reading, base: float) -> Iterator[Reading]:
        """Labels that never repeat within an item may each stand for a number of votes."""
        sample, (label,) = self.sample, plain.roles["label"]
        within = self.agreement(label)
        if plain.roles["annotator"] or "count" in sample.given or within.equal:
            return
        is_named = label_hint(label) >= USUAL or bool(asked_label(sample))
        for name in self.others if within.expected > 3 else ():
            if name == label or sample.kind(name) is not Kind.NUMBER or label_hint(name):
                continue
            cells = self.cells(name)
            is_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells.values)
            if not is_whole or self.agreement(name).is_total:
                continue
            counts, group = cells.array(float, float), np.unique(self.group, return_inverse=True)[1]
            sums, squares = (np.bincount(group, counts**power) for power in (1, 2))
            is_steady = len(sums) >= 8 and np.ptp(sums) == 0 < np.ptp(squares)  # unlike ranks
            if is_steady or is_total(name) or is_usual(name, "count"):
                score = plain.score + AGREEMENT if is_named else base + AGREEMENT + 4 * is_steady
                roles = plain.roles | {"count": [name]}
                yield Reading("long", roles, score, doubtful=not (is_steady or is_named))

    def _finer_items(self, reading: Reading) -> Iterator[Reading]:
        """An item that people answer many times may be several, which columns tell apart."""
        (label,), people = reading.roles["label"], reading.roles["annotator"]
        if not people or "item" in self.sample.given:
            return
        person, labels = self.cells(people[0]).codes, self.cells(label).codes
        once = len(np.unique(first_rows(self.group, person))) > 0.7 * len(person)
        is_unique = once or self._uniqueness(people[0]) > 0
        names = [
            name
            for name in self.others[:20]
            if (not is_unique or item_hint(name) > 0)
            and name not in (label, *people)
            and self.sample.kind(name) not in (Kind.MEASURE, Kind.TIME)
            # A column that tells the item by itself is a reading of its own.
            and not _determines(self.cells(name), self.cells(self.item[0]))
        ]
        varying = [name for name in names if not self.agreement(name).is_total][:6]
        several = chain(combinations(varying, 2), combinations(varying, 3))
        for more in chain(zip(names), several):
            finer = first_rows(self.group, *(self.cells(name).codes for name in more))
            within = agreement(finer, labels)
            is_key = len(np.unique(first_rows(finer, person))) > 0.95 * len(person)
            if (
                is_key
                and within.support > 0.9
                and within.kappa > self.agreement(label).kappa + 0.15
            ):
                roles = reading.roles | {"item": [*self.item, *more]}
                yield Reading("long", roles, reading.score + 1, doubtful=True)
                return


def _may_hold_labels(sample: Sample, name: str) -> bool:
    kind = sample.kind(name)
    if kind is Kind.NESTED:
        return any(label_sets(sample.cells(name), expect_sets=True).values) and not any(
            "." in cell and cell.count(",") > 1 for cell in sample.cells(name).values[:3]
        )
    about_items = any(is_usual(name, role) for role in ("item", "text", "image"))
    if kind is Kind.NUMBER and is_usual(name, "count") and ROW not in sample.table.columns:
        return False  # though a list of numbers that is called "votes" holds labels
    return kind in (Kind.WORD, Kind.NUMBER) and not about_items and not unnamed(name)


def _single_answers(sample: Sample) -> Iterator[Reading]:
    """Each row is another item, with one label or one set of candidates."""
    person, asked = sample.named_annotator, asked_label(sample)
    is_named = bool(asked or sample.named_labels)
    item = sample.given.get("item", listed(sample.usual_item if is_named else sample.row_item))
    if person and not item and "item" not in sample.given:
        item = listed(sample.row_item)
    roles = {"item": item, "annotator": listed(person)}
    base = USUAL if "item" in sample.given else max(item_hint(next(iter(item), None)), 0)
    base += (annotator_hint(person) or USUAL) if person else 0
    others = [n for n in sample.free if n != person and n not in item]
    for name in asked[:1] or sample.named_labels:
        yield Reading("long", roles | {"label": [name]}, base + USUAL + 1)
    for name in [] if is_named else others[:_MAX_COLUMNS]:
        if not _may_hold_labels(sample, name) or label_hint(name) < 0:
            continue
        sets = label_sets(sample.filled(name), expect_sets=False)
        n_labels = len({label for labels in sets.values for label in labels})
        is_number = sample.kind(name) is Kind.NUMBER
        if is_number and not person and (n_labels > min(12, len(sets) / 2) or len(others) > 3):
            continue
        score = 1 + label_hint(name) - 1.5 * is_number - 2 * (n_labels > max(20, 0.9 * len(sets)))
        score += 2 * (len(sets.values) > n_labels and any(len(s) > 1 for s in sets.values))
        yield Reading("long", roles | {"label": [name]}, base + score, doubtful=len(sample) < 2)
