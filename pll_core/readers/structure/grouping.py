"""A table's rows grouped by item, and what each other column could be within those groups."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pll_core.readers.layouts.list_cells import ROW
from pll_core.readers.records.agreement import Agreement, agreement, sum_steadiness
from pll_core.readers.records.name_hints import (
    USUAL,
    annotator_hint,
    is_about_an_answer,
    is_usual,
    item_hint,
    label_hint,
)
from pll_core.readers.structure.derived import share_covered, summing_run
from pll_core.readers.structure.reading import AGREEMENT, listed
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.cells import TICKS, is_one_mark, label_sets, ticked_rows
from pll_core.readers.tables.table import unnamed

MAX_COLUMNS = 120
_MAX_ROWS, _MIN_ITEMS, _ENOUGH_PAIRS = 6000, 30, 30
_UNIQUE_PAIRS = 3.0  # the points for a column that never repeats within an item


class Option(NamedTuple):
    """A column for one role, or None for no column, with its points."""

    column: str | None
    score: float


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
        self.others = [name for name in sample.free[:MAX_COLUMNS] if name not in item]
        self._cells: dict[str, Categorical[str]] = {}
        self._agreements: dict[str, Agreement] = {}

    @cached_property
    def ids(self) -> Categorical[str]:
        return self.sample.table.joined_text(self.item).take(self.rows)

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
            and self.uniqueness(person) > _UNIQUE_PAIRS / 2
            and any(self.agreement(label).support > 0.9 for label in labels)
        )

    def uniqueness(self, column: str) -> float:
        """Points for how much more rarely than chance a value repeats within an item."""
        found = self.agreement(column)
        if found.expected in (0, found.pairs):
            return 0
        rarity = np.clip(1 - 2 * found.equal / found.expected, -1, 1)
        return float(_UNIQUE_PAIRS * min(found.expected / 5, 1) * rarity)

    def annotators(self) -> list[Option]:
        sample, named = self.sample, self.sample.named_annotator
        if "annotator" in sample.given:
            return [Option(named, USUAL + self.uniqueness(named) if named else 0)]
        found = [Option(named, annotator_hint(named) + self.uniqueness(named))] if named else []
        for name in self.others:
            if name == named or sample.kind(name) not in (Kind.WORD, Kind.NUMBER):
                continue
            if label_hint(name) > 0 or is_about_an_answer(name) or name in asked_label(sample):
                continue
            cells, within = self.cells(name), self.agreement(name)
            recurs = len(cells) >= 1.25 * len(cells.values) and cells.where().mean() > 0.8
            rare = within.equal <= within.expected / 4 and not is_usual(name, "count")
            alike = any(are_alike(cells, self.cells(o.column)) for o in found if o.column)
            if recurs and rare and not alike:
                found.append(Option(name, annotator_hint(name) / 2 + self.uniqueness(name)))
        return found if named else [*found, Option(None, 0)]

    def labels(self, annotator: str | None) -> list[Option]:
        """Labels are few, vary between an item's answers, and agree more than chance."""
        sample, found = self.sample, list[Option]()
        asked = asked_label(sample)[:1]
        ranked = sorted(self.others, key=lambda n: (-label_hint(n), sample.kind(n) != Kind.WORD))
        for name in asked or ranked:
            hint, kind = USUAL if asked else label_hint(name), sample.kind(name)
            if name == annotator or (hint < USUAL and not may_hold_labels(sample, name)):
                continue
            cells, within = self.cells(name), self.agreement(name)
            score = hint + AGREEMENT * within.support + max(within.kappa, 0)
            is_outranked = hint < USUAL and bool(sample.named_labels)
            if within.is_total and (within.pairs > 3 or is_outranked):  # as facts on the item are
                score = hint + 0.5 - (len(cells.values) > len(np.unique(self.group)) / 2)
            people = self.cells(annotator) if annotator else None
            is_personal = people is not None and determines(people, cells)
            if people is not None and is_personal and hint >= USUAL and not asked:
                # Nobody ever gives a second label.
                score -= USUAL * (len(cells) >= max(50, 3 * len(people.values)))
            if hint < USUAL:
                score -= 2 * (is_personal and len(cells) > 6)
                score -= 2 * (kind is Kind.NUMBER and len(cells.values) > 12 and within.kappa < 0.2)
                score -= 2 * (cells.where().mean() < 0.3)
                repeated = (are_alike(cells, self.cells(o.column or "")) for o in found)
                if len(cells) > 12 and any(repeated):
                    continue
            found.append(Option(name, score))
        voted = [own.score for own in found if self.is_voted_on(own.column or "")]
        if not asked and any(map(self.is_voted_on, set(sample.named_labels) & {*self.others})):
            return [own for own in found if not self.is_fact(own.column or "")]
        # Beside a column that people differ on, one that they never do is what they were shown.
        return [
            own._replace(score=min(own.score, max(voted) + 1))
            if voted and self.is_fact(own.column or "")
            else own
            for own in found
        ]

    def is_fact(self, column: str) -> bool:
        """Whether the column is the same in all of an item's rows, too often for votes."""
        return self.agreement(column).is_total and self.agreement(column).pairs > _ENOUGH_PAIRS

    def is_voted_on(self, column: str) -> bool:
        within = self.agreement(column)
        return within.support > 0.9 and not within.is_total and not is_about_an_answer(column)

    @cached_property
    def ticks(self) -> tuple[list[str], float]:
        """The columns that could hold one answer as a tick for each label, and their points."""
        sample = self.sample
        names = sample.given.get("labels") or []
        if not names:
            spellings: dict[str, list[str]] = {"digit": [], "word": [], "mark": []}
            for name in sample.of_kind(Kind.NUMBER, Kind.WORD):
                values = {value.casefold() for value in sample.cells(name).values}
                is_marked = bool(sample.named_annotator) and is_one_mark(values)
                if (
                    name not in (*self.item, *sample.named_labels)
                    and (values <= TICKS or is_marked)
                    and label_hint(name) > -3
                ):
                    is_digit = values <= {"0", "1", ""}
                    spellings["mark" if is_marked else "digit" if is_digit else "word"].append(name)
            names = max(spellings.values(), key=len)
        if len(names) < 2:
            return [], 0
        ticked = np.array([ticked_rows(self.cells(name)) for name in names]).T
        if "labels" not in sample.given and len(names) > 2:  # flags about an item are not labels
            constant = np.array([self.agreement(name).is_total for name in names])
            if (flags := constant & ticked.any(axis=0)).any() and ticked[:, ~flags].any(1).all():
                names, ticked = (
                    [n for n, f in zip(names, flags, strict=True) if not f],
                    ticked[:, ~flags],
                )
        run = summing_run(ticked.astype(float)) if "labels" not in sample.given else None
        if run and (run.stop - run.start > 2 or len(ticked) >= 50):  # one choice, and other boxes
            rows, label = np.nonzero(own := ticked[:, run.start : run.stop])
            if 0.15 < agreement(self.group[rows], label).kappa < 1:
                names, ticked = names[run.start : run.stop], own
        rows, label = np.nonzero(ticked)
        within = agreement(self.group[rows], label)
        covered = share_covered(ticked)
        exclusive = covered > 0.9 and sum_steadiness(ticked.astype(float)) < 0.75
        if all(self.agreement(name).is_total for name in names):
            return names, 1.0 + 2 * exclusive
        return names, AGREEMENT * within.support + 1 + (3.5 if exclusive else covered - 1)


def may_hold_labels(sample: Sample, name: str) -> bool:
    kind = sample.kind(name)
    if kind is Kind.NESTED:
        sets = label_sets(sample.cells(name), expect_sets=True).values
        are_votes = 2 * sum(len(set(labels)) < len(labels) for labels in sets) > len(sets)
        are_features = any("." in c and c.count(",") > 1 for c in sample.cells(name).values[:3])
        return any(sets) and not (are_votes or are_features)
    about_items = any(is_usual(name, role) for role in ("item", "text", "image"))
    if kind is Kind.NUMBER and is_usual(name, "count") and ROW not in sample.table.columns:
        return False  # though a list of numbers that is called "votes" holds labels
    return kind in (Kind.WORD, Kind.NUMBER) and not about_items and not unnamed(name)


def asked_label(sample: Sample) -> list[str]:
    """The column of labels that the user has named, if any."""
    question = sample.options.question
    named = sample.given.get("label") or sample.given.get("candidates")
    return named or listed(sample.table.find(question) if question else None)


def are_alike(one: Categorical[str], other: Categorical[str]) -> bool:
    """Whether two columns say the same in other words."""
    return len(one.values) == len(other.values) and determines(one, other)


def determines(finer: Categorical[str], coarser: Categorical[str]) -> bool:
    last = np.zeros(len(finer.values), dtype=coarser.codes.dtype)
    last[finer.codes] = coarser.codes
    return bool((last[finer.codes] == coarser.codes).all())
