"""What the layouts for training share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from pll_core.export.original_pictures import OriginalPictures, PictureFile
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress, silent

_OWN_COLUMNS = ("file_name", "image", "text", "soft_label", "original", "features")
_MOST_SOFT_LABELS = 1000
_NO_SOFT_LABELS = "With {:,} labels, `soft_label` is left out. See `confidence` and `runner_up`."


@dataclass
class TrainingSet:
    """Labelled `rows` of a result, with the `table` of all its items.

    `notes` is complete once `examples` has ended.
    """

    result: Result
    rows: Indices
    table: pd.DataFrame
    pictures: OriginalPictures
    summary: str
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)

    def examples(self, rows: Indices) -> Iterator[tuple[int, PictureFile | None]]:
        """Each row with its picture. Where items have pictures, one without any is left out."""
        dataset, lacking = self.result.dataset, []
        for done, row in enumerate(rows.tolist()):
            if done % 20 == 0:
                self.progress(done / len(rows), "Writing the items")
            if (picture := self.pictures.get(row)) or not dataset.pictures:
                yield row, picture
            else:
                lacking.append(dataset.items[row])
        if len(lacking) == len(rows):
            raise InputError(
                "None of these items has a readable picture. Add the pictures again with --items, "
                "or export a table."
            )
        self.notes += self.pictures.notes()
        if lacking:
            left_out = counted(len(lacking), "item")
            self.notes.append(f"Left out {left_out} without a picture: {quoted(lacking, 3)}.")

    def columns(self, rows: Indices) -> pd.DataFrame:
        """These rows of the table, with the text. Metadata gives way to the layouts' own names."""
        names = {name: f"metadata:{name}" for name in _OWN_COLUMNS}
        # The datasets library would look for the files that such a column names.
        names |= {n: f"{n}_" for n in self.table if n.endswith(("_file_name", "file_names"))}
        frame = self.table.iloc[rows].rename(columns=names).reset_index(drop=True)
        if texts := self.result.dataset.texts:
            frame.insert(1, "text", pd.Series([texts[row] for row in rows], dtype="str"))
        return frame

    @cached_property
    def classes(self) -> Indices:
        """The columns of the labels, without the outcomes that are none."""
        columns = np.arange(len(self.result.dataset.labels))
        return columns[~self.result.dataset.is_outcome(columns)]

    def soft_labels(self, rows: Indices, order: Indices) -> dict[str, list[list[float]]]:
        """The column `soft_label`, given that the item has a label; none for very many labels."""
        if self.result.is_pairwise and len(order) > _MOST_SOFT_LABELS:
            if (note := _NO_SOFT_LABELS.format(len(order))) not in self.notes:
                self.notes.append(note)
            return {}
        chances = self.result.distributions[np.ix_(rows, order)]
        if len(order) < len(self.result.dataset.labels):
            chances = chances / chances.sum(axis=1, keepdims=True)
        return {"soft_label": np.round(chances, 8).tolist()}

    def read_me(self, usage: str) -> str:
        return "\n\n".join([self.summary, usage, *self.notes]) + "\n"
