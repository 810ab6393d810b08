"""Joining a project's imports into one dataset. Where they differ, the later import wins."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pll_core.data.answer_log import all_answers, answer_rows, latest_per_source
from pll_core.data.answers import ANONYMOUS, Answers
from pll_core.data.dataset import Dataset
from pll_core.data.labels import LabelTable, natural_key
from pll_core.data.receipt import Receipt
from pll_core.data.striking_out import without_labels
from pll_core.features.encoders.embed import builtin_text_features
from pll_core.readers.merge.drawn_boxes import fitted
from pll_core.readers.merge.import_features import joined_features
from pll_core.readers.merge.join_metadata import join_boxes, join_metadata
from pll_core.readers.merge.join_photos import with_photos
from pll_core.readers.records.file_content import ItemData
from pll_core.readers.tables.categorical import Categorical
from pll_core.runtime.array_types import Indices, Mask, Matrix

_PER_ITEM = (
    "truth", "gold", "groups", "texts", "references", "parents", "picture_digests",
    "picture_sources",
)  # fmt: skip


class Import(NamedTuple):
    """What one load added to a project. A label's id is None if it had none at the time.

    With `replaces_anonymous`, its anonymous votes on an item take the place of earlier ones.
    One that is `drawn` holds a reviewer's box, and comes after all that are not.
    """

    dataset: Dataset
    label_ids: Sequence[int | None]
    replaces_anonymous: bool = False
    drawn: bool = False

    def label_names(self, table: LabelTable) -> list[str]:
        return list(map(table.present_name, self.dataset.labels, self.label_ids))


def join_imports(
    imports: Sequence[Import],
    table: LabelTable,
    text_features: Callable[[Sequence[str]], Matrix] = builtin_text_features,
) -> Dataset:
    """Items stand in order of first appearance, and labels by their present names.

    `text_features` is called if built-in text features must be learned again from all the texts.
    """
    if drawn := [each for each in imports if each.drawn]:
        loaded = [each for each in imports if not each.drawn]
        boxes = zip(
            drawn, fitted([e.dataset for e in drawn], [e.dataset for e in loaded]), strict=True
        )
        imports = [*loaded, *(each._replace(dataset=box) for each, box in boxes if box)]
    names = [each.label_names(table) for each in imports]
    datasets = [each.dataset for each in imports]
    if len(imports) == 1 and tuple(names[0]) == datasets[0].labels and not table.renames:
        return without_labels(datasets[0], table.struck_names)
    spelled = {name.casefold(): name for own in reversed(names) for name in own}
    labels = tuple(sorted(spelled.values(), key=natural_key))
    number = {label.casefold(): column for column, label in enumerate(labels)}
    columns = [np.array([number[name.casefold()] for name in own], np.intp) for own in names]
    items = Categorical.distinct(list(dict.fromkeys(i for d in datasets for i in d.items)))
    rows = [np.array([items.code_of[item] for item in d.items], np.intp) for d in datasets]

    def present(dataset: Dataset, own: Indices, cells: Any) -> list[str] | None:
        known = dict(zip(dataset.labels, (labels[c] for c in own), strict=True)) | {"": ""}
        for name in set(cells or ()) - known.keys():  # a true label that no annotation names
            known[name] = spelled.get(table.resolve(name).casefold(), name)
        return cells and [known[name] for name in cells]

    fields: dict[str, Any] = {}
    for field in (*_PER_ITEM, "pictures"):
        parts = [getattr(dataset, field) for dataset in datasets]
        if field in ("truth", "gold"):
            parts = list(map(present, datasets, columns, parts))
        fields[field] = _latest_cells(parts, rows, len(items), "" if field in _PER_ITEM else None)
    receipt = _joined_receipt(datasets)
    answers, details, annotators = _joined_answers(imports, rows, columns, len(labels), receipt)
    bare_sets = answers.is_set is not None and answers.is_set.all()
    sources = list(map(_item_data, datasets))
    joined = Dataset(
        tuple(items.values),
        labels,
        answers.sparse_tally(len(items), len(labels)),
        answers=None if bare_sets else answers,
        answer_details=None if bare_sets else details,
        annotators=annotators,
        allowed=_joined_options(datasets, rows, columns, (len(items), len(labels))),
        metadata_table=join_metadata(sources, items),
        boxes=join_boxes(sources, items),
        receipt=receipt,
        **fields,
        **joined_features(datasets, items, fields["texts"], text_features, receipt),
    )
    now = [
        {old: labels[c] for old, c in zip(d.labels, own, strict=True)}
        for d, own in zip(datasets, columns, strict=True)
    ]
    return without_labels(with_photos(joined, datasets, now), table.struck_names)


def _item_data(dataset: Dataset) -> ItemData:
    table, ids = dataset.metadata_table, Categorical.distinct(list(dataset.items))
    metadata = {} if table is None else dict(zip(table.column_names, table.columns, strict=True))
    return ItemData("", ids, len(ids), metadata=metadata, boxes=dataset.boxes)


def _latest_cells(
    parts: list[Any], rows: Sequence[Indices], size: int, empty: str | None
) -> tuple[Any, ...] | None:
    cells = [empty] * size
    for part, own in zip(parts, rows, strict=True):
        for row, cell in zip(own.tolist(), part, strict=True) if part else ():
            cells[row] = cell or cells[row]
    return tuple(cells) if any(cells) else None


def _joined_receipt(datasets: list[Dataset]) -> Receipt:
    receipts = [dataset.receipt for dataset in datasets]
    return Receipt(
        [file for receipt in receipts for file in receipt.files],
        sum(receipt.read for receipt in receipts),
        sum((receipt.dropped for receipt in receipts), Counter[str]()),
        list(dict.fromkeys(note for receipt in receipts for note in receipt.lasting_notes)),
    )


def _joined_answers(
    imports: Sequence[Import],
    rows: Sequence[Indices],
    columns: Sequence[Indices],
    n_labels: int,
    receipt: Receipt,
) -> tuple[Answers, pa.Table, tuple[str, ...]]:
    """The answers that count, their details, and the annotators' names."""
    datasets = [each.dataset for each in imports]
    replacing = [each.replaces_anonymous for each in imports]
    counting = latest_per_source(list(map(answer_rows, datasets)), replacing)
    annotators = tuple(sorted({name for d in datasets for name in d.annotators}, key=natural_key))
    person = {name: number for number, name in enumerate(annotators)}
    parts, details, start = [], [], 0
    for dataset, counts, own_rows, own_columns in zip(
        datasets, counting, rows, columns, strict=True
    ):
        own, own_details = all_answers(dataset)
        own = own.take(kept := np.flatnonzero(counts))
        people = np.array([*map(person.__getitem__, dataset.annotators), ANONYMOUS])
        # Merged labels may now stand twice in one answer.
        choices = np.unique((own.answer + start) * n_labels + own_columns[own.label])
        is_set = np.zeros(len(own), dtype=bool) if own.is_set is None else own.is_set
        parts.append((own_rows[own.item], people[own.annotator], own.count, choices, is_set))
        details.append(own_details.take(kept))
        start += len(own)
    if replaced := sum(int((~counts).sum()) for counts in counting):
        receipt.dropped["repeated or replaced by another file"] += replaced
    item, annotator, count, choices, is_set = map(np.concatenate, zip(*parts, strict=True))
    answer, label = np.divmod(choices, max(n_labels, 1))
    answers = Answers(item, annotator, count, answer, label, is_set if is_set.any() else None)
    return answers, pa.concat_tables(details), annotators


def _joined_options(
    datasets: list[Dataset],
    rows: Sequence[Indices],
    columns: Sequence[Indices],
    shape: tuple[int, int],
) -> Mask | None:
    """All that an item was ever offered. An item that no import limits may take any label."""
    if all(dataset.allowed is None for dataset in datasets):
        return None
    allowed = np.zeros(shape, dtype=bool)
    for dataset, own_rows, own_columns in zip(datasets, rows, columns, strict=True):
        if dataset.allowed is not None:
            row, column = np.nonzero(dataset.allowed & ~dataset.allowed.all(axis=1, keepdims=True))
            allowed[own_rows[row], own_columns[column]] = True
    allowed[~allowed.any(axis=1)] = True
    return allowed
