"""The photos that a dataset's items are boxes on, and the names in their captions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pll_core.data.answers import SparseMatrix
from pll_core.data.boxes import Box, in_pixels
from pll_core.data.pictures import Picture


class Mention(NamedTuple):
    """One name of a caption. `name` is its label, and `written` the caption's own words.

    `cue` is what the caption says about where the person is, or "" if it says nothing.
    """

    name: str
    written: str = ""
    cue: str = ""


@dataclass(frozen=True)
class Photo:
    """A whole photo. Its `id` is the parent of its items, of which there may be none.

    `size` is the width and height of the upright original, in pixels.
    """

    id: str
    size: tuple[int, int]
    picture: Picture | None = None
    caption: str = ""
    mentions: tuple[Mention, ...] = ()
    source: str = ""  # the original's address
    digest: str = ""  # of the original file
    orientation: int = 1  # the original's EXIF tag
    sidecar: Picture | None = field(default=None, compare=False)  # its XMP file, for exports
    sidecar_name: str = ""
    # The mentions before a project's labels were edited, which may yet be taken back.
    as_read: tuple[Mention, ...] | None = field(default=None, compare=False)

    def with_names(self, present: Callable[[str], str]) -> "Photo":
        """The photo with each mention under its present name."""
        mentions = tuple(m._replace(name=present(m.name)) for m in self.mentions)
        return self if mentions == self.mentions else replace(self, mentions=mentions)

    def edited(self, present: Callable[[str], str]) -> "Photo":
        """The photo after edits to a project's labels. An empty name is struck out."""
        mentions = tuple(m for m in self.with_names(present).mentions if m.name)
        if mentions == self.mentions:
            return self
        return replace(self, mentions=mentions, as_read=self.as_read or self.mentions)


def item_id(photo: Photo, box: Box) -> str:
    """An id that follows from the photo and the box alone, such as "a.jpg#40_25_60x60"."""
    return "{}#{}_{}_{}x{}".format(photo.id, *in_pixels(box, photo.size))


def candidates_of(
    photos: Iterable[Photo],
    parents: Sequence[str],
    gold: Sequence[str] | None,
    labels: Sequence[str],
) -> SparseMatrix:
    """Items x labels: the names of each item's photo, and the item's own if it has one."""
    column = {label: number for number, label in enumerate(labels)}
    named = {photo.id: [mention.name for mention in photo.mentions] for photo in photos}
    sets = [
        sorted({column[name] for name in (*named.get(parent, ()), own) if name in column})
        for parent, own in zip(parents, gold or [""] * len(parents), strict=True)
    ]
    indices = np.array([number for own in sets for number in own], np.intp)
    starts = np.cumsum([0, *map(len, sets)])
    entries = np.ones(len(indices), dtype=bool), indices, starts
    return sparse.csr_array(entries, shape=(len(sets), len(labels)))
