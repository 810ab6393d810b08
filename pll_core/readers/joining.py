"""Joining what several files say about the same items."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pll_core.arrays import Matrix
from pll_core.errors import InputError, counted, quoted
from pll_core.pictures import Picture
from pll_core.readers.media import FileIndex, beside, file_name
from pll_core.readers.reading import ItemData
from pll_core.receipt import Receipt


def attach_ids(data: ItemData, annotated: list[ItemData], receipt: Receipt) -> None:
    """Make `data.ids` the annotations' ids: as they are, by position, or through another column."""
    every = [item for source in annotated for item in source.ids or ()]
    known = list(dict.fromkeys(every))
    if data.ids is None:
        if data.size != len(known):
            raise InputError(
                f"{data.name} has {counted(data.size, 'row')} and no ids, but the annotations have "
                f'{counted(len(known), "item")}. Add an "item" column, or give one row per item.'
            )
        data.ids, order = known, "the order in which items first appear"
        for start in (0, 1) if len(every) > len(known) else ():
            if set(numbers := [str(n + start) for n in range(len(known))]) == set(known):
                data.ids, order = numbers, "the order of the item numbers"
        receipt.note(f"{data.name} has no ids, so its rows were joined by position, in {order}.")
    elif set(known).isdisjoint(data.ids):
        for column, items in _aliases(annotated):
            if not items.keys().isdisjoint(data.ids):
                data.ids = [items.get(alias, alias) for alias in data.ids]
                receipt.note(f'{data.name} was joined to the annotations through "{column}".')
                return
        raise InputError(
            f"{data.name}: none of its ids ({quoted(data.ids, 3)}) is an item of the annotations "
            f"({quoted(known, 3)}). Use the same ids in both, or choose with --column item=NAME."
        )


def _aliases(annotated: list[ItemData]) -> Iterable[tuple[str, dict[str, str]]]:
    """For each other column of the annotations, the item that each value and file name means."""
    for column in dict.fromkeys(c for source in annotated for c in source.aliases | source.fields):
        if column in ("truth", "gold", "group"):
            continue
        pairs = {
            (spelling, item)
            for source in annotated
            for item, cell in zip(
                source.ids or (), (source.aliases | source.fields).get(column, ()), strict=False
            )
            for spelling in (cell, file_name(cell), file_name(cell).rpartition(".")[0])
            if spelling
        }
        items = dict(pairs)
        shared = {spelling for spelling, item in pairs if items[spelling] != item}
        yield column, {spelling: item for spelling, item in items.items() if spelling not in shared}


def join_field(
    role: str, sources: list[ItemData], positions: dict[str, int]
) -> tuple[str, ...] | None:
    """One value per item. A later file overrides an earlier one; within a file, rows must agree."""
    values = [""] * len(positions)
    for source in sources:
        first: dict[str, int] = {}
        cells = source.fields.get(role, [])
        for row, (item, cell) in enumerate(zip(source.ids or (), cells, strict=False)):
            if cell and item in positions:
                if cells[earlier := first.setdefault(item, row)].casefold() != cell.casefold():
                    raise _disagreement(source, row, earlier, f"another {role}")
                values[positions[item]] = cell
    return tuple(values) if any(values) else None


def _disagreement(source: ItemData, row: int, earlier: int, what: str) -> InputError:
    assert source.ids is not None
    return InputError(
        f'{source.name}, {source.place(row)}: item "{source.ids[row]}" is also in '
        f"{source.place(earlier)}, with {what}. Give each item its own id, or delete one row."
    )


def feature_names(sources: list[ItemData]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for source in sources for name in source.feature_names))


def _picture_paths(sources: list[ItemData]) -> dict[str, tuple[str, Path | None]]:
    """Each item's path or URL, with the folder of the file that gives it."""
    return {
        item: (cell, source.folder)
        for source in sources
        for item, cell in zip(source.ids or (), source.fields.get("image", ()), strict=False)
        if cell
    }


def references(sources: list[ItemData], positions: dict[str, int]) -> tuple[str, ...] | None:
    """Each item's picture path or URL as the files give it."""
    paths = _picture_paths(sources)
    return tuple(paths[item][0] if item in paths else "" for item in positions) if paths else None


def join_features(
    sources: list[ItemData], positions: dict[str, int], receipt: Receipt
) -> Matrix | None:
    """Columns of the same name are one feature, so files may add items or add features."""
    names = feature_names(sources)
    if not names:
        return None
    columns = {name: number for number, name in enumerate(names)}
    features = np.full((len(positions), len(columns)), np.nan)
    for source in sources:
        if source.features is None:
            continue
        rows = np.array([positions[item] for item in source.ids or ()])
        own = [columns[name] for name in source.feature_names]
        block = np.full((len(positions), len(own)), np.nan)
        if len(np.unique(rows)) == len(rows):
            block[rows] = source.features
        else:
            np.fmax.at(block, rows, source.features)
            differs = (np.abs(block[rows] - source.features) > 0).any(axis=1)
            if differs.any():
                same_item = np.flatnonzero(rows == rows[differs.argmax()])
                other = next(
                    r
                    for r in same_item[1:]
                    if not np.array_equal(
                        source.features[r], source.features[same_item[0]], equal_nan=True
                    )
                )
                raise _disagreement(source, other, same_item[0], "other feature values")
        features[:, own] = np.where(np.isnan(block), features[:, own], block)
    missing = np.isnan(features)
    absent = missing.all(axis=1)
    if absent.all():
        return None
    if gaps := int(missing[~absent].sum()):
        where = quoted(
            name for name, has in zip(names, missing[~absent].any(axis=0), strict=True) if has
        )
        receipt.note(
            f"Imputed {counted(gaps, 'missing feature value')} with the column's mean, in {where}."
        )
    if absent.any():
        items = quoted(item for item, row in positions.items() if absent[row])
        receipt.note(f"No features for {counted(int(absent.sum()), 'item')}: {items}.")
    return features


def join_pictures(
    sources: list[ItemData],
    files: list[tuple[str, Picture]],
    positions: dict[str, int],
    receipt: Receipt,
) -> tuple[Picture | None, ...] | None:
    """Each item's picture: at the path that a table gives, else in `files` by name or item id."""
    paths = _picture_paths(sources)
    if not paths and not files:
        return None
    index, pictures = FileIndex(files), []
    for item in positions:
        reference, folder = paths.get(item, (item, None))
        nearby = beside(folder, reference) if folder else None
        pictures.append(nearby or index.find(reference) or index.find(item))
    if lacking := [
        paths.get(i, (i,))[0] for i, p in zip(positions, pictures, strict=True) if not p
    ]:
        receipt.note(
            f"No picture was found for {counted(len(lacking), 'item')}: {quoted(lacking, 3)}. "
            "Pass their folder or zip with --items. URLs are not fetched, and paths may not "
            "leave the table's folder."
        )
    if spare := len({file for _, file in files} - set(pictures)):
        receipt.note(f"Left out {counted(spare, 'picture')} that no item names.")
    return tuple(pictures) if any(pictures) else None
