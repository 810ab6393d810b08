"""The photos that a dataset's items are boxes on, and the names in their captions."""

from dataclasses import dataclass
from typing import NamedTuple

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
    source: str = ""  # the original's address, once in a project
    digest: str = ""  # of the original file, once in a project
