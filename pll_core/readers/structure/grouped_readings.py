"""The readings of rows that a column groups into items, each with the rivals that refine it."""

from collections.abc import Iterator
from itertools import chain, combinations, groupby

import numpy as np

from pll_core.readers.records.agreement import agreement
from pll_core.readers.records.name_hints import (
    USUAL,
    is_about_an_answer,
    is_total,
    is_usual,
    item_hint,
    label_hint,
)
from pll_core.readers.records.vote_shares import listed_votes
from pll_core.readers.structure.grouping import Grouping, asked_label, determines
from pll_core.readers.structure.reading import AGREEMENT, Reading, listed
from pll_core.readers.structure.sample import Kind
from pll_core.readers.tables.categorical import first_rows
from pll_core.readers.tables.cells import TICKS, ticked_rows
from pll_core.readers.tables.role_names import NAMES
from pll_core.readers.tables.table import unnamed

_MIN_REPEATS = 10


def grouped_readings(grouping: Grouping, key_score: float) -> Iterator[Reading]:
    sample = grouping.sample
    layout, asked = sample.options.layout, asked_label(sample)
    for person in grouping.annotators():
        base = key_score + person.score + _shape_score(grouping, person.column)
        roles = {"item": grouping.item, "annotator": listed(person.column)}
        is_named = key_score > 1 or (person.column and person.column == sample.named_annotator)
        if layout != "indicator" and "labels" not in sample.given:
            for label, score in grouping.labels(person.column):
                assert label is not None
                support = grouping.agreement(label).support
                score -= _unexplained(grouping, person.column, label)
                weak = support < 0.5 and not (is_named and (support or score > -1))
                doubtful = weak and (key_score <= 1 or (label_hint(label) < USUAL and not asked))
                reading = Reading("long", roles | {"label": [label]}, base + score, doubtful)
                reading.is_agreed = grouping.is_voted_on(label)
                yield reading
                yield from _finer_items(grouping, reading)
                yield from _tallied(grouping, reading, base)
                yield from _ticked_rows(grouping, reading)
        if not asked and grouping.ticks[0] and person.column not in grouping.ticks[0]:
            names, score = grouping.ticks
            doubtful = score < 3 and layout is None and "labels" not in sample.given
            yield Reading("indicator", roles | {"labels": names}, base + score, doubtful)
            if (run := _adjacent_ticks(grouping)) != names:
                yield Reading("indicator", roles | {"labels": run}, base + score + 1, doubtful)


def _adjacent_ticks(grouping: Grouping) -> list[str]:
    """The ticks less those that other columns set apart, if the rest tick nearly every row."""
    names, columns = grouping.ticks[0], grouping.sample.table.columns
    runs = (list(run) for is_tick, run in groupby(columns, set(names).__contains__) if is_tick)
    if "labels" in grouping.sample.given or not 2 < len(run := max(runs, key=len)) < len(names):
        return names
    covered = np.any([ticked_rows(grouping.cells(name)) for name in run], axis=0).mean()
    return run if covered > 0.95 else names


def _shape_score(grouping: Grouping, annotator: str | None) -> float:
    """Items tend to outnumber annotators, and to have a text or picture of their own."""
    sample = grouping.sample
    shown = [
        name
        for name in (*grouping.item, *grouping.others)
        if sample.kind(name) is Kind.PROSE or is_usual(name, "image")
    ]
    score = 1.5 * any(name in grouping.item or grouping.agreement(name).is_total for name in shown)
    if annotator:
        return score + 0.5 * (grouping.n_items > len(grouping.cells(annotator).values))
    if "item" in sample.given or item_hint(grouping.item[0]) > 1:
        return score
    has_own_id = item_hint(sample.usual_item) > 1
    return score - 1 - 3 * has_own_id - 2 * (grouping.n_items < 5 or grouping.size > 30)


def _unexplained(grouping: Grouping, annotator: str | None, label: str) -> float:
    """Points lost by an unnamed id without annotators, if other columns vary within it."""
    if annotator or "item" in grouping.sample.given or item_hint(grouping.item[0]) > 1:
        return 0
    varying = [
        name
        for name in grouping.others[:12]
        if name != label
        and not is_about_an_answer(name)
        and not unnamed(name)
        and grouping.sample.kind(name) is not Kind.TIME
        and not grouping.agreement(name).is_total
    ]
    many_labels = len(grouping.cells(label).values) >= len(np.unique(grouping.group))
    return min(1.5 * len(varying), 6) + 2 * many_labels


def _tallied(grouping: Grouping, plain: Reading, base: float) -> Iterator[Reading]:
    """Labels that never repeat within an item may each stand for a number of votes."""
    sample, (label,) = grouping.sample, plain.roles["label"]
    within = grouping.agreement(label)
    if plain.roles["annotator"] or "count" in sample.given or within.equal:
        return
    is_named = label_hint(label) >= USUAL or bool(asked_label(sample))
    for name in grouping.others if within.expected > 3 else ():
        if (
            name == label
            or sample.kind(name) not in (Kind.NUMBER, Kind.MEASURE)
            or label_hint(name)
        ):
            continue
        cells = grouping.cells(name)
        if listed_votes(grouping.ids, grouping.cells(label), cells):
            yield Reading(
                "long", plain.roles | {"count": [name]}, base + 2 * AGREEMENT + USUAL * is_named
            )
        is_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells.values)
        if not is_whole or grouping.agreement(name).is_total:
            continue
        counts, group = cells.array(float, float), np.unique(grouping.group, return_inverse=True)[1]
        sums, squares = (np.bincount(group, counts**power) for power in (1, 2))
        is_steady = len(sums) >= 8 and np.ptp(sums) == 0 < np.ptp(squares)  # unlike ranks
        if is_steady or is_total(name) or is_usual(name, "count"):
            score = plain.score + AGREEMENT if is_named else base + AGREEMENT + 4 * is_steady
            roles = plain.roles | {"count": [name]}
            yield Reading("long", roles, score, doubtful=not (is_steady or is_named))


def _ticked_rows(grouping: Grouping, plain: Reading) -> Iterator[Reading]:
    """If people have a row for every label, a column of ticks may say which they chose."""
    (label,), people = plain.roles["label"], plain.roles["annotator"]
    if not people or "count" in grouping.sample.given or len(grouping.others) < 3:
        return
    n_labels = len(grouping.cells(label).values)
    if n_labels < 2 or grouping.size < 0.9 * n_labels:
        return
    answers = first_rows(grouping.group, grouping.cells(people[0]).codes)
    if len(answers) < 0.9 * n_labels * len(np.unique(answers)):
        return
    if agreement(answers, grouping.cells(label).codes).equal:
        return
    for name in grouping.others[:20]:
        words = {cell.casefold() for cell in grouping.cells(name).values}
        are_ticks = name != label and len(words) > 1 and words <= TICKS
        if are_ticks and not agreement(answers, grouping.cells(name).codes).is_total:
            yield Reading("long", plain.roles | {"count": [name]}, plain.score + AGREEMENT, True)


def _finer_items(grouping: Grouping, reading: Reading) -> Iterator[Reading]:
    """An item that people answer many times may be several, which columns tell apart."""
    (label,), people = reading.roles["label"], reading.roles["annotator"]
    if "item" in grouping.sample.given or len(grouping.others) <= 1 + len(people):
        return
    labels, kappa = grouping.cells(label).codes, grouping.agreement(label).kappa
    person = grouping.cells(people[0]).codes if people else np.arange(len(labels))
    answers, given = first_rows(grouping.group, person), grouping.cells(label).where()
    once = len(np.unique(answers)) > 0.7 * len(person)
    # Rows that spell out a set never repeat a label, and copies of an answer never differ.
    own = agreement(answers[given], labels[given])
    is_asked_again = not once and _MIN_REPEATS <= own.equal <= own.pairs - _MIN_REPEATS
    is_asked_again &= not grouping.sample.table.find(*NAMES["time"], *NAMES["annotation"])
    kappa -= 0.25 * is_asked_again
    is_unique = once or grouping.uniqueness(people[0]) > 0
    is_crowded = grouping.size > 5 and len(labels) > 50 and kappa < 0.3
    is_crowded &= label_hint(label) > 0 or bool(asked_label(grouping.sample))
    names = [
        name
        for name in grouping.others[:20]
        if (not is_unique or is_crowded or (people and item_hint(name) > 0))
        and name not in (label, *people)
        and grouping.sample.kind(name) not in (Kind.MEASURE, Kind.TIME)
        # A column that tells the item by itself is a reading of its own.
        and not determines(grouping.cells(name), grouping.cells(grouping.item[0]))
    ]
    varying = [name for name in names if not grouping.agreement(name).is_total][:6]
    several = chain(combinations(varying, 2), combinations(varying, 3))
    best: tuple[str, ...] = ()
    for more in chain(zip(names), several):
        finer = first_rows(grouping.group, *(grouping.cells(name).codes for name in more))
        within = agreement(finer[given], labels[given])
        is_key = len(np.unique(first_rows(finer, person))) > 0.95 * len(person)
        is_echo = is_unique and within.is_total  # as with a label's number beside its name
        if is_key and within.support > 0.9 and within.kappa > kappa + 0.15 and not is_echo:
            best, kappa = more, within.kappa
            is_unique = True  # so that no echo of the label is added
    if best:
        roles = reading.roles | {"item": [*grouping.item, *best]}
        yield Reading("long", roles, reading.score + 1, doubtful=True)
