"""Boxes on a photo: x and y of the top left corner, width and height, as shares of its size."""

from typing import TypeAlias

Box: TypeAlias = tuple[float, float, float, float]
Size: TypeAlias = tuple[int, int]
# By EXIF orientation: whether a stored picture is transposed, and then mirrored in x and in y.
_STEPS = {
    1: (False, False, False), 2: (False, True, False), 3: (False, True, True),
    4: (False, False, True), 5: (True, False, False), 6: (True, True, False),
    7: (True, True, True), 8: (True, False, True),
}  # fmt: skip
_SAME_OVERLAP, _SAME_AREA, _ONE_BOX = 0.6, 0.2, 0.5


def upright_box(box: Box, orientation: int) -> Box:
    """Where a box on the stored pixels lies once the photo is turned as its EXIF tag says."""
    transposed, in_x, in_y = _STEPS[orientation]
    x, y, w, h = (box[1], box[0], box[3], box[2]) if transposed else box
    return 1 - x - w if in_x else x, 1 - y - h if in_y else y, w, h


def stored_box(box: Box, orientation: int) -> Box:
    """The inverse of `upright_box`."""
    return upright_box(box, {6: 8, 8: 6}.get(orientation, orientation))


def turned_size(size: Size, orientation: int) -> Size:
    """The upright size of a stored one, or the reverse."""
    return (size[1], size[0]) if _STEPS[orientation][0] else size


def in_pixels(box: Box, size: Size) -> tuple[int, int, int, int]:
    """The nearest whole pixels that lie within the photo. An empty box has no width or height."""
    x, y, w, h = box
    left, right = (round(min(max(edge, 0), 1) * size[0]) for edge in (x, x + w))
    top, bottom = (round(min(max(edge, 0), 1) * size[1]) for edge in (y, y + h))
    return left, top, max(right - left, 0), max(bottom - top, 0)


def in_shares(pixels: Box, size: tuple[float, float]) -> Box:
    x, y, w, h = pixels
    return x / size[0], y / size[1], w / size[0], h / size[1]


def padded(box: Box, margin: float) -> Box:
    """The box with this share of its own size added on every side."""
    x, y, w, h = box
    return x - margin * w, y - margin * h, w * (1 + 2 * margin), h * (1 + 2 * margin)


def likeness(a: Box, b: Box) -> float:
    """Intersection over union, or 0 unless the two may be one thing drawn tightly and loosely."""
    w = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    h = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    small, large = sorted((a[2] * a[3], b[2] * b[3]))
    if min(w, h) <= 0 or w * h < _SAME_OVERLAP * small or small < _SAME_AREA * large:
        return 0.0
    return w * h / (small + large - w * h)


def same_box(a: Box, b: Box) -> bool:
    """Whether they overlap too much for one to be drawn beside the other."""
    return likeness(a, b) >= _ONE_BOX


def paired(ours: list[Box], theirs: list[Box], at_least: float = 0) -> dict[int, int]:
    """For boxes of `ours`, the one of `theirs` that marks the same thing. None is used twice."""
    scores = [(likeness(a, b), i, j) for i, a in enumerate(ours) for j, b in enumerate(theirs)]
    pairs: dict[int, int] = {}
    for _, i, j in sorted((entry for entry in scores if entry[0] > at_least), reverse=True):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs
