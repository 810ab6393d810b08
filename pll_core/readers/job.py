"""Reading all the files of one job into a dataset."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pll_core.arrays import Mask
from pll_core.dataset import ANONYMOUS, Answers, Dataset, natural_key
from pll_core.errors import InputError, counted, quoted
from pll_core.readers.annotations import read_annotations
from pll_core.readers.items import ItemFiles, read_items, read_known_labels
from pll_core.readers.joining import (
    attach_ids,
    feature_names,
    join_features,
    join_field,
    join_pictures,
    references,
)
from pll_core.readers.reading import Choices, Reading, Reply
from pll_core.readers.replies import settle, spellings
from pll_core.readers.roles import key
from pll_core.readers.source import Source
from pll_core.readers.tools.installations import reconcile
from pll_core.receipt import Receipt

MOST_LABELS = 5000
MOST_CELLS = 200_000_000


def read_job(
    inputs: Sequence[Path],
    items: Sequence[Path],
    truth: Path | None,
    gold: Path | None,
    choices: Choices,
) -> Dataset:
    if not inputs:
        raise InputError("No file of annotations was given. Name at least one.")
    receipt = Receipt()
    names = _display_names([*inputs, *items, *filter(None, (truth, gold))])
    readings = [read_annotations(Source.open(p, names[p]), choices) for p in dict.fromkeys(inputs)]
    for reading in readings:
        receipt.files.append(reading.receipt)
        for note in reading.notes:
            receipt.note(note)
    receipt.notes += reconcile(readings)
    bare_sets = all(reading.bare_sets for reading in readings)
    answers = settle(
        [r for reading in readings for r in reading.replies], receipt, bare_sets=bare_sets
    )

    annotated = [reading.items for reading in readings]
    known = dict.fromkeys(item for source in annotated for item in source.ids or ())
    extra = ItemFiles()
    for path in items:
        read_items(path, names[path], known, choices, receipt, extra)
    labelled = [
        read_known_labels(Source.open(path, names[path]), role, receipt)
        for role, path in (("truth", truth), ("gold", gold))
        if path is not None
    ]
    for data in extra.data + labelled:
        attach_ids(data, annotated, receipt)
    sources = annotated + extra.data
    positions = {
        item: row for row, item in enumerate(dict.fromkeys(i for s in sources for i in s.ids or ()))
    }
    for data in labelled:
        if strangers := [item for item in data.ids or () if item not in positions]:
            receipt.note(
                f"{data.name}: left out {counted(len(strangers), 'unknown item')}: "
                f"{quoted(strangers, 3)}."
            )
    _check_used(choices, receipt)

    fields = {
        role: join_field(role, sources + labelled, positions)
        for role in ("truth", "gold", "group", "text")
    }
    golden = _with_marked_gold(fields["gold"], answers, positions, receipt)
    given = [label for answer in answers for label in answer.labels]
    given += [label for reading in readings for label in reading.labels] + [g for g in golden if g]
    spelled = spellings(given, receipt)
    labels = tuple(sorted(set(spelled.values()), key=natural_key))
    _check_size(readings, labels, len(positions), receipt)
    by_case = {label.casefold(): label for label in labels}
    column = {label.casefold(): number for number, label in enumerate(labels)}
    annotators = tuple(sorted({answer.annotator for answer in answers} - {""}, key=natural_key))
    indexed = _indexed(answers, positions, annotators, column)
    return Dataset(
        items=tuple(positions),
        labels=labels,
        candidates=indexed.tally(len(positions), len(labels)) > 0,
        features=join_features(sources, positions, receipt),
        answers=None if bare_sets else indexed,
        annotators=annotators,
        allowed=_allowed(readings, positions, column),
        truth=_as_labels(fields["truth"], by_case, receipt),
        gold=tuple(spelled.get(g, "") for g in golden) if any(golden) else None,
        groups=fields["group"],
        texts=fields["text"],
        pictures=join_pictures(sources, extra.pictures, positions, receipt),
        receipt=receipt,
        references=references(sources, positions),
        feature_names=feature_names(sources),
    )


def _display_names(paths: list[Path]) -> dict[Path, str]:
    """File names, with the folder where two would otherwise be alike."""
    uses = Counter(path.name for path in set(paths))
    return {p: f"{p.parent.name}/{p.name}" if uses[p.name] > 1 else p.name or str(p) for p in paths}


def _check_used(choices: Choices, receipt: Receipt) -> None:
    """A column about the items may be in any one file, but must be in some."""
    for role in ("features", "image", "text", "group", "truth", "gold"):
        names = choices.columns.get(role)
        used = {key(name) for file in receipt.files for name in file.columns.get(role, ())}
        if names and not all(
            any(key(n).endswith(u) or u.endswith(key(n)) for u in used) for n in names
        ):
            raise InputError(
                f"No file has the columns {quoted(names)} for {role}. Check the names."
            )


def _check_size(
    readings: list[Reading], labels: tuple[str, ...], n_items: int, receipt: Receipt
) -> None:
    files = ", ".join(reading.receipt.name for reading in readings)
    if not receipt.used:
        why = ", ".join(f"{count} {reason}" for reason, count in receipt.dropped.items())
        raise InputError(
            f"{files}: no usable answer is left ({why or 'none was given'}). "
            "Check that the right column or question holds the labels."
        )
    if len(labels) > MOST_LABELS or len(labels) * n_items > MOST_CELLS:
        raise InputError(
            f"{files}: {len(labels):,} different labels on {n_items:,} items is too many. If the "
            f"column holds free text ({quoted(labels, 2)}), choose another with --question."
        )


def _with_marked_gold(
    gold: tuple[str, ...] | None, answers: list[Reply], positions: dict[str, int], receipt: Receipt
) -> list[str]:
    """Add the answers that a tool marks as gold, where they name one label."""
    marked: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        if answer.gold:
            marked[answer.item].update(answer.labels)
    labels = list(gold or [""] * len(positions))
    for item, names in marked.items():
        if len(names) == 1 and not labels[positions[item]]:
            labels[positions[item]] = next(iter(names))
    if unclear := sorted(item for item in marked if not labels[positions[item]]):
        receipt.note(
            f"The gold answers of {quoted(unclear, 3)} name several labels; they are only votes."
        )
    return labels


def _indexed(
    answers: list[Reply],
    positions: dict[str, int],
    annotators: tuple[str, ...],
    column: dict[str, int],
) -> Answers:
    person = {name: number for number, name in enumerate(annotators)} | {"": ANONYMOUS}
    distinct = {answer.labels for answer in answers}
    sets = {names: sorted({column[name.casefold()] for name in names}) for names in distinct}
    chosen = [sets[answer.labels] for answer in answers]
    return Answers(
        item=np.array([positions[answer.item] for answer in answers]),
        annotator=np.array([person[answer.annotator] for answer in answers]),
        count=np.array([answer.times for answer in answers], dtype=float),
        answer=np.repeat(np.arange(len(answers)), [len(labels) for labels in chosen]),
        label=np.array([label for labels in chosen for label in labels]),
    )


def _allowed(
    readings: list[Reading], positions: dict[str, int], column: dict[str, int]
) -> Mask | None:
    offered = np.zeros((len(positions), len(column)), dtype=bool)
    for reading in readings:
        for item, names in reading.offered.items():
            offered[
                positions[item], [column[n.casefold()] for n in names if n.casefold() in column]
            ] = True
    offered[~offered.any(axis=1)] = True
    return None if offered.all() else offered


def _as_labels(
    truth: tuple[str, ...] | None, by_case: dict[str, str], receipt: Receipt
) -> tuple[str, ...] | None:
    """The truth in the labels' spelling. It never adds a label, so it cannot change a result."""
    if truth is None:
        return None
    names = tuple(by_case.get(t.casefold()) or by_case.get(t.removesuffix(".0"), t) for t in truth)
    if unknown := sorted(set(names) - set(by_case.values()) - {""}):
        receipt.note(
            f"True labels that no annotation names, and so count as errors: {quoted(unknown)}."
        )
    return names
