"""Pictures of the toy items where they lie. Each function gives a layer for `plane`."""

from base64 import b64encode
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from pll_core.lessons.toy import EXTENT, GRID_SHAPE, LABELS, Toy, boundary
from pll_core.numerics.probability import softmax
from pll_core.runtime.array_types import Indices, Mask, Matrix
from pll_core.ui.learn import svg
from pll_core.ui.widgets.theme import label_colour

_SCALE = svg.WIDTH / (2 * EXTENT[0])
HEIGHT = round(2 * EXTENT[1] * _SCALE)
_COLOURS = np.array([ImageColor.getrgb(label_colour(label)) for label in range(len(LABELS))])
_CROSS = "m-3 -3l6 6m0 -6l-6 6"
# Where an item's one, two, three or four candidates sit inside its ring.
_POSITIONS = (
    [(0, 0)],
    [(-5.2, 0), (5.2, 0)],
    [(0, -5.6), (-5.2, 3.2), (5.2, 3.2)],
    [(-4.6, -4.6), (4.6, -4.6), (-4.6, 4.2), (4.6, 4.2)],
)
WRONG_KEY = {"wrong label": svg.stroke(f"M0 0{_CROSS}", width=1.8)}
CHOSEN_KEY = {"chosen item": svg.stroke(svg.outline(0, 0, 0, 5.5), width=1.8)}


def _pixels(points: Matrix) -> Any:
    return ((points * (1, -1) + EXTENT) * _SCALE).round(1).tolist()


def plane(description: str, *layers: str) -> str:
    frame = svg.stroke(f"M.5 .5H{svg.WIDTH - 0.5}V{HEIGHT - 0.5}H.5z", svg.FAINT)
    return svg.picture(description, HEIGHT, [frame, *layers])


def segments(ends: Matrix, colour: str, width: float, **style: Any) -> str:
    path = "".join(f"M{a} {b}L{c} {d}" for (a, b), (c, d) in _pixels(ends))
    return svg.stroke(path, colour, width, **style)


def border(field: Matrix, colour: str = "currentColor", width: float = 1.5, **style: Any) -> str:
    return segments(boundary(field), colour, width, stroke_linecap="round", **style)


def regions(field: Matrix) -> str:
    """A tint of the leading label: one pixel for each grid point, which the browser smooths."""
    shares = softmax(25 * field / (field.std(axis=1).mean() or 1))
    pixels = (shares @ _COLOURS).reshape(*GRID_SHAPE, 3)[::-1].astype(np.uint8)
    Image.fromarray(pixels).save(file := BytesIO(), "PNG")
    cell = svg.WIDTH / (GRID_SHAPE[1] - 1)
    source = f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
    box = {"x": -cell / 2, "y": -cell / 2, "width": svg.WIDTH + cell, "height": HEIGHT + cell}
    return svg.element("image", "", href=source, opacity=0.14, **box)


def labelled(toy: Toy, labels: Indices, *, mark_wrong: bool = True) -> str:
    """Each item as the shape of its label, with a cross where that is not the true one."""
    paths, crosses = [""] * len(LABELS), ""
    for (x, y), label, true in zip(_pixels(toy.points), labels, toy.truth, strict=True):
        paths[label] += svg.outline(label, x, y, 5.5)
        if mark_wrong and label != true:
            crosses += f"M{x + 7:.1f} {y - 7:.1f}{_CROSS}"
    shapes = "".join(svg.painted(label, path) for label, path in enumerate(paths))
    return shapes + svg.stroke(crosses, width=1.6)


def relative(values: Matrix) -> Matrix:
    """Sizes for `candidates`: each value as a share of its item's largest."""
    positive = np.maximum(values, 0) + 1e-9
    return positive / positive.max(axis=1, keepdims=True)


def candidates(toy: Toy, hollow: Mask | None = None, sizes: Matrix | None = None) -> str:
    """Each item's candidates, ringed if there are several. `sizes` run from 0 to 1."""
    rings, paths = "", dict[tuple[int, bool], str]()
    for row, (x, y) in enumerate(_pixels(toy.points)):
        labels = np.flatnonzero(toy.candidates[row]).tolist()
        if len(labels) > 1:
            rings += svg.outline(0, x, y, 12)
        for label, (right, down) in zip(labels, _POSITIONS[len(labels) - 1], strict=True):
            size = (
                5.5 if len(labels) == 1 else 3.8 if sizes is None else 0.8 + 3.6 * sizes[row, label]
            )
            kind = (label, hollow is not None and bool(hollow[row, label]))
            paths[kind] = paths.get(kind, "") + svg.outline(label, x + right, y + down, size)
    ringed = svg.element("path", d=rings, class_="pll-paper", stroke="#8888")
    return ringed + "".join(
        svg.painted(c, path, hollow=empty) for (c, empty), path in paths.items()
    )


def spotlight(toy: Toy, row: int) -> str:
    x, y = _pixels(toy.points[row])
    return svg.stroke(svg.outline(0, x, y, 14), width=2.2)
