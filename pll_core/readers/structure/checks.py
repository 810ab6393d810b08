"""Checking the outcome of the reading that was chosen."""

import numpy as np

from pll_core.readers.layouts.list_cells import POSITION, Unpacked, source_of
from pll_core.readers.records import name_hints
from pll_core.readers.records.file_content import (
    Alternative,
    FileContent,
    ReadOptions,
    UndecidedError,
)
from pll_core.readers.structure.reading import MARGIN, Reading, questions_beside
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.categorical import first_rows
from pll_core.readers.tables.numbers import Numbers
from pll_core.readers.tables.role_names import FEATURE_NAME, key
from pll_core.runtime.errors import quoted

_MAX_SHARES = 50


def check_header(sample: Sample, best: Reading) -> None:
    """Ask if the columns' names are also among their values, as those of a first answer are."""
    table = sample.table
    if best.layout != "long" or table.numbered or sample.options.header or table.unit == "position":
        return
    names = [name for names in best.roles.values() for name in names]
    if any(name_hints.is_usual(name, "label") for name in names):
        return
    if sum(name_hints.item_hint(name) <= 1 and name in table.text(name) for name in names) > 1:
        raise UndecidedError(
            f"{table.name}: the first row could be a header or an answer.",
            [
                Alternative("The first row is an answer", {"header": False}),
                Alternative("The first row is a header", {"header": True}),
            ],
        )


def check_turned_counts(sample: Sample, best: Reading) -> None:
    """Ask if many columns each add up to the same number, as a column of counts per item does."""
    table, (_, *others) = sample.table, sample.table.columns
    if sample.options.layout or sample.given or not 1 < len(table) < len(others) >= 10:
        return
    sums = set()
    for name in others:
        cells = table.text(name)
        if not all(cell.isdecimal() and len(cell) < 10 for cell in cells.values if cell):
            return
        sums.add(sum(int(cell or 0) for cell in cells))
        if len(sums) > 1:
            return
    if min(sums) > 1 and any("0" in table.text(name) for name in others):
        turned = {"layout": "indicator", "transpose": True}
        raise UndecidedError(
            f"{table.name}: each column adds up to {min(sums)}, as an item's votes would.",
            [
                Alternative("A row per label and a column per item", turned),
                Alternative(best.title, best.keywords),
            ],
        )


def check_crossed_labels(sample: Sample, best: Reading) -> None:
    """Ask if the rows are named as the columns are, as where two people's labels are crossed."""
    table, (first, *others) = sample.table, sample.table.columns
    if sample.options.layout or sample.given or not 1 < len(table) <= len(others):
        return
    if "labels" in best.roles and list(table.text(first)) == best.roles["labels"]:
        raise UndecidedError(
            f"{table.name}: the rows are named as the columns are. If it crosses two annotators' "
            "labels, save a row for each pair of labels, with its number of items.",
            [Alternative(best.title, best.keywords)],
        )


def check_items_in_cells(sample: Sample, best: Reading) -> None:
    """Ask if what seem to be the annotators inside each row's cell may be that row's items."""
    table, field = sample.table, next(iter(best.roles.get("annotator", ())), POSITION)
    if best.layout != "lists" or field == POSITION or sample.given or sample.options.layout:
        return
    if name_hints.annotator_hint(field) or not (source := source_of(table, field)):
        return
    names = Unpacked(sample.rows.blocks(1, min(len(sample), 20)), source).fields.get(field, [])
    is_named = field != source and name_hints.item_hint(field) > 0 and not field.endswith(".id")
    if names and (is_named or len(names) / min(len(sample), 20) > len(table)):
        turned = Alternative(
            f'A row per annotator; the items are in "{field}"', {"columns": {"item": [field]}}
        )
        raise UndecidedError(
            f'{table.name}: "{field}" could name the items or the annotators.',
            [turned, Alternative(best.title, best.keywords)],
        )


def check_repeated_ids(content: FileContent, best: Reading, options: ReadOptions) -> None:
    """Ask if a table with a row per item has the same people's votes under one id many times."""
    answers, ids = content.answers, content.items.known_ids
    if (
        best.transpose
        or best.layout not in ("wide", "lists")
        or "item" in options.columns
        or not ids.repeats
    ):
        return
    first = first_rows(answers.item.codes, answers.annotator.codes)
    differs = answers.labels.codes != answers.labels.codes[first]
    if len(ids) > 1.2 * len(ids.values) and differs.mean() > 0.05:
        item = best.roles["item"]
        raise UndecidedError(
            f"{content.receipt.name}: {quoted(item)} repeats, with other votes each time.",
            [
                Alternative(title, best.keywords | {"columns": best.roles | {"item": names}})
                for title, names in (("Each row is an item", []), ("Each id is an item", item))
            ],
        )


def note_alternatives(content: FileContent, readings: list[Reading], sample: Sample) -> None:
    """Record the other questions, and say so if nothing is put together although ids repeat."""
    best, name, options = readings[0], content.receipt.name, sample.options
    questions = questions_beside(best, [r for r in readings if r.score > best.score - 3 * MARGIN])
    if len(questions) > 1 or (options.question and questions):
        content.receipt.question, content.receipt.questions = questions[0], questions
    if "annotators" in best.roles and "annotators" not in options.columns:
        _note_idle_columns(content, sample, best)
    _note_shares(content, sample)
    _note_agreeing_features(content, readings)
    near = questions_beside(best, [r for r in readings if r.score > best.score - 2.25 * MARGIN])[1:]
    if near and content.answers.item.repeats:
        content.notes.append(
            f"{name}: {quoted(near)} could hold answers too. Choose another with --question."
        )
    if best.layout == "long" and not content.answers.item.repeats and "item" not in options.columns:
        others = [
            r.roles["item"] for r in readings if r.layout == "long" and r.score > best.score - 5
        ]
        if repeating := [item for item in others if item and item != best.roles["item"]]:
            content.notes.append(
                f"{name}: each row was read as another item, although {quoted(repeating[0])} "
                "repeats. If that names the items, say so with --column item=NAME."
            )


def _note_idle_columns(content: FileContent, sample: Sample, best: Reading) -> None:
    """Name the columns that hold only labels, and yet were not read as votes."""
    labels = {label for labels in content.answers.labels.values for label in labels}
    used = {name for names in best.roles.values() for name in names}
    idle = [
        name
        for name in sample.of_kind(Kind.WORD, Kind.NUMBER)
        if name not in used and {*sample.cells(name).values} - {""} <= labels
    ]
    if idle and not best.notes:
        content.notes.append(
            f"{sample.table.name}: {quoted(idle)} holds the same labels, but does not vote. "
            "If it should, name all that do with --column annotators=A,B."
        )


def _note_agreeing_features(content: FileContent, readings: list[Reading]) -> None:
    """Say if features beside one label per item could be annotators' columns."""
    best, features = readings[0], set(content.receipt.columns.get("features", ()))
    if best.layout != "long" or best.roles["annotator"]:
        return
    for rival in readings[1:]:
        voters = rival.roles.get("annotators", [])
        is_near = not rival.doubtful and rival.score > best.score - 2.5 * MARGIN
        if voters and is_near and set(voters) <= features:
            content.notes.append(
                f"{content.receipt.name}: {quoted(voters, 4)} were read as features, but agree as "
                "annotators do. If they are votes, name them with --column annotators=A,B."
            )
            return


def _note_shares(content: FileContent, sample: Sample) -> None:
    """Say if a few features add up to 1, since shares of votes would give the labels away."""
    names = [
        n for n in content.receipt.columns.get("features", ()) if not FEATURE_NAME.match(key(n))
    ]
    if "features" in sample.options.columns or not 1 < len(names) <= _MAX_SHARES or len(sample) < 8:
        return
    numbers = Numbers(sample.rows)
    found = {name: own for name in names if (own := numbers.column(name)) is not None}
    shares = {n: own for n, own in found.items() if 0 <= own.min() <= own.max() <= 1}
    shares = {n: own for n, own in shares.items() if (own % 1).any()}
    if len(shares) > 1 and np.median(abs(np.sum(list(shares.values()), axis=0) - 1)) < 0.2:
        content.notes.append(
            f"{sample.table.name}: {quoted(shares, 4)} add up to about 1, and were read as "
            "features. If they are shares of votes, name them with --column labels=A,B, and the "
            "number of votes with --column count=NAME."
        )
