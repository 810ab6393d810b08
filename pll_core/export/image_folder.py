"""A folder for each label with a file for each item, as torchvision's ImageFolder reads it."""

import json
from pathlib import PurePosixPath

import numpy as np

from pll_core.export.file_tree import Files
from pll_core.export.safe_names import safe_names
from pll_core.export.tables import WRITERS
from pll_core.export.training_set import TrainingSet
from pll_core.readers.records.media import is_picture_name
from pll_core.runtime.errors import counted, quoted

_OTHER_FILES = ("metadata.jsonl", "classes.json", "README.md")
_USAGE = """\
Each folder holds the items of one label. `classes.json` gives the labels in the order of
torchvision's class numbers; those without any item here come last. `metadata.jsonl` has a line for
each file, and its `soft_label` has every label's probability in that same order."""


def image_folder(data: TrainingSet) -> Files:
    """Items that have text but no pictures become .txt files."""
    result, dataset = data.result, data.result.dataset
    folders = safe_names(dataset.labels, taken=_OTHER_FILES)
    stems = safe_names(dataset.items, wanted=list(map(_stem, dataset.items)))
    names, originals = {}, []
    for row, picture in data.examples(data.rows):
        suffix = picture.suffix if picture else ".txt"
        names[row] = f"{folders[result.fit.labels[row]]}/{stems[row]}{suffix}"
        originals += [picture.original] if picture else []
        yield names[row], picture.content if picture else (dataset.texts or ())[row].encode()

    rows = np.array(list(names))
    used = set(result.fit.labels[rows].tolist())
    order = sorted(data.classes.tolist(), key=lambda label: (label not in used, folders[label]))
    if changed := [dataset.labels[c] for c in sorted(used) if folders[c] != dataset.labels[c]]:
        data.notes.append(
            f"{counted(len(changed), 'label')} cannot name a folder as written: {quoted(changed)}. "
            "classes.json says which folder each has."
        )
    frame = data.columns(rows).assign(**data.soft_labels(rows, np.array(order)))
    frame.insert(0, "file_name", list(names.values()))
    classes = [
        {"label": dataset.labels[c], "folder": folders[c] if c in used else None} for c in order
    ]
    lines = WRITERS[".jsonl"](frame.assign(original=originals) if originals else frame)
    listing = json.dumps(classes, ensure_ascii=False, indent=1).encode()
    yield from zip(_OTHER_FILES, (lines, listing, data.read_me(_USAGE).encode()), strict=True)


def _stem(item: str) -> str:
    return item.removesuffix(PurePosixPath(item).suffix) if is_picture_name(item) else item
