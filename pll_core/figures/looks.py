"""How each class of points looks. Classes differ in shape or size as well as in colour."""

from typing import NamedTuple

import numpy as np

from pll_core.analysis.map.colourings import Classes
from pll_core.data.outcomes import OUTCOMES
from pll_core.figures.palette import ACCENT, MUTED, WARNING, label_colour, label_symbol


class Look(NamedTuple):
    """A point's marker. `size` is a multiple of the usual one; the app draws larger ones on top."""

    colour: str
    symbol: str = "circle"
    size: float = 1.0


_RED, _BLUE = "#d0393e", "#3b78c2"
_ABSENT = Look(MUTED, "ring", 0.75)
_DOUBT = (
    Look(_RED, "diamond", 1.45),
    Look("#ec7a3c", "diamond", 1.25),
    Look("#e5b83c", "square", 1.05),
    Look("#84bfae", "circle", 0.85),
    Look("#4f9a9a", "circle", 0.65),
)
_AMOUNT = ("#a9b8b6", "#8cc9a8", "#38a9b0", "#3b78c2", "#7a55c8", "#c42f8f")
_SIGNED = (
    Look("#2563c9", "triangle-down", 1.4),
    Look("#5c97dd", "triangle-down", 1.1),
    Look("#9fc0e4", "triangle-down", 0.8),
    Look(MUTED, "circle", 0.6),
    Look("#efbd8a", "triangle-up", 0.85),
    Look("#ec7a3c", "triangle-up", 1.15),
    Look(_RED, "triangle-up", 1.45),
)
_MARKS = {
    "changed": Look(_RED, "diamond", 1.4),
    "tie broken": Look("#e0a526", "triangle-up", 1.15),
    "as voted": Look(MUTED, "circle", 0.75),
    "sent to review": Look(WARNING, "triangle-up", 1.4),
    "disputed": Look(_RED, "x", 1.5),
    "cannot tell": Look("#8f6bc4", "diamond", 1.3),
    "reviewed": Look(ACCENT, "square", 1.2),
    "known label": Look(_BLUE, "cross", 1.2),
    "not reviewed": Look(MUTED, "circle", 0.75),
    "right": Look("#4f9a9a", "circle", 0.8),
    "tied, with the true label": Look("#e0a526", "triangle-up", 1.0),
    "wrong": Look(_RED, "x", 1.5),
}


def looks_of(classes: Classes) -> list[Look]:
    count = len(classes.names) - 1
    if classes.kind == "marks":
        return [_MARKS.get(name, _ABSENT) for name in classes.names]
    if classes.kind == "labels":
        looks = [Look(label_colour(n), label_symbol(n)) for n in range(count)] + [_ABSENT]
        return [
            _ABSENT if n in OUTCOMES else look for n, look in zip(classes.names, looks, strict=True)
        ]
    if classes.kind == "amount":
        steps = np.linspace(0, len(_AMOUNT) - 1, count).round().astype(int).tolist()
        return [*(Look(_AMOUNT[step], "circle", 0.6 + 0.17 * step) for step in steps), _ABSENT]
    return [*(_DOUBT if classes.kind == "doubt" else _SIGNED), _ABSENT]
