"""True and gold labels for boxes, given by item id, by a box, or by a point on the photo."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from scipy import sparse

from pll_core.data.boxes import paired
from pll_core.data.dataset import Dataset
from pll_core.data.labels import natural_key
from pll_core.data.outcomes import NONE, OUTCOMES
from pll_core.data.photos import candidates_of
from pll_core.data.pictures import Picture
from pll_core.data.receipt import FileReceipt, Receipt
from pll_core.readers.merge.item_files import read_known_labels
from pll_core.readers.photos.box_columns import given_boxes, number_columns
from pll_core.readers.photos.photo_table import (
    BOX_COLUMNS,
    column_roles,
)
from pll_core.readers.records.media import FileIndex
from pll_core.readers.tables.open_table import read_table
from pll_core.readers.tables.source import Source
from pll_core.readers.tables.table import Table
from pll_core.runtime.errors import InputError, counted, quoted


def with_known_labels(dataset: Dataset, source: Source, role: str) -> Dataset:
    """`role` is "truth" or "gold". An empty true label at a place says that nobody named fits."""
    table, receipt = read_table(source), dataset.receipt
    if _names_places(table, dataset):
        roles = column_roles(table, {})
        if not (column := table.find(role, "true_label") or roles.get("name", [""])[0]):
            raise InputError(f'{source.name} has no column "label". Add it, with the names.')
        receipt.files.append(FileReceipt(source.name, f"{role} labels", len(table)))
        names = [name or NONE * (role == "truth") for name in table.text(column)]
        rows = list(_rows_at(dataset, table, roles))
        places = [f"{table.unit} {place}" for place in table.places]
    else:
        data = read_known_labels(source, role, receipt)
        names, places = list(data.fields[role]), list(data.known_ids) if data.ids else []
        if not places:
            raise InputError(f'{source.name} needs the column "item", or "photo", "x" and "y".')
        rows = [dataset.positions.get(item) for item in places]
    if strays := [place for place, row in zip(places, rows, strict=True) if row is None]:
        receipt.note(
            f"{source.name}: left out {counted(len(strays), 'label')} that no box here fits: "
            f"{quoted(strays, 3)}."
        )
    spelled = {label.casefold(): label for label in dataset.labels}
    cells = list(getattr(dataset, role) or [""] * len(dataset.items))
    for row, name in zip(rows, names, strict=True):
        if row is not None and name and (role == "truth" or name not in OUTCOMES):
            cells[row] = spelled.setdefault(name.casefold(), name)
    if role == "truth":
        return dataset.updated(truth=tuple(cells) if any(cells) else None)
    labels = tuple(sorted(spelled.values(), key=natural_key))
    candidates = candidates_of(dataset.photos or (), dataset.parents or (), cells, labels)
    return dataset.updated(
        gold=tuple(cells) if any(cells) else None, labels=labels, candidates=candidates
    )


def _names_places(table: Table, dataset: Dataset) -> bool:
    placed = table.find("bbox") or any(all(map(table.find, n)) for n in (*BOX_COLUMNS, "xy"))
    by_id = set(table.text_of_first("item")) & dataset.positions.keys()
    return bool(placed) and not by_id and "photo" in column_roles(table, {})


def placed_labels(existing: Dataset, sources: Mapping[str, Source]) -> Dataset | None:
    """Only the labels that these files give a project's boxes; None if they go by item id."""
    if not any(_names_places(read_table(source), existing) for source in sources.values()):
        return None
    found = existing.updated(gold=None, truth=None, receipt=Receipt())
    for role, source in sources.items():
        found = with_known_labels(found, source, role)
    blank = [""] * len(found.items)
    gold, truth = found.gold or blank, found.truth or blank
    rows = [row for row in range(len(blank)) if gold[row] or truth[row]]
    labels = tuple(sorted(set(gold) - {""}, key=natural_key))
    return Dataset(
        tuple(found.items[row] for row in rows),
        labels,
        sparse.csr_array((len(rows), len(labels)), dtype=bool),
        gold=found.gold and tuple(gold[row] for row in rows),
        truth=found.truth and tuple(truth[row] for row in rows),
        receipt=found.receipt,
    )


def _rows_at(dataset: Dataset, table: Table, roles: dict[str, list[str]]) -> Iterator[int | None]:
    """For each row, the item that has its box, or the smallest that holds its point."""
    assert dataset.boxes is not None
    index = FileIndex([(name, Picture(Path(), name)) for name in dataset.photo_by_id])
    on_photo = defaultdict(list)
    for row, parent in enumerate(dataset.parents or ()):
        on_photo[parent].append(row)
    given = given_boxes(table, roles["box"]) if "box" in roles else [None] * len(table)
    points = number_columns(table, list(map(table.require, "xy"))) if "box" not in roles else None
    for number, reference in enumerate(table.text(roles["photo"][0])):
        found = index.find(reference)
        if not (photo := dataset.photo_by_id.get(found.member or "" if found else reference)):
            yield None
            continue
        rows = on_photo[photo.id]
        boxes = [(x, y, w, h) for x, y, w, h in dataset.boxes[rows].tolist()]
        if points is not None:
            across, down = points[number] / photo.size
            holding = [
                (w * h, row)
                for row, (x, y, w, h) in zip(rows, boxes, strict=True)
                if x <= across <= x + w and y <= down <= y + h
            ]
            yield min(holding)[1] if holding else None
        else:
            box = given[number]
            same = paired([box.on(photo.size, photo.orientation)], boxes) if box else {}
            yield rows[same[0]] if same else None
