"""Which items lie on which photo."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.runtime.array_types import Indices, Mask, Vector
from pll_core.runtime.cache import cached_per_owner


@dataclass(frozen=True)
class PhotoIndex:
    """Photos are numbered in the dataset's order. `of_item` is -1 for an item on none of them."""

    ids: list[str]
    numbers: dict[str, int]
    of_item: Indices
    _order: Indices
    _starts: Indices

    def rows(self, number: int) -> list[int]:
        """The photo's items, from left to right."""
        return self._order[slice(*self._starts[number : number + 2])].tolist()

    @property
    def sizes(self) -> Indices:
        return np.diff(self._starts)

    def total(self, values: Vector | Mask) -> Vector:
        """For each photo, the sum of its items' values."""
        return np.bincount(self.of_item + 1, values, len(self.ids) + 1)[1:].astype(float)


@cached_per_owner
def photo_index(dataset: Dataset) -> PhotoIndex:
    size, ids = len(dataset.items), [photo.id for photo in dataset.photos or ()]
    numbers = {id_: number for number, id_ in enumerate(ids)}
    boxes = np.full((size, 4), np.nan) if dataset.boxes is None else dataset.boxes
    parents = dataset.parents or ("",) * size
    of_item = np.fromiter(map(numbers.get, parents, repeat(-1)), np.intp, size)
    of_item[np.isnan(boxes).any(axis=1)] = -1
    order = np.lexsort((boxes[:, 0] + boxes[:, 2] / 2, of_item))
    starts = np.searchsorted(of_item[order], np.arange(len(ids) + 1))
    return PhotoIndex(ids, numbers, of_item, order, starts)
