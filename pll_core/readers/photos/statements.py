"""What a table or a photo's own metadata says about one photo."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pll_core.data.boxes import Box, Size, in_pixels, in_shares, turned_size, upright_box
from pll_core.runtime.errors import InputError

_SAME_SHAPE = 0.02


class GivenBox(NamedTuple):
    """A box as its file gives it. `place` begins a message about it.

    `box` is in pixels of the upright photo, unless `frame` gives the size that it was measured
    on, which is (1, 1) for shares. `drawn_on` is the size of the picture that the tool saw, and
    `stored` says that this was not yet turned, for the case that its shape does not tell.
    """

    box: Box
    name: str = ""
    place: str = ""
    frame: tuple[float, float] | None = None
    drawn_on: tuple[float, float] | None = None
    stored: bool = False
    item: str = ""  # its id, if the file gives it one
    is_guess: bool = False  # the name is one that the model gave
    is_pet: bool = False

    def lies_on_stored(self, size: Size, orientation: int) -> bool:
        if self.drawn_on is None:
            return self.stored
        shapes = turned_size(size, orientation), size
        as_stored, as_upright = (_same_shape(self.drawn_on, shape) for shape in shapes)
        return self.stored if as_stored == as_upright else as_stored

    def on(self, size: Size, orientation: int) -> Box:
        """As shares of the upright photo, cut to its edges and to whole pixels."""
        box, stored = (
            in_shares(self.box, self.frame or size),
            self.lies_on_stored(size, orientation),
        )
        shapes = size, turned_size(size, orientation)
        if self.drawn_on and not any(_same_shape(self.drawn_on, shape) for shape in shapes):
            raise InputError(
                f"{self.place}: the box was drawn on {self.drawn_on[0]:g} × {self.drawn_on[1]:g} "
                f"pixels, but the photo has {size[0]} × {size[1]}. It may have been cropped or "
                "turned since. Use the photo as it was then, or correct the size."
            )
        pixels = in_pixels(upright_box(box, orientation) if stored else box, size)
        if not min(pixels[2:]):
            raise InputError(
                f"{self.place}: the box is empty, or lies outside its photo of {size[0]:,} × "
                f"{size[1]:,} pixels. Give its left and top edge, width and height on the upright "
                "photo."
            )
        return in_shares(pixels, size)


def _same_shape(a: tuple[float, float], b: tuple[float, float]) -> bool:
    return abs(a[0] * b[1] - a[1] * b[0]) <= _SAME_SHAPE * a[0] * b[1]


@dataclass
class Statement:
    """`reference` is the photo as the file names it, and `folder` where that file lies.

    The `title` counts only if the caption names nobody.
    """

    reference: str = ""
    caption: str = ""
    names: list[str] = field(default_factory=list)
    boxes: list[GivenBox] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    folder: Path | None = None
    box_metadata: list[dict[str, str]] = field(default_factory=list)  # from each box's own row
    title: str = ""

    def take_in(self, other: "Statement") -> None:
        """Add what another row or table says. Several captions stand one after the other."""
        if other.caption not in self.caption:
            self.caption = f"{self.caption}\n{other.caption}".strip()
        self.title = self.title or other.title
        self.names += other.names
        self.boxes += other.boxes
        self.metadata |= {name: cell for name, cell in other.metadata.items() if cell}
