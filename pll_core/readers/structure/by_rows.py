"""Readings in which a row is one answer: long votes, rows of ticks, and one label per item."""

import re
from collections.abc import Iterator

from pll_core.readers.records.name_hints import (
    USUAL,
    annotator_hint,
    is_one_person,
    is_usual,
    item_hint,
    label_hint,
)
from pll_core.readers.structure.grouped_readings import grouped_readings
from pll_core.readers.structure.grouping import (
    MAX_COLUMNS,
    Grouping,
    are_alike,
    asked_label,
    determines,
    may_hold_labels,
)
from pll_core.readers.structure.reading import Reading, listed
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.cells import label_sets
from pll_core.readers.tables.table import unnamed

MIN_REPEATS = 1.15  # rows per id, below which the ids count as distinct
_MAX_KEYS = 10


def row_readings(sample: Sample) -> list[Reading]:
    """The readings for each column that could name the items, and with each row as an item."""
    readings: list[Reading] = []
    keys, groupings = _repeating_keys(sample), dict[tuple[str, ...], Grouping]()
    has_id = any(item_hint(key[0]) > 0 for key in keys)
    for item in keys:
        grouping = groupings[tuple(item)] = Grouping(sample, item)
        # Texts or numbers that are equal now and then are not the items, where there are ids.
        is_outranked = has_id or (item_hint(sample.usual_item) > 1 and not sample.named_annotator)
        is_chance = grouping.size < 2 and is_outranked and not item_hint(item[0])
        for reading in grouped_readings(grouping, _key_score(sample, item, keys)):
            reading.score -= 5 * is_chance
            readings.append(reading)
        if grouping.is_beyond_doubt:
            return readings
    if not (sample.given.get("item") and keys):
        for reading in _single_answers(sample):
            reading.score -= 2 * (has_id and not reading.roles["item"])
            same = groupings.get(tuple(reading.roles["item"]))
            if not (same and same.is_fact(*reading.roles["label"])):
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
    if len(people := list(filter(is_one_person, sample.free[:MAX_COLUMNS]))) > 1:
        taken.update(people)
    possible = [
        name
        for at, name in enumerate(sample.free[:MAX_COLUMNS])
        if name not in taken
        and not is_usual(name, "count")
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
        if repeats([name]) and not any(are_alike(cells, table.text(key[0])) for key in keys):
            keys += [[name]] * (len(cells.values) > 1 or item_hint(name) > 1)
    return keys


def _is_scale(sample: Sample, name: str) -> bool:
    """Whether a column holds a few small numbers, as ticks, counts and ratings do."""
    values = sample.cells(name).values
    return len(values) < 10 and all(len(value) < 2 and value <= "9" for value in values)


def _key_score(sample: Sample, item: list[str], keys: list[list[str]]) -> float:
    """Points for a column as the items' id. One that only groups a finer id loses some."""
    if "item" in sample.given:
        return USUAL
    ids = sample.table.text(item[0])
    others = (sample.table.text(key[0]) for key in keys if key != item)
    is_coarse = any(len(o.values) > len(ids.values) and determines(o, ids) for o in others)
    return item_hint(item[0]) - 3 * is_coarse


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
    others = [n for n in sample.free if n not in (person, *item, *sample.table.handed_out)]
    for name in asked[:1] or sample.named_labels:
        listed_sets = label_sets(sample.cells(name), expect_sets=False).values
        are_sets = not person and any(len(labels) > 1 for labels in listed_sets)
        are_sets &= all(len(set(labels)) == len(labels) for labels in listed_sets)
        yield Reading("long", roles | {"label": [name]}, base + USUAL + 1 + are_sets)
    others = [] if is_named else others
    n_unread = sum(sample.kind(n) in (Kind.WORD, Kind.PROSE, Kind.NESTED) for n in others[:30])
    numbers = {n for n in others[:30] if sample.kind(n) is Kind.NUMBER and label_hint(n) >= 0}
    numbers = {name for name in numbers if not unnamed(name)}  # these may hold the votes
    for name in others[:MAX_COLUMNS]:
        if not may_hold_labels(sample, name) or label_hint(name) < 0:
            continue
        sets = label_sets(sample.filled(name), expect_sets=False)
        n_labels = len({label for labels in sets.values for label in labels})
        is_number = sample.kind(name) is Kind.NUMBER
        if is_number and not person and (n_labels > min(12, len(sets) / 2) or len(others) > 3):
            continue
        score = 1 + label_hint(name) - 1.5 * is_number - 2 * (n_labels > max(20, 0.9 * len(sets)))
        has_sets = any(len(labels) > 1 for labels in sets.values)
        score += 2 * (len(sets.values) > n_labels and has_sets)
        # Nothing speaks for one of many columns but that the others cannot be read.
        is_guess = not (has_sets or label_hint(name)) and (
            n_unread > 2 or bool(person and not item) or bool(numbers - {name})
        )
        yield Reading("long", roles | {"label": [name]}, base + score, len(sample) < 2 or is_guess)
